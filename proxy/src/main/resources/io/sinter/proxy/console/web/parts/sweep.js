/** @import { Scope } from "../core/scope.js" */
/** @import { View } from "../core/view.js" */
import { count, counted } from "../core/format.js";
import { redraw } from "../core/screen.js";
import { h } from "../core/view.js";
import { notice } from "../ui/states.js";

const TABLES_SHOWN = 100;

/**
 * Asks a route that goes through many tables until it has the result.
 *
 * @template R
 * @param {Scope} scope
 * @param {(signal: AbortSignal) => Promise<{ result?: R, "tables-examined": number }>} ask
 */
export function sweep(scope, ask) {
  let examined = 0;
  const answer = scope.load(async (signal) => {
    for (;;) {
      const progress = await ask(signal);
      if (progress.result) {
        return progress.result;
      }
      examined = progress["tables-examined"];
      redraw();
    }
  });
  return {
    result: () => answer.data,

    /** @param {(result: R) => View} show */
    view(show) {
      const waiting = `Examined ${counted(examined, "table")} so far. Nothing is being changed…`;
      const pending = answer.error ? notice("bad", answer.error.message) : notice("plain", waiting);
      return h("div.stack", { "aria-live": "polite" }, answer.data ? show(answer.data) : pending);
    },
  };
}

/**
 * @template T
 * @param {T[]} tables the most important first
 * @param {(rows: T[]) => View} show
 */
export function firstTables(tables, show) {
  return [
    tables.length > 0 && show(tables.slice(0, TABLES_SHOWN)),
    tables.length > TABLES_SHOWN &&
      h("p.muted.small", null, `And ${count(tables.length - TABLES_SHOWN)} more tables.`),
  ];
}
