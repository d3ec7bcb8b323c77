import { ApiError } from "../core/api.js";
import { h } from "../core/dom.js";
import { errorNotice, notice } from "../parts/notice.js";

/** @param {unknown} why */
export function signedOut(why) {
  const error = why === undefined ? undefined : ApiError.from(why);
  return h(
    "div",
    { class: "card stack" },
    h("div", { class: "brand" }, h("img", { src: "icon.svg", alt: "" }), h("b", {}, "Tenon")),
    h("h1", {}, "Open the console with a link"),
    error && (error.code === "unauthorized" ? notice("warn", error.message, error.hint) : errorNotice(error)),
    h("p", {}, "Run this where the server runs, and open the link that it prints. Each link works once."),
    h("pre", {}, "tenon console"),
  );
}
