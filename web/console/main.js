// Signing in, and the loop that refreshes the page.
import { get, Refused, token } from "./api.js";
import { showCatalogue } from "./catalogue.js";
import { byId, h, show, typed } from "./dom.js";
import { showFlow } from "./flow.js";
import { showCauses } from "./letters.js";
import { lookUp, showRankings } from "./objects.js";

const REFRESH_MS = 2000;
const NEEDS = "It needs the permissions ops.view and user-activity.stats.view, and stays in this tab.";
/** Counts sign-ins, so that the loop of an earlier token ends. */
let generation = 0;

/** @param {string} text @param {boolean} fine */
function verdict(text, fine) {
  show("verdict", text);
  byId("verdict").classList.toggle("bad", !fine);
}

/** @param {string} reason */
function askForToken(reason) {
  token.forget();
  verdict("Signed out", false);
  show("sign-in-reason", reason);
  [byId("sign-in").hidden, byId("panels").hidden] = [false, true];
  byId("token").focus();
}

/** @param {import("./api.js").Status} status */
function showStatus(status) {
  const away = [status.postgresError && "PostgreSQL", status.kafkaError && "Kafka"].filter(Boolean);
  const fine = status.problems.length === 0;
  verdict(away.length ? `${away.join(" and ")} away` : fine ? "All is well" : "Needs attention", fine);
  show("problems", ...status.problems.map((problem) => h("li", problem.replaceAll("`", ""))));
  showFlow(status);
  showCauses(status.deadLetters);
  return Promise.all([showRankings(status.at), showCatalogue()]);
}

async function watch() {
  const ours = ++generation;
  if (!token.get()) return askForToken(NEEDS);
  verdict("Loading…", true);
  [byId("sign-in").hidden, byId("panels").hidden] = [true, false];
  while (ours === generation) {
    const status = await get("ops/status").catch((/** @type {Error} */ error) => error);
    if (ours !== generation) return;
    if (status instanceof Refused && [401, 403].includes(status.status)) {
      return askForToken(`That one was refused: ${status.message}. ${NEEDS}`);
    }
    byId("panels").classList.toggle("stale", status instanceof Error);
    if (status instanceof Error) {
      verdict("Out of date", false);
      show("problems", h("li", `What is below is out of date: ${status.message}.`));
    } else {
      await showStatus(status);
    }
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  }
}

/** A link may carry the token in its fragment, which no server sees. */
function start() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (given) token.set(given);
  history.replaceState(null, "", location.pathname);
  watch();
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  token.set(typed("token"));
  /** @type {HTMLFormElement} */ (event.target).reset();
  watch();
});
byId("look-up").addEventListener("submit", (event) => {
  event.preventDefault();
  lookUp(typed("object"));
});
addEventListener("hashchange", start);
start();
