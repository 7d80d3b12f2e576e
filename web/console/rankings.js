// These panels rank property objects: by their counters, and by their popularity in a window.

import { age, secondsSince } from "./ages.js";
import { getJson } from "./api.js";
import { byId, createButton, createElement, inputById } from "./dom.js";
import { formatNumber, formatSeconds } from "./format.js";
import { Panel } from "./panel.js";

/** @import { ViewStats } from "./api.js" */

const FEWEST_ROWS = 5;
const MOST_ROWS = 500;

/** The service promises a ranking that is at most this old. */
const MAX_RANKING_AGE_SECONDS = 60;

/** @type {Record<string, number>} */
const sizes = { latest: FEWEST_ROWS, most: FEWEST_ROWS, popular: FEWEST_ROWS };

/** @type {Record<string, Panel>} */
export const rankings = {
  latest: new Panel("latest", () => loadCounters("latest", "recent")),
  most: new Panel("most", () => loadCounters("most", "views")),
  popular: new Panel("popular", loadPopular),
};

byId("window").addEventListener("change", () => rankings.popular.reload());
byId("popular-by").addEventListener("change", () => rankings.popular.reload());

/**
 * @param {string} name
 * @param {string} order
 */
async function loadCounters(name, order) {
  const size = sizes[name];
  /** @type {{items: ViewStats[], nextCursor: ?string}} */
  const { items, nextCursor } = await getJson(
    `user-activity/property-objects/ranking?by=${order}&limit=${size}`,
  );
  if (items.length === 0) {
    return [createElement("p.quiet", "No view has been counted yet.")];
  }
  const rows = items.map((stats) => ({
    object: stats.propertyObjectId,
    figures: [
      formatNumber(stats.viewsCount),
      formatSeconds(stats.avgDurationSeconds, 0),
      age(stats.lastViewedAt),
    ],
  }));
  return [objectTable(`${name}-${size}`, ["Views", "Average", "Last"], rows), footer(name, nextCursor)];
}

async function loadPopular() {
  const size = sizes.popular;
  const query = `window=${inputById("window").value}&by=${inputById("popular-by").value}&limit=${size}`;
  /**
   * @type {{
   *   items: {propertyObjectId: string, viewers: number, views: number}[],
   *   nextCursor: ?string,
   *   computedAt: ?string,
   * }}
   */
  const { items, nextCursor, computedAt } = await getJson(`popularity/ranking?${query}`);
  if (!computedAt) {
    return [createElement("p.quiet", "There is no ranking yet. It needs the roles popularity and jobs.")];
  }

  const note =
    secondsSince(computedAt) > MAX_RANKING_AGE_SECONDS
      ? createElement("small.bad", "Computed ", age(computedAt), ". Is the role jobs running?")
      : createElement("small", "Computed ", age(computedAt), ".");
  if (items.length === 0) {
    return [createElement("p.quiet", "Nothing was viewed in this window."), note];
  }

  const rows = items.map(({ propertyObjectId, viewers, views }) => ({
    object: propertyObjectId,
    figures: [formatNumber(viewers), formatNumber(views)],
  }));
  return [objectTable(`popular-${size}`, ["Viewers", "Views"], rows), footer("popular", nextCursor, note)];
}

/**
 * Its button shows more rows, and after the last row goes back to the first few.
 *
 * @param {string} name
 * @param {?string} nextCursor
 * @param {Node[]} notes
 */
function footer(name, nextCursor, ...notes) {
  const size = sizes[name];
  const hasMore = nextCursor !== null && size < MOST_ROWS;
  const resize = () => {
    sizes[name] = hasMore ? Math.min(4 * size, MOST_ROWS) : FEWEST_ROWS;
    rankings[name].refresh();
  };

  const line = createElement("div.pager", createElement("p", ...notes));
  line.id = `${name}-footer`;
  if (hasMore || size > FEWEST_ROWS) {
    line.append(createButton("button", `${name}-size`, resize, hasMore ? "Show more" : "Show fewer"));
  }
  return line;
}

/**
 * @param {string} id A table with another id replaces this one, even while its rows are in use.
 * @param {string[]} titles Those of the figures.
 * @param {{object: string, figures: (Node | string)[]}[]} rows
 */
function objectTable(id, titles, rows) {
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
