/** @import { TableInFull } from "../../api/types.js" */
import { duration } from "../../core/format.js";
import { notice } from "../../ui/states.js";

/**
 * How far the table's readable view is behind, if it has one.
 *
 * @param {TableInFull} table
 */
export function readableLag({ readable }) {
  if (!readable) {
    return undefined;
  }
  if (readable["snapshot-id"] === null) {
    return "No snapshot yet";
  }
  const lag = readable["lag-seconds"];
  const limit = duration(readable["max-lag-seconds"] * 1000);
  return `${lag === 0 ? "Up to date" : `${duration(lag * 1000)} behind`}, with a limit of ${limit}`;
}

/**
 * A warning if the view's readers get errors, or soon will.
 *
 * @param {TableInFull} table
 */
export function readableNotice({ readable }) {
  if (!readable) {
    return undefined;
  }
  const { problem, "lag-seconds": lag, "max-lag-seconds": limit } = readable;
  const cause = problem ? `Its last update failed: ${problem}` : "Sinter is catching up.";
  if (lag > limit) {
    return notice("bad", `The readable view is ${duration(lag * 1000)} behind. ${cause}`);
  }
  return problem && notice("warn", `The readable view may fall behind. ${cause}`);
}
