/** @import { Account, Advice, SavingsLedger } from "../api/types.js" */
/** @import { Scope } from "../core/scope.js" */
import { get, getSavingsCsv } from "../api/client.js";
import { dotted } from "../api/names.js";
import { count, percent, seconds, size } from "../core/format.js";
import { h } from "../core/view.js";
import { accountSections, filesPerScan, planningTime } from "../parts/ledger.js";
import { tableHref, tableLink } from "../parts/links.js";
import { Listing } from "../parts/listing.js";
import { placePicker } from "../parts/place-picker.js";
import { button, linkButton } from "../ui/buttons.js";
import { select } from "../ui/fields.js";
import { grid } from "../ui/grid.js";
import { pageHeader, section } from "../ui/sections.js";
import { empty, loaded, warnings } from "../ui/states.js";
import { attempt } from "../ui/toasts.js";

/** @param {Scope} page */
export function savingsPage(page) {
  const defaults = { catalog: "", namespace: "", by: "table" };
  const list = new Listing(
    page,
    defaults,
    (query, signal) => get("/savings", query, signal),
    15_000,
  );
  // It reads the manifests of up to 50 tables, so it is asked for once.
  const advice = page.load((signal) => {
    const { catalog, namespace } = list.values;
    return get("/advice", { catalog, namespace }, signal);
  });
  const picker = placePicker(
    page,
    () => list.values,
    (picked) => {
      list.filter(picked);
      advice.restart();
    },
  );

  async function download() {
    const { catalog, namespace, by } = list.values;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await getSavingsCsv({ catalog, namespace, by }));
    link.download = `sinter-savings-by-${by}.csv`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  }

  const text = "A table appears here once maintenance has worked on it.";
  return () => [
    pageHeader(
      { title: "Savings", about: "What maintenance has saved, and what it has cost." },
      button("Export CSV", () => attempt(download)),
    ),
    warnings([...new Set([list.answer, advice].flatMap(({ data }) => data?.warnings ?? []))]),
    adviceSection(advice.data?.advice ?? []),
    h(
      "div.card",
      { key: "list" },
      h(
        "div.filters",
        null,
        picker(),
        select(
          list.values.by,
          [
            ["table", "By table"],
            ["namespace", "By namespace"],
          ],
          (by) => list.filter({ by }),
          { "aria-label": "Grouping" },
        ),
      ),
      loaded(list.answer, ({ entries, unlisted }) =>
        entries.length > 0 || unlisted
          ? measuredGrid(unlisted ? [...entries, unlisted] : entries, list.values.by)
          : empty({ icon: "chart", title: "There are no savings to report yet", text }),
      ),
      list.pager(),
    ),
    list.answer.data?.total || list.answer.data?.unlisted
      ? accountSections(list.answer.data.totals)
      : null,
  ];
}

/** @param {Advice[]} rows */
function adviceSection(rows) {
  return (
    rows.length > 0 &&
    section(
      { title: "Advice", about: "A different row order would let these tables' scans skip files" },
      grid({ label: "Advice", rows }, [
        { heading: "Table", class: "prose", cell: tableLink },
        { heading: "Order", class: "wide", cell: (row) => h("code", null, row.suggestion?.layout) },
        {
          heading: "Unpruned scans",
          class: "number",
          cell: (row) => percent(row["unpruned-share"]),
        },
        { heading: "To rewrite", class: "number", cell: (row) => size(row.suggestion?.cost.bytes) },
        {
          heading: h("span.unseen", null, "Actions"),
          class: "actions",
          cell: (row) => linkButton("Review", `${tableHref(row)}?tab=reads`, { kind: "quiet" }),
        },
      ]),
    )
  );
}

/** @typedef {SavingsLedger["entries"][number] | Account} Line */

/** @param {Line} line */
function place(line) {
  if (!("catalog" in line)) {
    const why = "Dropped, unreadable, or in a removed catalog";
    return [h("strong", null, "Tables no longer listed"), h("div.muted.small", null, why)];
  }
  const { catalog, namespace, name } = line;
  return name === null
    ? [h("strong", null, dotted(namespace)), h("div.muted.small", null, catalog)]
    : tableLink({ catalog, namespace, name });
}

/**
 * @param {Line[]} rows
 * @param {string} by
 */
function measuredGrid(rows, by) {
  /**
   * @param {string} heading
   * @param {(measured: SavingsLedger["totals"]["measured"]) => string} cell
   * @returns {import("../ui/grid.js").Column<Line>}
   */
  const figure = (heading, cell) => ({
    heading,
    class: "number",
    cell: ({ measured }) => cell(measured),
  });
  return grid({ label: "Measured", rows }, [
    { heading: by === "namespace" ? "Namespace" : "Table", class: "prose", cell: place },
    figure("Files removed", (measured) => removed(measured["data-files-removed"])),
    figure("Deletes removed", (measured) => removed(measured["delete-files-removed"])),
    figure("Freed", (measured) => size(measured["bytes-freed"])),
    figure("Rewritten", (measured) => size(measured["bytes-rewritten"])),
    figure("CPU", (measured) => seconds(measured["cpu-seconds"])),
    figure("Thrown away", (measured) => size(measured["bytes-thrown-away"])),
    figure("Files per scan", filesPerScan),
    figure("Planning", planningTime),
  ]);
}

/** @param {number} files less those that were added */
function removed(files) {
  return files < 0 ? `${count(-files)} added` : count(files);
}
