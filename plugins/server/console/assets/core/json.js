// JSON that keeps whole numbers beyond 2^53 as they were written, where the browser can.

const raw = /** @type {{ rawJSON?: (text: string) => unknown }} */ (JSON).rawJSON;

/** @param {string} _key @param {unknown} value @param {{ source?: string }} [context] */
function exact(_key, value, context) {
  return raw && context?.source && Number.isInteger(value) && !Number.isSafeInteger(value)
    ? raw(context.source)
    : value;
}

/** @param {string} text */
export const parse = (text) => JSON.parse(text, exact);

/** @param {unknown} value */
export const pretty = (value) => JSON.stringify(value, null, 2);

/** @param {unknown} value @returns {value is Record<string, unknown>} */
export const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
