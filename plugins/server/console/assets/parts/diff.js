import { h } from "../core/dom.js";
import { isObject } from "../core/json.js";
import { codeBlock, linesOf, withLines } from "./text.js";

const hunkHead = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const fileHead = /^(--- |\+\+\+ )/;
// Without the flag m, for which a carriage return within a line would begin another.
const plainHead =
  /(?<=^|\n)diff --git a\/([\w.][\w./-]*) b\/\1\nindex \w+\.\.\w+ 100644\n--- a\/\1\n\+\+\+ b\/\1(?=\n)/g;

/** @param {string} text */
export const isDiff = (text) => /^(@@ -\d|diff --git |\*\*\* Begin Patch)/m.test(text);

/** @param {string} line */
const sortOf = (line) => (line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : "same");

/** @param {string} sort @param {string} line @param {number} [before] @param {number} [after] */
function row(sort, line, before, after) {
  const text = h(sort === "added" ? "ins" : sort === "removed" ? "del" : "span", {}, line);
  return h("div", { class: sort, "data-before": before, "data-after": after }, text);
}

/** A unified diff. Only the four lines that begin a plain change to a file are shortened, to one. @param {string} text */
export function diffBlock(text) {
  let [before, after, left] = [0, 0, 0];
  return withLines(h("div", { class: "diff numbered" }), linesOf(text.replace(plainHead, "$1")), (line) => {
    const hunk = hunkHead.exec(line);
    if (hunk) [before, after, left] = [Number(hunk[1]), Number(hunk[3]), Number(hunk[2] ?? 1) + Number(hunk[4] ?? 1)];
    if (line.startsWith("@@") || line.startsWith("\\")) return row("hunk", line);
    // Within a hunk, "--- x" is a removed line.
    if (left <= 0) return row(fileHead.test(line) || /^[^-+ ]/.test(line) ? "file" : sortOf(line), line);
    const sort = sortOf(line);
    left -= sort === "same" ? 2 : 1;
    return row(sort, line, sort === "added" ? undefined : before++, sort === "removed" ? undefined : after++);
  });
}

/** @param {string} text */
export const diffOrText = (text) => (isDiff(text) ? diffBlock(text) : codeBlock(text));

/** @param {string} sign @param {unknown} text */
const signed = (sign, text) => (typeof text === "string" && text ? linesOf(text).map((line) => sign + line) : []);

/**
 * The change that a call's input asks for, if it is a patch or has edits. A whole file's content does not tell what it
 * replaces.
 * @param {unknown} input
 */
export function requestedChange(input) {
  if (!isObject(input)) return undefined;
  if (typeof input.patch === "string") return diffBlock(input.patch);
  if (typeof input.path !== "string") return undefined;
  const edits = Array.isArray(input.edits) ? input.edits.filter(isObject) : [input];
  const lines = edits.flatMap((edit, i) => [...(i ? ["⋯"] : []), ...signed("-", edit.old), ...signed("+", edit.new)]);
  return lines.length ? withLines(h("div", { class: "diff" }), lines, (line) => row(sortOf(line), line)) : undefined;
}
