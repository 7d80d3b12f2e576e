// The look-up shows the counter and the popularity of an object. Its id is in the URL's fragment, as
// #object=..., so that a link, a reload and the Back button all work.

import { ApiError, getJson } from "./api.js";
import { showDays } from "./day-chart.js";
import { byId, createElement, inputById, render } from "./dom.js";
import { formatCount, formatNumber } from "./format.js";
import { Panel } from "./panel.js";
import { counterTable } from "./tables.js";

/** @import { ViewStats } from "./tables.js" */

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
  ids = wantedIds;
  inputById("object").value = ids;
  render("found-popularity");
  lookUpPanels[0].reload();
  lookUpPanels[1].refresh();
}

/**
 * Returns null if the service says that the ids are not valid.
 *
 * @param {string} path
 */
async function getItems(path) {
  try {
    return (await getJson(`${path}?${new URLSearchParams({ ids })}`)).items;
  } catch (error) {
    if (error instanceof ApiError && error.status === BAD_REQUEST) {
      return null;
    }
    throw error;
  }
}

async function loadCounters() {
  /** @type {?ViewStats[]} */
  const items = ids ? await getItems("user-activity/property-objects/view-stats") : [];
  if (!items) {
    return [createElement("p", "That is not an object's id. An id is a UUID of 36 characters.")];
  }

  const viewed = items.filter((stats) => stats.viewsCount > 0);
  const notes = items
    .filter((stats) => stats.viewsCount === 0)
    .map((stats) => createElement("p.quiet", `No view of ${stats.propertyObjectId} has been counted.`));
  return viewed.length > 0 ? [counterTable("found-table", viewed), ...notes] : notes;
}

async function loadPopularity() {
  const items = ids ? await getItems("popularity/property-objects") : [];
  if (items?.length !== 1) {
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
