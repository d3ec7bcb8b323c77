"""Drives the module `clerk`, which uses services step by step."""

import json
import shutil
import subprocess
from contextlib import contextmanager

from puppet import eventually

NOTES = "CREATE TABLE notes (id BIGINT PRIMARY KEY, text TEXT); CREATE INDEX notes_by_text ON notes (text)"
BEGIN = {"use": "db.begin", "as": "open"}
COMMIT = {"use": "db.commit", "input": {"handle": "open"}}


def use(service, /, **value):
    return {"use": service, "input": value}


def sql(*items, **more):
    """A batch. Each item is SQL, a tuple of SQL and its parameters, or a whole statement."""
    items = [(it,) if isinstance(it, str) else it for it in items]
    statements = [it if isinstance(it, dict) else {"sql": it[0], "params": list(it[1:])} for it in items]
    return use("db.execute", statements=statements, **more)


def tried(step):
    return {**step, "try": True}


class Clerk:
    def __init__(self, tenon):
        self.tenon = tenon

    def install(self, *migrations, **changes):
        """Also over an earlier version. A migration is SQL, or the members of its descriptor."""
        shutil.rmtree(self.tenon.modules / "clerk", ignore_errors=True)
        described = [{"sql": it} if isinstance(it, str) else it for it in migrations]
        listed = [{"kind": "migration", "name": str(n), "version": n, **it} for n, it in enumerate(described, 1)]
        self.tenon.fixture("clerk", contributions=listed, **changes)
        return self

    def confine(self):
        self.tenon.env["TENON_MODULES_WORKERS"] = "clerk"

    def does(self, *steps):
        return self.tenon.tool("clerk", {"steps": steps})

    def rows(self, *items):
        return self.does(sql(*items))[0][-1]["rows"]

    def error(self, *steps):
        return self.tenon.tool("clerk", {"steps": steps}, status=None)["error"]

    def reached(self, mark):
        eventually((self.tenon.top / mark).exists)

    def release(self, mark):
        (self.tenon.top / mark).touch()

    @contextmanager
    def pausing(self, before, after):
        """Another process, which waits between the two lists of steps. Gives what will be the results of `after`."""
        name = f"pause{len(list(self.tenon.top.glob('pause*')))}"
        steps = [*before, {"mark": name}, {"await": f"{name}.over"}, *after]
        words = ["--json", "tool", "call", "clerk", "--input", json.dumps({"steps": steps})]
        results = []
        with self.tenon.start(*words, stdout=subprocess.PIPE) as process:
            try:
                eventually(lambda: (self.tenon.top / name).exists() or process.poll() is not None)
                yield results
                self.release(f"{name}.over")
                outcome = json.loads(process.communicate(timeout=60)[0])
                assert isinstance(outcome, list), outcome
                results.extend(outcome[len(before) + 2 :])
            finally:
                process.kill()
