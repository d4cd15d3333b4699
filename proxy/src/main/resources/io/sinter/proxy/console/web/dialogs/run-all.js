/** @import { Batch, Place, RunType } from "../api/types.js" */
/** @import { Scope } from "../core/scope.js" */
import { startRuns } from "../api/client.js";
import { findJob } from "../api/jobs.js";
import { describePlace, fullName } from "../api/names.js";
import { count, counted } from "../core/format.js";
import { h } from "../core/view.js";
import { pauseNotices } from "../parts/pauses.js";
import { openDialog } from "../ui/dialog.js";
import { notice, warnings } from "../ui/states.js";
import { typeChoices } from "./run-now.js";

const NAMED = 10;

/**
 * @param {Scope} page
 * @param {Place} place
 */
export function openRunAll(page, place) {
  /** @type {RunType} */
  let type = "lite";
  /** @type {Batch | undefined} */
  let batch;
  async function action() {
    batch = await startRuns(place, type);
    page.refresh();
    return false;
  }
  openDialog((scope) => {
    const pauses = pauseNotices(scope);
    return () => ({
      title: "Run on all enabled tables",
      about: place.catalog && `In ${describePlace(place)}`,
      body: batch
        ? batchReport(batch)
        : [pauses(place), typeChoices(type, (chosen) => (type = chosen))],
      submit: !batch && { label: `Run ${findJob(type).label}`, action },
    });
  });
}

/** @param {Batch} batch */
export function batchReport(batch) {
  const skipped = batch.runs.filter(({ status }) => status === "skipped");
  const queued = batch.runs.length - skipped.length;
  const byReason = Map.groupBy([...skipped, ...batch["left-out"]], (table) => table.reason);
  return [
    notice(queued > 0 ? "good" : "plain", `${counted(queued, "run")} queued.`),
    warnings(batch.warnings),
    [...byReason].map(([reason, tables]) =>
      h(
        "div",
        null,
        h("p", null, h("strong", null, `${counted(tables.length, "table")} left out. `), reason),
        h(
          "p.muted.small",
          null,
          tables.slice(0, NAMED).map(fullName).join(", "),
          tables.length > NAMED && ` and ${count(tables.length - NAMED)} more`,
        ),
      ),
    ),
  ];
}
