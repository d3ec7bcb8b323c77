// A list beside the item that is chosen. A narrow window shows one of the two.
import { fill, h } from "../core/dom.js";
import { address } from "../core/place.js";

/** @import { Child } from "../core/dom.js" */

/** Makes a list of links one stop for Tab, within which the arrow keys move. @param {HTMLElement} list */
function roving(list) {
  const links = () => [...list.querySelectorAll("a")];
  list.addEventListener("keydown", (event) => {
    const all = links();
    const at = all.findIndex((it) => it === document.activeElement);
    const to = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: all.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    all[to]?.focus();
  });
  const settle = () => {
    const all = links();
    const stop = all.find((it) => it === document.activeElement) ?? all.find((it) => it.ariaCurrent) ?? all[0];
    for (const link of all) link.tabIndex = link === stop ? 0 : -1;
  };
  list.addEventListener("focusin", settle);
  return settle;
}

/** @param {string} section @param {string} label What the list holds. @param {...Child} above */
export function split(section, label, ...above) {
  const list = h("ul", { class: "items", "aria-label": label });
  const below = h("div", { class: "slot" });
  const content = h("div", { class: "stack" });
  const back = h("a", { class: "back", href: address(section) }, `All ${label.toLowerCase()}`);
  const detail = h("div", { class: "detail", tabindex: -1 }, back, content);
  const side = h(
    "div",
    { class: "side" },
    h("div", { class: "above" }, ...above),
    h("div", { class: "scroll" }, list, below),
  );
  const element = h("div", { class: "split" }, side, detail);
  const settle = roving(list);
  let chosen = "";

  /** Call it after a change to the list. */
  const mark = () => {
    for (const link of list.querySelectorAll("a"))
      link.ariaCurrent = link.getAttribute("href") === chosen ? "true" : null;
    settle();
  };

  /** @param {string[]} place @param {...Child} children */
  const show = (place, ...children) => {
    const hadFocus = element.contains(document.activeElement);
    chosen = place.length ? address(section, ...place) : "";
    element.classList.toggle("chosen", place.length > 0);
    fill(content, ...children);
    mark();
    scrollTo(0, 0);
    list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
    // Beside the list, the item is the next stop for Tab anyway.
    const kept = element.contains(document.activeElement) && document.activeElement?.checkVisibility();
    if (hadFocus && !kept) (place.length ? detail : (list.querySelector("a") ?? detail)).focus({ preventScroll: true });
  };
  return { element, list, below, mark, show };
}

/** @param {string} href @param {Child[]} first @param {Child} second */
export function item(href, first, second) {
  return h("li", {}, h("a", { href }, h("span", { class: "row" }, ...first), h("span", { class: "second" }, second)));
}

/** @param {string} label @param {() => void} changed */
export function searchBox(label, changed) {
  const element = h("input", { type: "search", class: "grow", "aria-label": label, placeholder: "Search" });
  element.addEventListener("input", changed);
  return element;
}

/** @param {string} label @param {[value: string, text: string][]} choices @param {() => void} changed */
export function picker(label, choices, changed) {
  const element = h("select", { "aria-label": label }, ...choices.map(([value, text]) => h("option", { value }, text)));
  element.addEventListener("change", changed);
  return element;
}
