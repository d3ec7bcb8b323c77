// Answers the host's requests: it loads the script, and runs its handlers.
/** @import { Message } from "./link.js" */
/** @import { Declared } from "./module.js" */
import { Call, Instance, kept } from "./call.js";
import { valueIn } from "./exchange.js";
import { after, handle } from "./handling.js";
import { Link } from "./link.js";
import { script } from "./module.js";
import { Reply, TenonError } from "./results.js";

const sdk = new URL("..", import.meta.url).href;

/** @param {() => Promise<unknown>} load @param {(stack: string) => string} inSource Names the author's own files. */
export function serve(load, inSource) {
  /** @type {Instance} */
  let instance;
  /** @type {Map<string, Declared>} */
  const handlers = new Map();
  /** @type {Map<number, Call>} */
  const calls = new Map();

  /** @param {any} failure */
  function errorOf(failure) {
    if (failure instanceof TenonError) return failure;
    if (failure?.cause instanceof TenonError && failure.name === "AbortError") return failure.cause;
    const lines = String(failure?.stack ?? failure).split("\n");
    const stack = inSource(lines.filter((line) => !line.includes(sdk) && !/[( ]node:internal/.test(line)).join("\n"));
    const cause = inSource(String(failure));
    if (instance) {
      instance.log(stack, "error");
      return new TenonError("internal", cause, `Report this to the author of module '${instance.name}'.`);
    }
    console.error(stack);
    const isMissing = /^Cannot find package/.test(failure?.message);
    const hint = isMissing ? "List it under `dependencies` in package.json." : "Correct the script.";
    return new TenonError("validation", cause, hint);
  }

  /** @type {Record<string, (message: Message) => unknown>} */
  const requests = {
    async describe() {
      await load();
      if (script.modules) return (await import("./describing.js")).describe(script.declared);
      throw new TenonError("validation", "its script makes no Module", "Add `const module = new Module()`.");
    },

    async create(message) {
      instance = new Instance(link, valueIn(message));
      await load();
      const fixed = script.declared.length;
      for (const init of script.inits) await init(instance);
      for (const declared of script.declared) {
        handlers.set(`${declared.kind} ${declared.name}`, declared);
        if (declared.options.toolName) handlers.set(`tool ${declared.options.toolName}`, declared);
      }
      if (script.declared.length === fixed) return null;
      return (await import("./describing.js")).describe(script.declared.slice(fixed));
    },

    invoke(message) {
      const { kind, name, call: id } = message.head;
      const declared = handlers.get(`${kind} ${name}`);
      if (!declared?.handler) throw new TenonError("not_found", `no handler for '${name}'`, "Rebuild the module.");
      const call = new Call(instance, message);
      calls.set(id, call);
      const outcome = handle(declared, valueIn(message) ?? {}, call);
      // Other calls may start while this one waits.
      if (outcome instanceof Promise) setImmediate(() => calls.has(id) && link.tell({ op: "defer", call: id }));
      return outcome;
    },

    release({ head: { token, status } }) {
      const entry = kept.get(token);
      kept.delete(token);
      return after(entry?.onRelease?.(status === 0), () => null);
    },

    async destroy() {
      for (const shutdown of script.shutdowns) await shutdown();
    },
  };

  /** @param {Message} message @param {any} outcome */
  function reply(message, outcome) {
    const emitted = calls.get(message.head.call)?.emitted;
    calls.delete(message.head.call);
    if (emitted) return void emitted.catch(errorOf).then(() => reply(message, outcome));
    try {
      if (outcome instanceof Reply) link.reply(message, outcome.status, JSON.stringify(outcome.value), outcome.data);
      else link.reply(message, outcome instanceof TenonError ? -1 : 0, JSON.stringify(outcome));
    } catch (failure) {
      link.reply(message, -1, JSON.stringify(errorOf(failure)));
    }
  }

  const link = new Link((message) => {
    const { op, id, call } = message.head;
    if (op === "cancel") calls.get(call)?.cancel();
    if (!id) return;
    const succeed = (/** @type {unknown} */ outcome) => reply(message, outcome);
    const fail = (/** @type {unknown} */ failure) => reply(message, errorOf(failure));
    try {
      if (!Object.hasOwn(requests, op)) throw new TenonError("not_found", `the SDK has no request '${op}'`);
      const outcome = requests[op](message);
      if (outcome instanceof Promise) outcome.then(succeed, fail);
      else succeed(outcome);
    } catch (failure) {
      fail(failure);
    }
  });
  process.on("unhandledRejection", errorOf);
}
