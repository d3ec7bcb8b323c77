"""grep and glob, beside ripgrep and just-bash."""

import json
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import TENON, Bench, Figure, install_peers


def make_tree(folder: Path, count: int) -> None:
    """Files of 4 KiB, 100 to a folder. One in 500 holds the needle."""
    dice = random.Random(1)
    words = [f"word{number}" for number in range(500)]
    texts = ["".join(" ".join(dice.choices(words, k=8)) + "\n" for _ in range(64)) for _ in range(50)]
    for number in range(count):
        file = folder / f"part{number // 2000}/unit{number // 100}/file{number}.{'c' if number % 2 else 'h'}"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(dice.choice(texts) + ("int needle_7;\n" if number % 500 == 0 else ""))
    subprocess.run(["git", "init", "-q", folder], check=True)


def tool(name: str, pattern: str) -> list[str | Path]:
    return [TENON, "--json", "tool", "call", name, "--input", json.dumps({"pattern": pattern})]


def run(bench: Bench) -> Iterator[Figure]:
    rare = "needle_[0-9]+"
    large = bench.folder / "large"
    make_tree(large, 20_000)
    assert len(json.loads(bench.run(tool("grep", rare), cwd=large))["matches"]) == 40
    for what, command, baseline in (
        ("`grep`, 40 matches in 20,000 files", tool("grep", rare), ["rg", "-n", rare, "."]),
        ("`grep`, matches in most of 20,000 files", tool("grep", "word12 "), ["rg", "-n", "word12 ", "."]),
        ("`glob`, half of 20,000 files", tool("glob", "*.c"), ["rg", "--files", "-g", "*.c"]),
    ):
        base, ours = bench.medians(baseline, command, runs=30, cwd=large)
        yield Figure(what, ours, "ripgrep", base, 1.5 if "grep" in what else None)

    peers = install_peers("shell")
    small = bench.folder / "small"
    make_tree(small, 2000)
    peer: list[str | Path] = [
        peers / "node/bin/node",
        peers / "shell/node_modules/.bin/just-bash",
        "-c",
        f"grep -rnE '{rare}' .",
    ]
    assert len(bench.run(peer, cwd=small).splitlines()) == 4
    base, ours = bench.medians(peer, tool("grep", rare), runs=10, cwd=small)
    yield Figure("`grep`, 2,000 files", ours, "just-bash's `grep -r`", base, None)
