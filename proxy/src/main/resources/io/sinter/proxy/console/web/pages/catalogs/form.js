/** @import { CatalogDraft, Property } from "./draft.js" */
import { focusOn } from "../../core/screen.js";
import { h } from "../../core/view.js";
import { button } from "../../ui/buttons.js";
import { field, fieldError, input } from "../../ui/fields.js";
import { COMMON } from "./draft.js";

const SECRET_KEY = /secret|token|password|credential|key/i;
const NEEDED = "The file refers to a variable. Enter its value";

/** @type {Record<string, [label: string, hint: string]>} */
const COMMON_FIELDS = {
  warehouse: ["Warehouse", "If the catalog has several"],
  credential: ["OAuth2 credential", "client-id:secret"],
  token: ["Bearer token", "Use this instead of a credential"],
  scope: ["OAuth2 scope", "Such as PRINCIPAL_ROLE:ALL"],
};

/**
 * The fields of New Catalog.
 *
 * @param {CatalogDraft} draft
 */
export function catalogFields(draft) {
  const { errors, properties } = draft;
  const common = properties.filter(({ id }) => COMMON.includes(id));
  const others = properties.filter(({ id }) => !COMMON.includes(id));
  const nameHint = `Engines will reach it at /catalogs/${draft.name.trim() || "NAME"} on the catalog port`;
  return [
    field({ id: "name", label: "Name", hint: nameHint, error: errors.name }, (props) =>
      input(draft.name, (text) => (draft.name = text), { ...props, required: true }),
    ),
    field(
      {
        id: "uri",
        label: "URI",
        hint: "The catalog's own URI, with its base path",
        error: errors.uri,
      },
      (props) =>
        input(draft.uri, (text) => (draft.uri = text), {
          ...props,
          required: true,
          inputmode: "url",
          placeholder: "https://catalog.example.com/api/catalog",
        }),
    ),
    h(
      "div",
      null,
      h("h3", null, "Sinter's own access"),
      h(
        "p.muted.small",
        null,
        "All optional, and stored encrypted. Engines keep their own credentials.",
      ),
    ),
    h(
      "div.pair",
      null,
      common.map((property) => commonField(draft, property)),
    ),
    others.map((property) => propertyRow(draft, property)),
    h(
      "div.row",
      null,
      button("Add a property", () => focusOn(`#${draft.addProperty()}`), { icon: "plus" }),
    ),
    h("h3", null, "Limits"),
    field(
      {
        id: "storage-roots",
        label: "Storage roots",
        hint: "Optional. The directories in which Sinter may read, write and delete, one on each line",
        error: errors["storage-roots"],
      },
      (props) =>
        textArea(draft.storageRoots, (text) => (draft.storageRoots = text), {
          ...props,
          placeholder: "s3://bucket/warehouse",
        }),
    ),
    field(
      {
        id: "fixed-policy",
        label: "Fixed policy",
        hint: "Optional. Keys that no namespace, table or run can override, one on each line",
        error: errors["fixed-policy"],
      },
      (props) =>
        textArea(draft.fixedPolicy, (text) => (draft.fixedPolicy = text), {
          ...props,
          placeholder: "expire.older-than=30d",
        }),
    ),
  ];
}

/** @type {typeof input} */
function textArea(value, change, props) {
  return { ...input(value, change, props), name: "textarea" };
}

/**
 * @param {CatalogDraft} draft
 * @param {Property} property
 */
function commonField(draft, property) {
  const { id } = property;
  const [label = id, hint] = COMMON_FIELDS[id] ?? [];
  return field({ id, label, hint, error: draft.errors[id] }, (props) =>
    valueInput(property, props),
  );
}

/**
 * @param {CatalogDraft} draft
 * @param {Property} property
 */
function propertyRow(draft, property) {
  const { id, key } = property;
  const error = draft.errors[id];
  return h(
    "div.stack.tight",
    { key: id },
    h(
      "div.property",
      null,
      input(key, (text) => (property.key = text), {
        id,
        class: "code",
        "aria-label": "Property",
        "aria-invalid": error ? true : null,
        "aria-describedby": `${id}-note`,
        placeholder: "s3.endpoint",
      }),
      valueInput(property, { class: "code", "aria-label": `Value of ${key || "the property"}` }),
      button(`Remove ${key || "the property"}`, () => draft.removeProperty(property), {
        kind: "quiet",
        icon: "trash",
        text: "never",
      }),
    ),
    error && fieldError(id, error),
  );
}

/**
 * @param {Property} property
 * @param {import("../../core/view.js").Props} props
 */
function valueInput(property, props) {
  if (property.key.trim() === "tls.ca") {
    return textArea(property.value, (text) => (property.value = text), props);
  }
  const secret = property.secret || SECRET_KEY.test(property.key);
  return input(property.value, (text) => (property.value = text), {
    ...props,
    type: secret ? "password" : "text",
    // Or a password manager would fill in the console's own token, to be sent to the catalog.
    autocomplete: secret ? "new-password" : "off",
    placeholder: property.needed ? NEEDED : null,
  });
}
