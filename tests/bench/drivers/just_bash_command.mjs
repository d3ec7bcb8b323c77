// just_bash_command.mjs COUNT: prints the seconds that one turn of a loop with a custom command takes in just-bash.
import { Bash, defineCommand } from "just-bash";

const count = Number(process.argv[2]);
const hello = defineCommand("hello", async ([name]) => ({ stdout: `Hello, ${name}!\n`, stderr: "", exitCode: 0 }));
const bash = new Bash({ customCommands: [hello] });
const script = `for ((i = 0; i < ${count}; i++)); do hello Ada; done`;

// The first rounds are for the compiler.
let seconds = 0;
for (let round = 0; round < 4; round++) {
  const began = performance.now();
  const { stdout } = await bash.exec(script);
  seconds = (performance.now() - began) / 1000;
  if (stdout !== "Hello, Ada!\n".repeat(count)) throw new Error("just-bash gave a wrong answer");
}
console.log(seconds / count);
