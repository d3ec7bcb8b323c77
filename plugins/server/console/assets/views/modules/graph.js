// Draws the modules: links for the nodes, over an SVG for the edges. Both stretch with the window.
import { h, svg } from "../../core/dom.js";
import { address } from "../../core/place.js";
import { toneOf } from "../../parts/notice.js";
import { layOut } from "./layout.js";

/** @import { Module } from "../../core/types.js" */
/** @import { Slot } from "./layout.js" */

/** A column is 100 units wide, of which its nodes take these. */
const nodeWidth = 62;

/** @param {Slot[]} slots */
function pathThrough(slots) {
  const steps = slots.map((slot, i) => {
    const [before, left] = [slots[i - 1], slot.column * 100];
    if (!before) return `M${left + nodeWidth},${slot.y}`;
    const bend = (100 - nodeWidth) / 2;
    const curve = `C${before.column * 100 + nodeWidth + bend},${before.y} ${left - bend},${slot.y} ${left},${slot.y}`;
    return i + 1 < slots.length ? `${curve}h${nodeWidth}` : curve;
  });
  return steps.join("");
}

/** All that can be reached from `name`. @param {string} name @param {(name: string) => string[]} next */
function reach(name, next) {
  const found = new Set([name]);
  for (const it of found) next(it).forEach((further) => found.add(further));
  return found;
}

/** The arrow keys lead to the nearest node in their direction. @param {KeyboardEvent} event @param {HTMLElement[]} nodes */
function move(event, nodes) {
  const [dx, dy] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
  if (dx === undefined || dy === undefined || event.altKey || !(event.target instanceof Element)) return;
  event.preventDefault();
  const from = event.target.getBoundingClientRect();
  const ahead = nodes.flatMap((node) => {
    const { x, y } = node.getBoundingClientRect();
    const along = (x - from.x) * dx + (y - from.y) * dy;
    const aside = Math.abs((x - from.x) * dy + (y - from.y) * dx);
    return along > 1 ? [{ node, far: along + aside * (dy ? 4 : 0.5) }] : [];
  });
  ahead.sort((a, b) => a.far - b.far)[0]?.node.focus();
}

/** @param {Module} module */
function nodeOf({ name, state, description }) {
  const isUsual = state === "ready" || state === "booted" || state === "disabled";
  return h(
    "a",
    { class: `node ${toneOf(state)}`, "data-state": state, href: address("modules", name), title: description },
    h("span", { class: "label" }, name),
    " ",
    h("span", { class: isUsual ? "unseen" : "state" }, state),
  );
}

/** @param {Module[]} modules */
export function drawGraph(modules) {
  const requires = new Map(modules.map((it) => [it.name, it.requires]));
  const requiredBy = (/** @type {string} */ name) =>
    modules.filter((it) => it.requires.includes(name)).map((it) => it.name);
  const layout = layOut(new Map([...requires].filter(([name, needs]) => needs.length || requiredBy(name).length)));
  const width = Math.max(1, layout.columns * 100 - (100 - nodeWidth));

  const edges = layout.edges.map((edge) => ({ ...edge, path: svg("path", { d: pathThrough(edge.slots) }) }));
  const lines = svg("svg", {
    viewBox: `0 0 ${width} ${layout.height}`,
    preserveAspectRatio: "none",
    "aria-hidden": "true",
  });
  lines.append(...edges.map((it) => it.path));
  const canvas = h("div", { class: "canvas" }, lines);
  canvas.style.height = `${layout.height}px`;
  canvas.style.setProperty("--columns", String(layout.columns));

  const loose = h("div", { class: "loose" });
  const nodes = new Map(modules.map((it) => [it.name, nodeOf(it)]));
  for (const [name, node] of nodes) {
    const slot = layout.nodes.get(name);
    (slot ? canvas : loose).append(node);
    if (slot)
      Object.assign(node.style, {
        left: `${(slot.column * 10_000) / width}%`,
        width: `${(nodeWidth * 100) / width}%`,
        top: `${slot.y}px`,
      });
  }
  const element = h(
    "div",
    { class: "graph", role: "group", "aria-label": "Module graph. The arrow keys move between modules." },
    h("div", { class: "pan" }, canvas),
    loose.childElementCount > 0 && h("h2", {}, "Standing alone"),
    loose,
  );

  /** @type {string | undefined} */
  let chosen;
  /** @param {string | undefined} name */
  const highlight = (name) => {
    const known = name !== undefined && nodes.has(name);
    const below = known ? reach(name, (it) => requires.get(it) ?? []) : new Set();
    const above = known ? reach(name, requiredBy) : new Set();
    const optional = modules.find((it) => it.name === name)?.optional ?? [];
    element.classList.toggle("focused", known);
    for (const [it, node] of nodes) {
      node.dataset.relation =
        it === name
          ? "self"
          : below.has(it)
            ? "required"
            : above.has(it)
              ? "dependant"
              : optional.includes(it)
                ? "optional"
                : "";
    }
    for (const { from, to, path } of edges) {
      path.dataset.relation = below.has(from) ? "required" : above.has(to) ? "dependant" : "";
      if (path.dataset.relation) lines.append(path);
    }
  };
  /** @param {HTMLElement | undefined} stop */
  const makeTabStop = (stop) => nodes.forEach((node) => (node.tabIndex = node === stop ? 0 : -1));
  for (const [name, node] of nodes) {
    node.addEventListener("pointerenter", () => highlight(name));
    node.addEventListener("focus", () => (highlight(name), makeTabStop(node)));
    for (const leaving of ["pointerleave", "blur"]) node.addEventListener(leaving, () => highlight(chosen));
  }
  element.addEventListener("keydown", (event) => {
    if (event.key === "Escape") location.hash = address("modules");
    move(event, [...nodes.values()]);
  });

  /** @param {string | undefined} name */
  const choose = (name) => {
    const isNew = name !== chosen;
    highlight((chosen = name));
    // In a narrow window the panel is above the graph, and is what a person wants to see.
    if (isNew && matchMedia("(width >= 52rem)").matches)
      nodes.get(name ?? "")?.scrollIntoView({ block: "nearest", inline: "nearest" });
    for (const [it, node] of nodes) node.ariaCurrent = it === name ? "true" : null;
    if (!element.contains(document.activeElement))
      makeTabStop(nodes.get(name ?? "") ?? element.querySelector("a") ?? undefined);
  };
  return { element, choose };
}
