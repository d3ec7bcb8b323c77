"""A live host whose workspace services and shell a test calls, playing the user itself."""

import json
import os
import shlex
import subprocess
from contextlib import contextmanager


def git(folder, *words, **options):
    environment = {**os.environ, "GIT_CONFIG_GLOBAL": "/dev/null", "GIT_CONFIG_SYSTEM": "/dev/null"}
    settings = ["-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"]
    return subprocess.check_output(["git", *settings, *map(str, words)], cwd=folder, env=environment, **options)


def repository(folder):
    """Commits all that is in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", "First")


def snapshot(folder):
    """All below `folder` but .git: a link's target, a file's mode and bytes, and None for a folder."""
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if ".git" in name.parts:
            continue
        if path.is_symlink():
            found[str(name)] = os.readlink(path)
        else:
            found[str(name)] = None if not path.is_file() else (path.stat().st_mode & 0o7777, path.read_bytes())
    return found


def write(path, content, **more):
    return {"action": "write", "path": str(path), "content": content, **more}


class Driver:
    def __init__(self, tenon, process):
        self.root = tenon.root
        self.process = process
        self.log = ""

    def send(self, service, payload="", **value):
        self.process.stdin.write(json.dumps({"service": service, "input": value, "bytes": payload}) + "\n")
        self.process.stdin.flush()

    def ask(self, service, payload="", **value):
        self.send(service, payload, **value)
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return json.loads(line)

    def call(self, service, **value):
        answer = self.ask(service, **value)
        assert "error" not in answer, answer
        return answer["result"]

    def error(self, service, **value):
        answer = self.ask(service, **value)
        assert "error" in answer, answer
        return answer["error"]

    def read(self, path):
        answer = self.ask("read", path=str(path))
        assert "error" not in answer, answer
        return answer["bytes"]

    def access(self, path):
        return self.call("decide", path=str(path), write=True)["access"]

    @staticmethod
    def plan(*operations):
        """The input of `change`, from operations that carry their own `content`."""
        contents = [operation.get("content", "") for operation in operations]
        sized = [{k: v for k, v in operation.items() if k != "content"} for operation in operations]
        for operation, content in zip(sized, contents, strict=True):
            operation["size"] = len(content.encode())
        return {"payload": "".join(contents), "operations": sized}

    def change(self, *operations, **more):
        return self.call("change", **self.plan(*operations), **more)

    def refused(self, *operations, **more):
        return self.error("change", **self.plan(*operations), **more)

    def plan_of(self, **more):
        return self.call("mounts", sandbox="test", gate=True, **more)

    def mounts(self):
        """Each mount's kind, or "gated", by its path."""
        return {mount["path"]: "gated" if mount["gated"] else mount["kind"] for mount in self.plan_of()["mounts"]}

    def attempt(self, script):
        return self.call("shell", command=script)

    def command(self, script):
        """Runs `script` in the session's shell, where all of it must succeed. Gives its output."""
        result = self.attempt(f"set -e; {script}")
        assert (result["status"], result["notes"]) == (0, []), result
        return result["stdout"]

    def git_tool_may_write(self, path):
        return self.call("sandbox.run", arguments=["touch", str(path)], verbWrites=True)["status"] == 0

    def shell_may_write(self, path):
        return self.attempt(f"touch {shlex.quote(str(path))}")["status"] == 0

    def changes(self):
        return {change["path"]: change["effect"] for change in self.call("changes")}


@contextmanager
def driving(tenon, rules=None, **options):
    if rules is not None:
        tenon.settings({"workspace": rules})
    if not (tenon.modules / "workspace_driver").exists():
        tenon.fixture("workspace_driver")
    pipe = subprocess.PIPE
    with tenon.start("drive", stdin=pipe, stdout=pipe, stderr=pipe, text=True, **options) as process:
        driver = Driver(tenon, process)
        try:
            yield driver
            driver.log = process.communicate(timeout=60)[1]
        finally:
            process.kill()
