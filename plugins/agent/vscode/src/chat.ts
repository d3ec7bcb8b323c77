// The chat view. It passes messages between a thread and the page, and keeps them for a page that loads again.
import type * as acp from "@agentclientprotocol/sdk";
import * as vscode from "vscode";
import type { FromPage, ToPage } from "./messages";
import { wordsOf } from "./program";
import type { Documents } from "./review";
import { Thread } from "./thread";

interface Question {
  request: acp.RequestPermissionRequest;
  settle(outcome: acp.RequestPermissionOutcome): void;
  closeViews: Promise<() => void>;
}

export class Chat implements vscode.WebviewViewProvider, vscode.Disposable {
  private page?: vscode.Webview;
  private told: ToPage[] = [];
  private thread?: Promise<Thread>;
  /** For going on after the process has ended. */
  private lastId?: string;
  private isBusy = false;
  private isStopped = false;
  private readonly questions = new Map<number, Question>();
  private asked = 0;

  constructor(
    private readonly folder: vscode.Uri,
    private readonly documents: Documents,
    private readonly afterRun: () => void,
  ) {}

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = view;
    const link = (path: string) => webview.asWebviewUri(vscode.Uri.joinPath(this.folder, path)).toString();
    const policy = `default-src 'none'; style-src ${webview.cspSource}; script-src ${webview.cspSource}`;
    webview.options = { enableScripts: true, localResourceRoots: [this.folder] };
    webview.html = `<!doctype html><html lang="en"><meta http-equiv="Content-Security-Policy" content="${policy}">
      <link rel="stylesheet" href="${link("view/page.css")}"><body><script src="${link("out/page.js")}"></script>`;
    webview.onDidReceiveMessage((message: FromPage) => this.showingFailure(this.take(message, webview)));
    view.onDidDispose(() => (this.page = undefined));
  }

  /** A new thread, or the one with that id. */
  async open(id?: string): Promise<void> {
    this.refuseIfBusy();
    this.dispose();
    [this.told, this.lastId] = [[], id];
    this.tell({ type: "clear" });
    await vscode.commands.executeCommand("tenon.chat.focus");
    await this.showingFailure(this.opened());
  }

  async say(text: string, ...context: acp.ContentBlock[]): Promise<void> {
    this.refuseIfBusy();
    this.tell({ type: "busy", busy: (this.isBusy = true) });
    await vscode.commands.executeCommand("tenon.chat.focus");
    await this.showingFailure(this.takeTurn(text, context));
    this.dropQuestions();
    this.tell({ type: "busy", busy: (this.isBusy = false) });
    this.afterRun();
  }

  dispose(): void {
    void this.thread?.then((it) => it.close(), Boolean);
    this.thread = undefined;
  }

  private async takeTurn(text: string, context: acp.ContentBlock[]): Promise<void> {
    this.isStopped = false;
    const thread = await this.opened().finally(() => this.tell({ type: "said", text }));
    // Tenon reads the files on the disk.
    await vscode.workspace.saveAll();
    if (this.isStopped) return;
    await thread.say([{ type: "text", text }, ...context]);
    this.lastId = thread.id;
  }

  private opened(): Promise<Thread> {
    if (this.thread) return this.thread;
    if (this.lastId) this.tell({ type: "clear" });
    const listener = {
      update: (update: acp.SessionUpdate) => this.tell({ type: "update", update }),
      ask: (request: acp.RequestPermissionRequest) => this.ask(request),
    };
    const thread = (this.thread = Thread.open(listener, this.lastId));
    const forget = () => this.thread === thread && (this.thread = undefined);
    void thread
      .then(({ modes, ended }) => {
        if (modes) this.tell({ type: "modes", modes });
        return ended;
      })
      .then(forget, forget);
    return thread;
  }

  private ask(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome> {
    return new Promise((settle) => {
      const id = ++this.asked;
      this.questions.set(id, { request, settle, closeViews: this.documents.review(request.toolCall.content ?? []) });
      this.tell({ type: "question", id, request });
      if (!this.page) void vscode.commands.executeCommand("tenon.chat.focus");
    });
  }

  private answer(id: number, optionId?: string): void {
    const question = this.questions.get(id);
    if (!question) return;
    this.questions.delete(id);
    const option = question.request.options.find((it) => it.optionId === optionId);
    question.settle(option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" });
    void question.closeViews.then((close) => close());
    this.tell({ type: "answered", id, answer: option?.name ?? "Cancelled" });
  }

  private dropQuestions(): void {
    for (const id of this.questions.keys()) this.answer(id);
  }

  private async take(message: FromPage, page: vscode.Webview): Promise<unknown> {
    switch (message.type) {
      case "ready":
        this.page = page;
        for (const it of this.told) void page.postMessage(it);
        return this.opened();
      case "say":
        return this.say(message.text);
      case "stop":
        this.isStopped = true;
        await (await this.thread)?.cancel();
        return this.dropQuestions();
      case "mode":
        await (await this.opened()).setMode(message.id);
        return this.tell({
          type: "update",
          update: { sessionUpdate: "current_mode_update", currentModeId: message.id },
        });
      case "answer":
        return this.answer(message.id, message.option);
      case "review": {
        const question = this.questions.get(message.id);
        if (!question) return;
        (await question.closeViews)();
        return (question.closeViews = this.documents.review(question.request.toolCall.content ?? []));
      }
    }
  }

  private refuseIfBusy(): void {
    if (this.isBusy) throw new Error("Tenon is still at work. Wait for its answer, or stop it.");
  }

  private showingFailure(work: Promise<unknown>): Promise<unknown> {
    return work.catch((error) => this.tell({ type: "failure", text: wordsOf(error) }));
  }

  private tell(message: ToPage): void {
    this.told.push(message);
    void this.page?.postMessage(message);
  }
}
