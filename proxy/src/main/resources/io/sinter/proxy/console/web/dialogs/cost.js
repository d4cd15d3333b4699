/** @import { Place } from "../api/types.js" */
import { describePlace } from "../api/names.js";
import { h } from "../core/view.js";
import { costView } from "../parts/cost.js";
import { openDialog } from "../ui/dialog.js";
import { checkbox, choice } from "../ui/fields.js";

/** @type {[key: string, label: string][]} */
const CLEANUPS = [
  ["expire.enabled", "With snapshot expiry"],
  ["orphans.enabled", "With orphan removal"],
];

/**
 * Shows what enabling a catalog or a namespace would rewrite and delete. It saves nothing.
 *
 * @param {Place} place
 */
export function openCostOfEnabling(place) {
  openDialog((scope) => {
    /** @type {Record<string, string>} */
    const set = { enabled: "true" };
    let life = scope.part();
    let view = costView(life, { ...place, set: { ...set } });

    /**
     * @param {string} key
     * @param {boolean} on
     */
    function choose(key, on) {
      if (on) {
        set[key] = "true";
      } else {
        delete set[key];
      }
      life.close();
      life = scope.part();
      view = costView(life, { ...place, set: { ...set } });
    }

    const switches = () =>
      CLEANUPS.map(([key, label]) =>
        choice(
          checkbox(key in set, (on) => choose(key, on)),
          label,
        ),
      );
    return () => ({
      title: "Cost of enabling",
      about: `In ${describePlace(place)}`,
      drawer: true,
      body: [h("div.pair", null, switches()), view()],
    });
  });
}
