/** @import { BriefRun, Run, RunStatus, RunType, Table } from "../api/types.js" */
/** @import { Props } from "../core/view.js" */
/** @import { IconName } from "../ui/icons.js" */
/** @import { Tone } from "../ui/states.js" */

import { compactionJobs, findJob } from "../api/jobs.js";
import { keyOf } from "../api/names.js";
import { now } from "../api/session.js";
import { relative } from "../core/format.js";
import { h } from "../core/view.js";
import { hoverCard } from "../ui/hover-card.js";
import { icon } from "../ui/icons.js";
import { pill } from "../ui/states.js";
import { meter } from "./health.js";
import { runHref } from "./links.js";
import { when } from "./time.js";

/** @type {Record<RunStatus, { label: string, tone: Tone, mark: IconName }>} */
export const STATUSES = {
  queued: { label: "Queued", tone: "warn", mark: "clock" },
  running: { label: "Running", tone: "warn", mark: "spinner" },
  success: { label: "Success", tone: "good", mark: "check" },
  failed: { label: "Failed", tone: "bad", mark: "cross" },
  cancelled: { label: "Cancelled", tone: "bad", mark: "dash" },
  skipped: { label: "Skipped", tone: "plain", mark: "i" },
};

/** @param {{ status: RunStatus }} run */
export function isActive({ status }) {
  return status === "queued" || status === "running";
}

/** @param {{ status: RunStatus }} run */
export function statusPill({ status }) {
  const { tone, label, mark } = STATUSES[status];
  return pill(tone, label, mark === "i" ? "info" : mark);
}

/**
 * The badges L, M and F.
 *
 * @param {Table} table
 */
export function lastRuns(table) {
  const runs = table["last-runs"];
  if (!runs || compactionJobs().every(({ type }) => !runs[type])) {
    return h("span.muted.small", null, runs ? "Not compacted" : "Unknown");
  }
  return h(
    "span.badges",
    null,
    compactionJobs().map(({ type }) => runBadge(keyOf(table) + type, type, runs[type] ?? null)),
  );
}

/**
 * A type's initial, with a mark for how its run went.
 *
 * @param {string} id
 * @param {RunType} type
 * @param {BriefRun | null} run null if there has been none
 * @param {Props} [props]
 */
export function runBadge(id, type, run, props) {
  const { label, description } = findJob(type);
  const status = run && STATUSES[run.status];
  const outcome = run ? `${run.status}, ${relative(run.time, now())}` : "never run";
  return hoverCard(
    id,
    (tie) =>
      h(
        `a.badge.${status?.tone ?? "plain.hollow"}`,
        {
          ...tie,
          ...(run ? { href: runHref(run) } : { role: "img", tabindex: 0 }),
          "aria-label": `${label}: ${outcome}`,
        },
        label.charAt(0),
        status && icon(status.mark),
      ),
    () => [
      h(
        "div.row.apart",
        null,
        h("strong", null, label),
        run ? statusPill(run) : pill("plain", "Never run"),
      ),
      h("p.muted", null, run ? when(run.time) : description),
      run?.reason && h("p.clamped", null, run.reason),
    ],
    props,
  );
}

/** @param {Run} run */
export function progress({ progress: { groups, bytes, ...done }, "progress-summary": summary }) {
  const share = bytes > 0 ? done["bytes-done"] / bytes : done["groups-done"] / groups || 0;
  const text = summary ?? "Planning";
  return h(
    "div.stack.tight",
    {
      role: "progressbar",
      "aria-label": "Progress",
      "aria-valuenow": Math.round(100 * share),
      "aria-valuetext": text,
    },
    meter(share, "info"),
    h("span.muted.small", null, text),
  );
}
