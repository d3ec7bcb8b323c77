// The approvals that wait. One list serves the count in the bar, the section and the cards in a timeline.
import { get, send } from "./api.js";
import { live } from "./live.js";

/** @import { ApiError } from "./api.js" */
/** @import { Approval, Decision } from "./types.js" */

const limit = 200;
const changes = new EventTarget();
/** @type {Approval[] | undefined} */
let approvals;
/** When that list was asked for. */
let askedAt = 0;
/** @type {ApiError | undefined} */
let failure;

export const pendingApprovals = {
  refresh() {},

  /** @param {AbortSignal} signal */
  start(signal) {
    approvals = failure = undefined;
    const load = async (/** @type {AbortSignal} */ current) => {
      const began = performance.now();
      approvals = await get(`v1/approvals?limit=${limit}`, current);
      askedAt = began;
    };
    pendingApprovals.refresh = live(signal, ["runs"], load, (error) => {
      failure = error;
      changes.dispatchEvent(new Event("change"));
    });
  },

  /** @param {AbortSignal} signal @param {(now: Approval[] | undefined, error: ApiError | undefined) => void} show */
  watch(signal, show) {
    changes.addEventListener("change", () => show(approvals, failure), { signal });
    show(approvals, failure);
  },

  /** Calls `gone` once that approval, which has been requested, no longer waits. @param {string} id @param {AbortSignal} signal @param {() => void} gone */
  whenGone(id, signal, gone) {
    const since = performance.now();
    const over = new AbortController();
    pendingApprovals.watch(AbortSignal.any([signal, over.signal]), (now) => {
      // An older list may lack it because it had not been requested yet.
      if (!now || askedAt < since || now.length === limit || now.some((it) => it.id === id)) return;
      over.abort();
      gone();
    });
    pendingApprovals.refresh();
  },
};

/** The run then goes on. @param {Approval} approval @param {Decision} decision */
export async function decide(approval, { approved, always, auto, project, reason }) {
  await send("POST", `v1/approvals/${encodeURIComponent(approval.id)}/${approved ? "approve" : "reject"}`, {
    always,
    auto,
    project,
    reason,
  });
  pendingApprovals.refresh();
}
