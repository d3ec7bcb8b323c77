// States, errors, and what to do next.
import { ApiError } from "../core/api.js";
import { fill, h } from "../core/dom.js";

/** @import { Child } from "../core/dom.js" */

const tones = {
  good: ["booted", "completed", "passed", "done", "approved", "signed"],
  bad: ["failed", "missing", "checks_failed", "timed_out", "dead", "rejected", "high risk"],
  warn: [
    "skipped",
    "parked",
    "interrupted",
    "stopped",
    "dropped",
    "cut",
    "needs approval",
    "proposed",
    "unsigned",
    "not set",
    "refused",
  ],
  live: ["running"],
};

/** @param {string} state */
export const toneOf = (state) => Object.entries(tones).find(([, states]) => states.includes(state))?.[0] ?? "plain";

/** @param {string} state */
export const badge = (state) => h("span", { class: `badge ${toneOf(state)}` }, state.replaceAll("_", " "));

/** Tenon's messages put commands between backticks. @param {string} text */
export const withCode = (text) => text.split(/`([^`]+)`/).map((it, i) => (i % 2 ? h("code", {}, it) : it));

/** @param {string} tone @param {string} message @param {string} [hint] */
export function notice(tone, message, hint) {
  return h(
    "div",
    { class: `notice ${tone}` },
    h("p", {}, ...withCode(message)),
    hint && h("p", { class: "hint" }, ...withCode(hint)),
  );
}

/** @param {unknown} error */
export function errorNotice(error) {
  const { message, hint } = ApiError.from(error);
  const element = notice("bad", message, hint);
  element.role = "alert";
  return element;
}

/** @param {string} title @param {string} advice @param {...Child} more */
export function empty(title, advice, ...more) {
  return h("div", { class: "empty" }, h("h2", {}, title), h("p", {}, ...withCode(advice)), ...more);
}

/** A place for the outcome of loading. The bar already tells of a server that does not answer. */
export function errorSlot() {
  const element = h("div", { class: "slot" });
  /** @type {string | undefined} */
  let shown;
  const report = (/** @type {ApiError | undefined} */ given) => {
    const error = given?.code === "unreachable" ? undefined : given;
    if (error?.message !== shown) fill(element, error && errorNotice(error));
    shown = error?.message;
  };
  return { element, report };
}
