// The look-up shows the counter and the popularity of an object. Its id is in the URL's fragment, as
// #object=..., so that a link, a reload and the Back button all work.

import { age } from "./ages.js";
import { ApiError, getJson } from "./api.js";
import { forgetChosenDay, showDays } from "./day-chart.js";
import { byId, createElement, definitionList, inputById, render } from "./dom.js";
import { formatCount, formatNumber, formatSeconds } from "./format.js";
import { Panel } from "./panel.js";

/** @import { ViewStats } from "./api.js" */

const BAD_REQUEST = 400;
const WINDOW_LABELS = { today: "Today", last7Days: "7 days", last30Days: "30 days" };

/** One id, or several with commas between them. */
let ids = "";

/** Each has its own request, so that one can fail alone. */
export const lookUpPanels = [new Panel("found", loadCounters), new Panel("found-popularity", loadPopularity)];

byId("look-up").addEventListener("submit", (event) => {
  event.preventDefault();
  location.hash = new URLSearchParams({ object: inputById("object").value.trim() }).toString();
});

/**
 * @param {string} wantedIds
 */
export function lookUp(wantedIds) {
  ids = wantedIds.replace(/\s+/g, ",");
  inputById("object").value = wantedIds;
  forgetChosenDay();
  render("found-popularity");
  lookUpPanels[0].reload();
  lookUpPanels[1].refresh();
}

/**
 * Returns the service's error if it says that the ids are not valid.
 *
 * @param {string} path
 * @returns {Promise<any[] | ApiError>}
 */
async function getItems(path) {
  try {
    return ids ? (await getJson(`${path}?${new URLSearchParams({ ids })}`)).items : [];
  } catch (error) {
    if (error instanceof ApiError && error.status === BAD_REQUEST) {
      return error;
    }
    throw error;
  }
}

async function loadCounters() {
  const items = await getItems("user-activity/property-objects/view-stats");
  if (items instanceof ApiError) {
    return [createElement("p", `Check the ${items.message}.`)];
  }
  return items.map(counter);
}

/**
 * @param {ViewStats} stats
 */
function counter(stats) {
  if (stats.viewsCount === 0) {
    return createElement("p.quiet", `No view of ${stats.propertyObjectId} has been counted.`);
  }
  const total = formatSeconds(stats.totalDurationSeconds, 6);
  return definitionList([
    ["Object", [createElement("code", stats.propertyObjectId)]],
    ["Views", [formatNumber(stats.viewsCount)]],
    ["Duration", [`${total} in total, ${formatSeconds(stats.avgDurationSeconds, 1)} on average`]],
    ["Last view", [createElement("span", `${stats.lastViewedAt}, `, age(stats.lastViewedAt))]],
  ]);
}

async function loadPopularity() {
  const items = await getItems("popularity/property-objects");
  if (items instanceof ApiError || items.length !== 1) {
    return [];
  }

  const [stats] = items;
  const days = await getJson(`popularity/property-objects/${stats.propertyObjectId}/days`);
  const tiles = Object.entries(WINDOW_LABELS).map(([name, label]) => {
    const { viewers, views } = stats[name];
    return tile(label, viewers, viewers === 1 ? "viewer" : "viewers", formatCount(views, "view"));
  });
  return [
    createElement("div.tiles", tile("Now", stats.viewingNow, "viewing"), ...tiles),
    showDays(days.items),
  ];
}

/**
 * @param {string} label
 * @param {number} value
 * @param {string[]} lines
 */
function tile(label, value, ...lines) {
  const number = createElement("b", formatNumber(value));
  return createElement(
    "div",
    createElement("small", label),
    number,
    ...lines.map((line) => createElement("small", line)),
  );
}
