// Schemas: those of any Standard Schema library, and `t` for a script that wants no dependency.
/** @import * as api from "../index.js" */
import { TenonError } from "./results.js";

/** The host checks values against its JSON Schema, so it only has defaults to fill in. */
class Type {
  /** @param {Record<string, any>} schema @param {(value: any) => any} fill */
  constructor(schema, fill = (value) => value, isOptional = false) {
    this.schema = schema;
    this.fill = fill;
    this.isOptional = isOptional;
  }

  get "~standard"() {
    const json = () => this.schema;
    const validate = (/** @type {unknown} */ value) => ({ value: this.fill(value) });
    return { version: 1, vendor: "tenon", validate, jsonSchema: { input: json, output: json } };
  }

  optional() {
    return new Type(this.schema, (value) => (value === undefined ? value : this.fill(value)), true);
  }

  /** @param {unknown} usual */
  default(usual) {
    return new Type({ ...this.schema, default: usual }, (value) => this.fill(value ?? structuredClone(usual)), true);
  }
}

/** @typedef {string | Record<string, unknown>} Rules */
/** @type {(schema: object, rules?: Rules, fill?: (value: any) => any) => any} */
const type = (schema, rules, fill) =>
  new Type({ ...schema, ...(typeof rules === "string" ? { description: rules } : rules) }, fill);

/** @param {number} value */
function exact(value) {
  if (value === undefined || Number.isSafeInteger(value)) return value;
  throw new TenonError("validation", "an integer is too large for JavaScript to hold exactly", "Keep it below 2^53.");
}

/** @type {typeof api.t} */
export const t = {
  string: (rules) => type({ type: "string" }, rules),
  path: (rules) => type({ type: "string", format: "path" }, rules),
  integer: (rules) => type({ type: "integer" }, rules, exact),
  number: (rules) => type({ type: "number" }, rules),
  boolean: (rules) => type({ type: "boolean" }, rules),
  enum: (values, rules) => type({ type: "string", enum: values }, rules),
  any: (rules) => type({}, rules),
  array: (/** @type {any} */ items, rules) =>
    type({ type: "array", items: items.schema }, rules, (list) => list.map(items.fill)),
  object(shape, rules) {
    const members = /** @type {[string, Type][]} */ (/** @type {unknown} */ (Object.entries(shape)));
    return type(objectSchema(shape, "input"), rules, (given) => {
      for (const [name, member] of members) {
        const value = member.fill(given[name]);
        if (value !== undefined) given[name] = value;
      }
      return given;
    });
  },
};

/** @param {any} schema @param {"input" | "output"} side @returns {Record<string, any>} */
function standardJson(schema, side) {
  const standard = schema?.["~standard"];
  if (!standard) throw new TenonError("validation", "one of its schemas is none", "Use `t` or a library such as Zod.");
  if (!standard.jsonSchema) {
    const hint = "Upgrade it, wrap the schema (in Valibot, with toStandardJsonSchema), or add `inputSchema`.";
    throw new TenonError("validation", `its schema from ${standard.vendor} gives no JSON Schema`, hint);
  }
  const json = { ...standard.jsonSchema[side]({ target: "draft-2020-12" }) };
  delete json.$schema;
  return json;
}

/** @param {Record<string, any>} shape @param {"input" | "output"} side */
function objectSchema(shape, side) {
  const members = Object.entries(shape);
  const properties = Object.fromEntries(members.map(([name, member]) => [name, standardJson(member, side)]));
  const isRequired = (/** @type {any} */ member) =>
    member instanceof Type ? !member.isOptional : member["~standard"].validate(undefined).issues;
  const required = members.filter(([, member]) => isRequired(member)).map(([name]) => name);
  return { type: "object", properties, ...(required.length && { required }), additionalProperties: false };
}

/** Of a schema, or of an object that has one for each member. @param {any} schema @param {"input" | "output"} side */
export const jsonSchemaOf = (schema, side) =>
  "~standard" in schema ? standardJson(schema, side) : objectSchema(schema, side);

/** @param {any} outcome @param {string[]} above */
function valueOf(outcome, above) {
  if (!outcome.issues) return outcome.value;
  const [{ path = [], message }] = outcome.issues;
  const names = [...above, ...path.map((/** @type {any} */ step) => String(step?.key ?? step))];
  throw TenonError.at(`/${names.join("/")}`, `${names.join(".") || "the input"}: ${message}`, "Correct that value.");
}

/**
 * Gives what the schema makes of a value, with its defaults and transformations. Only a library's is awaited.
 * @param {any} schema @param {any} value @param {string[]} above @returns {any}
 */
export function parseWith(schema, value, above = []) {
  if (schema instanceof Type) return schema.fill(value);
  if ("~standard" in schema) {
    const outcome = schema["~standard"].validate(value);
    return outcome instanceof Promise ? outcome.then((it) => valueOf(it, above)) : valueOf(outcome, above);
  }
  const later = [];
  for (const name in schema) {
    const member = parseWith(schema[name], value[name], [name]);
    if (member instanceof Promise) later.push(member.then((it) => (value[name] = it)));
    else if (member !== undefined) value[name] = member;
  }
  return later.length ? Promise.all(later).then(() => value) : value;
}
