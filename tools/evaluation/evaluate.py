"""Has a model do small repairs, and reports the tasks solved, the tokens and the time."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TASKS: dict[str, Any] = tomllib.loads((HERE / "tasks.toml").read_text(encoding="utf-8"))
PASSED = "the hidden test passed"


@dataclass
class Score:
    task: str
    solved: bool
    status: str
    steps: int
    input: int
    output: int
    seconds: float
    cost: float | None


def last_report(tenon: Path, project: str, *words: str, stdin: str) -> dict[str, Any]:
    done = subprocess.run([tenon, "-C", project, "--json", *words], input=stdin, capture_output=True, text=True)
    lines = done.stdout.strip().split("\n")
    for text in (done.stdout, *reversed(lines)):
        try:
            report = json.loads(text)
        except ValueError:
            continue
        if "status" in report:
            return dict(report)
    sys.exit(f"tenon {words[0]} could not start: {(done.stderr or done.stdout).strip()}")


def passes(tenon: Path, project: str, test: str) -> bool:
    """The model's code runs in the sandbox, and the test is never in the project."""
    command = f"timeout 20 python3 -B - <<'END_OF_TEST'\n{test}\nprint('{PASSED}')\nEND_OF_TEST"
    call = ("tool", "call", "shell", "--input", "-", "--yes")
    report = last_report(tenon, project, *call, stdin=json.dumps({"command": command}))
    if report["status"] == 127:
        sys.exit(f"The hidden tests cannot run in the sandbox: {report['stderr'].strip()}")
    return report["status"] == 0 and PASSED in report["stdout"]


def attempt(name: str, options: argparse.Namespace) -> Score:
    task = TASKS[name]
    with tempfile.TemporaryDirectory(prefix="tenon-eval-") as project:
        for path, text in task["files"].items():
            Path(project, path).parent.mkdir(parents=True, exist_ok=True)
            Path(project, path).write_text(text, encoding="utf-8")
        limits = ("--max-steps", str(options.max_steps), "--max-seconds", str(options.max_seconds))
        began = time.monotonic()
        words = ("run", "-", "--model", options.model, "--mode", "auto", *limits)
        run = last_report(options.tenon, project, *words, stdin=f"Repair this project. {task['report']}")
        seconds = round(time.monotonic() - began, 2)
        if run["status"] == "failed" and run["steps"] == 0:
            sys.exit(f"The model gave no answer: {run.get('reason', '')}\n{run.get('hint', '')}")
        solved = passes(options.tenon, project, task["test"])
    usage = run["usage"]
    return Score(name, solved, run["status"], run["steps"], usage["input"], usage["output"], seconds, usage.get("cost"))


def summary(scores: list[Score]) -> str:
    costs = [it.cost for it in scores if it.cost is not None]
    return (
        f"{sum(it.solved for it in scores)} of {len(scores)} solved, {sum(it.input for it in scores):,} tokens in, "
        f"{sum(it.output for it in scores):,} out, {sum(it.seconds for it in scores):.0f} s"
        + (f", cost {sum(costs):.4f}" if costs else "")
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/eval", description=__doc__)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help=f"by default all: {', '.join(TASKS)}")
    parser.add_argument("--model", required=True, metavar="PROVIDER:ID")
    parser.add_argument("--tenon", type=Path, default=HERE.parents[1] / "build/bin/tenon", metavar="PROGRAM")
    parser.add_argument("--max-steps", type=int, default=20, metavar="N", help="for each task; 20 by default")
    parser.add_argument("--max-seconds", type=int, default=300, metavar="N", help="for each task; 300 by default")
    parser.add_argument("--json", action="store_true", help="print an object for each task, one a line")
    options = parser.parse_args()
    if unknown := [it for it in options.tasks if it not in TASKS]:
        parser.error(f"no task is named {unknown[0]}. The tasks are: {', '.join(TASKS)}")
    if not options.tenon.is_file():
        parser.error(f"{options.tenon} is missing. Run tools/build, or give --tenon")
    options.tenon = options.tenon.absolute()

    scores = []
    for name in options.tasks or TASKS:
        it = attempt(name, options)
        scores.append(it)
        row = (
            f"{name:10} {'solved' if it.solved else 'UNSOLVED':8} {it.status:9} {it.steps:3} steps "
            f"{it.input:9,} in {it.output:7,} out {it.seconds:7.1f} s"
        )
        print(json.dumps(asdict(it)) if options.json else row, flush=True)
    print(summary(scores), file=sys.stderr if options.json else sys.stdout)


if __name__ == "__main__":
    main()
