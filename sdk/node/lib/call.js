// A booted module and a call, as a handler sees them.
/** @import * as api from "../index.js" */
/** @import { Link, Message } from "./link.js" */
import { fs } from "./builtins.js";
import { exchange } from "./exchange.js";
import { TenonError, bytesOf } from "./results.js";
import { jsonSchemaOf, parseWith } from "./schemas.js";

const levels = ["debug", "info", "warning", "error"];
const pieceBytes = 256 << 10;
const mostInputBytes = 64 << 20;

/** What handles stand for. @type {Map<number, { value: unknown, onRelease?: (succeeded: boolean) => unknown }>} */
export const kept = new Map();
let lastToken = 0;

/** @implements {api.Caller} */
class Caller {
  /** @param {Link} link @param {number} id */
  constructor(link, id) {
    this.link = link;
    this.id = id;
  }

  /** @type {api.Caller["send"]} */
  send(kind, name, input, given = {}) {
    const { wantsText, module, timeoutMs, context, caller } = given;
    const options = (module ?? timeoutMs ?? context ?? caller) && { module, timeoutMs, context, caller };
    return exchange(this.link, { op: "call", call: this.id, kind, name, wantsText, options }, input, given);
  }

  /** @param {string} name @param {unknown} [input] @param {api.CallOptions} [options] */
  async use(name, input, options) {
    return (await this.send("service", name, input, options)).value;
  }

  /** @type {api.Caller["log"]} */
  log(text, level = "info") {
    this.link.tell({ op: "log", level: levels.indexOf(level) }, "", bytesOf(String(text)));
  }
}

/** @implements {api.Instance} */
export class Instance extends Caller {
  /** @param {Link} link @param {Record<string, any>} setup */
  constructor(link, setup) {
    super(link, 0);
    this.setup = setup;
    this.name = setup.name;
    this.root = setup.root;
    this.folder = setup.folder;
  }

  get stateFolder() {
    return this.#ownFolder("state");
  }

  get cacheFolder() {
    return this.#ownFolder("cache");
  }

  /** @param {string} path @returns {any} */
  setting(path) {
    return path.split(".").reduce((value, key) => value?.[key], this.setup.settings);
  }

  /** @param {string} name */
  secret(name) {
    return `tenon-secret-${name}-stand-in`;
  }

  /** @param {string} which */
  #ownFolder(which) {
    const folder = `${this.setup.hostFolders[which]}/modules/${this.name}`;
    fs.mkdirSync(folder, { recursive: true });
    return folder;
  }
}

/** @implements {api.Call} */
export class Call extends Caller {
  /** @type {AbortController | undefined} */
  #stop;
  /** The last event. They go in order, and before the result, also if nobody awaits them. @type {Promise<any> | undefined} */
  emitted;

  /** @param {Instance} instance @param {Message} message */
  constructor(instance, { head, data }) {
    super(instance.link, head.call);
    this.instance = instance;
    this.data = data;
    this.wantsText = head.wantsText === true;
  }

  get signal() {
    return (this.#stop ??= new AbortController()).signal;
  }

  cancel() {
    (this.#stop ??= new AbortController()).abort(new TenonError("cancelled", "the call was cancelled"));
  }

  async info() {
    return (await this.#ask({ op: "info" })).value;
  }

  /** @type {api.Call["emit"]} */
  emit(event, data) {
    const [json, copy] = [JSON.parse(JSON.stringify(event)), data && Buffer.from(bytesOf(data))];
    const send = async () => void (await exchange(this.link, { op: "emit", call: this.id }, json, { data: copy }));
    return (this.emitted = this.emitted ? this.emitted.then(send, send) : send());
  }

  /** @type {api.Call["print"]} */
  print(text) {
    return this.emit({ type: "stdout" }, text);
  }

  /** @type {api.Call["printError"]} */
  printError(text) {
    return this.emit({ type: "stderr" }, text);
  }

  async *stream() {
    for (let piece; (piece = (await this.#ask({ op: "read", size: pieceBytes })).data).length;) yield piece;
  }

  async readAll(limit = mostInputBytes) {
    const pieces = [];
    let size = 0;
    for await (const piece of this.stream()) {
      if ((size += piece.length) > limit)
        throw new TenonError("validation", `the input is over ${limit} bytes`, "Send less.");
      pieces.push(piece);
    }
    return Buffer.concat(pieces);
  }

  closeInput() {
    this.link.tell({ op: "closeInput", call: this.id });
  }

  /** @type {api.Call["approve"]} */
  async approve(reason, details) {
    await this.use("host.approve", { reason, details });
  }

  /** @type {api.Call["elicit"]} */
  async elicit(message, form) {
    const schema = { ...jsonSchemaOf(form, "input"), additionalProperties: undefined };
    const { action, content = {} } = await this.#need("elicitation/create", { message, requestedSchema: schema });
    if (action !== "accept") return undefined;
    await this.use("host.validate", { schema, value: content });
    return parseWith(form, content);
  }

  /** @type {api.Call["sample"]} */
  async sample(text, maxTokens) {
    const messages = [{ role: "user", content: { type: "text", text } }];
    const { content } = await this.#need("sampling/createMessage", { messages, maxTokens });
    return [content].flat().reduce((all, block) => all + (block.text ?? ""), "");
  }

  /** @type {api.Call["hold"]} */
  async hold(value, { onRelease, forCaller = false, exclusive = false } = {}) {
    const token = ++lastToken;
    kept.set(token, { value, onRelease });
    const { value: handle } = await this.#ask({ op: "hold", flags: +forCaller + 2 * +exclusive, token });
    if (handle) return handle;
    kept.delete(token);
    throw new TenonError("conflict", "no running call can own this handle", "Open it from within a handler.");
  }

  /** @param {number} handle @returns {Promise<any>} */
  held(handle) {
    return this.#find("held", handle);
  }

  /** @param {number} handle @returns {Promise<any>} */
  take(handle) {
    return this.#find("take", handle);
  }

  /** @param {string} op @param {number} handle */
  async #find(op, handle) {
    const { value: token } = await this.#ask({ op, handle });
    const entry = kept.get(token);
    if (op === "take") kept.delete(token);
    if (entry) return entry.value;
    const hint = "Use a handle only within the call that owns it.";
    throw new TenonError("not_found", `handle ${handle} is not open in this call`, hint);
  }

  /** @param {string} method @param {object} params */
  async #need(method, params) {
    return (await this.use("host.ask", { type: "input", needs: { input: { method, params } } })).input;
  }

  /** @param {object} head */
  #ask(head) {
    return exchange(this.link, { ...head, call: this.id }, undefined);
  }
}
