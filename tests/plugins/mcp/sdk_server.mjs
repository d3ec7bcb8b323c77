// A server on stdio, made with the official SDK that speaks 2026-07-28.
import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";

serveStdio(() => {
  const server = new McpServer({ name: "doubler", version: "1" });
  server.registerTool(
    "double",
    { inputSchema: z.object({ n: z.int() }), outputSchema: z.object({ doubled: z.int() }) },
    ({ n }) => ({ content: [], structuredContent: { doubled: 2 * n } }),
  );
  return server;
});
