"""Each path at its usual size and at ten times that. None may grow faster than its job."""

import json
from collections.abc import Iterator

from host import install_copies
from measure import TENON, Bench, Command, Figure
from sandbox import make_repository

TIMES_TEN = 10


def by_modules(bench: Bench) -> Iterator[Figure]:
    """Each module has a verb, a tool and a section of AGENTS.md."""
    for count in (100, 1000):
        install_copies(bench.folder / f"modules{count}", count)
    for words in (["--help"], ["agents-md"], ["--json", "tool", "list"], ["module", "boot"]):
        few, many = bench.medians(
            *(["env", f"TENON_MODULE_PATH=modules{count}", str(TENON), *words] for count in (100, 1000)), runs=15
        )
        yield Figure(f"`{' '.join(words)}`, 1,000 more modules and tools", many, "with 100", few, TIMES_TEN)


def by_files(bench: Bench) -> Iterator[Figure]:
    roots = [make_repository(bench, f"files{folders}", folders, 25) for folders in (200, 2000)]
    for name, value in (("write_file", {"path": "new.txt", "content": "x"}), ("glob", {"pattern": "**/file1.c"})):
        few, many = bench.medians(
            *([str(TENON), "-C", str(root), "tool", "call", name, "--input", json.dumps(value)] for root in roots),
            runs=15,
        )
        yield Figure(f"`{name}`, 50,000 files", many, "with 5,000", few, TIMES_TEN)


def by_journal(bench: Bench) -> Iterator[Figure]:
    """A script plays the model."""
    commands: dict[str, list[Command]] = {"list": [], "show": [], "export": []}
    for steps in (100, 1000):
        folder = bench.folder / f"steps{steps}"
        folder.mkdir()
        turns: list[object] = [
            {"calls": [{"name": "calculator", "input": {"expression": f"{n} + 1"}}]} for n in range(steps)
        ]
        (folder / "script.json").write_text(json.dumps([*turns, {"text": "Done."}]))
        tenon: Command = ["env", f"TENON_HOME={folder}.home", TENON, "-C", folder]
        events = bench.run([*tenon, "--json", "run", "Add.", "--model", "script:script.json", "--max-steps", "2000"])
        run_id = json.loads(events.splitlines()[0])["runId"]
        for verb, listed in commands.items():
            listed.append([*tenon, "history", verb, *([] if verb == "list" else [run_id])])
    for verb, listed in commands.items():
        few, many = bench.medians(*listed, runs=15)
        yield Figure(f"`history {verb}`, a journal of 1,000 steps", many, "of 100", few, TIMES_TEN)


def run(bench: Bench) -> Iterator[Figure]:
    yield from by_modules(bench)
    yield from by_files(bench)
    yield from by_journal(bench)
