"""Random commands, background work, file tools, edits by the user and kills, in any order. An undo takes back the run's
part, and nothing else."""

import os
import random
import time
from contextlib import ExitStack
from pathlib import PurePath

import pytest
from workspace_driver import driving, repository, snapshot, write

# The last two have a mode that is set through a hard link, and a conflict within a moved folder.
SEEDS = sorted({*range(int(os.environ.get("TENON_TEST_SEEDS", "40"))), 208, 713})
FOLDERS = ["", "src/", "src/deep/", "data/", "data/deep/", "new/", "new/deep/"]
NAMES = ["a", "b", "c", "deep"]
ABSENT = "absent"
BACKGROUND = (
    "mkfifo /tmp/{orders,done}; (set +e; exec 8<>/tmp/orders 9<>/tmp/done; "
    'while read -ru8 line; do eval "$line"; echo >&9; done) >/dev/null 2>&1 &'
)


def state_of(root):
    """A snapshot in which a folder has its mode too."""
    return {path: (root / path).stat().st_mode if it is None else it for path, it in snapshot(root).items()}


def is_folder(state):
    return isinstance(state, int)


class World:
    """Keeps, beside the real project, what each path would be without the run."""

    def __init__(self, tenon, seed):
        self.tenon, self.root, self.random = tenon, tenon.root, random.Random(seed)
        self.sharing = seed % 2 == 1
        self.count = 0
        for folder in FOLDERS[:5]:
            for name in NAMES[:3]:
                tenon.write(folder + name, self.text())
        tenon.write(".gitignore", "data/\n")
        repository(self.root)
        self.now = state_of(self.root)
        self.without_run = dict(self.now)
        self.touched, self.shared, self.users_texts = set(), set(), {}
        self.stack = ExitStack()

    def text(self):
        """No two have one size."""
        self.count += 1
        return f"x{self.count}".ljust(self.count + 3, "_")

    def path(self):
        known = [path for path in sorted(self.now) if path != ".gitignore"]
        if known and self.random.random() < 0.6:
            return self.random.choice(known)
        return self.random.choice(FOLDERS) + self.random.choice(NAMES)

    def look(self):
        before, self.now = self.now, state_of(self.root)
        return {
            path for path in before.keys() | self.now.keys() if before.get(path, ABSENT) != self.now.get(path, ABSENT)
        }

    def open(self):
        self.host = self.stack.enter_context(driving(self.tenon))
        session = self.host.call("open", keep="run")["id"]
        self.host.command(BACKGROUND)
        (folder,) = self.tenon.home.rglob(f"sessions/{session}/tmp")
        self.orders, self.done = (
            self.stack.enter_context((folder / name).open("r+b", buffering=0)) for name in ("orders", "done")
        )

    def told(self, what):
        """A failed test shows these."""
        print(what)
        return what

    def line(self):
        a, b, text = self.path(), self.path(), self.text()
        line = self.random.choice(
            [
                f"echo {text} > {a}",
                f"echo {text} >> {a}",
                f"mkdir -p {PurePath(a).parent}; echo {text} > {a}",
                f"sed -i s/x/{text}/ {a}",
                f"cp -r {a} {b}",
                f"mv -T {a} {b}",
                f"mv -T {a} {b}; echo {text} >> {b}",
                f"rm -r {a}",
                f"test -f {a} && chmod {self.random.choice(['600', '755'])} {a}",
                f"ln -sfT nowhere/{text} {a}",
                f"test -f {a} && ln -T {a} {b}",
            ]
        )
        return self.told(line)

    def command(self):
        self.host.attempt(self.line())

    def background(self):
        self.orders.write(self.line().encode() + b"\n")
        self.done.read(1)

    def tool(self):
        def operation():
            a, b = self.path(), self.path()
            return self.random.choice(
                [
                    write(a, self.text()),
                    {"action": "move", "path": a, "to": b, "overwrite": True},
                    {"action": "remove", "path": a, "recursive": True},
                    {"action": "mode", "path": a, "mode": 0o750},
                ]
            )

        self.host.ask(
            "change", **self.host.plan(*(self.told(operation()) for _ in range(self.random.choice([1, 1, 2]))))
        )

    def kill(self):
        self.orders.write("; ".join(self.line() for _ in range(6)).encode() + b"\n")
        time.sleep(self.random.random() * 0.008)
        self.told("kill")
        self.host.process.kill()
        self.stack.close()
        self.open()

    def user(self):
        name = self.path()
        file = self.root / name
        parents = [str(it) for it in PurePath(name).parents][:-1]
        if any(not is_folder(self.now.get(it)) or not is_folder(self.without_run.get(it, 0)) for it in parents):
            return
        if is_folder(self.now.get(name)) or file.is_symlink() or (file.exists() and file.stat().st_nlink > 1):
            return
        if name in self.touched and not self.sharing:
            return
        was_the_runs = self.now.get(name, ABSENT) != self.without_run.get(name, ABSENT)
        way = self.random.choice(["write", "save", "remove"])
        self.told(f"user: {way} {name}")
        if way == "write":
            file.write_text(self.text())
        elif way == "save":
            self.tenon.write(f"{name}.swap", self.text()).replace(file)
        else:
            file.unlink(missing_ok=True)
        if not self.look():
            return
        if was_the_runs or name in self.touched:
            self.shared.add(name)
        else:
            self.without_run[name] = self.now.get(name, ABSENT)
        self.users_texts[name] = self.now.get(name, ABSENT)

    def play(self):
        self.open()
        with self.stack:
            for _ in range(40):
                actors = [self.command, self.background, self.tool, self.user, self.kill]
                (actor,) = self.random.choices(actors, [6, 6, 5, 8, 1])
                actor()
                self.touched |= self.look()

    def expected(self, after):
        files = {path: it for path, it in self.without_run.items() if it != ABSENT}
        # A folder that the run made stays where the user has put something in it.
        held = {str(parent) for path in files for parent in PurePath(path).parents} - {"."}
        return {**{path: after.get(path) for path in held}, **files}


@pytest.mark.parametrize("seed", SEEDS)
def test_an_undo_restores_exactly_the_runs_part(tenon, seed):
    world = World(tenon, seed)
    world.play()
    with driving(tenon) as host:
        undone = world.told(host.call("undo", id="run", partial=True))
        conflicts = {it["path"] for it in undone["conflicts"]}
        after = state_of(tenon.root)
        expected = world.expected(after)
        if not world.shared:
            assert (conflicts, undone["skipped"]) == (set(), [])
            assert after == expected
        for path in after.keys() | expected.keys() | world.now.keys():
            found, left = after.get(path, ABSENT), world.now.get(path, ABSENT)
            if path in conflicts or path in undone["skipped"]:
                assert found == left, path
            elif path in world.shared:
                assert found in (world.users_texts[path], expected.get(path, ABSENT)), path
                assert found == left or left != world.users_texts[path] or left == ABSENT, path
            elif not (is_folder(found) and any(other.startswith(f"{path}/") for other in after)):
                assert found == expected.get(path, ABSENT), path

        host.call("undo", id="run", redo=True)
        assert state_of(tenon.root) == world.now
        world.told(host.call("undo", id="run", partial=True))
        assert state_of(tenon.root) == after
