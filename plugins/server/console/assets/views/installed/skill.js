// A skill has no rights of its own. Its scripts run in the sandbox, so that is whose hosts and secrets it has.
import { verb } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { address } from "../../core/place.js";
import { badge } from "../../parts/notice.js";
import { pinOf, sourceOf } from "./plugin.js";
import { lines, loaded, recentConnections, remark, secretLine, section } from "./sections.js";

/** @import { Plugin } from "./plugin.js" */
/** @import { Secret } from "./sections.js" */
/** @typedef {{ name: string, description: string, origin: string, folder: string, onlyByName: boolean }} Skill */

const origins = new Map([
  ["project", "This project's."],
  ["user", "Yours. Runs at your terminal get it, and those that this server starts do not."],
]);

/** @param {{ host: string, decision: string }[]} listed */
function hostLines(listed) {
  return lines(
    listed.map(({ host, decision }) => [h("code", {}, host), decision !== "allow" && badge("refused")]),
    "None is listed, so you are asked about each.",
  );
}

/** @param {Skill} skill @param {Plugin | undefined} plugin That brings it. @param {AbortSignal} signal */
export function skillDetail({ name, description, origin, folder, onlyByName }, plugin, signal) {
  const source = plugin
    ? [h("p", {}, "The plugin ", h("a", { href: address("installed", "plugin", origin) }, origin)), ...sourceOf(plugin)]
    : [h("code", {}, folder), remark(origins.get(origin) ?? `It comes with the module \`${origin}\`.`)];
  const hosts = loaded(signal, ["connections"], (current) => verb("web hosts", {}, current), hostLines);
  const secrets = loaded(
    signal,
    ["settings"],
    (current) => verb("secret list", {}, current),
    (/** @type {Secret[]} */ all) => lines(all.map(secretLine), "None."),
  );
  return h(
    "div",
    { class: "stack" },
    h("div", { class: "row" }, h("h2", { class: "mono" }, name), badge("skill"), onlyByName && badge("only by name")),
    h("p", { class: "prose" }, description),
    h(
      "div",
      { class: "card sheet" },
      section("Source", ...source),
      section("Pin", ...pinOf(plugin?.bundle)),
      section(
        "Permissions",
        remark("None of its own. Its scripts run in the sandbox like any command, so what follows is the sandbox's."),
      ),
      section("Hosts", hosts),
      section("Secrets", secrets),
      section(
        "Recent connections",
        recentConnections(async () => ["sandbox"], signal),
      ),
    ),
  );
}
