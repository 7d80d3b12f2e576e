/**
 * Tells pin-engagement how long a visitor looks at a property.
 *
 * `trackView` measures the time during which the page is visible and the visitor is active. A `View` delivers that
 * time to the service. Every report carries the view's total, so a report that fails or comes late loses nothing.
 */

const VIEWS_PATH = "/api/user-activity/property-object-views";
const DEFAULT_IDLE_SECONDS = 300;
/** The service sends its own interval when it opens a view. */
const DEFAULT_HEARTBEAT_MS = 15_000;
const TICK_MS = 250;
/** If this much time passes between two ticks, the computer was asleep. */
const SLEEP_MS = 3000;
const REQUEST_TIMEOUT_MS = 10_000;
const FIRST_RETRY_MS = 1000;
const MAX_ATTEMPTS = 12;
const INPUT_EVENTS = ["keydown", "pointerdown", "pointermove", "touchmove", "wheel"];

/**
 * @typedef {string | null | undefined} Token
 *
 * @typedef {object} Options
 * @property {string} api The base URL of the service, such as "https://api.example.com".
 * @property {string} propertyObjectId
 * @property {() => Token | Promise<Token>} [token] Gives the user's current token, or nothing for a visitor who has
 *   not signed in. It is called before each request.
 * @property {string} [sessionId] A UUID that tells one anonymous visitor from another.
 * @property {number} [idleSeconds] Counting stops after this time without input. The default is five minutes.
 */

/**
 * Starts to track the visit of this page.
 *
 * @param {Options} options
 * @returns {() => void} A function that ends the view and stops the tracking.
 */
export function trackView(options) {
  const idleMs = (options.idleSeconds ?? DEFAULT_IDLE_SECONDS) * 1000;
  const listeners = new AbortController();
  /** @type {View | null} */
  let view = null;
  let isEngaged = false;
  let hasLeftPage = false;
  let lastInputAt = performance.now();
  let lastTickAt = performance.now();
  let lastTickDate = Date.now();

  /** Adds the time since the last call to the view, and returns whether the computer has slept instead. */
  function countTime() {
    const elapsedMs = performance.now() - lastTickAt;
    // During sleep, the monotonic clock goes on in some systems and stands still in others.
    const hasSlept = Math.max(elapsedMs, Date.now() - lastTickDate) > SLEEP_MS;
    if (view && isEngaged && elapsedMs <= SLEEP_MS) {
      view.engagedMs += elapsedMs;
    }
    lastTickAt += elapsedMs;
    lastTickDate = Date.now();
    return hasSlept;
  }

  function tick() {
    const hasSlept = countTime();
    if (view?.state === "refused") {
      stop();
      return;
    }
    const wasEngaged = isEngaged;
    // A prerendered page and a tab that was opened in the background are hidden too.
    isEngaged = !document.hidden && !hasLeftPage && performance.now() - lastInputAt < idleMs;

    if (!isEngaged) {
      if (wasEngaged) {
        view?.reportAtOnce();
      }
    } else if (!view || view.state === "ended") {
      view = new View(options);
      view.report();
    } else if (!wasEngaged || hasSlept || view.isHeartbeatDue()) {
      // After a break the service may have ended the view. Its answer tells us, and the next tick opens a new one.
      view.report();
    }
  }

  function noteInput() {
    lastInputAt = performance.now();
    if (!isEngaged) {
      tick();
    }
  }

  function closeView() {
    countTime();
    view?.close();
    view = null;
  }

  function stop() {
    clearInterval(timer);
    listeners.abort();
    closeView();
  }

  function onVisibilityChange() {
    lastInputAt = performance.now();
    tick();
  }

  function onPageHide() {
    hasLeftPage = true;
    closeView();
  }

  /** A page that returns from the back/forward cache goes on in a new view. */
  function onPageShow() {
    hasLeftPage = false;
    onVisibilityChange();
  }

  const { signal } = listeners;
  for (const type of INPUT_EVENTS) {
    addEventListener(type, noteInput, { capture: true, passive: true, signal });
  }
  // Without `capture`, this ignores a carousel that scrolls by itself.
  addEventListener("scroll", noteInput, { passive: true, signal });
  document.addEventListener("visibilitychange", onVisibilityChange, { signal });
  addEventListener("pagehide", onPageHide, { signal });
  addEventListener("pageshow", onPageShow, { signal });
  const timer = setInterval(tick, TICK_MS);
  tick();
  return stop;
}

/** One view on the service. It opens itself, and repeats a call that has failed. */
class View {
  engagedMs = 0;
  /**
   * "ended" means that this view takes no more time, and "refused" that no other view would be accepted either.
   *
   * @type {"new" | "open" | "ended" | "refused"}
   */
  state = "new";

  #options;
  /** The page chooses the id, so that repeating an opening cannot make a second view. */
  #id = timeOrderedUuid();
  /** @type {Token} */
  #lastToken;
  #heartbeatMs = DEFAULT_HEARTBEAT_MS;
  #lastReportAt = 0;
  #isClosing = false;
  #isSending = false;
  #needsReport = false;

  /** @param {Options} options */
  constructor(options) {
    this.#options = options;
  }

  isHeartbeatDue() {
    return performance.now() - this.#lastReportAt >= this.#heartbeatMs;
  }

