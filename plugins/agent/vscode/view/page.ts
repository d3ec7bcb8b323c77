// The chat's page. It shows what the extension tells it, and holds no state of a thread's.
import type { ContentBlock, SessionUpdate, ToolCallContent, ToolCallUpdate } from "@agentclientprotocol/sdk";
import MarkdownIt from "markdown-it";
import type { FromPage, ToPage } from "../src/messages";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };
const extension = acquireVsCodeApi();

// A model's HTML stays text, and none of its pictures is loaded.
const markdown = new MarkdownIt({ html: false }).disable("image");

function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

const button = (label: string, message: FromPage, className = "") =>
  h("button", { type: "button", className, onclick: () => extension.postMessage(message) }, label);
const rendered = (text: string) => h("div", { innerHTML: markdown.render(text) });
const textOf = (block: ContentBlock) => (block.type === "text" ? block.text : `[${block.type}]`);

const log = h("main", { role: "log" });
const input = h("textarea", { rows: 2, ariaLabel: "Message", placeholder: "Ask Tenon. / lists the commands." });
const suggestions = h("div", { className: "suggestions" });
const mode = h("select", {
  ariaLabel: "Mode",
  onchange: () => extension.postMessage({ type: "mode", id: mode.value }),
});
const send = h("button", {}, "Send");
const stop = Object.assign(button("Stop", { type: "stop" }), { hidden: true });
const form = h("form", {}, suggestions, input, h("div", { className: "row" }, mode, send, stop));
document.body.append(log, form);

let commands: { name: string; description: string }[] = [];
let streaming: { kind: string; text: string; element: HTMLElement } | undefined;
let plan: HTMLElement | undefined;
const calls = new Map<string, { summary: HTMLElement; body: HTMLElement; element: HTMLDetailsElement }>();
const choices = new Map<number, HTMLElement>();

function add<Added extends HTMLElement>(element: Added): Added {
  streaming = undefined;
  return log.appendChild(element);
}

function stream(kind: string, more: string): void {
  if (streaming?.kind !== kind) streaming = { kind, text: "", element: add(h("section", { className: kind })) };
  streaming.text += more;
  streaming.element.replaceChildren(rendered(streaming.text));
}

function contentOf(content: ToolCallContent[]): HTMLElement[] {
  return content.map((it) => {
    if (it.type !== "diff") return rendered(it.type === "content" ? textOf(it.content) : "");
    const before = it.oldText ? [h("pre", { className: "before" }, it.oldText)] : [];
    return h("div", { title: it.path }, ...before, h("pre", { className: "after" }, it.newText));
  });
}

function showCall({ toolCallId, title, status, content }: ToolCallUpdate): void {
  let call = calls.get(toolCallId);
  if (!call) {
    const [summary, body] = [h("summary"), h("div")];
    calls.set(toolCallId, (call = { summary, body, element: add(h("details", {}, summary, body)) }));
  }
  if (title) call.summary.textContent = title;
  if (status) Object.assign(call.element, { className: status, open: status === "failed" });
  if (content) call.body.replaceChildren(...contentOf(content));
}

function takeUpdate(update: SessionUpdate): unknown {
  switch (update.sessionUpdate) {
    case "user_message_chunk":
      return add(h("section", { className: "user" }, textOf(update.content)));
    case "agent_message_chunk":
      return stream("agent", textOf(update.content));
    case "agent_thought_chunk":
      return stream("thought", textOf(update.content));
    case "tool_call":
    case "tool_call_update":
      return showCall(update);
    case "plan":
      plan?.remove();
      return (plan = add(
        h("ul", { className: "plan" }, ...update.entries.map((it) => h("li", { className: it.status }, it.content))),
      ));
    case "available_commands_update":
      return (commands = update.availableCommands);
    case "current_mode_update":
      return (mode.value = update.currentModeId);
  }
}

function take(message: ToPage): unknown {
  switch (message.type) {
    case "clear":
      calls.clear();
      streaming = undefined;
      return log.replaceChildren();
    case "modes":
      mode.replaceChildren(
        ...message.modes.availableModes.map((it) =>
          h("option", { value: it.id, title: it.description ?? "" }, it.name),
        ),
      );
      return (mode.value = message.modes.currentModeId);
    case "said":
      return add(h("section", { className: "user" }, message.text));
    case "update":
      return takeUpdate(message.update);
    case "question": {
      const { id, request } = message;
      const content = request.toolCall.content ?? [];
      const words = content.filter((it) => it.type !== "diff");
      const buttons = request.options.map(({ name, optionId, kind }) =>
        button(name, { type: "answer", id, option: optionId }, kind === "allow_once" ? "" : "plain"),
      );
      if (words.length < content.length) buttons.push(button("Show the diff", { type: "review", id }, "plain"));
      const row = h("div", { className: "row" }, ...buttons);
      choices.set(id, row);
      return add(h("section", { className: "question" }, request.toolCall.title ?? "", ...contentOf(words), row));
    }
    case "answered":
      return choices.get(message.id)?.replaceChildren(h("em", {}, message.answer));
    case "busy":
      stop.hidden = !message.busy;
      for (const call of log.querySelectorAll("details.in_progress")) call.className = "stopped";
      return (send.hidden = message.busy);
    case "failure":
      return add(h("section", { className: "failure", role: "alert" }, message.text));
  }
}

function suggest(): void {
  const fitting = commands.filter((it) => input.value && `/${it.name}`.startsWith(input.value));
  const choose = (name: string) => () => {
    input.value = `/${name} `;
    input.focus();
    suggest();
  };
  suggestions.replaceChildren(
    ...fitting.map(({ name, description }) =>
      h("button", { type: "button", className: "plain", title: description, onclick: choose(name) }, `/${name}`),
    ),
  );
}

input.oninput = suggest;
input.onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
};
form.onsubmit = (event) => {
  event.preventDefault();
  if (send.hidden || !input.value.trim()) return;
  extension.postMessage({ type: "say", text: input.value.trim() });
  input.value = "";
  suggest();
};
window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  const follows = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
  take(data);
  if (follows || data.type === "question" || data.type === "said") log.scrollTop = log.scrollHeight;
});
extension.postMessage({ type: "ready" });
