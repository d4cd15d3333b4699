/** @import { JobPreview, Named, Run, RunType, Texts } from "../api/types.js" */
/** @import { Scope } from "../core/scope.js" */
import { preview, startRun } from "../api/client.js";
import { ApiError } from "../api/http.js";
import { compactionJobs, findJob } from "../api/jobs.js";
import { fullName } from "../api/names.js";
import { debounced } from "../core/debounce.js";
import { counted, size } from "../core/format.js";
import { h } from "../core/view.js";
import { runHref } from "../parts/links.js";
import { openDialog } from "../ui/dialog.js";
import { checkbox, choice, field, input } from "../ui/fields.js";
import { notice, warnings } from "../ui/states.js";
import { toast } from "../ui/toasts.js";

const WHERE_HINT = "Only the files that may have matching rows, such as ts >= '2026-01-05'";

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

    async function action() {
      announce(await startRun(table, type, settings()));
      page.refresh();
    }

    return () => ({
      title: "Run now",
      about: fullName(table),
      body: [
        typeChoices(type, choose),
        field({ id: "where", label: "Where", hint: WHERE_HINT }, (props) =>
          input(where, filter, { ...props, placeholder: "The whole table" }),
        ),
        h(
          "div",
          { "aria-live": "polite" },
          plan.error
            ? notice("warn", `Cannot preview the run. ${plan.error.message}`)
            : notice("plain", plan.data ? describePlan(plan.data) : "Planning…"),
        ),
        warnings(plan.data?.warnings),
      ],
      submit: { label: `Run ${findJob(type).label}`, action },
      explain: linkToRunInProgress,
    });
  });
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
  toast([
    `${findJob(run.type).label} is queued for ${fullName(run)}. `,
    h("a", { href: runHref(run) }, "View the run"),
  ]);
}

/** @param {Error} error */
export function linkToRunInProgress(error) {
  const id = error instanceof ApiError && error.runId;
  return id && h("a", { href: runHref({ id }) }, "View that run");
}

/** @param {JobPreview} plan */
function describePlan({ reason, partitions }) {
  /** @param {"files" | "bytes" | "delete-files" | "gain"} key */
  const sum = (key) => partitions.reduce((total, partition) => total + partition[key], 0);
  return (
    reason ??
    `The run would rewrite ${counted(sum("files"), "data file")} (${size(sum("bytes"))}) and ` +
      `${counted(sum("delete-files"), "delete file")} in ${counted(partitions.length, "partition")}, ` +
      `and leave about ${counted(sum("gain"), "file")} fewer.`
  );
}
