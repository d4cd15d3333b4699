/** @import { Files, Run } from "../api/types.js" */
/** @import { Scope } from "../core/scope.js" */

import { findJob } from "../api/jobs.js";
import { mayWrite, now } from "../api/session.js";
import { count, counted, duration, NONE, size } from "../core/format.js";
import { h } from "../core/view.js";
import { openCancel } from "../dialogs/cancel.js";
import { button, linkButton } from "../ui/buttons.js";
import { grid } from "../ui/grid.js";
import { runHref, tableLink } from "./links.js";
import { isActive, progress, statusPill } from "./run-status.js";
import { when } from "./time.js";

/** @type {Record<Run["trigger"], string>} */
export const TRIGGERS = {
  schedule: "Schedule",
  commit: "Commit",
  manual: "Manual",
  batch: "Batch",
  readable: "Readable view",
  deadline: "Deadline",
};

/**
 * @param {Scope} page
 * @param {Run[]} runs
 * @param {boolean} ofManyTables
 */
export function runGrid(page, runs, ofManyTables) {
  return grid({ label: "Runs", rows: runs, key: (run) => run.id, folding: true }, [
    { heading: "Status", cell: statusPill },
    {
      heading: "Type",
      cell: (run) => [
        h("a.name", { href: runHref(run) }, findJob(run.type).label),
        h("div.muted.small", null, TRIGGERS[run.trigger]),
      ],
    },
    ofManyTables && { heading: "Table", class: "prose", cell: tableLink },
    { heading: "Result", class: "wide", cell: result },
    { heading: "Queued", cell: (run) => when(run["created-at"]) },
    { heading: "Took", class: "number minor", cell: took },
    {
      heading: h("span.unseen", null, "Actions"),
      class: "actions",
      cell: (run) =>
        h(
          "div.row",
          null,
          mayWrite() &&
            isActive(run) &&
            button("Cancel", () => openCancel(page, run), { kind: "quiet", icon: "stop" }),
          linkButton("View Log", runHref(run), { kind: "quiet" }),
        ),
    },
  ]);
}

/** @param {Run} run */
export function took({ "started-at": start, "ended-at": end }) {
  return start ? duration((end ? Date.parse(end) : now()) - Date.parse(start)) : NONE;
}

/** @param {Files} files */
export function totalFiles(files) {
  return files["data-files"] + files["position-delete-files"] + files["equality-delete-files"];
}

/** @param {Files} files */
export function totalBytes(files) {
  return files["data-bytes"] + files["position-delete-bytes"] + files["equality-delete-bytes"];
}

/**
 * What a cleanup job counts, by the name that it gives it.
 *
 * @param {[name: string, value: number]} counted
 */
export function amount([name, value]) {
  return name.includes("bytes") ? size(value) : count(value);
}

/** @param {Run} run */
function result(run) {
  if (run.status === "running") {
    return progress(run);
  }
  const reason =
    run.reason && h("span.clamped", { class: run.status !== "failed" && "muted" }, run.reason);
  return reason && run.status !== "success" ? reason : [done(run), reason];
}

/** @param {Run} run */
function done(run) {
  const { removed, added } = run;
  if (totalFiles(removed) + totalFiles(added) > 0) {
    return [
      `${counted(totalFiles(removed), "file")} became ${count(totalFiles(added))}`,
      h("div.muted.small", null, `${size(totalBytes(removed))} became ${size(totalBytes(added))}`),
    ];
  }
  const counts = Object.entries(run.counts).map((entry) => `${entry[0]}: ${amount(entry)}`);
  return h("span.muted.clamped", null, counts.join(", ") || NONE);
}
