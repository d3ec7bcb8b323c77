import { ApiError, get, openSession } from "./core/api.js";
import { h } from "./core/dom.js";
import { session } from "./core/session.js";
import { applyTheme } from "./core/theme.js";
import { shell } from "./shell.js";
import { signedOut } from "./views/signed_out.js";

/** Takes a link's token out of the address, and so out of the tab's history. */
function takeLink() {
  if (!location.hash.startsWith("#tenon_link_")) return undefined;
  const link = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  return link;
}

let life = new AbortController();

/** @param {unknown} [why] */
function leave(why) {
  life.abort();
  document.title = "Signed out · Tenon";
  document.body.replaceChildren(h("main", { class: "gate" }, signedOut(why)));
}

/** @param {string | undefined} link */
async function enter(link) {
  life.abort();
  life = new AbortController();
  const { signal } = life;
  try {
    const refusal = link ? await openSession(link).catch((error) => error) : undefined;
    // A link that is clicked twice leads to the session that it bought.
    await session.borrow();
    if (!session.token) return leave(refusal);
    const { project } = await get("console/session", signal);
    document.body.replaceChildren(...shell(project, signal));
  } catch (error) {
    if (!signal.aborted) leave(error);
  }
}

applyTheme();
session.onEnd((message) => leave(new ApiError({ code: "unauthorized", message })));
addEventListener("hashchange", () => {
  const link = takeLink();
  if (link) void enter(link);
});
await enter(takeLink());
