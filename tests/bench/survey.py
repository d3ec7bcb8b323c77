"""Verbs and tools on large inputs, each beside the plain program that does the same work.

The aim is twice that program's time, plus one sandbox's start. A tool is timed through the command line, MCP and HTTP,
and the worst counts. Each also runs at a tenth of the size, to see how its time and memory grow. TENON_SURVEY picks
those whose name holds that text.
"""

import json
import os
import random
import shlex
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from mcp import line, started
from measure import TENON, Bench, Figure
from sandbox import bare_bubblewrap
from server import serving

ROUNDS = 3
COMMIT = "git add -A && git commit -qm Next"


@dataclass
class Work:
    """Commands are for bash, in the project. `ours` is a command, or a tool's name and input."""

    ours: str | tuple[str, object]
    peer: str
    before: str = ""
    """It runs before each turn of either, and is not timed."""
    settings: dict[str, object] = field(default_factory=dict)


def text_of(size: int) -> str:
    dice = random.Random(size)
    words = ["".join(dice.choices("abcdefghijklmnopqrstuvwxyzé", k=dice.randint(2, 9))) for _ in range(2000)]
    lines = [" ".join(dice.choices(words, k=7)) for _ in range(5000)]
    return "\n".join(dice.choices(lines, k=size // 46)) + "\n"


def files(folder: Path, count: int, each_folder: int = 20) -> list[Path]:
    made = [folder / f"part{it // each_folder}/file{it}.txt" for it in range(count)]
    for file in made:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"first\n{file.name}\nlast\n")
    return made


def shell(project: Path, command: str) -> None:
    subprocess.run(["bash", "-ec", command], cwd=project, check=True, stdout=subprocess.DEVNULL)


def history(project: Path, commits: int) -> None:
    files(project, 200)
    heading = "commit refs/heads/main\ncommitter B <b@example.com> 0 +0000\ndata 5\nNext\n"
    stream = "".join(f"{heading}M 644 inline old{it % 50}.c\ndata 9\n{it:08}\n\n" for it in range(commits))
    subprocess.run(["git", "fast-import", "--quiet"], cwd=project, input=stream, text=True, check=True)
    shell(project, f"git reset -q --hard; {COMMIT}")


def patching(project: Path, count: int) -> Work:
    for file in files(project, count, 1):
        (file.parent / "package.json").write_text("{}")
    shell(project, f"{COMMIT}; sed -i s/last/end/ */*.txt; git diff > ../patch")
    patch = (project.parent / "patch").read_text()
    return Work(("apply_patch", {"patch": patch}), "git apply ../patch", "git checkout -q .")


def moving(project: Path, count: int) -> Work:
    files(project / "a", count)
    return Work(("move_file", {"from": "a", "to": "b"}), "mv a b", "test -e a || mv b a")


def deleting(project: Path, count: int) -> Work:
    files(project.parent / "a", count)
    return Work(("delete_file", {"path": "a", "recursive": True}), "rm -r a", "cp -r ../a .")


def editing(project: Path, size: int) -> Work:
    (project.parent / "a.txt").write_text(text_of(size) + "The End\n")
    edit = {"path": "a.txt", "edits": [{"old": "The End", "new": "More"}]}
    return Work(("edit_file", edit), "sed -i 's/The End/More/' a.txt; sync a.txt", "cp ../a.txt .; sync a.txt")


def reading(project: Path, size: int) -> Work:
    (project / "a.txt").write_text(text_of(size))
    start = size // 50
    wanted = {"path": "a.txt", "offset": start, "limit": 100}
    return Work(("read_file", wanted), f"sed -n '{start},+99p' a.txt")


def writing(project: Path, size: int) -> Work:
    (project.parent / "a.txt").write_text(text := text_of(size))
    return Work(("write_file", {"path": "a.txt", "content": text}), "cp ../a.txt .; sync a.txt", "rm -f a.txt")


def searching(project: Path, count: int) -> Work:
    files(project, count)
    return Work(("grep", {"pattern": r"file7+\.txt"}), r"rg -n 'file7+\.txt' .")


def globbing(project: Path, count: int) -> Work:
    files(project, count)
    return Work(("glob", {"pattern": "**/*77.txt"}), "rg --files -g '*77.txt'")


def comparing(project: Path, size: int) -> Work:
    (project / "a").write_text(text_of(size))
    shell(project, "sed '0~5000s/^/x/' a > b")
    return Work(("diff", {"oldPath": "a", "newPath": "b"}), "diff -u a b || true")


def using_git(tool: str, peer: str, project: Path, commits: int) -> Work:
    history(project, commits)
    shell(project, "sed -i s/last/end/ part1/*")
    return Work((tool, {}), peer)


def querying(project: Path, size: int) -> Work:
    rows = [{"id": it, "name": f"row {it}", "tags": ["a", "b"], "price": it / 8} for it in range(size // 70)]
    (project.parent / "rows.json").write_text(json.dumps(rows))
    query = "map(select(.id % 7 == 0)) | length"
    return Work(("json_query", {"json": rows, "query": query}), f"jq '{query}' ../rows.json")


def checking(project: Path, size: int) -> Work:
    (project / "log").write_text(text_of(size))
    settings: dict[str, object] = {"project": {"validationCommands": ["cat log; false"]}}
    return Work("tenon --yes project check || true", "cat log | wc -l", settings=settings)


def fetching(project: Path, size: int) -> Work:
    rows = text_of(size // 2).splitlines()
    (project / "page.html").write_text(
        "".join(f'<p class="row"><a href="/{n}">{n}</a> {it}</p>' for n, it in enumerate(rows))
    )

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=str(project)))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    host = f"127.0.0.1:{server.server_port}"
    settings: dict[str, object] = {"permissions": {"network": {"allow": [host]}}}
    return Work(("fetch_url", {"url": f"http://{host}/page.html"}), f"curl -s {host}/page.html", settings=settings)


def installing(project: Path, count: int) -> Work:
    files(project / "it", count)
    (project / "it/module.json").write_text('{"name": "it", "version": "1.0.0"}')
    shell(project, f"{shlex.quote(str(TENON))} bundle pack it -o it.tenon")
    before = "rm -rf out; mkdir out; tenon --yes bundle remove it 2>/dev/null || true; sync"
    return Work("tenon --yes bundle install it.tenon --allow-unsigned", "tar -xf it.tenon -C out; sync -f out", before)


def storing(project: Path, size: int) -> Work:
    (project / "a").write_bytes(os.urandom(size))
    return Work("tenon storage put a a", "tee b < a | openssl sha256; sync b")


def adding_vectors(project: Path, count: int) -> Work:
    dice = random.Random(count)
    with (project / "vectors").open("w") as file:
        for number in range(count):
            print(json.dumps({"id": f"v{number}", "vector": list(dice.randbytes(384))}), file=file)
    peer = "sqlite3 plain.db 'CREATE TABLE v (line)' '.import vectors v' 'SELECT count(json(line)) FROM v'"
    return Work("tenon vectors add c < vectors", peer, "rm -f plain.db; tenon --yes vectors drop c 2>/dev/null || true")


def searching_vectors(project: Path, count: int) -> Work:
    adding = adding_vectors(project, count)
    table = f"CREATE TABLE v AS SELECT randomblob(1536) AS it FROM generate_series(1, {count})"
    before = f"test -e plain.db || {{ {adding.ours}; sqlite3 plain.db '{table}'; }}"
    return Work(f"tenon vectors search c '{[1] * 384}'", "sqlite3 plain.db 'SELECT max(it) FROM v'", before)


def undoing(project: Path, count: int) -> Work:
    files(project, count)
    shell(project, COMMIT)
    call = {"name": "shell", "input": {"command": "sed -i s/last/end/ */*"}}
    (project.parent / "model.json").write_text(json.dumps([{"calls": [call]}, {"text": "Done."}]))
    before = "tenon --yes run Edit. --no-validate --model script:../model.json 2>/dev/null; sync"
    return Work("tenon history undo", "git checkout -q .; sync -f .", before)


SURVEY: list[tuple[str, Callable[[Path, int], Work], int]] = [
    ("`apply_patch`, a line in each of 1,000 packages", patching, 1000),
    ("`move_file`, a folder of 30,000 files", moving, 30_000),
    ("`delete_file`, a folder of 5,000 files", deleting, 5000),
    ("`edit_file`, 50 MB", editing, 50_000_000),
    ("`read_file`, late in 50 MB", reading, 50_000_000),
    ("`write_file`, 10 MB", writing, 10_000_000),
    ("`grep`, 30,000 files", searching, 30_000),
    ("`glob`, 30,000 files", globbing, 30_000),
    ("`diff`, 10 MB", comparing, 10_000_000),
    ("`git_log`, 10,000 commits", partial(using_git, "git_log", "git log -20"), 10_000),
    ("`git_show`, 10,000 commits", partial(using_git, "git_show", "git show"), 10_000),
    ("`git_diff`, 10,000 commits", partial(using_git, "git_diff", "git diff"), 10_000),
    ("`git_status`, 10,000 commits", partial(using_git, "git_status", "git status"), 10_000),
    ("`json_query`, 18 MB", querying, 18_000_000),
    ("`project check`, which prints 50 MB", checking, 50_000_000),
    ("`fetch_url`, 8 MB of HTML", fetching, 8_000_000),
    ("`bundle install`, 5,000 files", installing, 5000),
    ("`storage put`, 200 MB", storing, 200_000_000),
    ("`vectors add`, 20,000", adding_vectors, 20_000),
    ("`vectors search`, 100,000", searching_vectors, 100_000),
    ("`history undo`, 5,000 files", undoing, 5000),
]


@dataclass
class Timing:
    by_interface: dict[str, float]
    peer: float
    peak_bytes: float
    peers_peak_bytes: float


def measured(folder: Path, make: Callable[[Path, int], Work], size: int) -> Timing:
    bench, project = Bench(folder), folder / "project"
    bench.env.update(PATH=f"{TENON.parent}:{bench.env['PATH']}", no_proxy="*")
    project.mkdir(parents=True)
    shell(project, "git init -qb main; git config user.name B; git config user.email b@example.com")
    work = make(project, size)
    (folder / "home").mkdir()
    limits = {"limits": {"bodyBytes": 64 << 20}}
    (folder / "home/tenon.json").write_text(json.dumps({"server": limits, **work.settings}))

    def bash(command: str) -> None:
        subprocess.run(["bash", "-ec", command], cwd=project, env=bench.env, check=True, stdout=subprocess.DEVNULL)

    def seconds(turn: Callable[[], object]) -> float:
        bash(work.before)
        began = time.perf_counter()
        turn()
        return time.perf_counter() - began

    with ExitStack() as stack:
        turns: dict[str, Callable[[], object]] = {}
        if isinstance(work.ours, str):
            command = work.ours
        else:
            name, given = work.ours
            (folder / "input").write_text(json.dumps(given))
            command = f"tenon --yes tool call {name} --input @../input"
            client = stack.enter_context(started(bench, [TENON, "--yes", "mcp", "serve"]))
            client.list_tools()
            request = line("tools/call", {"name": name, "arguments": given}, 3)
            turns["MCP"] = lambda: client.seconds_each([request], b'"structuredContent"')
            server = stack.enter_context(serving(bench, folder=project))
            turns["HTTP"] = partial(server.ask, f"/v1/tools/{name}", (folder / "input").read_bytes())
        turns["the command line"] = partial(bash, f"/usr/bin/time -qf %M -o ../peak {command}")
        turns["peer"] = partial(bash, work.peer)
        rounds = [[seconds(it) for it in turns.values()] for _ in range(ROUNDS)]
    bash(work.before)
    bash(f"/usr/bin/time -qf %M -o ../peers-peak bash -ec {shlex.quote(work.peer)}")
    medians = dict(zip(turns, map(statistics.median, zip(*rounds, strict=True)), strict=True))
    peaks = (1024 * float((folder / it).read_text()) for it in ("peak", "peers-peak"))
    return Timing(medians, medians.pop("peer"), *peaks)


def run(bench: Bench) -> Iterator[Figure]:
    (start,) = bench.medians(bare_bubblewrap(bench.folder), runs=20)
    times, memories = [], []
    for number, (what, make, size) in enumerate(SURVEY):
        if os.environ.get("TENON_SURVEY", "") not in what:
            continue
        small, large = (measured(bench.folder / f"{number}-{it}", make, it) for it in (size // 10, size))
        worst, seconds = max(large.by_interface.items(), key=lambda it: it[1])
        bound = 2 * large.peer + start
        yield Figure(f"{what}, through {worst}", seconds, "the bound", bound, 1)
        if what.startswith(("`git_log`", "`git_show`")):
            yield Figure(f"{what.partition(',')[0]} in a live server", large.by_interface["MCP"], "the bound", bound, 1)
        if make in (editing, querying):
            name = what.partition(",")[0]
            yield Figure(f"Peak memory of {name}", large.peak_bytes, "its peer", large.peers_peak_bytes, None, "bytes")
        times.append((seconds / small.by_interface[worst], what, seconds, small.by_interface[worst]))
        memories.append((large.peak_bytes / small.peak_bytes, what, large.peak_bytes, small.peak_bytes))
    for kind, unit, growths in (("time", "seconds", times), ("memory", "bytes", memories)):
        _, what, large_figure, small_figure = max(growths)
        yield Figure(f"The {kind} that grows most: {what}", large_figure, "a tenth of that", small_figure, 10, unit)
