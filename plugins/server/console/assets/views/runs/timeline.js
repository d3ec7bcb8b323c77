// Turns a run's events into a list, as they come.
import { add, fill, h } from "../../core/dom.js";
import { cost, count, number } from "../../core/format.js";
import { markdown } from "../../markdown/blocks.js";
import { badge, toneOf, withCode } from "../../parts/notice.js";
import { codeBlock, folded, valueBlock } from "../../parts/text.js";
import { callEntry } from "./call.js";
import { checksEntry } from "./checks.js";
import { entry, who } from "./entry.js";

/** @import { Finished, Part, RunEvent, Said } from "../../core/types.js" */

/** @param {Part[]} parts @param {string} type */
const textOf = (parts, type) =>
  parts
    .flatMap((it) => (it.type === type ? [it.text] : []))
    .join("\n\n")
    .trim();

/** @param {Said} event */
function messageEntry({ source, message: { parts }, usage }) {
  const [text, reasoning] = [textOf(parts, "text"), textOf(parts, "reasoning")];
  if (source === "checks" || source === "format") {
    const title = source === "checks" ? "The new failures go back to the model" : "The answer does not fit its schema";
    return h(
      "li",
      {},
      folded(title, () => [codeBlock(text)]),
    );
  }
  const spent =
    usage &&
    usage.input + usage.output > 0 &&
    `${number(usage.input)} in · ${number(usage.output)} out${usage.cost === undefined ? "" : ` · cost ${cost(usage.cost)}`}`;
  const images = parts.filter((it) => it.type === "image").length;
  const speaker = who(
    source === "model" ? "Model" : ({ steering: "Steering", note: "Note", objection: "Objection" }[source] ?? "Task"),
  );
  const isShort = source !== "model" && text.length <= 100 && !text.includes("\n");
  const words = text && (source === "model" ? markdown(text) : h("p", { class: "prose" }, text));
  return entry(
    source === "model" ? "model" : "user",
    [speaker, isShort && words],
    spent || (images > 0 && count(images, "image")),
    reasoning && folded("Reasoning", () => [h("p", { class: "prose muted" }, reasoning)]),
    !isShort && words,
  );
}

/** @param {Pick<Finished, "status" | "reason" | "hint" | "output"> & { rolledBack?: boolean }} event */
function endEntry({ status, reason, hint, rolledBack, output }) {
  return entry(
    toneOf(status),
    [who(status === "parked" ? "Waits for a person" : "Ended"), badge(status), rolledBack && badge("rolled back")],
    "",
    reason && h("p", { class: "prose" }, reason),
    hint && h("p", { class: "muted" }, ...withCode(hint)),
    output !== undefined && valueBlock(output),
  );
}

/** The ends that a journal does not record. */
const silentEnds = new Map([
  ["cancelled", "it was given up while it waited"],
  ["interrupted", "its process is gone"],
]);

/** @param {AbortSignal} signal */
export function timeline(signal) {
  // The last entry holds what is not recorded: the model's words as they come, or what is being done.
  const [thinking, saying, doing] = [
    h("p", { class: "prose muted slot" }),
    h("div", { class: "slot" }),
    h("p", { class: "muted clipped" }),
  ];
  const now = h("li", { class: "now open" }, thinking, saying, doing);
  const element = h("ol", { class: "timeline", "aria-label": "Timeline" }, now);
  let [said, frame] = ["", 0];
  const say = (/** @type {string} */ more) => {
    said += more;
    frame ||= requestAnimationFrame(() => ((frame = 0), fill(saying, said && markdown(said))));
  };
  const dropDeltas = () => ((said = ""), fill(thinking), fill(saying), fill(doing, "Working…"));
  /** @type {Map<string, ReturnType<typeof callEntry>>} */
  const calls = new Map();
  /** @type {Set<Element>} */
  const unfinished = new Set();

  /** @type {Finished | undefined} */
  let end;
  /** @type {HTMLElement | undefined} */
  let baseline;
  /** @type {HTMLElement | undefined} */
  let closing;

  /** Waiting is a state and no step, so its entry lasts only as long as it does. @param {string} status */
  const conclude = (status) => {
    element.classList.toggle("live", status === "running");
    closing?.remove();
    const reason = end?.status === status ? undefined : silentEnds.get(status);
    closing = status === "parked" || reason ? endEntry({ status, reason }) : undefined;
    if (closing) now.before(closing);
  };

  /** @param {RunEvent} event */
  const take = (event) => {
    if (event.seq !== undefined || event.type === "retry") dropDeltas();
    switch (event.type) {
      case "textDelta":
      case "reasoningDelta":
        fill(doing);
        return event.type === "textDelta" ? say(event.text) : add(thinking, event.text);
      case "retry":
      case "progress":
        return fill(doing, event.type === "retry" && "Trying again: ", event.message);
      case "runStarted":
        return now.before(
          h(
            "li",
            {},
            folded(event.simulated ? "System prompt, for a simulated model" : "System prompt", () => [
              codeBlock(event.system ?? ""),
            ]),
          ),
        );
      case "runResumed":
        if (end?.status !== "parked") now.before(entry("plain", [who("Resumed")], event.model));
        end = undefined;
        return;
      case "message":
        return now.before(messageEntry(event));
      case "checked":
        if (event.phase !== "before") return now.before(checksEntry(event));
        // They run while the first change waits, and may run again after an approval.
        baseline?.remove();
        baseline = checksEntry(event);
        return ([...unfinished].at(-1) ?? now).before(baseline);
      case "compacted":
        return now.before(
          h(
            "li",
            {},
            folded(`Older messages are summarised, and ${event.kept} kept`, () => [
              codeBlock(textOf(event.message.parts, "text")),
            ]),
          ),
        );
      case "runFinished":
        end = event;
        return event.status === "parked" ? undefined : now.before(endEntry(event));
      case "redone":
        return now.before(entry("plain", [who("Its changes are back")], ""));
      case "undone":
        return now.before(entry("plain", [who("Its changes are undone")], ""));
      case "callStarted":
      case "approvalRequested":
      case "approvalAnswered":
      case "callFinished": {
        const call = calls.get(event.call) ?? callEntry(signal);
        if (!calls.has(event.call)) now.before(call.element);
        calls.set(event.call, call);
        unfinished[event.type === "callFinished" ? "delete" : "add"](call.element);
        return call.take(event);
      }
    }
  };
  return { element, take, conclude, dropDeltas };
}
