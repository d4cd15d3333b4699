/** @import { Table } from "../api/types.js" */
/** @import { Scope } from "../core/scope.js" */
import { fullName, keyOf } from "../api/names.js";
import { changeTables } from "../api/policy.js";
import { mayWrite } from "../api/session.js";
import { redraw } from "../core/screen.js";
import { toggle } from "../ui/fields.js";
import { pill } from "../ui/states.js";
import { attempt, toast } from "../ui/toasts.js";

/**
 * What each table is being switched to, while the server has not answered.
 *
 * @type {Map<string, boolean>}
 */
const pending = new Map();

/** @param {{ enabled: boolean }} table */
export function enabledPill({ enabled }) {
  return enabled ? pill("info", "On") : pill("plain", "Off");
}

/**
 * @param {Scope} page
 * @param {Table} table
 */
export function enabledSwitch(page, table) {
  if (!mayWrite()) {
    return enabledPill(table);
  }
  const key = keyOf(table);
  const flip = async () => {
    pending.set(key, !table.enabled);
    await attempt(async () => {
      const warnings = await changeTables([table], { set: { enabled: String(!table.enabled) } });
      toast(
        `Maintenance of ${fullName(table)} is ${table.enabled ? "disabled" : "enabled"}.`,
        warnings,
      );
      await page.refresh();
    });
    pending.delete(key);
    redraw();
  };
  const label = `Maintenance of ${fullName(table)}`;
  return toggle(pending.get(key) ?? table.enabled, label, flip, pending.has(key));
}
