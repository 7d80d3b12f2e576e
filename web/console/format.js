// This module formats numbers and times.

const SECONDS_PER_MINUTE = 60;
const SECONDS_PER_HOUR = 3600;
const SECONDS_PER_DAY = 86_400;

/**
 * Formats a number with at most one decimal place if it is below ten, and with none otherwise.
 *
 * @param {number} value
 */
export function formatNumber(value) {
  const maximumFractionDigits = value < 10 ? 1 : 0;
  return value.toLocaleString("en", { maximumFractionDigits });
}

/**
 * Returns the seconds between two ISO 8601 times, or zero if `since` is missing or later than `now`.
 *
 * @param {?string} since
 * @param {string} now
 */
export function secondsBetween(since, now) {
  if (!since) {
    return 0;
  }
  const milliseconds = Date.parse(now) - Date.parse(since);
  return Math.max(0, milliseconds / 1000);
}

/**
 * Formats a duration in the largest unit that fits twice, such as "90 s" or "2 min".
 *
 * @param {number} seconds
 */
export function formatDuration(seconds) {
  if (seconds < 2 * SECONDS_PER_MINUTE) {
    return `${Math.round(seconds)} s`;
  }
  if (seconds < 2 * SECONDS_PER_HOUR) {
    return `${Math.round(seconds / SECONDS_PER_MINUTE)} min`;
  }
  if (seconds < 2 * SECONDS_PER_DAY) {
    return `${Math.round(seconds / SECONDS_PER_HOUR)} h`;
  }
  return `${Math.round(seconds / SECONDS_PER_DAY)} days`;
}

/**
 * Formats a duration without rounding it to a larger unit, such as "149 s" or "48,210.5 s".
 *
 * @param {number} seconds
 * @param {number} maximumFractionDigits
 */
export function formatSeconds(seconds, maximumFractionDigits) {
  return `${seconds.toLocaleString("en", { maximumFractionDigits })} s`;
}

/**
 * Formats a number with its noun, such as "1 view" or "2 views".
 *
 * @param {number} count
 * @param {string} noun In the singular.
 */
export function formatCount(count, noun) {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}
