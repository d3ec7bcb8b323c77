// To import one of Node's own modules would load all that it offers lazily, which is a sixth of a start.
const builtin = process.getBuiltinModule ?? (await import("node:module")).createRequire(import.meta.url);

export const fs = builtin("node:fs");
export const net = builtin("node:net");
export const path = builtin("node:path");
export const { fileURLToPath, pathToFileURL } = builtin("node:url");
