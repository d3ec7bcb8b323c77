// The bar at the top, and the section that the address names.
import { request } from "./core/api.js";
import { pendingApprovals } from "./core/approvals.js";
import { followChanges } from "./core/changes.js";
import { fill, h } from "./core/dom.js";
import { live } from "./core/live.js";
import { address, currentPlace } from "./core/place.js";
import { themePicker } from "./core/theme.js";
import { later } from "./core/waiting.js";
import { button } from "./parts/action.js";
import { empty } from "./parts/notice.js";
import { troubleLine } from "./parts/trouble.js";
import { agentsMdView } from "./views/agents_md.js";
import { approvalsView } from "./views/approvals.js";
import { catalogView } from "./views/catalog/view.js";
import { installedView } from "./views/installed/view.js";
import { jobsView } from "./views/jobs/view.js";
import { modulesView } from "./views/modules/view.js";
import { runsView } from "./views/runs/view.js";

/** @import { View } from "./core/types.js" */

/** @type {{ name: string, title: string, make: (signal: AbortSignal) => View }[]} */
const sections = [
  { name: "modules", title: "Modules", make: modulesView },
  { name: "installed", title: "Installed", make: installedView },
  { name: "catalog", title: "Catalog", make: catalogView },
  { name: "agents-md", title: "AGENTS.md", make: agentsMdView },
  { name: "runs", title: "Runs", make: runsView },
  { name: "approvals", title: "Approvals", make: approvalsView },
  { name: "jobs", title: "Jobs", make: jobsView },
];

/** @returns {View} */
function nowhere() {
  return { element: empty("There is no such page", "Choose one of the sections above.") };
}

/** A refusal of this request ends the session in the page. @param {AbortSignal} signal */
function watchSession(signal) {
  const check = async (/** @type {AbortSignal} */ current) => {
    const { headers } = await request("GET", "console/session", { signal: current });
    later(Number(headers.get("tenon-expires-in-ms") ?? Infinity) + 100, current, refresh);
  };
  const refresh = live(signal, ["sessions"], check, () => {});
}

/** @param {string} project @param {() => void} signOut @param {AbortSignal} signal */
export function shell(project, signOut, signal) {
  const main = h("main", { tabindex: -1 });
  const links = new Map(sections.map(({ name, title }) => [name, h("a", { href: address(name) }, title)]));
  const waiting = h("span", { class: "count", hidden: true });
  links.get("approvals")?.append(" ", waiting);

  followChanges(signal);
  watchSession(signal);
  pendingApprovals.start(signal);
  pendingApprovals.watch(signal, (approvals) => {
    waiting.hidden = !approvals?.length;
    fill(waiting, approvals?.length);
  });

  /** @type {{ name: string, view: View, life: AbortController } | undefined} */
  let open;
  const route = () => {
    const [name = "modules", ...rest] = currentPlace();
    const section = sections.find((it) => it.name === name);
    if (open?.name !== name) {
      const focusGoes = main.contains(document.activeElement);
      open?.life.abort();
      const life = new AbortController();
      open = { name, life, view: (section?.make ?? nowhere)(AbortSignal.any([signal, life.signal])) };
      fill(main, h("h1", { class: "unseen" }, section?.title ?? "Not found"), open.view.element);
      for (const [it, link] of links) link.ariaCurrent = it === name ? "page" : null;
      if (focusGoes) main.focus();
      scrollTo(0, 0);
    }
    document.title = `${section?.title ?? "Not found"} · ${project} · Tenon`;
    open.view.show?.(rest);
  };
  addEventListener("hashchange", route, { signal });
  route();

  const skip = h("a", { class: "skip", href: "#main" }, "Skip to the content");
  main.id = "main";
  skip.addEventListener("click", (event) => {
    event.preventDefault();
    main.focus();
  });
  const brand = h(
    "div",
    { class: "brand" },
    h("img", { src: "icon.svg", alt: "" }),
    h("b", {}, "Tenon"),
    h("span", {}, project),
  );
  const tools = h("div", { class: "tools" }, themePicker(), button("Sign out", signOut, "quiet"));
  const nav = h("nav", { "aria-label": "Sections" }, ...links.values());
  const bar = h("header", { class: "top" }, skip, brand, nav, tools, troubleLine(signal));
  const measure = new ResizeObserver(() =>
    document.documentElement.style.setProperty("--top", `${bar.offsetHeight}px`),
  );
  measure.observe(bar);
  signal.addEventListener("abort", () => measure.disconnect());
  return [bar, main];
}
