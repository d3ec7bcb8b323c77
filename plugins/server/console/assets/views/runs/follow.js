import { request } from "../../core/api.js";
import { eventsIn } from "../../core/events.js";
import { pause } from "../../core/poll.js";

/** @import { RunEvent } from "../../core/types.js" */

/**
 * Gives each recorded event of a run once and in order, across lost connections and the run's own resumes.
 * @param {string} run @param {AbortSignal} signal @param {(event: RunEvent) => void} take
 * @param {() => void} broke Called after each connection, since the deltas until the next one are lost.
 */
export async function followRun(run, signal, take, broke) {
  let last = 0;
  while (!signal.aborted) {
    // A browser opens only six connections to a server, so a hidden tab gives its own up.
    const connection = new AbortController();
    const open = AbortSignal.any([signal, connection.signal]);
    document.addEventListener("visibilitychange", () => document.hidden && connection.abort(), { signal: open });
    try {
      const response = await request("GET", `v1/runs/${encodeURIComponent(run)}/events`, {
        signal: open,
        headers: { "last-event-id": String(last) },
      });
      for await (const { data } of eventsIn(response)) {
        last = data.seq ?? last;
        take(data);
      }
    } catch (error) {
      // The poll of the run's summary meets a failed request too, and shows it.
      if (error instanceof TypeError) reportError(error);
    }
    connection.abort();
    broke();
    await pause(1500, signal);
  }
}
