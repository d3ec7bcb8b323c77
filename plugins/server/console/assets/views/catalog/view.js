import { get } from "../../core/api.js";
import { fill, h, keyed } from "../../core/dom.js";
import { count, firstLine } from "../../core/format.js";
import { live } from "../../core/live.js";
import { address } from "../../core/place.js";
import { successive } from "../../core/waiting.js";
import { empty, errorSlot, notice } from "../../parts/notice.js";
import { item, picker, searchBox, split } from "../../parts/split.js";
import { entryDetail } from "./entry.js";

/** @import { Descriptor, View } from "../../core/types.js" */

/** @param {Descriptor} entry */
function entryItem({ kind, name, description = "" }) {
  return item(
    address("catalog", kind, name),
    [h("code", { class: "first" }, name), h("span", { class: "muted" }, kind)],
    firstLine(description),
  );
}

/** @param {AbortSignal} signal @returns {View} */
export function catalogView(signal) {
  /** @type {Descriptor[] | undefined} */
  let entries;
  /** @type {string[]} */
  let place = [];

  const filter = () => {
    const words = search.value.toLowerCase().split(" ");
    const has = (/** @type {string} */ text) => words.every((word) => text.toLowerCase().includes(word));
    const found = (entries ?? []).filter(
      (it) => (!kinds.value || it.kind === kinds.value) && has(`${it.name} ${it.module} ${it.description}`),
    );
    update([...found.filter((it) => has(it.name)), ...found.filter((it) => !has(it.name))]);
    panes.mark();
    fill(panes.below, entries && found.length === 0 && notice("bare", "Nothing matches. Try fewer words."));
  };
  const search = searchBox("Search the catalog", filter);
  const kinds = picker(
    "Kind",
    [
      ["", "All"],
      ["verb", "Verbs"],
      ["tool", "Tools"],
    ],
    filter,
  );
  const errors = errorSlot();
  const panes = split("catalog", "Verbs and tools", search, kinds, errors.element);
  const update = keyed(panes.list, (it) => `${it.kind} ${it.name}`, entryItem);

  const next = successive(signal);
  const chosen = () => entries?.find((it) => it.kind === place[0] && it.name === place[1]);
  const showPlace = () => {
    if (!entries) return;
    const shown = next();
    const entry = chosen();
    const verbs = entries.filter((it) => it.kind === "verb").length;
    const title = place.length
      ? "The catalog has no such entry"
      : `${count(verbs, "verb")} and ${count(entries.length - verbs, "tool")}`;
    panes.show(
      place,
      entry
        ? entryDetail(entry, shown)
        : empty(title, "Choose one to see what it takes, and to run it on this server."),
    );
  };
  const load = async (/** @type {AbortSignal} */ current) => {
    /** @type {{ verbs: Descriptor[], tools: Descriptor[] }} */
    const { verbs, tools } = await get("v1/catalog", current);
    const before = chosen();
    entries = [...verbs, ...tools];
    filter();
    // An entry that is as it was keeps its form and its call.
    if (!before || JSON.stringify(before) !== JSON.stringify(chosen())) showPlace();
  };
  live(signal, ["modules"], load, errors.report);
  return { element: panes.element, show: (given) => ((place = given), showPlace()) };
}
