"""A scripted model. The module `puppet` passes each step to this process."""

import json
import shutil
import socketserver
import tempfile
import threading
import time
from dataclasses import dataclass

import pytest


def call(name, value=None, /, **arguments):
    text = value if isinstance(value, str) else json.dumps(value or arguments)
    return {"type": "call", "id": "same-id", "name": name, "text": text}


def turn(*parts, **more):
    """An answer of texts and calls."""
    parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
    stop = "calls" if any(part["type"] == "call" for part in parts) else "end"
    return {"message": {"role": "assistant", "parts": parts}, "stop": stop, **more}


def failure(fault, message="it broke", **more):
    return {"failure": {"fault": fault, "message": message, **more}}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


@dataclass
class Prompt:
    step: dict
    lines: list

    @property
    def system(self):
        return json.loads(self.lines[0])["system"]

    @property
    def tools(self):
        return [tool["name"] for tool in json.loads(self.lines[0])["tools"]]

    @property
    def messages(self):
        return [json.loads(line) for line in self.lines[1:]]

    @property
    def last(self):
        """The texts of the last message."""
        return [part["text"] for part in self.messages[-1]["parts"]]


class Model:
    """Gives `answers` in order, and then the last one. One may be a function of the Prompt."""

    def __init__(self, tenon, socket):
        self.tenon = tenon
        self.name = f"puppet:{socket}"
        self.answers = []
        self.prompts = []

    def plays(self, *answers):
        self.answers = [answer if isinstance(answer, dict) or callable(answer) else turn(answer) for answer in answers]
        self.answers = [turn(it) if isinstance(it, dict) and it.get("type") == "call" else it for it in self.answers]
        return self

    def answer(self, request):
        first, *lines = request.splitlines()
        self.prompts.append(Prompt(json.loads(first)["wanted"], lines))
        answer = self.answers.pop(0) if len(self.answers) > 1 else self.answers[0]
        return answer(self.prompts[-1]) if callable(answer) else answer

    def words(self, *more):
        return ["run", "Do the task.", "--model", self.name, *more]

    def run(self, *more, **options):
        return events_of(self.tenon.run("--json", *self.words(*more), **options))

    def noted(self, name="acts"):
        file = self.tenon.top / name
        return file.read_text().split() if file.exists() else []


def events_of(outcome):
    return [json.loads(line) for line in outcome.out.splitlines()]


@pytest.fixture
def model(tenon):
    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            request = self.rfile.read()
            if request.endswith(b"}\n") and request.count(b"\n") > 1:
                self.wfile.write(json.dumps(played.answer(request.decode())).encode())

    class Server(socketserver.ThreadingUnixStreamServer):
        daemon_threads = True

        def handle_error(self, *_):
            """A killed host leaves a broken pipe."""

    tenon.fixture("puppet")
    folder = tempfile.mkdtemp()  # A socket's path must be short.
    played = Model(tenon, f"{folder}/model")
    with Server(f"{folder}/model", Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield played
        server.shutdown()
    shutil.rmtree(folder)
