import { ApiError, closeSession, get, openSession } from "./core/api.js";
import { h } from "./core/dom.js";
import { session } from "./core/session.js";
import { applyTheme } from "./core/theme.js";
import { later } from "./core/waiting.js";
import { ignoreRepeats } from "./parts/action.js";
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

/** The tab forgets its token first, so that holds whatever the server does. */
async function signOutHere() {
  const token = session.forget();
  leave(new ApiError({ code: "unauthorized", message: "signing out…" }));
  const hint = "It stays valid there until it expires. `tenon console sign-out` ends it now.";
  const outcome = (await closeSession(token))
    ? { message: "you have signed out" }
    : { message: "this browser has forgotten the session, but the server could not be told", hint };
  if (!session.token) leave(new ApiError({ code: "unauthorized", ...outcome }));
}

function signOut() {
  session.signOutAllTabs();
  void signOutHere();
}

/** @param {string | undefined} link */
async function enter(link) {
  if (session.isSignedOut) {
    await signOutHere();
    if (!link) return;
  }
  life.abort();
  life = new AbortController();
  const { signal } = life;
  try {
    const refusal = link ? await openSession(link).catch((error) => error) : undefined;
    // A link that is clicked twice leads to the session that it bought.
    await session.borrow();
    if (!session.token) return leave(refusal);
    const { project } = await get("console/session", signal);
    document.body.replaceChildren(...shell(project, signOut, signal));
  } catch (error) {
    if (signal.aborted) return;
    leave(error);
    life = new AbortController();
    if (session.token) later(2000, life.signal, () => void enter(undefined));
  }
}

applyTheme();
ignoreRepeats();
session.onEnd((message) => leave(new ApiError({ code: "unauthorized", message })));
for (const type of ["storage", "pageshow", "visibilitychange"])
  addEventListener(type, () => session.isSignedOut && void signOutHere());
addEventListener("hashchange", () => {
  const link = takeLink();
  if (link) void enter(link);
});
await enter(takeLink());
