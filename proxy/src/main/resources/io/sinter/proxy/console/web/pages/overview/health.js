/** @import { Band, Overview } from "../../api/types.js" */
/** @import { Scope } from "../../core/scope.js" */
import { href } from "../../core/address.js";
import { count, size } from "../../core/format.js";
import { h } from "../../core/view.js";
import { BANDS, meter, scoreRing } from "../../parts/health.js";
import { figures, section } from "../../ui/sections.js";
import { empty } from "../../ui/states.js";
import { tableGrid } from "../tables/grid.js";

const WORST_SHOWN = 5;

/** @param {Overview} overview */
export function totals(overview) {
  return h(
    "div.card",
    null,
    figures([
      ["Tables", count(overview.tables)],
      ["Enabled", count(overview.enabled)],
      ["Total size", size(overview["total-bytes"])],
      ["Data files", count(overview["data-files"])],
      ["Delete files", count(overview["delete-files"])],
    ]),
  );
}

/** @param {Overview} overview */
export function healthSection(overview) {
  /** @type {Band[]} */
  const bands = ["healthy", "degraded", "sick", "unknown"];
  /** @param {Band} band */
  const row = (band) => {
    const { label, tone, range } = BANDS[band];
    return h(
      "li.stack.tight",
      { key: band },
      h(
        "div.row",
        null,
        h("a.name", { href: href(["tables"], { band, sort: "health" }) }, label),
        h("span.muted.small.grow", null, range),
        h("strong", null, count(overview.bands[band])),
      ),
      meter(overview.bands[band] / overview.tables, tone),
    );
  };
  return section(
    { title: "Health", about: "The average score, and the tables in each band" },
    h(
      "div.inset.gauge",
      null,
      scoreRing(overview["average-score"]),
      h(
        "ul.stack",
        null,
        bands.filter((band) => band !== "unknown" || overview.bands.unknown > 0).map(row),
      ),
    ),
  );
}

/**
 * @param {Scope} page
 * @param {Overview} overview
 */
export function worstSection(page, { worst }) {
  const action = h(
    "a.small",
    { href: href(["tables"], { sort: "health" }) },
    "All tables by health",
  );
  return section(
    { title: "Worst tables", action },
    worst.length > 0
      ? tableGrid(page, worst.slice(0, WORST_SHOWN))
      : empty({ icon: "done", tone: "good", title: "Every scored table is healthy" }),
  );
}
