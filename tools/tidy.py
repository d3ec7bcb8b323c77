"""tidy.py BUILD CACHE [PART...]: runs clang-tidy on each translation unit that has not passed as it is now.

A unit is a whole unity file, so shared headers are parsed once a target. PARTs narrow the run to the
units whose path holds one of them.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
TIDY = [
    "clang-tidy-19",
    "--quiet",
    f"--config-file={SOURCE / '.clang-tidy'}",
    f"--header-filter={SOURCE}/(sdk|runtime|plugins|tests)/",
    "--extra-arg=-Wno-unknown-warning-option",
]


def content_key(unit: dict[str, str], salt: bytes) -> str:
    """Covers the command and every file that the unit includes, wherever the checkout is."""
    words = shlex.split(unit["command"])
    output = words.index("-o")
    listing = subprocess.run(
        [*words[:output], *words[output + 2 :], "-M"], cwd=unit["directory"], capture_output=True, text=True
    )
    digest = hashlib.sha256(salt)
    here = str(SOURCE).encode()
    digest.update((unit["command"] + listing.stderr).encode().replace(here, b""))
    for name in shlex.split(listing.stdout.replace("\\\n", " "))[1:]:
        digest.update(Path(unit["directory"], name).read_bytes().replace(here, b""))
    return digest.hexdigest()


def main(build: Path, cache: Path, parts: list[str]) -> int:
    salt = subprocess.check_output([TIDY[0], "--version"]) + (SOURCE / ".clang-tidy").read_bytes()
    cache.mkdir(parents=True, exist_ok=True)

    def passes(unit: dict[str, str]) -> bool:
        mark = cache / content_key(unit, salt)
        if mark.exists():
            return True
        done = subprocess.run([*TIDY, "-p", str(build), unit["file"]], capture_output=True, text=True)
        if done.returncode == 0:
            mark.touch()
        else:
            print(done.stdout or done.stderr, flush=True)
        return done.returncode == 0

    units = json.loads((build / "compile_commands.json").read_text())
    units = [unit for unit in units if not parts or any(part in unit["file"] for part in parts)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(passes, units))
    print(f"clang-tidy: {results.count(True)} of {len(results)} translation units are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
