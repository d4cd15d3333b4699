/** @import { Named, Run } from "../api/types.js" */
import { dotted, fullName, joinLevels, keyOf } from "../api/names.js";
import { href } from "../core/address.js";
import { h } from "../core/view.js";

/** @param {Named} table */
export function tableHref({ catalog, namespace, name }) {
  return href(["tables", catalog, joinLevels(namespace), name]);
}

/** @param {{ id: string }} run */
export function runHref({ id }) {
  return href(["runs", id]);
}

/**
 * A table's name as a link, over the place where it is.
 *
 * @param {Named} table
 */
export function tableLink(table) {
  return [h("a.name", { href: tableHref(table) }, table.name), placeLine(table)];
}

/**
 * The same for a run, whose table may have been renamed or dropped since.
 *
 * @param {Run} run
 */
export function runTableLink(run) {
  const now = run["current-table"];
  const fate = now
    ? keyOf(now) !== keyOf(run) && `Now ${now.catalog} / ${fullName(now)}`
    : "Dropped or removed";
  return [
    now ? h("a.name", { href: tableHref(now) }, run.name) : h("span.name", null, run.name),
    placeLine(run),
    fate && h("div.muted.small", null, fate),
  ];
}

/** @param {Named} table */
function placeLine({ catalog, namespace }) {
  return h("div.muted.small", null, h("bdi", null, catalog), " / ", dotted(namespace));
}

/** @param {string} partition */
export function partitionName(partition) {
  return partition ? h("code", null, partition) : h("span.muted", null, "The whole table");
}
