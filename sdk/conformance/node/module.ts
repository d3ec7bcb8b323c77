// The module that suite.py calls. A new SDK writes the same one in its language.
import { Content, Module, Reply, TenonError, t } from "tenon";

const module = new Module();
const released: boolean[] = [];
const text = (bytes: Uint8Array) => new TextDecoder().decode(bytes);

/**
 * Repeat a text
 * @param text What to repeat
 */
module.action("conform echo", { input: { text: t.string(), times: t.integer().default(1) }, readOnly: true }, (input) =>
  input.text.repeat(input.times),
);

module.tool("conform_fail", { input: { how: t.enum(["error", "crash"]) } }, ({ how }) => {
  if (how === "error") throw new TenonError("not_found", "no such thing", "Try another.", { reason: "absent" });
  throw new Error("boom");
});

module.tool("conform_noisy", (_, call) => {
  console.log('{"op": "reply"}');
  call.log("a warning", "warning");
  return "done";
});

module.verb("conform copy", { output: "raw" }, async (_, call) => {
  for await (const piece of call.stream()) await call.print(piece);
});

module.service("conform.reverse", (_, { data }) => {
  return new Reply({ size: data.length }, { data: Uint8Array.from(data).reverse(), status: 3 });
});

module.tool("conform_picture", () =>
  new Content()
    .text("A dot")
    .picture(Uint8Array.of(137, 80, 78, 71, 13, 10, 26, 10))
    .structure({ dots: 1 }),
);

module.tool("conform_facts", async (_, call) => {
  const { caller } = await call.info();
  return { name: call.instance.name, word: call.instance.setting("conform.word"), caller };
});

module.tool("conform_wait", async (_, call) => {
  const cancelled = new Promise((resolve) => call.signal.addEventListener("abort", resolve));
  await call.emit({ type: "waiting" });
  await cancelled;
  call.signal.throwIfAborted();
});

module.tool("conform_approve", async (_, call) => {
  await call.approve("Go on?");
  return "approved";
});

/** Calls another with bytes and a stream. It gathers the events' bytes, and answers a riddle. */
module.tool("conform_relay", { input: { kind: t.string(), name: t.string(), input: t.any() } }, async (it, call) => {
  let heard = "";
  const { value, data, status } = await call.send(it.kind, it.name, it.input, {
    data: "xyz",
    stream: ["abc", "def"],
    onEvent: (_, bytes) => (heard += text(bytes)),
    onQuestion: (question) => (question.type === "riddle" ? 42 : undefined),
  });
  return { value, bytes: text(data), status, heard };
});

module.service("conform.open", (_, call) =>
  call.hold("kept", { forCaller: true, onRelease: (it) => released.push(it) }),
);

const take = t.boolean().default(false);

module.service("conform.peek", { input: { handle: t.integer(), take } }, (input, call) =>
  input.take ? call.take(input.handle) : call.held(input.handle),
);

module.tool("conform_handles", { input: { take } }, async (input, call) =>
  call.use("conform.peek", { handle: await call.use("conform.open"), take: input.take }),
);

module.tool("conform_released", () => released);

module.init((instance) => module.tool("conform_late", () => instance.setting("conform.word")));

module.fragment("Conform", "Follow the link.");
