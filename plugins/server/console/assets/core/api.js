// The routes of docs/server.md.
import { parse } from "./json.js";
import { session } from "./session.js";

/** @import { Failure } from "./types.js" */

export class ApiError extends Error {
  /** @param {Failure} failure */
  constructor({ code, message, hint, detail }) {
    super(message);
    this.code = code;
    this.hint = hint;
    this.detail = detail;
  }

  /** @param {unknown} error */
  static from(error) {
    if (error instanceof ApiError) return error;
    return new ApiError({ code: "internal", message: error instanceof Error ? error.message : String(error) });
  }
}

export function unreachable() {
  const hint = "Check that `tenon serve` still runs.";
  return new ApiError({ code: "unreachable", message: "the server does not answer", hint });
}

/** @param {Response} response @returns {Promise<Failure>} */
async function failureOf(response) {
  const body = await response.json().catch(() => undefined);
  if (body?.error?.message) return body.error;
  return { code: "unreachable", message: `a proxy answered with the status ${response.status}` };
}

/**
 * `path` starts at the server's root, which a proxy may have moved.
 * @param {string} method @param {string} path
 * @param {{ body?: unknown, signal?: AbortSignal, headers?: Record<string, string>, token?: string | null }} [options]
 */
export async function request(method, path, { body, signal, headers = {}, token = session.token } = {}) {
  const response = await fetch(`../${path}`, {
    method,
    signal,
    credentials: "same-origin",
    redirect: "error",
    cache: "no-store",
    headers: {
      ...headers,
      ...(token && { authorization: `Bearer ${token}` }),
      ...(body !== undefined && { "content-type": "application/json" }),
    },
    body: JSON.stringify(body),
  }).catch((error) => Promise.reject(signal?.aborted ? error : unreachable()));
  if (response.ok) return response;
  const failure = await failureOf(response);
  // A verb, too, may fail as unauthorized, so only the session's own route can tell that it has ended.
  if (response.status === 401 && token && token === session.token) {
    if (path === "console/session") session.end(failure.message);
    else await request("GET", "console/session").catch(() => {});
  }
  throw new ApiError(failure);
}

/** @param {string} method @param {string} path @param {unknown} [body] @param {AbortSignal} [signal] */
export async function send(method, path, body, signal) {
  const response = await request(method, path, { body, signal });
  const text = await response.text().catch((error) => Promise.reject(signal?.aborted ? error : unreachable()));
  return text ? parse(text) : undefined;
}

/** @param {string} path @param {AbortSignal} signal */
export const get = (path, signal) => send("GET", path, undefined, signal);

/** @param {string} name @param {object} [input] @param {AbortSignal} [signal] */
export async function verb(name, input = {}, signal) {
  return (await send("POST", "v1/dispatch", { name, input }, signal)).result;
}

/** Gives whether the server has ended it. @param {string | null} token */
export function closeSession(token) {
  return request("DELETE", "console/session", { token, signal: AbortSignal.timeout(5000) }).then(
    () => true,
    (error) => ApiError.from(error).code === "unauthorized",
  );
}

/** @param {string} link */
export async function openSession(link) {
  const response = await request("POST", "console/session", { body: { link }, token: null });
  session.begin((await response.json()).token);
}
