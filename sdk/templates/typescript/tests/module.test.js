import assert from "node:assert/strict";
import test from "node:test";
import { Host } from "tenon/testing";

const host = new Host();

test("the verb and the tool greet by name", () => {
  assert.equal(host.run(["module-name", "hello", "Ada"]), "Hello, Ada!");
  assert.equal(host.tool("module-name_hello", { name: "Zoë" }), "Hello, Zoë!");
});

test("an empty name is refused", () => {
  assert.throws(() => host.tool("module-name_hello", { name: "" }), { code: "validation" });
});
