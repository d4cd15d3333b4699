/** @import { Named } from "../../api/types.js" */
import { fullName, joinLevels } from "../../api/names.js";
import { href } from "../../core/address.js";
import { h } from "../../core/view.js";
import { linkButton } from "../../ui/buttons.js";
import { pageHeader } from "../../ui/sections.js";
import { empty } from "../../ui/states.js";

/**
 * What an old link leads to, as from the audit log or a bookmark.
 *
 * @param {Named} table
 */
export function missingTable(table) {
  const { catalog, namespace } = table;
  const text = `It may have been dropped or renamed, or catalog ${catalog} may have been removed. Its history is kept.`;
  return [
    pageHeader({ title: fullName(table), trail: [["Tables", href(["tables"])]] }),
    h(
      "div.card",
      null,
      empty(
        { icon: "table", title: "Sinter has no table of this name", text },
        linkButton(
          "View its namespace's runs",
          href(["runs"], { catalog, namespace: joinLevels(namespace) }),
        ),
      ),
    ),
  ];
}
