/** @import { Query } from "../../api/http.js" */
/** @import { Table } from "../../api/types.js" */
import { get } from "../../api/client.js";
import { keyOf } from "../../api/names.js";

/**
 * Keeps each row of a page where it is while its figures change. Otherwise a table would leave a
 * list of the sickest just as it heals.
 */
export class HeldRows {
  #query = "";

  /** @type {Table[]} */
  #rows = [];

  /** The next page is in the server's order. */
  release() {
    this.#rows = [];
  }

  /**
   * @param {Query} query
   * @param {AbortSignal} signal
   */
  async load(query, signal) {
    const answer = await get("/tables", query, signal);
    const moves = query.sort !== "name" || query.band;
    const held = moves && this.#query === JSON.stringify(query) ? this.#rows : [];
    const listed = answer.tables.map(keyOf);
    const uuid = held.flatMap((row) => (listed.includes(keyOf(row)) ? [] : (row.uuid ?? [])));
    const { catalog, namespace, search, limit } = query;
    const moved =
      uuid.length > 0
        ? (await get("/tables", { catalog, namespace, search, uuid }, signal)).tables
        : [];
    signal.throwIfAborted();

    const fresh = new Map([...moved, ...answer.tables].map((row) => [keyOf(row), row]));
    this.#query = JSON.stringify(query);
    this.#rows = [...new Set([...held.map(keyOf), ...listed])]
      .flatMap((key) => fresh.get(key) ?? [])
      .slice(0, Number(limit));
    const outdated = this.#rows.some((row, index) => keyOf(row) !== listed[index]);
    return { ...answer, tables: this.#rows, outdated };
  }
}
