// Read-only documents, and the diff view of a change that waits for its approval.
import { basename } from "node:path";
import type { Diff, ToolCallContent } from "@agentclientprotocol/sdk";
import * as vscode from "vscode";

export const scheme = "tenon";

async function textOnDisk(path: string): Promise<string> {
  const uri = vscode.Uri.file(path);
  return vscode.workspace.decode(await vscode.workspace.fs.readFile(uri), { uri });
}

/** Each hunk's `line` counts in the old text, so they apply from the last. */
function withHunks(text: string, hunks: Diff[]): string {
  const linesOf = (it: string) => it.match(/[^\n]*\n|[^\n]+/g) ?? [];
  const lines = linesOf(text);
  for (const hunk of hunks.toReversed())
    lines.splice(Number(hunk._meta?.line) - 1, linesOf(hunk.oldText ?? "").length, hunk.newText);
  return lines.join("");
}

export class Documents implements vscode.TextDocumentContentProvider {
  private readonly texts = new Map<string, string>();
  private count = 0;

  provideTextDocumentContent(uri: vscode.Uri): string | undefined {
    return this.texts.get(uri.query);
  }

  forget(uri: vscode.Uri): void {
    if (uri.scheme === scheme) this.texts.delete(uri.query);
  }

  add(path: string, text: string): vscode.Uri {
    const query = String(++this.count);
    this.texts.set(query, text);
    return vscode.Uri.from({ scheme, path, query });
  }

  /** Opens a diff view for each file, and gives what closes them. */
  async review(content: ToolCallContent[]): Promise<() => void> {
    const hunks = content.filter((it) => it.type === "diff");
    const shown = new Set<string>();
    for (const path of new Set(hunks.map((it) => it.path))) {
      const own = hunks.filter((it) => it.path === path);
      // A file that is moved is not yet at its new path.
      const before = await textOnDisk(path).catch(() => own.map((it) => it.oldText ?? "").join(""));
      const after = this.add(path, withHunks(before, own));
      shown.add(after.toString());
      const options = { preview: false, preserveFocus: true };
      const title = `${basename(path)} (Tenon's change)`;
      await vscode.commands.executeCommand("vscode.diff", this.add(path, before), after, title, options);
    }
    const isOwn = ({ input }: vscode.Tab) =>
      input instanceof vscode.TabInputTextDiff && shown.has(input.modified.toString());
    const { tabGroups } = vscode.window;
    return () => void tabGroups.close(tabGroups.all.flatMap((it) => it.tabs).filter(isOwn));
  }
}
