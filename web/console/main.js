// This module signs the user in and starts the loops that refresh the page.
import { updateAges } from "./ages.js";
import { ApiError, getJson, tokenStore } from "./api.js";
import { cataloguePanel } from "./catalogue.js";
import { byId, inputById, render } from "./dom.js";
import { showFlow } from "./flow.js";
import { closeLetter, letterPanel, lettersPanel, showCauses } from "./letters.js";
import { lookUp, lookUpPanels } from "./look-up.js";
import { Panel, pause, repeat } from "./panel.js";
import { rankings } from "./rankings.js";
import { noteStatus, resetVerdict, showPill, showVerdict } from "./verdict.js";

const CLOCK_MS = 500;
const REFRESH_MS = 2000;
/** PostgreSQL sorts every counter to rank by views, so the page asks for that ranking less often. */
const MOST_VIEWED_REFRESH_MS = 10_000;
const TOKEN_HINT = "It needs the permissions ops.view and user-activity.stats.view, and stays in this tab.";
const REFUSED_STATUSES = [401, 403];

/** It ends the loops of the current token. */
let session = new AbortController();

/**
 * @param {string} reason
 */
function signOut(reason) {
  session.abort();
  tokenStore.forget();
  closeLetter();
  showPill("Signed out", "bad");
  render("status-age");
  byId("panels").hidden = true;
  askForToken(reason);
  byId("token").focus();
}

/**
 * @param {string} reason
 */
function askForToken(reason) {
  render("sign-in-reason", reason);
  byId("sign-in").hidden = false;
}

/**
 * @param {AbortSignal} signal
 */
async function refreshStatus(signal) {
  const result = await getJson("ops/status", "problems").catch((error) => error);
  if (signal.aborted) {
    return;
  }
  if (result instanceof ApiError && REFUSED_STATUSES.includes(result.status)) {
    signOut(`That one was refused: ${result.message}. ${TOKEN_HINT}`);
    return;
  }
  noteStatus(result);
  if (!(result instanceof Error)) {
    showFlow(result);
    showCauses(result.deadLetters);
  }
}

function signIn() {
  session.abort();
  session = new AbortController();
  if (!tokenStore.get()) {
    signOut(TOKEN_HINT);
    return;
  }
  byId("sign-in").hidden = true;
  byId("panels").hidden = false;
  byId("panels").classList.remove("without-stats");
  resetVerdict();

  const { signal } = session;
  const statsRefused = new AbortController();
  const statsSignal = AbortSignal.any([signal, statsRefused.signal]);
  Panel.onForbidden = (error) => {
    if (!statsSignal.aborted && error.message.includes("user-activity.stats.view")) {
      statsRefused.abort();
      byId("panels").classList.add("without-stats");
      askForToken(`The counters are not shown, because ${error.message}. Paste another token to see them.`);
    }
  };

  repeat(async () => showVerdict(), CLOCK_MS, signal);
  repeat(async () => updateAges(), CLOCK_MS, signal);
  // The pause runs beside the request. Otherwise a slow status would be out of date before the next one arrives.
  repeat(() => Promise.all([refreshStatus(signal), pause(REFRESH_MS)]), 0, signal);
  repeat(() => lettersPanel.refresh(), REFRESH_MS, signal);
  repeat(() => letterPanel.refresh(), REFRESH_MS, signal);
  // The catalogue does not change while the service runs, so it is loaded only until that has succeeded.
  repeat(async () => cataloguePanel.hasLoaded || cataloguePanel.refresh(), REFRESH_MS, signal);
  const mostViewedPause = () => (rankings.most.hasLoaded ? MOST_VIEWED_REFRESH_MS : REFRESH_MS);
  repeat(() => rankings.most.refresh(), mostViewedPause, statsSignal);
  for (const panel of [rankings.latest, rankings.popular, ...lookUpPanels]) {
    repeat(() => panel.refresh(), REFRESH_MS, statsSignal);
  }
}

/**
 * A link may carry a token and an object in its fragment, which the browser does not send to a server.
 *
 * @param {boolean} isFirstLoad
 */
function followLink(isFirstLoad) {
  const fragment = new URLSearchParams(location.hash.slice(1));
  const linkToken = fragment.get("token");
  const object = fragment.get("object") ?? "";
  if (linkToken) {
    tokenStore.set(linkToken);
    // This removes the token from the address bar.
    history.replaceState(null, "", object ? `#${new URLSearchParams({ object })}` : location.pathname);
  }

  if (isFirstLoad || linkToken) {
    signIn();
  }
  lookUp(object);
  if (object && !byId("look-up").contains(document.activeElement)) {
    byId("look-up").focus();
  }
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  tokenStore.set(inputById("token").value);
  const form = /** @type {HTMLFormElement} */ (event.target);
  form.reset();
  signIn();
});
byId("sign-out").addEventListener("click", () => signOut(TOKEN_HINT));
addEventListener("hashchange", () => followLink(false));
followLink(true);
