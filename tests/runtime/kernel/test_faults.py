"""The same everyday commands under each fault of the machine. Each works, or names the cause and loses nothing.

Killed hosts and workers, and stalled models, are in the suites of what they would harm.
"""

import fcntl
import json
import random
import shlex
import socket
import subprocess
import sys
import termios
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import write_file
from puppet import eventually
from sanitizers import SANITIZED
from served import serve
from workspace_driver import repository

OLD = "one\ntwo\n"
PATCH = "--- a/a.txt\n+++ b/a.txt\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n--- /dev/null\n+++ b/new.txt\n@@ -0,0 +1 @@\n+new\n"


def tool(name, **value):
    return ["tool", "call", name, "--input", json.dumps(value)]


READING = [
    ["module", "boot"],
    ["agents-md"],
    ["project", "profile"],
    ["policy", "explain", "--command", "make"],
    tool("read_file", path="a.txt"),
    tool("grep", pattern="one"),
    ["calc", "6 * 7"],
]
CHANGING = [
    ["sh", "-c", "cat a.txt"],
    ["git", "status"],
    ["kv", "set", "a", "b"],
    ["sequence", "next", "INV"],
    ["storage", "put", "key", "a.txt"],
    ["auth", "key", "create", "me"],
    ["job", "enqueue", "programs.run", '{"name": "a"}'],
    ["bundle", "install", "../notes.tenon", "--allow-unsigned"],
    ["bundle", "keygen"],
    ["mcp", "add", "files", "--", "true"],
    ["trust"],
    tool("write_file", path="a.txt", content="one\n2\n"),
    tool("apply_patch", patch=PATCH),
    ["--yes", "run", "Edit.", "--model", "script:../script.json"],
]


@pytest.fixture(autouse=True)
def project(tenon):
    tenon.write("a.txt", OLD)
    tenon.write("tenon.json", {"workspace": {"hidden": [".env"]}})
    repository(tenon.root)
    edit = {"name": "write_file", "input": {"path": "a.txt", "content": "one\n2\n"}}
    write_file(tenon.top / "script.json", [{"calls": [edit]}, {"text": "Done."}])
    write_file(tenon.top / "notes/module.json", {"name": "notes", "version": "1.0.0"})
    tenon.run("bundle", "pack", "../notes", "-o", "../notes.tenon", env={"TENON_HOME": str(tenon.top / "packer")})


def run_under(tenon, mounts, prelude, words, epilogue=":"):
    """Runs Tenon in a mount namespace of its own. What `epilogue` prints comes back as the last line."""
    script = (
        f"{prelude}; {shlex.join([str(tenon.program), '--json', *words])}; status=$?; echo; {epilogue}; exit $status"
    )
    command = ["bwrap", "--dev-bind", "/", "/", *map(str, mounts), "--chdir", tenon.root, "bash", "-c", script]
    return subprocess.run(command, env=tenon.env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)


def names_the_cause(done, causes):
    said = done.stdout + done.stderr
    clear = '"code":"internal"' not in said and '"hint":""' not in said
    return done.returncode == 1 and clear and any(cause in said for cause in causes)


@pytest.mark.parametrize("used_before", [False, True])
@pytest.mark.parametrize("fault", ["read-only", "full"])
def test_a_home_that_cannot_be_written(tenon, fault, used_before):
    tenon.home.mkdir()
    if used_before:
        for words in (["kv", "set", "kept", "yes"], ["sh", "-c", "true"], ["history", "list"]):
            tenon.run(*words)
    if fault == "read-only":
        mounts, prelude, causes = ["--ro-bind", tenon.home, tenon.home], ":", ("Read-only file system", "read-only")
    else:
        before = tenon.home.rename(tenon.top / "before")
        tenon.home.mkdir()
        mounts, causes = ["--size", 4 << 20, "--tmpfs", tenon.home], ("No space left", "disk is full")
        prelude = f"cp -a {before}/. {tenon.home}; cat /dev/zero >{tenon.home}/filler 2>/dev/null"
    for words in READING:
        done = run_under(tenon, mounts, prelude, words)
        assert done.returncode == 0, (words, done.stdout, done.stderr)
    unclear = []
    for words in CHANGING:
        done = run_under(tenon, mounts, prelude, words)
        if done.returncode != 0:
            unclear += [] if names_the_cause(done, causes) else [f"{words}: {done.stdout} {done.stderr}"]
            assert (tenon.root / "a.txt").read_text() == OLD and not (tenon.root / "new.txt").exists(), words
        tenon.write("a.txt", OLD)
        (tenon.root / "new.txt").unlink(missing_ok=True)
    assert not unclear, "\n".join(unclear)


