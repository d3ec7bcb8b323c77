// A call's standard input. It is asked for when the call reads it, so it is never empty by an oversight.
import { send } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { attempt, button, retire } from "../../parts/action.js";

/** Well within the server's limit on a request's body. */
const pieceBytes = 1 << 20;

/** @param {Blob} piece */
async function base64Of(piece) {
  return btoa(Array.from(new Uint8Array(await piece.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
}

/** @param {(content: Blob) => Promise<unknown>} give */
function inputCard(give) {
  const text = h("textarea", { rows: 3, class: "json", "aria-label": "Standard input", spellcheck: "false" });
  const file = h("input", { type: "file" });
  const errors = h("div", { class: "slot" });
  const sendGiven = async () => {
    const content = file.files?.[0] ?? (text.value && new Blob([text.value]));
    if (!content) throw new Error("Type the input, or choose a file.");
    if (content instanceof File && text.value) throw new Error("Send the text or the file, and not both.");
    await give(content);
  };
  const controls = h(
    "div",
    { class: "controls" },
    h("label", { class: "grow" }, "Or a file", file),
    button("Send", () => void attempt(controls, sendGiven, errors), "primary"),
    button("Send an empty input", () => void attempt(controls, () => give(new Blob()), errors)),
  );
  return h("div", { class: "approval waits" }, h("strong", {}, "It reads its standard input"), text, controls, errors);
}

/**
 * Gives a function that takes each request for more bytes. For the first it gives a card to show.
 * @param {AbortSignal} over Aborts when the call has ended.
 */
export function inputFeed(over) {
  /** @type {Blob | undefined} */
  let unsent;
  /** No bytes are the end. @param {string} id @param {Blob} content */
  const answer = async (id, content) => {
    const path = `v1/questions/${encodeURIComponent(id)}`;
    unsent = content.slice(pieceBytes);
    // A file that cannot be read to its end must fail the call.
    const body = await base64Of(content.slice(0, pieceBytes)).then(
      (base64) => ({ base64 }),
      (error) => ({ error: { code: "unavailable", message: `the browser cannot read the file: ${error.message}` } }),
    );
    await send("POST", path, body);
  };
  return (/** @type {string} */ id) => {
    // If an answer is lost, the call has ended, and tells why itself.
    if (unsent) return void answer(id, unsent).catch(() => {});
    const close = () => {
      retire(card, card.closest("section") ?? card);
      card.remove();
    };
    const card = inputCard((content) => answer(id, content).then(close));
    over.addEventListener("abort", close);
    return card;
  };
}
