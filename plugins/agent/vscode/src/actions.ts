// The code actions. Each is a message to the chat.
import type { ContentBlock } from "@agentclientprotocol/sdk";
import * as vscode from "vscode";
import type { Chat } from "./chat";

function action(title: string, kind: vscode.CodeActionKind, command: string, ...values: unknown[]): vscode.CodeAction {
  return Object.assign(new vscode.CodeAction(title, kind), { command: { title, command, arguments: values } });
}

export const codeActions: vscode.CodeActionProvider = {
  provideCodeActions(document, range, { diagnostics }) {
    const { QuickFix, RefactorRewrite } = vscode.CodeActionKind;
    const fixes = diagnostics.map((it) => action(`Fix with Tenon: ${it.message}`, QuickFix, "tenon.fix", document, it));
    if (range.isEmpty) return fixes;
    return [
      ...fixes,
      action("Explain with Tenon", RefactorRewrite, "tenon.explain"),
      action("Change with Tenon", RefactorRewrite, "tenon.change"),
    ];
  },
};

function placeOf({ uri }: vscode.TextDocument, { start, end }: vscode.Range): string {
  const last = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
  return `${vscode.workspace.asRelativePath(uri)}:${start.line + 1}${last > start.line + 1 ? `-${last}` : ""}`;
}

/** The model reads the file itself, under the path rules. */
export function fix(chat: Chat, document: vscode.TextDocument, { range, source, message }: vscode.Diagnostic) {
  return chat.say(`Fix this problem at ${placeOf(document, range)}${source ? `, from ${source}` : ""}: ${message}`);
}

function selected(): { place: string; block: ContentBlock } {
  const editor = vscode.window.activeTextEditor;
  if (!editor || editor.selection.isEmpty) throw new Error("Select some code first.");
  const { document, selection } = editor;
  const uri = document.uri.with({ fragment: `L${selection.start.line + 1}:${selection.end.line + 1}` }).toString();
  return {
    place: placeOf(document, selection),
    block: { type: "resource", resource: { uri, text: document.getText(selection) } },
  };
}

export function explain(chat: Chat): Promise<void> {
  const { place, block } = selected();
  return chat.say(`Explain ${place}.`, block);
}

export async function change(chat: Chat): Promise<void> {
  const { place, block } = selected();
  const wish = await vscode.window.showInputBox({ prompt: `How should ${place} change?` });
  if (wish) await chat.say(`Change ${place}: ${wish}`, block);
}
