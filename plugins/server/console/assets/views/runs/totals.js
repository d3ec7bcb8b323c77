import { fill, h } from "../../core/dom.js";
import { cost, duration, number } from "../../core/format.js";
import { facts } from "../../parts/text.js";

/** @import { RunEvent, Usage } from "../../core/types.js" */

/** What a run has used so far, with the runs that it delegated. */
export function totals() {
  const element = h("div", { class: "totals" });
  /** @type {Usage} */
  let used = { input: 0, output: 0, cacheRead: 0 };
  const calls = new Set();
  let [steps, worked, latest] = [0, 0, 0];

  /** @param {Usage} more */
  const spend = (more) => {
    for (const it of /** @type {const} */ (["input", "output", "cacheRead"])) used[it] += more[it];
    if (more.cost !== undefined) used.cost = (used.cost ?? 0) + more.cost;
  };

  /** @param {RunEvent} event */
  const take = (event) => {
    if (event.time === undefined || event.type === "undone" || event.type === "redone") return;
    // The time that it stood parked or stopped does not count.
    if (event.type !== "runStarted" && event.type !== "runResumed") worked += event.time - latest;
    latest = event.time;
    if (event.type === "runFinished") [used, steps] = [{ ...event.usage }, event.steps];
    else if ("usage" in event && event.usage) spend(event.usage);
    if (event.type === "message" && event.source === "model") steps++;
    if (event.type === "callFinished") steps += event.steps ?? 0;
    if ("call" in event) calls.add(event.call);
    fill(
      element,
      facts([
        ["Steps", number(steps)],
        ["Calls", number(calls.size)],
        ["Tokens in", number(used.input)],
        ["Cached", used.cacheRead > 0 && number(used.cacheRead)],
        ["Tokens out", number(used.output)],
        [
          "Cost",
          used.cost === undefined
            ? h("span", { class: "muted", title: "Give the model's prices in the setting providers" }, "unknown")
            : cost(used.cost),
        ],
        ["Time", duration(worked)],
      ]),
    );
  };
  return { element, take };
}
