// Node finds packages only in a node_modules above the file that imports them, and a module's folder is read-only.
// So a script runs from a mirror in its cache, which has one. A loader hook would double the time of a start.
import { fileURLToPath, fs, path } from "./builtins.js";

const sdk = fileURLToPath(new URL("..", import.meta.url));
const keptMs = 7 * 24 * 3600 * 1000;

/** @type {(folder: string, below?: string) => string[]} */
const filesIn = (folder, below = "") =>
  fs.readdirSync(folder + below, { withFileTypes: true }).flatMap((it) => {
    if (it.name === "node_modules" || it.name.startsWith(".")) return [];
    return it.isDirectory() ? filesIn(folder, `${below}/${it.name}`) : [`${below}/${it.name}`];
  });

/** FNV-1a. @param {string} text */
function hash(text) {
  let sum = 0xcbf29ce484222325n;
  for (const byte of Buffer.from(text)) sum = BigInt.asUintN(64, (sum ^ BigInt(byte)) * 0x100000001b3n);
  return sum.toString(16);
}

/** @param {string} made @param {string} folder @param {string[]} files */
function copyFiles(made, folder, files) {
  for (const name of files) {
    fs.mkdirSync(path.dirname(made + name), { recursive: true });
    // Node goes by a link's target, for a file's format as for its packages.
    const twin = `${path.basename(name)}.mjs`;
    if (files.includes(`${name}.mjs`)) {
      fs.symlinkSync(twin, made + name);
      const compiled = name.replace(/ts$/, "js");
      if (!files.includes(compiled)) fs.symlinkSync(twin, made + compiled);
    } else if (/\.[cm]?js$|\/package\.json$/.test(name)) {
      fs.writeFileSync(made + name, fs.readFileSync(folder + name));
    } else {
      fs.symlinkSync(folder + name, made + name);
    }
  }
}

/** @param {string} made @param {string} entry @param {string} packages */
function addPackages(made, entry, packages) {
  fs.mkdirSync(`${made}/node_modules`);
  fs.symlinkSync(sdk, `${made}/node_modules/tenon`);
  const installed = `${packages}/node_modules`;
  for (const name of packages && fs.existsSync(installed) ? fs.readdirSync(installed) : []) {
    if (name !== "tenon") fs.symlinkSync(`${installed}/${name}`, `${made}/node_modules/${name}`);
  }
  const file = `${made}/package.json`;
  const own = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, "utf8").trim()) : {};
  const type = /^\s*(import|export)\b[^(]/m.test(fs.readFileSync(entry, "utf8")) ? "module" : "commonjs";
  fs.writeFileSync(file, JSON.stringify({ type, ...own }));
}

/** @param {string} folder @param {string} entry @param {string} packages */
export function mirrorOf(folder, entry, packages) {
  const files = filesIn(folder);
  const versions = files.map((name) => [name, fs.lstatSync(folder + name).ctimeMs]);
  const all = process.env.TENON_SCRIPT_CACHE ?? `${process.env.TMPDIR ?? "/tmp"}/tenon`;
  const mirror = `${all}/${hash(JSON.stringify([sdk, entry, packages, versions]))}`;
  if (!fs.existsSync(mirror)) {
    fs.mkdirSync(all, { recursive: true });
    for (const old of fs.readdirSync(all).map((name) => `${all}/${name}`)) {
      const used = fs.statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? 0;
      if (Date.now() - used > keptMs) fs.rmSync(old, { recursive: true, force: true });
    }
    const made = fs.mkdtempSync(`${all}/.`);
    copyFiles(made, folder, files);
    addPackages(made, entry, packages);
    try {
      fs.renameSync(made, mirror);
    } catch (fault) {
      if (!fs.existsSync(mirror)) throw fault;
      fs.rmSync(made, { recursive: true });
    }
  }
  fs.utimesSync(mirror, new Date(), new Date());
  return fs.realpathSync(mirror);
}
