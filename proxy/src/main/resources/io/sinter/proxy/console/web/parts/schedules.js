/** @type {[cron: string, label: string][]} */
export const SCHEDULES = [
  ["never", "Never"],
  ["*/30 * * * *", "Every 30 minutes"],
  ["0 * * * *", "Hourly"],
  ["0 */8 * * *", "Every 8 hours"],
  ["0 */12 * * *", "Every 12 hours"],
  ["0 0 * * *", "Every 24 hours"],
];

/**
 * The usual schedule that a cron expression is, if it is one.
 *
 * @param {string} cron
 */
export function usualSchedule(cron) {
  return SCHEDULES.find(([usual]) => usual === cron.trim().toLowerCase());
}
