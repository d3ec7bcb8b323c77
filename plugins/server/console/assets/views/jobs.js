import { verb } from "../core/api.js";
import { fill, h, keyed } from "../core/dom.js";
import { count, duration, moment, number } from "../core/format.js";
import { address } from "../core/place.js";
import { poll, successive } from "../core/poll.js";
import { actionButton } from "../parts/action.js";
import { badge, errorSlot, notice } from "../parts/notice.js";
import { item, picker, split } from "../parts/split.js";
import { facts, valueBlock } from "../parts/text.js";

/** @import { View } from "../core/types.js" */
/** @typedef {{ id: string, name: string, state: string, attempts: number, due: string, error?: string, payload?: unknown, result?: unknown }} Job */
/** @typedef {{ name: string, description: string, lateSeconds: number } & Record<typeof states[number], number>} Tally */

const states = /** @type {const} */ (["waiting", "running", "done", "dead", "cancelled"]);
const mostListed = 200;

/** @param {Tally[]} tallies */
function talliesTable(tallies) {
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
  const late = Math.max(0, ...tallies.map((it) => it.lateSeconds));
  const head = h("tr", {}, ...["job", ...states].map((it) => h("th", { scope: "col" }, it)));
  return h(
    "div",
    { class: "stack" },
    h("h2", {}, "The queue"),
    late >= 10 &&
      notice(
        "warn",
        `A job has been due for ${duration(late * 1000)}.`,
        "`tenon worker` runs the queue. Check that one is running.",
      ),
    h("table", {}, h("thead", {}, head), h("tbody", {}, ...tallies.map(row))),
  );
}

/** @param {Job} job @param {() => void} changed */
function jobDetail(job, changed) {
  const errors = h("div", { class: "slot" });
  const act = (/** @type {string} */ label, /** @type {string} */ name) =>
    actionButton(label, () => verb(name, { id: job.id }).then(changed), errors);
  const discard = async () => {
    if (!confirm("Delete this job? That cannot be undone.")) return;
    await verb("job discard", { id: job.id });
    location.hash = address("jobs");
    changed();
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
    job.error && notice("bad", job.error),
    ...block("Payload", job.payload),
    ...block("Result", job.result),
  );
}

/** @param {AbortSignal} signal @returns {View} */
export function jobsView(signal) {
  const filter = picker(
    "State",
    [["", "Every state"], ...states.map((it) => /** @type {[string, string]} */ ([it, it]))],
    () => refreshList(),
  );
  const listErrors = errorSlot();
  const panes = split("jobs", "Jobs", filter, listErrors.element);
  const render = (/** @type {Job} */ job) =>
    item(
      address("jobs", job.id),
      [h("code", { class: "first" }, job.name), badge(job.state)],
      job.error ?? `${moment(job.due)} · ${count(job.attempts, "attempt")}`,
    );
  const update = keyed(panes.list, (it) => it.id, render);
  const loadList = async () => {
    /** @type {Job[]} */
    const jobs = await verb("job list", { state: filter.value || undefined, limit: mostListed }, signal);
    update(jobs);
    panes.mark();
    const none = filter.value ? `No job is ${filter.value}.` : "No jobs yet. `tenon job enqueue` adds one.";
    fill(
      panes.below,
      jobs.length === 0
        ? notice("bare", none)
        : jobs.length === mostListed && notice("bare", `These are the newest ${mostListed}.`),
    );
  };
  const refreshList = poll(signal, loadList, listErrors.report);

  const next = successive(signal);
  /** @type {View["show"]} */
  const show = (place) => {
    const [id] = place;
    const shown = next();
    const errors = errorSlot();
    const content = h("div");
    const changed = () => (refresh(), refreshList());
    const put = keyed(
      content,
      () => "",
      (/** @type {Job | Tally[]} */ it) => (Array.isArray(it) ? talliesTable(it) : jobDetail(it, changed)),
    );
    const refresh = poll(
      shown,
      async () => put([await verb(id ? "job show" : "job stats", { id }, shown)]),
      errors.report,
    );
    panes.show(place, errors.element, content);
  };
  return { element: panes.element, show };
}
