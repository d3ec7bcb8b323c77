import { fill, h } from "../core/dom.js";
import { errorNotice } from "./notice.js";

/**
 * A double click or a key that is held is one press, also where another button has taken the first one's place. Small
 * buttons only shape a form, and count each.
 */
export function ignoreRepeats() {
  const ignore = (/** @type {Event} */ event) => (event.preventDefault(), event.stopPropagation());
  const isOn = (/** @type {Event} */ { target }, /** @type {string} */ selector) =>
    target instanceof Element && target.closest(selector) !== null;
  addEventListener("click", (it) => it.detail > 1 && isOn(it, "button:not(.small)") && ignore(it), true);
  addEventListener("keydown", (it) => it.repeat && it.key === "Enter" && !it.shiftKey && ignore(it), true);
}

/** @param {string} label @param {() => void} press @param {string} [look] */
export function button(label, press, look) {
  const element = h("button", { type: "button", class: look }, label);
  element.addEventListener("click", press);
  return element;
}

/**
 * Runs `work` unless the control is still busy, and shows its failure. The control is never `disabled`, which would
 * take the focus from it.
 * @param {HTMLElement} control @param {() => Promise<unknown>} work @param {Element} errors
 */
export async function attempt(control, work, errors) {
  if (control.ariaDisabled) return;
  control.ariaDisabled = "true";
  fill(errors);
  await work().catch((error) => {
    fill(errors, errorNotice(error));
    errors.scrollIntoView({ block: "nearest" });
  });
  control.ariaDisabled = null;
}

/** @param {string} label @param {() => Promise<unknown>} work @param {Element} errors @param {string} [look] */
export function actionButton(label, work, errors, look) {
  const element = button(label, () => void attempt(element, work, errors), look);
  return element;
}

/** Takes controls away, and hands their focus to `heir`. @param {Element} controls @param {HTMLElement} heir */
export function retire(controls, heir) {
  if (controls.contains(document.activeElement)) {
    heir.tabIndex = -1;
    heir.focus({ preventScroll: true });
  }
  fill(controls);
}
