// The descriptors of docs/abi.md, from a module's declarations, schemas and doc comments.
/** @import { Declared } from "./module.js" */
import { fileURLToPath, fs } from "./builtins.js";
import { TenonError } from "./results.js";
import { jsonSchemaOf } from "./schemas.js";

const verbOnly = ["audience", "customerFacing", "output", "positionals", "shortFlags", "columns"];

/** The doc comment above a declaration: its description, and its `@param` notes. @param {Declared} declared */
function commentOf({ site }) {
  const [, place, line] = /(file:\/\/\S+|\/[^\n]+):(\d+):\d+\)?$/.exec(site.stack?.split("\n")[2] ?? "") ?? [];
  const source = place ? fs.readFileSync(place.startsWith("/") ? place : fileURLToPath(place), "utf8") : "";
  const above = source.split(/\r?\n/, Number(line) - 1).join("\n");
  const comment = /\/\*\*((?:(?!\*\/)[^])*)\*\/\s*$/.exec(above)?.[1] ?? "";
  const [description, ...tags] = comment.replace(/^[ \t]*\*? ?/gm, "").split(/(?:^|\s)@(?=[a-z]+\s)/);
  const notes = tags.map((tag) => /^param\s+(?:\{.*?\}\s+)?\[?(?:\w+\.)?(\w+)\S*\s+(?:- )?([^]+)/.exec(tag) ?? []);
  return {
    description: description.trim(),
    notes: new Map(notes.map(([, name, note = ""]) => [name, note.trim().replace(/\s+/g, " ")])),
  };
}

/** @param {Record<string, any>} descriptor @param {Declared} declared @param {Map<string, string>} notes */
function addSchemas(descriptor, { options: { input = {}, result } }, notes) {
  const schema = (descriptor.inputSchema ??= structuredClone(jsonSchemaOf(input, "input")));
  const { properties = {}, required = [] } = schema;
  for (const [name, note] of notes) if (name in properties) properties[name].description ??= note;
  const isWord = (/** @type {string} */ name) =>
    required.includes(name) && !["array", "object", "boolean"].includes(properties[name].type);
  descriptor.positionals ??= Object.keys(properties).filter(isWord);
  if (!result) return;
  const output = (descriptor.outputSchema ??= jsonSchemaOf(result, "output"));
  descriptor.columns ??= Object.keys((output.items ?? output).properties ?? {});
}

/** @param {Record<string, any>} descriptor */
function asTool(descriptor) {
  const tool = Object.fromEntries(Object.entries(descriptor).filter(([key]) => !verbOnly.includes(key)));
  if (descriptor.customerFacing) tool.audience = "customer";
  // MCP wants a tool's schema to be an object's.
  if (tool.outputSchema?.type !== "object") delete tool.outputSchema;
  return tool;
}

/** @param {Declared} declared @returns {object[]} */
function descriptorsOf(declared) {
  const { kind, name, handler } = declared;
  if (!handler) return [{ ...declared.options, kind, name }];
  const { toolName, payload, body } = declared.options;
  /** @type {Record<string, any>} */
  const descriptor = { ...declared.options, kind, name, handler: true };
  for (const own of ["input", "result", "render", "toolName", "payload", "body"]) delete descriptor[own];
  const { description, notes } = commentOf(declared);
  if (description && !["agentsMd", "roHint", "hook"].includes(kind)) descriptor.description ??= description;
  if (kind === "job") descriptor.payloadSchema ??= payload ? jsonSchemaOf(payload, "input") : {};
  if (kind === "route" && body) descriptor.bodySchema ??= jsonSchemaOf(body, "input");
  if (!["verb", "tool", "service"].includes(kind)) return [descriptor];
  addSchemas(descriptor, declared, notes);
  if (kind !== "verb") return [asTool(descriptor)];
  if (!toolName) return [descriptor];
  return [{ ...descriptor, twin: toolName }, asTool({ ...descriptor, kind: "tool", name: toolName, twin: name })];
}

/** @param {Declared[]} declarations */
export function describe(declarations) {
  const contributions = declarations.flatMap((declared) => {
    try {
      return descriptorsOf(declared);
    } catch (/** @type {any} */ fault) {
      throw new TenonError("validation", `${declared.kind} '${declared.name}': ${fault.message}`, fault.hint);
    }
  });
  return { contributions };
}
