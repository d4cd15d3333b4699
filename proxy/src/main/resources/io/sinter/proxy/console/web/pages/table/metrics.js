/** @import { RowCount, TableInFull } from "../../api/types.js" */
/** @import { Tab } from "./page.js" */
import { getOfTable } from "../../api/client.js";
import { count, counted, size } from "../../core/format.js";
import { h } from "../../core/view.js";
import { savingsSection } from "../../parts/savings.js";
import { when } from "../../parts/time.js";
import { button } from "../../ui/buttons.js";
import { columns, facts, figures, section } from "../../ui/sections.js";
import { notice } from "../../ui/states.js";
import { histogramSection } from "./histogram.js";
import { partitionsSection } from "./partitions.js";
import { readableLag } from "./readable.js";
import { scoreSection } from "./score.js";
import { timelineSection } from "./timeline.js";
import { watchTable } from "./watch.js";

/** @type {Tab} */
export function metricsTab(scope, name, show) {
  const explanation = watchTable(scope, (signal) => getOfTable(name, "/explain", {}, signal));
  const stats = watchTable(scope, (signal) => getOfTable(name, "/stats", {}, signal));
  const rows = watchTable(scope, (signal) => getOfTable(name, "/rows", {}, signal));
  const histogram = histogramSection(scope, name);
  const timeline = timelineSection(scope, name);
  const partitions = partitionsSection();
  const explain = () => button("Explain", () => show("explanation"));
  return (table) => {
    const { data, error } = explanation(table);
    const saved = stats(table).data;
    return [
      !table.problem &&
        notice(
          "info",
          data?.summary ?? error?.message ?? "Checking the table's policy…",
          explain(),
        ),
      table.health.score !== null && h("div.card", null, fileFigures(table, rows(table).data)),
      columns(scoreSection(table), histogram(table)),
      timeline(table),
      partitions(table),
      saved && savingsSection(saved.totals),
      aboutSection(table),
    ];
  };
}

/** @param {RowCount} rows */
function describeRows({ stored, live, "live-at-most": most }) {
  if (live === null) {
    return `At most ${counted(most, "row")}`;
  }
  return counted(live, "row") + (live < stored ? `, without ${count(stored - live)} deleted` : "");
}

/**
 * @param {TableInFull} table
 * @param {RowCount | undefined} rows
 */
function fileFigures(table, rows) {
  const { "data-files": data = 0, "delete-files": deletes = 0 } = table;
  const kinds = `${count(table["equality-delete-files"])} equality, ${count(table["position-delete-files"])} position`;
  return figures([
    ["Files", count(data + deletes), `in ${counted(table.partitions ?? 0, "partition")}`],
    ["Data files", count(data), counted(table.fragments ?? 0, "fragment")],
    ["Delete files", count(table["delete-files"]), kinds],
    ["Total size", size(table["total-bytes"]), rows && describeRows(rows)],
    ["Average file size", size(table["average-file-size"]), "of the data files"],
    [
      "Last commit",
      h("span.words", null, when(table["last-commit-time"])),
      counted(table.snapshots ?? 0, "snapshot"),
    ],
  ]);
}

/** @param {TableInFull} table */
function aboutSection(table) {
  const protection = new Map([
    [true, "Protected: their commits pass through Sinter"],
    [false, "Not protected from conflicts with maintenance"],
  ]);
  const { "writers-protected": isProtected } = table;
  return section(
    { title: "About this table" },
    h(
      "div.inset",
      null,
      facts([
        ["Location", table.location && h("code", null, table.location)],
        ["UUID", table.uuid && h("code", null, table.uuid)],
        ["Format version", table["format-version"]],
        [
          "Writers",
          typeof isProtected === "boolean" ? protection.get(isProtected) : "No commit seen yet",
        ],
        ["Readable view", readableLag(table) ?? "Off"],
        ["Checked", when(table["checked-at"])],
      ]),
    ),
  );
}
