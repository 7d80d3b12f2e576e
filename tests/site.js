// A site's own script. The query says what it does before and around the call that the manual shows.
const query = new URLSearchParams(location.search);
if (query.has("patched")) {
  Object.prototype.toJSON = () => "patched";
  Object.prototype.extra = () => {};
  Array.from = (items) => [].slice.call(items);
  Object.defineProperty(window, "localStorage", {
    get() {
      throw new Error("blocked");
    },
  });
}
const api = query.get("api");
const { trackView, endSession, visitLink } = await import(`${api}/track-view.js`);

window.accessToken = query.get("token");
const token = async () => window.accessToken;
const sessionId = query.get("session") === "null" ? null : (query.get("session") ?? undefined);
window.start = () => trackView({ api, propertyObjectId: query.get("object"), token, sessionId });
window.signOut = () => endSession({ api, token }).then(() => (window.accessToken = null));
window.visitLink = (publicCode) => visitLink({ api, publicCode, token });
window.stopTracking = window.start();
window.startedAt = performance.now();
