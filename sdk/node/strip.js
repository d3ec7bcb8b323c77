// strip.js FOLDER [PACKAGES]: gives each TypeScript file a twin NAME.ts.mjs with spaces in place of its types, so
// lines and columns stay. PACKAGES holds amaro, for a Node that does not have it built in.
import fs from "node:fs";
import * as modules from "node:module";
import path from "node:path";

const [folder, packages] = process.argv.slice(2);
/** @type {(source: string) => string} */
const strip = packages
  ? (source) => modules.createRequire(`${packages}/`)("amaro").transformSync(source, { mode: "strip-only" }).code
  : modules.stripTypeScriptTypes;

for (const name of fs.readdirSync(folder, { recursive: true, encoding: "utf8" })) {
  const file = path.join(folder, name);
  if (!/(?<!\.d)\.m?ts$/.test(name) || !fs.statSync(file).isFile()) continue;
  try {
    fs.writeFileSync(`${file}.mjs`, strip(fs.readFileSync(file, "utf8")));
  } catch (/** @type {any} */ fault) {
    const line = fault.startLine ?? /^.*:(\d+)\n/.exec(fault.stack)?.[1];
    console.error(`${file}${line ? `:${line}` : ""}: ${fault.message}`);
    process.exitCode = 1;
  }
}
