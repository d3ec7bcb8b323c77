import { get, send } from "../../core/api.js";
import { fill, h, keyed } from "../../core/dom.js";
import { firstLine, moment } from "../../core/format.js";
import { live } from "../../core/live.js";
import { address } from "../../core/place.js";
import { successive } from "../../core/waiting.js";
import { schemaForm } from "../../form/form.js";
import { button } from "../../parts/action.js";
import { badge, empty, errorSlot, notice } from "../../parts/notice.js";
import { item, split } from "../../parts/split.js";
import { runDetail } from "./run.js";

/** @import { Run, Schema, View } from "../../core/types.js" */

const pageSize = 50;

/** @type {Schema} */
const task = {
  type: "object",
  required: ["text"],
  properties: {
    text: { type: "string", description: "The task. Shift+Enter starts a new line" },
    model: { type: "string", description: "PROVIDER:ID. By default the setting `model`" },
    mode: { enum: ["change", "read_only", "propose"], default: "change" },
    thread: { type: "string", description: "Goes on with this thread, or with this run's" },
  },
};

/** @param {Run} run */
function runItem(run) {
  return item(
    address("runs", run.id),
    [h("span", { class: "first" }, run.parentId && "↳ ", firstLine(run.task)), badge(run.status)],
    `${moment(run.started)} · ${run.agent ?? run.model}`,
  );
}

/** @param {AbortSignal} signal @returns {View} */
export function runsView(signal) {
  const errors = errorSlot();
  const panes = split(
    "runs",
    "Runs",
    h("a", { class: "button grow", href: address("runs", "new") }, "New run"),
    errors.element,
  );
  const update = keyed(panes.list, (it) => it.id, runItem);
  let limit = pageSize;
  const older = button("Show older runs", () => ((limit += pageSize), refresh()), "quiet");
  const none = notice("bare", "No runs yet in this project.");
  older.hidden = none.hidden = true;
  fill(panes.below, none, older);
  const load = async (/** @type {AbortSignal} */ current) => {
    /** @type {Run[]} */
    const runs = await get(`v1/runs?limit=${limit}`, current);
    update(runs);
    panes.mark();
    none.hidden = runs.length > 0;
    older.hidden = runs.length < limit;
  };
  const refresh = live(signal, ["runs"], load, errors.report);

  const start = async (/** @type {unknown} */ input) => {
    location.hash = address("runs", (await send("POST", "v1/runs", input)).runId);
  };
  const next = successive(signal);
  /** @type {View["show"]} */
  const show = (place) => {
    const [id, thread] = place;
    const shown = next();
    if (id === "new")
      panes.show(
        place,
        h("h2", {}, "New run"),
        h("div", { class: "card" }, schemaForm(task, { label: "Start", submit: start, initial: { thread } })),
      );
    else if (id) panes.show(place, runDetail(id, shown));
    else
      panes.show(place, empty("Follow a run as it works", 'Choose one, or start one here or with `tenon run "TASK"`.'));
  };
  return { element: panes.element, show };
}
