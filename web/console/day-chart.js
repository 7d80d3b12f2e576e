// A bar for each day. A pointer, a finger or the arrow keys choose the day whose figures are written out.

import { byId, createElement, createSvg, render } from "./dom.js";
import { formatCount, formatNumber } from "./format.js";

/**
 * @typedef {object} Day
 * @property {string} date
 * @property {number} views
 * @property {number} viewers
 */

const CHART_HEIGHT = 100;
const BAR_WIDTH = 0.8;
const DATE_FORMAT = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

/** Until the user chooses a day, the last one is shown. */
let chosenDate = "";

export function forgetChosenDay() {
  chosenDate = "";
}

/**
 * @param {Day[]} days
 */
export function showDays(days) {
  const figure = createElement("figure", ...chartParts(days));
  figure.id = "days";
  return figure;
}

/**
 * @param {Day[]} days
 */
function chartParts(days) {
  const lastIndex = days.length - 1;
  const chosen = days.find((day) => day.date === chosenDate) ?? days[lastIndex];
  const reading = `${formatDate(chosen)}: ${formatCount(chosen.viewers, "viewer")}, ${formatCount(chosen.views, "view")}`;
  const mostViews = Math.max(1, ...days.map((day) => day.views));

  /** @param {number} index */
  const choose = (index) => {
    chosenDate = days[Math.min(Math.max(index, 0), lastIndex)].date;
    render("days", ...chartParts(days));
  };

  const slider = daySlider(days.indexOf(chosen), lastIndex, reading, choose);
  const plot = createElement("div.plot", bars(days, chosen, mostViews), slider);
  plot.id = "days-plot";
  plot.onpointerdown = ({ clientX }) => {
    const { left, width } = byId(plot.id).getBoundingClientRect();
    choose(Math.floor((days.length * (clientX - left)) / width));
  };
  plot.onpointermove = plot.onpointerdown;

  const labelled = [days[0], days[Math.floor(days.length / 2)], days[lastIndex]];
  return [
    createElement(
      "figcaption",
      createElement("b", reading),
      createElement("small", "Viewers are solid, views are pale."),
    ),
    axis("div.values", [formatNumber(mostViews), "0"]),
    plot,
    axis("div.dates", labelled.map(formatDate)),
  ];
}

/**
 * It is invisible, and serves the keyboard and screen readers.
 *
 * @param {number} index
 * @param {number} lastIndex
 * @param {string} reading
 * @param {(index: number) => void} choose
 */
function daySlider(index, lastIndex, reading, choose) {
  const slider = document.createElement("input");
  slider.id = "day";
  slider.type = "range";
  slider.max = String(lastIndex);
  slider.value = String(index);
  slider.ariaLabel = "Day";
  slider.ariaValueText = reading;
  slider.oninput = (event) => choose(/** @type {HTMLInputElement} */ (event.target).valueAsNumber);
  return slider;
}

/**
 * @param {Day[]} days
 * @param {Day} chosen
 * @param {number} mostViews The number that fills the chart's height.
 */
function bars(days, chosen, mostViews) {
  /**
   * @param {string} kind
   * @param {number} index
   * @param {number} value
   */
  const bar = (kind, index, value) => {
    const height = (CHART_HEIGHT * value) / mostViews;
    const x = index + (1 - BAR_WIDTH) / 2;
    return createSvg("rect", { class: kind, x, y: CHART_HEIGHT - height, width: BAR_WIDTH, height });
  };

  const middle = days.indexOf(chosen) + 0.5;
  return createSvg(
    "svg",
    { viewBox: `0 0 ${days.length} ${CHART_HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    ...days.flatMap((day, index) => [bar("views", index, day.views), bar("viewers", index, day.viewers)]),
    createSvg("line", { class: "chosen", x1: middle, x2: middle, y1: 0, y2: CHART_HEIGHT }),
  );
}

/**
 * @param {string} selector
 * @param {string[]} labels
 */
function axis(selector, labels) {
  return createElement(selector, ...labels.map((label) => createElement("small", label)));
}

/**
 * @param {Day} day
 */
function formatDate({ date }) {
  return DATE_FORMAT.format(new Date(date));
}
