"""The agent loop with its journal, beside the Vercel AI SDK. A scripted loopback server plays the model."""

import json
import shutil
import socket
import statistics
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from measure import HERE, TENON, Bench, Command, Figure, find_bun, install_peers

ROUNDS = 5


def stream_of(step: int, last: bool) -> bytes:
    arguments = json.dumps({"path": f"file{step % 10}.txt"})
    call = {
        "index": 0,
        "id": f"call{step}",
        "type": "function",
        "function": {"name": "read_file", "arguments": arguments},
    }
    deltas = [{"role": "assistant", "content": "Done." if last else "Next."}, {} if last else {"tool_calls": [call]}]
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": "stop" if last else "tool_calls"})
    chunks = [{"id": "r", "object": "chat.completion.chunk", "model": "m", "choices": [it]} for it in choices]
    body = "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n"
    return f"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


@dataclass
class Server:
    """Asks for one file a step. It parses no request, so that it costs both sides little."""

    steps: int
    arrivals: list[float] = field(default_factory=list)
    received: int = 0
    last_request: bytes = b""

    def serve(self, listener: socket.socket) -> None:
        while len(self.arrivals) <= self.steps:
            try:
                connection, _ = listener.accept()
            except OSError:
                return
            threading.Thread(target=self.converse, args=(connection,), daemon=True).start()

    def converse(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with connection, connection.makefile("rb") as reader:
            while reader.readline():
                lines = [line.lower().partition(b":") for line in iter(reader.readline, b"\r\n")]
                headers = {name: value for name, _, value in lines}
                self.last_request = reader.read(int(headers[b"content-length"]))
                self.received += len(self.last_request)
                self.arrivals.append(time.perf_counter())
                connection.sendall(stream_of(len(self.arrivals), len(self.arrivals) > self.steps))


@dataclass(frozen=True)
class Trial:
    """From the first request to the last, so that no start-up counts."""

    seconds: float
    peak_bytes: float
    bytes_sent: int
    last_request: bytes


def trial(bench: Bench, steps: int, command: Callable[[str], Command]) -> Trial:
    server = Server(steps)
    peak = bench.folder / "peak"
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=server.serve, args=(listener,), daemon=True).start()
        # Through GNU time, since a child of this process would start with this one's peak.
        words = ["/usr/bin/time", "-f", "%M", "-o", peak, *command(f"http://127.0.0.1:{listener.getsockname()[1]}/v1")]
        env = {key: value for key, value in bench.env.items() if not key.lower().endswith("_proxy")}
        subprocess.run(
            [str(word) for word in words], cwd=bench.folder / "project", env=env, check=True, capture_output=True
        )
    assert len(server.arrivals) == steps + 1
    assert server.last_request.count(b"line of a file") == 40 * steps
    return Trial(
        server.arrivals[-1] - server.arrivals[0], int(peak.read_text()) * 1024, server.received, server.last_request
    )


def run(bench: Bench) -> Iterator[Figure]:
    (bench.folder / "project").mkdir()
    for number in range(10):
        (bench.folder / f"project/file{number}.txt").write_text(f"a line of a file, number {number}\n" * 40)

    def tenon(url: str) -> Command:
        provider = {"api": "openai-chat", "baseUrl": url, "models": {"*": {"contextTokens": 100_000_000}}}
        settings = bench.folder / "settings.json"
        settings.write_text(json.dumps({"providers": {"bench": provider}}))
        return [TENON, "--config", settings, "run", "Read the files.", "--model", "bench:m", "--max-steps", "2000"]

    peers = install_peers("loop")
    script = shutil.copy(HERE / "drivers/vercel_loop.mjs", f"{peers}/loop")
    request = bench.folder / "request.json"
    request.write_bytes(trial(bench, 1, tenon).last_request)
    bun = find_bun()
    commands: dict[str, Callable[[str], Command]] = {
        "Tenon": tenon,
        "Node": lambda url: [f"{peers}/node/bin/node", script, url, request],
        "Bun": lambda url: [bun, "--no-install", script, url, request],
    }
    trials = [{name: trial(bench, 100, command) for name, command in commands.items()} for _ in range(ROUNDS)]
    seconds = {name: statistics.median(it[name].seconds for it in trials) for name in commands}
    peaks = {name: statistics.median(it[name].peak_bytes for it in trials) for name in commands}
    for name, target in (("Node", 0.5), ("Bun", 1)):
        yield Figure(
            "A step, of 100 with a tool",
            seconds["Tenon"] / 100,
            f"the Vercel AI SDK on {name}",
            seconds[name] / 100,
            target,
        )
    for name in ("Node", "Bun"):
        yield Figure("Peak memory in those steps", peaks["Tenon"], f"the same on {name}", peaks[name], 0.2, "bytes")

    longer = [trial(bench, 1000, tenon) for _ in range(3)]
    growth = longer[0].bytes_sent / trials[0]["Tenon"].bytes_sent
    beside = f"100 steps, times the {growth:.0f}-fold bytes sent"
    yield Figure("1,000 steps", statistics.median(it.seconds for it in longer), beside, seconds["Tenon"] * growth, 1)
