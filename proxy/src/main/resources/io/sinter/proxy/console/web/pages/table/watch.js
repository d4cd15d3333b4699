/** @import { TableInFull } from "../../api/types.js" */
/** @import { Scope } from "../../core/scope.js" */

const WHILE_UNCHANGED = 30_000;
const LEAST_REST = 2000;

/**
 * Watches an answer that costs the server a look at the table's metadata. It is asked for seldom,
 * and in between only when the table is seen to have changed.
 *
 * @template T
 * @param {Scope} scope
 * @param {(signal: AbortSignal) => Promise<T>} load
 */
export function watchTable(scope, load) {
  let restsUntil = Infinity;
  /** @type {string | undefined} */
  let seen;
  const resource = scope.watch(async (signal) => {
    restsUntil = Infinity;
    try {
      return await load(signal);
    } finally {
      restsUntil = signal.aborted ? restsUntil : Date.now() + LEAST_REST;
    }
  }, WHILE_UNCHANGED);

  /** @param {TableInFull} table */
  return (table) => {
    const { enabled, problem, snapshots, health } = table;
    const state = JSON.stringify([
      enabled,
      problem,
      snapshots,
      health,
      table["last-commit-time"],
      table["last-runs"],
      table["refused-files"],
    ]);
    seen ??= state;
    if (state !== seen && Date.now() >= restsUntil) {
      seen = state;
      resource.refresh();
    }
    return resource;
  };
}
