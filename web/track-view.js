/**
 * Tells pin-engagement how long a visitor looks at a property, and that they have opened the link of a selection.
 *
 * A tracker measures the time during which the page is visible and the visitor is active. A `View` delivers that time
 * to the service. Every report carries the view's total, so a report that fails or comes late loses nothing.
 *
 * The script runs among other people's code. So it avoids `JSON.stringify` and `Array.from`, which old libraries break.
 */

const API_PATH = "/api/user-activity";
const DEFAULT_IDLE_SECONDS = 300;
/** The service sends its own interval when it opens a view. */
const DEFAULT_HEARTBEAT_MS = 15_000;
/** A page that was shown for less than this is no view. */
const MIN_VIEW_MS = 1000;
const TICK_MS = 250;
/** If this much time passes between two ticks, the computer was asleep. */
const SLEEP_MS = 3000;
/** This often, an anonymous view looks whether the visitor has signed in. */
const SIGN_IN_CHECK_MS = 2000;
/** Without input, a link's page must be shown for this long. A mail scanner leaves sooner. */
const MIN_VISIT_MS = 3000;
/** A browser keeps `userActivation.isActive` for up to this long after a click, a tap or a key. */
const USER_ACTIVATION_MS = 5000;
const SLOW_MS = 300;
const REQUEST_TIMEOUT_MS = 10_000;
const FIRST_RETRY_MS = 1000;
const MAX_ATTEMPTS = 12;
const INPUT_EVENTS = ["keydown", "pointerdown", "pointermove", "touchmove", "wheel"];
const SESSION_KEY = "pin-engagement-session";
// INV-SES-003
const SESSION_PAUSE_MS = 30 * 60_000;
const SESSION_LENGTH_MS = 24 * 60 * 60_000;

/**
 * @typedef {string | null | undefined} Token
 *
 * @typedef {object} Connection
 * @property {string} api The base URL of the service, such as "https://api.example.com".
 * @property {() => Token | Promise<Token>} [token] Gives the user's current token, or nothing for a visitor who has
 *   not signed in. It is called before each request.
 * @property {string | null} [sessionId] Your own id for the visitor's session. By default the script keeps one in
 *   `localStorage`. With `null` it stores nothing, and sends no session.
 *
 * @typedef {object} Subject
 * @property {string} propertyObjectId
 * @property {number} [idleSeconds] Counting stops after this time without input. The default is five minutes.
 *
 * @typedef {Connection & Subject} Options
 * @typedef {{ stop: () => void, closeView: () => Promise<void> | undefined }} Tracker
 */

/**
 * @typedef {object} PageState
 * @property {Map<string, Tracker & { callers: Options[] }>} trackers
 * @property {Map<string, Promise<boolean>>} linkVisits The visit of each link in each session.
 * @property {string | null} session
 */

const PAGE_STATE = Symbol.for("pin-engagement");
const globals = /** @type {{ [PAGE_STATE]?: PageState }} */ (globalThis);
/** Every copy of this module on the page shares it. */
const page = (globals[PAGE_STATE] ??= { trackers: new Map(), linkVisits: new Map(), session: null });
/** @type {Map<string, () => void>} For each link, the function that stops waiting for the visitor's return. */
const returnWatchers = new Map();

/**
 * Starts to track the visit of this page. Callers that name the same object share one view.
 *
 * @param {Options} options
 * @returns {() => void} A function that stops the tracking. The view ends when its last caller has stopped.
 */
export function trackView(options) {
  const key = `${options.api} ${options.propertyObjectId}`.toLowerCase();
  const own = { ...options };
  const callers = page.trackers.get(key)?.callers ?? [];
  callers.push(own);
  const tracker = page.trackers.get(key) ?? { callers, ...startTracker(callers) };
  page.trackers.set(key, tracker);
  return () => {
    const index = callers.indexOf(own);
    if (index < 0) {
      return;
    }
    if (callers.length === 1) {
      tracker.stop();
      page.trackers.delete(key);
    }
    callers.splice(index, 1);
  };
}

/**
 * Records a visit through the public link of a selection, at the first sign of a person. It needs no token. Give one
 * if there is one, so that the owner's own visits do not count. A page visits a link once in each session, so a
 * visitor who returns to it the next day makes a new visit.
 *
 * @param {Connection & { publicCode: string }} options
 * @returns {Promise<boolean>} Whether the service has accepted the visit. It never fails.
 */
