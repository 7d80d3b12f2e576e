// An age, such as "12 s ago", keeps counting while its panel waits for an answer or holds its rows.
import { formatDuration, secondsBetween } from "./format.js";

/** How far the service's clock is ahead of the browser's. */
let skewMs = 0;

/**
 * @param {string} time The service's present time.
 */
export function setServiceTime(time) {
  skewMs = Date.parse(time) - Date.now();
}

/**
 * @param {string} time On the service's clock.
 */
export function secondsSince(time) {
  return secondsBetween(time, new Date(Date.now() + skewMs).toISOString());
}

/**
 * @param {string} time On the service's clock.
 */
export function age(time) {
  const element = document.createElement("time");
  element.dateTime = time;
  element.append(ageText(time));
  return element;
}

export function updateAges() {
  for (const element of document.querySelectorAll("time")) {
    const text = ageText(element.dateTime);
    // Writing the same text again would end a selection in it.
    if (element.textContent !== text) {
      element.textContent = text;
    }
  }
}

/**
 * @param {string} time
 */
function ageText(time) {
  return `${formatDuration(secondsSince(time))} ago`;
}
