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
import { origin } from "./origin.js";
import { noValue } from "./settings.js";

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
  const cron = () => draft.text(key).trim();
  const lock = draft.lock(key);
  const isUnusual = () => cron() !== "" && !usualSchedule(cron());
  let custom = isUnusual();

  const next = scope.load(async (signal) => {
    const query = { cron: cron(), "time-zone": draft.value("time-zone"), count: TIMES_SHOWN };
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

  function onInherit() {
    custom = isUnusual();
    next.restart();
  }

  function cronHint() {
    if (next.error instanceof ApiError && next.error.fields["time-zone"]) {
      return `The next times are unknown. ${next.error.fields["time-zone"]}`;
    }
    if (!next.data || next.error) {
      return "Minute, hour, day of month, month, day of week";
    }
    return draft.value("time-zone") ? nextTimes(next.data) : "It goes by each table's time zone.";
  }

  function cronField() {
    const refusal = next.error instanceof ApiError ? next.error.fields.cron : undefined;
    const error = draft.errors[key] ?? refusal;
    return field({ id: `${key}-cron`, label: `${label} cron`, hint: cronHint(), error }, (props) =>
      input(draft.text(key), write, { ...props, ...lock?.props, class: "code" }),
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
          aside: origin(draft, { key, label: `${label} schedule`, onEdit: onInherit }),
          hint: lock?.hint ?? about,
          error: custom ? undefined : draft.errors[key],
        },
        (props) =>
          select(
            custom ? CUSTOM : (usualSchedule(cron())?.[0] ?? ""),
            [
              ...(draft.isForMany ? [noValue(draft, key)] : []),
              ...SCHEDULES,
              [CUSTOM, "Custom cron"],
            ],
            choose,
            { ...props, ...lock?.props },
          ),
      ),
      custom && cronField(),
    ],
  };
}

/**
 * Browsers do not know every zone that the server does, so they are given its offsets.
 *
 * @param {{ "time-zone": string, times: string[], offsets: string[] }} schedule
 */
function nextTimes({ times, offsets, "time-zone": zone }) {
  return times.length === 0
    ? "This schedule never starts a run."
    : h(
        "div.next-times",
        null,
        `Next times in ${zone}`,
        h(
          "ol",
          null,
          times.map((time, index) => h("li", null, moment(time, offsets[index]))),
        ),
      );
}
