// The counters: two rankings and a look-up.
import { get } from "./api.js";
import { figure, fill, h, secondsBetween, show, spoken } from "./dom.js";

const OBJECTS = "user-activity/property-objects";
/** Ranking by views sorts every counter, so it is asked for less often. */
const MOST_VIEWED_EVERY_MS = 10_000;
let mostViewedDue = 0;

/** @typedef {{propertyObjectId: string, viewsCount: number, avgDurationSeconds: number, lastViewedAt: ?string}} Stats */

/** @param {string} path @param {string} now */
async function table(path, now) {
  /** @type {{items: Stats[]}} */
  const { items } = await get(`${OBJECTS}/${path}`);
  const rows = items.map((it) => {
    const last = it.lastViewedAt ? `${spoken(secondsBetween(it.lastViewedAt, now))} ago` : "never";
    const cells = [h("code", it.propertyObjectId), figure(it.viewsCount), spoken(it.avgDurationSeconds), last];
    return h("tr", ...cells.map((cell) => h("td", cell)));
  });
  const head = h("tr", ...["Object", "Views", "Average", "Last"].map((title) => h("th", title)));
  return [rows.length ? h("table", head, ...rows) : h("p.quiet", "No view has been counted yet.")];
}

/** @param {string} now */
export async function showRankings(now) {
  const latest = fill("latest", () => table("ranking?by=recent&limit=5", now));
  if (Date.now() >= mostViewedDue && (await fill("most", () => table("ranking?by=views&limit=5", now)))) {
    mostViewedDue = Date.now() + MOST_VIEWED_EVERY_MS;
  }
  await latest;
}

/** @param {string} ids */
export function lookUp(ids) {
  show("found", h("p.quiet", "Loading…"));
  return fill("found", () => table(`view-stats?${new URLSearchParams({ ids })}`, new Date().toISOString()));
}
