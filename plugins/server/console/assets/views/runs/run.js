// One run: its state, its totals, its timeline, and what a person can do to it.
import { get, send } from "../../core/api.js";
import { pendingApprovals } from "../../core/approvals.js";
import { fill, h } from "../../core/dom.js";
import { firstLine, moment } from "../../core/format.js";
import { live, whenChanged } from "../../core/live.js";
import { address } from "../../core/place.js";
import { actionButton, attempt, button, retire } from "../../parts/action.js";
import { badge, errorSlot } from "../../parts/notice.js";
import { changesCard } from "./changes.js";
import { followRun } from "./follow.js";
import { higherLimitsForm, limitsReached, ranOutOfTime } from "./limits.js";
import { timeline } from "./timeline.js";
import { totals } from "./totals.js";

/** @import { Began, Finished, Run, RunEvent } from "../../core/types.js" */
/** @import { Reached } from "./limits.js" */
/** @typedef {{ began?: Began, end?: Finished, isUndone: boolean, waits: boolean }} Course */

const open = ["running", "parked", "interrupted"];
const resumable = ["parked", "interrupted", "cancelled", "failed", "checks_failed"];

/** @param {string} path */
function steering(path) {
  const text = h("input", { type: "text", required: true, autocomplete: "off" });
  const go = h("button", { type: "submit" }, "Send");
  const outcome = h("div", { class: "slot muted", role: "status" });
  const element = h(
    "form",
    { class: "stack tight", hidden: true },
    h("div", { class: "controls" }, h("label", { class: "grow" }, "Steer", text), go),
    outcome,
  );
  const steer = async () => {
    await send("POST", `${path}/steer`, { text: text.value });
    text.value = "";
    fill(outcome, "Sent. The model gets it with its next step.");
  };
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    void attempt(go, steer, outcome);
  });
  return { element, outcome };
}

/** What can be done to it, and would not be refused or come to the same end. @param {Run} run @param {Course} course */
function choicesFor({ status, parentId }, { began, end, waits }) {
  const hasStopped = status === "stopped" && began && end?.status === status;
  const reached = hasStopped ? limitsReached(began, end) : [];
  const canGoOn = hasStopped ? reached.length === 0 && ranOutOfTime(began, end) : resumable.includes(status);
  return {
    review: waits,
    abort: open.includes(status),
    resume: canGoOn && !waits && !end?.rolledBack,
    followUp: !open.includes(status) && !parentId,
    reached,
  };
}

/** @param {Element | null} element */
function goTo(element) {
  if (!(element instanceof HTMLElement)) return false;
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView();
  return true;
}

/** @param {string} id @param {AbortSignal} signal */
export function runDetail(id, signal) {
  const path = `v1/runs/${encodeURIComponent(id)}`;
  const title = h("h2", { class: "first" }, `Run ${id}`);
  const state = h("span", { role: "status" });
  const origin = h("p", { class: "muted" });
  const actions = h("div", { class: "controls end" });
  const refusals = h("div", { class: "slot" });
  const limits = h("div", { class: "slot" });
  const errors = errorSlot();
  const sums = totals();
  const events = timeline(signal);
  const changes = changesCard(id, signal, () => update());
  const steer = steering(path);
  /** @type {Run | undefined} */
  let run;
  /** @type {Course} */
  const course = { isUndone: false, waits: false };

  const showHead = whenChanged((/** @type {Run} */ { task, status, parentId, agent, model, started }) => {
    fill(title, firstLine(task));
    fill(state, badge(status));
    const parent = parentId ? [" · from ", h("a", { href: address("runs", parentId) }, `run ${parentId}`)] : [];
    fill(origin, [id, agent, model, moment(started)].filter(Boolean).join(" · "), ...parent);
    steer.element.hidden = status !== "running";
  });

  // The approval of a run that it has delegated is not in this timeline.
  const review = () => goTo(events.element.querySelector(".approval.waits")) || (location.hash = address("approvals"));
  const act = (/** @type {string} */ label, /** @type {string} */ route) =>
    actionButton(label, () => send("POST", `${path}/${route}`), refusals);
  const showChoices = whenChanged((/** @type {ReturnType<typeof choicesFor> & { hasChanges: boolean }} */ can) => {
    retire(actions, title);
    fill(
      actions,
      can.review && button("Review", review),
      can.hasChanges && button("Show the diff", () => goTo(changes.element)),
      can.reached.length > 0 && button("Raise the limit", () => goTo(limits.firstElementChild)),
      can.resume && act("Resume", "resume"),
      can.abort && act("Abort", "abort"),
      can.followUp && h("a", { class: "button", href: address("runs", "new", id) }, "Follow up"),
    );
  });
  const showLimits = whenChanged((/** @type {Reached[]} */ reached) => {
    retire(limits, title);
    fill(
      limits,
      reached.length > 0 && higherLimitsForm(reached, (it) => send("POST", `${path}/resume`, { limits: it })),
    );
  });

  const update = () => {
    if (!run) return;
    const { began, end, isUndone } = course;
    const can = choicesFor(run, course);
    showHead(run);
    events.conclude(run.status);
    // A delegated run's changes are its parent's.
    const hasOwnChanges = began && run.status !== "running" && !run.parentId;
    changes.take(hasOwnChanges ? { isProposal: began.task.mode === "propose", isUndone, end } : undefined);
    showChoices({ ...can, hasChanges: !changes.element.hidden });
    showLimits(can.reached);
  };
  /** @type {{ id: string, runId: string }[]} */
  let waiting = [];
  const noteWaiting = () => {
    course.waits = waiting.some((it) => it.runId === id || it.id === course.end?.approvalId);
    update();
  };
  live(signal, ["runs"], async (current) => ((run = await get(path, current)), update()), errors.report);
  pendingApprovals.watch(signal, (approvals = []) => ((waiting = approvals), noteWaiting()));

  const opened = Date.now();
  const take = (/** @type {RunEvent} */ event) => {
    const page = document.documentElement;
    const follows = (event.time ?? Infinity) > opened && scrollY + innerHeight > page.scrollHeight - 48;
    sums.take(event);
    events.take(event);
    if (event.type === "message" && event.source === "steering") fill(steer.outcome);
    if (event.type === "runStarted" || event.type === "runResumed") [course.began, course.end] = [event, undefined];
    if (event.type === "runFinished") [course.end, course.isUndone] = [event, event.rolledBack];
    if (event.type === "undone" || event.type === "redone") course.isUndone = event.type === "undone";
    if (event.seq !== undefined) noteWaiting();
    // The model's words are drawn with the next frame.
    if (follows && run?.status === "running") requestAnimationFrame(() => scrollTo(0, page.scrollHeight));
  };
  followRun(id, signal, take, events.dropDeltas);

  const head = h(
    "div",
    { class: "run-head stack tight" },
    h("div", { class: "row" }, title, state, actions),
    origin,
    sums.element,
  );
  return h(
    "div",
    { class: "stack" },
    head,
    errors.element,
    refusals,
    events.element,
    limits,
    changes.element,
    steer.element,
  );
}
