/** @import { TableInFull } from "../../api/types.js" */
/** @import { View } from "../../core/view.js" */
import { NONE } from "../../core/format.js";
import { h } from "../../core/view.js";
import { bandOf, meter, scoreRing } from "../../parts/health.js";
import { section } from "../../ui/sections.js";

/** @param {TableInFull} table */
export function scoreSection({ health }) {
  /** @type {(label: string, value: number | undefined, most: number) => View} */
  const part = (label, value, most) => {
    const share = (value ?? 0) / most;
    return h(
      "li.stack.tight",
      null,
      h(
        "div.row.apart",
        null,
        label,
        h(
          "span.muted",
          null,
          h("strong.name", null, value === undefined ? NONE : Number(value.toFixed(1))),
          ` of ${most}`,
        ),
      ),
      meter(share, bandOf(100 * share).tone),
    );
  };
  return section(
    {
      title: "Health score",
      about: "The sum of three parts. Each part drops as files of its kind slow down reads",
    },
    h(
      "div.inset.gauge",
      null,
      scoreRing(health.score),
      h(
        "ul.stack",
        null,
        part("Small files", health["small-files"], 40),
        part("Equality deletes", health["equality-deletes"], 40),
        part("Position deletes", health["position-deletes"], 20),
      ),
    ),
  );
}
