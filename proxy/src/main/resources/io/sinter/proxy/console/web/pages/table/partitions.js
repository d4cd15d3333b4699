/** @import { TableInFull } from "../../api/types.js" */
import { count, size } from "../../core/format.js";
import { score } from "../../parts/health.js";
import { partitionName } from "../../parts/links.js";
import { button } from "../../ui/buttons.js";
import { grid } from "../../ui/grid.js";
import { section } from "../../ui/sections.js";

const PARTITIONS_AT_FIRST = 5;

export function partitionsSection() {
  let all = false;
  /** @param {TableInFull} table */
  return ({ "worst-partitions": worst }) =>
    worst.length > 0 &&
    section(
      {
        title: "Worst partitions",
        action:
          worst.length > PARTITIONS_AT_FIRST &&
          button(all ? "Show fewer" : `Show ${count(worst.length)}`, () => (all = !all), {
            kind: "quiet",
          }),
      },
      grid({ label: "Worst partitions", rows: all ? worst : worst.slice(0, PARTITIONS_AT_FIRST) }, [
        {
          heading: "Partition",
          class: "wide",
          cell: (row) => partitionName(row["partition-label"]),
        },
        { heading: "Health", cell: ({ health }) => score(health.score) },
        { heading: "Data files", class: "number", cell: (row) => count(row["data-files"]) },
        { heading: "Delete files", class: "number", cell: (row) => count(row["delete-files"]) },
        { heading: "Size", class: "number", cell: (row) => size(row["total-bytes"]) },
        { heading: "Average file", class: "number", cell: (row) => size(row["average-file-size"]) },
      ]),
    );
}
