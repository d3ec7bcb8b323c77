// How many jobs of each name are in each state.
import { h } from "../../core/dom.js";
import { number } from "../../core/format.js";
import { notice } from "../../parts/notice.js";

/**
 * @typedef {{ name: string, description: string, lateSeconds: number, dueInSeconds?: number, internal: boolean } &
 *   Record<typeof states[number], number>} Tally
 */

export const states = /** @type {const} */ (["waiting", "running", "done", "dead", "cancelled"]);
const patienceSeconds = 10;

/** No write marks the moment at which a job is late. This gives the time until then. @param {Tally[]} tallies */
export function msUntilLate(tallies) {
  const waits = tallies.flatMap(({ dueInSeconds, lateSeconds }) =>
    dueInSeconds === undefined || lateSeconds >= patienceSeconds ? [] : [dueInSeconds + patienceSeconds - lateSeconds],
  );
  return Math.min(...waits) * 1000;
}

/** @param {Tally[]} tallies */
export function talliesTable(tallies) {
  const row = (/** @type {Tally} */ it) =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, h("code", {}, it.name), h("div", { class: "muted" }, it.description)),
      ...states.map((state) =>
        h(
          "td",
          { "data-state": state, class: !it[state] ? "muted" : state === "dead" ? "alarm" : undefined },
          number(it[state]),
        ),
      ),
    );
  const late = tallies.filter((it) => it.lateSeconds >= patienceSeconds).map((it) => `\`${it.name}\``);
  const head = h("tr", {}, ...["job", ...states].map((it) => h("th", { scope: "col" }, it)));
  return h(
    "div",
    { class: "stack" },
    h("h2", {}, "The queue"),
    late.length > 0 &&
      notice(
        "warn",
        `A job of ${late.join(" and ")} is due, and has not started.`,
        "`tenon worker` runs the queue. Check that one is running.",
      ),
    h("table", { class: "tallies" }, h("thead", {}, head), h("tbody", {}, ...tallies.map(row))),
  );
}
