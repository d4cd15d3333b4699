/** @import { TriedCatalog } from "../../api/types.js" */
/** @import { Scope } from "../../core/scope.js" */
import { addCatalog } from "../../api/client.js";
import { href } from "../../core/address.js";
import { Task } from "../../core/task.js";
import { h } from "../../core/view.js";
import { linkButton } from "../../ui/buttons.js";
import { field, input } from "../../ui/fields.js";
import { pageHeader } from "../../ui/sections.js";
import { empty } from "../../ui/states.js";
import { CatalogDraft } from "./draft.js";
import { enginesButton, engineUri } from "./engines.js";
import { catalogForm } from "./form.js";
import { importSection } from "./importer.js";
import { trialReport } from "./trial.js";

/** @param {Scope} page */
export function newCatalogPage(page) {
  let draft = new CatalogDraft();
  /** @type {TriedCatalog | undefined} */
  let added;
  const task = new Task();
  const importer = importSection((imported) => {
    draft = new CatalogDraft(imported);
    task.error = undefined;
  });

  async function save() {
    const request = draft.request();
    // Leaving the page ends the request, and the server then saves nothing.
    added = request ? await addCatalog(request, page.signal) : undefined;
  }

  const note = "The catalog is saved only if Sinter can connect. No table is changed.";
  return () =>
    h(
      "div.stack.page.narrow",
      null,
      pageHeader({ title: "New Catalog", trail: [["Catalogs", href(["catalogs"])]] }),
      added
        ? done(added)
        : [
            importer(),
            catalogForm(draft, task, { label: "Connect", note, save }, nameField(draft)),
          ],
    );
}

/** @param {CatalogDraft} draft */
function nameField(draft) {
  const hint = `Engines will reach it at /catalogs/${draft.name.trim() || "NAME"} on the catalog port`;
  return field({ id: "name", label: "Name", hint, error: draft.errors.name }, (props) =>
    input(draft.name, (text) => (draft.name = text), { ...props, required: true }),
  );
}

/** @param {TriedCatalog} catalog */
function done(catalog) {
  const { name } = catalog;
  const text = [
    "Sinter is scoring its tables, and changes no table until you enable that table. Engines can reach it at ",
    engineUri(catalog),
    ".",
  ];
  return h(
    "div.card",
    null,
    empty(
      { icon: "check", tone: "good", title: `${name} is added`, text },
      linkButton("View Tables", href(["tables"], { catalog: name }), {
        kind: "primary",
      }),
      enginesButton(name),
      linkButton("View Catalogs", href(["catalogs"])),
    ),
    h("div.inset.stack", null, trialReport(catalog)),
  );
}
