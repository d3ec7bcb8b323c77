"""`mcp serve` on stdio, beside the reference filesystem server on Node and on Bun."""

import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from measure import TENON, Bench, Command, Figure, find_bun, install_peers, peak_bytes

ROUNDS = 5
STARTS = 5
READS = 3000


def line(method: str, params: object, number: int | None = None) -> bytes:
    message = {"jsonrpc": "2.0", "method": method, "params": params}
    return json.dumps(message if number is None else {**message, "id": number}).encode() + b"\n"


class Pipes:
    """A client that parses nothing while it is timed."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        assert process.stdin and process.stdout
        self.pid, self.input, self.output = process.pid, process.stdin.fileno(), process.stdout.fileno()

    def ask(self, request: bytes) -> bytes:
        assert os.write(self.input, request) == len(request)
        answer = b""
        while not answer.endswith(b"\n"):
            piece = os.read(self.output, 65536)
            assert piece, "the server has ended"
            answer += piece
        return answer

    def list_tools(self, **capabilities: object) -> bytes:
        who = {"name": "bench", "version": "1"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": capabilities, "clientInfo": who}
        self.ask(line("initialize", hello, 1))
        return self.ask(line("notifications/initialized", {}) + line("tools/list", {}, 2))

    def seconds_each(self, requests: list[bytes], expected: bytes) -> float:
        began = time.perf_counter()
        answers = [self.ask(request) for request in requests]
        seconds = time.perf_counter() - began
        assert all(expected in answer for answer in answers)
        return seconds / len(requests)


@contextmanager
def started(bench: Bench, command: Command) -> Iterator[Pipes]:
    pipe, folder = subprocess.PIPE, bench.folder / "project"
    with subprocess.Popen(command, cwd=folder, env=bench.env, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as it:
        try:
            yield Pipes(it)
        finally:
            it.terminate()


@dataclass(frozen=True)
class Trial:
    start: float
    listed_bytes: float
    read: float
    read_bytes: float


def trial(bench: Bench, command: Command, tool: str, file: Path) -> Trial:
    starts = []
    for _ in range(STARTS):
        began = time.perf_counter()
        with started(bench, command) as server:
            tools = server.list_tools()
            starts.append(time.perf_counter() - began)
            listed_bytes = peak_bytes(server.pid)
        assert tool in [it["name"] for it in json.loads(tools)["result"]["tools"]]
    reads = [line("tools/call", {"name": tool, "arguments": {"path": str(file)}}, 3 + n) for n in range(2 * READS)]
    content = json.dumps(file.read_text()).encode()
    with started(bench, command) as server:
        server.list_tools()
        server.seconds_each(reads[:READS], content)  # For the others' compilers.
        read = server.seconds_each(reads[READS:], content)
        return Trial(statistics.median(starts), listed_bytes, read, peak_bytes(server.pid))


def run(bench: Bench) -> Iterator[Figure]:
    file = bench.folder / "project/file.txt"
    file.parent.mkdir()
    file.write_text("".join(f"line {number:2} of a file, ".ljust(63, "x") + "\n" for number in range(64)))
    peers = install_peers("mcp")
    script = f"{peers}/mcp/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js"
    bun = find_bun()
    servers: dict[str, tuple[Command, str]] = {
        "Tenon": ([TENON, "mcp", "serve"], "read_file"),
        "Node": ([f"{peers}/node/bin/node", script, file.parent], "read_text_file"),
        "Bun": ([bun, "--no-install", script, file.parent], "read_text_file"),
    }
    trials = [{name: trial(bench, *server, file) for name, server in servers.items()} for _ in range(ROUNDS)]

    def median(name: str, what: str) -> float:
        return float(statistics.median(getattr(it[name], what) for it in trials))

    for label, what, targets, unit in (
        ("`mcp serve`, from spawn to `tools/list`", "start", (1 / 20, 1 / 10), "seconds"),
        ("Peak memory by then", "listed_bytes", (1 / 5, None), "bytes"),
        ("A read of 4 KiB over MCP, one after the other", "read", (1 / 3, 1 / 1.5), "seconds"),
        (f"Peak memory after {2 * READS:,} of those", "read_bytes", (1 / 5, None), "bytes"),
    ):
        for name, target in zip(("Node", "Bun"), targets, strict=True):
            beside = f"the reference filesystem server on {name}"
            yield Figure(label, median("Tenon", what), beside, median(name, what), target, unit)

    with started(bench, ["cat"]) as echo:
        own = echo.seconds_each([b"x" * 8192 + b"\n"] * READS, b"x")
    yield Figure("That read", median("Tenon", "read"), "the client's own round trip through `cat`", own, None)
