// Connects the views, commands and code actions. The agent is `tenon acp`.
import * as vscode from "vscode";
import { change, codeActions, explain, fix } from "./actions";
import { Chat } from "./chat";
import { History, type Run } from "./history";
import { wordsOf } from "./program";
import { Documents, scheme } from "./review";

function command<Values extends unknown[]>(name: string, work: (...values: Values) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(`tenon.${name}`, async (...values: Values) => {
    try {
      await work(...values);
    } catch (error) {
      void vscode.window.showErrorMessage(wordsOf(error));
    }
  });
}

export function activate({ extensionUri, subscriptions }: vscode.ExtensionContext): void {
  const documents = new Documents();
  const history = new History(documents);
  const chat = new Chat(extensionUri, documents, () => history.refresh());
  subscriptions.push(
    chat,
    vscode.workspace.registerTextDocumentContentProvider(scheme, documents),
    vscode.workspace.onDidCloseTextDocument((it) => documents.forget(it.uri)),
    vscode.window.registerWebviewViewProvider("tenon.chat", chat, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    vscode.window.registerTreeDataProvider("tenon.history", history),
    vscode.languages.registerCodeActionsProvider({ scheme: "file" }, codeActions),
    command("newThread", () => chat.open()),
    command("openThread", (run: Run) => chat.open(run.threadId)),
    command("fix", (document: vscode.TextDocument, problem: vscode.Diagnostic) => fix(chat, document, problem)),
    command("explain", () => explain(chat)),
    command("change", () => change(chat)),
    command("refresh", () => history.refresh()),
    command("diff", (run: Run) => history.showDiff(run)),
    command("undo", (run: Run) => history.takeBack("undo", run)),
    command("redo", (run: Run) => history.takeBack("redo", run)),
  );
}
