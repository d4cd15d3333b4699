/** @import { Cost, CostEstimate, Named, Place, PolicyChange } from "../api/types.js" */
/** @import { Scope } from "../core/scope.js" */
import { previewPolicy } from "../api/client.js";
import { fullName, keyOf } from "../api/names.js";
import { count, counted, duration, size } from "../core/format.js";
import { h } from "../core/view.js";
import { button } from "../ui/buttons.js";
import { grid } from "../ui/grid.js";
import { figures } from "../ui/sections.js";
import { notice, warnings } from "../ui/states.js";
import { firstTables, sweep } from "./sweep.js";

/** @typedef {PolicyChange & Place & { tables?: Named[] }} Question */

/** The most tables that one request can name. */
const MOST_TABLES = 1000;

/** @type {Record<CostEstimate["tables"][number]["impact"], string>} */
const IMPACTS = {
  work: "New work",
  failed: "Could not be examined",
  overridden: "Overrides the change",
  disabled: "Not enabled",
  nothing: "No new work now",
  unchanged: "Already has these values",
};

/**
 * A button that asks what a change of policy would cost, and the answer while the change is the
 * same.
 *
 * @param {Scope} scope
 * @param {() => Question} ask
 */
export function costPanel(scope, ask) {
  /** @type {{ key: string, life: Scope, view: ReturnType<typeof costView> } | undefined} */
  let shown;
  return () => {
    const question = ask();
    const key = JSON.stringify(question);
    if (shown?.key === key) {
      return shown.view();
    }
    shown?.life.close();
    shown = undefined;
    const keys = Object.keys(question.set ?? {}).length + (question.unset?.length ?? 0);
    const start = () => {
      const life = scope.part();
      shown = { key, life, view: costView(life, question) };
    };
    const disabled = keys === 0 || (question.tables?.length ?? 0) > MOST_TABLES;
    return h("div", null, button("Estimate the cost", start, { disabled }));
  };
}

/**
 * @param {Scope} scope
 * @param {Question} question
 */
export function costView(scope, question) {
  const preview = sweep(scope, (signal) => previewPolicy(question, signal));
  return () => preview.view(({ estimate }) => report(estimate));
}

/** @param {CostEstimate} estimate */
function report({ tables, total, speeds, warnings: messages }) {
  const order = Object.keys(IMPACTS);
  const sorted = tables.toSorted(
    (a, b) => order.indexOf(a.impact) - order.indexOf(b.impact) || b.cost.seconds - a.cost.seconds,
  );
  const working = tables.filter(({ impact }) => impact === "work").length;
  return [
    warnings(messages),
    working === 0
      ? notice("plain", "The change gives no job new work now.")
      : figures([
          ["Tables", count(working), `of ${count(tables.length)}`],
          ["Rewrite", size(total["rewritten-bytes"]), counted(total["rewritten-files"], "file")],
          ["Delete", size(total["deleted-bytes"]), counted(total["deleted-files"], "file")],
          ["Time", time(total), "one run after the other"],
        ]),
    total["removed-rows"] > 0 &&
      notice("warn", `Row retention would remove ${counted(total["removed-rows"], "row")}.`),
    speeds.map(({ description }) => h("p.muted.small", null, description)),
    firstTables(sorted, (rows) =>
      grid({ label: "Cost by table", rows, key: keyOf }, [
        {
          heading: "Table",
          class: "prose",
          cell: (table) => [
            fullName(table),
            h("p.muted.small", null, table.jobs.join(", ") || IMPACTS[table.impact]),
            table.notes.map((note) => h("p.muted.small", null, note)),
          ],
        },
        { heading: "Rewrite", class: "number", cell: ({ cost }) => size(cost["rewritten-bytes"]) },
        { heading: "Delete", class: "number", cell: ({ cost }) => size(cost["deleted-bytes"]) },
        { heading: "Time", class: "number", cell: ({ cost }) => time(cost) },
      ]),
    ),
  ];
}

/** @param {Cost} cost */
function time({ seconds }) {
  return duration(seconds * 1000);
}
