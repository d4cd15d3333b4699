/** @import { Task } from "../../core/task.js" */
/** @import { View } from "../../core/view.js" */
/** @import { CatalogDraft, Property } from "./draft.js" */
import { ApiError } from "../../api/http.js";
import { href } from "../../core/address.js";
import { focusOn } from "../../core/screen.js";
import { h } from "../../core/view.js";
import { button, linkButton } from "../../ui/buttons.js";
import { field, fieldError, input } from "../../ui/fields.js";
import { section } from "../../ui/sections.js";
import { notice } from "../../ui/states.js";
import { COMMON } from "./draft.js";

/** Those whose faults the server names. */
const FIELDS = ["name", "uri", "storage-roots"];

const SECRET_KEY = /secret|token|password|credential|key/i;
const REMOVE = /** @type {const} */ ({ kind: "quiet", icon: "trash", text: "never" });
const KEPT = "Stored. Leave empty to keep it";
const NEEDED = "The file refers to a variable. Enter its value";

/** @type {Record<string, [label: string, hint: string]>} */
const COMMON_FIELDS = {
  warehouse: ["Warehouse", "If the catalog has several"],
  credential: ["OAuth2 credential", "client-id:secret"],
  token: ["Bearer token", "Use this instead of a credential"],
  scope: ["OAuth2 scope", "Such as PRINCIPAL_ROLE:ALL"],
};

/**
 * The form with which a catalog is added or changed.
 *
 * @param {CatalogDraft} draft
 * @param {Task} task
 * @param {{ label: string, note: string, save: () => Promise<unknown> }} submit
 * @param {View} [first] a field before the others
 */
export function catalogForm(draft, task, { label, note, save }, first) {
  async function send() {
    try {
      await save();
    } catch (error) {
      if (!(error instanceof ApiError && FIELDS.some((id) => id in error.fields))) {
        throw error;
      }
      draft.errors = error.fields;
    }
    focusOn(Object.keys(draft.errors).length > 0 ? "[aria-invalid]" : "main .primary");
  }

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    task.run(send);
  }

  return section(
    { title: "Connection" },
    h(
      "form.inset.stack",
      { novalidate: true, onsubmit },
      first,
      catalogFields(draft),
      task.error &&
        notice("bad", [
          task.error instanceof ApiError && h("strong", null, "Nothing was saved. "),
          task.error.message,
        ]),
      h(
        "footer.row",
        null,
        h("p.muted.small.grow", null, note),
        linkButton("Cancel", href(["catalogs"])),
        button(label, "submit", { kind: "primary", busy: task.busy }),
      ),
    ),
  );
}

/** @param {CatalogDraft} draft */
function catalogFields(draft) {
  const { errors, properties } = draft;
  const common = properties.filter(({ id }) => COMMON.includes(id));
  const others = properties.filter(({ id }) => !COMMON.includes(id));
  return [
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
  const forget = () => Object.assign(property, { value: "", hidden: false });
  return field({ id, label, hint, error: draft.errors[id] }, (props) =>
    h(
      "div.row",
      null,
      h("div.grow", null, valueInput(property, props)),
      property.hidden && button(`Remove ${id}`, forget, REMOVE),
    ),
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
        readonly: property.hidden || null,
        "aria-label": "Property",
        "aria-invalid": error ? true : null,
        "aria-describedby": `${id}-note`,
        placeholder: "s3.endpoint",
      }),
      valueInput(property, { class: "code", "aria-label": `Value of ${key || "the property"}` }),
      button(`Remove ${key || "the property"}`, () => draft.removeProperty(property), REMOVE),
    ),
    error && fieldError(id, error),
  );
}

/**
 * @param {Property} property
 * @param {import("../../core/view.js").Props} props
 */
function valueInput(property, props) {
  const placeholder = property.hidden ? KEPT : property.needed ? NEEDED : null;
  if (property.key.trim() === "tls.ca") {
    return textArea(property.value, (text) => (property.value = text), { ...props, placeholder });
  }
  const secret = property.secret || SECRET_KEY.test(property.key);
  return input(property.value, (text) => (property.value = text), {
    ...props,
    type: secret ? "password" : "text",
    // Or a password manager would fill in the console's own token, to be sent to the catalog.
    autocomplete: secret ? "new-password" : "off",
    placeholder,
  });
}
