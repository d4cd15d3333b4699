/** @import { Tab } from "./page.js" */
import { getOfTable } from "../../api/client.js";
import { h } from "../../core/view.js";
import { runGrid } from "../../parts/run-grid.js";
import { pager } from "../../ui/grid.js";
import { empty, loaded } from "../../ui/states.js";

const limit = 25;

/** @type {Tab} */
export function runsTab(scope, name) {
  let offset = 0;
  const history = scope.watch(
    (signal) => getOfTable(name, "/runs", { offset, limit }, signal),
    2000,
  );
  /** @param {number} next */
  const turn = (next) => {
    offset = next;
    history.refresh();
  };
  const text = "Runs start when you enable the table, or choose Run now.";
  return () =>
    h(
      "div.card",
      null,
      loaded(history, ({ runs, total }) => [
        runs.length > 0
          ? runGrid(scope, runs, false)
          : empty({ icon: "runs", title: "No runs yet", text }),
        pager({ offset, limit, total }, turn),
      ]),
    );
}
