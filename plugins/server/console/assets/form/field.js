// A field for a value of any schema: a labelled control, or a group of further fields.
import { fill, h, newId } from "../core/dom.js";
import { isObject } from "../core/json.js";
import { button } from "../parts/action.js";
import { withCode } from "../parts/notice.js";
import { controls } from "./controls.js";
import { shapeOf, simplified, typeText } from "./schema.js";

/** @import { Schema } from "../core/types.js" */

/**
 * @typedef {object} Reading
 * @property {Map<string, (message: string, hint?: string) => void>} places Shows an error at a JSON pointer, such as /edits/0/old.
 * @property {boolean} failed
 * @typedef {{ element: HTMLElement, read: (path: string, reading: Reading) => unknown }} Field
 * @typedef {{ name: string, schema: Schema, root: Schema, required: boolean, value: unknown, depth: number }} Wanted
 */

/** Beyond it, as in a schema that requires itself, a value is typed as JSON. */
const deepest = 8;

const pointerToken = (/** @type {string} */ name) => name.replaceAll("~", "~0").replaceAll("/", "~1");

/** The fields of an object, the required ones first. @param {Wanted} wanted @param {string[]} [first] @returns {Field} */
export function members({ schema, root, value, depth, required }, first = []) {
  const needed = schema.required ?? [];
  const given = new Map(Object.entries(isObject(value) ? value : {}));
  const known = new Map(Object.entries(schema.properties ?? {}));
  const names = [...new Set([...first, ...needed, ...known.keys()])].filter(
    (name) => known.has(name) || needed.includes(name),
  );
  const fields = names.map((name) => {
    const inner = simplified(known.get(name), root);
    return {
      name,
      ...field({
        name,
        schema: inner,
        root,
        required: needed.includes(name),
        value: given.get(name),
        depth: depth + 1,
      }),
    };
  });
  // Members that only the JSON editor can add are kept.
  const others = [...given].filter(([name]) => !names.includes(name));
  return {
    element: h("div", { class: "fields" }, ...fields.map((it) => it.element)),
    read(path, reading) {
      const read = fields.map((it) => [it.name, it.read(`${path}/${pointerToken(it.name)}`, reading)]);
      const filled = [...read.filter(([, it]) => it !== undefined), ...others];
      return filled.length || required ? Object.fromEntries(filled) : undefined;
    },
  };
}

/** An object that may be left out has no fields until it is added. @param {Wanted} wanted @returns {Field} */
function optionalMembers(wanted) {
  /** @type {Field | undefined} */
  let inner;
  const place = h("div", { class: "slot" });
  const set = (/** @type {boolean} */ present) => {
    inner = present ? members({ ...wanted, required: true }) : undefined;
    fill(place, inner?.element);
    fill(toggle, `${present ? "Remove" : "Add"} ${wanted.name}`);
  };
  const toggle = button("", () => set(!inner), "small");
  set(wanted.value !== undefined);
  return { element: h("div", { class: "fields" }, toggle, place), read: (path, reading) => inner?.read(path, reading) };
}

/** @param {Wanted} wanted @returns {Field} */
function list({ name, schema, root, value, depth, required }) {
  /** @type {Set<Field>} */
  const fields = new Set();
  const rows = h("div", { class: "fields slot" });
  let made = 0;
  const addRow = (/** @type {unknown} */ given) => {
    const label = `${name} ${++made}`;
    const inner = field({
      name: label,
      schema: simplified(schema.items, root),
      root,
      required: true,
      value: given,
      depth: depth + 1,
    });
    const remove = button("Remove", () => (fields.delete(inner), more.focus(), row.remove()), "small");
    remove.ariaLabel = `Remove ${label}`;
    const row = h("div", { class: "entry" }, inner.element, remove);
    fields.add(inner);
    rows.append(row);
    return row;
  };
  const more = button(`Add to ${name}`, () => focusFirst(addRow(undefined)), "small");
  if (Array.isArray(value)) value.forEach(addRow);
  else if (required) addRow(undefined);
  return {
    element: h("div", { class: "fields" }, rows, more),
    read(path, reading) {
      const items = [...fields].map((it, i) => it.read(`${path}/${i}`, reading));
      // An empty row would shift the places of the server's errors.
      items.forEach((it, i) => it === undefined && reading.places.get(`${path}/${i}`)?.("fill it in, or remove it"));
      return items.length || required || value !== undefined ? items : undefined;
    },
  };
}

/** @param {Element} parent */
function focusFirst(parent) {
  const control = parent.querySelector("input, textarea, select, button");
  if (control instanceof HTMLElement) control.focus();
}

/** @param {Wanted} wanted @returns {Field} */
export function field(wanted) {
  const { name, schema, required, value } = wanted;
  const shape = wanted.depth > deepest ? "json" : shapeOf(schema);
  const isGroup = shape === "object" || shape === "list";
  const makeGroup = shape === "list" ? list : required ? members : optionalMembers;
  const inner = isGroup ? makeGroup(wanted) : controls[shape](schema, value, required);

  const about = h("p", { class: "about", id: newId() }, ...withCode(schema.description ?? schema.title ?? ""));
  const error = h("p", { class: "error", id: newId() });
  const note = h("span", { class: "type" }, [required && "required", typeText(schema)].filter(Boolean).join(" · "));
  const element = isGroup
    ? h("fieldset", { tabindex: -1 }, h("legend", {}, h("code", {}, name), note), about, error, inner.element)
    : h("div", { class: `field ${shape}` });
  const control = isGroup ? element : inner.element;
  control.setAttribute("aria-describedby", `${error.id} ${about.id}`);
  if (!isGroup) {
    control.id = newId();
    control.ariaRequired = required && shape !== "boolean" ? "true" : null;
    fill(element, h("div", { class: "name" }, h("label", { for: control.id }, name), note), control, error, about);
  }

  /** @type {Field["read"]} */
  const read = (path, reading) => {
    const show = (/** @type {string} */ message, hint = "") => {
      if (!isGroup) control.ariaInvalid = "true";
      if (!reading.failed) error.role = "alert";
      if (!error.textContent)
        fill(error, ...withCode(message), hint && h("span", { class: "hint" }, ...withCode(hint)));
      if (reading.failed) return;
      reading.failed = true;
      control.focus({ preventScroll: true });
      element.scrollIntoView({ block: "nearest" });
      error.scrollIntoView({ block: "nearest" });
    };
    control.ariaInvalid = error.role = null;
    fill(error);
    reading.places.set(path, show);
    try {
      return inner.read(path, reading);
    } catch (thrown) {
      return void show(thrown instanceof Error ? thrown.message : String(thrown));
    }
  };
  return { element, read };
}
