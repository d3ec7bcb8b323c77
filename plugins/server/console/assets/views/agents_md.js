import { verb } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { count, number } from "../core/format.js";
import { live, whenChanged } from "../core/live.js";
import { address } from "../core/place.js";
import { button } from "../parts/action.js";
import { badge, errorSlot, notice } from "../parts/notice.js";
import { picker } from "../parts/split.js";

/** @import { View } from "../core/types.js" */
/** @typedef {{ module: string, title: string, priority: number, bytes: number, dropped: boolean }} Section */
/** @typedef {{ text: string, sections: Section[] }} Document */

/** The sections follow each other in the text. What is left says which were dropped. @param {Document} whole */
function cut({ text, sections }) {
  const bytes = new TextEncoder().encode(text);
  let at = 0;
  const take = (/** @type {number} */ size) => new TextDecoder().decode(bytes.subarray(at, (at += size))).trimEnd();
  return {
    parts: sections.map((it) => ({ ...it, text: take(it.bytes) })),
    rest: take(bytes.length),
    total: bytes.length,
  };
}

/** @param {Section & { text: string }} section @param {number} total */
function sectionOf({ module, title, priority, bytes, dropped, text }, total) {
  const name = title || (module === "host" ? "Title" : "Untitled");
  const state = () => dropped && badge(bytes ? "cut" : "dropped");
  const author = module === "host" ? "host" : h("a", { href: address("modules", module) }, module);
  const head = h(
    "div",
    { class: "row" },
    h("h2", {}, name),
    state(),
    h("span", { class: "muted end" }, author, ` · priority ${priority} · ${count(bytes, "byte")}`),
  );
  const card = h("section", { class: "card stack tight", tabindex: -1 }, head, text && h("pre", {}, text));

  const share = h("span", { class: "share" });
  share.style.setProperty("--share", `${(100 * bytes) / total}%`);
  const jump = button("", () => (card.scrollIntoView(), card.focus()));
  fill(
    jump,
    h(
      "span",
      { class: "row" },
      h("span", { class: "first" }, name),
      state(),
      h("span", { class: "muted" }, `${number(bytes)} B`),
    ),
    h("span", { class: "second" }, module),
    share,
  );
  return { card, entry: h("li", {}, jump) };
}

/** @param {AbortSignal} signal @returns {View} */
export function agentsMdView(signal) {
  const outline = h("ul", { class: "items", "aria-label": "Sections of AGENTS.md" });
  const size = h("p", { class: "muted", role: "status" });
  const content = h("div", { class: "stack" });
  const errors = errorSlot();
  const show = whenChanged((/** @type {Document} */ whole) => {
    const { parts, rest, total } = cut(whole);
    const sections = parts.map((it) => sectionOf(it, total));
    fill(size, `${count(total, "byte")} in ${count(parts.length, "section")}`);
    fill(outline, ...sections.map((it) => it.entry));
    fill(
      content,
      errors.element,
      ...sections.map((it) => it.card),
      rest && notice("warn", rest, "The setting `agentsMd.maxBytes` is the budget."),
    );
  });
  content.append(errors.element);
  const load = async (/** @type {AbortSignal} */ current) =>
    show(await verb("agents-md", { audience: audience.value, lane: lane.value, coaching: coaching.checked }, current));
  const audience = picker(
    "Reader",
    [
      ["agent", "For an agent"],
      ["staff", "For staff"],
    ],
    () => refresh(),
  );
  const lane = picker(
    "Lane",
    [
      ["standalone", "Standalone"],
      ["conversation", "Conversation"],
      ["both", "Both lanes"],
    ],
    () => refresh(),
  );
  const coaching = h("input", { type: "checkbox" });
  const refresh = live(signal, ["modules"], load, errors.report);
  coaching.addEventListener("change", refresh);

  const above = h("div", { class: "above" }, audience, lane, h("label", {}, coaching, "Coaching"), size);
  const side = h("div", { class: "side" }, above, h("div", { class: "scroll" }, outline));
  return { element: h("div", { class: "split both" }, side, h("div", { class: "detail" }, content)) };
}
