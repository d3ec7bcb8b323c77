// A form for a schema, which can also be edited as JSON.
import { ApiError } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { attempt, button } from "../parts/action.js";
import { field, members } from "./field.js";
import { shapeOf, simplified } from "./schema.js";

/** @import { Schema } from "../core/types.js" */
/** @import { Reading } from "./field.js" */

/** At each of its fields, or at the nearest one around that. @param {ApiError} error @param {Reading} reading */
function placeError({ detail, message, hint }, reading) {
  for (let pointer of [detail?.field ?? "", ...(detail?.otherFields ?? [])]) {
    while (pointer && !reading.places.has(pointer)) pointer = pointer.replace(/\/?[^/]*$/, "");
    if (pointer) reading.places.get(pointer)?.(message, hint);
  }
}

/**
 * @param {Schema} root
 * @param {object} options
 * @param {string} options.label Of the button.
 * @param {(value: unknown) => Promise<unknown>} options.submit Its failure is shown at the fields that it names, or else above the button.
 * @param {() => void} [options.refused] Called in place of `submit`, if a field holds no value.
 * @param {unknown} [options.initial]
 * @param {string[]} [options.first] The members to put at the top.
 * @param {HTMLElement[]} [options.beside] Further buttons.
 */
export function schemaForm(root, { label, submit, refused, initial, first, beside = [] }) {
  const schema = simplified(root, root);
  const hasFields = shapeOf(schema) === "object";
  let asJson = !hasFields;
  const build = (/** @type {unknown} */ value) => {
    const wanted = { name: "input", root, required: true, value, depth: 0 };
    return asJson
      ? field({ ...wanted, schema: { type: "object" }, value: value ?? {} })
      : members({ ...wanted, schema }, first);
  };
  let current = build(initial);
  const read = () => {
    /** @type {Reading} */
    const reading = { places: new Map(), failed: false };
    return { value: current.read("", reading) ?? {}, reading };
  };

  const place = h("div", {}, current.element);
  const errors = h("div", { class: "slot" });
  const switchEditor = () => {
    const { value, reading } = read();
    if (reading.failed) return;
    asJson = !asJson;
    current = build(value);
    fill(place, current.element);
    fill(toggle, asJson ? "Edit as a form" : "Edit as JSON");
  };
  const toggle = button("Edit as JSON", switchEditor, "quiet");
  const go = h("button", { type: "submit", class: "primary" }, label);
  const takesInput = Object.keys(schema.properties ?? {}).length > 0;
  place.hidden = hasFields && !takesInput;
  const element = h(
    "form",
    { class: "stack", novalidate: true },
    place,
    errors,
    h("div", { class: "controls" }, go, ...beside, hasFields && takesInput && toggle),
  );

  const send = async () => {
    const { value, reading } = read();
    if (reading.failed) return refused?.();
    await submit(value).catch((error) => {
      if (error instanceof ApiError) placeError(error, reading);
      if (!reading.failed) throw error;
    });
  };
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    void attempt(go, send, errors);
  });
  return element;
}
