import { trackView } from "../track-view.js";

const API = new URL("..", import.meta.url).href;

const parameters = new URLSearchParams(location.hash.slice(1));
const propertyObjectId = parameters.get("object") ?? "";

// A browser does not load the page again for a link that differs only in its flat.
addEventListener("hashchange", () => location.reload());

const objectId = /** @type {HTMLElement} */ (document.getElementById("object"));
objectId.textContent = propertyObjectId;
const backLink = /** @type {HTMLAnchorElement} */ (document.getElementById("back"));
backLink.href = `selection#${new URLSearchParams({ code: parameters.get("code") ?? "" })}`;

trackView({ api: API, propertyObjectId });
