/** @import { LogLine, Run } from "../../api/types.js" */
import { getLog, LONGEST_PAGE } from "../../api/client.js";
import { clock, counted } from "../../core/format.js";
import { h } from "../../core/view.js";
import { isActive } from "../../parts/run-status.js";
import { button } from "../../ui/buttons.js";
import { select } from "../../ui/fields.js";
import { section } from "../../ui/sections.js";
import { empty } from "../../ui/states.js";

const LINES_AT_ONCE = 500;

/**
 * A run's log, whole or for one group.
 *
 * @param {string} id
 */
export function runLog(id) {
  /** @type {LogLine[]} */
  const lines = [];
  let group = "";
  let shown = LINES_AT_ONCE;

  function groupChoice() {
    const groups = [...new Set(lines.flatMap((line) => line.group ?? []))].sort((a, b) => a - b);
    /** @type {[string, string][]} */
    const options = groups.map((number) => [String(number), `Group ${number}`]);
    return (
      groups.length > 0 &&
      select(group, [["", "The whole run"], ...options], (chosen) => (group = chosen), {
        "aria-label": "Log of",
      })
    );
  }

  /** @param {LogLine[]} chosen */
  function text(chosen) {
    const hidden = chosen.length - shown;
    return h(
      "div.log",
      { role: "log", tabindex: 0, "aria-label": "Lines of the log" },
      h(
        "div",
        null,
        hidden > 0 &&
          button(`Show more of ${counted(hidden, "earlier line")}`, () => (shown += LINES_AT_ONCE)),
        chosen.slice(-shown).map(line),
      ),
    );
  }

  return {
    /** @param {AbortSignal} signal */
    async catchUp(signal) {
      let page;
      do {
        page = (await getLog(id, lines.at(-1)?.number ?? 0, signal)).lines;
        signal.throwIfAborted();
        lines.push(...page);
      } while (page.length === LONGEST_PAGE);
    },

    /** @param {Run} run */
    section(run) {
      const chosen = lines.filter((entry) => group === "" || String(entry.group) === group);
      const title = isActive(run)
        ? "Log lines appear here as the run works"
        : "The run logged nothing";
      return section(
        { title: "Log", action: groupChoice() },
        chosen.length > 0 ? text(chosen) : empty({ icon: "runs", title }),
      );
    },
  };
}

/** @param {LogLine} line */
function line({ number, time, message }) {
  return h(
    "p",
    { key: number },
    h("time.muted", { datetime: time }, clock(time)),
    h("span", null, message),
  );
}
