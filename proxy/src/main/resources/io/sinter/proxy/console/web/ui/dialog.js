/** @import { Tell } from "../core/task.js" */
/** @import { View } from "../core/view.js" */
import { Scope } from "../core/scope.js";
import { redraw } from "../core/screen.js";
import { Task } from "../core/task.js";
import { h } from "../core/view.js";
import { button } from "./buttons.js";
import { notice } from "./states.js";
import { toastFailure } from "./toasts.js";

/**
 * @typedef {object} Dialog
 * @property {string} title
 * @property {View} [about]
 * @property {boolean} [drawer] at the side, and of full height
 * @property {View} body
 * @property {Submit | false} [submit] without it, the dialog can only be closed
 * @property {string} [dismiss] the label of the button that closes it
 * @property {(error: Error) => View} [explain] what to add to the message of a failure
 *
 * @typedef {object} Submit
 * @property {string} label
 * @property {boolean} [danger]
 * @property {boolean} [disabled]
 * @property {(tell: Tell) => Promise<unknown>} action the dialog stays open if it gives false,
 *   or an error that its fields show
 */

/** @type {{ id: number, scope: Scope, task: Task, describe: () => Dialog } | undefined} */
let current;
let opened = 0;

/**
 * The browser keeps the focus inside it, and gives it back at the end.
 *
 * @param {(scope: Scope) => () => Dialog} start
 */
export function openDialog(start) {
  closeDialog();
  const scope = new Scope();
  current = { id: ++opened, scope, task: new Task(), describe: start(scope) };
}

export function closeDialog() {
  document.querySelector("dialog")?.close();
  current?.scope.close();
  current = undefined;
  redraw();
}

export function dialogView() {
  if (!current) {
    return null;
  }
  const { id, task } = current;
  const { title, about, drawer, body, submit, dismiss, explain } = current.describe();
  const close = () => current?.id === id && closeDialog();
  /** @param {Submit} chosen */
  const send = async ({ action }) => {
    /** @type {unknown} */
    let result;
    await task.run(async (tell) => (result = await action(tell)));
    const failure = task.error ?? (result instanceof Error && result);
    if (!failure && result !== false) {
      close();
    } else if (failure && current?.id !== id) {
      // Closing a dialog does not call back what it has sent.
      toastFailure([h("strong", null, title, about && [" (", about, ")"]), " ", failure.message]);
    }
  };
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    if (submit && !submit.disabled && !task.busy) {
      send(submit);
    }
  };
  return h(
    "dialog",
    {
      key: id,
      class: drawer && "drawer",
      "aria-labelledby": "dialog-title",
      created: (/** @type {HTMLDialogElement} */ element) => element.showModal(),
      onclose: close,
    },
    h(
      "form",
      { novalidate: true, onsubmit },
      h(
        "header",
        null,
        h("div", null, h("h2", { id: "dialog-title" }, title), h("p.muted", null, about)),
        button("Close", close, { kind: "quiet", icon: "cross", text: "never" }),
      ),
      h("div.dialog-body.stack", null, body),
      task.error &&
        h("div.inset", null, notice("bad", [task.error.message, " ", explain?.(task.error)])),
      h(
        "footer.row",
        null,
        h("span.grow.muted.small", { role: "status" }, task.progress),
        button(dismiss ?? (submit ? "Cancel" : "Done"), close),
        submit &&
          button(submit.label, "submit", {
            kind: submit.danger ? "danger" : "primary",
            disabled: submit.disabled,
            busy: task.busy,
          }),
      ),
    ),
  );
}
