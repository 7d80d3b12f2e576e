// This module calls the service's API and stores the token for it.

/**
 * @typedef {object} Partition
 * @property {string} topic
 * @property {number} offset
 */

/**
 * @typedef {object} ConsumerStatus
 * @property {string} consumer
 * @property {number} lag
 * @property {?string} waitingSince
 * @property {?string} unreadSince
 * @property {number} promisedSeconds
 * @property {boolean} unattended
 * @property {number} partitionsWithoutLeader
 * @property {Partition[]} partitions
 */

/**
 * @typedef {object} OutboxStatus
 * @property {number} depth
 * @property {?string} waitingSince
 * @property {boolean} unattended
 * @property {{id: number, topic: string, reason: string}[]} refusedRows
 */

/**
 * A cause counts the open dead letters that one consumer has with one error code.
 *
 * @typedef {object} Cause
 * @property {string} consumer
 * @property {string} code
 * @property {number} count
 */

/**
 * The service sends null for a part that it could not read.
 *
 * @typedef {object} Status
 * @property {string} version
 * @property {string} at
 * @property {?string} postgresError
 * @property {?string} kafkaError
 * @property {string[]} disabledRoles
 * @property {?{provedAt: ?string, drifted: boolean}} counters
 * @property {?ConsumerStatus[]} consumers
 * @property {?OutboxStatus} outbox
 * @property {?Cause[]} deadLetters
 * @property {string[]} problems
 */

/**
 * @typedef {object} ViewStats
 * @property {string} propertyObjectId
 * @property {number} viewsCount
 * @property {number} totalDurationSeconds
 * @property {number} avgDurationSeconds
 * @property {string} lastViewedAt It is null while there are no views.
 */

/** The service may be under a path prefix. */
const API_URL = new URL("../api/internal/", import.meta.url);
const TOKEN_KEY = "token";
const REQUEST_TIMEOUT_MS = 12_000;
const UNAUTHORIZED = 401;
const BEARER_PREFIX = /^\s*Bearer\s/i;
/** A token has only visible ASCII characters, and no quotes. */
const NON_TOKEN_CHARACTERS = /[^!-~]|["']/g;

/** The token is kept in session storage, so the browser forgets it when the tab closes. */
export const tokenStore = {
  get() {
    return sessionStorage.getItem(TOKEN_KEY);
  },

  /**
   * Stores a pasted token, without the "Bearer" prefix, quotes or spaces that were copied with it.
   *
   * @param {string} text
   */
  set(text) {
    const token = text.replace(BEARER_PREFIX, "").replace(NON_TOKEN_CHARACTERS, "");
    sessionStorage.setItem(TOKEN_KEY, token);
  },

  forget() {
    sessionStorage.removeItem(TOKEN_KEY);
  },
};

/** The service responded with an error status. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {string} detail
   */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }
}

/**
 * @param {string} path The path under /api/internal/, such as "ops/status".
 * @param {string} field One that our answer has. A gateway may answer in our place, with any status and body.
 * @returns {Promise<any>}
 */
export async function getJson(path, field = "items") {
  const options = {
    headers: { Authorization: `Bearer ${tokenStore.get()}` },
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  };
  const response = await fetch(new URL(path, API_URL), options).catch(() => {
    throw new Error("the service does not answer");
  });
  const body = await response.json().catch(() => null);
  if (response.ok && body?.[field] !== undefined) {
    return body;
  }
  if (!response.ok && body?.code && body.detail) {
    throw new ApiError(response.status, body.detail);
  }
  const reason = `something other than the service answered, with status ${response.status}`;
  throw response.status === UNAUTHORIZED ? new ApiError(UNAUTHORIZED, reason) : new Error(reason);
}
