import { visitLink } from "../track-view.js";

const API = new URL("..", import.meta.url).href;
/** Reading it again and again notices a withdrawn link, and gets over a failure. */
const REFRESH_MS = 1000;
const TIMEOUT_MS = 5000;

/** @typedef {{ name: string, description: string | null, items: { propertyObjectId: string }[] }} PublicSelection */

/** @type {PublicSelection} */
const NO_SELECTION = { name: "A selection", description: null, items: [] };

const publicCode = new URLSearchParams(location.hash.slice(1)).get("code") ?? "";
let shownJson = "";
/** @type {Promise<void> | undefined} */
let visit;
let visitText = "";

// A browser does not load the page again for a link that differs only in its code.
addEventListener("hashchange", () => location.reload());

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {{ propertyObjectId: string }} item */
function flatItem({ propertyObjectId }) {
  const link = document.createElement("a");
  link.href = `flat#${new URLSearchParams({ object: propertyObjectId, code: publicCode })}`;
  link.textContent = `Flat ${propertyObjectId}`;
  const item = document.createElement("li");
  item.append(link);
  return item;
}

/** @param {PublicSelection} selection */
function show(selection) {
  // Drawing it again would take the keyboard's focus away.
  if (JSON.stringify(selection) === shownJson) {
    return;
  }
  shownJson = JSON.stringify(selection);
  element("name").textContent = selection.name;
  element("description").textContent = selection.description;
  element("flats").replaceChildren(...selection.items.map(flatItem));
  element("empty").hidden = selection === NO_SELECTION || selection.items.length > 0;
}

async function recordVisit() {
  const isRecorded = await visitLink({ api: API, publicCode });
  visitText = isRecorded ? "Your agent can now see that you have opened it." : "Your visit was not recorded.";
}

/** @returns {Promise<string>} What to tell the visitor. */
async function readSelection() {
  const url = `${API}api/selections/public/${encodeURIComponent(publicCode)}`;
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (response.status === 404 || !publicCode) {
    show(NO_SELECTION);
    return "This link does not work. Ask your agent for a new one.";
  }
  const body = await response.json();
  if (!response.ok) {
    return `The selection cannot be read: ${body.detail}. Trying again…`;
  }
  show(body);
  visit ??= recordVisit();
  return visitText;
}

async function refresh() {
  const text = await readSelection().catch(() => "The demo cannot be reached. Trying again…");
  if (element("status").textContent !== text) {
    element("status").textContent = text;
  }
  setTimeout(refresh, REFRESH_MS);
}

refresh();
