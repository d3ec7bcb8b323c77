// What the extension and its chat page tell each other.
import type { RequestPermissionRequest, SessionModeState, SessionUpdate } from "@agentclientprotocol/sdk";

export type ToPage =
  | { type: "clear" }
  | { type: "modes"; modes: SessionModeState }
  | { type: "said"; text: string }
  | { type: "update"; update: SessionUpdate }
  | { type: "question"; id: number; request: RequestPermissionRequest }
  | { type: "answered"; id: number; answer: string }
  | { type: "busy"; busy: boolean }
  | { type: "failure"; text: string };

export type FromPage =
  | { type: "ready" }
  | { type: "say"; text: string }
  | { type: "stop" }
  | { type: "mode"; id: string }
  | { type: "answer"; id: number; option: string }
  | { type: "review"; id: number };
