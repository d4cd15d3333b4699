/** @import { Run } from "../api/types.js" */
/** @import { Scope } from "../core/scope.js" */
import { cancelRun } from "../api/client.js";
import { findJob } from "../api/jobs.js";
import { fullName } from "../api/names.js";
import { h } from "../core/view.js";
import { openDialog } from "../ui/dialog.js";
import { toast } from "../ui/toasts.js";

/**
 * @param {Scope} page
 * @param {Run} run
 */
export function openCancel(page, run) {
  async function action() {
    await cancelRun(run.id);
    toast("The run is being cancelled.");
    page.refresh();
  }
  openDialog(() => () => ({
    title: "Cancel this run?",
    about: `${findJob(run.type).label} on ${fullName(run)}`,
    body: h("p", null, "The run makes no more commits. Work that it has already published stays."),
    dismiss: "Let it run",
    submit: { label: "Cancel the run", danger: true, action },
  }));
}
