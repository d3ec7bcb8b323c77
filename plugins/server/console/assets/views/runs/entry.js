import { h } from "../../core/dom.js";

/** @import { Child } from "../../core/dom.js" */

/** One entry of a timeline. @param {string} tone @param {Child[]} head @param {Child} aside @param {...Child} body */
export function entry(tone, head, aside, ...body) {
  return h(
    "li",
    { class: tone },
    h("div", { class: "row" }, ...head, aside && h("span", { class: "muted end" }, aside)),
    ...body,
  );
}

/** @param {string} text */
export const who = (text) => h("strong", {}, text);
