import { visitLink } from "../track-view.js";

const API = new URL("..", import.meta.url).href;

const publicCode = new URLSearchParams(location.hash.slice(1)).get("code") ?? "";

// A browser does not load the page again for a link that differs only in its code.
addEventListener("hashchange", () => location.reload());

/** @param {string} id */
function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @returns {Promise<string>} What to tell the visitor. */
async function openSelection() {
  const response = await fetch(`${API}api/selections/public/${encodeURIComponent(publicCode)}`);
  if (response.status === 404) {
    return "This link does not work. Ask your agent for a new one.";
  }
  const body = await response.json();
  if (!response.ok) {
    return `The selection cannot be read: ${body.detail}.`;
  }

  element("name").textContent = body.name;
  element("description").textContent = body.description;
  for (const { propertyObjectId } of body.items) {
    const flat = document.createElement("li");
    flat.textContent = `Flat ${propertyObjectId}`;
    element("flats").append(flat);
  }
  const isRecorded = await visitLink({ api: API, publicCode });
  return isRecorded ? "Your agent can now see that you have opened it." : "Your visit was not recorded.";
}

element("status").textContent = await openSelection().catch(() => "The demo has stopped.");
