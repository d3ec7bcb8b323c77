// The approvals that wait. One poll serves the count in the bar and the list.
import { get, send } from "./api.js";
import { poll } from "./poll.js";

/** @import { ApiError } from "./api.js" */
/** @import { Approval, Decision } from "./types.js" */

const changes = new EventTarget();
/** @type {Approval[] | undefined} */
let approvals;
/** @type {ApiError | undefined} */
let failure;

export const pendingApprovals = {
  refresh() {},

  /** @param {AbortSignal} signal */
  start(signal) {
    approvals = failure = undefined;
    const load = async () => void (approvals = await get("v1/approvals?limit=200", signal));
    pendingApprovals.refresh = poll(signal, load, (error) => {
      failure = error;
      changes.dispatchEvent(new Event("change"));
    });
  },

  /** @param {AbortSignal} signal @param {(now: Approval[] | undefined, error: ApiError | undefined) => void} show */
  watch(signal, show) {
    changes.addEventListener("change", () => show(approvals, failure), { signal });
    show(approvals, failure);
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
