// The tables of property objects, which the rankings and the look-up share.

import { byId, createElement } from "./dom.js";
import { formatDuration, formatNumber, secondsBetween } from "./format.js";
import { serviceTime } from "./verdict.js";

/**
 * @typedef {object} ViewStats
 * @property {string} propertyObjectId
 * @property {number} viewsCount
 * @property {number} avgDurationSeconds
 * @property {?string} lastViewedAt
 */

/**
 * @param {string} id A table with another id replaces this one, even while its rows are in use.
 * @param {string[]} titles Those of the figures.
 * @param {{object: string, figures: string[]}[]} rows
 */
export function objectTable(id, titles, rows) {
  const header = createElement("tr", ...["Object", ...titles].map((title) => createElement("th", title)));
  const body = createElement("tbody");
  for (const { object, figures } of rows) {
    const cells = [objectLink(object), ...figures].map((cell) => createElement("td", cell));
    const row = createElement("tr", ...cells);
    row.id = `${id}-${object}`;
    body.append(row);
  }

  const table = createElement("table", createElement("thead", header), body);
  table.id = id;
  return table;
}

/**
 * @param {string} id
 * @param {ViewStats[]} items
 */
export function counterTable(id, items) {
  const rows = items.map((stats) => ({
    object: stats.propertyObjectId,
    figures: [
      formatNumber(stats.viewsCount),
      formatDuration(stats.avgDurationSeconds),
      `${formatDuration(secondsBetween(stats.lastViewedAt, serviceTime()))} ago`,
    ],
  }));
  return objectTable(id, ["Views", "Average", "Last"], rows);
}

/**
 * It leads to the look-up of the object.
 *
 * @param {string} object
 */
function objectLink(object) {
  const link = /** @type {HTMLAnchorElement} */ (createElement("a", createElement("code", object)));
  link.href = `#object=${object}`;
  link.draggable = false;
  link.onclick = () => byId("look-up").focus();
  return link;
}
