"""wheel.py PREFIX VERSION OUTPUT: packs a tree and the Python SDK as a wheel, and prints its path.

The tree is the wheel's data, so it lands in the environment's own prefix. `tenon` is then the host itself, and no
Python starts before it.
"""

import base64
import csv
import hashlib
import io
import os
import platform
import sys
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

from elf import OLDEST_GLIBC

TAG = "py3-none-manylinux_{}_{}_{}".format(*OLDEST_GLIBC, platform.machine())
METADATA = """\
Metadata-Version: 2.4
Name: tenon
Version: {}
Summary: A plugin runtime for AI agents, with its SDK for Python
Requires-Python: >=3.10
License-File: copyright
"""


def files_below(folder: Path) -> Iterator[tuple[Path, Path]]:
    return ((file.relative_to(folder), file) for file in sorted(folder.rglob("*")) if file.is_file())


def contents(prefix: Path, version: str) -> Iterator[tuple[str, bytes, int]]:
    for name, file in files_below(prefix / "share/tenon/sdk/python/tenon"):
        yield f"tenon/{name}", file.read_bytes(), 0o644
    for name, file in files_below(prefix):
        place = f"scripts/{name.name}" if name.parts[0] == "bin" else f"data/{name}"
        yield f"tenon-{version}.data/{place}", file.read_bytes(), file.stat().st_mode & 0o777
    facts = f"tenon-{version}.dist-info"
    yield f"{facts}/licenses/copyright", (prefix / "share/doc/tenon/copyright").read_bytes(), 0o644
    yield f"{facts}/METADATA", METADATA.format(version).encode(), 0o644
    yield (
        f"{facts}/WHEEL",
        f"Wheel-Version: 1.0\nGenerator: tenon\nRoot-Is-Purelib: false\nTag: {TAG}\n".encode(),
        0o644,
    )


def pack(prefix: Path, version: str, output: Path) -> Path:
    wheel = output / f"tenon-{version}-{TAG}.whl"
    when = time.gmtime(int(os.environ["SOURCE_DATE_EPOCH"]))[:6]
    record = io.StringIO()
    rows = csv.writer(record, lineterminator="\n")
    with zipfile.ZipFile(wheel, "w") as archive:

        def add(name: str, content: bytes, mode: int) -> None:
            entry = zipfile.ZipInfo(name, when)
            entry.external_attr = (0o100000 | mode) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)

        for name, content, mode in contents(prefix, version):
            add(name, content, mode)
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            rows.writerow([name, f"sha256={digest}", len(content)])
        own = f"tenon-{version}.dist-info/RECORD"
        rows.writerow([own, "", ""])
        add(own, record.getvalue().encode(), 0o644)
    return wheel


if __name__ == "__main__":
    print(pack(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])))
