// This module builds elements and draws them. A string always becomes a text node and is never
// parsed as HTML, so data from the API cannot inject markup.

import morphdom from "./vendor/morphdom.js";

/** @typedef {Node | string} Child */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const HANDLERS = /** @type {const} */ (["onclick", "oninput", "onpointerdown", "onpointermove"]);

/**
 * @param {string} selector A tag name with optional classes, such as "p" or "p.quiet".
 * @param {Child[]} children
 */
export function createElement(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children);
  return element;
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Node[]} children
 */
export function createSvg(tag, attributes, ...children) {
  const element = document.createElementNS(SVG_NAMESPACE, tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, String(value));
  }
  element.append(...children);
  return element;
}

/**
 * @param {string} id
 */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * @param {string} id
 */
export function inputById(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} selector
 * @param {string} id With it, `render` finds the same button again.
 * @param {() => unknown} onClick
 * @param {Child[]} children
 */
export function createButton(selector, id, onClick, ...children) {
  const button = createElement(selector, ...children);
  button.id = id;
  button.onclick = onClick;
  return button;
}

/**
 * Makes an element's children look like these. It changes only what differs, so a refresh takes away
 * neither the focus, nor selected text, nor the target of a click.
 *
 * @param {string} id
 * @param {Child[]} children
 */
export function render(id, ...children) {
  const shown = byId(id);
  const wanted = /** @type {HTMLElement} */ (shown.cloneNode());
  wanted.append(...children);

  const focused = /** @type {HTMLElement} */ (document.activeElement);
  const usesKeyboard = focused.matches(":focus-visible");
  morph(shown, wanted);
  // An element loses the focus when it is moved. If it is gone, the Tab key must go on from this part of the page.
  if (document.activeElement !== focused) {
    shown.tabIndex = -1;
    (focused.isConnected ? focused : shown).focus({ preventScroll: !usesKeyboard });
  }
}

/**
 * @param {Element} shown
 * @param {Element} wanted
 */
function morph(shown, wanted) {
  morphdom(shown, wanted, { childrenOnly: true, onBeforeElUpdated: prepareUpdate });
}

/**
 * Returns whether morphdom should update the element.
 *
 * @param {HTMLElement} shown
 * @param {HTMLElement} wanted
 */
function prepareUpdate(shown, wanted) {
  Object.assign(shown, Object.fromEntries(HANDLERS.map((name) => [name, wanted[name]])));
  if (shown.tagName !== "TBODY" || !isInUse(shown)) {
    return true;
  }

  // Rows must not move or vanish while somebody is about to use one. Only their figures change.
  shown.classList.add("held");
  for (const row of shown.children) {
    const wantedRow = [...wanted.children].find(({ id }) => id === row.id);
    if (wantedRow) {
      morph(row, wantedRow);
    }
  }
  return false;
}

/**
 * @param {HTMLElement} element
 */
function isInUse(element) {
  const selection = getSelection();
  const hasSelectedText = selection && !selection.isCollapsed && selection.containsNode(element, true);
  // On a touch screen, the element that was touched last stays in the state `:hover`.
  const isPointedAt = element.matches(matchMedia("(hover: none)").matches ? ":active" : ":hover");
  return hasSelectedText || isPointedAt || element.contains(document.activeElement);
}

/**
 * @param {[string, Child[]][]} terms Each term comes with its values. A term without values is left out.
 */
export function definitionList(terms) {
  const list = createElement("dl");
  for (const [term, values] of terms) {
    if (values.length > 0) {
      list.append(createElement("dt", term));
    }
    for (const value of values) {
      list.append(createElement("dd", value));
    }
  }
  return list;
}
