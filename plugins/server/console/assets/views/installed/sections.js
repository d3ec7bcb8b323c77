// What the pages of a plugin and of a skill are made of.
import { get } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { count, moment } from "../../core/format.js";
import { live, whenChanged } from "../../core/live.js";
import { badge, errorSlot, withCode } from "../../parts/notice.js";

/** @import { Topic } from "../../core/changes.js" */
/** @import { Child } from "../../core/dom.js" */
/** @typedef {{ name: string, hosts: string[] }} Secret */
/** @typedef {{ id: string, time: string, name: string, outcome: string, message?: string, input: { standIns?: string[] } }} Connection */

/** @param {string} title @param {...Child} content */
export const section = (title, ...content) =>
  h("section", { "aria-label": title }, h("h3", {}, title), h("div", { class: "stack tight" }, ...content));

/** @param {string} text */
export const remark = (text) => h("p", { class: "muted" }, ...withCode(text));

/** @param {Child[][]} items @param {string} none Said in place of an empty list. */
export function lines(items, none) {
  return items.length ? h("ul", {}, ...items.map((it) => h("li", { class: "row" }, ...it))) : remark(none);
}

/**
 * A place whose content follows the server.
 * @template Value
 * @param {AbortSignal} signal @param {Topic[]} topics @param {(current: AbortSignal) => Promise<Value>} load
 * @param {(value: Value) => Child} render
 */
export function loaded(signal, topics, load, render) {
  const content = h("div", { class: "slot" });
  const errors = errorSlot();
  const show = whenChanged((/** @type {Value} */ value) => fill(content, render(value)));
  live(signal, topics, async (current) => show(await load(current)), errors.report);
  return h("div", {}, errors.element, content);
}

/** @param {Secret} secret */
export const secretLine = ({ name, hosts }) => [
  h("code", {}, name),
  h("span", { class: "muted" }, `for ${hosts.join(", ")}`),
];

/** Those to one host that ended alike share a line. @param {Connection[]} connections Newest first. */
function connectionLines(connections) {
  /** @type {Map<string, Connection[]>} */
  const groups = new Map();
  for (const it of connections) {
    const key = JSON.stringify([it.name, it.outcome, it.input.standIns]);
    groups.set(key, [...(groups.get(key) ?? []), it]);
  }
  return [...groups.values()].flatMap(([last, ...others]) => {
    if (!last) return [];
    const { name, outcome, message, time, input } = last;
    return [
      [
        h("code", {}, name),
        outcome !== "ok" && h("span", { title: message }, badge(outcome === "forbidden" ? "refused" : "failed")),
        input.standIns && h("span", { class: "muted" }, `could use ${input.standIns.join(", ")}`),
        h("span", { class: "muted end" }, `${count(others.length + 1, "time")}, last ${moment(time)}`),
      ],
    ];
  });
}

/** @param {(current: AbortSignal) => Promise<string[]>} subjects Gives their names in the audit. @param {AbortSignal} signal */
export function recentConnections(subjects, signal) {
  const load = async (/** @type {AbortSignal} */ current) => {
    const names = [...new Set(await subjects(current))];
    /** @type {Connection[][]} */
    const each = await Promise.all(names.map((it) => get(`console/connections/${encodeURIComponent(it)}`, current)));
    return each.flat().sort((a, b) => b.id.localeCompare(a.id));
  };
  return loaded(signal, ["connections"], load, (all) => lines(connectionLines(all), "The audit has none."));
}
