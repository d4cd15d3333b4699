/** @import { Catalog, CatalogUpdate, ImportedCatalog, NewCatalog, Texts } from "../../api/types.js" */

/**
 * @typedef {object} Property
 * @property {string} id
 * @property {string} key
 * @property {string} value
 * @property {boolean} [secret]
 * @property {boolean} [needed] an imported file names a variable for it
 * @property {boolean} [hidden] the server has a value that it does not show, and keeps unless told
 */

const HIDDEN = "(hidden)";

/** The properties that have a field of their own. */
export const COMMON = ["warehouse", "credential", "token", "scope"];

/** @param {string} text */
function lines(text) {
  return text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
}

/** A catalog that is being described. */
export class CatalogDraft {
  name = "";
  uri = "";

  /** One folder on each line. */
  storageRoots = "";

  /** One KEY=VALUE on each line. */
  fixedPolicy = "";

  /** @type {Property[]} */
  properties = [];

  /**
   * What is wrong, by the id of its field.
   *
   * @type {Texts}
   */
  errors = {};

  #made = 0;

  /** @param {Pick<ImportedCatalog, "name" | "uri" | "properties" | "secret" | "unresolved">} [imported] */
  constructor(imported) {
    this.name = imported?.name ?? "";
    this.uri = imported?.unresolved.includes("uri") ? "" : (imported?.uri ?? "");
    const given = new Map(Object.entries(imported?.properties ?? {}));
    const needed = imported?.unresolved.filter((key) => key !== "uri") ?? [];
    for (const key of new Set([...COMMON, ...given.keys(), ...needed])) {
      this.properties.push({
        id: COMMON.includes(key) ? key : this.#nextId(),
        key,
        value: needed.includes(key) ? "" : (given.get(key) ?? ""),
        secret: imported?.secret.includes(key),
        needed: needed.includes(key),
      });
    }
  }

  /** @param {Catalog} catalog */
  static of(catalog) {
    const draft = new CatalogDraft({ ...catalog, secret: [], unresolved: [] });
    for (const property of draft.properties.filter(({ value }) => value === HIDDEN)) {
      Object.assign(property, { value: "", secret: true, hidden: true });
    }
    draft.storageRoots = catalog["storage-roots"].join("\n");
    draft.fixedPolicy = Object.entries(catalog["fixed-policy"])
      .map((entry) => entry.join("="))
      .join("\n");
    return draft;
  }

  addProperty() {
    const id = this.#nextId();
    this.properties.push({ id, key: "", value: "" });
    return id;
  }

  /** @param {Property} property */
  removeProperty(property) {
    this.properties = this.properties.filter((other) => other !== property);
  }

  /**
   * What to send, or null if something is missing. The server judges the values.
   *
   * @returns {NewCatalog | null}
   */
  request() {
    this.errors = {};
    if (!this.name.trim()) {
      this.errors.name = "Give the catalog a name.";
    }
    if (!this.uri.trim()) {
      this.errors.uri = "Give the URI that your engines use.";
    }
    const properties = new Map();
    for (const { id, key, value } of this.properties.filter((property) => property.value.trim())) {
      if (!key.trim() || properties.has(key.trim())) {
        this.errors[id] = key.trim() ? `${key} is given twice.` : "Give this value a key.";
      }
      properties.set(key.trim(), value.trim());
    }
    const fixed = new Map();
    for (const line of lines(this.fixedPolicy)) {
      const [, key, value] = line.match(/^([^=]+?)\s*=\s*(.*)$/) ?? [];
      if (!key || fixed.has(key)) {
        this.errors["fixed-policy"] = `Cannot use "${line}". Give each key once, as KEY=VALUE.`;
      }
      fixed.set(key, value);
    }
    return Object.keys(this.errors).length > 0
      ? null
      : {
          name: this.name.trim(),
          uri: this.uri.trim(),
          properties: Object.fromEntries(properties),
          "storage-roots": lines(this.storageRoots),
          "fixed-policy": Object.fromEntries(fixed),
        };
  }

  /**
   * The same as a change of the catalog that this was made of.
   *
   * @param {Catalog} former
   * @returns {CatalogUpdate | null}
   */
  update(former) {
    const request = this.request();
    if (!request) {
      return null;
    }
    const { name, properties, ...rest } = request;
    /** @param {string} key */
    const stays = (key) =>
      this.properties.some(
        (row) => row.key.trim() === key && (row.hidden || row.value === former.properties[key]),
      );
    const unset = Object.keys(former.properties).filter(
      (key) => !(key in properties || stays(key)),
    );
    return { ...rest, set: properties, unset };
  }

  #nextId() {
    return `property-${++this.#made}`;
  }
}
