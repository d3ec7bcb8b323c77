// A module that does not come with Tenon: where it is from, what it may do, and what it has reached.
import { verb } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { address } from "../../core/place.js";
import { actionButton } from "../../parts/action.js";
import { badge, notice, toneOf, withCode } from "../../parts/notice.js";
import { lines, loaded, recentConnections, remark, secretLine, section } from "./sections.js";

/** @import { ModuleInfo } from "../../core/types.js" */
/** @import { Secret } from "./sections.js" */
/**
 * @typedef {{ name: string, source: string, scope: string, sha256: string, commit?: string, signer?: string, trusted: boolean }} Bundle
 * @typedef {{ name: string, target: string, confinement?: string, reason?: string }} Mount
 * @typedef {object} Plugin
 * @property {ModuleInfo} module
 * @property {Bundle} [bundle]
 * @property {{ text: string }[]} permissions
 * @property {string[]} hosts
 * @property {boolean} wholeNetwork
 * @property {Record<string, string[]>} secrets
 * @property {string[]} leftOut
 */

/** @param {Plugin} plugin */
export function sourceOf({ module, bundle }) {
  if (!bundle) return [h("code", {}, module.source ?? module.folder), remark("A folder of modules, and no bundle.")];
  return [
    h("code", {}, bundle.source),
    remark(`The bundle \`${bundle.name}\`, for ${bundle.scope === "project" ? "this project" : "all your projects"}.`),
  ];
}

/** @param {Bundle | undefined} bundle */
export function pinOf(bundle) {
  if (!bundle) return [remark("None. It is whatever its folder holds.")];
  const { name, commit, sha256, signer, trusted } = bundle;
  const outcome = h("div", { class: "slot", role: "status" });
  const verify = async () => {
    /** @type {{ sha256: string }[]} */
    const checked = await verb("bundle verify", { file: name });
    if (!checked.some((it) => it.sha256 === sha256))
      throw new Error(`A file named ${name} was checked in its place. Run \`tenon bundle verify\`.`);
    fill(outcome, notice("good", "Its files match the hash."));
  };
  const pair = (/** @type {string} */ label, /** @type {string} */ value) => [
    h("span", { class: "muted" }, label),
    h("code", {}, value),
  ];
  const signature = signer
    ? [badge(trusted ? "signed" : "key not trusted"), h("code", {}, signer)]
    : [badge("unsigned")];
  return [
    lines([...(commit ? [pair("commit", commit)] : []), pair("SHA-256", sha256), signature], ""),
    h("div", { class: "controls" }, actionButton("Verify its files", verify, outcome)),
    outcome,
  ];
}

/** A server whose name was taken has its module's before it. @param {ModuleInfo} module @param {AbortSignal} signal */
async function serversOf(module, signal) {
  const names = module.contributions.filter((it) => it.kind === "mcpServer").map((it) => it.name);
  /** @type {Mount[]} */
  const mounts = names.length > 0 && module.reason === undefined ? await verb("mcp list", {}, signal) : [];
  const named = (/** @type {string} */ name) => mounts.find((it) => it.name === name);
  return names.flatMap((name) => named(`${module.name}-${name}`) ?? named(name) ?? []);
}

/** @param {Plugin} plugin @param {Mount[]} servers */
function hostLines({ module, hosts, wholeNetwork }, servers) {
  return lines(
    [
      ...(wholeNetwork || module.runsIn === "host"
        ? [[h("span", { class: "alarm" }, "The whole network. Its own connections are not recorded.")]]
        : []),
      ...hosts.map((it) => [h("code", {}, it)]),
      ...servers.flatMap((it) => (it.confinement ? [[`The server ${it.name} is ${it.confinement}`]] : [])),
    ],
    "None.",
  );
}

/** @param {Plugin} plugin @param {Secret[]} known */
function secretLines({ module, secrets }, known) {
  if (module.runsIn === "host") return h("p", { class: "alarm" }, "It can read them all.");
  const line = (/** @type {[string, string[]]} */ [name, wanted]) => {
    const secret = known.find((it) => it.name === name);
    const hosts = wanted.length > 0 ? wanted : (secret?.hosts ?? []);
    return [...(hosts.length ? secretLine({ name, hosts }) : [h("code", {}, name)]), badge(secret ? "set" : "not set")];
  };
  return lines(Object.entries(secrets).map(line), "None.");
}

const partNames = new Map(
  Object.entries({
    tool: "tool",
    verb: "verb",
    skill: "skill",
    mcpServer: "server",
    prompt: "command",
    agent: "agent",
  }),
);

/** @param {ModuleInfo} module */
function partLines({ contributions, reason }) {
  return contributions.flatMap(({ kind, name, summary }) => {
    if (!partNames.has(kind)) return [];
    const href = reason === undefined && (kind === "tool" || kind === "verb") && address("catalog", kind, name);
    const label = h("code", {}, href ? h("a", { href }, name) : name);
    return [[badge(partNames.get(kind) ?? kind), label, h("span", { class: "muted first" }, summary)]];
  });
}

/** @param {Plugin} plugin @param {AbortSignal} signal */
export function pluginDetail(plugin, signal) {
  const { module, bundle, permissions, leftOut } = plugin;
  const servers = (/** @type {AbortSignal} */ current) => serversOf(module, current);
  const subjects = async (/** @type {AbortSignal} */ current) =>
    [module, ...(await servers(current))].map((it) => it.name);
  const secrets = (/** @type {AbortSignal} */ current) => verb("secret list", {}, current);
  const granted =
    module.runsIn === "host"
      ? notice("warn", "It runs in Tenon's own process, so it is not confined and has all your rights.")
      : lines(
          permissions.map((it) => [it.text]),
          "None. It is only data.",
        );
  return h(
    "div",
    { class: "stack" },
    h(
      "div",
      { class: "row" },
      h("h2", { class: "mono" }, module.name),
      h("span", { class: "muted" }, module.version),
      badge(module.state),
      h("a", { class: "end", href: address("modules", module.name) }, "In the graph"),
    ),
    module.description && h("p", { class: "prose" }, ...withCode(module.description)),
    module.reason !== undefined && notice(toneOf(module.state), module.reason, module.hint),
    h(
      "div",
      { class: "card sheet" },
      section("Source", ...sourceOf(plugin)),
      section("Pin", ...pinOf(bundle)),
      section("Permissions", granted),
      section(
        "Hosts",
        loaded(signal, ["connections"], servers, (it) => hostLines(plugin, it)),
      ),
      section(
        "Secrets",
        loaded(signal, ["settings"], secrets, (it) => secretLines(plugin, it)),
      ),
      section("Recent connections", recentConnections(subjects, signal)),
      section("Parts", lines(partLines(module), "None that an agent sees.")),
      leftOut.length > 0 &&
        section(
          "Left out",
          lines(
            leftOut.map((it) => [it]),
            "",
          ),
        ),
    ),
  );
}
