// Markdown as models write it, made of elements and text nodes. No part of the text is ever parsed as HTML.
import { add, h } from "../core/dom.js";
import { diffBlock, isDiff } from "../parts/diff.js";
import { codeBlock } from "../parts/text.js";
import { inline } from "./inline.js";

/**
 * Reads the block that starts at a line, if it is of its kind, and gives the line after it.
 * @typedef {(lines: string[], at: number, depth: number) => { element: HTMLElement, next: number } | undefined} Reader
 */

/** Beyond it, quotes and lists are text. */
const deepest = 12;
const fenceStart = /^( *)(`{3,}(?=[^`]*$)|~{3,})/;
const headingStart = /^ {0,3}(#{1,6})(?: |$)/;
const quoteStart = /^ {0,3}> ?/;
const itemStart = /^( *)(?:[-*+]|(\d{1,9})[.)])(?: {1,4}|$)/;

const isBlank = (/** @type {string} */ line) => line.trim() === "";
const isRule = (/** @type {string} */ line) => /^(-{3,}|\*{3,}|_{3,})$/.test(line.replaceAll(" ", ""));
const indentOf = (/** @type {string} */ line) => line.search(/[^ ]|$/);
const outdented = (/** @type {string} */ line, /** @type {number} */ by) => line.slice(Math.min(by, indentOf(line)));

/** The first line from `at` on that ends a block. @param {string[]} lines @param {number} at @param {(line: string, at: number) => boolean} ends */
function endOf(lines, at, ends) {
  while (at < lines.length && !ends(lines[at] ?? "", at)) at++;
  return at;
}

/** @type {Reader} */
function fenced(lines, at) {
  const [, indent = "", fence] = fenceStart.exec(lines[at] ?? "") ?? [];
  if (!fence) return undefined;
  const end = endOf(lines, at + 1, (line) => line.trim().startsWith(fence) && /^(`+|~+)$/.test(line.trim()));
  const code = lines
    .slice(at + 1, end)
    .map((line) => outdented(line, indent.length))
    .join("\n");
  return { element: isDiff(code) ? diffBlock(code) : codeBlock(code), next: end + 1 };
}

/** All have one rank, so that a model's outline cannot break the page's. @type {Reader} */
function heading(lines, at) {
  const line = lines[at] ?? "";
  const [start, marks] = headingStart.exec(line) ?? [];
  if (!start || !marks || isBlank(line.slice(start.length))) return undefined;
  return {
    element: h("h3", { "data-level": marks.length }, inline(line.slice(start.length).replace(/ #+$/, ""))),
    next: at + 1,
  };
}

/** @type {Reader} */
const rule = (lines, at) => (isRule(lines[at] ?? "") ? { element: h("hr"), next: at + 1 } : undefined);

/** @type {Reader} */
function quote(lines, at, depth) {
  const next = depth < deepest ? endOf(lines, at, (line) => !quoteStart.test(line)) : at;
  const inner = lines.slice(at, next).map((line) => line.replace(quoteStart, ""));
  return next > at ? { element: withBlocks(h("blockquote"), inner, depth + 1), next } : undefined;
}

/** @type {Reader} */
function list(lines, at, depth) {
  const first = depth < deepest && itemStart.exec(lines[at] ?? "");
  if (!first) return undefined;
  const element = first[2] ? h("ol", { start: Number(first[2]) }) : h("ul");
  for (let start; (start = itemStart.exec(lines[at] ?? "")) && !start[2] === !first[2] && !isRule(start.input);) {
    const [marker, indent = ""] = start;
    // Models indent what belongs to an item by two spaces, whatever the width of its marker.
    const end = endOf(lines, at + 1, (line) => !isBlank(line) && indentOf(line) < indent.length + 2);
    const words = start.input.slice(marker.length).replace(/^\[([ xX])\] /, (_, tick) => (tick === " " ? "☐ " : "☑ "));
    const rest = lines.slice(at + 1, end).map((line) => outdented(line, marker.length));
    element.append(withBlocks(h("li"), [words, ...rest], depth + 1));
    at = end;
  }
  return { element, next: at };
}

/** @param {string} line */
function cellsOf(line) {
  const cells = line
    .trim()
    .replace(/^\||(?<!\\)\|$/g, "")
    .split(/(?<!\\)\|/);
  return cells.map((it) => it.trim().replaceAll("\\|", "|"));
}

/** The second line of a table that starts here. @param {string[]} lines @param {number} at */
function rulerAt(lines, at) {
  const [head = "", second = ""] = lines.slice(at, at + 2);
  const ruler = head.includes("|") && second.includes("|") ? cellsOf(second) : [];
  return ruler.length === cellsOf(head).length && ruler.every((it) => /^:?-+:?$/.test(it)) ? ruler : undefined;
}

/** @type {Reader} */
function table(lines, at) {
  const ruler = rulerAt(lines, at);
  if (!ruler) return undefined;
  const next = endOf(lines, at + 2, (line) => !line.includes("|"));
  const row = (/** @type {"th" | "td"} */ tag, line = "") => {
    const element = h("tr");
    for (const [i, cell] of cellsOf(line).entries()) {
      const side = ruler[i]?.endsWith(":") && (ruler[i].startsWith(":") ? "center" : "right");
      element.append(h(cell ? tag : "td", { "data-align": side }, inline(cell)));
    }
    return element;
  };
  const body = h("tbody");
  for (const line of lines.slice(at + 2, next)) body.append(row("td", line));
  // It scrolls sideways, also by the keyboard.
  return {
    element: h("div", { class: "wide", tabindex: 0 }, h("table", {}, h("thead", {}, row("th", lines[at])), body)),
    next,
  };
}

/** Its line breaks stay, as in a chat. @param {string[]} lines @param {number} at */
function paragraph(lines, at) {
  const starts = [fenceStart, headingStart, quoteStart, itemStart];
  const next = endOf(
    lines,
    at + 1,
    (line, i) => isBlank(line) || isRule(line) || starts.some((it) => it.test(line)) || rulerAt(lines, i) !== undefined,
  );
  return { element: h("p", {}, inline(lines.slice(at, next).join("\n").trim())), next };
}

/** @param {HTMLElement} parent @param {string[]} lines @param {number} depth */
function withBlocks(parent, lines, depth) {
  for (let at = 0; (at = endOf(lines, at, (line) => !isBlank(line))) < lines.length;) {
    let block;
    for (const read of [fenced, heading, rule, quote, list, table]) block ??= read(lines, at, depth);
    block ??= paragraph(lines, at);
    add(parent, block.element);
    at = block.next;
  }
  return parent;
}

/** @param {string} text */
export const markdown = (text) => withBlocks(h("div", { class: "markdown" }), text.split(/\r?\n/), 0);