export function visitLink(options) {
  const link = `${options.api} ${options.publicCode}`;
  const address = location.href;
  let wasSignedIn = false;

  async function visitOnceInSession() {
    // The owner's tab may stay open after a sign-out. Without the token, it would be taken for the investor's.
    const needsToken = wasSignedIn;
    const token = await askForToken(options);
    wasSignedIn ||= Boolean(token);
    if (needsToken && !token) {
      return false;
    }
    const sessionId = currentSession(options, token);
    const key = `${link} ${sessionId}`;
    const visit = page.linkVisits.get(key) ?? sendLinkVisit(options, { token, sessionId, needsToken });
    page.linkVisits.set(key, visit);
    return visit;
  }

  returnWatchers.get(link)?.();
  const stopWatching = onSignOfPerson(() => {
    // A single-page application may have gone on to another page.
    if (location.href === address || location.href.includes(options.publicCode)) {
      visitOnceInSession();
    }
  });
  returnWatchers.set(link, stopWatching);

  return new Promise((resolve) => {
    const stopWaiting = onSignOfPerson(() => {
      stopWaiting();
      resolve(visitOnceInSession());
    });
  });
}

/**
 * @param {Connection & { publicCode: string }} options
 * @param {{ token: Token, sessionId: string | null, needsToken: boolean }} visitor
 */
async function sendLinkVisit(options, { token, sessionId, needsToken }) {
  const path = `/selection-links/${encodeURIComponent(options.publicCode)}/visits`;
  const visit = { id: timeOrderedUuid(), sessionId };
  for (let failures = 0; failures < MAX_ATTEMPTS; failures += 1) {
    const response = await send(options, "POST", path, token, visit).catch(warn);
    if (response?.status === 401 && token) {
      // The page may be renewing it. Without a token, the owner's own visit would count.
      await pause(SIGN_IN_CHECK_MS);
      const renewed = await askForToken(options);
      token = renewed === token ? null : renewed;
      if (needsToken && !token) {
        return false;
      }
    } else if (response && response.status !== 429 && response.status < 500) {
      return response.ok;
    } else {
      const backoffMs = Math.min(FIRST_RETRY_MS * 2 ** failures, DEFAULT_HEARTBEAT_MS);
      await pause(Math.max(response ? retryAfterMs(response) : 0, backoffMs));
    }
  }
  return false;
}

/**
 * Calls `listener` at input, and each time that the page has been on the screen for three seconds.
 *
 * @param {() => void} listener Continuous input calls it only now and then.
 * @returns {() => void} A function that stops it.
 */
function onSignOfPerson(listener) {
  let lastCallAt = -Infinity;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  /** @param {Event} event */
  function onInput(event) {
    // A script can make events too, and it can scroll.
    const isFromPerson = event.isTrusted && event.type !== "scroll";
    if (isFromPerson && performance.now() - lastCallAt >= SIGN_IN_CHECK_MS) {
      lastCallAt = performance.now();
      listener();
    }
  }

  function restartTimer() {
    clearTimeout(timer);
    lastCallAt = -Infinity;
    if (watcher.isOnScreen()) {
      timer = setTimeout(listener, MIN_VISIT_MS);
    }
  }

  const watcher = watchPage(onInput, restartTimer);
  restartTimer();
  return () => {
    clearTimeout(timer);
    watcher.stop();
  };
}

/**
 * Listens to the visitor's input, and knows whether the page is on the screen.
 *
 * @param {(event: Event) => void} onInput
 * @param {(event?: Event) => void} onVisibilityChange
 */
function watchPage(onInput, onVisibilityChange) {
  let hasLeftPage = false;
  const frame = window.top === window ? null : watchFrame(onVisibilityChange);

  /** @param {Event} event A page that was left may return from the back/forward cache. */
  function onPageTransition(event) {
    hasLeftPage = event.type === "pagehide";
    onVisibilityChange(event);
  }

  const listeners = [
    ...INPUT_EVENTS.map((type) => ({ target: window, type, listener: onInput, capture: true })),
    // Without `capture`, this ignores a carousel that scrolls by itself.
    { target: window, type: "scroll", listener: onInput, capture: false },
    { target: document, type: "visibilitychange", listener: onVisibilityChange, capture: false },
    { target: window, type: "pagehide", listener: onPageTransition, capture: false },
    { target: window, type: "pageshow", listener: onPageTransition, capture: false },
  ];
  for (const { target, type, listener, capture } of listeners) {
    target.addEventListener(type, listener, { capture, passive: true });
  }
  return {
    // A prerendered page and a tab that was opened in the background are hidden too.
    isOnScreen: () => !document.hidden && !hasLeftPage && (frame?.isOnScreen() ?? true),
    stop() {
      frame?.stop();
      listeners.forEach(({ target, type, listener, capture }) =>
        target.removeEventListener(type, listener, capture),
      );
    },
  };
}

