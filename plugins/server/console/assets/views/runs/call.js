// A tool's call in a timeline. It changes in place: started, waiting for a person, finished.
import { decide, pendingApprovals } from "../../core/approvals.js";
import { add, fill, h } from "../../core/dom.js";
import { duration, firstLine } from "../../core/format.js";
import { isObject } from "../../core/json.js";
import { address } from "../../core/place.js";
import { approvalCard } from "../../parts/approval.js";
import { picture } from "../../parts/content.js";
import { diffOrText, requestedChange } from "../../parts/diff.js";
import { failureIn } from "../../parts/failure.js";
import { badge } from "../../parts/notice.js";
import { linesOf, valueBlock } from "../../parts/text.js";

/** @import { Answered, Approval, CallFinished, CallStarted, Part, Requested } from "../../core/types.js" */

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

/** A command ends on its error, so these are the last lines. The call's details have all. @param {string} text */
function failureBlock(text) {
  const most = 8;
  const lines = linesOf(failureIn(text)).map((line) => (line.length > 400 ? `${line.slice(0, 400)}…` : line));
  return h("pre", { class: "failure" }, lines.length > most && "⋯\n", lines.slice(-most).join("\n"));
}

/** @param {AbortSignal} signal */
export function callEntry(signal) {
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
  /** The last request, until the journal has its answer. @type {ReturnType<typeof approvalCard> & { id: string } | undefined} */
  let approval;
  let [hasPreview, wasRejected] = [false, false];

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
      tone === "bad" && !wasRejected && badge("failed"),
      h("span", { class: "muted end" }, note),
    );
    showInside();
  };

  /** It takes the place of a request that came to nothing. @param {Approval} asked */
  const ask = (asked) => {
    const card = approvalCard(asked, (decision) => decide(asked, decision), true);
    const lapse = () => card.lapse(Date.parse(asked.expires) <= Date.now() ? "expired" : undefined);
    pendingApprovals.whenGone(asked.id, signal, lapse);
    approval?.element.remove();
    approval = { ...card, id: asked.id };
    element.append(card.element);
    // The preview is the real diff, with its context.
    hasPreview ||= Boolean(asked.details?.preview);
    if (hasPreview) fill(change);
  };

  /** @param {CallStarted | Requested | Answered | CallFinished} event */
  const take = (event) => {
    if (event.type === "callStarted") {
      started = event;
      if (!hasPreview) fill(change, requestedChange(event.input));
      show("open");
    } else if (event.type === "approvalRequested") {
      if (approval?.id !== event.approval.id) ask(event.approval);
      show("warn");
    } else if (event.type === "approvalAnswered") {
      approval?.settle(event.approved ? "approved" : "rejected", event.reason);
      approval = undefined;
      wasRejected = !event.approved;
      show("open");
    } else {
      finished = event;
      approval?.lapse();
      const error = event.parts.find((it) => it.error);
      if (error) fill(change, !wasRejected && failureBlock(error.text));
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
