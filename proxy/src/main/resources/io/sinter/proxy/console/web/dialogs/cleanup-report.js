/** @import { JobPreview } from "../api/types.js" */
/** @import { View } from "../core/view.js" */
import { count, counted, label, moment, NONE, size } from "../core/format.js";
import { h } from "../core/view.js";
import { erasureHolders } from "../parts/erasure.js";
import { facts } from "../ui/sections.js";
import { notice, warnings } from "../ui/states.js";
import { isBlocked } from "./run-now.js";

const MOST_NAMED = 50;
const MOST_VALUES = 10;
const TONES = /** @type {const} */ ({ work: "info", nothing: "plain", refused: "bad" });

/**
 * What the preview of a cleanup job says.
 *
 * @param {JobPreview} plan
 */
export function report(plan) {
  const { verdict, summary, files, kept, erasure, warnings: messages } = plan;
  return [
    notice(isBlocked(plan) ? "warn" : TONES[verdict], summary),
    warnings(messages),
    erasure && erasure.holders.length > 0 && erasureHolders(erasure),
    kept.map((keeper) => h("p.muted", null, keeper.summary)),
    list("snapshots", plan.expiring, true, (snapshot) => [
      snapshot["snapshot-id"],
      `${moment(snapshot.time)} · ${label(snapshot.operation ?? NONE)}`,
    ]),
    list("files", files, false, (file) => [file.location, size(file.bytes)]),
  ];
}

/** @param {{ settings: (JobPreview["settings"][number] & { tables?: number })[] }} plan */
export function settingsInForce({ settings }) {
  /** @param {(typeof settings)[number]} setting */
  const describe = ({ value, source, tables }) =>
    h(
      "div",
      null,
      noted(value, `from ${source}${tables ? `, in ${counted(tables, "table")}` : ""}`),
    );
  return (
    settings.length > 0 &&
    h(
      "details",
      { open: true },
      h("summary", null, "The settings in force"),
      facts(
        [...Map.groupBy(settings, ({ key }) => key)].map(([key, values]) => [
          key,
          [
            values.slice(0, MOST_VALUES).map(describe),
            values.length > MOST_VALUES && `and ${count(values.length - MOST_VALUES)} more`,
          ],
        ]),
      ),
    )
  );
}

/**
 * @template T
 * @param {string} noun
 * @param {T[]} items
 * @param {boolean} open
 * @param {(item: T) => [name: View, note: string]} describe
 */
function list(noun, items, open, describe) {
  return (
    items.length > 0 &&
    h(
      "details",
      { key: noun, open },
      h(
        "summary",
        null,
        items.length > MOST_NAMED ? `The first ${count(MOST_NAMED)} ${noun}` : `The ${noun}`,
      ),
      h(
        "ul.stack.tight.long-list",
        { tabindex: 0 },
        items.slice(0, MOST_NAMED).map((item) => h("li", null, noted(...describe(item)))),
      ),
    )
  );
}

/**
 * @param {View} name
 * @param {string} note
 */
function noted(name, note) {
  return [h("code", null, name), h("span.muted.small", null, ` ${note}`)];
}
