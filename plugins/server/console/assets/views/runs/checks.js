import { h } from "../../core/dom.js";
import { duration } from "../../core/format.js";
import { badge, notice, toneOf } from "../../parts/notice.js";
import { codeBlock, folded } from "../../parts/text.js";
import { entry, who } from "./entry.js";

/** @import { Check, Checked } from "../../core/types.js" */

/** @param {Check} check */
function checkLines({ command, status, durationMs, tests, problems, output, notes }) {
  const counts = Object.entries(tests ?? {}).flatMap(([how, many]) => (many ? [`${many} ${how}`] : []));
  const summary = h(
    "span",
    { class: "row grow" },
    h("code", { class: "first" }, command),
    h("span", { class: "muted end" }, [...counts, duration(durationMs)].join(" · ")),
  );
  const lines = problems.map(({ file, line, test, message }) =>
    h("li", {}, [test, file && (line ? `${file}:${line}` : file), message].filter(Boolean).join(": ")),
  );
  return h(
    "div",
    {},
    folded(summary, () => [codeBlock([output || `It ${status.replace("_", " ")}.`, ...notes].join("\n"))]),
    status !== "passed" && lines.length > 0 && h("ul", { class: "problems mono alarm" }, ...lines),
  );
}

/** @param {Checked} event */
export function checksEntry({ phase, report, error }) {
  const title = who(`Checks ${phase} the changes`);
  if (report) return entry(toneOf(report.status), [title, badge(report.status)], "", ...report.checks.map(checkLines));
  return entry(
    "bad",
    [title],
    "",
    typeof error === "string" ? notice("bad", error) : error && notice("bad", error.message, error.hint),
  );
}
