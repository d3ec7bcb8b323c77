/**
 * Tenon's SDK for modules in TypeScript and JavaScript. docs/scripts.md is its manual.
 *
 *     const module = new Module();
 *
 *     module.action("hello", { input: { name: t.string() }, readOnly: true }, ({ name }) => `Hello, ${name}!`);
 */
import type { Services } from "./services.js";

export type { Services };
type Maybe<T> = T | Promise<T>;
type Data = string | Uint8Array;

// Schemas.

/** A schema of any library that follows standardschema.dev, and that gives a JSON Schema. */
export interface Schema<T = unknown> {
  readonly "~standard": { readonly version: 1; readonly types?: { readonly output: T } | undefined };
}
/** A schema, or one for each member of an object. */
export type Shape = Schema | Record<string, Schema>;
export type Infer<S> = S extends Schema<infer T> ? T : { [Name in keyof S]: Infer<S[Name]> };

export interface Type<T> extends Schema<T> {
  optional(): Type<T | undefined>;
  default(value: T): Type<T>;
}
/** A description, or JSON Schema's keywords: `{ description: "How often", minimum: 1 }`. */
type Rules = string | Record<string, unknown>;

/** Schemas for a script that wants no dependency. */
export const t: {
  string(rules?: Rules): Type<string>;
  /** It names a file. An agent's value has passed the path rules, and is absolute. */
  path(rules?: Rules): Type<string>;
  integer(rules?: Rules): Type<number>;
  number(rules?: Rules): Type<number>;
  boolean(rules?: Rules): Type<boolean>;
  enum<const T extends string>(values: readonly T[], rules?: Rules): Type<T>;
  any(rules?: Rules): Type<unknown>;
  array<T>(items: Type<T>, rules?: Rules): Type<T[]>;
  object<S extends Record<string, Type<any>>>(shape: S, rules?: Rules): Type<Infer<S>>;
};

// Results.

export type Code =
  | "not_found"
  | "unauthorized"
  | "forbidden"
  | "conflict"
  | "validation"
  | "db_busy"
  | "read_only"
  | "approval_required"
  | "timeout"
  | "cancelled"
  | "unavailable"
  | "internal";

/** An expected failure. The message names the cause, and the hint the fix. Branch on `code` and `detail.reason`. */
export class TenonError extends Error {
  constructor(code: Code, message: string, hint?: string, detail?: TenonError["detail"]);
  /** Refuses one field of the input, so that a form can mark it. `field` is a JSON pointer, such as /zone. */
  static at(field: string, message: string, hint?: string): TenonError;
  readonly code: Code;
  readonly hint: string;
  readonly detail: { reason?: string; field?: string; [more: string]: unknown } | undefined;
}

/**
 * A result with raw bytes beside it, or with a status from 1 to 255 that reports a failure.
 * A verb's bytes are its text for people, and the command line exits with the status.
 */
export class Reply<T = any> {
  constructor(value: T, beside?: { data?: Data; status?: number });
  readonly value: T;
  readonly data: Uint8Array;
  readonly status: number;
}

/** Text, pictures and structure at once: `new Content().text("Sales").picture(png).structure(totals)`. */
export class Content extends Reply {
  constructor();
  text(words: string): this;
  /** The bytes of a PNG, JPEG, GIF or WebP file. For any other, and for a sound, name the media type. */
  picture(data: Uint8Array, mediaType?: string): this;
  /** What programs read. A tool's `result` describes this. */
  structure(value: object): this;
}

/** A route's answer. Text is sent as plain text, bytes as they are, and any other body as JSON. */
export function respond(body?: unknown, head?: { status?: number; headers?: Record<string, string> }): Reply;

// Calls.

export interface CallOptions {
  /** Raw bytes beside the input. */
  data?: Data;
  /** The call's streamed input. */
  stream?: Iterable<Data> | AsyncIterable<Data>;
  /** Gets each event, with its bytes. An exception cancels the call. */
  onEvent?(event: any, data: Uint8Array): unknown;
  /** Gives the answer, or undefined to pass the question on. */
  onQuestion?(question: any): unknown;
  signal?: AbortSignal;
  wantsText?: boolean;
  // As in docs/abi.md.
  module?: string;
  timeoutMs?: number;
  context?: object;
  caller?: object;
}

export interface Caller {
  /** Calls a service of a module that this one requires. To type another's, add it to the interface Services. */
  use<Name extends keyof Services | (string & {})>(
    name: Name,
    input?: Name extends keyof Services ? Services[Name]["input"] : unknown,
    options?: CallOptions,
  ): Promise<Name extends keyof Services ? Services[Name]["output"] : any>;
  /** Calls a contribution of any kind, and gives its bytes and status too. */
  send(kind: string, name: string, input?: unknown, options?: CallOptions): Promise<Reply>;
  log(text: string, level?: "debug" | "info" | "warning" | "error"): void;
}

