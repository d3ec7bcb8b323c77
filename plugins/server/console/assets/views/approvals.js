import { decide, pendingApprovals } from "../core/approvals.js";
import { fill, h, keyed } from "../core/dom.js";
import { firstLine, moment } from "../core/format.js";
import { address } from "../core/place.js";
import { approvalCard } from "../parts/approval.js";
import { empty, errorNotice, errorSlot } from "../parts/notice.js";

/** @import { Approval, Decision, View } from "../core/types.js" */

/** @param {AbortSignal} signal @returns {View} */
export function approvalsView(signal) {
  const errors = errorSlot();
  // A card goes once its approval is decided, so what came of it is told here.
  const last = h("div", { class: "slot", role: "status" });
  const list = h("div", { class: "stack slot" });
  const none = empty(
    "Nothing waits for you",
    "When a run needs an approval and nobody is at its terminal, the call appears here with its diff.",
  );

  const render = (/** @type {Approval} */ approval) => {
    const runLink = () => h("a", { href: address("runs", approval.runId) }, `run ${approval.runId}`);
    const give = async (/** @type {Decision} */ decision) => {
      try {
        await decide(approval, decision);
        fill(
          last,
          h(
            "p",
            { class: "notice good" },
            `${decision.approved ? "Approved" : "Rejected"} ${approval.name}. See `,
            runLink(),
            ".",
          ),
        );
      } catch (error) {
        fill(last, errorNotice(error));
        throw error;
      }
    };
    const origin = h(
      "div",
      { class: "row" },
      h("h2", { class: "first" }, firstLine(approval.task ?? "")),
      h("span", { class: "muted end" }, runLink(), ` · expires ${moment(approval.expires)}`),
    );
    return h("article", { class: "stack tight" }, origin, approvalCard(approval, give, true).element);
  };
  const update = keyed(list, (it) => it.id, render);
  pendingApprovals.watch(signal, (approvals, error) => {
    errors.report(error);
    update(approvals ?? []);
    none.hidden = approvals?.length !== 0;
  });
  return { element: h("div", { class: "page stack" }, errors.element, last, list, none) };
}