@pytest.mark.parametrize(
    "words",
    [*CHANGING[-3:], ["agents-md", "--write"], ["bundle", "lock"]],
    ids=["write", "patch", "run", "agents-md", "lock"],
)
def test_a_full_project_keeps_its_files_as_they_were(tenon, words):
    tenon.write("AGENTS.md", "Mine.\n")
    before = tenon.root.rename(tenon.top / "before")
    tenon.root.mkdir()
    prelude = f"cp -a {before}/. .; cat /dev/zero >filler 2>/dev/null"
    done = run_under(
        tenon, ["--size", 1 << 20, "--tmpfs", tenon.root], prelude, words, f"rm filler; diff -r . {before} && echo same"
    )
    assert "No space left" in done.stdout + done.stderr
    assert done.stdout.endswith("\nsame\n"), done.stdout


def test_eight_first_starts_at_once_agree_with_one(tenon):
    commands = [*READING, ["sh", "-c", "cat a.txt"], ["git", "status"], ["history", "list"], ["job", "list"]]
    expected = [tenon.run("--json", *words).out for words in commands]
    with ThreadPoolExecutor(8) as pool:
        for number, words in enumerate(commands):
            env = {"TENON_HOME": str(tenon.top / f"fresh{number}")}
            starts = [pool.submit(tenon.run, "--json", *words, env=env) for _ in range(8)]
            assert {(it.result().out, it.result().err) for it in starts} == {(expected[number], "")}, words


DAMAGE = {
    "emptied": lambda content, dice: b"",
    "cut": lambda content, dice: content[: len(content) // 2],
    "zeroed": lambda content, dice: bytes(len(content)),
    "noise": lambda content, dice: dice.randbytes(len(content) + 9),
    "flipped": lambda content, dice: bytes(byte ^ (dice.random() < 0.01) for byte in content),
    "a folder": None,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_cache_changes_no_result(tenon, damage):
    tenon.fixture("probe")
    tenon.run("bundle", "install", "../notes.tenon", "--allow-unsigned")
    commands = [
        *READING,
        ["--help"],
        ["probe", "staff"],
        ["tool", "list"],
        ["sh", "-c", "cat a.txt; ! cat /etc/shadow"],
    ]
    expected = [tenon.run("--json", *words).out for words in commands]
    dice = random.Random(1)
    cached = [file for file in (tenon.home / "cache").rglob("*") if file.is_file()]
    assert len(cached) >= 3
    sound = {file: file.read_bytes() for file in cached}
    for words, result in zip(commands, expected, strict=True):
        for file, content in sound.items():
            if DAMAGE[damage]:
                file.write_bytes(DAMAGE[damage](content, dice))
            elif file.is_file():
                file.unlink()
                file.mkdir()
        assert tenon.run("--json", *words).out == result, words


def peak_mib(process):
    with open(f"/proc/{process.pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1024


def unread_bytes(pipe):
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


class TestAClientThatStopsReading:
    def test_over_http_it_holds_up_its_own_call_alone_and_is_dropped(self, tenon):
        tenon.settings({"server": {"limits": {"idleSeconds": 1}}})
        body = json.dumps({"name": "sh", "input": {"command": "touch started; yes"}, "approved": True})
        with serve(tenon) as server, server.socket() as deaf:
            deaf.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            head = server.head(
                "POST /v1/dispatch HTTP/1.1", "Accept: text/event-stream", f"Content-Length: {len(body)}"
            )
            deaf.sendall(head + body.encode())
            eventually((tenon.root / "started").exists)
            before = peak_mib(server.process)
            assert server.post("/v1/dispatch", {"name": "calc", "input": {"expression": "6 * 7"}}).status == 200
            eventually(lambda: tenon.json("audit", "list", "sh"))
            assert peak_mib(server.process) < before + 100

    @pytest.mark.skipif(SANITIZED == "thread", reason="TSan holds a signal back while its thread waits on a futex")
    def test_over_mcp_the_server_still_ends_at_a_signal(self, tenon):
        tenon.write("large.txt", "a line\n" * 9000)
        with tenon.start("mcp", "serve", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            asked = {"name": "read_file", "arguments": {"path": "large.txt"}}
            messages = [("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}})] + [
                ("tools/call", asked)
            ] * 50
            for number, (method, params) in enumerate(messages):
                line = json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
                process.stdin.write(line.encode() + b"\n")
            process.stdin.flush()
            assert b'"result"' in process.stdout.readline()
            eventually(lambda: unread_bytes(process.stdout) > 40_000)
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()

    def test_a_run_whose_reader_goes_away_can_be_resumed(self, tenon):
        words = ["--json", "--yes", "run", "Edit.", "--model", "script:../script.json"]
        with tenon.start(
            *words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            process.stdout.close()
        [run] = tenon.json("history", "list")
        if run["status"] != "completed":
            tenon.run("--yes", "history", "resume", run["id"])
        assert (tenon.root / "a.txt").read_text() == "one\n2\n"
