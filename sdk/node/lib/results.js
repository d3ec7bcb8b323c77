// What a handler may return or throw, beside plain values.
/** @import * as api from "../index.js" */

/** @implements {api.TenonError} */
export class TenonError extends Error {
  name = "TenonError";

  /** @param {api.Code} code @param {string} message @param {api.TenonError["detail"]} [detail] */
  constructor(code, message, hint = "", detail = undefined) {
    super(message);
    this.code = code;
    this.hint = hint;
    this.detail = detail;
  }

  /** @param {string} field @param {string} message */
  static at(field, message, hint = "") {
    return new TenonError("validation", message, hint, { reason: "invalid_value", field });
  }

  /** @param {any} error */
  static from(error) {
    return new TenonError(error.code, error.message, error.hint, error.detail);
  }

  toJSON() {
    return { code: this.code, message: this.message, hint: this.hint, detail: this.detail };
  }
}

/** @param {string | Uint8Array} data @returns {Buffer} */
export const bytesOf = (data) =>
  typeof data === "string" ? Buffer.from(data) : Buffer.from(data.buffer, data.byteOffset, data.length);

/** @implements {api.Reply<any>} */
export class Reply {
  /** @param {any} value @param {{ data?: string | Uint8Array, status?: number }} beside */
  constructor(value, { data = "", status = 0 } = {}) {
    this.value = value;
    this.data = bytesOf(data);
    this.status = status;
  }
}

const signatures = { "\x89PNG": "image/png", "\xff\xd8\xff": "image/jpeg", GIF8: "image/gif", RIFF: "image/webp" };

/** @implements {api.Content} */
export class Content extends Reply {
  constructor() {
    super({ content: [] });
  }

  /** @param {string} text */
  text(text) {
    this.value.content.push({ type: "text", text });
    return this;
  }

  /** @param {Uint8Array} data @param {string} [mimeType] */
  picture(data, mimeType) {
    const bytes = bytesOf(data);
    mimeType ??= Object.entries(signatures).find(([start]) => bytes.toString("latin1", 0, 4).startsWith(start))?.[1];
    if (!mimeType) throw new TypeError("the picture is no PNG, JPEG, GIF or WebP file: name its media type");
    const type = mimeType.startsWith("audio/") ? "audio" : "image";
    this.value.content.push({ type, mimeType, data: bytes.toString("base64") });
    return this;
  }

  /** @param {object} value */
  structure(value) {
    this.value.structuredContent = value;
    return this;
  }
}

/** @param {Record<string, string>} headers */
export const inLowerCase = (headers) =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

/** @type {typeof api.respond} */
export function respond(body, { status = body === undefined ? 204 : 200, headers = {} } = {}) {
  const sent = inLowerCase(headers);
  if (body === undefined || body instanceof Uint8Array) return new Reply({ status, headers: sent }, { data: body });
  const isText = typeof body === "string";
  sent["content-type"] ??= isText ? "text/plain; charset=utf-8" : "application/json";
  return new Reply({ status, headers: sent }, { data: isText ? body : JSON.stringify(body) });
}
