// What a handler of each kind takes and gives.
/** @import { Call } from "./call.js" */
/** @import { Declared } from "./module.js" */
import { Reply, TenonError, respond } from "./results.js";
import { jsonSchemaOf, parseWith } from "./schemas.js";

/** The host has no schema for these kinds. @type {Record<string, string[] | undefined>} */
const alwaysGiven = {
  hook: ["kind", "name", "input"],
  job: ["id", "payload"],
  roHint: ["path"],
  route: ["method", "path"],
  subscriber: ["name", "payload"],
};

/** Goes on at once where there is nothing to wait for. @param {any} value @param {(value: any) => any} next */
export const after = (value, next) =>
  typeof value?.then === "function" ? Promise.resolve(value).then(next) : next(value);

/** @param {any} schema @param {Call} call */
async function bodyOf(schema, call) {
  let value;
  try {
    value = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(call.data));
  } catch (/** @type {any} */ fault) {
    throw new TenonError("validation", `the body cannot be read: ${fault.message}`, "Send JSON in UTF-8.");
  }
  await call.use("host.validate", { schema: jsonSchemaOf(schema, "input"), value });
  return parseWith(schema, value);
}

/** @param {Declared} declared @param {any} input @param {Call} call */
function inputOf({ kind, options }, input, call) {
  if (typeof input !== "object" || Array.isArray(input) || alwaysGiven[kind]?.some((name) => !(name in input)))
    throw new TenonError("validation", `this is not the input of a ${kind}`, "See its contract.");
  if (kind === "route") input = { params: {}, query: {}, headers: {}, ...input };
  if (kind === "route" && options.body) return after(bodyOf(options.body, call), (body) => ({ ...input, body }));
  if (kind === "job" && options.payload)
    return after(parseWith(options.payload, input.payload), (payload) => ({ ...input, payload }));
  return options.input ? parseWith(options.input, input) : input;
}

/** @param {Response} response */
async function fromWeb(response) {
  const headers = Object.fromEntries(response.headers);
  if (headers["set-cookie"]) headers["set-cookie"] = response.headers.getSetCookie().join("\n");
  return respond(new Uint8Array(await response.arrayBuffer()), { status: response.status, headers });
}

/** @param {Declared} declared @param {any} result @param {Call} call */
function outcomeOf({ kind, options }, result, call) {
  if (result instanceof Reply) return result;
  if (kind === "route") return result?.[Symbol.toStringTag] === "Response" ? fromWeb(result) : respond(result);
  if (kind === "hook") return result ?? (options.stage === "guard" ? { decision: "pass" } : {});
  return options.render && call.wantsText ? new Reply(result, { data: options.render(result) }) : result;
}

/** @param {Declared} declared @param {any} input @param {Call} call */
export const handle = (declared, input, call) =>
  after(inputOf(declared, input, call), (parsed) =>
    after(declared.handler?.(parsed, call), (result) => outcomeOf(declared, result, call)),
  );
