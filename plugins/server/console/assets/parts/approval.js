// A call that waits for a person, or a question of an agent's.
import { fill, h } from "../core/dom.js";
import { isObject } from "../core/json.js";
import { attempt, button, retire } from "./action.js";
import { diffOrText } from "./diff.js";
import { badge, notice } from "./notice.js";
import { folded, valueBlock } from "./text.js";

/** @import { Decision, Request } from "../core/types.js" */

/** @param {Request} asked */
function evidence({ kind, input, details }) {
  if (kind === "question") return [];
  if (details?.preview) return [diffOrText(details.preview), folded("Input", () => [valueBlock(input)])];
  // A command is easier to judge without the escapes of JSON.
  const onlyCommand = isObject(input) && Object.keys(input).length === 1 && input.command;
  return [valueBlock(onlyCommand || input)];
}

/**
 * @param {Request} asked @param {(decision: Decision) => Promise<unknown>} decide
 * @param {boolean} inRun Only a run can keep an approval for later calls.
 */
export function approvalCard(asked, decide, inRun) {
  const isQuestion = asked.kind === "question";
  const risky = asked.details?.risk === "high";
  const title = h("strong", {}, ...(isQuestion ? ["The agent asks"] : [h("code", {}, asked.name), " needs approval"]));
  const outcome = h("span", { class: "row" });
  const errors = h("div", { class: "slot" });
  const reason = h("input", { type: "text", autocomplete: "off" });
  const always = h("input", { type: "checkbox" });
  const auto = h("input", { type: "checkbox" });
  const project = h("input", { type: "checkbox" });
  const controls = h("div", { class: "controls" });
  const shown = h(
    "div",
    { class: "stack tight slot" },
    asked.details?.previewChanged &&
      notice("warn", "The files have changed since you were last asked, so this is what the call would do now."),
    ...evidence(asked),
  );
  const element = h(
    "div",
    { class: "approval waits" },
    h("div", { class: "row" }, title, risky && badge("high risk"), outcome),
    asked.reason && h("p", { class: "prose" }, asked.reason),
    shown,
    controls,
    errors,
  );

  /** @param {string} state @param {string} [words] */
  const settle = (state, words) => {
    retire(controls, element);
    if (element.classList.contains("waits") && !isQuestion)
      fill(
        shown,
        folded("What was asked", () => evidence(asked)),
      );
    element.classList.remove("waits");
    if (!isQuestion) fill(title, "Approval");
    fill(outcome, badge(state), words && h("span", { class: "muted" }, words));
  };
  const give = (/** @type {boolean} */ approved) => () => {
    const work = async () => {
      await decide({
        approved,
        always: always.checked,
        auto: auto.checked,
        project: project.checked,
        reason: reason.value,
      });
      settle(approved ? "approved" : "rejected", reason.value);
    };
    void attempt(controls, work, errors);
  };
  fill(
    controls,
    h("label", { class: "grow" }, isQuestion ? "Answer" : "Reason", reason),
    inRun &&
      !isQuestion &&
      !risky &&
      h("label", { title: "Also the thread's later calls like this one" }, always, "Always"),
    inRun &&
      asked.details?.undoable === true &&
      h("label", { title: "From now on in the thread, all that an undo can take back" }, auto, "Auto"),
    inRun &&
      asked.details?.forProject === true &&
      h("label", { title: "From now on in this project" }, project, "Project"),
    button(isQuestion ? "Send the answer" : "Approve", give(true), "primary"),
    button(isQuestion ? "Decline" : "Reject", give(false)),
  );
  /** Nobody can decide it any more. */
  const lapse = (state = "no longer waits") => element.classList.contains("waits") && settle(state);
  return { element, settle, lapse };
}