  /** Sends the engaged time. If an earlier call is running or waits for its retry, that one takes it along. */
  report() {
    this.#lastReportAt = performance.now();
    this.#needsReport = true;
    if (!this.#isSending) {
      this.#isSending = true;
      this.#sendUntilReported().finally(() => (this.#isSending = false));
    }
  }

  /** This may be the page's last moment, so it waits neither for a token, an earlier call nor `Retry-After`. */
  async reportAtOnce() {
    const mayHaveOpened = this.state === "open" || (this.state === "new" && this.#isClosing);
    const response = mayHaveOpened ? await this.#sendTime(this.#tokenAtHand()).catch(() => null) : null;
    if (!response?.ok) {
      await pause(retryAfterMs(response));
      this.report();
    } else if (this.#isClosing) {
      this.state = "ended";
    }
  }

  close() {
    this.#isClosing = true;
    this.reportAtOnce();
  }

  #isActive() {
    return this.state === "new" || this.state === "open";
  }

  async #sendUntilReported() {
    let failures = 0;
    while (this.#needsReport && this.#isActive() && failures < MAX_ATTEMPTS) {
      this.#needsReport = false;
      const failure = await this.#sendNext().catch((error) => {
        console.warn("track-view:", error);
        return { retryAfterMs: 0 };
      });
      if (failure) {
        this.#needsReport = true;
        const backoffMs = Math.min(FIRST_RETRY_MS * 2 ** failures, this.#heartbeatMs);
        failures += 1;
        await pause(Math.max(failure.retryAfterMs, backoffMs));
      }
    }
  }

  /**
   * Opens the view or reports its time.
   *
   * @returns {Promise<{ retryAfterMs: number } | null>} It is null unless the call must be repeated.
   */
  async #sendNext() {
    const token = await this.#options.token?.();
    this.#lastToken = token;
    const isOpening = this.state === "new";
    const wasClosing = this.#isClosing;
    const response = await (isOpening ? this.#sendOpening(token) : this.#sendTime(token));
    const body = await response.json().catch(() => ({}));

    if (body.code === "CRAWLER" || response.status === 400) {
      console.warn("track-view:", body.detail);
      this.state = "refused";
    } else if (["VIEW_CLOSED", "VIEW_NOT_FOUND", "ID_TAKEN"].includes(body.code)) {
      this.state = "ended";
    } else if (!response.ok) {
      // This includes 401, because the next token may be a fresh one.
      return { retryAfterMs: retryAfterMs(response) };
    } else if (isOpening && this.state === "new") {
      this.state = "open";
      this.#heartbeatMs = body.heartbeatIntervalSeconds * 1000 || DEFAULT_HEARTBEAT_MS;
    } else if (wasClosing) {
      this.state = "ended";
    }
    return null;
  }

  /** A token function that is asynchronous cannot be awaited while the page goes away. */
  #tokenAtHand() {
    try {
      const token = this.#options.token?.();
      if (typeof token !== "object" || token === null) {
        return token;
      }
      token.catch(console.warn);
    } catch (error) {
      console.warn("track-view:", error);
    }
    return this.#lastToken;
  }

  /** @param {Token} token */
  #sendOpening(token) {
    const { propertyObjectId, sessionId } = this.#options;
    return this.#fetch("POST", "", token, JSON.stringify({ id: this.#id, propertyObjectId, sessionId }));
  }

  /** @param {Token} token */
  #sendTime(token) {
    const query = `?engagedSeconds=${(this.engagedMs / 1000).toFixed(3)}`;
    return this.#isClosing
      ? this.#fetch("POST", `/${this.#id}/close${query}`, token)
      : this.#fetch("PUT", `/${this.#id}/heartbeat${query}`, token);
  }

  /**
   * @param {string} method
   * @param {string} path
   * @param {Token} token
   * @param {string} [body]
   */
  #fetch(method, path, token, body) {
    const headers = new Headers();
    if (token) {
      headers.set("Authorization", `Bearer ${token}`);
    }
    if (body) {
      headers.set("Content-Type", "application/json");
    }
    const url = this.#options.api.replace(/\/$/, "") + VIEWS_PATH + path;
    // With `keepalive`, the browser finishes the request even if the visitor leaves the page.
    return fetch(url, {
      method,
      headers,
      body,
      keepalive: true,
      signal: AbortSignal.timeout?.(REQUEST_TIMEOUT_MS),
    });
  }
}

/**
 * `Retry-After` is a number of seconds or a date.
 *
 * @param {Response | null} response
 */
function retryAfterMs(response) {
  const value = response?.headers.get("Retry-After") ?? "0";
  return (/^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now()) || 0;
}

/** @param {number} milliseconds */
function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** A UUID of version 7. Ids that grow with time keep the service's indexes fast. It also works without HTTPS. */
function timeOrderedUuid() {
  const bytes = crypto.getRandomValues(new Uint8Array(10));
  bytes[0] = 0x70 | (bytes[0] & 0x0f);
  bytes[2] = 0x80 | (bytes[2] & 0x3f);
  const time = Date.now().toString(16).padStart(12, "0");
  const random = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return (time + random).replace(/(.{8})(.{4})(.{4})(.{4})(.{12})/, "$1-$2-$3-$4-$5");
}
