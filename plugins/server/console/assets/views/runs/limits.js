// Going on with a run that a limit has stopped.
import { ApiError } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { cost, number } from "../../core/format.js";
import { schemaForm } from "../../form/form.js";

/** @import { Began, Finished, Schema } from "../../core/types.js" */
/** @typedef {{ name: "steps" | "tokens" | "cost", limit: number, used: number }} Reached */

/** The limits that would stop a resume at once. @param {Began} began @param {Finished} end @returns {Reached[]} */
export function limitsReached({ task: { limits = {} }, simulated }, { steps, usage }) {
  const tokens = usage.input + usage.output;
  // Where a provider reports no tokens they are estimated, and the journal lacks that number.
  const used = { steps, tokens: tokens || simulated ? tokens : limits.tokens, cost: usage.cost };
  return /** @type {const} */ (["steps", "tokens", "cost"]).flatMap((name) => {
    const [limit, spent] = [limits[name], used[name]];
    return limit !== undefined && spent !== undefined && spent >= limit ? [{ name, limit, used: spent }] : [];
  });
}

/** Each resume has that time anew. @param {Began} began @param {Finished} end */
export function ranOutOfTime({ task, time: start = 0 }, { time = 0 }) {
  return task.limits?.seconds !== undefined && time - start >= task.limits.seconds * 1000 - 2;
}

/** @param {Reached[]} reached @param {(limits: unknown) => Promise<unknown>} resume */
export function higherLimitsForm(reached, resume) {
  const amount = (/** @type {Reached} */ { name, used }) => (name === "cost" ? cost(used) : number(used));
  const each = (/** @type {(it: Reached) => unknown} */ make) =>
    Object.fromEntries(reached.map((it) => [it.name, make(it)]));
  const schema = /** @type {Schema} */ ({
    type: "object",
    required: reached.map((it) => it.name),
    properties: each((it) => ({
      type: it.name === "cost" ? "number" : "integer",
      description: `For the whole run, which has used ${amount(it)}`,
    })),
  });
  const submit = async (/** @type {unknown} */ limits) => {
    const low = reached.find((it) => !(Object(limits)[it.name] > it.used));
    if (!low) return resume(limits);
    const detail = { reason: "invalid_value", field: `/${low.name}` };
    throw new ApiError({ code: "validation", message: `it must be more than ${amount(low)}`, detail });
  };
  const initial = each((it) => Number((it.used + (it.limit || it.used || 1)).toPrecision(6)));
  return h(
    "section",
    { class: "card stack", "aria-label": "Higher limits" },
    h("h2", {}, "Go on with a higher limit"),
    schemaForm(schema, { label: "Resume", submit, initial }),
  );
}
