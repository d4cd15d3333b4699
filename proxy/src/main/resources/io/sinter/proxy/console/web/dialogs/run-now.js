/** @import { Candidates, JobPreview, Named, Run, RunType, Texts } from "../api/types.js" */
/** @import { Resource, Scope } from "../core/scope.js" */
/** @import { View } from "../core/view.js" */
/** @import { Dialog } from "../ui/dialog.js" */
import { preview, startRun } from "../api/client.js";
import { ApiError } from "../api/http.js";
import { compactionJobs, findJob } from "../api/jobs.js";
import { fullName } from "../api/names.js";
import { debounced } from "../core/debounce.js";
import { h } from "../core/view.js";
import { partitionName, runHref } from "../parts/links.js";
import { openDialog } from "../ui/dialog.js";
import { checkbox, choice, field, input } from "../ui/fields.js";
import { facts } from "../ui/sections.js";
import { notice, warnings } from "../ui/states.js";
import { toast } from "../ui/toasts.js";

const WHERE_HINT = "Only the files that may have matching rows, such as ts >= '2026-01-05'";
const BLOCKS = ["paused", "table-unavailable", "unsupported", "unpublished-work"];

/**
 * @param {Scope} page
 * @param {Named} table
 * @param {RunType} [suggested]
 */
export function openRunNow(page, table, suggested = "lite") {
  openDialog((scope) => {
    let type = suggested;
    let where = "";
    /** @returns {Texts} */
    const settings = () => (where.trim() ? { where } : {});
    const plan = scope.load((signal) => preview(table, type, settings(), signal));
    const previewSoon = debounced(() => plan.restart());

    /** @param {string} text */
    function filter(text) {
      where = text;
      previewSoon();
    }

    /** @param {RunType} chosen */
    function choose(chosen) {
      type = chosen;
      plan.restart();
    }

    return () =>
      runDialog(page, { table, type, settings: settings(), plan }, [
        typeChoices(type, choose),
        field({ id: "where", label: "Where", hint: WHERE_HINT }, (props) =>
          input(where, filter, { ...props, placeholder: "The whole table" }),
        ),
      ]);
  });
}

/**
 * Does the work of one row of Candidates, and no other.
 *
 * @param {Scope} page
 * @param {Candidates["candidates"][number]} row
 */
export function openRunCandidate(page, row) {
  openDialog((scope) => {
    const settings = { candidate: row["partition-label"] };
    const plan = scope.load((signal) => preview(row, row.type, settings, signal));
    return () =>
      runDialog(
        page,
        { table: row, type: row.type, settings, plan },
        facts([
          ["Type", findJob(row.type).label],
          ["Partition", partitionName(row["partition-label"])],
        ]),
      );
  });
}

/**
 * @param {Scope} page
 * @param {{ table: Named, type: RunType, settings: Texts, plan: Resource<JobPreview> }} run
 * @param {View} choices
 * @returns {Dialog}
 */
function runDialog(page, { table, type, settings, plan }, choices) {
  const blocked = plan.data && isBlocked(plan.data) ? plan.data : undefined;
  // A run is checked as its preview is, and would be refused in the same words.
  const refused = plan.error instanceof ApiError && [400, 404].includes(plan.error.status);
  async function action() {
    announce(await startRun(table, type, settings));
    page.refresh();
  }
  return {
    title: "Run now",
    about: fullName(table),
    body: [
      blocked && notice("warn", blocked.summary),
      choices,
      h(
        "div",
        { "aria-live": "polite" },
        plan.error
          ? notice("warn", `Cannot preview the run. ${plan.error.message}`)
          : !blocked && notice("plain", plan.data?.summary ?? "Planning…"),
      ),
      warnings(plan.data?.warnings),
    ],
    submit: { label: `Run ${findJob(type).label}`, disabled: Boolean(blocked) || refused, action },
    explain: linkToRunInProgress,
  };
}

/**
 * Whether something keeps a run from its work, however much the table has.
 *
 * @param {JobPreview} plan
 */
export function isBlocked({ code }) {
  return BLOCKS.includes(code ?? "");
}

/**
 * @param {RunType} chosen
 * @param {(type: RunType) => void} choose
 */
export function typeChoices(chosen, choose) {
  return h(
    "fieldset.stack.tight",
    { "aria-label": "Type" },
    compactionJobs().map(({ type, label, description }) =>
      choice(
        checkbox(type === chosen, () => choose(type), {
          type: "radio",
          name: "type",
          autofocus: type === chosen,
        }),
        label,
        description,
        { class: "boxed" },
      ),
    ),
  );
}

/** @param {Run} run */
export function announce(run) {
  toast(
    [
      `${findJob(run.type).label} is ${run.status} for ${fullName(run)}. `,
      h("a", { href: runHref(run) }, "View the run"),
    ],
    run.reason ? [run.reason] : [],
  );
}

/** @param {Error} error */
export function linkToRunInProgress(error) {
  const id = error instanceof ApiError && error.runId;
  return id && h("a", { href: runHref({ id }) }, "View that run");
}