/**
 * `document.hidden` is about the whole tab. This tells whether any part of the iframe that we run in is in view.
 *
 * @param {() => void} onChange
 */
function watchFrame(onChange) {
  // The document's own box may be empty, or scrolled out of the frame. This element always fills the frame.
  const viewport = document.createElement("div");
  viewport.style.cssText =
    "position: fixed; display: block; top: 0; left: 0; width: 100%; height: 100%; visibility: hidden";
  document.documentElement.append(viewport);

  let isIntersecting = false;
  let isInView = false;
  function update() {
    const wasInView = isInView;
    isInView = isIntersecting && innerWidth > 1 && innerHeight > 1;
    if (isInView !== wasInView) {
      onChange();
    }
  }

  const observer = new IntersectionObserver((entries) => {
    isIntersecting = entries[entries.length - 1].isIntersecting;
    update();
  });
  observer.observe(viewport);
  addEventListener("resize", update);
  return {
    isOnScreen() {
      // A framework that renders the whole document removes the elements that it does not know.
      if (!viewport.isConnected) {
        document.documentElement.append(viewport);
      }
      return isInView;
    },
    stop() {
      removeEventListener("resize", update);
      observer.disconnect();
      viewport.remove();
    },
  };
}

/**
 * Ends the visitor's session and its open views. Call it when the user signs out, while the token is still there.
 *
 * @param {Connection} options
 * @returns {Promise<void>} It never fails, and waits for at most a few seconds.
 */
export async function endSession(options) {
  const token = askForToken(options);
  const session = options.sessionId === undefined ? readSession()?.id : currentSession(options, null);
  if (options.sessionId === undefined) {
    writeSession(null);
  }
  /** @type {unknown[]} */
  const closings = [];
  page.trackers.forEach((tracker) => closings.push(tracker.closeView()));
  // This page's views go first, because the service would end them without their last seconds.
  await Promise.race([Promise.all(closings), pause(SLEEP_MS)]);
  if (session) {
    const closing = token.then((value) => send(options, "POST", `/sessions/${session}/close`, value, {}));
    await Promise.race([closing.catch(warn), pause(SLEEP_MS)]);
  }
}

/**
 * @param {Options[]} callers The latest one gives the token.
 * @returns {Tracker}
 */
function startTracker(callers) {
  const idleMs = (callers[0].idleSeconds ?? DEFAULT_IDLE_SECONDS) * 1000;
  /** @type {View | null} */
  let view = null;
  let isEngaged = false;
  let lastInputAt = performance.now();
  let lastOwnInputAt = -Infinity;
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
    if (hasInputInFrame()) {
      lastInputAt = performance.now();
    }
    const wasEngaged = isEngaged;
    isEngaged = watcher.isOnScreen() && performance.now() - lastInputAt < idleMs;

    if (!isEngaged) {
      if (wasEngaged) {
        view?.reportAtOnce();
      }
    } else if (!view || view.state === "ended") {
      view = new View(callers, view?.unreportedMs() ?? 0);
    } else if (!wasEngaged || hasSlept || view.isReportDue()) {
      // After a break the service may have ended the view. Its answer tells us, and the next tick begins a new one.
      view.report();
    } else {
      view.lookForSignIn();
    }
  }

  /**
   * The events of an embedded tour or map never reach this page. But a click, a tap or a key in it activates this page
   * too, so an activation that our own input does not explain has come from there.
   */
  function hasInputInFrame() {
    const isExplained = performance.now() - lastOwnInputAt <= USER_ACTIVATION_MS;
    return window.length > 0 && !isExplained && navigator.userActivation?.isActive;
  }

  function noteInput() {
    lastInputAt = performance.now();
    lastOwnInputAt = lastInputAt;
    if (!isEngaged) {
      tick();
    }
  }

  function closeView() {
    countTime();
    const closing = view?.close();
    view = null;
    return closing;
  }

  function stop() {
    clearInterval(timer);
    watcher.stop();
    closeView();
  }

  /** @param {Event} [event] */
  function onVisibilityChange(event) {
    // A page that returns from the back/forward cache goes on in a new view.
    if (event?.type === "pagehide") {
      closeView();
    }
    lastInputAt = performance.now();
    tick();
  }

  const watcher = watchPage(noteInput, onVisibilityChange);
  const timer = setInterval(tick, TICK_MS);
  tick();
  return { stop, closeView };
}

