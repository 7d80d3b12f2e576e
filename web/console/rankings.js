// These panels rank property objects: by their counters, and by their popularity in a window.

import { getJson } from "./api.js";
import { byId, createButton, createElement, inputById } from "./dom.js";
import { formatDuration, formatNumber, secondsBetween } from "./format.js";
import { Panel } from "./panel.js";
import { counterTable, objectTable } from "./tables.js";
import { serviceTime } from "./verdict.js";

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
  const { items, nextCursor } = await getJson(
    `user-activity/property-objects/ranking?by=${order}&limit=${size}`,
  );
  if (items.length === 0) {
    return [createElement("p.quiet", "No view has been counted yet.")];
  }
  return [counterTable(`${name}-${size}`, items), footer(name, nextCursor)];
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

  const ageSeconds = secondsBetween(computedAt, serviceTime());
  const ageText = `Computed ${formatDuration(ageSeconds)} ago.`;
  const age =
    ageSeconds > MAX_RANKING_AGE_SECONDS
      ? createElement("small.bad", `${ageText} Is the role jobs running?`)
      : createElement("small", ageText);
  if (items.length === 0) {
    return [createElement("p.quiet", "Nothing was viewed in this window."), age];
  }

  const rows = items.map(({ propertyObjectId, viewers, views }) => ({
    object: propertyObjectId,
    figures: [formatNumber(viewers), formatNumber(views)],
  }));
  return [objectTable(`popular-${size}`, ["Viewers", "Views"], rows), footer("popular", nextCursor, age)];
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
