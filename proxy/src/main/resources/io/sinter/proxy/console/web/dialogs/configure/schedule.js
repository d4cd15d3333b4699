/** @import { Job } from "../../api/types.js" */
/** @import { Scope } from "../../core/scope.js" */
/** @import { Draft } from "./draft.js" */
import { get } from "../../api/client.js";
import { ApiError } from "../../api/http.js";
import { debounced } from "../../core/debounce.js";
import { moment } from "../../core/format.js";
import { h } from "../../core/view.js";
import { SCHEDULES, usualSchedule } from "../../parts/schedules.js";
import { field, input, select } from "../../ui/fields.js";
import { AS_IT_IS } from "./settings.js";

const CUSTOM = "custom";
const TIMES_SHOWN = 3;

/**
 * One type's schedule: a usual one, or a cron expression with its next times.
 *
 * @param {Scope} scope
 * @param {Draft} draft
 * @param {Job} job
 */
export function scheduleEditor(scope, draft, job) {
  const { type, label, description: about } = job;
  const key = `${type}.schedule`;
  const cron = () => draft.value(key).trim();
  const lock = draft.lock(key);
  let custom = cron() !== "" && !usualSchedule(cron());

  const next = scope.load(async (signal) => {
    const zone = draft.value("time-zone");
    const query = { cron: cron(), "time-zone": zone.trim(), count: TIMES_SHOWN };
    return custom && cron() ? await get("/schedule", query, signal) : null;
  });
  const askSoon = debounced(() => next.refresh());

  /** @param {string} chosen */
  function choose(chosen) {
    custom = chosen === CUSTOM;
    if (!custom || cron().toLowerCase() === "never" || cron() === "") {
      draft.edit(key, custom ? "0 2 * * *" : chosen);
    }
    next.restart();
  }

  /** @param {string} text */
  function write(text) {
    draft.edit(key, text);
    askSoon();
  }

  function cronField() {
    const refusal = next.error instanceof ApiError ? next.error.fields.cron : undefined;
    const error = draft.errors[key] ?? refusal;
    const hint = next.data
      ? nextTimes(next.data)
      : "Minute, hour, day of month, month, day of week";
    return field({ id: `${key}-cron`, label: `${label} cron`, hint, error }, (props) =>
      input(draft.value(key), write, { ...props, ...lock?.props, class: "code" }),
    );
  }

  return {
    /** For when the time zone has changed. */
    askSoon,

    /** An empty expression would unset the schedule, which nobody who chose Custom means. */
    check() {
      if (custom && cron() === "") {
        draft.errors[key] = "Enter five fields, such as 0 2 * * *, or choose Never.";
        return false;
      }
      return true;
    },

    view: () => [
      field(
        {
          id: key,
          label: `${label} schedule`,
          hint: lock?.hint ?? about,
          error: custom ? undefined : draft.errors[key],
        },
        (props) =>
          select(
            custom ? CUSTOM : (usualSchedule(cron())?.[0] ?? ""),
            [...(draft.isForMany ? [AS_IT_IS] : []), ...SCHEDULES, [CUSTOM, "Custom cron"]],
            choose,
            { ...props, ...lock?.props },
          ),
      ),
      custom && cronField(),
    ],
  };
}

/** @param {{ "time-zone": string, times: string[] }} schedule */
function nextTimes({ times, "time-zone": zone }) {
  // Browsers do not know every spelling of a zone that Java does, such as UTC+3.
  const known = zone === "UTC" || Intl.supportedValuesOf("timeZone").includes(zone);
  return times.length === 0
    ? "This schedule never starts a run."
    : h(
        "div.next-times",
        null,
        "Next times",
        h(
          "ol",
          null,
          times.map((time) => h("li", null, moment(time, known ? zone : undefined))),
        ),
      );
}
