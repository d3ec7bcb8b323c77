// testing.d.ts says what this does.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import readline from "node:readline";
import { TenonError } from "./lib/results.js";

export class Host {
  #home;
  #program;
  #launch;

  /** @param {{ settings?: object, secrets?: Record<string, string>, permissions?: object }} setup */
  constructor({ settings = {}, secrets = {}, permissions = {} } = {}) {
    const { TENON_TEST_MODULE: source, TENON_TEST_PROGRAM: program, TENON_TEST_CACHE: cache } = process.env;
    if (!source || !program) throw new Error("run the tests with `tenon module build --test`");
    const home = (this.#home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "tenon-test-"))));
    process.on("exit", () => this.close());
    const built = `${home}/modules/${path.basename(source)}`;
    fs.cpSync(source, built, { recursive: true });
    const manifest = JSON.parse(fs.readFileSync(`${built}/module.json`, "utf8"));
    manifest.permissions = { ...manifest.permissions, ...permissions };
    fs.writeFileSync(`${built}/module.json`, JSON.stringify(manifest));
    this.root = `${home}/project`;
    fs.mkdirSync(this.root);
    fs.mkdirSync(`${home}/tenon/cache/modules`, { recursive: true });
    // The dependencies are installed once.
    fs.symlinkSync(`${cache}/modules/tenon-scripts`, `${home}/tenon/cache/modules/tenon-scripts`);
    fs.writeFileSync(`${home}/tenon/tenon.json`, JSON.stringify(settings));
    const env = {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("TENON_"))),
      TENON_HOME: `${home}/tenon`,
      TENON_MODULE_PATH: path.dirname(built),
      TENON_MODULES_WORKERS: path.basename(built),
    };
    this.#program = program;
    this.#launch = { cwd: this.root, env };
    for (const [name, value] of Object.entries(secrets)) {
      const hosts = manifest.permissions.secrets[name].hosts.map((/** @type {string} */ host) => `--host=${host}`);
      this.run(["secret", "set", name, ...hosts], value);
    }
  }

  close() {
    fs.rmSync(this.#home, { recursive: true, force: true });
  }

  /** @param {string[]} words */
  run(words, input = "") {
    const ran = spawnSync(this.#program, ["--json", ...words], { ...this.#launch, input, maxBuffer: Infinity });
    const last = ran.stdout.toString().trim().split("\n").at(-1);
    if (ran.status !== 0 && !last) throw new TenonError("internal", ran.stderr.toString());
    const result = JSON.parse(last || "null");
    if (ran.status !== 0 && result?.error) throw TenonError.from(result.error);
    return result;
  }

  /** @param {string} name */
  tool(name, input = {}) {
    return this.run(["tool", "call", name, "--input", "-"], JSON.stringify(input));
  }

  work() {
    this.run(["worker", "--until-idle"]);
  }

  /** @param {(url: string) => unknown} use */
  async serve(use) {
    const server = spawn(this.#program, ["--json", "serve", "--listen", "127.0.0.1:0"], this.#launch);
    const ended = once(server, "exit");
    try {
      const [line] = await once(readline.createInterface(server.stdout), "line");
      const { url, error } = JSON.parse(line);
      if (error) throw TenonError.from(error);
      await use(url);
    } finally {
      server.kill();
      await ended;
    }
  }
}
