const WHOLE = new Intl.NumberFormat("en");
const DECIMAL = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const RELATIVE = new Intl.RelativeTimeFormat("en");
const SIZE_UNITS = ["B", "KB", "MB", "GB", "TB", "PB"];

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const TIME_UNITS = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
];

/** Stands where there is no value. */
export const NONE = "–";

/** @param {number | null | undefined} value */
export function count(value) {
  return typeof value === "number" ? WHOLE.format(value) : NONE;
}

/**
 * @param {number} value
 * @param {string} noun one whose plural adds an s
 */
export function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/**
 * In units of 1024, as policies count them, and rounded as the server's sentences are.
 *
 * @param {number | null | undefined} bytes
 */
export function size(bytes) {
  if (typeof bytes !== "number") {
    return NONE;
  }
  const power = Math.floor(Math.log2(Math.max(1, Math.abs(bytes))) / 10);
  const unit = Math.min(power, SIZE_UNITS.length - 1);
  const value = bytes / 1024 ** unit;
  return `${Number(value.toFixed(1))}${SIZE_UNITS[unit]}`;
}

/**
 * Such as "3 minutes ago" or "in 2 hours".
 *
 * @param {string} time
 * @param {number} now
 */
export function relative(time, now) {
  const seconds = (Date.parse(time) - now) / 1000;
  const unit = TIME_UNITS.find(([, length]) => Math.abs(seconds) >= length);
  return unit && Math.abs(seconds) >= 5
    ? RELATIVE.format(Math.round(seconds / unit[1]), unit[0])
    : "just now";
}

/**
 * A mean, a rate or an estimate.
 *
 * @param {number | null | undefined} value
 */
export function decimal(value) {
  return typeof value === "number" ? DECIMAL.format(value) : NONE;
}

/** @param {number | null | undefined} share from 0 to 1 */
export function percent(share) {
  return typeof share === "number" ? `${Math.round(100 * share)}%` : NONE;
}

/** @param {number | null} value */
export function millis(value) {
  return value === null ? NONE : `${decimal(value)}ms`;
}

/** @param {number} value */
export function seconds(value) {
  return value < 60 ? `${decimal(value)}s` : duration(1000 * value);
}

/** @param {number} milliseconds */
export function duration(milliseconds) {
  const seconds = Math.floor(milliseconds / 1000);
  const minutes = Math.floor(seconds / 60);
  if (seconds < 10) {
    return `${Math.max(0, milliseconds / 1000).toFixed(1)}s`;
  }
  if (minutes < 60) {
    return minutes === 0 ? `${seconds}s` : `${minutes}m ${seconds % 60}s`;
  }
  return `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

/**
 * A date and time with its zone, which is the browser's unless one is given.
 *
 * @param {string | number} time
 * @param {string} [timeZone]
 */
export function moment(time, timeZone) {
  return new Date(time).toLocaleString("en-GB", {
    weekday: "short",
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "2-digit",
    minute: "2-digit",
    timeZoneName: "short",
    // A browser would call an offset of zero GMT.
    timeZone: timeZone === "+00:00" ? "UTC" : timeZone,
  });
}

/** @param {string | number} time */
export function clock(time) {
  return new Date(time).toLocaleTimeString("en-GB");
}

/**
 * Makes a label of a key such as `position-deletes`.
 *
 * @param {string} key
 */
export function label(key) {
  return key.charAt(0).toUpperCase() + key.slice(1).replaceAll("-", " ");
}
