import { verb } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { live, whenChanged } from "../../core/live.js";
import { address } from "../../core/place.js";
import { successive } from "../../core/waiting.js";
import { errorSlot } from "../../parts/notice.js";
import { drawGraph } from "./graph.js";
import { modulePanel, overviewPanel } from "./panel.js";

/** @import { Module, View } from "../../core/types.js" */

/** @param {AbortSignal} signal @returns {Promise<Module[]>} */
async function loadModules(signal) {
  /** @type {[Module[], Module[]]} */
  const [nodes, rows] = await Promise.all([verb("module graph", {}, signal), verb("module list", {}, signal)]);
  const isRequired = (/** @type {string} */ name) => nodes.some((it) => it.requires.includes(name));
  const missing = { reason: "It is not installed.", hint: "Install it, or put its folder on `TENON_MODULE_PATH`." };
  return nodes
    .filter((node) => node.state !== "missing" || isRequired(node.name))
    .map((node) => ({ ...node, ...(rows.find((it) => it.name === node.name) ?? missing) }));
}

/** @param {AbortSignal} signal @returns {View} */
export function modulesView(signal) {
  const errors = errorSlot();
  const drawing = h("div", { class: "drawing" });
  const panel = h("div", { class: "panel", tabindex: -1 });
  const next = successive(signal);
  /** @type {Module[]} */
  let modules = [];
  /** @type {ReturnType<typeof drawGraph> | undefined} */
  let graph;
  /** @type {string | undefined} */
  let chosen;

  const showChosen = () => {
    if (!graph) return;
    const hadFocus = panel.contains(document.activeElement);
    graph.choose(chosen);
    const back = chosen && h("a", { class: "back", href: address("modules") }, "All modules");
    fill(panel, back, chosen ? modulePanel(modules, chosen, next()) : overviewPanel(modules));
    if (hadFocus) panel.focus({ preventScroll: true });
  };
  const draw = whenChanged((/** @type {Module[]} */ now) => {
    const focused = drawing.querySelector(":focus")?.getAttribute("href");
    graph = drawGraph((modules = now));
    fill(drawing, graph.element);
    showChosen();
    [...drawing.querySelectorAll("a")].find((it) => it.getAttribute("href") === focused)?.focus();
  });
  // A run or a job may boot a module.
  live(signal, ["modules", "runs", "jobs"], async (current) => draw(await loadModules(current)), errors.report);

  /** @type {View["show"]} */
  const show = ([name]) => {
    chosen = name;
    showChosen();
    // In a narrow window the panel is above the graph.
    if (name && panel.getBoundingClientRect().top < 0) scrollTo(0, 0);
  };
  return { element: h("div", {}, errors.element, h("div", { class: "modules" }, drawing, panel)), show };
}
