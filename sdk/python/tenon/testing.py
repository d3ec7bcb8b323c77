"""A real Tenon for a module's tests, with a scratch project and database. The module runs confined.

    with Host(settings={"weather": {"city": "Oslo"}}) as host:
        assert host.tool("weather_today") == "21 degrees"

`tenon module build --test` runs the tests, and tells this where the build is.
"""

import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from ._results import Error


class Host:
    def __init__(
        self,
        settings: Mapping[str, Any] | None = None,
        secrets: Mapping[str, str] | None = None,
        permissions: Mapping[str, Any] | None = None,
    ) -> None:
        """`settings` are the user's own. `permissions` replace those of the manifest, as to reach a test's server.

        Each secret goes to the hosts that the permissions name for it.
        """
        if "TENON_TEST_MODULE" not in os.environ:
            raise RuntimeError("run the tests with `tenon module build --test`")
        self._scratch = tempfile.TemporaryDirectory(prefix="tenon-test-")
        home = Path(self._scratch.name).resolve()
        source = Path(os.environ["TENON_TEST_MODULE"])
        built = Path(shutil.copytree(source, home / "modules" / source.name))
        manifest = json.loads((built / "module.json").read_bytes())
        manifest["permissions"] = {**manifest.get("permissions", {}), **(permissions or {})}
        (built / "module.json").write_text(json.dumps(manifest))
        self.root = home / "project"
        """The project's root: a new, empty folder."""
        for folder in ("project", "tenon/cache/modules"):
            (home / folder).mkdir(parents=True)
        # The dependencies are installed once.
        shared = Path(os.environ["TENON_TEST_CACHE"], "modules/tenon-scripts")
        (home / "tenon/cache/modules/tenon-scripts").symlink_to(shared)
        (home / "tenon/tenon.json").write_text(json.dumps(settings or {}))
        self._environment = {name: value for name, value in os.environ.items() if not name.startswith("TENON_")}
        self._environment.update(
            TENON_HOME=str(home / "tenon"), TENON_MODULE_PATH=str(built.parent), TENON_MODULES_WORKERS=built.name
        )
        declared = manifest["permissions"].get("secrets", {})
        for name, value in (secrets or {}).items():
            self.run("secret", "set", name, *(f"--host={host}" for host in declared[name]["hosts"]), stdin=value)

    def __enter__(self) -> "Host":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._scratch.cleanup()

    def run(self, *words: str, stdin: str = "") -> Any:
        """Runs `tenon --json WORDS`, and gives its result. A failure raises Error."""
        with self._start(*words) as process:
            output, errors = process.communicate(stdin)
        last = (output or errors).strip().rpartition("\n")[2]
        if process.returncode != 0 and last.startswith('{"error"'):
            raise Error.from_json(json.loads(last)["error"])
        if process.returncode != 0 and not output:
            raise Error("internal", errors)
        return json.loads(last or "null")

    def tool(self, name: str, /, **input: Any) -> Any:
        return self.run("tool", "call", name, "--input", "-", stdin=json.dumps(input))

    def work(self) -> None:
        """Runs the jobs that are due."""
        self.run("worker", "--until-idle")

    @contextlib.contextmanager
    def serve(self) -> Iterator[str]:
        """Gives the URL of a server on this machine. `host.run("auth", "key", "create")` makes a key for it."""
        with self._start("serve", "--listen", "127.0.0.1:0") as server:
            try:
                assert server.stdout and server.stderr
                first = json.loads(server.stdout.readline() or "{}")
                if "url" not in first:
                    raise Error.from_json(first.get("error") or {"message": server.stderr.read()})
                yield first["url"]
            finally:
                server.terminate()

    def _start(self, *words: str) -> subprocess.Popen[str]:
        command = [os.environ["TENON_TEST_PROGRAM"], "--json", *words]
        pipe = subprocess.PIPE
        return subprocess.Popen(
            command, cwd=self.root, env=self._environment, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8"
        )
