/** @import { Credentials } from "./credentials.js" */
/** @typedef {Record<string, string | number | boolean | string[] | null | undefined>} Query */

/** A refusal by the server. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {{ message?: string, fields?: Record<string, string>, "run-id"?: string }} [error]
   */
  constructor(status, error) {
    super(error?.message ?? `The server answered ${status}.`);
    this.status = status;
    this.fields = error?.fields ?? {};
    this.runId = error?.["run-id"];
  }
}

export class Unreachable extends Error {
  constructor() {
    super("Cannot reach Sinter. Check that it is running, and that this network can reach it.");
  }
}

export const connection = {
  /** @type {Credentials | null} */
  credentials: null,
  /** Whether the last request got no answer. */
  lost: false,
  /** Told when the server does not know the token. */
  onRefused: () => {},
};

/**
 * The path is relative, so that the console also works under a path of a reverse proxy.
 *
 * @template T
 * @param {"GET" | "POST" | "DELETE"} method
 * @param {string} path under /api/v1
 * @param {{ query?: Query, body?: object, signal?: AbortSignal }} [options]
 * @returns {Promise<T>}
 */
export async function request(method, path, { query = {}, body, signal } = {}) {
  const { credentials } = connection;
  const headers = new Headers({ Authorization: `Bearer ${credentials?.token}` });
  if (credentials?.user) {
    headers.set("Sinter-User", encodeURIComponent(credentials.user));
  }
  if (body) {
    headers.set("Content-Type", "application/json");
  }
  let response;
  let text;
  try {
    const init = { method, headers, signal, body: JSON.stringify(body) };
    response = await fetch(`api/v1${path}${queryString(query)}`, init);
    if (response.ok && response.headers.get("Content-Type")?.startsWith("text/csv")) {
      return /** @type {T} */ (await response.blob());
    }
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    connection.lost = true;
    throw new Unreachable();
  }
  connection.lost = false;
  if (response.status === 401 && credentials === connection.credentials) {
    connection.onRefused();
  }
  if (!response.headers.get("Content-Type")?.includes("json")) {
    throw new ApiError(response.status);
  }
  const document = JSON.parse(text, keepLongNumbers);
  if (!response.ok) {
    throw new ApiError(response.status, document.error);
  }
  return document;
}

/**
 * Leaves out what is empty.
 *
 * @param {Query} query
 */
export function queryString(query) {
  const pairs = Object.entries(query).flatMap(([name, values]) =>
    [values ?? []]
      .flat()
      .filter((value) => value !== "")
      .map((value) => `${name}=${encodeURIComponent(value)}`),
  );
  return pairs.length > 0 ? `?${pairs.join("&")}` : "";
}

/**
 * A snapshot's id has more digits than a number holds, so it stays as it was written.
 *
 * @param {string} _key
 * @param {unknown} value
 * @param {{ source?: string }} [context]
 */
function keepLongNumbers(_key, value, context) {
  return Number.isInteger(value) && !Number.isSafeInteger(value)
    ? (context?.source ?? value)
    : value;
}
