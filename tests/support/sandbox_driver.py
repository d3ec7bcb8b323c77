"""A live host whose shell a test uses, with the user's own actions in between."""

import json
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path


def sh(tenon, command, **options):
    return tenon.run("sh", "-c", command, **options)


def sleeper():
    """A command that waits for ever, and can be told from every other process."""
    return f"sleep 1000.{uuid.uuid4().int % 10**12}"


def is_running(command):
    wanted = command.replace(" ", "\0").encode() + b"\0"
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        try:
            if file.read_bytes() == wanted:
                return True
        except OSError:
            continue
    return False


class LiveHost:
    def __init__(self, process):
        self.process = process

    def together(self, *orders):
        self.process.stdin.write(json.dumps(orders) + "\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def order(self, kind, name, value, **more):
        return self.together({"kind": kind, "name": name, "input": value, **more})[0]

    def shell(self, command, **more):
        outcome = self.order("tool", "shell", {"command": command, **more})
        assert "error" not in outcome, outcome
        return outcome["result"]

    def out(self, command):
        result = self.shell(command)
        assert (result["status"], result["stderr"]) == (0, ""), result
        return result["stdout"]

    def run(self, stdin="", **command):
        """The outcome of the service `sandbox.run`."""
        return self.order("service", "sandbox.run", command, bytes=stdin)


@contextmanager
def live_host(tenon):
    tenon.fixture("sandbox_driver")
    with tenon.start("--yes", "orders", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield LiveHost(process)
            process.communicate(timeout=60)
        finally:
            process.kill()
