// The controls for single values. Each reads as undefined while it is empty, and throws for what is no value.
import { h } from "../core/dom.js";
import { parse, pretty } from "../core/json.js";

/** @import { Schema } from "../core/types.js" */
/** @typedef {{ element: HTMLElement, read: () => unknown }} Control */
/** @typedef {(schema: Schema, value: unknown, required: boolean) => Control} MakeControl */

/** @param {unknown} value */
const shown = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));

/** @param {Schema} schema @param {string} text */
function textArea(schema, text) {
  const element = h("textarea", {
    rows: 1,
    spellcheck: "false",
    autocapitalize: "off",
    placeholder: shown(schema.default),
  });
  element.value = text;
  return element;
}

/** @type {MakeControl} */
function string(schema, value) {
  const element = textArea(schema, shown(value));
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    element.form?.requestSubmit();
  });
  return { element, read: () => element.value || (value === "" ? "" : undefined) };
}

/** @type {MakeControl} */
function number(schema, value) {
  const element = h("input", { type: "text", class: "short", autocomplete: "off", placeholder: shown(schema.default) });
  element.value = shown(value);
  const read = () => {
    const text = element.value.trim();
    if (!text) return undefined;
    if (!Number.isFinite(Number(text))) throw new Error("expected a number");
    return /^-?[1-9]\d*$/.test(text) ? parse(text) : Number(text);
  };
  return { element, read };
}

/** @type {MakeControl} */
function boolean(schema, value, required) {
  const element = h("input", { type: "checkbox" });
  element.checked = (value ?? schema.default) === true;
  let given = required || value !== undefined;
  element.addEventListener("change", () => (given = true));
  return { element, read: () => (given ? element.checked : undefined) };
}

/** @type {MakeControl} */
function choice(schema, value, required) {
  const values = schema.enum ?? [];
  const unset = schema.default !== undefined ? `Default: ${shown(schema.default)}` : required ? "Choose…" : "Not set";
  const element = h("select", {}, h("option", {}, unset), ...values.map((it) => h("option", {}, shown(it))));
  element.selectedIndex = values.findIndex((it) => pretty(it) === pretty(value)) + 1;
  return { element, read: () => values[element.selectedIndex - 1] };
}

/** @type {MakeControl} */
function json(schema, value) {
  const element = textArea(schema, value === undefined ? "" : pretty(value));
  element.classList.add("json");
  const read = () => {
    try {
      return element.value.trim() ? parse(element.value) : undefined;
    } catch {
      throw new Error('expected JSON, such as {"a": 1}, [1, 2] or "a text"');
    }
  };
  return { element, read };
}

export const controls = { string, number, boolean, choice, json };
