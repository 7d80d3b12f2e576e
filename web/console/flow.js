// This panel shows how far behind the outbox relay and each consumer are. Each of them is one stage.
import { age } from "./ages.js";
import { createElement, createSvg, render } from "./dom.js";
import { formatDuration, formatNumber, secondsBetween } from "./format.js";

/** @import { ConsumerStatus, OutboxStatus, Status } from "./api.js" */

/**
 * @typedef {object} Point
 * @property {number} time The time in milliseconds since 1970.
 * @property {number} value
 */

/** A stage counts as up to date while its oldest waiting record is younger than this. */
const UP_TO_DATE_SECONDS = 3;
/** The relay counts as late when the oldest row of the outbox is older than this. */
const OUTBOX_MAX_AGE_SECONDS = 60;
/** Removing these parts turns "pin.selections.selection-shared.v1" into "shared". */
const TOPIC_PREFIX_AND_VERSION = /^.*pin\.[^.]+\.(selection-|property-object-)?|\.v1$/g;

const MAX_POINTS = 240;
const CHART_WIDTH = 100;
const CHART_HEIGHT = 26;
/** The line keeps a margin above and below, so that its stroke stays inside the chart. */
const LINE_BOTTOM = 25;
const LINE_HEIGHT = 23;

/** @type {Map<string, Point[]>} */
const pointsByChart = new Map();
/** @type {Map<string, {time: number, offsetSum: number, rate?: number}>} */
const lastSampleByConsumer = new Map();

/**
 * Adds a value to the history of a chart, and returns the points to draw.
 *
 * @param {string} key
 * @param {number} time
 * @param {number | undefined} value
 */
function addPoint(key, time, value) {
  const history = pointsByChart.get(key) ?? [];
  const points = history.filter((point) => point.time < time);
  if (value !== undefined) {
    points.push({ time, value });
  }
  if (points.length > MAX_POINTS) {
    // Dropping every second point bounds the memory, and the chart still starts when the page opened.
    const everySecondPoint = points.filter((_, index) => index % 2 === 0);
    pointsByChart.set(key, everySecondPoint);
  } else {
    pointsByChart.set(key, points);
  }
  return points;
}

/**
 * @param {Point[]} points
 * @param {number} endTime The time at the right edge.
 */
function sparkline(points, endTime) {
  const startTime = points[0]?.time ?? endTime;
  // Both divisors are at least 1, so that a single point or a line of zeros can be drawn.
  const duration = Math.max(1, endTime - startTime);
  const maxValue = Math.max(1, ...points.map((point) => point.value));
  const coordinates = points.map((point) => {
    const x = (CHART_WIDTH * (point.time - startTime)) / duration;
    const y = LINE_BOTTOM - (LINE_HEIGHT * point.value) / maxValue;
    return `${x},${y}`;
  });
  const linePoints = coordinates.join(" ");

  const rightEdge = points.length > 1 ? CHART_WIDTH : 0;

  return createSvg(
    "svg",
    { viewBox: `0 0 ${CHART_WIDTH} ${CHART_HEIGHT}`, preserveAspectRatio: "none", "aria-hidden": "true" },
    createSvg("polygon", { points: `0,${CHART_HEIGHT} ${linePoints} ${rightEdge},${CHART_HEIGHT}` }),
    createSvg("polyline", { points: linePoints }),
  );
}

/**
 * Records a value, and shows it above a line of its history.
 *
 * @param {string} key The name under which the history is kept.
 * @param {number} time
 * @param {number | undefined} value
 * @param {string} unit
 */
function chart(key, time, value, unit) {
  const points = addPoint(key, time, value);
  const number = createElement("b", value === undefined ? "–" : formatNumber(value));
  return createElement("div", number, createElement("small", ` ${unit}`), sparkline(points, time));
}

/**
 * @param {object} stage
 * @param {string} stage.role
 * @param {string[]} stage.sources The topics or the table that the stage reads.
 * @param {string} stage.state
 * @param {boolean} stage.isLate
 * @param {Node[]} stage.charts
 */
function stageRow({ role, sources, state, isLate, charts }) {
  const sourceLabels = sources.map((source) => createElement("code", source));
  return createElement(
    isLate ? "div.stage.late" : "div.stage",
    createElement("div.topics", ...sourceLabels),
    createElement("div.role", createElement("b", role), createElement("small", state)),
    ...charts,
  );
}

/**
 * Returns how many records a consumer has read per second since the last refresh. The first call
 * returns undefined, because a rate needs two samples.
 *
 * @param {ConsumerStatus} status
 * @param {number} time
 */
