// The list of a module's contributions.
/** @import * as api from "../index.js" */

/**
 * @typedef {object} Declared
 * @property {string} kind
 * @property {string} name
 * @property {Record<string, any>} options The descriptor's members, and those that only the SDK reads.
 * @property {(input: any, call: any) => any} [handler]
 * @property {{ stack?: string }} site Where it was declared, for its doc comment.
 */

/** Of all Modules that the script has made. */
export const script = {
  modules: 0,
  /** @type {Declared[]} */
  declared: [],
  /** @type {((instance: api.Instance) => unknown)[]} */
  inits: [],
  /** @type {(() => unknown)[]} */
  shutdowns: [],
};

/** The options may be left out. @param {string} kind @param {string} name @param {any[]} rest */
function declare(kind, name, rest, usual = {}) {
  const [options, handler] = typeof rest[0] === "function" ? [{}, rest[0]] : rest;
  const site = {};
  Error.captureStackTrace(site, declare);
  script.declared.push({ kind, name, options: { ...usual, ...options }, handler, site });
}

/** @param {string} stage @param {any[]} rest */
function asHook(stage, rest) {
  const { names = ["*"], kinds = ["tool", "verb"], changingOnly = false, ...more } = rest.length > 1 ? rest[0] : {};
  return [{ stage, match: { names, kinds, changingOnly }, ...more }, rest.at(-1)];
}

/** @param {string} key @param {unknown} text */
const asText = (key, text) => (typeof text === "string" ? [{ [key]: text }] : [text]);

/** @implements {api.Module} */
export class Module {
  constructor() {
    ++script.modules;
  }

  /** @param {string} name @param {any[]} rest */
  action(name, ...rest) {
    declare("verb", name, rest, { audience: "all", toolName: name.replace(/[ -]/g, "_") });
  }

  /** @param {string} name @param {any[]} rest */
  verb(name, ...rest) {
    declare("verb", name, rest);
  }

  /** @param {string} name @param {any[]} rest */
  tool(name, ...rest) {
    declare("tool", name, rest);
  }

  /** @param {string} name @param {any[]} rest */
  service(name, ...rest) {
    declare("service", name, rest);
  }

  /** @type {api.Module["fragment"]} */
  fragment(title, text, options) {
    declare("agentsMd", title, asText("text", text), { title, priority: 200, ...options });
  }

  /** @type {api.Module["roHint"]} */
  roHint(path, hint) {
    declare("roHint", path, asText("hint", hint), { path });
  }

  /** @param {string} name @param {any[]} rest */
  guard(name, ...rest) {
    declare("hook", name, asHook("guard", rest));
  }

  /** @param {string} name @param {any[]} rest */
  resultHook(name, ...rest) {
    declare("hook", name, asHook("result", rest));
  }

  /** @type {api.Module["migration"]} */
  migration(version, sql, postgres) {
    declare("migration", String(version), [{ version, sql, postgres }]);
  }

  /** @param {string} name @param {any[]} rest */
  job(name, ...rest) {
    declare("job", name, rest);
  }

  /** @param {string} name @param {any[]} rest */
  route(name, ...rest) {
    declare("route", name, rest);
  }

  /** @type {api.Module["subscriber"]} */
  subscriber(name, subscription, handler) {
    declare("subscriber", name, [subscription, handler], { durable: false });
  }

  /** @type {api.Module["contribute"]} */
  contribute(kind, name, descriptor, handler) {
    declare(kind, name, [descriptor, handler]);
  }

  /** @type {api.Module["init"]} */
  init(work) {
    script.inits.push(work);
  }

  /** @type {api.Module["shutdown"]} */
  shutdown(work) {
    script.shutdowns.unshift(work);
  }
}
