"""Runs the suites beside this file and prints their figures as a Markdown table.

A suite is a module with `def run(bench: Bench) -> Iterator[Figure]`.
"""

import importlib
import json
import os
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
BUILD = Path(os.environ.get("TENON_BUILD", SOURCE / "build")).resolve()
TENON = BUILD / "bin/tenon"

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Figure:
    """The target is the highest ratio that passes, or None for one only shown."""

    what: str
    time: float
    baseline_name: str
    baseline: float
    target: float | None
    unit: str = "seconds"

    @property
    def missed(self) -> bool:
        return self.target is not None and self.time > self.target * self.baseline

    def row(self) -> str:
        target = "" if self.target is None else f"{self.target:.3g}x" + (", **missed**" if self.missed else "")
        cells = (self.what, shown(self.time, self.unit), self.baseline_name, shown(self.baseline, self.unit))
        return f"| {' | '.join(cells)} | {self.time / self.baseline:.2f}x | {target} |"


def shown(value: float, unit: str) -> str:
    if unit == "count":
        return f"{value:.0f}"
    if unit == "bytes":
        return f"{value / 2**20:.1f} MiB"
    return f"{value * 1e3:.2f} ms" if value >= 1e-4 else f"{value * 1e6:.2f} µs"


def peak_bytes(pid: int) -> float:
    return 1024 * float(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])


def install_peers(*sets: str) -> Path:
    """The folder of tools/interop/install, with these sets."""
    return Path(subprocess.check_output([SOURCE / "tools/interop/install", *sets], text=True).strip())


def find_bun() -> Path:
    machine = os.uname().machine.replace("x86_64", "x64")
    return install_peers("loop") / f"loop/node_modules/@oven/bun-linux-{machine}/bin/bun"


class Bench:
    """A scratch folder, and an environment in which Tenon keeps everything there."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env = {k: v for k, v in os.environ.items() if not k.startswith("TENON_")}
        self.env.update(TENON_HOME=str(folder / "home"), DO_NOT_TRACK="1")

    def run(self, command: Command, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> str:
        return subprocess.check_output(command, cwd=cwd or self.folder, env={**self.env, **(env or {})}, text=True)

    def medians(
        self, *commands: Command, runs: int = 100, cwd: Path | None = None, env: Mapping[str, str] | None = None
    ) -> list[float]:
        """Each command's median time. They take turns in five rounds, so that a slow spell hits all alike."""
        report = self.folder / "hyperfine.json"
        lines = [shlex.join(map(str, command)) for command in commands]
        options = ["-N", "--style=none", "--warmup=2", f"--runs={max(2, runs // 5)}", f"--export-json={report}"]
        times: list[list[float]] = [[] for _ in commands]
        for _ in range(5):
            environment = {**self.env, **(env or {})}
            done = subprocess.run(
                ["hyperfine", *options, *lines], cwd=cwd or self.folder, env=environment, capture_output=True, text=True
            )
            if done.returncode != 0:
                raise RuntimeError(done.stderr)
            for kept, result in zip(times, json.loads(report.read_text())["results"], strict=True):
                kept.extend(result["times"])
        return [statistics.median(kept) for kept in times]


def main(names: list[str]) -> int:
    suites = sorted(file.stem for file in HERE.glob("*.py") if file.stem != "measure")
    if unknown := set(names) - set(suites):
        print(f"No suite is named {', '.join(unknown)}. The suites are: {', '.join(suites)}.", file=sys.stderr)
        return 2
    print("| What | Tenon | Beside | That | Ratio | Target |\n|---|---|---|---|---|---|")
    missed = False
    for name in names or suites:
        with tempfile.TemporaryDirectory(prefix="tenon-bench-") as folder:
            for figure in importlib.import_module(name).run(Bench(Path(folder).resolve())):
                print(figure.row(), flush=True)
                missed = missed or figure.missed
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