/** The booted module. Its own calls are outside any other, so in a handler use the Call. */
export interface Instance extends Caller {
  readonly name: string;
  /** The project's. */
  readonly root: string;
  /** That of module.json. */
  readonly folder: string;
  /** For what must last. */
  readonly stateFolder: string;
  /** For what can be made again. */
  readonly cacheFolder: string;
  /** All that docs/abi.md lists under Setup. */
  readonly setup: Record<string, any>;
  /** The value at a dotted path that the manifest declares. It has passed its schema, and has its defaults. */
  setting<T = any>(path: string): T;
  /** What to put into a header in place of a secret of the manifest's. It becomes the value on its way out. */
  secret(name: string): string;
}

/** A nested call keeps this one's caller, deadline and cancellation. */
export interface Call extends Caller {
  readonly instance: Instance;
  /** The raw bytes beside the input. */
  readonly data: Uint8Array;
  /** Whether a person reads the result, rather than a program. */
  readonly wantsText: boolean;
  /** It aborts once the call is cancelled or past its deadline. */
  readonly signal: AbortSignal;
  info(): Promise<{ caller: Record<string, any>; context: Record<string, any>; traceId: string; remainingMs?: number }>;
  /** The command line shows an event's `message` on stderr. */
  emit(event: { type: string; [more: string]: unknown }, data?: Data): Promise<void>;
  /** A verb's stdout. It adds no line break. */
  print(text: Data): Promise<void>;
  printError(text: Data): Promise<void>;
  /** The streamed input, such as a verb's stdin. */
  stream(): AsyncIterable<Uint8Array>;
  readAll(limit?: number): Promise<Uint8Array>;
  /** Ends a stream() that is waiting. */
  closeInput(): void;
  /** Asks whether to go on, and throws after a no. */
  approve(reason: string, details?: { preview?: string; risk?: string; defaultAnswer?: boolean }): Promise<void>;
  /** Asks the person to fill in a form. It gives undefined if they decline. */
  elicit<S extends Shape>(message: string, form: S): Promise<Infer<S> | undefined>;
  /** Asks the caller's model for a text. */
  sample(prompt: string, maxTokens: number): Promise<string>;
  /** Gives a handle for `value`. When this call ends, or its caller, `onRelease` learns if that went well. */
  hold(
    value: unknown,
    options?: { onRelease?(succeeded: boolean): unknown; forCaller?: boolean; exclusive?: boolean },
  ): Promise<number>;
  /** The value behind a handle that this call, or one above it, owns. */
  held<T = unknown>(handle: number): Promise<T>;
  /** Like held(), and ends the handle without its `onRelease`. */
  take<T = unknown>(handle: number): Promise<T>;
}

// Declarations.

export type Handler<Input, Output = unknown> = (input: Input, call: Call) => Maybe<Output | Reply>;

export interface Options<S, R> {
  input?: S;
  /** The host checks a tool's results against it. */
  result?: R;
  /** In place of the doc comment's. */
  description?: string;
  /** It changes nothing, so it may run beside other calls and in a read-only run. */
  readOnly?: boolean;
  idempotent?: boolean;
  needsApproval?: boolean;
  /** Its result holds outside content, such as a page, that a model must not obey. */
  untrusted?: boolean;
  servesConfined?: boolean;
  onlyReadsPaths?: boolean;
  /** Guidance for the model, shown in AGENTS.md. */
  prompt?: string;
  lane?: "both" | "conversation" | "standalone";
  /** Who may run the verb. An action is for all, and a plain verb for staff. */
  audience?: "staff" | "agent" | "all";
  customerFacing?: boolean;
  /** For an action whose tool is not named like its verb. */
  toolName?: string;
  /** JSON Schemas, in place of those that derive from `input` and `result`. */
  inputSchema?: object;
  outputSchema?: object;
  /** The members that need no flag. By default, they are the required ones that are one word. */
  positionals?: string[];
  shortFlags?: Record<string, string>;
  /** What a verb writes to stdout. */
  output?: "result" | "events" | "raw";
  /** A verb's text for people. Without it the host prints a table or lines. */
  render?(result: any): string;
}

interface Declare {
  <S extends Shape = Schema<any>, R extends Shape = Schema>(
    name: string,
    options: Options<S, R>,
    handler: Handler<Infer<S>, Infer<R>>,
  ): void;
  (name: string, handler: Handler<object>): void;
}

export interface HookedCall {
  kind: string;
  name: string;
  module: string;
  input: any;
  readOnly: boolean;
  // For result hooks.
  status: number;
  result?: any;
  error?: { code: Code; message: string };
}

