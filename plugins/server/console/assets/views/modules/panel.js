// What stands beside the graph: one module, or the state of all.
import { verb } from "../../core/api.js";
import { add, fill, h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { live, whenChanged } from "../../core/live.js";
import { address } from "../../core/place.js";
import { badge, empty, errorSlot, notice, toneOf, withCode } from "../../parts/notice.js";
import { valueBlock } from "../../parts/text.js";

/** @import { Contribution, Module, ModuleInfo } from "../../core/types.js" */

/** @param {string} name */
const moduleLink = (name) => h("a", { href: address("modules", name), class: "mono" }, name);

/** @param {string} title @param {string[]} names @param {string} relation */
function related(title, names, relation) {
  return (
    names.length > 0 &&
    h(
      "div",
      {},
      h("h3", { class: "key", "data-relation": relation }, title),
      h("div", { class: "row" }, ...names.map(moduleLink)),
    )
  );
}

/** @param {Module} module */
const problemOf = ({ state, reason, hint }) => reason !== undefined && notice(toneOf(state), reason, hint);

/** @param {Contribution[]} contributions @param {boolean} usable */
function offers(contributions, usable) {
  const line = (/** @type {Contribution} */ { kind, name, summary }) => {
    const href = usable && (kind === "verb" || kind === "tool") && address("catalog", kind, name);
    return h("li", { title: summary }, href ? h("a", { href }, name) : name);
  };
  return [...new Set(contributions.map((it) => it.kind))].map((kind) => {
    const all = contributions.filter((it) => it.kind === kind);
    return h("div", {}, h("h3", {}, `${kind} · ${all.length}`), h("ul", { class: "names mono" }, ...all.map(line)));
  });
}

/** @param {Module[]} modules @param {string} name @param {AbortSignal} signal */
export function modulePanel(modules, name, signal) {
  const module = modules.find((it) => it.name === name);
  if (!module) return empty(`No module is named ${name}`, "Choose one in the graph.");
  const users = (/** @type {"requires" | "optional"} */ how) =>
    modules.filter((it) => it[how].includes(name)).map((it) => it.name);
  const element = h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "row" },
      h("h2", { class: "mono" }, name),
      h("span", { class: "muted" }, module.version),
      badge(module.state),
    ),
    module.description && h("p", {}, ...withCode(module.description)),
    problemOf(module),
    related("Requires", module.requires, "required"),
    related("Uses if present", module.optional, "optional"),
    related("Required by", users("requires"), "dependant"),
    related("Optional for", users("optional"), ""),
  );
  if (module.state === "missing") return element;
  const more = h("div", { class: "stack slot" });
  const errors = errorSlot();
  add(element, errors.element, more);
  const show = whenChanged((/** @type {ModuleInfo} */ { contributions, settings, permissions, runsIn, folder }) =>
    fill(
      more,
      ...offers(contributions, module.reason === undefined),
      settings && h("div", {}, h("h3", {}, "Settings"), h("code", {}, settings.join(", "))),
      permissions && h("div", {}, h("h3", {}, "Permissions"), valueBlock(permissions)),
      h(
        "div",
        {},
        h("h3", {}, runsIn === "worker" ? "Runs in a worker, from" : "Folder"),
        h("code", { class: "muted" }, folder),
      ),
    ),
  );
  live(signal, ["modules"], async (current) => show(await verb("module info", { name }, current)), errors.report);
  return element;
}

const meanings = new Map([
  ["booted", "running in this server"],
  ["ready", "not needed by a call so far"],
  ["disabled", "switched off"],
  ["skipped", "a requirement is off or failed"],
  ["failed", "cannot boot"],
  ["missing", "required, and not installed"],
]);

/** @param {Module[]} modules */
export function overviewPanel(modules) {
  const legend = [...meanings].map(([state, meaning]) => {
    const many = modules.filter((it) => it.state === state).length;
    return (
      many > 0 &&
      h(
        "li",
        {},
        h("span", { class: `node ${toneOf(state)}`, "data-state": state }, `${many} ${state}`),
        h("span", { class: "muted" }, meaning),
      )
    );
  });
  const broken = ["failed", "skipped"].flatMap((state) => modules.filter((it) => it.state === state));
  return h(
    "div",
    { class: "stack" },
    h("h2", {}, count(modules.filter((it) => it.state !== "missing").length, "module")),
    h(
      "p",
      { class: "muted" },
      "Each stands to the right of what it requires. Choose one to trace its requirements and dependants.",
    ),
    h("ul", { class: "legend" }, ...legend),
    ...broken.map((it) =>
      h(
        "div",
        { class: "stack tight" },
        h("div", { class: "row" }, moduleLink(it.name), badge(it.state)),
        problemOf(it),
      ),
    ),
  );
}
