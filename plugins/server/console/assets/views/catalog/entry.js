// One verb or tool, with a form to run it.
import { fill, h } from "../../core/dom.js";
import { address } from "../../core/place.js";
import { schemaForm } from "../../form/form.js";
import { button } from "../../parts/action.js";
import { badge, withCode } from "../../parts/notice.js";
import { folded, valueBlock } from "../../parts/text.js";
import { trial } from "./trial.js";

/** @import { Descriptor } from "../../core/types.js" */

/** @param {Descriptor} entry */
function marksOf({ kind, audience = "staff", readOnly, idempotent, needsApproval, untrusted }) {
  return [
    kind,
    kind === "verb" && `for ${audience}`,
    readOnly && "read-only",
    idempotent && "idempotent",
    needsApproval && "needs approval",
    untrusted && "outside content",
  ].map((mark) => mark && badge(mark));
}

/** A result may be shown only once, as a new key is, so the next call does not take it away. */
function earlierCalls() {
  const list = h("ol", { class: "stack" });
  const element = h("details", { class: "earlier", hidden: true }, h("summary", {}, "Earlier calls"), list);
  const keep = (/** @type {unknown} */ input, /** @type {HTMLElement} */ outcome) => {
    element.hidden = false;
    list.prepend(h("li", { class: "card stack tight" }, h("h3", {}, "Input"), valueBlock(input), ...outcome.children));
    outcome.remove();
  };
  return { element, keep };
}

/** @param {Descriptor} entry @param {AbortSignal} signal Leaving the entry cancels its call. */
export function entryDetail(entry, signal) {
  const output = h("div", { class: "slot" });
  const again = h("div", { class: "slot", role: "status" });
  const earlier = earlierCalls();
  let running = new AbortController();
  const cancel = button("Cancel", () => running.abort());
  cancel.hidden = true;
  /** @type {{ input: unknown, outcome: HTMLElement, hasRun: boolean } | undefined} */
  let last;
  let isMeantAgain = false;

  const putAway = () => {
    if (last?.outcome.isConnected) earlier.keep(last.input, last.outcome);
    last = undefined;
    fill(again);
  };
  const runButton = () => form.querySelector("button[type=submit]")?.closest("button");
  const offerAgain = () => {
    const repeat = button("Run it again", () => {
      isMeantAgain = true;
      runButton()?.focus();
      form.requestSubmit();
    });
    fill(again, h("div", { class: "notice warn row" }, "It has just run with this input.", repeat));
    again.scrollIntoView({ block: "nearest" });
  };

  const submit = async (/** @type {unknown} */ input) => {
    const isRepeat = last?.hasRun && JSON.stringify(last.input) === JSON.stringify(input);
    if (isRepeat && !entry.readOnly && !isMeantAgain) return offerAgain();
    isMeantAgain = false;
    putAway();
    running = new AbortController();
    cancel.hidden = false;
    const { element, done } = trial(
      { kind: entry.kind, name: entry.name, input },
      AbortSignal.any([signal, running.signal]),
    );
    last = { input, outcome: element, hasRun: false };
    fill(output, element);
    last.hasRun = await done.finally(() => {
      if (document.activeElement === cancel) runButton()?.focus();
      cancel.hidden = true;
    });
  };
  const form = schemaForm(entry.inputSchema ?? {}, {
    label: "Run",
    submit,
    refused: putAway,
    first: entry.positionals,
    beside: [cancel],
  });
  const author =
    entry.module === "host" ? "the host" : h("a", { href: address("modules", entry.module) }, entry.module);
  return h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "row" },
      h("h2", { class: "mono" }, entry.name),
      ...marksOf(entry),
      h("span", { class: "muted end" }, "from ", author),
    ),
    h("p", { class: "prose" }, ...withCode(entry.description ?? "")),
    entry.prompt && h("p", { class: "prose muted" }, "For the model: ", ...withCode(entry.prompt)),
    h("div", { class: "card" }, form),
    again,
    output,
    h(
      "div",
      {},
      earlier.element,
      folded("Descriptor", () => [valueBlock(entry)]),
    ),
  );
}
