// Every event, published or rejected, with the reasons.
import { get } from "./api.js";
import { definitions, fill, h } from "./dom.js";

/**
 * @param {{name: string, topic: string, published: boolean, operations: string[], consumers: {context: string}[],
 *   reasons: string[], revisit: ?string, notes: string[]}} event
 */
function entry({ name, topic, published, operations, consumers, reasons, revisit, notes }) {
  const fate = published ? h("small", `read by ${consumers.map((it) => it.context).join(" and ")}`) : h("span.pill.bad", "rejected");
  const terms = definitions([
    ["Topic", published ? [h("code", topic)] : []],
    ["Made by", operations.map((operation) => h("code", operation))],
    [published ? "Why" : "Why not", reasons],
    ["Revisit", revisit ? [revisit] : []],
    ["Notes", notes],
  ]);
  return Object.assign(h("details", h("summary", h("b", name), fate), terms), { open: !published });
}

let shown = false;

export async function showCatalogue() {
  shown ||= await fill("catalogue", async () => (await get("ops/events")).items.map(entry));
}
