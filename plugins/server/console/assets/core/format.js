// Numbers and times, for people.

/** @param {number} value */
export const number = (value) => value.toLocaleString("en");

/** @param {number} value @param {string} noun */
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** It has no sign of a currency, since that is whichever the prices are in. @param {number} value */
export function cost(value) {
  return value >= 1 ? value.toFixed(2) : value.toLocaleString("en", { maximumSignificantDigits: 3 });
}

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const minutes = Math.floor(ms / 60_000);
  return minutes < 60
    ? `${minutes} min ${Math.floor(ms / 1000) % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** In the reader's time zone. @param {string} utc */
export function moment(utc) {
  return new Date(utc).toLocaleString(undefined, {
    month: "short",
    day: "numeric",
    hour: "2-digit",
    minute: "2-digit",
  });
}

/** @param {string} text */
export const firstLine = (text) => text.trim().split("\n", 1)[0] ?? "";
