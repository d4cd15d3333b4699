/** @import { Advice, Suggestion } from "../api/types.js" */
/** @import { Scope } from "../core/scope.js" */
import { applyAdvice, getOfTable } from "../api/client.js";
import { fullName } from "../api/names.js";
import { counted, percent, size } from "../core/format.js";
import { h } from "../core/view.js";
import { runHref } from "../parts/links.js";
import { openDialog } from "../ui/dialog.js";
import { facts } from "../ui/sections.js";
import { notice, warnings } from "../ui/states.js";
import { toast } from "../ui/toasts.js";

/** @param {Suggestion} suggestion */
export function suggestionFacts({ layout, cost, estimate }) {
  const files = counted(cost["data-files"], "file");
  const after = counted(estimate["data-files"], "file");
  return facts([
    ["Order", h("code", null, layout)],
    [
      "Cost",
      `Full rewrites ${files} (${size(cost.bytes)}) in ${counted(cost.partitions, "partition")}.`,
    ],
    [
      "Estimate",
      `A filter on one value then opens ${percent(estimate["share-opened"])} of ${after}.`,
    ],
  ]);
}

/**
 * @param {Scope} page
 * @param {Advice} table
 * @param {Suggestion} suggestion
 */
export function openApplyAdvice(page, table, suggestion) {
  async function action() {
    const { run, warnings: problems } = await applyAdvice(table, suggestion.layout);
    toast(
      ["The advice is applied. ", run && h("a", { href: runHref(run) }, "Follow the run")],
      problems,
    );
    page.refresh();
  }
  openDialog((scope) => {
    // The page's copy may be from before a pause.
    const advice = scope.load((signal) => getOfTable(table, "/advice", {}, signal));
    return () => {
      const { pause } = advice.data ?? table;
      return {
        title: "Apply this advice?",
        about: fullName(table),
        body: [
          pause && notice("warn", `${pause} Full cannot start until it is resumed.`),
          suggestionFacts(suggestion),
          warnings(suggestion.effects),
          h(
            "p",
            null,
            pause
              ? "Only the order is saved now. This tab then offers to run Full."
              : "A Full run is queued at once, and ignores the table's windows and budgets.",
          ),
        ],
        submit: { label: pause ? "Apply without Full" : "Apply and run Full", action },
      };
    };
  });
}
