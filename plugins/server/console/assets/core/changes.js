// What has changed on the server. One tab holds the stream, and tells the others.
import { ApiError, request, unreachable } from "./api.js";
import { eventsIn } from "./events.js";
import { pause, whileSeen } from "./waiting.js";

/** @import { Failure } from "./types.js" */
/** @typedef {"runs" | "jobs" | "connections" | "sessions" | "modules" | "settings"} Topic */
/** @typedef {{ topics?: Topic[], failure?: Failure }} News */

const name = "tenon-changes";
const tabs = new BroadcastChannel(name);
/** @type {Set<(news: News) => void>} */
const listeners = new Set();

/** @param {News} news */
const hear = (news) => [...listeners].forEach((listener) => listener(news));
tabs.addEventListener("message", ({ data }) => hear(data));

/** @param {News} news */
function tell(news) {
  hear(news);
  tabs.postMessage(news);
}

/** Each stream begins with all topics, so nothing is lost between two. @param {AbortSignal} signal */
async function holdStream(signal) {
  while (!signal.aborted) {
    try {
      for await (const { data } of eventsIn(await request("GET", "v1/changes", { signal }))) tell(data);
      throw unreachable();
    } catch (error) {
      const { code, message } = ApiError.from(error);
      if (!signal.aborted) tell({ failure: { code, message } });
    }
    await pause(1000, signal);
  }
}

/** @param {AbortSignal} signal */
export function followChanges(signal) {
  // Over plain HTTP to another machine a browser has no locks, and each tab holds a stream of its own.
  void whileSeen(signal, (seen) =>
    isSecureContext
      ? navigator.locks.request(name, { signal: seen }, () => holdStream(seen)).catch(() => pause(1000, seen))
      : holdStream(seen),
  );
}

/** @param {AbortSignal} signal @param {(news: News) => void} listener */
export function onNews(signal, listener) {
  if (signal.aborted) return;
  listeners.add(listener);
  signal.addEventListener("abort", () => listeners.delete(listener));
}
