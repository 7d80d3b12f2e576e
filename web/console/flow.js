// From topics through consumers, and the outbox.
import { figure, h, secondsBetween, show, spoken } from "./dom.js";

const MOST_POINTS = 240;
const OUTBOX_PATIENCE_SECONDS = 300;

/** @type {Map<string, {at: number, value: number}[]>} */
const series = new Map();
/** @type {Map<string, {at: number, read: number, rate?: number}>} */
const positions = new Map();

/** A figure over its history. @param {string} key @param {number} at @param {number | undefined} value @param {string} unit */
function chart(key, at, value, unit) {
  const points = (series.get(key) ?? []).filter((point) => point.at < at);
  if (value !== undefined) points.push({ at, value });
  series.set(key, points.length > MOST_POINTS ? points.filter((_, index) => index % 2 === 0) : points);

  const [start, most] = [points[0]?.at ?? at, Math.max(1, ...points.map((point) => point.value))];
  const line = points.map((it) => `${(100 * (it.at - start)) / (at - start || 1)},${25 - (23 * it.value) / most}`).join(" ");
  const [svg, area, outline] = ["svg", "polygon", "polyline"].map((it) => document.createElementNS("http://www.w3.org/2000/svg", it));
  svg.setAttribute("viewBox", "0 0 100 26");
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("aria-hidden", "true");
  area.setAttribute("points", `0,26 ${line} ${points.length > 1 ? 100 : 0},26`);
  outline.setAttribute("points", line);
  svg.append(area, outline);
  return h("div", h("b", value === undefined ? "–" : figure(value)), h("small", ` ${unit}`), svg);
}

/** @param {boolean} late @param {string[]} sources @param {string} role @param {string} state @param {Node[]} charts */
function stage(late, sources, role, state, ...charts) {
  const from = h("div.topics", ...sources.map((source) => h("code", source)));
  return h(late ? "div.stage.late" : "div.stage", from, h("div.role", h("b", role), h("small", state)), ...charts);
}

/** @param {import("./api.js").Lag} lag @param {string} now */
function consumer({ consumer, lag, waitingSince, promisedSeconds, partitions }, now) {
  const [at, age, before] = [Date.parse(now), secondsBetween(waitingSince, now), positions.get(consumer)];
  const read = partitions.reduce((sum, partition) => sum + partition.offset, 0);
  const rate = before && at > before.at ? Math.max(0, (1000 * (read - before.read)) / (at - before.at)) : before?.rate;
  positions.set(consumer, { at, read, rate });

  const topics = new Set(partitions.map(({ topic }) => topic.replace(/^.*\.(selection|property-object)-|\.v1$/g, "")));
  const state = age < 3 ? (topics.size ? "up to date" : "has no topic") : `${spoken(age)} behind, of ${spoken(promisedSeconds)} allowed`;
  const charts = [chart(`${consumer} lag`, at, lag, "waiting"), chart(`${consumer} rate`, at, rate, "a second")];
  return stage(age > promisedSeconds || !topics.size, [...topics], consumer, state, ...charts);
}

/** @param {import("./api.js").Outbox} outbox @param {string} now */
function relay({ depth, waitingSince, refusedRows: [refused] }, now) {
  const [at, age] = [Date.parse(now), secondsBetween(waitingSince, now)];
  const state = refused ? `row ${refused.id} for ${refused.topic}: ${refused.reason}` : age < 3 ? "up to date" : `${spoken(age)} behind`;
  const charts = [chart("outbox depth", at, depth, "waiting"), chart("outbox age", at, age, "s, the oldest")];
  return stage(Boolean(refused) || age > OUTBOX_PATIENCE_SECONDS, ["outbox"], "relay", state, ...charts);
}

/** @param {import("./api.js").Status} status */
export function showFlow({ at, outbox, consumers, kafkaError }) {
  show(
    "flow",
    outbox ? relay(outbox, at) : h("p.bad", "The outbox is unknown while PostgreSQL is away."),
    ...(consumers?.map((lag) => consumer(lag, at)) ?? [h("p.bad", `Lag is unknown while ${kafkaError ? "Kafka" : "PostgreSQL"} is away.`)]),
  );
}
