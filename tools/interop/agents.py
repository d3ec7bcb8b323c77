"""Runs an agent with only loopback, a scratch home and a made-up key. The caller plays its model."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

# In a network of its own, no other program can have the port.
PORT = 8000
URL = f"http://127.0.0.1:{PORT}"
OWN_NETWORK = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"]
CLAUDE = {
    "ANTHROPIC_BASE_URL": URL,
    "ANTHROPIC_API_KEY": "made-up",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}

Request = dict[str, Any]


@dataclass
class Session:
    """What the model was sent, and how the agent ended."""

    bodies: list[bytes] = field(default_factory=list)
    status: int = 0
    output: str = ""
    seconds: float = 0
    seconds_to_first_request: float = 0

    @property
    def requests(self) -> list[Request]:
        return [json.loads(it) for it in self.bodies]


def claude_in(packages: Path) -> Path:
    return packages / f"@anthropic-ai/claude-code-linux-{os.uname().machine.replace('x86_64', 'x64')}/claude"


def stream_of(events: Sequence[Request | str]) -> bytes:
    """Some clients go by an event's name."""
    return "".join(
        it if isinstance(it, str) else f"event: {it.get('type', 'message')}\ndata: {json.dumps(it)}\n\n"
        for it in events
    ).encode()


def play(
    command: Sequence[str | Path], folder: Path, env: Mapping[str, str], answer: Callable[[Request], bytes]
) -> Session:
    """`answer` gives the stream for each request that has messages."""
    session = Session()
    arrivals: list[float] = []

    class Model(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            is_step = self.path.partition("?")[0].endswith(("/messages", "/completions", "/responses"))
            if is_step:
                arrivals.append(time.monotonic())
                session.bodies.append(body)
            reply = answer(json.loads(body)) if is_step else b""
            self.send_response(200 if is_step else 404)
            self.send_header("Content-Type", "text/event-stream")
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        do_GET = do_HEAD = do_POST

        def log_message(self, *_: object) -> None:
            pass

    ours, theirs = socket.socketpair()
    words = [*OWN_NETWORK, sys.executable, "-B", __file__, *command]
    pipes = {"stdin": theirs, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with ours, theirs, subprocess.Popen(words, cwd=folder, env=env, text=True, **pipes) as process:  # type: ignore[call-overload]
        ours.settimeout(60)
        server = ThreadingHTTPServer(("127.0.0.1", 0), Model, bind_and_activate=False)
        server.socket.close()
        server.socket = socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0])
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            ours.send(b"!")
            session.output = process.communicate(timeout=300)[0]
        finally:
            process.kill()
            server.shutdown()
            server.server_close()
        began, ended = json.loads(ours.recv(1024))
    session.status, session.seconds = process.returncode, ended - began
    session.seconds_to_first_request = arrivals[0] - began if arrivals else 0
    return session


def inside(command: list[str]) -> int:
    """Hands the port out through stdin, and then the times at which the command began and ended."""
    with socket.create_server(("127.0.0.1", PORT)) as listener, socket.socket(fileno=0) as link:
        socket.send_fds(link, [b"!"], [listener.fileno()])
        link.recv(1)
        began = time.monotonic()
        status = subprocess.call(command, stdin=subprocess.DEVNULL)
        link.send(json.dumps([began, time.monotonic()]).encode())
    return status


if __name__ == "__main__":
    sys.exit(inside(sys.argv[1:]))
