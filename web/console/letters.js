// Dead letters: by cause, then one cause's letters, then one letter's bytes.
import { get } from "./api.js";
import { byId, definitions, figure, fill, h, rowButton, show } from "./dom.js";

const LISTED = 10;

/** @param {?import("./api.js").Cause[]} causes */
export function showCauses(causes) {
  if (!causes?.length) {
    show("letters");
    return show("causes", causes ? h("p.quiet", "None is open.") : h("p.bad", "Unknown while PostgreSQL is away."));
  }
  const buttons = causes.map((cause) => {
    const name = h("span", h("code", cause.code), h("small", ` in ${cause.consumer}`));
    return rowButton(`cause-${cause.consumer}-${cause.code}`, () => list(cause), name, h("b.bad", figure(cause.count)));
  });
  show("causes", ...buttons);
}

/** @param {import("./api.js").Cause} cause */
function list({ consumer, code }) {
  show("letters", h("p.quiet", "Loading…"));
  return fill("letters", async () => {
    /** @type {{items: {id: number, detail: string}[], nextCursor: ?string}} */
    const page = await get(`ops/dead-letters?${new URLSearchParams({ consumer, code, limit: `${LISTED}` })}`);
    const title = page.nextCursor ? `The oldest ${LISTED}; dlq list has them all` : `${code} in ${consumer}`;
    const buttons = page.items.map(({ id, detail }) => rowButton(`letter-${id}`, () => open(id), h("span", detail), h("small", `#${id}`)));
    return [h("p.quiet", page.items.length ? title : "They have been dealt with."), ...buttons];
  });
}

/** @typedef {?{text: string}} Bytes */

/** @param {number} id */
function open(id) {
  show("letter-title", `Dead letter ${id}`);
  show("letter-body", h("p.quiet", "Loading…"));
  /** @type {HTMLDialogElement} */ (byId("letter")).showModal();
  return fill("letter-body", async () => {
    const letter = await get(`ops/dead-letters/${id}`);
    const bytes = (/** @type {Bytes} */ it) => (it ? Object.assign(h("pre", it.text), { tabIndex: 0 }) : h("small", "none"));
    const header = (/** @type {{name: Bytes, value: Bytes}} */ it) => h("pre", `${it.name?.text}: ${it.value?.text ?? ""}`);
    const terms = definitions([
      ["Reason", [h("code", letter.code), letter.detail]],
      ["Record", [h("code", `${letter.topic}[${letter.partition}] offset ${letter.offset}`)]],
      ["Recorded", [`${new Date(letter.recordedAt).toLocaleString()} by ${letter.consumer}; ${letter.state}`]],
      ["Key", [bytes(letter.key)]],
      ["Headers", letter.headers.map(header)],
      ["Value", [bytes(letter.value)]],
      ["Ways out", ["retry", "discard"].map((way) => h("code", `pin-engagement dlq ${way} ${id}`))],
    ]);
    return [terms];
  });
}
