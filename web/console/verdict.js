// The verdict in the page header. It says "All is well" only while a recent status says so, and no panel fails.
import { byId, createElement, render } from "./dom.js";
import { formatDuration } from "./format.js";
import { Panel } from "./panel.js";

/** @import { Status } from "./api.js" */

/** A status normally arrives every two seconds, and every four while a service hangs. */
const MAX_AGE_SECONDS = 6;

/** @type {{status: Status, receivedAt: number} | null} */
let latest = null;
/** @type {string | null} */
let failure = null;
let startedAt = 0;

export function resetVerdict() {
  latest = null;
  failure = null;
  Panel.failures.clear();
  startedAt = Date.now();
  showVerdict();
}

/**
 * @param {Status | Error} result
 */
export function noteStatus(result) {
  if (result instanceof Error) {
    failure = result.message;
  } else {
    failure = null;
    latest = { status: result, receivedAt: Date.now() };
  }
  showVerdict();
}

/** The time on the service's clock, which may differ from the browser's. */
export function serviceTime() {
  const skewMs = latest ? Date.parse(latest.status.at) - latest.receivedAt : 0;
  return new Date(Date.now() + skewMs).toISOString();
}

/** Call it often, because the verdict must also turn while a request hangs. */
export function showVerdict() {
  const ageSeconds = Math.abs(Date.now() - (latest?.receivedAt ?? startedAt)) / 1000;
  const isStale = failure !== null || ageSeconds > MAX_AGE_SECONDS;
  render("status-age", latest ? `Status read ${formatDuration(ageSeconds)} ago` : "");
  byId("panels").classList.toggle("stale", isStale);

  if (isStale) {
    showPill("Out of date", "bad");
    showProblems([`What is below is out of date: ${failure ?? "the service does not answer"}.`]);
  } else if (latest) {
    const problems = latest.status.problems.length > 0 ? latest.status.problems : panelProblems();
    showPill(summaryText(latest.status, problems), problems.length === 0 ? "good" : "bad");
    showProblems(problems);
  } else {
    showPill("Loading…", "unknown");
    showProblems([]);
  }
}

function panelProblems() {
  return [...new Set(Panel.failures.values())].map(
    (reason) => `A part of this page cannot be read: ${reason}.`,
  );
}

/**
 * @param {string} text
 * @param {"good" | "bad" | "unknown"} tone
 */
export function showPill(text, tone) {
  render("verdict", text);
  byId("verdict").className = `pill ${tone}`;
}

/**
 * @param {string[]} problems
 */
function showProblems(problems) {
  // The service puts backticks around commands and names. The page shows them as plain text.
  render("problems", ...problems.map((problem) => createElement("li", problem.replaceAll("`", ""))));
}

/**
 * @param {Status} status
 * @param {string[]} problems
 */
function summaryText(status, problems) {
  const outages = [];
  if (status.postgresError) {
    // PostgreSQL may be reachable and still refuse the query, for example for a missing privilege.
    outages.push("PostgreSQL cannot be read");
  }
  if (status.kafkaError) {
    outages.push("Kafka is unreachable");
  }
  if (outages.length > 0) {
    return outages.join(" and ");
  }
  return problems.length === 0 ? "All is well" : "Needs attention";
}
