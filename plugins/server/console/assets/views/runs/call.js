// A tool's call in a timeline. It changes in place: started, waiting for a person, finished.
import { decide } from "../../core/approvals.js";
import { add, fill, h } from "../../core/dom.js";
import { duration, firstLine } from "../../core/format.js";
import { isObject } from "../../core/json.js";
import { address } from "../../core/place.js";
import { approvalCard } from "../../parts/approval.js";
import { picture } from "../../parts/content.js";
import { diffOrText, requestedChange } from "../../parts/diff.js";
import { badge } from "../../parts/notice.js";
import { valueBlock } from "../../parts/text.js";

/** @import { Answered, CallFinished, CallStarted, Part, Requested } from "../../core/types.js" */

/** The argument that says most. @param {unknown} input */
function gist(input) {
  if (!isObject(input)) return "";
  const text = [input.command, input.pattern, input.path, input.url, ...Object.values(input)].find(
    (it) => typeof it === "string",
  );
  return text === undefined || text === input.patch ? "" : firstLine(text).slice(0, 200);
}

/** @param {Part} part */
const partBlock = (part) => (part.type === "image" ? picture(part.mediaType, part.text) : diffOrText(part.text));

export function callEntry() {
  const summary = h("summary", { class: "row" });
  const details = h("details", {}, summary);
  const inside = h("div", { class: "stack tight" });
  const change = h("div", { class: "slot" });
  const element = h("li", { class: "call" }, details, change);
  details.append(inside);
  /** @type {CallStarted | undefined} */
  let started;
  /** @type {CallFinished | undefined} */
  let finished;
  /** @type {ReturnType<typeof approvalCard> | undefined} */
  let approval;

  const showInside = () => {
    if (!details.open) return;
    const input = started ? [h("h3", {}, "Input"), valueBlock(started.input)] : [];
    fill(inside, ...input, ...(finished ? [h("h3", {}, "Result"), ...finished.parts.map(partBlock)] : []));
  };
  details.addEventListener("toggle", showInside);

  /** @param {string} tone @param {string} [note] */
  const show = (tone, note) => {
    element.className = `call ${tone}`;
    const name = h("code", {}, h("strong", {}, finished?.name ?? started?.name));
    fill(
      summary,
      name,
      h("code", { class: "first muted" }, gist(started?.input)),
      tone === "bad" && badge("failed"),
      h("span", { class: "muted end" }, note),
    );
    showInside();
  };

  /** @param {CallStarted | Requested | Answered | CallFinished} event */
  const take = (event) => {
    if (event.type === "callStarted") {
      started = event;
      if (!approval) fill(change, requestedChange(event.input));
      show("open");
    } else if (event.type === "approvalRequested") {
      approval?.lapse();
      approval = approvalCard(event.approval, (decision) => decide(event.approval, decision), true);
      // The preview is the real diff, with its context.
      if (event.approval.details?.preview) fill(change);
      element.append(approval.element);
      show("warn");
    } else if (event.type === "approvalAnswered") {
      approval?.settle(event.approved ? "approved" : "rejected", event.reason);
      show("open");
    } else {
      finished = event;
      approval?.lapse();
      const error = event.parts.find((it) => it.error);
      if (error) fill(change, h("p", { class: "alarm clipped" }, firstLine(error.text)));
      for (const { runId, agent, status } of event.children ?? [])
        add(
          element,
          h(
            "p",
            { class: "row" },
            h("a", { href: address("runs", runId) }, `${agent || "run"} ${runId}`),
            badge(status),
          ),
        );
      show(error ? "bad" : "good", started?.time && event.time ? duration(event.time - started.time) : undefined);
    }
  };
  return { element, take };
}
