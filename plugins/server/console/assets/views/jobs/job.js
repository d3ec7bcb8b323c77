// One job, and what a person can do to it.
import { verb } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { moment } from "../../core/format.js";
import { address } from "../../core/place.js";
import { actionButton } from "../../parts/action.js";
import { badge, notice } from "../../parts/notice.js";
import { facts, folded, valueBlock } from "../../parts/text.js";

/** @typedef {{ id: string, name: string, state: string, attempts: number, due: string, error?: string, payload?: unknown, result?: unknown }} Job */

/** A job keeps its last error, whatever has come of it since. @param {Job} job */
function errorOf({ state, error }) {
  if (!error) return undefined;
  if (state === "dead") return notice("bad", error);
  if (state === "waiting") return notice("warn", `Its last attempt failed: ${error}`, "It will be tried again.");
  return folded("The error of an earlier attempt", () => [notice("plain", error)]);
}

/** @param {Job} job */
export function jobDetail(job) {
  const errors = h("div", { class: "slot" });
  const act = (/** @type {string} */ label, /** @type {string} */ name) =>
    actionButton(label, () => verb(name, { id: job.id }), errors);
  const discard = async () => {
    if (!confirm("Delete this job? That cannot be undone.")) return;
    await verb("job discard", { id: job.id });
    location.hash = address("jobs");
  };
  const actions =
    job.state === "dead"
      ? [act("Retry", "job retry"), actionButton("Discard", discard, errors)]
      : job.state === "waiting" || job.state === "running"
        ? [act("Cancel the job", "job cancel")]
        : [];
  const block = (/** @type {string} */ title, /** @type {unknown} */ value) =>
    value === undefined ? [] : [h("h3", {}, title), valueBlock(value)];
  return h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "row" },
      h("h2", { class: "mono" }, job.name),
      badge(job.state),
      h("div", { class: "controls end" }, ...actions),
    ),
    errors,
    facts([
      ["Id", job.id],
      ["Attempts", job.attempts],
      ["Due", moment(job.due)],
    ]),
    errorOf(job),
    ...block("Payload", job.payload),
    ...block("Result", job.result),
  );
}
