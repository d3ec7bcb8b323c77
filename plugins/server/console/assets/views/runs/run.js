// One run: its state, its totals, its timeline, and what a person can do to it.
import { get, send } from "../../core/api.js";
import { pendingApprovals } from "../../core/approvals.js";
import { fill, h } from "../../core/dom.js";
import { firstLine, moment } from "../../core/format.js";
import { address } from "../../core/place.js";
import { poll } from "../../core/poll.js";
import { actionButton, attempt, button, retire } from "../../parts/action.js";
import { badge, errorSlot } from "../../parts/notice.js";
import { followRun } from "./follow.js";
import { timeline } from "./timeline.js";
import { totals } from "./totals.js";

/** @import { Run, RunEvent } from "../../core/types.js" */

const resumable = ["parked", "interrupted", "cancelled", "stopped", "failed", "checks_failed"];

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

/** @param {string} id @param {AbortSignal} signal @param {() => void} changed */
export function runDetail(id, signal, changed) {
  const path = `v1/runs/${encodeURIComponent(id)}`;
  const title = h("h2", { class: "first" }, `Run ${id}`);
  const state = h("span", { role: "status" });
  const origin = h("p", { class: "muted" });
  const actions = h("div", { class: "controls end" });
  const refusals = h("div", { class: "slot" });
  const errors = errorSlot();
  const sums = totals();
  const events = timeline();
  const steer = steering(path);

  const review = () => {
    const card = events.element.querySelector(".approval.waits");
    if (!(card instanceof HTMLElement)) return;
    card.tabIndex = -1;
    card.focus();
    card.scrollIntoView();
  };
  let status = "";
  const act = (/** @type {string} */ label, /** @type {string} */ route) =>
    actionButton(label, () => send("POST", `${path}/${route}`).then(refresh), refusals);
  const load = async () => {
    /** @type {Run} */
    const run = await get(path, signal);
    if (run.status === status) return;
    status = run.status;
    fill(title, firstLine(run.task));
    fill(state, badge(status));
    const parent = run.parentId
      ? [" · from ", h("a", { href: address("runs", run.parentId) }, `run ${run.parentId}`)]
      : [];
    fill(origin, [run.id, run.agent, run.model, moment(run.started)].filter(Boolean).join(" · "), ...parent);
    retire(actions, title);
    fill(
      actions,
      status === "parked" && button("Review", review),
      status === "running" && act("Abort", "abort"),
      resumable.includes(status) && act("Resume", "resume"),
    );
    steer.element.hidden = status !== "running";
    events.element.classList.toggle("live", status === "running");
    changed();
    pendingApprovals.refresh();
  };
  const refresh = poll(signal, load, errors.report);

  const opened = Date.now();
  const take = (/** @type {RunEvent} */ event) => {
    const page = document.documentElement;
    const follows = (event.time ?? Infinity) > opened && scrollY + innerHeight > page.scrollHeight - 48;
    sums.take(event);
    events.take(event);
    if (follows) scrollTo(0, page.scrollHeight);
    if (event.type === "message" && event.source === "steering") fill(steer.outcome);
    if (["runResumed", "runFinished", "undone", "redone"].includes(event.type)) refresh();
  };
  void followRun(id, signal, take, events.dropDeltas);

  const head = h(
    "div",
    { class: "run-head stack tight" },
    h("div", { class: "row" }, title, state, actions),
    origin,
    sums.element,
  );
  return h("div", { class: "stack" }, head, errors.element, refusals, events.element, steer.element);
}
