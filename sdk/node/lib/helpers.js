// The services `db` and `http`, with their bytes in place.
/** @import * as api from "../index.js" */
import { TenonError, inLowerCase } from "./results.js";

/** @type {typeof api.db} */
export const db = {
  async run(call, statements, batch) {
    /** @type {Uint8Array[]} */
    const blobs = [];
    let end = 0;
    const pack = (/** @type {unknown} */ value) => {
      if (!(value instanceof Uint8Array)) return value;
      blobs.push(value);
      end += value.length;
      return { at: end - value.length, size: value.length };
    };
    const packed = statements.map((it) => ({ ...it, params: it.params?.map(pack), named: true }));
    const input = { ...batch, statements: packed };
    const { value, data } = await call.send("service", "db.execute", input, { data: Buffer.concat(blobs) });
    const unpack = (/** @type {any} */ cell) => (cell?.size >= 0 ? data.subarray(cell.at, cell.at + cell.size) : cell);
    return value.map((/** @type {{ rows: unknown[][], columns: string[], changes: number }} */ result) => ({
      rows: result.rows.map((row) => Object.fromEntries(row.map((cell, at) => [result.columns[at], unpack(cell)]))),
      changes: result.changes,
    }));
  },

  query: async (call, sql, params, batch) => (await db.run(call, [{ sql, params }], batch))[0].rows,
  execute: async (call, sql, params, batch) => (await db.run(call, [{ sql, params }], batch))[0].changes,

  async transaction(call, work) {
    const begun = await call.use("db.begin");
    let result;
    try {
      result = await work(begun.handle);
    } catch (failure) {
      if (!call.signal.aborted) await call.use("db.rollBack", begun);
      throw failure;
    }
    await call.use("db.commit", begun);
    return result;
  },
};

/** @type {typeof api.http} */
export const http = {
  async fetch(call, url, { query, json, body, onEvent, signal, ...request } = {}) {
    const headers = inLowerCase(request.headers ?? {});
    if (json !== undefined) headers["content-type"] ??= "application/json";
    const data = json === undefined ? body : JSON.stringify(json);
    const address = new URL(url);
    for (const [name, value] of Object.entries(query ?? {})) address.searchParams.append(name, String(value));
    const input = { method: data ? "POST" : "GET", ...request, url: address.href, headers };
    const { value, data: received } = await call.send("service", "http.request", input, { data, onEvent, signal });
    /** @type {api.HttpResponse} */
    const response = {
      ...value,
      body: received,
      ok: Math.floor(value.status / 100) === 2,
      text: () => new TextDecoder().decode(received),
      json: () => JSON.parse(new TextDecoder().decode(received)),
      check() {
        if (response.ok) return response;
        const message = `${value.url.split("?")[0]} answered with status ${value.status}`;
        throw new TenonError("unavailable", message, "", { reason: "http_status", status: value.status });
      },
    };
    return response;
  },
};
