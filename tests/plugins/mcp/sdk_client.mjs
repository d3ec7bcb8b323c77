// sdk_client.mjs PACKAGE REVISION COMMAND...: an official SDK's client uses a server over stdio, and prints what it saw.
const [sdk, revision, command, ...args] = process.argv.slice(2);
const old = sdk === "sdk";
const { Client } = await import(old ? "@modelcontextprotocol/sdk/client/index.js" : "@modelcontextprotocol/client");
const { StdioClientTransport } = await import(
  old ? "@modelcontextprotocol/sdk/client/stdio.js" : "@modelcontextprotocol/client/stdio"
);
const types = old ? await import("@modelcontextprotocol/sdk/types.js") : {};

const client = new Client(
  { name: "test", version: "1" },
  {
    capabilities: { elicitation: {}, sampling: {} },
    ...(revision === "2026-07-28" && { versionNegotiation: { mode: { pin: revision } } }),
  },
);
client.setRequestHandler(types.ElicitRequestSchema ?? "elicitation/create", () => ({ action: "accept", content: {} }));
client.setRequestHandler(types.CreateMessageRequestSchema ?? "sampling/createMessage", () => ({
  role: "assistant",
  content: { type: "text", text: "Paris" },
  model: "m",
}));
await client.connect(new StdioClientTransport({ command, args, env: process.env }));

const call = (name, input = {}, options) =>
  client.callTool({ name, arguments: input }, ...(old ? [undefined, options] : [options]));
const progress = [];
const seen = {
  instructions: client.getInstructions(),
  // The client checks structured results against the schemas of this list.
  tools: (await client.listTools()).tools.map((tool) => tool.name),
  read: await call("read_file", { path: "a.txt" }),
  approved: await call("shell", { command: "echo approved" }),
  sampled: await call("test_sampling", { prompt: "Capital?" }),
  progressed: await call("test_tool_with_progress", {}, { onprogress: (it) => progress.push(it.progress) }),
  progress,
  resource: await client.readResource({ uri: "tenon:///agent/AGENTS.md" }),
  prompt: await client.getPrompt({ name: "test_simple_prompt" }),
};
await client.close();
console.log(JSON.stringify(seen));
