// What went wrong, out of the result of a command or a tool that has failed.
import { isObject, parse } from "../core/json.js";

const telling = ["stdout", "output", "stderr", "error", "message", "reason", "notes", "hint"];

/** The members of a result that are words for people. @param {unknown} result @returns {string} */
export function failureOf(result) {
  if (typeof result === "string") return result.trim();
  const parts = Array.isArray(result) ? result : isObject(result) ? telling.map((name) => result[name]) : [];
  return parts.map(failureOf).filter(Boolean).join("\n");
}

/** The same for the text that a model got. A tool without words of its own gives a line of JSON, and then its long texts. @param {string} text */
export function failureIn(text) {
  const [first = "", ...rest] = text.trim().split("\n");
  try {
    const result = parse(first);
    if (!isObject(result)) return text.trim();
    const words = [failureOf(result), ...rest.filter((line) => !telling.some((name) => line === `${name}:`))];
    const status = typeof result.status === "number" ? `[exit status ${result.status}]` : "";
    return [...words, status].filter(Boolean).join("\n") || text.trim();
  } catch {
    return text.trim().replace(/^error \(\w+\): /, "");
  }
}
