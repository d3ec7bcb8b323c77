import { verb } from "../../core/api.js";
import { fill, h, keyed } from "../../core/dom.js";
import { count, moment } from "../../core/format.js";
import { live } from "../../core/live.js";
import { address } from "../../core/place.js";
import { later, successive } from "../../core/waiting.js";
import { button } from "../../parts/action.js";
import { badge, errorSlot, notice } from "../../parts/notice.js";
import { item, picker, searchBox, split } from "../../parts/split.js";
import { jobDetail } from "./job.js";
import { msUntilLate, states, talliesTable } from "./queue.js";

/** @import { View } from "../../core/types.js" */
/** @import { Job } from "./job.js" */
/** @import { Tally } from "./queue.js" */

const pageSize = 50;

/** @param {Job} job */
function jobItem({ id, name, state, due, attempts, error }) {
  return item(
    address("jobs", id),
    [h("code", { class: "first" }, name), badge(state)],
    (state === "dead" && error) || `${moment(due)} · ${count(attempts, "attempt")}`,
  );
}

/** @param {AbortSignal} signal @returns {View} */
export function jobsView(signal) {
  /** The last id of each newer page. @type {string[]} */
  let pagesBefore = [];
  /** @type {Job[]} */
  let page = [];
  const narrow = () => ((pagesBefore = []), refreshList());
  const search = searchBox("Search the jobs", narrow);
  const filter = picker(
    "State",
    [["", "Every state"], ...states.map((it) => /** @type {[string, string]} */ ([it, it]))],
    narrow,
  );
  const internal = h("input", { type: "checkbox" });
  internal.addEventListener("change", () => (narrow(), refreshDetail()));
  const listErrors = errorSlot();
  const panes = split(
    "jobs",
    "Jobs",
    search,
    filter,
    h("label", {}, internal, "Show internal jobs"),
    listErrors.element,
  );
  const update = keyed(panes.list, (it) => it.id, jobItem);

  const turnTo = (/** @type {string[]} */ ids) => {
    pagesBefore = ids;
    panes.list.parentElement?.scrollTo(0, 0);
    refreshList();
  };
  const newer = button("Newer", () => turnTo(pagesBefore.slice(0, -1)), "quiet");
  const older = button("Older", () => turnTo([...new Set([...pagesBefore, page.at(-1)?.id ?? ""])]), "quiet end");
  const none = h("div", { class: "slot" });
  newer.hidden = older.hidden = true;
  fill(panes.below, none, h("div", { class: "row" }, newer, older));

  const loadList = async (/** @type {AbortSignal} */ current) => {
    const [state, text] = [filter.value || undefined, search.value.trim() || undefined];
    const wanted = { state, search: text, hideInternal: !internal.checked, before: pagesBefore.at(-1) };
    /** @type {Job[]} */
    const jobs = await verb("job list", { ...wanted, limit: pageSize + 1 }, current);
    update((page = jobs.slice(0, pageSize)));
    panes.mark();
    newer.hidden = !wanted.before;
    older.hidden = jobs.length <= pageSize;
    const why =
      text || wanted.before
        ? "No job matches."
        : state
          ? `No job is ${state}.`
          : "No jobs yet. `tenon job enqueue` adds one.";
    fill(none, jobs.length === 0 && notice("bare", why));
  };
  const refreshList = live(signal, ["jobs"], loadList, listErrors.report);

  const next = successive(signal);
  let refreshDetail = () => {};
  /** @type {View["show"]} */
  const show = (place) => {
    const [id] = place;
    const errors = errorSlot();
    const content = h("div");
    const put = keyed(
      content,
      () => "",
      (/** @type {Job | Tally[]} */ it) => (Array.isArray(it) ? talliesTable(it) : jobDetail(it)),
    );
    const load = async (/** @type {AbortSignal} */ current) => {
      if (id) return put([await verb("job show", { id }, current)]);
      /** @type {Tally[]} */
      const all = await verb("job stats", {}, current);
      const tallies = all.filter((it) => internal.checked || !it.internal || it.dead > 0);
      put([tallies]);
      later(msUntilLate(tallies), current, refreshDetail);
    };
    refreshDetail = live(next(), ["jobs", "modules"], load, (error) => {
      errors.report(error);
      if (error?.code === "not_found") put([]);
    });
    panes.show(place, errors.element, content);
  };
  return { element: panes.element, show };
}
