// The view of the project's runs, through the verbs `history ...`.
import * as vscode from "vscode";
import { verb, wordsOf } from "./program";
import type { Documents } from "./review";

export interface Run {
  id: string;
  status: string;
  started: string;
  task: string;
  threadId: string;
}

const icons: Record<string, string> = { completed: "check", failed: "error", running: "sync~spin", undone: "discard" };

export class History implements vscode.TreeDataProvider<Run> {
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;

  constructor(private readonly documents: Documents) {}

  refresh(): void {
    this.changes.fire();
  }

  async getChildren(): Promise<Run[]> {
    return vscode.workspace.workspaceFolders ? (JSON.parse(await verb("--json", "history", "list")) as Run[]) : [];
  }

  getTreeItem(run: Run): vscode.TreeItem {
    return {
      id: run.id,
      label: run.task,
      description: run.status,
      tooltip: `${run.task}\n${run.status}, started ${new Date(run.started).toLocaleString()}`,
      iconPath: new vscode.ThemeIcon(icons[run.status] ?? "debug-pause"),
      contextValue: run.status,
      command: { title: "Show the Diff", command: "tenon.diff", arguments: [run] },
    };
  }

  async showDiff({ id }: Run): Promise<void> {
    const diff = await verb("history", "diff", id);
    if (diff) await vscode.window.showTextDocument(this.documents.add(`/run ${id}.diff`, diff));
    else void vscode.window.showInformationMessage("That run changed none of your files.");
  }

  async takeBack(how: "undo" | "redo", run: Run, ...flags: string[]): Promise<void> {
    // So that Tenon sees an edit of yours, and keeps it.
    await vscode.workspace.saveAll();
    try {
      const told = await verb("history", how, run.id, ...flags).finally(() => this.refresh());
      void vscode.window.showInformationMessage(told.replace(/^To take this back:.*/m, "").trim());
    } catch (error) {
      const choices = flags.length === 0 ? ["Leave Files That Others Changed"] : [];
      if (await vscode.window.showErrorMessage(wordsOf(error), ...choices)) await this.takeBack(how, run, "--partial");
    }
  }
}