interface Hook<Answer> {
  (
    name: string,
    match: { names?: string[]; kinds?: string[]; changingOnly?: boolean; timeoutMs?: number; required?: boolean },
    handler: Handler<HookedCall, Answer | void>,
  ): void;
  (name: string, handler: Handler<HookedCall, Answer | void>): void;
}

export interface Attempt<Payload> {
  /** The same in each attempt, so it serves as an idempotency key. */
  id: string;
  attempt: number;
  payload: Payload;
  /** It commits with the job's completion. */
  transaction?: number;
  lease: string;
  progress?: unknown;
}

export interface RouteRequest<Body> {
  method: string;
  path: string;
  params: Record<string, string>;
  query: Record<string, string>;
  headers: Record<string, string>;
  peer: string;
  /** Where the route has a schema for it. The call's `data` is the body as it came. */
  body: Body;
}

/** The script's top level also runs at build time, so it only declares. Work belongs in init() or a handler. */
export class Module {
  /** A verb and a tool at once. The verb `weather hello` is the tool `weather_hello`. */
  action: Declare;
  /** A command. Its name may have several words. */
  verb: Declare;
  tool: Declare;
  /** For the modules that require this one. Its name is the module's, a dot, and more. */
  service: Declare;
  /** A section of AGENTS.md, fixed or computed. Lower priorities come first. */
  fragment(title: string, text: string | Handler<object, string>, options?: { priority?: number }): void;
  /** What an agent should do instead of writing such a path. */
  roHint(glob: string, hint: string | Handler<{ path: string }, string | null>): void;
  /** Decides on calls before they run. */
  guard: Hook<{ decision: "pass" | "allow" | "ask" | "deny"; reason?: string; hint?: string }>;
  /** Sees how calls ended, and may replace their results. */
  resultHook: Hook<{ result: unknown }>;
  /** A step of the module's tables, from 1 on. */
  migration(version: number, sql: string, postgres?: string): void;
  /** Work for `tenon worker`. The policy is as in docs/jobs.md. */
  job<S extends Shape = Schema<any>>(
    name: string,
    policy: { payload?: S; maxAttempts?: number; cron?: string; [more: string]: unknown },
    handler: Handler<Attempt<Infer<S>>>,
  ): void;
  /** Serves "GET /notes/{id}". It gives a body, a Response, or what respond() makes. docs/server.md has the rules. */
  route<S extends Shape = Schema<undefined>>(
    name: string,
    rules: { body?: S; open?: boolean; audience?: "staff"; [more: string]: unknown },
    handler: Handler<RouteRequest<Infer<S>>>,
  ): void;
  /** Reacts to the events that match these globs. */
  subscriber(
    name: string,
    subscription: { events: string[]; durable?: boolean },
    handler: Handler<{ name: string; payload: any; transaction?: number }>,
  ): void;
  /** A contribution of any kind. Without a handler it is plain data. */
  contribute(kind: string, name: string, descriptor: object, handler?: Handler<any>): void;
  /** Runs at boot. It may declare more, of the kinds that the manifest lists as "dynamic". */
  init(work: (instance: Instance) => unknown): void;
  /** Runs once the last call has ended, unless the process is killed. */
  shutdown(work: () => unknown): void;
}

// The services `db` and `http`.

type Parameter = null | boolean | number | string | Uint8Array;
type Batch = Omit<Services["db.execute"]["input"], "statements">;

/** Parameters are $1, $2 and so on. A row has its columns by name. */
export const db: {
  query<Row = Record<string, any>>(call: Caller, sql: string, params?: Parameter[], batch?: Batch): Promise<Row[]>;
  /** Gives the number of rows that it wrote. */
  execute(call: Caller, sql: string, params?: Parameter[], batch?: Batch): Promise<number>;
  /** Runs all or none. */
  run(
    call: Caller,
    statements: { sql: string; params?: Parameter[]; postgres?: string; needsRow?: boolean }[],
    batch?: Batch,
  ): Promise<{ rows: any[]; changes: number }[]>;
  /** It commits unless `work` throws. Pass `{ transaction }` to each call within. */
  transaction<T>(call: Call, work: (transaction: number) => Promise<T>): Promise<T>;
};

export interface HttpResponse {
  status: number;
  ok: boolean;
  /** After redirects. */
  url: string;
  /** With names in lower case. */
  headers: Record<string, string>;
  body: Uint8Array;
  text(): string;
  json<T = any>(): T;
  /** Throws unless it is `ok`. */
  check(): this;
}

export const http: {
  /** Any status is a result. With `stream: true` the body comes to `onEvent`. */
  fetch(
    call: Caller,
    url: string | URL,
    request?: Omit<Services["http.request"]["input"], "url"> &
      Pick<CallOptions, "onEvent" | "signal"> & {
        query?: Record<string, string | number | boolean>;
        json?: unknown;
        body?: Data;
      },
  ): Promise<HttpResponse>;
};
