/** @import { Query } from "../../api/http.js" */
/** @import { Table } from "../../api/types.js" */
/** @import { Scope } from "../../core/scope.js" */
/** @import { Tell } from "../../core/task.js" */
/** @import { Column } from "../../ui/grid.js" */
import { get, LONGEST_PAGE } from "../../api/client.js";
import { fullName, keyOf, nameOf } from "../../api/names.js";
import { changeTables } from "../../api/policy.js";
import { count, counted } from "../../core/format.js";
import { redraw } from "../../core/screen.js";
import { h } from "../../core/view.js";
import { configureTables } from "../../dialogs/configure/dialog.js";
import { costPanel } from "../../parts/cost.js";
import { button } from "../../ui/buttons.js";
import { openDialog } from "../../ui/dialog.js";
import { checkbox } from "../../ui/fields.js";
import { attempt, toast } from "../../ui/toasts.js";

const CHECK_INTERVAL = 2000;

/** The tables that are ticked, on any page of the list, and what can be done to them together. */
export class Selection {
  /** @type {Map<string, Table>} */
  #chosen = new Map();
  #page;
  #list;

  /**
   * @param {Scope} page
   * @param {{ values: Query, answer: { data?: { tables: Table[], total: number } } }} list
   */
  constructor(page, list) {
    this.#page = page;
    this.#list = list;
    page.watch(
      (signal) => this.#untickVanished(signal),
      () => CHECK_INTERVAL * (1 + Math.floor(this.#total() / LONGEST_PAGE)),
    );
  }

  clear() {
    this.#chosen = new Map();
  }

  /**
   * @param {Table[]} shown
   * @returns {Column<Table>}
   */
  column(shown) {
    const ticked = shown.filter((table) => this.#has(table));
    // What is on screen is fresher than what was ticked.
    this.#tick(ticked, true);
    const all = ticked.length === shown.length;
    return {
      heading: checkbox(all, (on) => this.#tick(shown, on), {
        "aria-label": "Select this page",
        indeterminate: ticked.length > 0 && !all,
      }),
      cell: (table) =>
        checkbox(ticked.includes(table), (on) => this.#tick([table], on), {
          "aria-label": `Select ${fullName(table)}`,
        }),
    };
  }

  bar() {
    const { size } = this.#chosen;
    const total = this.#total();
    const selectAll = () => attempt(() => this.#tickAll());
    return (
      size > 0 &&
      h(
        "div.selection.row",
        { role: "group", "aria-label": "Selected tables" },
        h("strong", { "aria-live": "polite" }, `${count(size)} selected`),
        size < total && button(`Select all ${count(total)}`, selectAll, { kind: "quiet" }),
        button("Enable", () => this.#confirmSwitch(true)),
        button("Disable", () => this.#confirmSwitch(false)),
        button("Configure", () => configureTables(this.#page, [...this.#chosen.values()]), {
          kind: "primary",
          icon: "sliders",
        }),
        button("Clear the selection", () => this.clear(), {
          kind: "quiet",
          icon: "cross",
          text: "never",
        }),
      )
    );
  }

  /**
   * @param {Table[]} tables
   * @param {boolean} on
   */
  #tick(tables, on) {
    for (const table of tables) {
      if (on) {
        this.#chosen.set(keyOf(table), table);
      } else {
        this.#chosen.delete(keyOf(table));
      }
    }
  }

  #total() {
    return this.#list.answer.data?.total ?? 0;
  }

  /**
   * A table that has taken the name of a ticked one is not ticked.
   *
   * @param {Table} table
   */
  #has(table) {
    const chosen = this.#chosen.get(keyOf(table));
    return chosen !== undefined && (chosen.uuid ?? table.uuid) === table.uuid;
  }

  async #tickAll() {
    const before = this.#chosen;
    const all = await listAll(this.#list.values);
    if (before === this.#chosen) {
      this.#tick(all, true);
      redraw();
    }
  }

  /**
   * Unticks the tables that are on no page of the list any more.
   *
   * @param {AbortSignal} signal
   */
  async #untickVanished(signal) {
    /** @type {(tables: Table[], among: Table[]) => Table[]} */
    const absent = (tables, among) => {
      const present = new Set(among.filter((table) => this.#has(table)).map(keyOf));
      return tables.filter((table) => !present.has(keyOf(table)));
    };
    const unseen = absent([...this.#chosen.values()], this.#list.answer.data?.tables ?? []);
    if (unseen.length > 0) {
      this.#tick(absent(unseen, await listAll(this.#list.values, signal)), false);
    }
  }

  /** @param {boolean} on */
  #confirmSwitch(on) {
    const tables = [...this.#chosen.values()];
    const [verb, many] = [on ? "Enable" : "Disable", counted(tables.length, "table")];
    /** @param {Tell} tell */
    const action = async (tell) => {
      toast(
        `${verb}d ${many}.`,
        await changeTables(tables, { set: { enabled: String(on) } }, tell),
      );
      this.clear();
      this.#page.refresh();
    };
    const effect = on
      ? "Sinter will maintain each table according to its policy, and may begin at once."
      : "Sinter will keep scoring these tables, but will start no runs automatically.";
    openDialog((scope) => {
      const cost = costPanel(scope, () => ({
        tables: tables.map(nameOf),
        set: { enabled: "true" },
      }));
      return () => ({
        title: `${verb} ${many}?`,
        body: [h("p", null, effect), on && cost()],
        submit: { label: verb, action },
      });
    });
  }
}

/**
 * @param {Query} filters
 * @param {AbortSignal} [signal]
 */
async function listAll(filters, signal) {
  /** @type {Table[]} */
  const all = [];
  let answer;
  do {
    // By name, since the other orders shift while the pages are read.
    const query = { ...filters, sort: "name", offset: all.length, limit: LONGEST_PAGE };
    answer = await get("/tables", query, signal);
    all.push(...answer.tables);
  } while (answer.tables.length === LONGEST_PAGE);
  return all;
}
