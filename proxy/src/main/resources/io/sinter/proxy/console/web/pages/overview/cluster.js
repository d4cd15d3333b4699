/** @import { Cluster, Status } from "../../api/types.js" */
/** @import { Resource } from "../../core/scope.js" */

import { compactionJobs, findJob } from "../../api/jobs.js";
import { count, counted, label, NONE } from "../../core/format.js";
import { h } from "../../core/view.js";
import { meter } from "../../parts/health.js";
import { usualSchedule } from "../../parts/schedules.js";
import { when } from "../../parts/time.js";
import { grid } from "../../ui/grid.js";
import { section } from "../../ui/sections.js";
import { loaded, pill, warnings } from "../../ui/states.js";

/** @param {Resource<Status>} status */
export function clusterSection(status) {
  const cluster = status.data?.cluster;
  return section(
    {
      title: "Cluster",
      about: cluster && counted(cluster.members.length, "member"),
      action:
        cluster?.quorum === false &&
        pill("bad", `No quorum: ${cluster["min-members"]} members are needed`, "alert"),
    },
    loaded(status, ({ cluster: { members, warnings: messages } }) => [
      warnings(messages),
      h("ul.items", null, members.map(member)),
    ]),
  );
}

/** @param {Cluster["members"][number]} member */
function member({ id, address, leader, local, roles, load }) {
  return h(
    "li",
    { key: id },
    h(
      "div.grow",
      null,
      h(
        "div.row",
        null,
        h("span.name", null, address),
        leader && pill("info", "Leader"),
        local && pill("plain", "This node"),
      ),
      h("div.muted.small", null, label(roles.join(" and "))),
    ),
    load &&
      roles.includes("worker") &&
      h(
        "div.stack.tight",
        null,
        meter(load.runs / load.slots, "info"),
        h(
          "span.muted.small",
          null,
          `${count(load.runs)} of ${counted(load.slots, "slot")} taken · ${counted(load.groups, "group")}`,
        ),
      ),
  );
}

/** @param {Resource<Status>} status */
export function schedulesSection(status) {
  return section(
    { title: "Schedules", about: "Which runs start automatically, and on how many tables" },
    loaded(status, ({ types }) => [
      warnings([...new Set(types.flatMap((type) => type.gated ?? []))]),
      grid({ label: "Schedules", rows: types.filter(isWorthShowing) }, [
        { heading: "Type", cell: ({ type }) => h("strong", null, findJob(type).label) },
        { heading: "Schedule", cell: describeSchedules },
        { heading: "Tables", class: "number", cell: ({ tables }) => count(tables) },
        { heading: "Next run", class: "spaced", cell: nextRun },
      ]),
    ]),
  );
}

/** @param {Status["types"][number]} type */
function nextRun({ gated, tables, paused, "next-run": next }) {
  if (gated || tables === 0) {
    return gated ? "Gated" : NONE;
  }
  return paused === tables
    ? pill("warn", "Paused")
    : [when(next), paused > 0 && h("div.muted.small", null, `${counted(paused, "table")} paused`)];
}

/** @param {Status["types"][number]} type */
function isWorthShowing({ type, tables }) {
  return tables > 0 || compactionJobs().some((job) => job.type === type);
}

/** @param {Status["types"][number]} type */
function describeSchedules({ schedule, schedules }) {
  const common = schedules[0]?.schedule ?? schedule;
  return [
    usualSchedule(common)?.[1] ?? h("code", null, common),
    schedules.length > 1 &&
      h("span.muted.small", null, ` and ${counted(schedules.length - 1, "other")}`),
  ];
}
