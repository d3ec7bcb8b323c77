// One request to the host, and the host's requests that belong to it.
/** @import * as api from "../index.js" */
/** @import { Link, Message } from "./link.js" */
import { noData } from "./link.js";
import { Reply, TenonError, bytesOf } from "./results.js";

/** @param {Message} message */
export const valueIn = (message) => (message.json ? JSON.parse(message.json) : null);

/** @param {NonNullable<api.CallOptions["stream"]>} stream */
function readerOf(stream) {
  const pieces = (async function* () {
    yield* stream;
  })();
  /** @type {Buffer} */
  let unsent = noData;
  return async (/** @type {number} */ size) => {
    for (let next; !unsent.length && !(next = await pieces.next()).done;) unsent = bytesOf(next.value);
    const piece = unsent.subarray(0, size);
    unsent = unsent.subarray(size);
    return piece;
  };
}

/**
 * It settles only with the reply, so that nothing of a call outlives its maker.
 * @param {Link} link @param {object} head @param {unknown} input @param {api.CallOptions} options
 * @returns {Promise<Reply>}
 */
export function exchange(link, head, input, { data, stream, signal, onEvent, onQuestion } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const read = stream && readerOf(stream);
    /** @type {unknown[]} */
    const failures = [];
    const cancel = () => link.tell({ op: "cancel", of: id });

    /** @param {Message} message */
    async function answer(message) {
      const { op, size } = message.head;
      try {
        if (!failures.length && op === "read") return link.reply(message, 0, "", await read?.(size));
        if (!failures.length && op === "event") await onEvent?.(valueIn(message), message.data);
        const given = !failures.length && op === "question" ? await onQuestion?.(valueIn(message)) : undefined;
        if (given !== undefined) return link.reply(message, 0, JSON.stringify(given));
      } catch (failure) {
        failures.push(failure);
        cancel();
      }
      if (message.head.id) link.tell({ op: "reply", id: message.head.id, status: op === "read" ? -1 : 0, pass: true });
    }

    const flags = { events: onEvent && true, questions: onQuestion && true, input: stream && true };
    const json = input === undefined ? "" : JSON.stringify(input);
    const id = link.ask({ ...head, ...flags }, json, data === undefined ? data : bytesOf(data), (message) => {
      const { op, status } = message.head;
      if (op !== "reply") return void answer(message);
      signal?.removeEventListener("abort", cancel);
      if (failures.length) return reject(failures[0]);
      if (status < 0) return reject(TenonError.from(valueIn(message)));
      resolve(new Reply(valueIn(message), { data: message.data, status }));
    });
    signal?.addEventListener("abort", cancel);
  });
}
