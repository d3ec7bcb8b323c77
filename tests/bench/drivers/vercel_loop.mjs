// vercel_loop.mjs BASE-URL REQUEST-FILE: the Vercel AI SDK's loop, with the prompt and tools of that request.
import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { isStepCount, jsonSchema, streamText, tool } from "ai";

const [baseURL, requestFile] = process.argv.slice(2);
const { messages, tools } = JSON.parse(readFileSync(requestFile, "utf8"));
const execute = async ({ path }) => ({ path, content: await readFile(path, "utf8") });
const result = streamText({
  model: createOpenAICompatible({ name: "bench", baseURL })("m"),
  instructions: messages[0].content,
  prompt: "Read the files.",
  tools: Object.fromEntries(
    tools.map(({ function: { name, description, parameters } }) => [
      name,
      tool({ description, inputSchema: jsonSchema(parameters), execute }),
    ]),
  ),
  stopWhen: isStepCount(100000),
});
for await (const text of result.textStream) process.stdout.write(text);
