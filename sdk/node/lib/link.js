// The socket to Tenon, as docs/script-link.md specifies it.
import { net } from "./builtins.js";

/** @typedef {{ head: any, json: string, data: Uint8Array }} Message */

const descriptor = 3;
const mostPayloadBytes = 256 << 20;
export const noData = Buffer.alloc(0);

export class Link {
  /** @type {Map<number, (message: Message) => void>} */
  #open = new Map();
  #lastId = 0;
  /** @type {Buffer[]} */
  #pieces = [];
  #size = 0;
  /** How many bytes the message at the front needs, if its head has come. */
  #needed = 0;
  #socket;
  #serve;

  /** The process ends with the link. @param {(message: Message) => void} serve */
  constructor(serve) {
    this.#serve = serve;
    const buffer = Buffer.allocUnsafe(256 << 10);
    const callback = (/** @type {number} */ count) => (this.#take(buffer.subarray(0, count)), true);
    this.#socket = new net.Socket({ fd: descriptor, readable: true, writable: true, onread: { buffer, callback } });
    for (const ending of ["end", "error"]) this.#socket.on(ending, () => process.exit(0));
  }

  /** @param {any} head @param {string} [json] @param {Uint8Array} [data] */
  tell(head, json = "", data = noData) {
    if (json) head.json = Buffer.byteLength(json);
    if (data.length) head.bytes = data.length;
    if ((head.json ?? 0) + data.length > mostPayloadBytes)
      throw new RangeError("over 256 MiB cannot be sent at once: send it as events");
    this.#socket.write(`${JSON.stringify(head)}\n${json}`);
    // The caller may fill its buffer again before this is out.
    if (data.length) this.#socket.write(Buffer.from(data));
  }

  /** @param {Message} to @param {number} status @param {string} [json] @param {Uint8Array} [data] */
  reply(to, status, json, data) {
    this.tell({ op: "reply", id: to.head.id, status }, json, data);
  }

  /**
   * `deliver` gets each message about this request, the reply last.
   * @param {object} head @param {string} json @param {Uint8Array | undefined} data
   * @param {(message: Message) => void} deliver
   */
  ask(head, json, data, deliver) {
    const id = ++this.#lastId;
    this.tell({ ...head, id }, json, data);
    this.#open.set(id, deliver);
    return id;
  }

  /** @param {Buffer} piece The next read overwrites it. */
  #take(piece) {
    this.#size += piece.length;
    if (this.#size < this.#needed) return void this.#pieces.push(Buffer.from(piece));
    const all = this.#pieces.length ? Buffer.concat([...this.#pieces, piece]) : piece;
    let start = 0;
    this.#needed = 0;
    for (let line; (line = all.indexOf(10, start)) >= 0;) {
      const head = JSON.parse(all.toString("utf8", start, line));
      const middle = line + 1 + (head.json ?? 0);
      const end = middle + (head.bytes ?? 0);
      if (end > all.length) {
        this.#needed = end - start;
        break;
      }
      const data = head.bytes ? Buffer.from(all.subarray(middle, end)) : noData;
      const deliver = this.#open.get(head.op === "reply" ? head.id : head.of) ?? this.#serve;
      if (head.op === "reply") this.#open.delete(head.id);
      start = end;
      deliver({ head, json: all.toString("utf8", line + 1, middle), data });
    }
    this.#size = all.length - start;
    this.#pieces = this.#size ? [Buffer.from(all.subarray(start))] : [];
  }
}