function updateRate({ consumer, partitions }, time) {
  let offsetSum = 0;
  for (const partition of partitions) {
    offsetSum += partition.offset;
  }
  const previous = lastSampleByConsumer.get(consumer);
  let rate = previous?.rate;
  if (previous && time > previous.time) {
    const records = offsetSum - previous.offsetSum;
    const milliseconds = time - previous.time;
    rate = Math.max(0, (1000 * records) / milliseconds);
  }
  lastSampleByConsumer.set(consumer, { time, offsetSum, rate });
  return rate;
}

/**
 * @param {ConsumerStatus} status
 * @param {string} now
 */
function consumerStage(status, now) {
  const { consumer, lag, waitingSince, unreadSince, promisedSeconds, unattended, partitions } = status;
  const time = Date.parse(now);
  const ageSeconds = secondsBetween(unreadSince, now);
  const rate = updateRate(status, time);
  const topics = new Set(partitions.map(({ topic }) => topic.replace(TOPIC_PREFIX_AND_VERSION, "")));

  const lacksLeader = status.partitionsWithoutLeader > 0;

  let state = "up to date";
  if (lacksLeader) {
    state = "a partition has no leader";
  } else if (unattended) {
    state = `nobody reads, ${formatDuration(ageSeconds)} behind`;
  } else if (ageSeconds >= UP_TO_DATE_SECONDS) {
    state = `${formatDuration(ageSeconds)} behind, of ${formatDuration(promisedSeconds)} allowed`;
  } else if (secondsBetween(waitingSince, now) >= UP_TO_DATE_SECONDS) {
    state = "waits for the outbox";
  } else if (topics.size === 0) {
    state = "has no topic";
  }
  return stageRow({
    role: consumer,
    sources: [...topics],
    state,
    isLate: lacksLeader || unattended || ageSeconds > promisedSeconds || topics.size === 0,
    charts: [
      chart(`${consumer} lag`, time, lag, "waiting"),
      chart(`${consumer} rate`, time, rate, "a second"),
    ],
  });
}

/**
 * @param {OutboxStatus} outbox
 * @param {string} now
 */
function relayStage({ depth, waitingSince, unattended, refusedRows }, now) {
  const time = Date.parse(now);
  const ageSeconds = secondsBetween(waitingSince, now);
  const refusedRow = refusedRows[0];

  let state = "up to date";
  if (unattended) {
    state = `nobody sends, ${formatDuration(ageSeconds)} behind`;
  } else if (refusedRow) {
    state = `row ${refusedRow.id} for ${refusedRow.topic}: ${refusedRow.reason}`;
  } else if (ageSeconds >= UP_TO_DATE_SECONDS) {
    state = `${formatDuration(ageSeconds)} behind`;
  }
  return stageRow({
    role: "relay",
    sources: ["outbox"],
    state,
    isLate: unattended || Boolean(refusedRow) || ageSeconds > OUTBOX_MAX_AGE_SECONDS,
    charts: [
      chart("outbox depth", time, depth, "waiting"),
      chart("outbox age", time, ageSeconds, "s, the oldest"),
    ],
  });
}

/**
 * @param {NonNullable<Status["counters"]>} proof
 */
function proofNote({ provedAt, drifted }) {
  const lastProof = provedAt
    ? ["were last proved right ", age(provedAt)]
    : ["have not been proved right yet"];
  return drifted
    ? createElement("p.note.bad", "Counters are wrong or lost. They ", ...lastProof, ".")
    : createElement("p.note.quiet", "The counters ", ...lastProof, ".");
}

/**
 * @param {Status} status
 */
export function showFlow({ at: now, outbox, consumers, kafkaError, counters, disabledRoles }) {
  const rows = [];
  if (outbox) {
    rows.push(relayStage(outbox, now));
  } else {
    rows.push(createElement("p.bad", "The outbox is unknown until PostgreSQL works again."));
  }
  if (consumers) {
    rows.push(...consumers.map((consumer) => consumerStage(consumer, now)));
  } else if (kafkaError) {
    rows.push(createElement("p.bad", "Lag is unknown while Kafka is unreachable."));
  } else {
    rows.push(createElement("p.bad", "Lag is unknown until PostgreSQL works again."));
  }
  if (counters) {
    rows.push(proofNote(counters));
  }
  if (disabledRoles.length > 0) {
    rows.push(createElement("p.note.quiet", `Disabled roles: ${disabledRoles.join(", ")}.`));
  }
  render("flow", ...rows);
}
