/** @import { Block, Explanation, Payoff, RefusedFiles } from "../../api/types.js" */
/** @import { Tone } from "../../ui/states.js" */
/** @import { Tab } from "./page.js" */
import { getOfTable } from "../../api/client.js";
import { findJob } from "../../api/jobs.js";
import { count, decimal, label, size } from "../../core/format.js";
import { h } from "../../core/view.js";
import { erasureHolders } from "../../parts/erasure.js";
import { runHref } from "../../parts/links.js";
import { statusPill } from "../../parts/run-status.js";
import { when } from "../../parts/time.js";
import { grid } from "../../ui/grid.js";
import { facts, section } from "../../ui/sections.js";
import { loaded, notice, pill } from "../../ui/states.js";
import { watchTable } from "./watch.js";

/** @type {Record<Explanation["types"][number]["state"], Tone>} */
const TONES = {
  running: "warn",
  queued: "warn",
  due: "info",
  scheduled: "info",
  idle: "good",
  blocked: "bad",
  off: "plain",
};

/** @type {Tab} */
export function explanationTab(scope, name) {
  const explanation = watchTable(scope, (signal) => getOfTable(name, "/explain", {}, signal));
  return (table) =>
    loaded(explanation(table), (data) => [
      wholeTable(data),
      erasureSection(data),
      refusedFiles(data["refused-files"]),
      eachType(data),
    ]);
}

/** @param {Explanation} explanation */
function wholeTable(explanation) {
  const { summary, blocks, today, "active-run": active, "last-error": failed } = explanation;
  return section(
    { title: "Why this table is or is not being maintained" },
    h(
      "div.inset.stack",
      null,
      !blocks.some(({ reason }) => summary.includes(reason)) && h("p", null, summary),
      blocks.map((block) => notice("warn", describeBlock(block))),
      facts([
        [
          "Active run",
          active &&
            h(
              "span.row",
              null,
              h("a", { href: runHref(active) }, findJob(active.type).label),
              statusPill(active),
            ),
        ],
        ["Queue position", explanation["queue-place"]],
        ["Rewritten today", today && spent(today["table-bytes"], today["table-budget"])],
        [
          "Rewritten today in the catalog",
          today && spent(today["catalog-bytes"], today["catalog-budget"]),
        ],
        [
          "Last error",
          failed
            ? [
                h(
                  "a",
                  { href: runHref(failed) },
                  `${findJob(failed.type).label}, `,
                  when(failed.time),
                ),
                h("p", null, failed.reason),
              ]
            : "None",
        ],
        [
          "Next check",
          explanation["next-check"] ? when(explanation["next-check"]) : "None is planned",
        ],
      ]),
    ),
  );
}

/** @param {RefusedFiles | null} refused */
function refusedFiles(refused) {
  if (!refused?.count) {
    return null;
  }
  const { files, advice } = refused;
  const part = `The first ${count(files.length)} of ${count(refused.count)}. `;
  return section(
    { title: "Refused files", about: [refused.count > files.length && part, advice] },
    grid({ label: "Refused files", rows: files, key: (file) => file.location, folding: true }, [
      { heading: "Cause", cell: ({ cause }) => pill("warn", label(cause)) },
      {
        heading: "File",
        class: "wide",
        cell: ({ location, reason }) =>
          h("div.stack.tight", null, h("code", null, location), h("p.muted", null, reason)),
      },
    ]),
  );
}

/** @param {Explanation} explanation */
function eachType({ types }) {
  return section(
    { title: "Each type" },
    grid({ label: "Each type", rows: types, folding: true }, [
      { heading: "Type", cell: ({ type }) => h("strong", null, findJob(type).label) },
      { heading: "State", cell: ({ state }) => pill(TONES[state], label(state)) },
      {
        heading: "Why",
        class: "wide",
        cell: ({ summary, blocks, payoff }) =>
          h(
            "div.stack.tight",
            null,
            !blocks.some(({ reason }) => summary.includes(reason)) && h("p", null, summary),
            blocks.map(describeBlock),
            payoff && describePayoff(payoff),
          ),
      },
      { heading: "Next check", cell: (type) => when(type["next-check"]) },
    ]),
  );
}

/**
 * @param {number} bytes
 * @param {number | null} budget
 */
function spent(bytes, budget) {
  return budget === null ? size(bytes) : `${size(bytes)} of ${size(budget)}`;
}

/** @param {Payoff} payoff */
function describePayoff(payoff) {
  const parts = [
    `${decimal(payoff["opens-saved-per-megabyte"])} opens saved a day per MB`,
    `${decimal(payoff["reads-per-day"])} reads a day`,
    `${decimal(payoff["files-saved-per-read"])} fewer files a read`,
    `${size(payoff.bytes)} to rewrite`,
  ];
  return h("p.muted.small", null, h("strong", null, "Estimated payoff: "), parts.join(" · "));
}

/** @param {Block} block */
function describeBlock({ rule, reason, key, value, threshold, advice }) {
  // Of the other rules, the key's own value is the threshold.
  const [has, against] = ["switch", "schedule"].includes(rule)
    ? ["Now", "Needed"]
    : ["Measured", "Limit"];
  const measure = [
    key && h("code", null, key),
    value && `${has}: ${value}`,
    threshold && `${against}: ${threshold}`,
  ].filter(Boolean);
  return h(
    "div",
    null,
    h("p", null, reason),
    measure.length > 0 &&
      h(
        "p.muted.small",
        null,
        measure.map((part, index) => [index > 0 && " · ", part]),
      ),
    advice && h("p.muted.small", null, h("strong", null, "What to change: "), advice),
  );
}

/** @param {Explanation} explanation */
function erasureSection({ erasure }) {
  return (
    erasure &&
    section(
      { title: "Erasure", about: `Deleted rows must be gone within ${erasure.within}` },
      h(
        "div.inset.stack",
        null,
        erasure.warning && notice("bad", erasure.warning),
        facts([
          ["Deadline", erasure.deadline && when(erasure.deadline)],
          ["Next run", erasure["next-run"] && when(erasure["next-run"])],
        ]),
        erasure.report && erasureHolders(erasure.report),
      ),
    )
  );
}
