// What the server's routes and verbs give. Only the type checker reads this file.

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {(place: string[]) => void} [show] Takes the rest of the address, at first and when it changes.
 */

/** @typedef {{ code: string, message: string, hint?: string, detail?: { reason: string, field?: string, otherFields?: string[] } }} Failure */

/**
 * @typedef {object} Schema
 * @property {string | string[]} [type]
 * @property {string} [title]
 * @property {string} [description]
 * @property {unknown} [default]
 * @property {unknown[]} [enum]
 * @property {unknown} [const]
 * @property {Record<string, Schema | boolean>} [properties]
 * @property {string[]} [required]
 * @property {Schema | boolean} [additionalProperties]
 * @property {Schema | boolean} [items]
 * @property {unknown[]} [prefixItems]
 * @property {number} [minItems]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {string} [pattern]
 * @property {string} [format]
 * @property {Schema[]} [anyOf]
 * @property {Schema[]} [oneOf]
 * @property {string} [$ref]
 */

/**
 * @typedef {object} Descriptor
 * @property {"verb" | "tool"} kind
 * @property {string} name
 * @property {string} module
 * @property {string} [description]
 * @property {string} [prompt]
 * @property {string} [audience]
 * @property {Schema} [inputSchema]
 * @property {string[]} [positionals]
 * @property {boolean} [readOnly]
 * @property {boolean} [idempotent]
 * @property {boolean} [needsApproval]
 * @property {boolean} [untrusted]
 */

/**
 * @typedef {object} Module
 * @property {string} name
 * @property {string} version
 * @property {string} state
 * @property {string[]} requires
 * @property {string[]} optional
 * @property {string} [description]
 * @property {string} [reason]
 * @property {string} [hint]
 */

/** @typedef {{ kind: string, name: string, summary: string }} Contribution */
/**
 * @typedef {Module & { folder: string, source?: string, runsIn?: string, contributions: Contribution[],
 *   settings?: string[], permissions?: object }} ModuleInfo
 */

/**
 * @typedef {object} Run
 * @property {string} id
 * @property {string} status
 * @property {string} started
 * @property {string} model
 * @property {string} task
 * @property {string} threadId
 * @property {string} [agent]
 * @property {string} [parentId]
 */

/**
 * @typedef {object} Request What a person is asked to approve.
 * @property {string} kind
 * @property {string} name
 * @property {unknown} input
 * @property {string} [reason]
 * @property {{ preview?: string, risk?: string, undoable?: boolean, forProject?: boolean, previewChanged?: boolean }} [details]
 */

/** @typedef {Request & { id: string, runId: string, expires: string, task?: string }} Approval */
/** @typedef {{ approved: boolean, always: boolean, auto: boolean, project: boolean, reason: string }} Decision */
/** @typedef {{ input: number, output: number, cacheRead: number, cost?: number }} Usage */
/** @typedef {{ steps?: number, tokens?: number, cost?: number, seconds?: number }} Limits */
/** @typedef {{ path: string, effect: string, buildOutput?: boolean }} Changed */
/** @typedef {{ type: string, text: string, error?: boolean, mediaType?: string }} Part */

/**
 * @typedef {object} Check
 * @property {string} command
 * @property {string} status
 * @property {number} durationMs
 * @property {{ passed: number, failed: number, skipped: number }} [tests]
 * @property {{ file?: string, line?: number, test?: string, message: string }[]} problems
 * @property {string} output
 * @property {string[]} notes
 */

/**
 * The events of docs/runs.md.
 * @typedef {{ seq?: number, time?: number }} Stamp
 * @typedef {Stamp & { type: "runStarted" | "runResumed", model: string, simulated?: boolean, system?: string,
 *   task: { mode?: string, limits?: Limits } }} Began
 * @typedef {Stamp & { type: "message", source: string, message: { parts: Part[] }, usage?: Usage }} Said
 * @typedef {Stamp & { type: "textDelta" | "reasoningDelta", text: string }} Delta
 * @typedef {Stamp & { type: "retry" | "progress", message: string }} Remark
 * @typedef {Stamp & { type: "callStarted", call: string, name: string, input: unknown }} CallStarted
 * @typedef {{ runId: string, agent: string, status: string }} Child
 * @typedef {Stamp & { type: "callFinished", call: string, name: string, parts: Part[], usage?: Usage, steps?: number,
 *   children?: Child[] }} CallFinished
 * @typedef {Stamp & { type: "approvalRequested", call: string, approval: Approval }} Requested
 * @typedef {Stamp & { type: "approvalAnswered", call: string, approved: boolean, reason: string }} Answered
 * @typedef {Stamp & { type: "checked", phase: string, report?: { status: string, checks: Check[] } | null,
 *   error?: Failure | string | null }} Checked
 * @typedef {Stamp & { type: "compacted", message: { parts: Part[] }, kept: number, usage?: Usage }} Compacted
 * @typedef {Stamp & { type: "runFinished", status: string, steps: number, usage: Usage, reason?: string, hint?: string,
 *   changed: Changed[], rolledBack: boolean, approvalId?: string,
 *   buildOutput?: { files: number, places: string[] }, diff?: string, output?: unknown }} Finished
 * @typedef {Stamp & { type: "undone" | "redone" }} Undone
 * @typedef {Began | Said | Delta | Remark | CallStarted | CallFinished | Requested | Answered | Checked | Compacted |
 *   Finished | Undone} RunEvent
 */

export {};
