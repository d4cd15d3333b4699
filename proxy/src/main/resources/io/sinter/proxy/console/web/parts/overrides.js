/** @import { PolicyKey } from "../api/types.js" */

import { fullName } from "../api/names.js";
import { counted } from "../core/format.js";

/**
 * A sentence for each value that gives way to the key's own.
 *
 * @param {PolicyKey} entry
 */
export function overriddenValues({ layer, overridden, "table-only": tableOnly }) {
  const verb = layer === "fixed" || tableOnly ? "Ignores" : "Overrides";
  const why = layer !== "fixed" && tableOnly ? ", because the key is never inherited" : "";
  return overridden.map(({ value, source }) => `${verb} ${value} from ${source}${why}.`);
}

/**
 * Which tables of a namespace go by another value than the namespace's, if any do.
 *
 * @param {PolicyKey} entry
 */
export function differingTables({ key, differing, "differing-count": all }) {
  const named = differing.map((table) => `${fullName(table)} (${table.value})`).join(", ");
  const more = all > differing.length ? " and others" : "";
  return all > 0 && `${key} differs on ${counted(all, "maintained table")}: ${named}${more}.`;
}
