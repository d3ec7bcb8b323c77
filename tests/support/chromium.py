"""A real Chromium, through Playwright's JavaScript API. Keyword arguments are a call's options."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

from peers import Peers


class Remote:
    """One of Playwright's objects, or a member of one."""

    def __init__(self, node, number, path=()):
        self._node, self._number, self._path = node, number, path

    def __getattr__(self, name):
        return Remote(self._node, self._number, (*self._path, name))

    def __call__(self, *values, **options):
        __tracebackhide__ = True
        wanted = {"object": self._number, "path": self._path, "values": [*values, options] if options else values}
        print(json.dumps(wanted, default=encoded), file=self._node.stdin, flush=True)
        answer = json.loads(self._node.stdout.readline())
        if "error" in answer:
            raise AssertionError(answer["error"])
        return Remote(self._node, answer["object"]) if "object" in answer else answer.get("value")


def encoded(value):
    return {"$object": value._number} if isinstance(value, Remote) else str(value)


@contextmanager
def launched():
    """Gives the maker of profiles, and axe-core's source."""
    program = shutil.which("chromium")
    assert program, "Run `tools/packages/install browser`."
    peers = Peers("browser")
    command = ["node", Path(__file__).with_suffix(".mjs"), peers.packages, program]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, env={**os.environ, **peers.env}, stdin=pipe, stdout=pipe, text=True) as node:
        yield Remote(node, 0).profile, (peers.packages / "axe-core/axe.min.js").read_text()
