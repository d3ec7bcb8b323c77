"""`tenon serve`: memory with many open event streams, and calls a second under wrk."""

import json
import re
import resource
import socket
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, Request, build_opener

from host import PROGRAMS
from measure import TENON, Bench, Figure, peak_bytes

STREAMS = 5000
CALL = {"kind": "tool", "name": "benchMMMM_count", "input": {"path": "a", "edits": [{"old": "a", "new": "b"}]}}


@dataclass
class Server:
    pid: int
    url: str
    key: str

    def ask(self, path: str, body: object = None) -> bytes:
        sent = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        request = Request(self.url + path, sent, {"Authorization": f"Bearer {self.key}"})
        with build_opener(ProxyHandler({})).open(request) as response:
            return bytes(response.read())


@contextmanager
def serving(bench: Bench, model_port: int = 0, folder: Path | None = None) -> Iterator[Server]:
    settings = bench.folder / "settings.json"
    provider = {"api": "openai-chat", "baseUrl": f"http://127.0.0.1:{model_port}/v1"}
    limits = {"requestsPerSecond": 1e9, "burst": 10**9}
    settings.write_text(json.dumps({"providers": {"silent": provider}, "server": {"limits": limits}}))
    key = bench.run([TENON, "auth", "key", "create", "--role", "staff", "--json"])
    words = [str(TENON), "--config", str(settings), "--yes", "--json", "serve", "--listen", "127.0.0.1:0"]
    env = {**bench.env, "no_proxy": "*"}
    env.setdefault("TENON_MODULE_PATH", str(PROGRAMS / "modules"))
    with subprocess.Popen(words, cwd=folder or bench.folder, env=env, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout
            yield Server(process.pid, json.loads(process.stdout.readline())["url"], json.loads(key)["key"])
        finally:
            process.kill()


def under_wrk(bench: Bench, server: Server, path: str, body: object = None) -> tuple[float, float]:
    """Requests a second, and the 99th percentile in seconds."""
    script = bench.folder / "wrk.lua"
    posting = "" if body is None else f"wrk.method = 'POST'\nwrk.body = [==[{json.dumps(body)}]==]\n"
    script.write_text(
        posting + "function done(all, latency) io.write(string.format('figures %f %f\\n', "
        "all.requests / all.duration * 1e6, latency:percentile(99) / 1e6)) end\n"
    )
    header = f"Authorization: Bearer {server.key}"
    report = bench.run(["wrk", "-t1", "-c32", "-d8s", "-s", script, "-H", header, server.url + path])
    if "Non-2xx" in report or "Socket errors" in report:
        raise RuntimeError(report)
    rate, p99 = re.findall(r"figures (\S+) (\S+)", report)[0]
    return float(rate), float(p99)


def read_until(stream: socket.socket, mark: bytes) -> None:
    seen = b""
    while mark not in seen:
        if not (more := stream.recv(65536)):
            raise RuntimeError(f"A stream ended before {mark!r}: {seen[:300]!r}")
        seen += more


def run(bench: Bench) -> Iterator[Figure]:
    most_files = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    # The model never answers, so the run stays open.
    with (
        socket.create_server(("127.0.0.1", 0)) as model,
        serving(bench, model.getsockname()[1]) as server,
        ExitStack() as opened,
    ):
        bare, bare_p99 = under_wrk(bench, server, "/health")
        rate, p99 = under_wrk(bench, server, "/v1/dispatch", CALL)
        what = f"A tool call over HTTP with a key, from 32 connections ({rate:,.0f} a second)"
        yield Figure(what, 1 / rate, f"`/health` ({bare:,.0f} a second)", 1 / bare, None)
        yield Figure("Its p99", p99, "that of `/health`", bare_p99, None)

        started = json.loads(server.ask("/v1/runs", {"text": "Wait.", "model": "silent:any"}))
        request = f"GET {started['events']} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {server.key}\r\n\r\n"
        address = ("127.0.0.1", urlsplit(server.url).port or 0)
        streams = [opened.enter_context(socket.create_connection(address, 60)) for _ in range(STREAMS)]
        for stream in streams:
            stream.sendall(request.encode())
        for stream in streams:
            read_until(stream, b"runStarted")

        busy, busy_p99 = under_wrk(bench, server, "/v1/dispatch", CALL)
        if f"tenon_http_streams {STREAMS}\n".encode() not in server.ask("/metrics"):
            raise RuntimeError("Some streams are no longer open.")
        server.ask(f"/v1/runs/{started['runId']}/abort", {})
        for stream in streams:
            read_until(stream, b"runFinished")
        what = f"That call beside {STREAMS:,} open event streams ({busy:,.0f} a second)"
        yield Figure(what, 1 / busy, "without them", 1 / rate, None)
        yield Figure("Its p99", busy_p99, "without them", p99, None)
        yield Figure(
            "The server's peak memory in all that", peak_bytes(server.pid), "the limit", 150 * 2**20, 1, "bytes"
        )