/** One view on the service. It opens itself, and repeats a call that has failed. */
class View {
  engagedMs;
  /**
   * "ended" means that this view takes no more time, and "refused" that no other view would be accepted either.
   *
   * @type {"new" | "open" | "ended" | "refused"}
   */
  state = "new";

  #callers;
  #lastOptions;
  /** The page chooses the id, so that repeating an opening cannot make a second view. */
  #id = timeOrderedUuid();
  /** @type {string | null | undefined} It is chosen with the first call. */
  #session;
  /** @type {string | null | undefined} The visitor's session at the latest call. */
  #currentSession;
  /** @type {Token} The latest one that the page has given. */
  #token;
  /** @type {Token} The service has refused it, so we try without it. */
  #expiredToken;
  /** @type {Token} The latest one that the service has accepted. With it, the view is a user's. */
  #acceptedToken;
  #hasVisitorChanged = false;
  #slowOpenings = 0;
  #reportedMs = 0;
  #heartbeatMs = DEFAULT_HEARTBEAT_MS;
  #lastReportAt = -Infinity;
  #lastTokenAt = performance.now();
  #isClosing = false;
  #isSending = false;
  #needsReport = false;

  /**
   * @param {Options[]} callers
   * @param {number} engagedMs
   */
  constructor(callers, engagedMs) {
    this.#callers = callers;
    this.#lastOptions = callers[callers.length - 1];
    this.engagedMs = engagedMs;
    this.#refreshToken().catch(warn);
  }

