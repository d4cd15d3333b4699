/** @import { TriedCatalog } from "../../api/types.js" */
import { addCatalog } from "../../api/client.js";
import { ApiError } from "../../api/http.js";
import { href } from "../../core/address.js";
import { focusOn } from "../../core/screen.js";
import { Task } from "../../core/task.js";
import { h } from "../../core/view.js";
import { button, linkButton } from "../../ui/buttons.js";
import { pageHeader, section } from "../../ui/sections.js";
import { empty, notice } from "../../ui/states.js";
import { CatalogDraft } from "./draft.js";
import { catalogFields } from "./form.js";
import { importSection } from "./importer.js";
import { trialReport } from "./trial.js";

/** Those whose faults the server names. */
const FIELDS = ["name", "uri", "storage-roots"];

export function newCatalogPage() {
  let draft = new CatalogDraft();
  /** @type {TriedCatalog | undefined} */
  let added;
  const task = new Task();
  const importer = importSection((imported) => {
    draft = new CatalogDraft(imported);
    task.error = undefined;
  });

  async function connect() {
    const request = draft.request();
    try {
      added = request ? await addCatalog(request) : undefined;
    } catch (error) {
      if (!(error instanceof ApiError && FIELDS.some((id) => id in error.fields))) {
        throw error;
      }
      draft.errors = error.fields;
    }
    focusOn(added ? "main .primary" : "[aria-invalid]");
  }

  /** @param {Event} event */
  function onsubmit(event) {
    event.preventDefault();
    task.run(connect);
  }

  function form() {
    return section(
      { title: "Connection" },
      h(
        "form.inset.stack",
        { novalidate: true, onsubmit },
        catalogFields(draft),
        task.error &&
          notice("bad", [
            task.error instanceof ApiError && h("strong", null, "Nothing was saved. "),
            task.error.message,
          ]),
        h(
          "footer.row",
          null,
          h(
            "p.muted.small.grow",
            null,
            "The catalog is saved only if Sinter can connect. No table is changed.",
          ),
          linkButton("Cancel", href(["catalogs"])),
          button("Connect", "submit", { kind: "primary", busy: task.busy }),
        ),
      ),
    );
  }

  return () =>
    h(
      "div.stack.page.narrow",
      null,
      pageHeader({ title: "New Catalog", trail: [["Catalogs", href(["catalogs"])]] }),
      added ? done(added) : [importer(), form()],
    );
}

/** @param {TriedCatalog} catalog */
function done(catalog) {
  const { name, path } = catalog;
  const text = [
    "Sinter is scoring its tables, and changes no table until you enable that table. Engines can reach it at ",
    h("code", null, path),
    " on the catalog port.",
  ];
  return h(
    "div.card",
    null,
    empty(
      { icon: "check", tone: "good", title: `${name} is added`, text },
      linkButton("View Tables", href(["tables"], { catalog: name }), {
        kind: "primary",
      }),
      linkButton("View Catalogs", href(["catalogs"])),
    ),
    h("div.inset.stack", null, trialReport(catalog)),
  );
}
