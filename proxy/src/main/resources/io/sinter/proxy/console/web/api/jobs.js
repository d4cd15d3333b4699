/** @import { Job, RunType } from "./types.js" */
import { get } from "./client.js";

/** @type {Job[]} */
let jobs = [];

/** Asks the server which jobs it has. No page may be drawn before that. */
export async function loadJobs() {
  ({ jobs } = await get("/jobs"));
}

export const allJobs = () => jobs;

export const compactionJobs = () => jobs.filter((job) => job.compaction);

export const cleanupJobs = () => jobs.filter((job) => !job.compaction);

/**
 * The history can hold runs of a job that the server no longer has.
 *
 * @param {RunType} type
 */
export function findJob(type) {
  return jobs.find((job) => job.type === type) ?? { label: type, description: "" };
}

/**
 * @param {Job[]} some
 * @returns {[value: string, label: string][]}
 */
export function jobOptions(some) {
  return some.map(({ type, label }) => [type, label]);
}
