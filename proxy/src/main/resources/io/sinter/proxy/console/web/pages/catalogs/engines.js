/** @import { Catalog, EngineSetup } from "../../api/types.js" */
import { getEngineSetup } from "../../api/client.js";
import { redraw } from "../../core/screen.js";
import { h } from "../../core/view.js";
import { button } from "../../ui/buttons.js";
import { openDialog } from "../../ui/dialog.js";
import { loaded } from "../../ui/states.js";

/** @param {Catalog} catalog */
export function engineUri({ "engine-uri": uri, path }) {
  return [h("code", null, uri ?? path), !uri && " on the catalog port"];
}

/** @param {string} catalog */
export function enginesButton(catalog) {
  return button("Connect an engine", () => openEngines(catalog));
}

/** @param {string} catalog */
function openEngines(catalog) {
  openDialog((scope) => {
    const setup = scope.load((signal) => getEngineSetup(catalog, signal));
    let chosen = 0;
    let copied = "";

    /**
     * @param {string} id
     * @param {string} what
     * @param {string} about
     * @param {string} text
     */
    function copyable(id, what, about, text) {
      const action = async () => {
        copied = (await copy(id, text)) ? text : "";
        redraw();
      };
      return h(
        "div.stack.tight",
        null,
        h(
          "div.row",
          null,
          h("span.muted.small.grow", null, about),
          h("span.good.toned.small", { role: "status" }, copied === text && "Copied"),
          button(`Copy the ${what}`, action),
        ),
        h("pre.panel.snippet", { id }, text),
      );
    }

    /** @param {EngineSetup} answer */
    function body({ uri, snippets, notes }) {
      const shown = snippets[chosen];
      const tabs = snippets.map(({ engine }, index) =>
        h(
          "button",
          {
            type: "button",
            "aria-current": index === chosen || null,
            onclick: () => (chosen = index),
          },
          engine,
        ),
      );
      return [
        uri && copyable("engine-uri", "URI", "The URI for engines", uri),
        shown && [
          h("nav.tabs", { "aria-label": "Engines" }, tabs),
          copyable("snippet", "snippet", `For ${shown.place}`, shown.text),
        ],
        notes.map((note) => h("p.muted.small", null, note)),
      ];
    }

    return () => ({ title: `Connect an engine to ${catalog}`, body: loaded(setup, body) });
  });
}

/**
 * Over plain HTTP only localhost has the clipboard API. Elsewhere the element's text is selected
 * and copied, and stays selected if the browser refuses that too.
 *
 * @param {string} id of the element that shows the text
 * @param {string} text
 */
async function copy(id, text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    getSelection()?.selectAllChildren(/** @type {Element} */ (document.getElementById(id)));
    return document.execCommand("copy");
  }
}
