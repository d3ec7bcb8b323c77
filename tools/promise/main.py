"""Compares a build with the committed report of what Tenon promises, or writes that report."""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from compare import breaks
from gather import SOURCE, gather
from schemas import shown
from steps import advice, without_a_step

REPORT = SOURCE / "tests/sdk/promises.json"


def laid_out(value: Any, indent: str = "") -> str:
    """JSON with what is short on one line, so that a diff shows one fact a line. A C++ name always has one line."""
    flat = shown(value)
    if len(flat) <= 120 or not isinstance(value, (dict, list)):
        return flat
    inner = indent + " "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + laid_out(item, inner) for item in value) + f"\n{indent}]"
    parts = {key: shown(it) if key.startswith("c++ ") else laid_out(it, inner) for key, it in value.items()}
    lines = (f"{inner}{shown(key)}: {parts[key]}" for key in sorted(parts))
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/promises", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("--report", type=Path, default=REPORT, help="another report, such as a release's")
    parser.add_argument("--update", action="store_true", help="record the additions, and the breaks that have a step")
    options = parser.parse_args()

    promised = json.loads(options.report.read_text())
    offered = gather(options.build.resolve())
    broken = breaks(promised, offered)
    if unexcused := without_a_step(broken, (SOURCE / "MIGRATION.md").read_text()):
        print(advice(unexcused))
        return 1
    for line in broken:
        print(f"Has an upgrade step: {line}")
    if options.update:
        options.report.write_text(laid_out(offered) + "\n")
        print(f"Wrote {options.report}.")
    elif changed := [label for label in {*promised, *offered} if promised.get(label) != offered.get(label)]:
        print(f"No break lacks a step. Record these changes with --update: {', '.join(sorted(changed))}.")
    else:
        print("Every promise is kept.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
