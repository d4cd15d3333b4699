/** @import { Draft } from "./draft.js" */
import { h } from "../../core/view.js";

/**
 * Says where a setting's value comes from, and offers to remove a value that is set here.
 *
 * @param {Draft} draft
 * @param {{ key: string, label: string, onEdit?: () => void }} setting
 */
export function origin(draft, { key, label, onEdit }) {
  const saved = draft.saved(key);
  if (saved?.fixed) {
    return null;
  }
  const from = saved?.["inherited-from"];
  const isDefault = from?.layer === "default";

  function inherit() {
    draft.edit(key, null);
    onEdit?.();
    // The button goes, and the focus would go with it.
    document.getElementById(key)?.focus();
  }

  function content() {
    if (draft.inherits(key)) {
      return isDefault ? "Default" : `Inherited${from ? ` from ${from.source}` : ""}`;
    }
    const toDefault = saved?.inherited === null ? "Remove" : "Use the default";
    return [
      !draft.isForMany && "Set here · ",
      h("button", { type: "button", onclick: inherit }, isDefault ? toDefault : "Inherit"),
    ];
  }

  return h("span.origin", { role: "group", "aria-label": `Origin of ${label}` }, content());
}
