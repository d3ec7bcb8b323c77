// Starts a module in TypeScript or JavaScript: start.js FOLDER ENTRY PACKAGES. PACKAGES is a folder, or empty.
import { pathToFileURL } from "./lib/builtins.js";
import "./index.js"; // Its files load at once with these, and not after the script's.
import { mirrorOf } from "./lib/mirror.js";
import { serve } from "./lib/serving.js";

const [folder, entry, packages] = process.argv.slice(2);
const mirror = mirrorOf(folder, entry, packages);
process.argv.splice(1, 4, entry);
serve(
  () => import(pathToFileURL(mirror + entry.slice(folder.length)).href),
  (stack) =>
    stack
      .replaceAll(pathToFileURL(mirror).href, folder)
      .replaceAll(mirror, folder)
      .replace(/(\.m?ts)\.mjs/g, "$1"),
);
