/** @import { ErasureReport } from "../api/types.js" */
import { count, label, size } from "../core/format.js";
import { h } from "../core/view.js";
import { notice, pill } from "../ui/states.js";
import { when } from "./time.js";

/**
 * What may still hold deleted rows.
 *
 * @param {ErasureReport} report
 */
export function erasureHolders({ holders }) {
  if (holders.length === 0) {
    return notice("good", "Nothing holds deleted rows.");
  }
  return h(
    "ul.stack",
    { "aria-label": "What may still hold deleted rows" },
    holders.map(({ kind, name, count: number, bytes, since, blocked, detail }) =>
      h(
        "li",
        null,
        h(
          "div.row",
          null,
          h("strong", null, name ? `${label(kind)} ${name}` : label(kind)),
          number > 0 &&
            h("span", null, bytes > 0 ? `${count(number)} (${size(bytes)})` : count(number)),
          since && h("span.muted", null, "deleted ", when(since)),
          blocked && pill("bad", "Needs you"),
        ),
        h("p.muted.small", null, detail),
      ),
    ),
  );
}
