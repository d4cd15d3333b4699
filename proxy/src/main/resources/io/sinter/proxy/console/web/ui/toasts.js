/** @import { View } from "../core/view.js" */
import { redraw } from "../core/screen.js";
import { h } from "../core/view.js";
import { button } from "./buttons.js";
import { notice } from "./states.js";

const BRIEFLY = 5000;
const MOST = 3;

/** @type {{ id: number, tone: "good" | "warn" | "bad", message: View }[]} */
let shown = [];
let made = 0;

/**
 * Confirms briefly. With warnings it stays until it is dismissed.
 *
 * @param {View} message
 * @param {string[]} [warnings]
 */
export function toast(message, warnings = []) {
  if (warnings.length > 0) {
    show("warn", [message, " ", warnings.slice(0, MOST).join(" ")]);
  } else {
    setTimeout(dismiss, BRIEFLY, show("good", message));
  }
}

/**
 * It stays until it is dismissed.
 *
 * @param {View} message
 */
export function toastFailure(message) {
  show("bad", message);
}

/**
 * Does something that has no form in which to show its failure.
 *
 * @param {() => Promise<unknown>} work
 */
export async function attempt(work) {
  try {
    await work();
  } catch (error) {
    toastFailure(/** @type {Error} */ (error).message);
  }
}

/**
 * @param {"good" | "warn" | "bad"} tone
 * @param {View} message
 */
function show(tone, message) {
  shown = [...shown, { id: ++made, tone, message }].slice(-MOST);
  redraw();
  return made;
}

/** @param {number} id */
function dismiss(id) {
  shown = shown.filter((other) => other.id !== id);
  redraw();
}

export function toastsView() {
  return h(
    "div.toasts",
    { role: "status", "aria-atomic": false },
    shown.map(({ id, tone, message }) =>
      h(
        "div",
        { key: id },
        notice(
          tone,
          message,
          button("Dismiss", () => dismiss(id), { kind: "quiet", icon: "cross", text: "never" }),
        ),
      ),
    ),
  );
}
