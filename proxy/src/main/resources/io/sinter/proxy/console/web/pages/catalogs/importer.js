/** @import { ImportedCatalog } from "../../api/types.js" */
import { importCatalogs } from "../../api/client.js";
import { Task } from "../../core/task.js";
import { h } from "../../core/view.js";
import { field, select } from "../../ui/fields.js";
import { icon } from "../../ui/icons.js";
import { section } from "../../ui/sections.js";
import { notice } from "../../ui/states.js";

const LARGEST_FILE = 1 << 20;

/**
 * Fills the form from another program's file, which the server reads.
 *
 * @param {(catalog: ImportedCatalog) => void} fill
 */
export function importSection(fill) {
  const task = new Task();
  /** @type {{ fileName: string, catalogs: ImportedCatalog[], chosen: ImportedCatalog } | undefined} */
  let found;

  /** @param {File} file */
  async function read(file) {
    found = undefined;
    const { catalogs: all } = await importCatalogs(file.name, await textOf(file));
    const catalogs = all.filter(({ type }) => type === "rest");
    const [chosen] = catalogs;
    if (!chosen) {
      const kinds = all.map(({ name, type }) => ` ${name} is of type ${type}.`).join("");
      throw new Error(`${file.name} has no REST catalog.${kinds}`);
    }
    found = { fileName: file.name, catalogs, chosen };
    fill(chosen);
  }

  /** @param {Event & { target: HTMLInputElement }} event */
  function onchange({ target }) {
    const file = target.files?.[0];
    // So that the same file can be chosen again once it is mended.
    target.value = "";
    return file && task.run(() => read(file));
  }

  /** @param {NonNullable<typeof found>} imported */
  function report(imported) {
    const { fileName, catalogs, chosen } = imported;
    /** @param {string} index */
    const choose = (index) => {
      imported.chosen = catalogs[Number(index)] ?? chosen;
      fill(imported.chosen);
    };
    const { unresolved, "left-out": leftOut } = chosen;
    return [
      notice("good", `Filled in from ${fileName}. Check the fields, then connect.`),
      catalogs.length > 1 &&
        field({ id: "pick", label: "The file has several catalogs" }, (props) =>
          select(
            String(catalogs.indexOf(chosen)),
            catalogs.map(({ name }, index) => [String(index), name]),
            choose,
            props,
          ),
        ),
      unresolved.length > 0 &&
        notice(
          "warn",
          `Enter these yourself, because the file only refers to a variable or another file: ${unresolved.join(", ")}`,
        ),
      leftOut.length > 0 && notice("plain", `Not imported: ${leftOut.join(", ")}`),
    ];
  }

  return () =>
    section(
      {
        title: "Import from a file",
        about: "A configuration file of Spark, Trino, PyIceberg, Kafka Connect or OLake",
        action: h(
          "label.button",
          null,
          icon(task.busy ? "spinner" : "upload"),
          "Choose a file",
          h("input.unseen", { type: "file", onchange }),
        ),
      },
      h(
        "div.stack",
        { "aria-live": "polite", class: (task.error || found) && "inset" },
        task.error ? notice("bad", task.error.message) : found && report(found),
      ),
    );
}

/**
 * UTF-8, or UTF-16 with a byte-order mark, as the command line reads it.
 *
 * @param {File} file
 */
async function textOf(file) {
  if (file.size > LARGEST_FILE) {
    throw new Error(`${file.name} is over 1MB, which is too large for a catalog configuration.`);
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  const marks = new Map([
    ["255,254", "utf-16le"],
    ["254,255", "utf-16be"],
  ]);
  try {
    return new TextDecoder(marks.get(bytes.slice(0, 2).join()), { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`Cannot read ${file.name} as text. Save it as UTF-8.`);
  }
}
