// The session's token. It lives in this tab's storage, which no other origin or port can read, and is never on a
// request that this page did not make. A new tab asks the open ones for it.

const key = "tenon-session";
/** The time of the last sign-out in this browser. A tab keeps the one that its session began with. */
const signOutKey = "tenon-signed-out";
const tabs = new BroadcastChannel(key);
/** @type {(why: string) => void} */
let ended = () => {};

export const session = {
  get token() {
    return sessionStorage.getItem(key);
  },

  /** Whether any tab has signed out since this one got its token. That reaches a tab that was asleep, too. */
  get isSignedOut() {
    return session.token !== null && sessionStorage.getItem(signOutKey) !== (localStorage.getItem(signOutKey) ?? "");
  },

  /** @param {string} token */
  begin(token) {
    sessionStorage.setItem(key, token);
    sessionStorage.setItem(signOutKey, localStorage.getItem(signOutKey) ?? "");
  },

  /** Gives the token for the last time. */
  forget() {
    const { token } = session;
    sessionStorage.clear();
    return token;
  },

  signOutAllTabs() {
    localStorage.setItem(signOutKey, String(Date.now()));
  },

  /** @param {string} why */
  end(why) {
    if (session.forget()) ended(why);
  },

  /** @param {(why: string) => void} listener */
  onEnd(listener) {
    ended = listener;
  },

  /** Waits a moment for the token of another tab, if this one has none. */
  async borrow() {
    if (session.token) return;
    const asking = new AbortController();
    await new Promise((resolve) => {
      const take = (/** @type {MessageEvent} */ { data }) => data.token && resolve(session.begin(data.token));
      tabs.addEventListener("message", take, { signal: asking.signal });
      tabs.postMessage({ wanted: true });
      setTimeout(resolve, 1000);
    });
    asking.abort();
  },
};

tabs.addEventListener("message", ({ data }) => {
  if (data.wanted && session.token && !session.isSignedOut) tabs.postMessage({ token: session.token });
});
