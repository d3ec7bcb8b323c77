"""Ten minutes of mixed load on `tenon serve`, after which its memory, descriptors and threads must be as before.

TENON_SOAK_SECONDS gives another length. A script plays the model.
"""

import json
import os
import re
import socket
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from measure import Bench, Figure
from server import CALL, Server, read_until, serving

MCP = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}


class Load:
    """Each method is one turn of one kind of client, and fails if the answer is wrong."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.port = urlsplit(server.url).port or 0

    def ask(self, method: str, path: str, body: object, status: int, **headers: str) -> tuple[bytes, str]:
        """The body, and the MCP session."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            sent = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
            connection.request(method, path, sent, {"Authorization": f"Bearer {self.server.key}", **headers})
            response = connection.getresponse()
            content = response.read()
            assert response.status == status, (path, response.status, content[:300])
            return content, response.getheader("Mcp-Session-Id", "")
        finally:
            connection.close()

    def send_and_leave(self, line: str, body: object, until: bytes) -> None:
        content = json.dumps(body) if body else ""
        head = [f"{line} HTTP/1.1", "Host: localhost", f"Authorization: Bearer {self.server.key}"]
        head += ["Accept: text/event-stream", f"Content-Length: {len(content)}", "", content]
        with socket.create_connection(("127.0.0.1", self.port), 60) as stream:
            stream.sendall("\r\n".join(head).encode())
            read_until(stream, until)

    def calls(self, turn: int) -> None:
        self.ask("POST", "/v1/dispatch", CALL, 200)
        self.ask("POST", "/v1/tools/read_file", {"path": "script.json"}, 200)
        self.ask("POST", "/v1/verbs/kv/set", {"key": f"key{turn % 50}", "value": "x" * (turn % 2000)}, 200)
        self.ask("POST", "/v1/verbs/sequence/next", {"prefix": "INV"}, 200)

    def refusals(self, turn: int) -> None:
        self.ask("POST", "/v1/dispatch", b"{" * (1 + turn % 500), 400)
        self.ask("POST", "/v1/dispatch", {"name": f"no such verb {turn}"}, 404)
        self.ask("GET", f"/nowhere/{turn}", None, 404)
        self.ask("GET", "/v1/catalog", None, 401, Authorization=f"Bearer tenon_{turn}")
        self.ask("GET", "/metrics", None, 200)

    def sessions(self, _turn: int) -> None:
        def message(method: str, **params: object) -> object:
            return {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}

        _body, session = self.ask(
            "POST", "/mcp", message("initialize", protocolVersion="2025-11-25", capabilities={}), 200, **MCP
        )
        headers = {**MCP, "Mcp-Session-Id": session}
        call = message("tools/call", name="calculator", arguments={"expression": "6 * 7"})
        assert b"42" in self.ask("POST", "/mcp", call, 200, **headers)[0]
        self.ask("DELETE", "/mcp", None, 204, **headers)

    def runs(self, _: int) -> None:
        started = json.loads(self.ask("POST", "/v1/runs", {"text": "Read.", "model": "script:script.json"}, 202)[0])
        self.send_and_leave(f"GET {started['events']}", None, b"runStarted")
        assert b'"status":"completed"' in self.ask("GET", started["events"], None, 200)[0]

    def sandboxes(self, _: int) -> None:
        def shell(command: str) -> object:
            return {"name": "sh", "approved": True, "input": {"command": command}}

        assert b"42" in self.ask("POST", "/v1/dispatch", shell("tenon calc 6*7"), 200)[0]
        self.send_and_leave("POST /v1/dispatch", shell("echo $((6 * 7))!; sleep 60"), b"42!")


def usage_of(pid: int) -> tuple[float, float, float]:
    status = Path(f"/proc/{pid}/status").read_text()
    resident, threads = (int(re.findall(rf"{name}:\s+(\d+)", status)[0]) for name in ("VmRSS", "Threads"))
    return 1024.0 * resident, len(os.listdir(f"/proc/{pid}/fd")), threads


def run(bench: Bench) -> Iterator[Figure]:
    seconds = float(os.environ.get("TENON_SOAK_SECONDS", 600))
    read = {"name": "read_file", "input": {"path": "script.json"}}
    (bench.folder / "script.json").write_text(json.dumps([{"calls": [read]}, {"text": "Done."}]))
    with serving(bench) as server, ThreadPoolExecutor(8) as pool:
        load, end = Load(server), time.monotonic() + seconds

        def keep_up(client: Callable[[int], None], pause: float) -> int:
            turn = 0
            while time.monotonic() < end:
                client(turn)
                time.sleep(pause)
                turn += 1
            return turn

        paces = [(load.calls, 0.03), (load.calls, 0.03), (load.refusals, 0.05), (load.sessions, 0.1)]
        clients = [pool.submit(keep_up, *it) for it in [*paces, (load.runs, 0.5), (load.sandboxes, 1)]]
        samples = []
        while time.monotonic() < end and not any(client.done() for client in clients):
            samples.append(usage_of(server.pid))
            time.sleep(seconds / 600)
        end = 0
        turns = sum(client.result() for client in clients)

    tenth = len(samples) // 10
    for place, (what, unit) in enumerate((("Memory", "bytes"), ("Descriptors", "count"), ("Threads", "count"))):
        # Requests that are under way add to a count, and only a leak raises its floor.
        middle = tenth // 2 if unit == "bytes" else 0
        early, late = (
            sorted(it[place] for it in part)[middle] for part in (samples[2 * tenth : 3 * tenth], samples[-tenth:])
        )
        when = f"in the last tenth of {seconds:.0f} s of mixed load ({turns:,} turns)" if place == 0 else "then"
        yield Figure(f"{what} of `serve` {when}", late, "in the third tenth", early, 1.1, unit)
