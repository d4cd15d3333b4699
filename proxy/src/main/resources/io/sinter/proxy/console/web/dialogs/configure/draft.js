/** @import { Policy, PolicyChange, Texts } from "../../api/types.js" */

import { overriddenValues } from "../../parts/overrides.js";

/** The edits to a policy that are not yet saved. Keys that nobody touched stay as they are. */
export class Draft {
  /**
   * An empty text, or null, unsets the key. For many tables, an empty text leaves it alone.
   *
   * @type {Map<string, string | null>}
   */
  #edits = new Map();
  #keys;

  /**
   * What the server found wrong with each key.
   *
   * @type {Texts}
   */
  errors = {};

  /** @param {Policy | null} policy null for many tables, each of which has its own */
  constructor(policy) {
    this.#keys = new Map(policy?.keys.map((entry) => [entry.key, entry]));
    this.isForMany = policy === null;
    for (const { key, problem } of this.#keys.values()) {
      if (problem) {
        this.errors[key] = problem;
      }
    }
  }

  /** @param {string} key */
  saved(key) {
    return this.#keys.get(key);
  }

  /**
   * The attributes that lock a key's control, and the hint that says why, if the catalog fixes it.
   *
   * @param {string} key
   */
  lock(key) {
    const entry = this.saved(key);
    return entry?.fixed
      ? {
          props: { disabled: true },
          hint: ["Fixed by the catalog.", ...overriddenValues(entry)].join(" "),
        }
      : undefined;
  }

  /** The keys that are stored here and have something wrong with them. */
  faultyKeys() {
    return [...this.#keys.values()]
      .filter(({ own, problem }) => own !== null && problem)
      .map(({ key }) => key);
  }

  /**
   * Whether the place would have no value of its own after saving.
   *
   * @param {string} key
   */
  inherits(key) {
    const edit = this.#edits.get(key);
    if (this.isForMany) {
      return edit === null;
    }
    return edit === undefined ? (this.saved(key)?.own ?? null) === null : !edit?.trim();
  }

  /**
   * What would be in force after saving. Empty if there is no value, or each table has its own.
   *
   * @param {string} key
   */
  value(key) {
    const saved = this.saved(key);
    if (!this.#edits.has(key)) {
      return saved?.value ?? saved?.own ?? "";
    }
    return this.#edits.get(key)?.trim() || (saved?.inherited ?? "");
  }

  /**
   * What a text field holds.
   *
   * @param {string} key
   */
  text(key) {
    return this.#edits.get(key) ?? this.value(key);
  }

  /**
   * @param {string} key
   * @param {string | null} value
   */
  edit(key, value) {
    this.#edits.set(key, value);
    delete this.errors[key];
  }

  /** @returns {Required<PolicyChange>} */
  change() {
    const keys = [...this.#edits.keys()];
    const own = (/** @type {string} */ key) => this.saved(key)?.own;
    return {
      set: Object.fromEntries(
        keys
          .filter((key) => !this.inherits(key) && ![own(key), ""].includes(this.value(key)))
          .map((key) => [key, this.value(key)]),
      ),
      unset: keys.filter((key) => this.inherits(key) && own(key) !== null),
    };
  }
}
