// The one way into the page. A string always becomes a text node.

/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */

/** Control characters, and those that reorder text: with them a diff could read as something that it is not. */
const misleading = /(?![\t\n\r])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** @param {string} text */
export function visible(text) {
  return text.replace(misleading, (it) => `⟨U+${it.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}⟩`);
}

/** @param {ParentNode} parent @param {...Child} children */
export function add(parent, ...children) {
  for (const child of children) {
    if (child instanceof Node) parent.append(child);
    else if (child || child === 0) parent.append(visible(String(child)));
  }
}

/** @param {Element} parent @param {...Child} children */
export function fill(parent, ...children) {
  parent.replaceChildren();
  add(parent, ...children);
}

/** @param {Element} element @param {Attributes} attributes */
function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  set(element, attributes);
  add(element, ...children);
  return element;
}

/** @param {"svg" | "path"} tag @param {Attributes} attributes */
export function svg(tag, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  set(element, attributes);
  return element;
}

let lastId = 0;
export const newId = () => `id${++lastId}`;

/**
 * Gives a function that keeps the children of `parent` in step with a list. An item that has not changed keeps its
 * element, and so its focus and what was typed into it.
 * @template Item
 * @param {Element} parent @param {(item: Item) => string} keyOf @param {(item: Item) => HTMLElement} render
 */
export function keyed(parent, keyOf, render) {
  /** @type {Map<string, { json: string, element: HTMLElement }>} */
  let shown = new Map();
  return (/** @type {Item[]} */ items) => {
    const focused = [...shown].find(([, it]) => it.element.contains(document.activeElement))?.[0];
    const before = shown;
    shown = new Map();
    for (const item of items) {
      const json = JSON.stringify(item);
      const old = before.get(keyOf(item));
      shown.set(keyOf(item), old?.json === json ? old : { json, element: render(item) });
    }
    for (const [key, old] of before) if (shown.get(key) !== old) old.element.remove();
    let next = parent.firstElementChild;
    for (const { element } of shown.values()) {
      if (element === next) next = next.nextElementSibling;
      else parent.insertBefore(element, next);
    }
    if (focused === undefined || parent.contains(document.activeElement)) return;
    const heir = shown.get(focused)?.element.querySelector("a, button") ?? parent.closest("[tabindex]");
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  };
}
