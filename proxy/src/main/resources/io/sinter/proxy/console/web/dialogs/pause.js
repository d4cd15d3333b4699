/** @import { Place } from "../api/types.js" */
/** @import { Scope } from "../core/scope.js" */
import { pause } from "../api/client.js";
import { describePlace } from "../api/names.js";
import { h } from "../core/view.js";
import { openDialog } from "../ui/dialog.js";
import { checkbox, choice, field, input } from "../ui/fields.js";
import { toast } from "../ui/toasts.js";

/**
 * @param {Scope} page
 * @param {Place} place
 */
export function openPause(page, place) {
  let reason = "";
  let deletes = false;
  async function action() {
    await pause({ ...place, deletes, reason: reason.trim() || undefined });
    toast("Paused.");
    page.refresh();
  }
  openDialog(() => () => ({
    title: `Pause ${describePlace(place)}`,
    body: [
      h("p", null, "Runs publish nothing more until you resume. The pause survives a restart."),
      field({ id: "reason", label: "Reason (optional)" }, (props) =>
        input(reason, (text) => (reason = text), { ...props, autofocus: true }),
      ),
      choice(
        checkbox(deletes, (checked) => (deletes = checked)),
        "Pause only deletes",
        "Runs continue, but no file is deleted from storage.",
      ),
    ],
    submit: { label: "Pause", action },
  }));
}
