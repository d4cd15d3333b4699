/** @import { Candidates } from "../api/types.js" */
/** @import { Scope } from "../core/scope.js" */
import { get } from "../api/client.js";
import { compactionJobs, findJob, jobOptions } from "../api/jobs.js";
import { mayWrite } from "../api/session.js";
import { count, decimal, size } from "../core/format.js";
import { h } from "../core/view.js";
import { openRunNow } from "../dialogs/run-now.js";
import { enabledPill } from "../parts/enabled-switch.js";
import { partitionName, tableLink } from "../parts/links.js";
import { Listing } from "../parts/listing.js";
import { placePicker } from "../parts/place-picker.js";
import { button } from "../ui/buttons.js";
import { select } from "../ui/fields.js";
import { grid } from "../ui/grid.js";
import { pageHeader } from "../ui/sections.js";
import { empty, loaded, notice, warnings } from "../ui/states.js";

/** Each answer plans up to 50 tables. */
const SELDOM = 60_000;

/** @param {Scope} page */
export function candidatesPage(page) {
  const defaults = { catalog: "", namespace: "", type: "", sort: "gain" };
  const list = new Listing(
    page,
    defaults,
    (query, signal) => get("/candidates", query, signal),
    SELDOM,
  );
  /** @param {Partial<typeof defaults>} changes */
  const filter = (changes) => list.filter(changes, () => list.answer.restart());
  const picker = placePicker(page, () => list.values, filter);

  /**
   * @param {string} heading
   * @param {"files" | "bytes" | "gain" | "payoff"} sort
   * @param {(row: Candidates["candidates"][number]) => string} cell
   * @returns {import("../ui/grid.js").Column<Candidates["candidates"][number]>}
   */
  const measure = (heading, sort, cell) => ({
    heading,
    class: "number",
    sorting: {
      order: list.values.sort === sort ? "descending" : null,
      choose: () => list.filter({ sort }),
    },
    cell,
  });

  /** @param {Candidates["candidates"]} rows */
  const candidateGrid = (rows) =>
    grid({ label: "Candidates", rows }, [
      { heading: "Table", class: "prose", cell: tableLink },
      { heading: "Partition", class: "wide", cell: (row) => partitionName(row.partition) },
      { heading: "Type", cell: (row) => findJob(row.type).label },
      measure("Files", "files", (row) => count(row.files)),
      measure("Size", "bytes", (row) => size(row.bytes)),
      measure("File reduction", "gain", (row) => count(row.gain)),
      {
        heading: "Reads a day",
        class: "number minor",
        cell: ({ payoff }) => decimal(payoff["reads-per-day"]),
      },
      measure("Payoff", "payoff", ({ payoff }) => decimal(payoff["opens-saved-per-megabyte"])),
      { heading: "Enabled", class: "spaced", cell: enabledPill },
      mayWrite() && {
        heading: h("span.unseen", null, "Actions"),
        class: "actions",
        cell: (row) =>
          button("Run now", () => openRunNow(page, row, row.type), { kind: "quiet", icon: "play" }),
      },
    ]);

  return () => {
    const { data } = list.answer;
    const types = jobOptions(compactionJobs());
    const text = "A partition qualifies when compaction would reduce its file count enough.";
    return [
      pageHeader({
        title: "Candidates",
        about:
          "The partitions that qualify now. Payoff estimates the file opens saved a day, per MB rewritten.",
      }),
      data?.partial
        ? notice("warn", [h("strong", null, "This list is partial. "), data.warnings.join(" ")])
        : warnings(data?.warnings),
      h(
        "div.card",
        { key: "list" },
        h(
          "div.filters",
          null,
          picker(),
          select(
            list.values.type,
            [["", "Scheduled types"], ...types],
            (type) => filter({ type }),
            { "aria-label": "Type" },
          ),
        ),
        loaded(list.answer, ({ candidates }) =>
          candidates.length > 0
            ? candidateGrid(candidates)
            : empty({ icon: "done", tone: "good", title: "No partition qualifies", text }),
        ),
        list.pager(),
      ),
    ];
  };
}
