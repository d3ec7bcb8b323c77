// A result with text, pictures and structure, in the form of MCP.
import { h } from "../core/dom.js";
import { isObject } from "../core/json.js";
import { diffOrText } from "./diff.js";
import { valueBlock } from "./text.js";

/** An SVG file is not drawn, since it may refer to others. @param {unknown} mediaType @param {unknown} base64 */
export function picture(mediaType, base64) {
  const alt = `An image, ${mediaType}`;
  const isDrawn = base64 && /^image\/(png|jpeg|gif|webp)$/.test(String(mediaType));
  return isDrawn
    ? h("img", { class: "picture", src: `data:${mediaType};base64,${base64}`, alt })
    : h("p", { class: "muted" }, alt);
}

/** It gives nothing for any other result. @param {unknown} result */
export function contentBlocks(result) {
  if (!isObject(result) || !Array.isArray(result.content) || !result.content.every(isObject)) return undefined;
  const { content, structuredContent, ...others } = result;
  if (Object.keys(others).length > 0) return undefined;
  const blocks = content.map((block) => {
    if (block.type === "text") return diffOrText(String(block.text));
    return block.type === "image" ? picture(block.mimeType, block.data) : valueBlock(block);
  });
  return structuredContent === undefined ? blocks : [...blocks, valueBlock(structuredContent)];
}
