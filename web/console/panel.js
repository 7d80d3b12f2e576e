// A panel is a part of the page that loads its own data, so that a slow one holds up no other.
import { ApiError } from "./api.js";
import { createElement, render } from "./dom.js";

/** @import { Child } from "./dom.js" */

const FORBIDDEN = 403;
const SERVER_ERROR = 500;
const ROLE_DISABLED = 501;

export class Panel {
  /** Whether the latest request has succeeded. */
  hasLoaded = false;
  #id;
  #load;
  /** Only the latest request may draw. An earlier one may be about a choice that the user has changed since. */
  #latestRequest = 0;

  /**
   * Why the service could not fill a panel, by the id of that panel.
   *
   * @type {Map<string, string>}
   */
  static failures = new Map();

  /** It is called instead of showing the error when the token lacks a permission. */
  static onForbidden = (/** @type {ApiError} */ error) => console.warn(error);

  /**
   * @param {string} id The element that it fills.
   * @param {() => Promise<Child[]>} load
   */
  constructor(id, load) {
    this.#id = id;
    this.#load = load;
  }

  /** Shows what `load` returns, or the reason why it failed. */
  async refresh() {
    this.#latestRequest += 1;
    const request = this.#latestRequest;
    const result = await this.#load().catch((/** @type {Error} */ error) => error);
    if (request !== this.#latestRequest) {
      return;
    }
    this.hasLoaded = !(result instanceof Error);
    Panel.failures.delete(this.#id);
    const isRefusal =
      result instanceof ApiError && (result.status < SERVER_ERROR || result.status === ROLE_DISABLED);
    if (result instanceof Error && !isRefusal) {
      Panel.failures.set(this.#id, result.message);
    }
    if (result instanceof ApiError && result.status === FORBIDDEN) {
      Panel.onForbidden(result);
    } else if (result instanceof ApiError && result.status === ROLE_DISABLED) {
      render(this.#id, createElement("p.quiet", `Not shown, because ${result.message}.`));
    } else if (result instanceof Error) {
      render(this.#id, createElement("p.bad", `Not available: ${result.message}.`));
    } else {
      render(this.#id, ...result);
    }
  }

  /** Like `refresh`, after the user has chosen something else to show. */
  reload() {
    render(this.#id, createElement("p.quiet", "Loading…"));
    return this.refresh();
  }
}

/**
 * Runs `work` again and again, with a pause after each run.
 *
 * @param {() => Promise<unknown>} work
 * @param {number | (() => number)} pauseMs
 * @param {AbortSignal} signal
 */
export async function repeat(work, pauseMs, signal) {
  while (!signal.aborted) {
    await work().catch(reportError);
    await pause(typeof pauseMs === "number" ? pauseMs : pauseMs());
  }
}

/**
 * @param {number} milliseconds
 */
export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
