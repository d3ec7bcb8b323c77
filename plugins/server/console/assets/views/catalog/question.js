// What a call asks while it runs: an approval, or a form to fill in.
import { send } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { schemaForm } from "../../form/form.js";
import { button, retire } from "../../parts/action.js";
import { approvalCard } from "../../parts/approval.js";

/** @import { Request, Schema } from "../../core/types.js" */
/** @typedef {{ method: string, params: { message: string, requestedSchema?: Schema } }} Need */

const formMethod = "elicitation/create";

/** @param {Need} need @param {AbortSignal} over */
function askForInput({ params }, over) {
  const place = h("div", { class: "slot" });
  const element = h("div", { class: "approval waits" }, h("p", { class: "prose" }, params.message), place);
  const close = () => (retire(place, element), element.classList.remove("waits"));
  over.addEventListener("abort", close);
  const answer = new Promise((resolve) => {
    const submit = async (/** @type {unknown} */ content) => resolve({ action: "accept", content });
    place.append(
      schemaForm(params.requestedSchema ?? {}, {
        label: "Send",
        submit,
        beside: [button("Decline", () => resolve({ action: "decline" }))],
      }),
    );
  });
  return { element, answer: answer.finally(close) };
}

/**
 * Gives what to show, unless no person is needed.
 * @param {{ id: string, question: Request & { type: string, method?: string, needs?: Record<string, Need> } }} asked
 * @param {AbortSignal} over Aborts when the call has ended.
 */
export function answerQuestion({ id, question }, over) {
  const reply = (/** @type {object} */ body) => send("POST", `v1/questions/${encodeURIComponent(id)}`, body);
  // If it is lost, the call has ended, and tells why itself.
  const replyAside = (/** @type {object} */ body) => void reply(body).catch(() => {});

  if (question.type === "approval" || question.type === "runApproval") {
    const card = approvalCard(question, (answer) => reply({ answer }), question.type === "runApproval");
    over.addEventListener("abort", () => card.lapse());
    return card.element;
  }
  const needs = Object.entries(question.needs ?? {});
  if (question.type === "input" && needs.every(([, need]) => need.method === formMethod)) {
    const forms = needs.map(([name, need]) => ({ name, ...askForInput(need, over) }));
    void Promise.all(forms.map(async (it) => [it.name, await it.answer])).then((all) =>
      replyAside({ answer: Object.fromEntries(all) }),
    );
    return h("div", { class: "stack" }, ...forms.map((it) => it.element));
  }
  if (question.type === "inputOffered") replyAside({ answer: question.method === formMethod });
  else
    replyAside({
      error: { code: "unavailable", message: "the console cannot answer that", hint: "Run it at a terminal." },
    });
  return undefined;
}
