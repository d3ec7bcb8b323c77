import { request } from "../../core/api.js";
import { eventsIn } from "../../core/events.js";
import { live } from "../../core/live.js";

/** @import { RunEvent } from "../../core/types.js" */

/**
 * Gives each recorded event of a run once and in order, across lost connections and the run's own resumes.
 * @param {string} run @param {AbortSignal} signal @param {(event: RunEvent) => void} take
 * @param {() => void} broke Called after each connection, since the deltas until the next one are lost.
 */
export function followRun(run, signal, take, broke) {
  let last = 0;
  const follow = async (/** @type {AbortSignal} */ current) => {
    const response = await request("GET", `v1/runs/${encodeURIComponent(run)}/events`, {
      signal: current,
      headers: { "last-event-id": String(last) },
    });
    for await (const { data } of eventsIn(response)) {
      last = data.seq ?? last;
      try {
        take(data);
      } catch (error) {
        reportError(error);
      }
    }
  };
  // The stream ends with the run. The request for the run's summary meets a failure too, and shows it.
  live(
    signal,
    ["runs"],
    (current) => follow(current).finally(broke),
    () => {},
  );
}
