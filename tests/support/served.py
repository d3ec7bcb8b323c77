"""A running `tenon serve`, and a client for it."""

import http.client
import json
import re
import signal
import socket
import socketserver
import subprocess
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)

    @property
    def error(self):
        return self.json["error"]


def events_in(response):
    """The server-sent events of an open response, as they come: each a dict of its fields, with `data` parsed."""
    event = {}
    for line in response:
        name, _, value = line.decode().rstrip("\n").partition(": ")
        if name not in ("", ":"):
            event[name] = json.loads(value) if name == "data" else value
        elif event:
            yield event
            event = {}


class Served:
    def __init__(self, process, url, key, log):
        self.process, self.url, self.key, self.log = process, url, key, log
        self.port = urlsplit(url).port

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def open(self, method, path, body=None, key="", connection=None, **headers):
        """The response, unread. `key` is by default the staff key, and None sends none."""
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        if key := self.key if key == "" else key:
            headers["Authorization"] = f"Bearer {key}"
        own = connection or self.connect()
        own.request(method, path, json.dumps(body) if isinstance(body, (dict, list)) else body, headers)
        response = own.getresponse()
        if not connection:
            own.sock = None  # The response alone keeps the socket open now.
        return response

    def ask(self, *request, **more):
        with self.open(*request, **more) as response:
            return Answer(response.status, response.headers, response.read())

    def get(self, path, **more):
        return self.ask("GET", path, **more)

    def post(self, path, body=b"", **more):
        return self.ask("POST", path, body, **more)

    def socket(self, sent=b""):
        opened = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        opened.sendall(sent)
        return opened

    def head(self, line, *more):
        return "\r\n".join([line, "Host: localhost", f"Authorization: Bearer {self.key}", *more, "", ""]).encode()

    def raw(self, sent):
        """All that the server says, until it closes the connection."""
        with self.socket(sent) as opened, opened.makefile("rb") as said:
            return said.read()

    def stop(self):
        """Returns what it logged."""
        self.process.send_signal(signal.SIGTERM)
        assert self.process.wait(60) == 0, self.log.read_text()
        return self.log.read_text()


@contextmanager
def signing_in(served):
    """The URL of a relay that adds the key to each request, for a client that cannot send a header."""

    def carry(source, target, header=b""):
        with suppress(OSError):
            while piece := source.recv(65536):
                target.sendall(re.sub(rb"\A[A-Z]+ \S+ HTTP/1\.1\r\n", lambda line: line[0] + header, piece))
        with suppress(OSError):
            target.shutdown(socket.SHUT_RDWR)

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with served.socket() as server:
                threading.Thread(target=carry, args=(server, self.request), daemon=True).start()
                carry(self.request, server, f"Authorization: Bearer {served.key}\r\n".encode())

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        relay.daemon_threads = True
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{relay.server_address[1]}"
        finally:
            relay.shutdown()


def make_key(tenon, role="staff", *more):
    return tenon.json("auth", "key", "create", "--role", role, *more)["key"]


@contextmanager
def serve(tenon, *words, key=""):
    """`words` replace those of `serve` on a free port. With `key` None, it has any key that the server prints."""
    key = make_key(tenon) if key == "" else key
    words = words or ("serve", "--listen", "127.0.0.1:0")
    log = next(file for n in range(99) if not (file := tenon.top / f"serve{n}.log").exists())
    with (
        log.open("w") as errors,
        tenon.start("--json", *words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        try:
            first = json.loads(process.stdout.readline() or "{}")
            assert first.get("type") == "listening", (first, log.read_text())
            served = Served(process, first["url"], key or first.get("key"), log)
            yield served
            if process.poll() is None:
                served.stop()
        finally:
            process.kill()
