/** @import { Catalog } from "../../api/types.js" */
/** @import { Scope } from "../../core/scope.js" */
import { get, updateCatalog } from "../../api/client.js";
import { href } from "../../core/address.js";
import { Task } from "../../core/task.js";
import { h } from "../../core/view.js";
import { pageHeader } from "../../ui/sections.js";
import { loaded } from "../../ui/states.js";
import { toast } from "../../ui/toasts.js";
import { CatalogDraft } from "./draft.js";
import { catalogForm } from "./form.js";

const NOTE = "Saved only if Sinter can connect. Saving cancels the catalog's unfinished runs.";

/**
 * @param {Scope} page
 * @param {string} name
 */
export function editCatalogPage(page, name) {
  const task = new Task();
  const found = page.load(async (signal) => {
    const { catalogs } = await get("/catalogs", { search: name }, signal);
    const catalog = catalogs.find((one) => one.name === name && one.source === "api");
    if (!catalog) {
      throw new Error(`There is no added catalog named ${name}.`);
    }
    return { catalog, draft: CatalogDraft.of(catalog) };
  });

  /**
   * @param {Catalog} catalog
   * @param {CatalogDraft} draft
   */
  async function save(catalog, draft) {
    const update = draft.update(catalog);
    if (update) {
      const { test } = await updateCatalog(name, update, page.signal);
      toast(`Saved ${name}.`, test.warnings);
      location.hash = href(["catalogs"]);
    }
  }

  return () =>
    h(
      "div.stack.page.narrow",
      null,
      pageHeader({ title: `Edit ${name}`, trail: [["Catalogs", href(["catalogs"])]] }),
      loaded(found, ({ catalog, draft }) =>
        catalogForm(draft, task, {
          label: "Test and save",
          note: NOTE,
          save: () => save(catalog, draft),
        }),
      ),
    );
}
