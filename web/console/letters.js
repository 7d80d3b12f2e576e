// This panel groups the dead letters by cause. A click on a cause lists its letters, and a click on a
// letter opens a dialog with the record.
import { getJson } from "./api.js";
import { byId, createButton, createElement, definitionList, render } from "./dom.js";
import { formatNumber } from "./format.js";
import { Panel } from "./panel.js";

/** @import { Cause } from "./api.js" */

/**
 * These are the bytes of a record's key, value or header. They are null if the record had none.
 *
 * @typedef {?{text: string, base64: string}} Bytes
 */

/**
 * @typedef {object} LetterSummary
 * @property {number} id
 * @property {string} detail
 */

const PAGE_SIZE = 10;

/** A character that cannot be seen or was not valid UTF-8, other than a space, a tab or a line break. */
const HIDDEN_CHARACTER = /(?![ \t\r\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\uFFFD]/u;
/** For each code: when to retry a letter, if ever, and when to discard it. */
const ADVICE = new Map([
  [
    "VIEW_DURATION_TOO_LONG",
    [
      "Retry it if such a long view is real. Raise PIN_VIEW_MAX_DURATION_SECONDS first.",
      "Discard it if the duration is wrong, as when a producer sends milliseconds. Have the view sent again.",
    ],
  ],
  [
    "VIEW_TIME_OUT_OF_RANGE",
    [
      "Retry it if our clock was behind, or once the view's time has passed.",
      "Discard it if the producer's clock is wrong. Have the view sent again.",
    ],
  ],
  [
    "VIEW_NEGATIVE_DURATION",
    [null, "Discard it, because no setting makes a negative duration count. Have the view sent again."],
  ],
  [
    "CRM_SELECTION_UNKNOWN_ACTION",
    ["Retry it after an upgrade that knows this action.", "Discard it if the CRM must not show this action."],
  ],
  [
    "MALFORMED_EVENT",
    [
      "Retry it after an upgrade that can read this form of event.",
      "Discard it if the producer is wrong. Have it send a corrected event.",
    ],
  ],
]);
const GENERAL_ADVICE = [
  "Retry it if our settings or code were wrong, once they are corrected.",
  "Discard it if the producer was wrong.",
];

/**
 * The cause whose letters are listed. It has the cursor of each page up to the one that is shown.
 *
 * @type {{consumer: string, code: string, cursors: string[]} | null}
 */
let listed = null;
let openedId = 0;

const dialog = /** @type {HTMLDialogElement} */ (byId("letter"));

export const lettersPanel = new Panel("letters", loadLetters);
export const letterPanel = new Panel("letter-body", loadLetter);

/**
 * @param {?Cause[]} causes
 */
export function showCauses(causes) {
  if (!causes) {
    render("causes", createElement("p.bad", "Unknown until PostgreSQL works again."));
  } else if (causes.length === 0) {
    listed = null;
    render("letters");
    render("causes", createElement("p.quiet", "None is open."));
  } else {
    render("causes", ...causes.map(causeButton));
  }
}

/**
 * @param {Cause} cause
 */
function causeButton(cause) {
  const code = createElement("code", cause.code);
  const consumer = createElement("small", ` in ${cause.consumer}`);
  return createButton(
    "button.row",
    `cause-${cause.consumer}-${cause.code}`,
    () => showLetters(cause),
    createElement("span", code, consumer),
    createElement("b.bad", formatNumber(cause.count)),
  );
}

/**
 * @param {Cause} cause
 */
function showLetters({ consumer, code }) {
  listed = { consumer, code, cursors: [""] };
  lettersPanel.reload();
}

/** @returns {Promise<Node[]>} */
async function loadLetters() {
  if (!listed) {
    return [];
  }
  const { consumer, code, cursors } = listed;
  const query = new URLSearchParams({
    consumer,
    code,
    cursor: cursors[cursors.length - 1],
    limit: String(PAGE_SIZE),
  });
  /** @type {{items: LetterSummary[], nextCursor: ?string}} */
  const { items, nextCursor } = await getJson(`ops/dead-letters?${query}`);
  if (items.length === 0 && cursors.length > 1) {
    cursors.pop();
    return loadLetters();
  }
  if (items.length === 0) {
    return [createElement("p.quiet", `No letter with ${code} is open in ${consumer} any more.`)];
  }

  const pager = createElement(
    "div.pager",
    createElement("p.quiet", `${code} in ${consumer}, page ${cursors.length}`),
  );
  if (cursors.length > 1) {
    pager.append(pageButton("Previous", cursors.slice(0, -1)));
  }
  if (nextCursor) {
    pager.append(pageButton("Next", [...cursors, nextCursor]));
  }
  return [pager, ...items.map(letterButton)];
}

/**
 * @param {string} label
 * @param {string[]} cursors Those of the page that it leads to.
 */
function pageButton(label, cursors) {
  const turnPage = () => {
    listed = listed && { ...listed, cursors };
    lettersPanel.refresh();
  };
  return createButton("button", `letters-${label.toLowerCase()}`, turnPage, label);
}

/**
 * @param {LetterSummary} letter
 */
function letterButton({ id, detail }) {
  return createButton(
    "button.row",
    `letter-${id}`,
    () => openLetter(id),
    createElement("span", detail),
    createElement("small", `#${id}`),
  );
}

/**
 * @param {number} id
 */
function openLetter(id) {
  render("letter-title", `Dead letter ${id}`);
  dialog.showModal();
  openedId = id;
  letterPanel.reload();
}

export function closeLetter() {
  dialog.close();
  render("letter-body");
}

async function loadLetter() {
  if (!dialog.open) {
    return [];
  }
  const letter = await getJson(`ops/dead-letters/${openedId}`, "state");
  const recordedAt = new Date(letter.recordedAt).toLocaleString();
  const [whenToRetry, whenToDiscard] = ADVICE.get(letter.code) ?? GENERAL_ADVICE;
  /**
   * @param {string} command
   * @param {?string} when
   */
  const advice = (command, when) =>
    letter.state === "open" && when
      ? [when, createElement("code", `pin-engagement dlq ${command} ${letter.id}`)]
      : [];
  const terms = definitionList([
    ["State", [letter.state]],
    ["Reason", [createElement("code", letter.code), letter.detail]],
    ["Retry", advice("retry", whenToRetry)],
    ["Discard", advice("discard", whenToDiscard)],
    ["Record", [createElement("code", `${letter.topic}[${letter.partition}] offset ${letter.offset}`)]],
    ["Recorded", [`${recordedAt} by ${letter.consumer}`]],
    ["Key", [bytesBlock(letter.key)]],
    ["Headers", letter.headers.map(headerBlock)],
    ["Value", [bytesBlock(letter.value)]],
  ]);
  return [terms];
}

/**
 * @param {Bytes} bytes
 */
function bytesBlock(bytes) {
  if (!bytes) {
    return createElement("small", "none");
  }
  const block = createElement("pre", readableText(bytes));
  // The block can take the focus, so that a user can scroll a long value with the keyboard.
  block.tabIndex = 0;
  return block;
}

/**
 * Ordinary text keeps its line breaks. Anything else is shown with the service's escapes.
 *
 * @param {NonNullable<Bytes>} bytes
 */
function readableText({ text, base64 }) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const decoded = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  return HIDDEN_CHARACTER.test(decoded) ? text : decoded;
}

/**
 * @param {{name: Bytes, value: Bytes}} header
 */
function headerBlock({ name, value }) {
  return createElement("pre", `${name?.text}: ${value?.text ?? ""}`);
}
