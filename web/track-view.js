/**
 * Reports how long this page shows a property. Returns a function that ends the view.
 * @param {{api: string, propertyObjectId: string, token?: () => string | Promise<string>}} options
 * @returns {() => void}
 */
export function trackView({ api, propertyObjectId, token }) {
  let [id, seconds, stopped] = ["", 15, false];
  /** @type {(method: string, path: string, body?: string) => Promise<Response>} */
  const send = async (method, path, body) => {
    const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${await token()}` }) };
    return fetch(`${api}/api/user-activity/property-object-views${path}`, { method, headers, body, keepalive: true });
  };
  const beat = async () => {
    if (id && ![404, 409].includes((await send("PUT", `/${id}/heartbeat`)).status)) return;
    const opened = await send("POST", "", JSON.stringify({ propertyObjectId }));
    if (opened.ok) ({ id, heartbeatIntervalSeconds: seconds } = await opened.json());
  };
  const tick = async () => {
    if (!stopped && !document.hidden) await beat().catch(console.warn);
    if (!stopped) setTimeout(tick, seconds * 1000);
  };
  const close = () => id && send("POST", `/${id}/close`).catch(console.warn);
  addEventListener("pagehide", close);
  tick();
  return () => { stopped = true; removeEventListener("pagehide", close); close(); };
}
