// The marks within a paragraph of Markdown. HTML is text like any other.
import { add, h } from "../core/dom.js";

/** @import { Child } from "../core/dom.js" */
/** @typedef {{ mark: string, length: number, opens: boolean, closes: boolean }} Run A row of *, _ or ~. */

// Each part is bounded or cannot match its own start, so no text takes more than a few passes.
const token = new RegExp(
  [
    /\\(?<escaped>[!-/:-@[-`{-~\n])/,
    /(?<ticks>`+)/,
    /(?<image>!?)\[(?<label>(?:[^[\]]|\[[^[\]]{0,200}\]){0,1000})\]\(\s?<?(?<target>(?:[^\s()<>]|\([^\s()]{0,200}\)){0,2000})>?(?:\s"[^"]{0,500}")?\)/,
    /<(?<bracketed>(?:https?:\/\/|mailto:)[^\s<>]{1,2000})>/,
    /\b(?<bare>https?:\/\/(?:[^\s<>()`]|\([^\s<>()]{0,200}\)){0,2000}(?:[^\s<>()`.,;:!?'"*_~]|\([^\s<>()]{0,200}\)))/,
    /(?<marks>\*+|_+|~+)/,
  ]
    .map((it) => it.source)
    .join("|"),
  "g",
);

/** Beyond it, marks that open are text. */
const deepest = 16;

/** Only an address on the web leads anywhere, and its host shows where the label would hide it. @param {string} target @param {Child[]} label */
function link(target, label) {
  const url = URL.canParse(target) ? new URL(target) : undefined;
  if (!url || !["http:", "https:", "mailto:"].includes(url.protocol)) {
    const words = h("span", {}, ...label);
    if (target && words.textContent !== target) add(words, " ", h("span", { class: "muted" }, `(${target})`));
    return words;
  }
  const anchor = h("a", { href: url.href, target: "_blank", rel: "noopener noreferrer" }, ...label);
  const place = url.host || url.pathname;
  const isPlain = [url.href, `${url.origin}/`].some((it) => `${anchor.textContent}/`.startsWith(it) && it !== "null/");
  return isPlain ? anchor : h("span", {}, anchor, " ", h("span", { class: "muted" }, `(${place})`));
}

/** Whether it can open and close emphasis, by CommonMark's rules. @param {string} marks @param {string} before @param {string} after @returns {Run} */
function runOf(marks, before, after) {
  const [isSpace, isSign] = [
    (/** @type {string} */ it) => /\s/.test(it),
    (/** @type {string} */ it) => /[\p{P}\p{S}]/u.test(it),
  ];
  const leans = (/** @type {string} */ on, /** @type {string} */ away) =>
    !isSpace(on) && (!isSign(on) || isSpace(away) || isSign(away));
  const [left, right] = [leans(after, before), leans(before, after)];
  const [mark, length] = [marks.charAt(0), marks.length];
  if (mark === "~") return { mark, length, opens: left && length === 2, closes: right && length === 2 };
  if (mark === "*") return { mark, length, opens: left, closes: right };
  // Two underscores are more often a name's, as in __init__.py.
  if (length > 1) return { mark, length, opens: false, closes: false };
  return { mark, length, opens: left && (!right || isSign(before)), closes: right && (!left || isSign(after)) };
}

/** Gathers content, and puts what stands between two runs of marks into an element. */
function emphasis() {
  const root = document.createDocumentFragment();
  /** @type {{ run: Run, text: Text }[]} */
  const openers = [];

  /** @param {Run} run */
  const mark = (run) => {
    while (run.closes && run.length > 0) {
      const at = openers.findLastIndex((it) => it.run.mark === run.mark);
      const opener = openers[at];
      if (!opener) break;
      const used = Math.min(opener.run.length, run.length, 2);
      const element = h(run.mark === "~" ? "s" : used === 2 ? "strong" : "em");
      while (opener.text.nextSibling) element.append(opener.text.nextSibling);
      root.append(element);
      run.length -= used;
      opener.text.data = run.mark.repeat((opener.run.length -= used));
      openers.length = opener.run.length > 0 ? at + 1 : at;
    }
    const text = root.appendChild(new Text(run.mark.repeat(run.length)));
    if (run.opens && run.length > 0 && run.length <= 3 && openers.length < deepest) openers.push({ run, text });
  };
  return { root, mark };
}

/** @param {string} text @param {boolean} [inLink] */
export function inline(text, inLink = false) {
  const { root, mark } = emphasis();
  const tokens = new RegExp(token);
  /** The lengths of the rows of backticks that nothing closes. */
  const unclosed = new Set();
  let done = 0;
  for (let found; (found = tokens.exec(text)); done = tokens.lastIndex) {
    const { escaped, ticks, image, label = "", target, bracketed, bare, marks } = found.groups ?? {};
    add(root, text.slice(done, found.index));
    if (marks) {
      mark(runOf(marks, text[found.index - 1] ?? " ", text[tokens.lastIndex] ?? " "));
    } else if (ticks) {
      const closer = new RegExp(`(?<!\`)\`{${ticks.length}}(?!\`)`, "g");
      closer.lastIndex = tokens.lastIndex;
      const end = unclosed.has(ticks.length) ? null : closer.exec(text);
      if (!end) unclosed.add(ticks.length);
      add(root, end ? h("code", {}, text.slice(tokens.lastIndex, end.index).replace(/^ (.+) $/s, "$1")) : ticks);
      if (end) tokens.lastIndex = closer.lastIndex;
    } else if (escaped || inLink) {
      add(root, escaped ?? found[0]);
    } else {
      // A picture is a link too: to load it would tell its host what the model has put into the address.
      const address = target ?? bracketed ?? bare ?? "";
      add(root, link(address, label ? [image && "Picture: ", inline(label, true)] : [address]));
    }
  }
  add(root, text.slice(done));
  root.normalize();
  return root;
}
