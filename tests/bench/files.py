"""grep and glob, beside ripgrep and just-bash."""

import json
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import TENON, Bench, Figure

JUST_BASH = "just-bash@3.6.0"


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


def install_just_bash() -> Path | None:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tenon-bench" / JUST_BASH
    program = cache / "node_modules/.bin/just-bash"
    if not program.exists():
        if shutil.which("npm") is None:
            print("Skipped just-bash: npm is not installed.", file=sys.stderr)
            return None
        cache.mkdir(parents=True, exist_ok=True)
        options = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        subprocess.run(["npm", "install", "--prefix", str(cache), *options, JUST_BASH], check=True, stdout=sys.stderr)
    return program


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

    if just_bash := install_just_bash():
        small = bench.folder / "small"
        make_tree(small, 2000)
        peer: list[str | Path] = [just_bash, "-c", f"grep -rnE '{rare}' ."]
        assert len(bench.run(peer, cwd=small).splitlines()) == 4
        base, ours = bench.medians(peer, tool("grep", rare), runs=10, cwd=small)
        yield Figure("`grep`, 2,000 files", ours, "just-bash's `grep -r`", base, None)
