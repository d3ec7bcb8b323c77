"""Runs the built `tenon` as a user would. TENON_BUILD names the build tree; the default is build/.

With TENON_TEST_IN_WORKERS=1, the modules that a test adds run in workers.
With TENON_TEST_ON_POSTGRES=1, each test's Tenon has a new database on a real PostgreSQL.
With TENON_TEST_WITHOUT_NAMESPACES=1, it may not make user namespaces, and so confines with Landlock.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import no_namespaces
import pytest
from puppet import model  # noqa: F401
from sanitizers import check_output, lend_index, no_sanitizer_report  # noqa: F401
from terminals import terminal  # noqa: F401

SOURCE = Path(__file__).resolve().parents[1]
SUPPORT = SOURCE / "tests/support"
BUILD = Path(os.environ.get("TENON_BUILD", SOURCE / "build")).resolve()
IN_WORKERS = bool(os.environ.get("TENON_TEST_IN_WORKERS"))
ON_POSTGRES = bool(os.environ.get("TENON_TEST_ON_POSTGRES"))
only_sqlite = pytest.mark.skipif(ON_POSTGRES, reason="only for SQLite")
only_postgres = pytest.mark.skipif(not ON_POSTGRES, reason="only for PostgreSQL")
sys.path.append(str(SOURCE / "tools/interop"))
pytest.register_assert_rewrite("console_pages")


@dataclass
class Outcome:
    status: int
    stdout: bytes
    stderr: bytes

    @property
    def out(self):
        return self.stdout.decode(errors="replace")

    @property
    def err(self):
        return self.stderr.decode(errors="replace")

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.stdout)


def write_file(path, content):
    """`content` is bytes, text, or a value to save as JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, (bytes, str)):
        content = json.dumps(content, indent=2)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_script(path, text):
    write_file(path, f"#!/bin/sh\n{text}\n").chmod(0o755)
    return path


class Tenon:
    """An empty project in `root`, with a home and a module folder of its own beside it."""

    def __init__(self, top):
        self.program = BUILD / "bin/tenon"
        self.top = top
        self.root = top / "project"
        self.home = top / "home"
        self.modules = top / "modules"
        self.root.mkdir()
        self.modules.mkdir()
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("TENON_", "NO_COLOR"))}
        self.env.update(TENON_HOME=str(self.home), TENON_MODULE_PATH=str(self.modules))
        self.dialect = "sqlite"
        if IN_WORKERS:
            self.env["TENON_MODULES_WORKERS"] = "*"

    def write(self, name, content):
        return write_file(self.root / name, content)

    def settings(self, values):
        """The user's own settings, which are trusted."""
        if self.dialect == "postgres" and isinstance(values, dict):
            values = {**values, "database": {"url": self.url, **values.get("database", {})}}
        return write_file(self.home / "tenon.json", values)

    def use_postgres(self, server):
        """A new, empty database from now on. It replaces the user's settings."""
        self.dialect, self.server, self.url = "postgres", server, server.new_database()
        self.env["PATH"] = f"{server.bin}{os.pathsep}{self.env['PATH']}"
        self.settings({})

    def sql(self, statement):
        """Runs it in the database, past Tenon. Each value comes as a string, and null as an empty one."""
        if self.dialect == "postgres":
            return self.server.sql(self.url, statement)
        with closing(sqlite3.connect(self.home / "state/db.sqlite", isolation_level=None, timeout=30)) as direct:
            return [["" if it is None else str(it) for it in row] for row in direct.execute(statement)]

    def module(self, name, folder=None, **manifest):
        """Adds a module that is only a manifest."""
        return write_file(
            self.modules / (folder or name) / "module.json", {"name": name, "version": "1.0.0", **manifest}
        )

    def fixture(self, source, folder=None, **changes):
        """Adds a module from tests/support/modules, with `changes` to its manifest. Returns its folder."""
        copy = self.modules / (folder or changes.get("name", source))
        shutil.copytree(BUILD / "tests/modules" / source, copy, ignore=shutil.ignore_patterns("CMakeFiles"))
        write_file(copy / "module.json", {**json.loads((copy / "module.json").read_text()), **changes})
        return copy

    def start(self, *words, cwd=None, env=None, **options):
        if "TENON_HOME" not in (env or {}):
            lend_index(self.program, self.home)
        return subprocess.Popen(
            [self.program, *map(str, words)], cwd=self.root / (cwd or ""), env={**self.env, **(env or {})}, **options
        )

    def run(self, *words, status=0, stdin=b"", timeout=60, **options):
        """Fails unless it exits with `status`; None allows any."""
        pipe = subprocess.PIPE
        with self.start(*words, stdin=pipe, stdout=pipe, stderr=pipe, **options) as process:
            try:
                stdout, stderr = process.communicate(stdin.encode() if isinstance(stdin, str) else stdin, timeout)
            finally:
                process.kill()
        check_output(stderr)
        outcome = Outcome(process.returncode, stdout, stderr)
        assert status in (None, outcome.status), outcome.text
        return outcome

    def json(self, *words, **options):
        return self.run("--json", *words, **options).json

    def error(self, *words, status=1, **options):
        return self.json(*words, status=status, **options)["error"]

    def tool(self, name, value=None, **options):
        """The tool's result, or {"error": ...} where `status` says so."""
        return self.json("tool", "call", name, "--input", "-", stdin=json.dumps(value or {}), **options)


@pytest.fixture(scope="session")
def postgres():
    """A real server, for interop suites. See tools/interop/postgres.py."""
    from postgres import running

    with running() as server:
        yield server


@pytest.fixture
def tenon(tmp_path, request):
    made = Tenon(tmp_path.resolve())
    if os.environ.get("TENON_TEST_WITHOUT_NAMESPACES"):
        no_namespaces.take_from(made)
    if ON_POSTGRES:
        made.use_postgres(request.getfixturevalue("postgres"))
    return made
