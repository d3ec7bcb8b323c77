// One session of `tenon acp`.
import { once } from "node:events";
import { Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import * as acp from "@agentclientprotocol/sdk";
import * as vscode from "vscode";
import { projectFolder, start } from "./program";

export interface Listener {
  update(update: acp.SessionUpdate): void;
  ask(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome>;
}

export class Thread {
  private constructor(
    private readonly agent: acp.ClientContext,
    readonly id: string,
    readonly modes: acp.SessionModeState | undefined,
    readonly close: () => void,
    /** It resolves when the process has ended. */
    readonly ended: Promise<unknown>,
  ) {}

  /** With `id`, the listener first hears what that thread has said so far. */
  static async open(listener: Listener, id?: string): Promise<Thread> {
    const child = await start(["acp", ...vscode.workspace.getConfiguration("tenon").get<string[]>("flags", [])]);
    const [complaint, ended] = [text(child.stderr), once(child, "close")];
    const close = () => void child.stdin.end();
    const { agent } = acp
      .client({ name: "tenon-vscode" })
      .onNotification("session/update", ({ params }) => listener.update(params.update))
      .onRequest("session/request_permission", async ({ params }) => ({ outcome: await listener.ask(params) }))
      .connect(
        acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>),
      );
    try {
      await agent.request("initialize", { protocolVersion: acp.PROTOCOL_VERSION });
      const place: acp.NewSessionRequest = { cwd: projectFolder(), mcpServers: [] };
      const session: acp.NewSessionResponse = id
        ? { ...(await agent.request("session/load", { ...place, sessionId: id })), sessionId: id }
        : await agent.request("session/new", place);
      return new Thread(agent, session.sessionId, session.modes ?? undefined, close, ended);
    } catch (error) {
      close();
      const words = (await complaint).trim();
      throw words ? new Error(words) : error;
    }
  }

  async say(prompt: acp.ContentBlock[]): Promise<acp.StopReason> {
    return (await this.agent.request("session/prompt", { sessionId: this.id, prompt })).stopReason;
  }

  async setMode(modeId: string): Promise<void> {
    await this.agent.request("session/set_mode", { sessionId: this.id, modeId });
  }

  cancel(): Promise<void> {
    return this.agent.notify("session/cancel", { sessionId: this.id });
  }
}
