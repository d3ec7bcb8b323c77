// Blocks of other people's text.
import { add, h } from "../core/dom.js";
import { count } from "../core/format.js";
import { pretty } from "../core/json.js";
import { button } from "./action.js";

/** @import { Child } from "../core/dom.js" */

const mostLines = 200;

/**
 * Shows the first lines, and the others on request, so that a long result does not bury the page.
 * @param {HTMLElement} block @param {string[]} lines @param {(line: string) => Child} render
 */
export function withLines(block, lines, render) {
  const show = (/** @type {string[]} */ some) => some.forEach((line) => add(block, render(line)));
  show(lines.slice(0, mostLines));
  if (lines.length <= mostLines) return block;
  const more = button(`Show ${count(lines.length - mostLines, "more line")}`, () => {
    block.tabIndex = -1;
    block.focus({ preventScroll: true });
    more.remove();
    show(lines.slice(mostLines));
  });
  block.append(more);
  return block;
}

/** @param {string} text */
export const linesOf = (text) => text.replace(/\n$/, "").split("\n");

/** @param {string} text */
export const codeBlock = (text) => withLines(h("pre"), linesOf(text), (line) => `${line}\n`);

/** @param {unknown} value */
export const valueBlock = (value) => codeBlock(typeof value === "string" ? value : pretty(value));

/** Its content is made when it is first opened. @param {Child} summary @param {() => Child[]} content */
export function folded(summary, content) {
  const element = h("details", {}, h("summary", {}, summary));
  element.addEventListener("toggle", () => add(element, ...content()), { once: true });
  return element;
}

/** Names and values. A pair without a value is left out. @param {[string, Child][]} pairs */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => value || value === 0);
  return h(
    "dl",
    { class: "facts" },
    ...given.map(([name, value]) => h("div", {}, h("dt", {}, name), h("dd", {}, value))),
  );
}
