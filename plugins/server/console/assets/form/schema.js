// What a JSON Schema asks of a form. The server alone decides whether a value fits.
import { isObject } from "../core/json.js";

/** @import { Schema } from "../core/types.js" */

/** @param {Schema} root @param {string} reference @returns {Schema} */
function pointedAt(root, reference) {
  /** @type {unknown} */
  let found = /^#(\/|$)/.test(reference) ? root : undefined;
  for (const step of reference.split("/").slice(1))
    found = isObject(found) ? found[step.replaceAll("~1", "/").replaceAll("~0", "~")] : undefined;
  return isObject(found) ? found : {};
}

/**
 * Follows references, and drops "or null", which a form says by leaving the field empty.
 * @param {Schema | boolean | undefined} given @param {Schema} root @returns {Schema}
 */
export function simplified(given, root, steps = 0) {
  if (typeof given !== "object" || steps > 16) return {};
  const { $ref, anyOf, oneOf, ...rest } = given;
  if ($ref !== undefined) return simplified({ ...pointedAt(root, $ref), ...rest }, root, steps + 1);
  const choices = (anyOf ?? oneOf)?.filter((it) => it.type !== "null");
  if (choices?.length === 1) return simplified({ ...choices[0], ...rest }, root, steps + 1);
  if (choices?.every((it) => it.const !== undefined)) return { ...rest, enum: choices.map((it) => it.const) };
  const types = [rest.type ?? []].flat().filter((it) => it !== "null");
  const type = types.length === 1 && (!choices || rest.properties) ? types[0] : undefined;
  return { ...rest, type, enum: rest.const === undefined ? rest.enum : [rest.const] };
}

/** Which control it gets. "json" serves for all that has no better one. @param {Schema} schema */
export function shapeOf(schema) {
  if (schema.enum) return "choice";
  if (schema.type === "object") return schema.properties || schema.additionalProperties === false ? "object" : "json";
  if (schema.type === "array") return schema.items && !schema.prefixItems ? "list" : "json";
  if (schema.type === "integer" || schema.type === "number") return "number";
  return schema.type === "string" || schema.type === "boolean" ? schema.type : "json";
}

/** Such as "integer, 1 to 20". @param {Schema} schema */
export function typeText(schema) {
  const shape = shapeOf(schema);
  if (shape === "json") return schema.type ? `${schema.type}, as JSON` : "JSON";
  if (shape === "choice" || shape === "boolean") return "";
  // The bounds of a machine's integers say nothing to a person.
  const [least, most] = [schema.minimum, schema.maximum].map((it) =>
    typeof it === "number" && Math.abs(it) < 2 ** 31 - 1 ? it : undefined,
  );
  const range =
    least === undefined
      ? most !== undefined && `up to ${most}`
      : most === undefined
        ? `from ${least}`
        : `${least} to ${most}`;
  return [schema.format ?? schema.type, range, schema.pattern].filter(Boolean).join(", ");
}
