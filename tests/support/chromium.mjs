// chromium.mjs PACKAGES PROGRAM: Playwright for chromium.py. Each line is a call of a method, and gets a line back.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [packages, executablePath] = process.argv.slice(2);
const { chromium } = createRequire(`${packages}/`)("playwright-core");
const args = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
const browser = await chromium.launch({ executablePath, args });

/** A profile that notes each request and each complaint of its pages. A complaint is told once. */
async function profile(options) {
  const context = await browser.newContext(options);
  const [requests, complaints] = [[], []];
  context.setDefaultTimeout(30_000);
  context.on("request", (it) => requests.push({ url: it.url(), headers: it.headers() }));
  context.on("weberror", (it) => complaints.push(it.error().stack));
  context.on("console", (it) => it.type() === "error" && complaints.push(it.text()));
  context.on("dialog", (it) => (it.type() === "confirm" || complaints.push(it.message()), it.accept()));
  return Object.assign(context, { noted: () => ({ requests, complaints: complaints.splice(0) }) });
}

const objects = [{ profile }];
const isPlain = (value) => Object(value) !== value || [Object, Array].includes(value.constructor);

for await (const line of createInterface({ input: process.stdin })) {
  const { object, path, values } = JSON.parse(line, (_, it) => objects[it?.$object] ?? it);
  try {
    const owner = path.slice(0, -1).reduce((it, name) => it[name], objects[object]);
    const value = await owner[path.at(-1)](...values);
    console.log(JSON.stringify(isPlain(value) ? { value } : { object: objects.push(value) - 1 }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
await browser.close();
