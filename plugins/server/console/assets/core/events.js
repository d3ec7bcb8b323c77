// Server-sent events over fetch, since an EventSource cannot send the session's header.
import { unreachable } from "./api.js";
import { parse } from "./json.js";

/** Each event's name and data. Tenon ends its lines with LF alone. @param {Response} response */
export async function* eventsIn(response) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  while (reader) {
    const { done, value } = await reader.read().catch(() => Promise.reject(unreachable()));
    if (done) return;
    const blocks = (unread + value).split("\n\n");
    unread = blocks.pop() ?? "";
    for (const lines of blocks.map((block) => block.split("\n"))) {
      const field = (/** @type {string} */ start) => lines.find((it) => it.startsWith(start))?.slice(start.length);
      const data = field("data: ");
      if (data) yield { name: field("event: "), data: parse(data) };
    }
  }
}
