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

/** @param {Descriptor} entry @param {AbortSignal} signal Leaving the entry cancels its call. */
export function entryDetail(entry, signal) {
  const output = h("div", { class: "slot" });
  const stdin = h("textarea", { rows: 2, "aria-label": "Standard input", spellcheck: "false" });
  let running = new AbortController();
  const cancel = button("Cancel", () => running.abort());
  cancel.hidden = true;

  const submit = async (/** @type {unknown} */ input) => {
    running = new AbortController();
    cancel.hidden = false;
    const { element, done } = trial(
      { kind: entry.kind, name: entry.name, input, stdin: stdin.value },
      AbortSignal.any([signal, running.signal]),
    );
    fill(output, element);
    await done.finally(() => {
      if (document.activeElement === cancel) form.querySelector("button[type=submit]")?.closest("button")?.focus();
      cancel.hidden = true;
    });
  };
  const form = schemaForm(entry.inputSchema ?? {}, {
    label: "Run",
    submit,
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
    output,
    h(
      "div",
      {},
      entry.kind === "verb" && folded("Standard input", () => [stdin]),
      folded("Descriptor", () => [valueBlock(entry)]),
    ),
  );
}
