import { Module, TenonError, t } from "tenon";

const module = new Module();

// A verb and a tool at once. A schema from Zod, Valibot or ArkType serves as `input` too.
/** Greet someone */
module.action(
  "module-name hello",
  { input: { name: t.string("Who to greet") }, toolName: "module-name_hello", readOnly: true },
  ({ name }): string => {
    if (!name) throw new TenonError("validation", "the name is empty", "Say who to greet.");
    return `Hello, ${name}!`;
  },
);

// A section of AGENTS.md.
module.fragment("module-name", "Greet people with `tenon module-name hello`.");

// What an agent is told when it may not write such a path.
module.roHint(".agents/greetings/**", "Run `tenon module-name hello` instead.");
