/** @import { Scope } from "../../core/scope.js" */
/** @import { View } from "../../core/view.js" */
/** @import { Draft } from "./draft.js" */

import { cleanupJobs, compactionJobs } from "../../api/jobs.js";
import { focusOn } from "../../core/screen.js";
import { h } from "../../core/view.js";
import { scheduleEditor } from "./schedule.js";
import { flagSetting, textSetting } from "./settings.js";

/**
 * The fields of Configure.
 *
 * @param {Scope} scope
 * @param {Draft} draft
 * @param {string} switchLabel
 */
export function policyForm(scope, draft, switchLabel) {
  const schedules = compactionJobs().map((job) => ({
    type: job.type,
    ...scheduleEditor(scope, draft, job),
  }));
  const onCommit = { key: "lite.on-commit", label: "Also run Lite after commits" };
  const enabled = { key: "enabled", label: switchLabel };
  const basicKeys = [enabled.key, onCommit.key, ...schedules.map(({ type }) => `${type}.schedule`)];
  const isAdvanced = (/** @type {string} */ key) => advancedKeys().includes(key);
  // A namespace has no other place in which to repair them.
  const strays = draft.faultyKeys().filter((key) => !basicKeys.includes(key) && !isAdvanced(key));
  let advancedOpen = Object.keys(draft.errors).some(isAdvanced);

  function askForNextTimes() {
    for (const schedule of schedules) {
      schedule.askSoon();
    }
  }

  return {
    /** Whether it can be sent. */
    check: () => schedules.map((schedule) => schedule.check()).every(Boolean),

    showErrors() {
      advancedOpen ||= Object.keys(draft.errors).some(isAdvanced);
      focusOn("dialog [aria-invalid]");
    },

    view: () => [
      strays.map((key) => textSetting(draft, { key, label: key })),
      flagSetting(draft, enabled),
      schedules.map(({ type, view }) =>
        h("div.panel.stack", null, view(), type === "lite" && flagSetting(draft, onCommit)),
      ),
      h(
        "details",
        {
          open: advancedOpen,
          ontoggle: (/** @type {ToggleEvent} */ event) =>
            (advancedOpen = event.newState === "open"),
        },
        h("summary", null, "Advanced"),
        h("div.stack", null, advanced(draft, askForNextTimes)),
      ),
    ],
  };
}

/** A job that removes rows is set up on one table at a time, in its Policy tab. */
function cleanups() {
  return cleanupJobs().filter((job) => job.scheduled && !job.effects.includes("removes-rows"));
}

function advancedKeys() {
  return [
    ...["target-file-size", "time-zone", "layout", "budget.table", "budget.catalog"],
    ...compactionJobs().map(({ type }) => `${type}.window`),
    ...cleanups().flatMap(({ type, inputs }) => [
      `${type}.enabled`,
      ...inputs.map(({ key }) => key),
    ]),
  ];
}

/**
 * @param {Draft} draft
 * @param {() => void} onZoneEdit
 */
function advanced(draft, onZoneEdit) {
  /** @type {(key: string, label: string, hint: string, onEdit?: () => void) => View} */
  const text = (key, label, hint, onEdit) => textSetting(draft, { key, label, hint, onEdit });
  return [
    h(
      "div.pair",
      null,
      text("target-file-size", "Target file size", "Such as 128MB or 1GB"),
      text("time-zone", "Time zone", "For schedules and windows, such as Asia/Tokyo", onZoneEdit),
    ),
    text("layout", "Layout", "The order of rows: sort, none or zorder(a,b)"),
    h("h3", null, "Spending"),
    h(
      "div.pair",
      null,
      text("budget.table", "Table budget", "The most to rewrite each day, such as 50GB"),
      text(
        "budget.catalog",
        "Catalog budget",
        "The daily limit for all the catalog's tables together",
      ),
    ),
    compactionJobs().map(({ type, label }) =>
      text(`${type}.window`, `${label} window`, "Such as mon-fri 22:00-06:00, sat-sun"),
    ),
    h("h3", null, "Cleanup"),
    cleanups().map(({ type, action, description, inputs }) =>
      h(
        "div.panel.stack",
        null,
        flagSetting(draft, { key: `${type}.enabled`, label: action, hint: description }),
        inputs.length > 0 &&
          h(
            "div.pair",
            null,
            inputs.map(({ key, label, hint }) => text(key, label, hint)),
          ),
      ),
    ),
  ];
}