  get #options() {
    this.#lastOptions = this.#callers[this.#callers.length - 1] ?? this.#lastOptions;
    return this.#lastOptions;
  }

  /** The time that the service has not taken. The next view begins with it. */
  unreportedMs() {
    return this.#isClosing ? 0 : this.engagedMs - this.#reportedMs;
  }

  isReportDue() {
    return performance.now() - this.#lastReportAt >= this.#heartbeatMs;
  }

  /** Without this, a visitor who signs in and leaves before the next heartbeat would stay anonymous. */
  async lookForSignIn() {
    if (!this.#acceptedToken && performance.now() - this.#lastTokenAt >= SIGN_IN_CHECK_MS) {
      await this.#refreshToken().catch(warn);
      if (this.#usableToken() && !this.#acceptedToken) {
        this.report();
      }
    }
  }

  /** Sends the engaged time. If an earlier call is running or waits for its retry, that one takes it along. */
  report() {
    if (this.engagedMs < MIN_VIEW_MS) {
      return;
    }
    this.#lastReportAt = performance.now();
    this.#needsReport = true;
    if (!this.#isSending) {
      this.#isSending = true;
      this.#sendUntilReported();
    }
  }

  /** This may be the page's last moment, so it waits neither for a token, an earlier call nor `Retry-After`. */
  async reportAtOnce() {
    if (this.engagedMs < MIN_VIEW_MS || !this.#isActive()) {
      return;
    }
    // A token function that is asynchronous answers too late, and then we use the previous token.
    this.#refreshToken().catch(warn);
    const failure = await this.#send().catch(asFailure);
    if (failure) {
      pause(failure.retryAfterMs).then(() => this.report());
    }
  }

  close() {
    this.#isClosing = true;
    return this.reportAtOnce();
  }

  #isActive() {
    return this.state === "new" || this.state === "open";
  }

  #usableToken() {
    const token = this.#hasVisitorChanged ? this.#acceptedToken : this.#token;
    return token === this.#expiredToken ? null : token;
  }

  /** If the page's function is not asynchronous, the token is there before this returns. */
  async #refreshToken() {
    this.#lastTokenAt = performance.now();
    const token = this.#options.token?.();
    this.#token = typeof token === "object" && token !== null ? await withinTime(token) : token;
  }

  async #sendUntilReported() {
    let failures = 0;
    while (this.#needsReport && this.#isActive() && failures < MAX_ATTEMPTS) {
      this.#needsReport = false;
      await this.#refreshToken().catch(warn);
      const failure = await this.#send().catch(asFailure);
      if (failure) {
        this.#needsReport = true;
        const backoffMs = Math.min(FIRST_RETRY_MS * 2 ** failures, this.#heartbeatMs);
        failures += 1;
        await pause(Math.max(failure.retryAfterMs, backoffMs));
      }
    }
    this.#isSending = false;
  }

  /** Ends the view if its session has ended, or its user has signed out. The next view is in a new session. */
  #followSession() {
    if (this.#isClosing && this.#session !== undefined) {
      return;
    }
    const hasSignedOut = Boolean(this.#acceptedToken) && !this.#token;
    if (hasSignedOut && this.#session && readSession()?.id === this.#currentSession) {
      writeSession(null);
    }
    const session = currentSession(this.#options, this.#token);
    if (this.#session === undefined) {
      this.#session = session;
    } else if (this.#acceptedToken || !this.#token) {
      this.#hasVisitorChanged = hasSignedOut || session !== this.#currentSession;
      this.#isClosing = this.#hasVisitorChanged;
    }
    this.#currentSession = session;
  }

  /**
   * Opens the view, or reports its time.
   *
   * @returns {Promise<{ retryAfterMs: number } | null>} It is null unless the call must be repeated.
   */
  async #send() {
    this.#followSession();
    const token = this.#usableToken();
    const isOpening = this.state === "new";
    const isClosing = this.#isClosing;
    const engagedMs = this.engagedMs;
    const report = { engagedSeconds: Math.round(engagedMs) / 1000, sessionId: this.#session };
    const opening = {
      ...report,
      id: this.#id,
      propertyObjectId: this.#options.propertyObjectId,
      isClosed: isClosing,
    };
    // The time is in the body. In the URL, it would cost a preflight for each call from another origin.
    const path = `/property-object-views/${this.#id}/${isClosing ? "close" : "heartbeat"}`;
    const response = await (isOpening
      ? send(this.#options, "POST", "/property-object-views", token, opening)
      : send(this.#options, isClosing ? "POST" : "PUT", path, token, report));
    const body = await response.json().catch(() => ({}));

    if (response.status === 401 && token && (this.#session || !this.#acceptedToken)) {
      // The service may admit visitors without a token.
      this.#expiredToken = token;
      return this.#send();
    }
    if (body.code === "CRAWLER" || response.status === 400) {
      warn(body.detail);
      this.state = "refused";
    } else if (["VIEW_CLOSED", "VIEW_NOT_FOUND", "ID_TAKEN"].indexOf(body.code) >= 0) {
      this.state = "ended";
    } else if (!response.ok) {
      if (response.status === 401) {
        this.#expiredToken = undefined;
      }
      return { retryAfterMs: retryAfterMs(response) };
    } else if (this.#isActive()) {
      // The service dates a view back from when its opening arrives. After a slow one, a second puts that right.
      const wasSlow =
        this.state === "new" && this.engagedMs - engagedMs > SLOW_MS && this.#slowOpenings++ < 2;
      this.#needsReport ||= wasSlow;
      this.state = isClosing ? "ended" : wasSlow ? "new" : "open";
      this.#acceptedToken = token || this.#acceptedToken;
      this.#reportedMs = Math.max(this.#reportedMs, engagedMs);
      this.#heartbeatMs = body.heartbeatIntervalSeconds * 1000 || this.#heartbeatMs;
    }
    return null;
  }
}

/**
 * The id of the session that the visitor is in now. Asking for it counts as activity.
 *
 * Two tabs that start together may each begin a session. But a view asks only after its first second, and by then both
 * have the one that was written last.
 *
 * @param {Connection} options
 * @param {Token} token
 */
function currentSession({ sessionId }, token) {
  if (sessionId === null) {
    return null;
  }
  const given = String(sessionId ?? "");
  if (/[^0{}-]/.test(given)) {
    const digits = given.replace(/[{}-]/g, "");
    return formatUuid(/^[0-9a-f]{32}$/i.test(digits) ? digits : hash(given));
  }
  const now = Date.now();
  let session = readSession();
  const isOver =
    session && (now - session.activeAt >= SESSION_PAUSE_MS || now - session.startedAt >= SESSION_LENGTH_MS);
  if (!session || isOver || (token && session.user && session.user !== userIn(session.id, token))) {
    session = { id: timeOrderedUuid(), startedAt: now, activeAt: now, user: "" };
  }
  writeSession({ ...session, activeAt: now, user: token ? userIn(session.id, token) : session.user });
  return session.id;
}

/** @typedef {{ id: string, startedAt: number, activeAt: number, user: string }} Session */

/** @returns {Session | null} */
function readSession() {
  let text = page.session;
  try {
    text ??= localStorage.getItem(SESSION_KEY);
  } catch {
    // Storage is blocked.
  }
  const parts = /^([0-9a-f-]{36}) (\d+) (\d+) (\w*)$/.exec(text ?? "");
  return parts && { id: parts[1], startedAt: Number(parts[2]), activeAt: Number(parts[3]), user: parts[4] };
}

/** @param {Session | null} session */
function writeSession(session) {
  const text = session ? `${session.id} ${session.startedAt} ${session.activeAt} ${session.user}` : "";
  try {
    localStorage.setItem(SESSION_KEY, text);
    page.session = null;
  } catch {
    // Where storage is blocked or full, the session is this page's alone.
    page.session = text;
  }
}

/**
 * Tells one user of a session from the next, without storing who they are.
 *
 * @param {string} session
 * @param {string} token
 */
function userIn(session, token) {
  let subject = "";
  try {
    subject = JSON.parse(atob(token.split(".")[1].replace(/-/g, "+").replace(/_/g, "/"))).sub;
  } catch {
    // It is no JWT, and the service will refuse it.
  }
  return hash(session + subject).slice(-8);
}

/**
 * @param {Connection} options
 * @param {string} method
 * @param {string} path
 * @param {Token} token
 * @param {Record<string, string | number | boolean | null | undefined>} fields Its strings are ids.
 */
function send(options, method, path, token, fields) {
  const members = Object.keys(fields).map((name) => {
    const value = fields[name] ?? null;
    const isLiteral = value === null || typeof value === "number" || typeof value === "boolean";
    return `"${name}":${isLiteral ? value : `"${String(value).replace(/[^\w{}-]/g, "")}"`}`;
  });
  // With `keepalive`, the browser finishes the request even if the visitor leaves the page.
  return fetch(options.api.replace(/\/$/, "") + API_PATH + path, {
    method,
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: `{${members.join(",")}}`,
    keepalive: true,
    signal: AbortSignal.timeout?.(REQUEST_TIMEOUT_MS),
  });
}

/**
 * @param {Connection} options
 * @returns {Promise<Token>} It is nothing if the page's function fails.
 */
async function askForToken(options) {
  try {
    return await withinTime(options.token?.());
  } catch (error) {
    warn(error);
    return null;
  }
}

/** @param {Token | Promise<Token>} token */
function withinTime(token) {
  return Promise.race([
    token,
    pause(REQUEST_TIMEOUT_MS).then(() => Promise.reject(new Error("no token in time"))),
  ]);
}

/** @param {unknown} error */
function warn(error) {
  console.warn("track-view:", error);
}

/** @param {unknown} error */
function asFailure(error) {
  warn(error);
  return { retryAfterMs: 0 };
}

/**
 * `Retry-After` is a number of seconds or a date.
 *
 * @param {Response} response
 */
function retryAfterMs(response) {
  const value = response.headers.get("Retry-After") ?? "0";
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
  const time = Math.floor(Date.now()).toString(16).padStart(12, "0");
  return formatUuid(bytes.reduce((digits, byte) => digits + byte.toString(16).padStart(2, "0"), time));
}

/**
 * FNV-1a with 128 bits, as 32 hex digits. The browser's own hashes are asynchronous, and need HTTPS.
 *
 * @param {string} text
 */
function hash(text) {
  let state = 0x6c62272e07bb014262b821756295c58dn;
  for (let index = 0; index < text.length; index += 1) {
    state = BigInt.asUintN(128, (state ^ BigInt(text.charCodeAt(index))) * 0x1000000000000000000013bn);
  }
  return state.toString(16).padStart(32, "0");
}

/** @param {string} digits */
function formatUuid(digits) {
  return digits.replace(/(.{8})(.{4})(.{4})(.{4})(.{12})/, "$1-$2-$3-$4-$5");
}
