// Turns a run's events into a list, as they come.
import { add, fill, h } from "../../core/dom.js";
import { cost, count, number } from "../../core/format.js";
import { diffBlock } from "../../parts/diff.js";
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
  const words = text && h("p", { class: "prose" }, text);
  const isShort = text.length <= 100 && !text.includes("\n");
  return entry(
    source === "model" ? "model" : "user",
    [speaker, isShort && words],
    spent || (images > 0 && count(images, "image")),
    reasoning && folded("Reasoning", () => [h("p", { class: "prose muted" }, reasoning)]),
    !isShort && words,
  );
}

/** @param {Finished} event */
function endEntry({ status, reason, hint, changed, buildOutput, rolledBack, diff, output }) {
  const isParked = status === "parked";
  const own = changed.filter((it) => !it.buildOutput);
  const files = own.map((it) => h("li", {}, h("span", { class: "muted" }, `${it.effect} `), it.path));
  return entry(
    toneOf(status),
    [who(isParked ? "Waits for a person" : "Ended"), badge(status), rolledBack && badge("rolled back")],
    !isParked && own.length > 0 && count(own.length, "file"),
    !isParked && reason && h("p", { class: "prose" }, reason),
    !isParked && hint && h("p", { class: "muted" }, ...withCode(hint)),
    !isParked && files.length > 0 && h("ul", { class: "names mono" }, ...files),
    !isParked &&
      buildOutput &&
      h(
        "p",
        { class: "muted" },
        `Build output: ${count(buildOutput.files, "file")} (${buildOutput.places.join(", ")})`,
      ),
    !isParked && diff && diffBlock(diff),
    output !== undefined && valueBlock(output),
  );
}

export function timeline() {
  // The last entry holds what is not recorded: the model's words as they come, or what is being done.
  const [thinking, saying, doing] = [
    h("p", { class: "prose muted slot" }),
    h("p", { class: "prose slot" }),
    h("p", { class: "muted clipped" }),
  ];
  const now = h("li", { class: "now open" }, thinking, saying, doing);
  const element = h("ol", { class: "timeline", "aria-label": "Timeline" }, now);
  const dropDeltas = () => (fill(thinking), fill(saying), fill(doing, "Working…"));
  /** @type {Map<string, ReturnType<typeof callEntry>>} */
  const calls = new Map();
  /** @type {Set<Element>} */
  const unfinished = new Set();

  /** @param {RunEvent} event */
  const take = (event) => {
    if (event.seq !== undefined || event.type === "retry") dropDeltas();
    switch (event.type) {
      case "textDelta":
      case "reasoningDelta":
        fill(doing);
        return add(event.type === "textDelta" ? saying : thinking, event.text);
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
        return now.before(entry("plain", [who("Resumed")], event.model));
      case "message":
        return now.before(messageEntry(event));
      case "checked":
        // After an approval they run again, ahead of the call that has waited.
        return ((event.phase === "before" && [...unfinished].at(0)) || now).before(checksEntry(event));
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
        return now.before(endEntry(event));
      case "redone":
        return now.before(entry("plain", [who("Its changes are back")], ""));
      case "undone":
        return now.before(entry("plain", [who("Its changes are undone")], ""));
      case "callStarted":
      case "approvalRequested":
      case "approvalAnswered":
      case "callFinished": {
        const call = calls.get(event.call) ?? callEntry();
        if (!calls.has(event.call)) now.before(call.element);
        calls.set(event.call, call);
        unfinished[event.type === "callFinished" ? "delete" : "add"](call.element);
        return call.take(event);
      }
    }
  };
  return { element, take, dropDeltas };
}
