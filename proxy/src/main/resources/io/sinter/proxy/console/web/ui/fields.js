/** @import { Props, View } from "../core/view.js" */
import { h } from "../core/view.js";
import { icon } from "./icons.js";

/** @typedef {Event & { target: HTMLInputElement }} InputEvent */

/**
 * A control with its label, and below it the hint or what is wrong with its value.
 *
 * @param {{ id: string, label: string, aside?: View, hint?: View, error?: string }} about
 * @param {(props: Props) => View} control given the attributes that tie it to the rest
 */
export function field({ id, label, aside, hint, error }, control) {
  const note = `${id}-note`;
  return h(
    "div.field",
    null,
    h("div.with-aside", null, h("label", { for: id }, label), aside),
    control({ id, "aria-describedby": note, "aria-invalid": error ? true : null }),
    error ? fieldError(id, error) : hint && h("div.muted.small", { id: note }, hint),
  );
}

/**
 * @param {string} id the field's
 * @param {string} error
 */
export function fieldError(id, error) {
  const props = { id: `${id}-note`, role: "alert" };
  return h("p.field-error", props, icon("alert"), h("span", null, error));
}

/**
 * @param {string} value
 * @param {(value: string) => unknown} change
 * @param {Props} [props]
 */
export function input(value, change, props) {
  return h("input.input", {
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    ...props,
    value,
    oninput: (/** @type {InputEvent} */ event) => change(event.target.value),
  });
}

/**
 * @param {string} value
 * @param {[value: string, label: string][]} options
 * @param {(value: string) => unknown} change
 * @param {Props} [props]
 */
export function select(value, options, change, props) {
  const oninput = (/** @type {InputEvent} */ event) => change(event.target.value);
  return h(
    "span.select",
    null,
    h(
      "select.input",
      { ...props, value, oninput },
      options.map(([key, label]) => h("option", { key, value: key }, label)),
    ),
    icon("down"),
  );
}

/**
 * @param {boolean} checked
 * @param {(checked: boolean) => unknown} change
 * @param {Props} [props]
 */
export function checkbox(checked, change, props) {
  return h("input", {
    type: "checkbox",
    ...props,
    checked,
    onchange: (/** @type {InputEvent} */ event) => change(event.target.checked),
  });
}

/**
 * A checkbox or radio button with a label, and a line that explains it.
 *
 * @param {View} control
 * @param {string} label
 * @param {View} [hint]
 * @param {Props} [props]
 */
export function choice(control, label, hint, props) {
  return h(
    "label.choice",
    props,
    control,
    h(
      "span",
      null,
      h(hint ? "strong" : "span", null, label),
      hint && h("div.muted.small", null, hint),
    ),
  );
}

/**
 * @param {boolean} on
 * @param {string} label
 * @param {() => unknown} flip
 * @param {boolean} disabled
 */
export function toggle(on, label, flip, disabled) {
  return h(
    "button.switch",
    {
      type: "button",
      role: "switch",
      "aria-label": label,
      "aria-checked": on,
      "aria-disabled": disabled || null,
      onclick: () => disabled || flip(),
    },
    h("i"),
    h("span", { "aria-hidden": true }, on ? "On" : "Off"),
  );
}
