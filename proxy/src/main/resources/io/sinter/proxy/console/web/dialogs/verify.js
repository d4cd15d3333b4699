/** @import { Named, Verification } from "../api/types.js" */
import { getOfTable, verifyDeep } from "../api/client.js";
import { fullName } from "../api/names.js";
import { count, label, size } from "../core/format.js";
import { redraw } from "../core/screen.js";
import { h } from "../core/view.js";
import { openDialog } from "../ui/dialog.js";
import { notice, pill } from "../ui/states.js";

const PROBLEMS_NAMED = 100;

/** By the gravest problem. */
const VERDICTS = {
  current: "The current snapshot is affected. Restore the files, or preview a repair.",
  refs: "The current snapshot is intact, but another branch or a tag is affected.",
  history: "Only old snapshots are affected. The problems end when those expire.",
};

/**
 * Checks a table's files. The server stops a deep check soon after the dialog is closed.
 *
 * @param {Named} table
 * @param {boolean} deep
 */
export function openVerify(table, deep) {
  openDialog((scope) => {
    let progress = "";
    const result = scope.load(async (signal) => {
      if (!deep) {
        return getOfTable(table, "/verify", {}, signal);
      }
      for (;;) {
        const now = await verifyDeep(table, signal);
        if (now.verification) {
          return now.verification;
        }
        progress = ` So far: ${count(now["files-checked"])} files, ${size(now["bytes-checked"])}.`;
        redraw();
      }
    });
    const body = () => {
      if (result.error) {
        return notice("bad", result.error.message);
      }
      return result.data ? report(result.data) : notice("plain", `Checking the files…${progress}`);
    };
    return () => ({
      title: deep ? "Verify every page" : "Verify files",
      about: fullName(table),
      body: h("div.stack", { "aria-live": "polite" }, body()),
      dismiss: "Close",
    });
  });
}

/** @param {Verification} result */
function report({ files, bytes, problems, "more-problems": more }) {
  const checked = `Files checked: ${count(files)} (${size(bytes)}).`;
  const [gravest] = problems;
  if (!gravest) {
    return notice("good", `${checked} Nothing is wrong.`);
  }
  return [
    notice(
      gravest.affects === "history" ? "warn" : "bad",
      `${checked} Problems: ${count(problems.length + more)}. ${VERDICTS[gravest.affects]}`,
    ),
    h(
      "ul.stack.tight.long-list",
      { tabindex: 0 },
      problems
        .slice(0, PROBLEMS_NAMED)
        .map(({ location, problem, kind, refs }) =>
          h(
            "li",
            null,
            pill("warn", label(kind)),
            " ",
            h("code", null, location),
            ` ${problem}`,
            h("span.muted.small", null, ` (${refs.join(", ") || "only old snapshots"})`),
          ),
        ),
    ),
  ];
}
