// One call, and all that it says while it runs.
import { ApiError, request, unreachable } from "../../core/api.js";
import { add, fill, h } from "../../core/dom.js";
import { eventsIn } from "../../core/events.js";
import { count, duration } from "../../core/format.js";
import { contentBlocks } from "../../parts/content.js";
import { diffOrText } from "../../parts/diff.js";
import { failureOf } from "../../parts/failure.js";
import { badge } from "../../parts/notice.js";
import { folded, valueBlock } from "../../parts/text.js";
import { inputFeed } from "./input.js";
import { answerQuestion } from "./question.js";

/** @typedef {{ text?: string, base64?: string }} Bytes */

const mostEvents = 1000;
const mostPrinted = 1 << 20;

/** @param {Bytes} bytes */
const textOf = ({ text, base64 }) => text ?? (base64 ? `⟨${count(atob(base64).length, "byte")}, not UTF-8⟩` : "");

/** What it prints and emits, in order. A call may go on without end, so only the latest is kept. */
function eventLog() {
  const element = h("pre", { hidden: true });
  const cutMark = h("span", { class: "muted", hidden: true }, "⋯ earlier output is not kept\n");
  element.append(cutMark);
  let size = 0;
  const take = (/** @type {Bytes & { event: { type?: string, message?: string } }} */ emitted) => {
    const { type, ...rest } = emitted.event;
    const printed = type === "stdout" || type === "stderr";
    const line = printed
      ? h("span", { class: type === "stderr" && "muted" }, textOf(emitted))
      : h(
          "span",
          { class: "event" },
          h("b", {}, type ?? "event"),
          " ",
          rest.message ?? JSON.stringify(rest),
          textOf(emitted),
          "\n",
        );
    element.hidden = false;
    element.append(line);
    size += line.textContent.length;
    while (element.childElementCount > 2 && (size > mostPrinted || element.childElementCount > mostEvents)) {
      size -= cutMark.nextSibling?.textContent?.length ?? 0;
      cutMark.nextSibling?.remove();
      cutMark.hidden = false;
    }
  };
  return { element, take };
}

/** @param {Bytes & { result: unknown, status: number }} outcome */
function resultOf({ result, status, ...bytes }) {
  const text = textOf(bytes);
  if (result === null || result === undefined) return [text && diffOrText(text)];
  const blocks = contentBlocks(result);
  if (blocks) return blocks;
  const words = text || (status !== 0 && failureOf(result));
  return words ? [diffOrText(words), folded("As JSON", () => [valueBlock(result)])] : [valueBlock(result)];
}

/**
 * `done` gives whether the call came to a result. If it is refused before it says anything, `element` goes.
 * @param {{ kind: string, name: string, input: unknown }} call @param {AbortSignal} signal
 */
export function trial(call, signal) {
  const state = h("span", { class: "row", role: "status" }, badge("running"));
  const log = eventLog();
  const questions = h("div", { class: "stack slot" });
  const element = h(
    "section",
    { class: "stack tight", "aria-label": "Outcome" },
    h("div", { class: "row" }, h("h3", {}, "Outcome"), state),
    log.element,
    questions,
  );
  const began = performance.now();
  const over = new AbortController();
  const feed = inputFeed(over.signal);
  const end = (/** @type {string} */ how, note = "") =>
    fill(state, badge(how), h("span", { class: "muted" }, note, duration(performance.now() - began)));

  const follow = async () => {
    const body = { ...call, wantsText: true, interactive: true };
    const response = await request("POST", "v1/dispatch", { body, signal, headers: { accept: "text/event-stream" } });
    for await (const { name, data } of eventsIn(response)) {
      if (name === "event") log.take(data);
      if (name === "question") {
        const card = data.question.type === "stdin" ? feed(data.id) : answerQuestion(data, over.signal);
        add(questions, card);
        card?.scrollIntoView({ block: "nearest" });
      }
      if (name === "error") throw new ApiError(data.error);
      if (name !== "result") continue;
      // The result belongs above the questions that are settled.
      const result = h("div", { class: "stack tight slot" }, ...resultOf(data));
      questions.before(result);
      result.scrollIntoView({ block: "nearest" });
      if (data.status) end("failed", `exit status ${data.status} · `);
      else end("done");
      return true;
    }
    throw unreachable();
  };
  const done = follow()
    .catch((error) => {
      end(signal.aborted ? "cancelled" : "failed");
      if (signal.aborted) return false;
      if (log.element.hidden && !questions.hasChildNodes()) element.remove();
      throw error;
    })
    .finally(() => over.abort());
  return { element, done };
}
