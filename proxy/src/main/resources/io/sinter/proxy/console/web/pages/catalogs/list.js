/** @import { Catalog, ListedCatalog } from "../../api/types.js" */
/** @import { Scope } from "../../core/scope.js" */
import { get, removeCatalog, testCatalog } from "../../api/client.js";
import { mayWrite } from "../../api/session.js";
import { href } from "../../core/address.js";
import { count } from "../../core/format.js";
import { h } from "../../core/view.js";
import { button, linkButton } from "../../ui/buttons.js";
import { openDialog } from "../../ui/dialog.js";
import { grid } from "../../ui/grid.js";
import { pageHeader } from "../../ui/sections.js";
import { empty, loaded, notice, pill } from "../../ui/states.js";
import { toast } from "../../ui/toasts.js";
import { trialReport } from "./trial.js";

/** @param {Scope} page */
export function catalogsPage(page) {
  const list = page.watch((signal) => get("/catalogs", {}, signal));
  const text = "Add an Iceberg REST catalog, and Sinter scores its tables.";
  return () => [
    pageHeader(
      { title: "Catalogs", about: "The Iceberg REST catalogs that Sinter serves and watches." },
      mayWrite() &&
        linkButton("New Catalog", href(["catalogs", "new"]), { kind: "primary", icon: "plus" }),
    ),
    h(
      "div.card",
      null,
      loaded(list, ({ catalogs }) =>
        catalogs.length > 0
          ? catalogGrid(page, catalogs)
          : empty({ icon: "catalog", title: "No catalogs yet", text }),
      ),
    ),
  ];
}

/**
 * @param {Scope} page
 * @param {ListedCatalog[]} rows
 */
function catalogGrid(page, rows) {
  return grid({ label: "Catalogs", rows, key: ({ name }) => name, folding: true }, [
    {
      heading: "Catalog",
      class: "wide",
      cell: ({ name, uri, problem, "storage-roots": roots, "fixed-policy": fixed }) => [
        h("a.name", { href: href(["tables"], { catalog: name }) }, name),
        h("div.muted.small", null, uri),
        roots.length > 0 && h("div.muted.small", null, `Storage roots: ${roots.join(", ")}`),
        Object.entries(fixed).map(([key, value]) =>
          h("div.muted.small", null, `Fixed: ${key}=${value}`),
        ),
        problem && h("p.bad.toned.small", null, problem),
      ],
    },
    { heading: "Status", cell: status },
    { heading: "Tables", class: "number minor", cell: ({ tables }) => count(tables) },
    { heading: "Path for engines", class: "spaced", cell: ({ path }) => h("code", null, path) },
    {
      heading: "Source",
      class: "minor",
      cell: ({ source }) => (source === "api" ? "Added" : "Configuration"),
    },
    {
      heading: h("span.unseen", null, "Actions"),
      class: "actions",
      cell: (catalog) => actions(page, catalog),
    },
  ]);
}

/** @param {ListedCatalog} catalog */
function status({ problem, tables }) {
  if (problem) {
    return pill("bad", "Failing", "cross");
  }
  return typeof tables === "number"
    ? pill("good", "Connected", "check")
    : pill("plain", "Not yet polled", "clock");
}

/**
 * @param {Scope} page
 * @param {Catalog} catalog
 */
function actions(page, { name, source }) {
  return h(
    "div.row",
    null,
    mayWrite() &&
      source === "api" &&
      button("Remove", () => openRemoval(page, name), { kind: "quiet", icon: "trash" }),
    mayWrite() && button("Test", () => openTest(name), { kind: "quiet", icon: "done" }),
    linkButton("View Tables", href(["tables"], { catalog: name }), {
      kind: "quiet",
      icon: "table",
    }),
  );
}

/** @param {string} name */
function openTest(name) {
  openDialog((scope) => {
    const trial = scope.load(() => testCatalog(name));
    const waiting = () =>
      trial.error ? notice("bad", trial.error.message) : notice("plain", "Connecting…");
    return () => ({
      title: `Test ${name}`,
      body: h(
        "div.stack",
        { "aria-live": "polite" },
        trial.data ? trialReport(trial.data) : waiting(),
      ),
    });
  });
}

/**
 * @param {Scope} page
 * @param {string} name
 */
function openRemoval(page, name) {
  async function action() {
    await removeCatalog(name);
    toast(`Removed ${name}.`);
    page.refresh();
  }
  const effect =
    "Its runs are cancelled, and engines can no longer reach it through Sinter. " +
    "Its tables and their files stay as they are.";
  openDialog(() => () => ({
    title: `Remove ${name}?`,
    body: h("p", null, effect),
    submit: { label: "Remove the catalog", danger: true, action },
  }));
}
