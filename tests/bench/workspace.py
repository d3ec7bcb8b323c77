"""That the cost follows the change and not the tree, and what the gate adds to a build and to an install."""

import json
import os
import shlex
import shutil
import subprocess
import tarfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measure import TENON, Bench, Command, Figure, install_peers
from sandbox import make_repository, medians_in_turn

SMALL = "a small repository"
HIDING = '{"workspace": {"hidden": [".env"]}}'
IDENTITY = {f"GIT_{who}_{what}": "b@example.com" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def script_with(bench: Bench, name: str, tool: str, **arguments: str) -> str:
    """A model that makes one call."""
    file = bench.folder / f"{name}.json"
    file.write_text(json.dumps([{"calls": [{"name": tool, "input": arguments}]}, {"text": "Done."}]))
    return f"script:{file}"


def make_trees(bench: Bench) -> dict[str, Path]:
    trees = {
        SMALL: make_repository(bench, "small", 5, 10),
        "100,000 tracked files": make_repository(bench, "tracked", 4000, 25),
        "60,000 ignored files": make_repository(bench, "ignored", 5, 10),
        "1 GB of untracked data": make_repository(bench, "data", 5, 10),
    }
    for number in range(6000):
        folder = bench.folder / f"ignored/node_modules/package{number // 6}/lib{number % 6}"
        folder.mkdir(parents=True)
        for file in range(10):
            (folder / f"file{file}.js").touch()
    (bench.folder / "data/data").mkdir()
    for number in range(20):
        (bench.folder / f"data/data/{number}.bin").write_bytes(os.urandom(1 << 20) * 50)
    for root in trees.values():
        (root / ".git/info/exclude").write_text("node_modules\n")
    os.sync()
    return trees


def by_tree(bench: Bench) -> Iterator[Figure]:
    trees = make_trees(bench)
    hiding = bench.folder / "hiding.json"
    hiding.write_text(HIDING)
    file = "part0/folder0/file0.c"

    def tool(name: str, **arguments: object) -> Command:
        return ["--yes", "tool", "call", name, "--input", json.dumps(arguments)]

    def run_of(model: str) -> Command:
        return ["--yes", "run", "Write.", "--model", model]

    # Each with the git commands that do the same work.
    tasks: dict[str, tuple[Command, list[str]]] = {
        "A run with one write": (run_of(script_with(bench, "tool", "write_file", path="new", content="x")), []),
        "A run whose command writes": (run_of(script_with(bench, "shell", "shell", command="date +%N > new")), []),
        "`sh -c true`": (["sh", "-c", "true"], []),
        "`sh -c true` with a hidden rule": (["--config", hiding, "sh", "-c", "true"], []),
        "`read_file` with a hidden rule": (["--config", hiding, *tool("read_file", path=file)], []),
        "`git_status`": (tool("git_status"), ["status"]),
        "`git_diff`": (tool("git_diff"), ["diff"]),
        "`git_log`": (tool("git_log"), ["log"]),
        "`git_show`": (tool("git_show"), ["show"]),
        "`git_branch`": (tool("git_branch"), ["branch"]),
        "`git_add`": (tool("git_add", paths=[file]), [f"add {file}", "status", "diff --cached"]),
        "`git_commit`": (tool("git_commit", message="Next"), ["diff --cached", "commit -qm Next"]),
    }

    def timed(root: Path, command: Command, staged: bool) -> float:
        (root / file).write_text(str(time.time()))
        if staged:
            bench.run(["git", "add", file], cwd=root)
        began = time.perf_counter()
        env = {
            **bench.env,
            **IDENTITY,
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": "gc.auto",
            "GIT_CONFIG_VALUE_0": "0",
        }
        subprocess.run(command, cwd=root, env=env, check=True, stdin=subprocess.DEVNULL, capture_output=True)
        return time.perf_counter() - began

    for root in trees.values():
        timed(root, ["git", "commit", "-qm", "Second"], True)
    for what, (words, gits) in tasks.items():
        commands: list[Command] = [[TENON, *words], *(["git", *line.split()] for line in gits)]
        trials = [(root, command) for root in trees.values() for command in commands]
        times = medians_in_turn([partial(timed, *trial, "commit" in what) for trial in trials], 15 if gits else 41)
        each = [times[start : start + len(commands)] for start in range(0, len(times), len(commands))]
        # Git's own time is what it takes beyond that in the small repository.
        own = {name: ours - (sum(rest) - sum(each[0][1:])) for name, (ours, *rest) in zip(trees, each, strict=True)}
        worst = max(list(trees)[1:], key=lambda name: own[name])
        yield Figure(f"{what}, at worst beside {worst}", own[worst], SMALL, own[SMALL], 1.5)


def in_a_run(bench: Bench, what: str, root: Path, line: str, output: str, target: float) -> Iterator[Figure]:
    """A whole run whose one command is `line`, which makes the folder `output`."""
    hiding = bench.folder / "hiding.json"
    hiding.write_text(HIDING)
    run: Command = [
        "--yes",
        "run",
        "Build.",
        "--no-validate",
        "--model",
        script_with(bench, root.name, "shell", command=line),
    ]
    env = {**bench.env, "PATH": f"{install_peers() / 'node/bin'}:{os.environ['PATH']}"}

    def timed(command: Command) -> float:
        shutil.rmtree(root / output, ignore_errors=True)
        os.sync()
        began = time.perf_counter()
        subprocess.run(command, cwd=root, env=env, check=True, stdin=subprocess.DEVNULL, capture_output=True)
        took = time.perf_counter() - began
        (root / output / "done").unlink()
        return took

    commands: list[Command] = [["bash", "-c", line], [TENON, *run], [TENON, "--config", hiding, *run]]
    bare, plain, hidden = medians_in_turn([partial(timed, command) for command in commands], 11)
    yield Figure(f"{what}, in a run", plain, "bare", bare, target)
    yield Figure("The same with a hidden rule", hidden, "bare", bare, target)


def build(bench: Bench) -> Iterator[Figure]:
    root = Path(shutil.copytree("/usr/src/googletest", bench.folder / "googletest"))
    line = "cmake -B build -DBUILD_GMOCK=OFF && cmake --build build -j2 && touch build/done"
    yield from in_a_run(bench, "Configuring and building GoogleTest", root, line, "build", 1.15)


def install(bench: Bench) -> Iterator[Figure]:
    root, package = bench.folder / "app", bench.folder / "package"
    (root / "packs").mkdir(parents=True)
    for number in range(99):
        file = package / f"lib{number % 9}/file{number}.js"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"exports.value = '{os.urandom(1500).hex()}';\n")
    names = [f"package{number}" for number in range(300)]
    for name in names:
        (package / "package.json").write_text(json.dumps({"name": name, "version": "1.0.0"}))
        with tarfile.open(root / f"packs/{name}.tgz", "w:gz") as pack:
            for file in sorted(it for it in package.rglob("*") if it.is_file()):
                pack.add(file, str(file.relative_to(bench.folder)))
    (root / "package.json").write_text(json.dumps({"dependencies": {it: f"file:packs/{it}.tgz" for it in names}}))
    (root / ".gitignore").write_text("cache\n")
    line = shlex.join(["npm", "install", "--offline", "--no-audit", "--no-fund", "--cache", "cache"])
    yield from in_a_run(
        bench, "`npm install` of 30,000 files", root, f"{line} && touch node_modules/done", "node_modules", 1.5
    )


def run(bench: Bench) -> Iterator[Figure]:
    yield from by_tree(bench)
    yield from build(bench)
    yield from install(bench)
