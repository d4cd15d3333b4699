/** @import { Named, PolicyChange, PolicyKey } from "../api/types.js" */
/** @import { Scope } from "../core/scope.js" */
import { ApiError } from "../api/http.js";
import { fullName } from "../api/names.js";
import { changeTables } from "../api/policy.js";
import { openDialog } from "../ui/dialog.js";
import { field, input } from "../ui/fields.js";
import { toast } from "../ui/toasts.js";

/**
 * Sets or unsets any one key of a table's policy.
 *
 * @param {Scope} page
 * @param {Named} table
 * @param {PolicyKey} entry
 */
export function openPolicyKey(page, table, entry) {
  const { key, value, inherited, fixed } = entry;
  let text = fixed ? "" : (value ?? "");
  /** @type {string | undefined} */
  let error;

  async function action() {
    /** @type {PolicyChange} */
    const change = text.trim() ? { set: { [key]: text.trim() } } : { unset: [key] };
    try {
      toast(`Saved ${key}.`, await changeTables([table], change));
    } catch (failure) {
      error = failure instanceof ApiError ? failure.fields[key] : undefined;
      if (!error) {
        throw failure;
      }
      return failure;
    }
    page.refresh();
    return true;
  }

  /** @param {string} typed */
  function change(typed) {
    text = typed;
    error = undefined;
  }

  const optIn = entry["table-only"] ? " Its value holds only if the table has it too." : "";
  const hint = fixed
    ? `The catalog fixes this key.${optIn} Leave it empty to remove the table's own value.`
    : `Leave it empty to unset it${inherited ? `, and inherit ${inherited}` : ""}.`;
  openDialog(() => () => ({
    title: "Set a policy key",
    about: fullName(table),
    body: field({ id: "value", label: key, hint, error }, (props) =>
      input(text, change, { ...props, class: "code", autofocus: true }),
    ),
    submit: { label: "Save", action },
  }));
}
