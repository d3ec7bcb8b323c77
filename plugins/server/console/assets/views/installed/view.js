import { get } from "../../core/api.js";
import { fill, h, keyed } from "../../core/dom.js";
import { count, firstLine } from "../../core/format.js";
import { live, whenChanged } from "../../core/live.js";
import { address } from "../../core/place.js";
import { successive } from "../../core/waiting.js";
import { empty, errorSlot, notice } from "../../parts/notice.js";
import { item, searchBox, split } from "../../parts/split.js";
import { pluginDetail } from "./plugin.js";
import { skillDetail } from "./skill.js";

/** @import { View } from "../../core/types.js" */
/** @import { Plugin } from "./plugin.js" */
/** @import { Skill } from "./skill.js" */
/** @typedef {{ kind: string, name: string, description: string }} Listed */

/** @param {Listed} listed */
function listedItem({ kind, name, description }) {
  return item(
    address("installed", kind, name),
    [h("code", { class: "first" }, name), h("span", { class: "muted" }, kind)],
    firstLine(description),
  );
}

/** @param {AbortSignal} signal @returns {View} */
export function installedView(signal) {
  /** @type {{ plugins: Plugin[], skills: Skill[] } | undefined} */
  let installed;
  /** @type {string[]} */
  let place = [];

  const filter = () => {
    if (!installed) return;
    const all = [
      ...installed.plugins.map(({ module }) => ({
        kind: "plugin",
        name: module.name,
        description: module.description ?? "",
      })),
      ...installed.skills.map(({ name, description }) => ({ kind: "skill", name, description })),
    ];
    const text = search.value.trim().toLowerCase();
    const found = all.filter((it) => `${it.name} ${it.description}`.toLowerCase().includes(text));
    update(found);
    panes.mark();
    fill(panes.below, found.length === 0 && notice("bare", all.length ? "Nothing matches." : "Nothing is installed."));
  };
  const search = searchBox("Search what is installed", filter);
  const errors = errorSlot();
  const panes = split("installed", "Plugins and skills", search, errors.element);
  const update = keyed(panes.list, (it) => `${it.kind} ${it.name}`, listedItem);

  const next = successive(signal);
  const draw = whenChanged((/** @type {{ at: string[], plugin?: Plugin, skill?: Skill, title: string }} */ it) => {
    const shown = next();
    const advice = "Choose one to see where it is from and what it may do. `tenon bundle install` adds one.";
    panes.show(
      it.at,
      it.skill
        ? skillDetail(it.skill, it.plugin, shown)
        : it.plugin
          ? pluginDetail(it.plugin, shown)
          : empty(it.title, advice),
    );
  });
  const showPlace = () => {
    if (!installed) return;
    const { plugins, skills } = installed;
    const skill = skills.find((it) => place[0] === "skill" && it.name === place[1]);
    const plugin = plugins.find((it) => it.module.name === (place[0] === "plugin" ? place[1] : skill?.origin));
    const total = `${count(plugins.length, "plugin")} and ${count(skills.length, "skill")}`;
    draw({ at: place, plugin, skill, title: place.length ? "That is not installed" : total });
  };
  const load = async (/** @type {AbortSignal} */ current) => {
    installed = await get("console/installed", current);
    filter();
    showPlace();
  };
  live(signal, ["modules"], load, errors.report);
  return { element: panes.element, show: (given) => ((place = given), showPlace()) };
}
