// The verdict in the page header. It says "All is well" only while a recent status says so, and no panel fails.
import { setServiceTime } from "./ages.js";
import { byId, createButton, createElement, render } from "./dom.js";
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
    setServiceTime(result.at);
  }
  showVerdict();
}

/** Call it often, because the verdict must also turn while a request hangs. */
export function showVerdict() {
  const ageSeconds = Math.abs(Date.now() - (latest?.receivedAt ?? startedAt)) / 1000;
  const isStale = failure !== null || ageSeconds > MAX_AGE_SECONDS;
  render(
    "status-age",
    latest ? `Status read ${formatDuration(ageSeconds)} ago, version ${latest.status.version}` : "",
  );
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
  render("problems", ...problems.map(problemItem));
}

/**
 * @param {string} problem
 */
function problemItem(problem) {
  const [letterCount] = problem.match(/^Open dead letters: \d+\. /) ?? [];
  if (letterCount) {
    const showLetters = () => byId("dead-letters").focus();
    return createElement("li", letterCount, createButton("button", "to-letters", showLetters, "Show them"));
  }
  // The service puts backticks around commands and names. The page shows them as plain text.
  return createElement("li", problem.replaceAll("`", ""));
}

/**
 * @param {Status} status
 * @param {string[]} problems
 */
function summaryText(status, problems) {
  const outages = [];
  if (status.postgresError) {
    // It may also be reachable and refuse the query, for example for a missing privilege.
    outages.push(`PostgreSQL is ${status.postgresError.includes("read-only") ? "read-only" : "unavailable"}`);
  }
  if (status.kafkaError) {
    outages.push("Kafka is unreachable");
  }
  if (outages.length > 0) {
    return outages.join(" and ");
  }
  return problems.length === 0 ? "All is well" : "Needs attention";
}
