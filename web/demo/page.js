import { trackView } from "../track-view.js";

/** The demo's made-up traffic never visits this object. */
const PROPERTY_OBJECT_ID = "0000f1a7-0000-4000-8000-000000000001";
const API = new URL("..", import.meta.url).href;
const STATS_URL = `${API}api/internal/user-activity/property-objects/view-stats?ids=${PROPERTY_OBJECT_ID}`;
const REFRESH_MS = 500;

const token = new URLSearchParams(location.hash.slice(1)).get("token");
const button = /** @type {HTMLButtonElement} */ (document.getElementById("visit"));
const counter = /** @type {HTMLElement} */ (document.getElementById("counter"));

const consoleLink = /** @type {HTMLAnchorElement} */ (document.getElementById("console"));
consoleLink.href = `console#${new URLSearchParams({ token: token ?? "", object: PROPERTY_OBJECT_ID })}`;

// A browser does not load the page again for a link that differs only in its token.
addEventListener("hashchange", () => location.reload());

function startVisit() {
  return trackView({ api: API, propertyObjectId: PROPERTY_OBJECT_ID, token: () => token });
}

/** @type {(() => void) | null} */
let endVisit = startVisit();

button.addEventListener("click", (event) => {
  // The second click of a double click would undo the first.
  if (event.detail > 1) {
    return;
  }
  if (endVisit) {
    endVisit();
    endVisit = null;
  } else {
    endVisit = startVisit();
  }
  button.textContent = endVisit ? "End my visit" : "Visit again";
});

async function readCounter() {
  const response = await fetch(STATS_URL, { headers: { Authorization: `Bearer ${token}` } });
  if (response.status === 401 || response.status === 403) {
    return "The counter cannot be read. Open the link that the demo printed, with its token.";
  }
  if (!response.ok) {
    return `The counter cannot be read: ${(await response.json()).detail}.`;
  }
  const [{ viewsCount, totalDurationSeconds }] = (await response.json()).items;
  return `Visits counted: ${viewsCount}. Time seen: ${totalDurationSeconds} s.`;
}

setInterval(async () => {
  const text = await readCounter().catch(() => "The demo cannot be reached. Trying again…");
  if (counter.textContent !== text) {
    counter.textContent = text;
  }
}, REFRESH_MS);
