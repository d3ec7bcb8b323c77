import { ApiError } from "./api.js";

/**
 * Resolves after `ms`, or when `signal` aborts. In a hidden tab it waits until the tab is seen again.
 * @param {number} ms @param {AbortSignal} signal
 */
export async function pause(ms, signal) {
  const over = new AbortController();
  await new Promise((resolve) => {
    if (signal.aborted) resolve(undefined);
    const wake = () => document.hidden || resolve(undefined);
    signal.addEventListener("abort", resolve, { signal: over.signal });
    document.addEventListener("visibilitychange", wake, { signal: over.signal });
    setTimeout(wake, ms);
  });
  over.abort();
}

/**
 * Runs `work` every two seconds, never twice at once. Gives a function that has it run again now.
 * @param {AbortSignal} signal @param {() => Promise<void>} work
 * @param {(error: ApiError | undefined) => void} report Gets each outcome.
 */
export function poll(signal, work, report) {
  let hurry = new AbortController();
  void (async () => {
    while (!signal.aborted) {
      hurry = new AbortController();
      const error = await work().then(() => undefined, ApiError.from);
      if (!signal.aborted) report(error);
      await pause(2000, AbortSignal.any([signal, hurry.signal]));
    }
  })();
  return () => hurry.abort();
}

/** Gives a function whose every call aborts the signal that it gave before. @param {AbortSignal} outer */
export function successive(outer) {
  let current = new AbortController();
  return () => {
    current.abort();
    current = new AbortController();
    return AbortSignal.any([outer, current.signal]);
  };
}
