/**
 * Reports how long this page shows a property. Returns a function that ends the view.
 * @param {{api: string, propertyObjectId: string, token?: () => string | null | undefined}} options
 * @returns {() => void}
 */
export function trackView({ api, propertyObjectId, token }) {
  // The id is chosen here, so that an opening whose answer was lost can be repeated without counting twice.
  let [id, open, seconds, due, stopped] = [crypto.randomUUID(), false, 15, 0, false];
  /** @type {(method: string, path: string, body?: string, bearer?: ?string) => Promise<Response>} */
  const send = (method, path, body, bearer = token?.()) => {
    const headers = { "Content-Type": "application/json", ...(bearer && { Authorization: `Bearer ${bearer}` }) };
    return fetch(`${api}/api/user-activity/property-object-views${path}`, { method, headers, body, keepalive: true });
  };
  const beat = async (beaten = id) => {
    if (open && ![404, 409].includes((await send("PUT", `/${id}/heartbeat`)).status)) return;
    if (stopped || beaten !== id) return;
    if (open) [id, open] = [crypto.randomUUID(), false];
    const opened = await send("POST", "", JSON.stringify({ id, propertyObjectId }));
    if (opened.ok) [open, due, seconds] = [true, 0, (await opened.json()).heartbeatIntervalSeconds];
    else open = opened.status === 409;
  };
  const tick = () => {
    if (document.hidden || performance.now() < due) return;
    due = performance.now() + seconds * 1000;
    beat().catch(console.warn);
  };
  const [timer, close] = [setInterval(tick, 250), () => open && send("POST", `/${id}/close`).catch(console.warn)];
  addEventListener("pagehide", close);
  tick();
  return () => { stopped = true; clearInterval(timer); removeEventListener("pagehide", close); close(); };
}
