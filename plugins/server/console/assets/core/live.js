import { ApiError } from "./api.js";
import { onNews } from "./changes.js";
import { later, nextEvent, whileSeen } from "./waiting.js";

/** @import { Topic } from "./changes.js" */

const passing = ["unreachable", "db_busy"];

/**
 * Runs `load` now, after each change to one of the topics, and when the reader comes back to the tab. It never runs
 * twice at once. Gives a function that has it run again.
 * @param {AbortSignal} signal @param {Topic[]} topics
 * @param {(current: AbortSignal) => Promise<void>} load Its signal aborts at the latest when it runs again.
 * @param {(error: ApiError | undefined) => void} report Gets each outcome.
 */
export function live(signal, topics, load, report) {
  const bell = new EventTarget();
  let isStale = false;
  const refresh = () => {
    isStale = true;
    bell.dispatchEvent(new Event("ring"));
  };
  onNews(signal, (news) => news.topics?.some((it) => topics.includes(it)) && refresh());
  // Nothing announces a file that was edited in another window, such as a skill.
  addEventListener("focus", refresh, { signal });
  void whileSeen(signal, async (current) => {
    isStale = false;
    const error = await load(current).then(() => undefined, ApiError.from);
    if (current.aborted) return;
    report(error);
    if (error && passing.includes(error.code)) later(2000, current, refresh);
    if (!isStale) await nextEvent(bell, "ring", current);
  });
  return refresh;
}

/** Gives a function that calls `show` only with a value that differs from the last. @template Value @param {(value: Value) => void} show */
export function whenChanged(show) {
  /** @type {string | undefined} */
  let shown;
  return (/** @type {Value} */ value) => {
    const json = JSON.stringify([value]);
    if (json === shown) return;
    shown = json;
    show(value);
  };
}
