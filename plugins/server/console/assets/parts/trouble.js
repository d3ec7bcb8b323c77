// The line under the bar, for what makes every page untrue.
import { get } from "../core/api.js";
import { onNews } from "../core/changes.js";
import { fill, h } from "../core/dom.js";
import { live, whenChanged } from "../core/live.js";
import { withCode } from "./notice.js";

/** @param {AbortSignal} signal */
export function troubleLine(signal) {
  const element = h("div", { class: "trouble", role: "status" });
  const show = whenChanged((/** @type {string} */ text) => fill(element, ...withCode(text)));
  let [outage, settings] = ["", ""];

  onNews(signal, ({ failure }) => {
    const cause = failure?.code === "unreachable" ? "The server does not answer" : failure?.message;
    outage = cause ? `${cause}, so this page may be out of date. Trying again…` : "";
    show(outage || settings);
  });
  const load = async (/** @type {AbortSignal} */ current) => {
    /** @type {string[]} */
    const files = await get("console/stale-settings", current);
    const names = files.map((it) => `\`${it}\``).join(" and ");
    settings = names && `The server has not read the changes to ${names}. Restart \`tenon serve\` to use them.`;
  };
  live(signal, ["settings"], load, (error) => {
    if (error?.code === "validation")
      settings = `The server could not start again with your settings: ${error.message}`;
    show(outage || settings);
  });
  return element;
}
