/** @import { Draft } from "./draft.js" */
import { h } from "../../core/view.js";
import { checkbox, choice, field, input, select } from "../../ui/fields.js";
import { origin } from "./origin.js";

/**
 * The choice that stands for no value, for many tables.
 *
 * @param {Draft} draft
 * @param {string} key
 * @returns {[value: string, label: string]}
 */
export function noValue(draft, key) {
  return ["", draft.inherits(key) ? "As each table inherits it" : "Leave as it is"];
}

/**
 * @param {Draft} draft
 * @param {{ key: string, label: string, hint?: string, onEdit?: () => void }} setting
 */
export function textSetting(draft, setting) {
  const { key, label, hint, onEdit } = setting;
  const placeholder = draft.isForMany ? noValue(draft, key)[1] : draft.saved(key)?.inherited;
  /** @param {string} text */
  const change = (text) => {
    draft.edit(key, text);
    onEdit?.();
  };
  const lock = draft.lock(key);
  const aside = origin(draft, setting);
  return field(
    { id: key, label, aside, hint: lock?.hint ?? hint, error: draft.errors[key] },
    (props) => input(draft.text(key), change, { ...props, ...lock?.props, placeholder }),
  );
}

/**
 * Whether a flag's text means yes.
 *
 * @param {string} text
 */
export function isOn(text) {
  return /^(true|yes|on)$/i.test(text);
}

/**
 * A checkbox. For many tables, or a value that cannot be used, it is a list to choose from.
 *
 * @param {Draft} draft
 * @param {{ key: string, label: string, hint?: string }} setting
 */
export function flagSetting(draft, setting) {
  const { key, label, hint } = setting;
  const value = draft.value(key);
  const aside = origin(draft, setting);
  if (draft.isForMany || draft.saved(key)?.problem) {
    /** @type {[string, string][]} */
    const options = [
      ["true", "On"],
      ["false", "Off"],
    ];
    if (draft.isForMany || !options.some(([usual]) => usual === value)) {
      options.unshift(draft.isForMany ? noValue(draft, key) : [value, value]);
    }
    return field({ id: key, label, aside, hint, error: draft.errors[key] }, (props) =>
      select(value, options, (chosen) => draft.edit(key, chosen), props),
    );
  }
  const lock = draft.lock(key);
  const change = (/** @type {boolean} */ checked) => draft.edit(key, String(checked));
  return h(
    "div.with-aside",
    null,
    choice(checkbox(isOn(value), change, { id: key, ...lock?.props }), label, lock?.hint ?? hint),
    aside,
  );
}
