/** @import { Overview, Run } from "../../api/types.js" */

import { findJob } from "../../api/jobs.js";
import { fullName } from "../../api/names.js";
import { href } from "../../core/address.js";
import { count } from "../../core/format.js";
import { h } from "../../core/view.js";
import { runHref } from "../../parts/links.js";
import { progress, statusPill } from "../../parts/run-status.js";
import { section } from "../../ui/sections.js";
import { empty } from "../../ui/states.js";

const SHOWN = 4;

/** @param {Overview["activity"]} activity */
export function queueSection({ running, queued, runs }) {
  const text = "Runs start on a schedule, after a commit, or with Run now.";
  return section(
    {
      title: "Queue",
      about: `${count(running)} running, ${count(queued)} queued`,
      action: h("a.small", { href: href(["runs"]) }, "All runs"),
    },
    runs.length > 0
      ? h("ol.items", null, runs.slice(0, SHOWN).map(item))
      : empty({ icon: "runs", title: "Nothing is running", text }),
  );
}

/** @param {Run} run */
function item(run) {
  return h(
    "li",
    { key: run.id },
    h(
      "div.grow.stack.tight",
      null,
      h("a.name", { href: runHref(run) }, `${findJob(run.type).label} on ${fullName(run)}`),
      run.status === "running" && progress(run),
    ),
    statusPill(run),
  );
}
