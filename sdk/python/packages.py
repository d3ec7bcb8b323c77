"""Has pip lock or install a module's dependencies, in the current folder. Only wheels are taken, so none of a
package's code runs.

    lock REQUIREMENT...   writes requirements.lock
    install               installs requirements.lock into packages/
"""

import ast
import importlib.util
import json
import re
import subprocess
import sys
import urllib.request
from pathlib import Path

LOCK = Path("requirements.lock")
SAFELY = ("--only-binary=:all:", "--no-cache-dir", "--ignore-installed", "--quiet", "--retries=1", "--target=packages")


def pip(*arguments: str) -> str:
    command = [sys.executable, "-I", "-m", "pip", "--disable-pip-version-check", "--no-input", *arguments]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    if ran.returncode != 0:
        sys.exit("\n".join(line for line in ran.stderr.splitlines() if not line.startswith("WARNING")))
    return ran.stdout


def indexes() -> list[str]:
    """As pip lists its settings, those of the environment come first."""
    settings: dict[str, str] = {}
    for key, value in re.findall(r"^\S+\.([\w-]+)=(.*)$", pip("config", "list"), re.MULTILINE):
        settings.setdefault(key, ast.literal_eval(value))
    return [settings.get("index-url", "https://pypi.org/simple"), *settings.get("extra-index-url", "").split()]


def hashes_of(name: str, version: str, index: str) -> list[str]:
    """Of that version's wheels for Linux, so that the lock serves other processors and versions of Python too."""
    try:
        with urllib.request.urlopen(f"{index.rstrip('/')}/{name}/", timeout=60) as page:
            links = re.findall(
                r"-([^-/]+)(?:-\d[^-/]*)?-[^-/]+-[^-/]+-([^-/]+)\.whl#sha256=(\w+)", page.read().decode()
            )
    except OSError:  # It has only some of the packages.
        return []
    wanted = version.replace("+", "%2B")
    return [sha for own, system, sha in links if own in (version, wanted) and re.search("linux|^any$", system)]


def lock(requirements: list[str]) -> None:
    pip("install", "--dry-run", "--report=report.json", *SAFELY, "--", *requirements)
    known = indexes()
    lines = []
    for package in json.loads(Path("report.json").read_text(encoding="utf-8"))["install"]:
        name, version = re.sub(r"[-_.]+", "-", package["metadata"]["name"]).lower(), package["metadata"]["version"]
        hashes = {sha for index in known for sha in hashes_of(name, version, index)}
        hashes.update(re.findall(r"^sha256=(\w+)", package["download_info"]["archive_info"].get("hash", "")))
        if not hashes:
            sys.exit(f"the registry gives no SHA-256 for {name} {version}")
        lines.append(" ".join([f"{name}=={version}", *(f"--hash=sha256:{sha}" for sha in sorted(hashes))]))
    LOCK.write_text("".join(f"{line}\n" for line in sorted(lines)))


def main(verb: str, *requirements: str) -> None:
    if importlib.util.find_spec("pip") is None:
        sys.exit(f"{sys.executable} has no pip. On Debian, `apt install python3-pip` adds it.")
    Path("packages").mkdir()
    if verb == "lock":
        lock(list(requirements))
    else:
        pip("install", "--require-hashes", *SAFELY, f"--requirement={LOCK}")


if __name__ == "__main__":
    main(*sys.argv[1:])
