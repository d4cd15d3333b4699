/** @import { Snapshots } from "../../api/types.js" */
/** @import { Tab } from "./page.js" */
import { getOfTable } from "../../api/client.js";
import { count, label, NONE } from "../../core/format.js";
import { h } from "../../core/view.js";
import { runHref } from "../../parts/links.js";
import { when } from "../../parts/time.js";
import { grid, pager } from "../../ui/grid.js";
import { section } from "../../ui/sections.js";
import { empty, loaded, pill, warnings } from "../../ui/states.js";
import { watchTable } from "./watch.js";

/** @typedef {Snapshots["snapshots"][number]} Snapshot */

const limit = 25;

/** @type {Tab} */
export function snapshotsTab(scope, name) {
  let offset = 0;
  const watched = watchTable(scope, (signal) =>
    getOfTable(name, "/snapshots", { order: "desc", offset, limit }, signal),
  );
  return (table) => {
    const history = watched(table);
    /** @param {number} next */
    const turn = (next) => {
      offset = next;
      history.refresh();
    };
    return section(
      { title: "Snapshots", about: "The newest first" },
      loaded(history, ({ snapshots, total, kept, warnings: messages }) => [
        warnings(messages),
        kept.length > 0 &&
          h(
            "ul.inset.muted",
            null,
            kept.map((keeper) => h("li", null, keeper.summary)),
          ),
        total > 0
          ? snapshotGrid(snapshots)
          : empty({ icon: "layers", title: "Nothing has been committed yet" }),
        pager({ offset, limit, total }, turn),
      ]),
    );
  };
}

/** @param {Snapshot[]} rows */
function snapshotGrid(rows) {
  return grid({ label: "Snapshots", rows, key: (row) => String(row["snapshot-id"]) }, [
    { heading: "Snapshot", cell: (row) => h("code", null, row["snapshot-id"]) },
    { heading: "Committed", cell: (row) => when(row.time) },
    { heading: "Operation", cell: (row) => label(row.operation ?? NONE) },
    {
      heading: "Files added",
      class: "number",
      cell: (row) => sum(row, "added-data-files", "added-delete-files"),
    },
    {
      heading: "Files removed",
      class: "number",
      cell: (row) => sum(row, "deleted-data-files", "removed-delete-files"),
    },
    { heading: "Notes", class: "wide spaced", cell: notes },
  ]);
}

/**
 * @param {Snapshot} snapshot
 * @param {...string} keys of its summary, which any writer may have filled with anything
 */
function sum({ summary }, ...keys) {
  return count(keys.reduce((total, key) => total + (Number(summary[key]) || 0), 0));
}

/** @param {Snapshot} snapshot */
function notes({ refs, run, "kept-by": keepers, expirable }) {
  return h(
    "div.row",
    null,
    refs.map((ref) => pill("info", ref)),
    run && h("a", { href: runHref({ id: run }) }, "Made by Sinter"),
    keepers.length > 0 && h("span.muted", null, `Kept by ${keepers.join(", ")}`),
    expirable && pill("plain", "Can expire"),
  );
}
