"""Installs programs from conda-forge into the cache."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

ROOT = os.geteuid() == 0


def programs(name: str, *packages: str) -> Path:
    """The folder of the packages' programs, installed if they are missing."""
    # A server may refuse to run as root, and no other user can enter root's home.
    cache = Path("/var/cache" if ROOT else os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = cache / "tenon-development/interop" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with (folder.parent / f".{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        stamp = folder / "installed.txt"
        if not stamp.exists() or stamp.read_text() != " ".join(packages):
            shutil.rmtree(folder, ignore_errors=True)
            create = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix", str(folder)]
            subprocess.run([*create, *packages], check=True, stdout=subprocess.DEVNULL)
            stamp.write_text(" ".join(packages))
    return folder / "bin"
