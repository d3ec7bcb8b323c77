"""tidy.py BUILD CACHE [--all | PART...]: runs clang-tidy on what has changed.

A unit is a whole unity file, so shared headers are parsed once a target. Each file that has not passed as it is now
gets checked in one unit that includes it. What is unchanged since the commit $TENON_LINT_BASE counts as passed.
With an empty cache, that is by default the commit before the last.

A header's change can also bring a finding in a file that uses it. So --all checks each unit in which anything has
changed, and PARTs do that for the units whose path holds one of them.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
TIDY = [
    "clang-tidy-19",
    "--quiet",
    f"--config-file={SOURCE / '.clang-tidy'}",
    f"--header-filter={SOURCE}/(sdk|runtime|plugins|tests)/",
    "--extra-arg=-Wno-unknown-warning-option",
]


@dataclass
class Unit:
    file: str
    key: str
    """Covers the command and every file that the unit includes, wherever the checkout is."""
    sources: set[Path]
    """Those of them that are the project's."""


@cache
def salt() -> bytes:
    return subprocess.check_output([TIDY[0], "--version"]) + (SOURCE / ".clang-tidy").read_bytes()


def file_key(file: Path) -> str:
    return hashlib.sha256(salt() + file.read_bytes()).hexdigest()


def read_unit(entry: dict[str, str], build: Path) -> Unit:
    words = shlex.split(entry["command"])
    output = words.index("-o")
    listing = subprocess.run(
        [*words[:output], *words[output + 2 :], "-M"], cwd=entry["directory"], capture_output=True, text=True
    )
    names = listing.stdout.replace("\\\n", " ")
    files = [Path(entry["directory"], name) for name in (shlex.split(names) if "\\" in names else names.split())[1:]]
    digest = hashlib.sha256(salt())
    here = str(SOURCE).encode()
    digest.update((entry["command"] + listing.stderr).encode().replace(here, b""))
    for file in files:
        digest.update(file.read_bytes().replace(here, b""))
    own = {file.resolve() for file in files if file.is_relative_to(SOURCE) and not file.is_relative_to(build)}
    return Unit(entry["file"], digest.hexdigest(), own)


def unchanged_files() -> set[Path]:
    """None, where git cannot tell or the checks themselves have changed."""

    def git(*words: str) -> set[Path] | None:
        done = subprocess.run(["git", "-C", SOURCE, *words], capture_output=True, text=True)
        return {SOURCE / name for name in done.stdout.split("\0") if name} if done.returncode == 0 else None

    tracked = git("ls-files", "-z")
    but_moves = "--find-renames=100%", "--diff-filter=r"
    changed = git("diff", "--name-only", "-z", *but_moves, os.environ.get("TENON_LINT_BASE", "HEAD~1"), "--")
    return set() if tracked is None or changed is None or SOURCE / ".clang-tidy" in changed else tracked - changed


def covering(units: list[Unit], files: set[Path]) -> list[Unit]:
    """Few units that include all of `files`, and each that cannot even be preprocessed."""
    chosen = [unit for unit in units if not unit.sources]
    while files:
        chosen.append(max(units, key=lambda unit: (len(unit.sources & files), -len(unit.sources))))
        files = files - chosen[-1].sources
    return chosen


def main(build: Path, marks: Path, words: list[str]) -> int:
    def passes(unit: Unit) -> bool:
        # Taken first, so that a file that is edited meanwhile does not count as checked.
        keys = [unit.key, *map(file_key, unit.sources)]
        if not (marks / unit.key).exists():
            done = subprocess.run([*TIDY, "-p", str(build), unit.file], capture_output=True, text=True)
            if done.returncode != 0:
                print(done.stdout or done.stderr, flush=True)
                return False
        for key in keys:
            (marks / key).touch()
        return True

    entries = json.loads((build / "compile_commands.json").read_text())
    parts = [word for word in words if word != "--all"]
    entries = [entry for entry in entries if not parts or any(part in entry["file"] for part in parts)]
    marks.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        units = list(pool.map(lambda entry: read_unit(entry, build), entries))
        sources = {file for unit in units for file in unit.sources}
        if not words:
            if "TENON_LINT_BASE" in os.environ or not any(marks.iterdir()):
                for file in sources & unchanged_files():
                    (marks / file_key(file)).touch()
            sources -= {file for unit in units if (marks / unit.key).exists() for file in unit.sources}
            units = covering(units, {file for file in sources if not (marks / file_key(file)).exists()})
        results = list(pool.map(passes, units))
    print(f"clang-tidy: {results.count(True)} of {len(results)} translation units are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]), sys.argv[3:]))
