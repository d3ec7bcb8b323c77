// Starts `tenon`, in the window's first folder.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import * as vscode from "vscode";

export function projectFolder(): string {
  const folder = vscode.workspace.workspaceFolders?.[0];
  if (!folder) throw new Error("Tenon works in a project. Open a folder first.");
  return folder.uri.fsPath;
}

export async function start(words: string[]): Promise<ChildProcessWithoutNullStreams> {
  const program = vscode.workspace.getConfiguration("tenon").get("path", "tenon");
  const child = spawn(program, words, { cwd: projectFolder() });
  await once(child, "spawn").catch((error: Error) => {
    throw new Error(`Cannot start ${program} (${error.message}). Install Tenon, or name it in the setting tenon.path.`);
  });
  return child;
}

/** What a verb prints. If it fails, the error has its words. */
export async function verb(...words: string[]): Promise<string> {
  const child = await start(words);
  child.stdin.end();
  const [output, complaint] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  if (child.exitCode !== 0) throw new Error((output + complaint).trim());
  return output;
}

/** With Tenon's hint, if it gave one. */
export function wordsOf(error: unknown): string {
  const { message, data } = error as { message: string; data?: { hint?: string } };
  return data?.hint && !message.includes(data.hint) ? `${message}\n${data.hint}` : message;
}
