// What a run has done to the files, or proposes to, and taking that back.
import { ApiError, verb } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { live, whenChanged } from "../../core/live.js";
import { actionButton, button, retire } from "../../parts/action.js";
import { diffBlock } from "../../parts/diff.js";
import { badge, errorSlot, notice, withCode } from "../../parts/notice.js";

/** @import { Changed, Finished } from "../../core/types.js" */
/** @typedef {{ text: string, changed: Changed[] }} Patch */
/** @typedef {{ restored: Changed[], skipped: string[], conflicts: { path: string, theirs?: string }[] }} Restored */
/** @typedef {{ isProposal: boolean, isUndone: boolean, end?: Finished }} Standing */

const intents = new Map([
  ["added", "would add"],
  ["changed", "would change"],
  ["deleted", "would delete"],
]);

/** @param {string} name @param {string} text */
function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/x-diff" }));
  h("a", { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/** What an undo or a redo has not done. @param {Restored} restored */
function remarksOn({ skipped, conflicts }) {
  const lost = skipped.map((path) =>
    path === "."
      ? "Some changes cannot be restored: they were pruned, or there was no room to record them."
      : `${path} cannot be restored, since no copy was kept.`,
  );
  const left = conflicts.map(
    ({ path, theirs }) =>
      `${path} is left as it is.${theirs ? ` The version that the run replaced is in ${theirs}.` : ""}`,
  );
  return [...left, ...lost].join("\n");
}

/** @param {string} run @param {boolean} isRedo @param {HTMLElement} outcome @param {HTMLElement} heir Gets the focus. */
function undoButton(run, isRedo, outcome, heir) {
  const [name, label] = isRedo ? ["history redo", "Redo"] : ["history undo", "Undo"];
  const restore = async (/** @type {object} */ how) => {
    const remarks = remarksOn(await verb(name, { id: run, ...how }));
    retire(outcome, heir);
    fill(outcome, remarks && notice("warn", remarks));
  };
  const offerChoices = (/** @type {Restored} */ { restored, conflicts }) => {
    const errors = h("div", { class: "slot" });
    const choices = h(
      "div",
      { class: "controls" },
      restored.length > 0 && actionButton(`${label} the rest`, () => restore({ partial: true }), errors),
      actionButton(`${label} these too`, () => restore({ force: true }), errors),
      button("Leave all as it is", () => retire(outcome, heir), "quiet"),
    );
    const names = conflicts.map((it) => it.path).join("\n");
    fill(
      outcome,
      notice("warn", `Nothing was changed, since someone else has changed these too:\n${names}`),
      choices,
      errors,
    );
  };
  const work = () =>
    restore({}).catch(async (error) => {
      if (ApiError.from(error).code !== "conflict") throw error;
      /** @type {Restored} */
      const plan = await verb(name, { id: run, dryRun: true, partial: true });
      if (plan.conflicts.length === 0) throw error;
      offerChoices(plan);
    });
  return actionButton(label, work, outcome);
}

/** @param {string} run @param {AbortSignal} signal @param {() => void} shown Called when it has come or gone. */
export function changesCard(run, signal, shown) {
  const title = h("h2", { tabindex: -1 });
  const state = h("span", { class: "row" });
  const actions = h("div", { class: "controls end" });
  const outcome = h("div", { class: "stack tight slot", role: "status" });
  const errors = errorSlot();
  const content = h("div", { class: "stack tight slot" });
  const element = h(
    "section",
    { class: "card stack tight changes", "aria-label": "Changes", hidden: true },
    h("div", { class: "row" }, title, state, actions),
    outcome,
    errors.element,
    content,
  );

  /** @param {Standing & { patch: Patch }} facts */
  const draw = ({ patch, isProposal, isUndone, end }) => {
    // A patch lists only what is not undone, and once it is pruned the journal alone has its text.
    const changed = end && (isUndone || patch.changed.length === 0) ? end.changed : patch.changed;
    const text = patch.text || end?.diff;
    const own = changed.filter((it) => !it.buildOutput);
    const line = (/** @type {Changed} */ { path, effect }) =>
      h("li", {}, h("span", { class: "muted" }, `${(isProposal && intents.get(effect)) || effect} `), path);
    const advice = `Nothing was written. To apply it, run \`git apply ${run}.patch\` in the project's root.`;
    const output = end?.buildOutput;
    element.hidden = changed.length === 0 && !text;
    fill(title, isProposal ? "Proposal" : "Changes");
    fill(
      state,
      own.length > 0 && h("span", { class: "muted" }, count(own.length, "file")),
      isUndone && badge("undone"),
    );
    retire(actions, title);
    fill(
      actions,
      patch.text && button("Download", () => download(`${run}.patch`, patch.text)),
      !isProposal && undoButton(run, isUndone, outcome, title),
    );
    fill(
      content,
      isProposal && h("p", {}, ...withCode(advice)),
      own.length > 0 && h("ul", { class: "names mono" }, ...own.map(line)),
      output &&
        h("p", { class: "muted" }, `Build output: ${count(output.files, "file")} (${output.places.join(", ")})`),
      text && diffBlock(text),
    );
  };
  const show = whenChanged(draw);

  /** @type {Standing | undefined} */
  let standing;
  const load = async (/** @type {AbortSignal} */ current) => {
    const asked = standing;
    if (!asked) return;
    /** @type {Patch} */
    const patch = await verb("history diff", { id: run }, current).catch((error) => {
      if (asked.end?.diff && asked === standing) show({ ...asked, patch: { text: "", changed: [] } });
      throw error;
    });
    if (asked === standing) show({ ...asked, patch });
  };
  const refresh = live(signal, [], load, (error) => {
    errors.report(error);
    if (errors.element.hasChildNodes()) element.hidden = false;
    shown();
  });

  /** Without a standing, as while the run works, there is nothing to show. */
  const take = whenChanged((/** @type {Standing | undefined} */ now) => {
    standing = now;
    if (!now) show({ isProposal: false, isUndone: false, patch: { text: "", changed: [] } });
    refresh();
  });
  return { element, take };
}
