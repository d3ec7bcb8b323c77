// Waits that a signal ends.

/** @param {EventTarget} target @param {string} type @param {AbortSignal} signal */
export async function nextEvent(target, type, signal) {
  const over = new AbortController();
  await new Promise((resolve) => {
    if (signal.aborted) resolve(undefined);
    signal.addEventListener("abort", resolve, { signal: over.signal });
    target.addEventListener(type, resolve, { signal: over.signal });
  });
  over.abort();
}

/** Calls `work` after `ms`, unless `signal` aborts first. @param {number} ms @param {AbortSignal} signal @param {() => void} work */
export function later(ms, signal, work) {
  // A longer delay would count as none.
  const timer = setTimeout(() => signal.aborted || work(), Math.min(ms, 2 ** 31 - 1));
  signal.addEventListener("abort", () => clearTimeout(timer));
}

/** @param {number} ms @param {AbortSignal} signal */
export function pause(ms, signal) {
  const alarm = new EventTarget();
  setTimeout(() => alarm.dispatchEvent(new Event("ring")), ms);
  return nextEvent(alarm, "ring", signal);
}

/**
 * Runs `work` again and again while the tab is seen. Its signal aborts when the tab is hidden, since a browser opens
 * only six connections to a server.
 * @param {AbortSignal} signal @param {(seen: AbortSignal) => Promise<unknown>} work
 */
export async function whileSeen(signal, work) {
  while (!signal.aborted) {
    if (document.hidden) {
      await nextEvent(document, "visibilitychange", signal);
      continue;
    }
    const turn = new AbortController();
    const seen = AbortSignal.any([signal, turn.signal]);
    document.addEventListener("visibilitychange", () => turn.abort(), { signal: seen });
    await work(seen);
    turn.abort();
  }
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
