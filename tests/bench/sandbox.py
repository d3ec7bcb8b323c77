"""Starting a sandbox, a further command in a live one, and a verb from inside."""

import json
import os
import pty
import shlex
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from measure import BUILD, HERE, TENON, Bench, Command, Figure, find_bun, install_peers

BARE = "bubblewrap with bash"
SH: Command = [TENON, "sh", "-c", "true"]
Trial = Callable[[], float]


def make_repository(bench: Bench, name: str, folders: int, files_each: int) -> Path:
    root = bench.folder / name
    for number in range(folders):
        folder = root / f"part{number // 50}" / f"folder{number}"
        folder.mkdir(parents=True)
        for file in range(files_each):
            (folder / f"file{file}.c").touch()
    time.sleep(1)  # Git reads again each file that is as new as its index.
    git = ["git", "-c", "user.name=B", "-c", "user.email=b@example.com", "-c", "gc.auto=0"]
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "First"]):
        bench.run([*git, *words], cwd=root)
    return root


def bare_bubblewrap(root: Path) -> Command:
    options = ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    return ["bwrap", *options, "--bind", str(root), str(root), "bash", "-c", "true"]


@contextmanager
def typing_into(bench: Bench, command: Command, root: Path, line: bytes) -> Iterator[Trial]:
    """A trial is the time from typing `line` to reading the x that it prints."""
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    with subprocess.Popen(
        command, cwd=root, env=bench.env, stdin=theirs, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as process:

        def trial() -> float:
            assert process.stdout is not None
            began = time.perf_counter()
            os.write(ours, line + b"\n")
            if process.stdout.readline() != b"x\n":
                raise RuntimeError("the shell gave a wrong answer")
            return time.perf_counter() - began

        try:
            yield trial
        finally:
            os.write(ours, b"exit\n")
    os.close(ours)
    os.close(theirs)


def time_after_output(bench: Bench, root: Path) -> float:
    """From the last output of `tenon sh` to its end."""
    command: Command = [TENON, "sh", "-c", "echo x"]
    with subprocess.Popen(
        command, cwd=root, env=bench.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
    ) as process:
        assert process.stdout is not None
        process.stdout.readline()
        began = time.perf_counter()
    return time.perf_counter() - began


def medians_in_turn(trials: list[Trial], rounds: int) -> list[float]:
    times = [[trial() for trial in trials] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def verb_from_inside(bench: Bench, root: Path) -> Figure:
    words = ["hyperfine", "-N", "--style=none", "--warmup=20", "--runs=200", "--export-json=/tmp/times.json"]
    line = shlex.join([*words, "/bin/true", "tenon project profile"])
    script = f"for _ in 1 2 3 4 5; do {line} 2>/dev/null && tr -d '\\n' </tmp/times.json && echo; done"
    rounds = [json.loads(report)["results"] for report in bench.run([TENON, "sh", "-c", script], cwd=root).splitlines()]
    base, ours = (statistics.median(t for results in rounds for t in results[i]["times"]) for i in (0, 1))
    return Figure("`tenon project profile` in the sandbox", ours, "`/bin/true` there", base, 2)


def verb_in_a_loop(bench: Bench, root: Path) -> Figure:
    count = 2000
    peer = shutil.copy(HERE / "drivers/just_bash_command.mjs", install_peers("shell") / "shell")
    loop = f"for ((i = 0; i < {count}; i++)); do tenon benchMMMM hello Ada; done >/tmp/said"
    script = f"{loop}; began=$EPOCHREALTIME; {loop}; echo $began $EPOCHREALTIME; grep -c 'Hello, Ada!' /tmp/said"

    def ours() -> float:
        env = {"TENON_MODULE_PATH": str(BUILD / "bench/modules"), "LC_ALL": "C"}
        began, ended, said = map(float, bench.run([TENON, "sh", "-c", script], cwd=root, env=env).split())
        assert said == count
        return (ended - began) / count

    bun = find_bun()
    base, own = medians_in_turn([lambda: float(bench.run([bun, "--no-install", peer, str(count)])), ours], 5)
    return Figure("A verb in a loop of the sandbox's bash", own, "a custom command in just-bash on Bun", base, 1)


def run(bench: Bench) -> Iterator[Figure]:
    small = make_repository(bench, "small", 5, 10)
    large = make_repository(bench, "large", 4000, 25)

    base, ours = bench.medians(bare_bubblewrap(small), SH, runs=300, cwd=small)
    yield Figure("`sh -c true`, 50 files", ours, BARE, base, 2)
    base, status, ours = bench.medians(bare_bubblewrap(large), ["git", "status"], SH, runs=30, cwd=large)
    yield Figure("`sh -c true`, 100,000 files", ours, f"twice {BARE}, plus `git status`", 2 * base + status, 1)

    shells: list[tuple[Command, Path]] = [(["bash", "-c", 'while read -r line; do eval "$line"; done'], small)]
    shells += [([TENON, "sh"], small), ([TENON, "sh"], large)]
    for what, line in (("A further command", b"echo x"), ("A command that changes the shell", b"v=x; echo $v")):
        with ExitStack() as stack:
            trials = [stack.enter_context(typing_into(bench, *shell, line)) for shell in shells]
            base, few, many = medians_in_turn(trials, 400)
        yield Figure(f"{what}, in a live shell with 50 files", few, "bare bash, plus 1 ms", base + 1e-3, 1)
        yield Figure("The same, 100,000 files", many, "with 50 files", few, 1.2)

    few, many = medians_in_turn([lambda: time_after_output(bench, small), lambda: time_after_output(bench, large)], 30)
    yield Figure("From the last output of `sh -c` to its end, 100,000 files", many, "with 50 files", few, None)
    yield verb_from_inside(bench, small)
    yield verb_in_a_loop(bench, small)
