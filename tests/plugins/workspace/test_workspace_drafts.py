"""Draft sessions and their diffs, with the disk and git as the judges."""

import os
import random
import shutil

import pytest
from conftest import Tenon
from plugins.workspace.test_files_patch import NAMES, as_git_sees, put, random_lines
from workspace_driver import driving, git, repository, snapshot, write


@pytest.fixture
def draft(tenon):
    for name in ("a", "d/b", "d/x.lock"):
        tenon.write(name, "old\n")
    with driving(tenon, {"readOnly": ["*.lock"]}) as host:
        host.call("open", draft=True)
        yield host


def test_a_draft_is_seen_in_its_session_and_not_on_the_disk(tenon, draft):
    before = snapshot(tenon.root)
    draft.change(write("new/c", "made\n"), {"action": "move", "path": "a", "to": "new/a"})
    assert (draft.read("new/c"), draft.read("new/a")) == ("made\n", "old\n")
    assert draft.ask("read", path="new/c", offset=1, length=2)["bytes"] == "ad"
    assert draft.error("read", path="a")["code"] == "not_found"
    assert [entry["name"] for entry in draft.call("list")["entries"]] == ["d", "new"]
    assert draft.changes() == {"a": "deleted", "new/a": "added", "new/c": "added"}
    assert "rename from a\nrename to new/a\n" in draft.call("diff")["text"]
    assert snapshot(tenon.root) == before


def test_the_rules_hold_and_only_tmp_is_really_written(draft):
    assert draft.refused(write("a", "x"), write("d/x.lock", "x"))["code"] == "read_only"
    assert draft.refused({"action": "remove", "path": "d", "recursive": True})["code"] == "read_only"
    assert "outside the project" in draft.refused(write("/notes/today.md", "x"))["message"]
    draft.change(write("/tmp/note", "x"))
    assert (draft.read("/tmp/note"), draft.call("diff")["text"]) == ("x", "")
    assert [path for path, kind in draft.mounts().items() if kind in ("writable", "gated")] == ["/tmp"]
    draft.change({"action": "link", "path": "l", "to": "d/x.lock"})
    assert draft.refused(write("l", "x"))["code"] == "read_only"


def test_a_change_that_is_taken_back_leaves_no_diff(draft):
    draft.change(write("a", "new\n"), write("b", ""))
    draft.change(write("a", "old\n"), {"action": "remove", "path": "b"})
    assert (draft.call("diff")["text"], draft.changes()) == ("", {})


def random_operation(dice, folder):
    present = sorted(snapshot(folder).items())
    name, entry = dice.choice(present) if present and dice.random() < 0.8 else (dice.choice(NAMES), None)
    action = dice.choice(["write"] * 5 + ["move", "move", "remove", "mode", "link"])
    if action == "write":
        lines = entry[1].decode(errors="ignore").splitlines(keepends=True) if isinstance(entry, tuple) else []
        for _ in range(dice.randint(0, 4)):
            at = dice.randint(0, len(lines))
            fresh = random_lines(dice, dice.randint(0, 3), ["\n", "\n", "\r\n", ""])
            lines[at : at + dice.randint(0, 3)] = [line.decode() for line in fresh]
        return write(name, "".join(lines))
    more = {
        "move": {"to": dice.choice(NAMES), "overwrite": dice.random() < 0.5},
        "remove": {"recursive": dice.random() < 0.7},
        "mode": {"executable": (folder / name).is_dir() or dice.random() < 0.7},
        "link": {"to": dice.choice(["nowhere", "b.txt"])},
    }
    return {"action": action, "path": name, **more[action]}


def copy_of(tenon, name):
    (tenon.top / name).mkdir()
    other = Tenon(tenon.top / name)
    shutil.copytree(tenon.root, other.root, symlinks=True, dirs_exist_ok=True)
    return other


def assert_it_applies(tenon, patch, wanted):
    by_git = copy_of(tenon, "git").root
    repository(by_git)
    git(by_git, "apply", "--allow-empty", "--whitespace=nowarn", input=patch.encode())
    assert as_git_sees(by_git) == wanted, patch
    if patch:
        tenon.tool("apply_patch", {"patch": patch})
    assert as_git_sees(tenon.root) == wanted, patch


@pytest.mark.parametrize("seed", range(int(os.environ.get("TENON_TEST_SEEDS", "20"))))
def test_a_draft_acts_as_the_disk_and_its_diff_gives_the_same_bytes(tenon, seed):
    dice = random.Random(seed)
    for name in dice.sample(NAMES, 8):
        put(dice, tenon.root / name)
    before = snapshot(tenon.root)
    twin = copy_of(tenon, "twin")

    def seen(answer):
        return answer["error"]["code"] if "error" in answer else answer

    with driving(tenon) as drafted, driving(twin) as real:
        drafted.call("open", draft=True)
        for _ in range(30):
            plan = real.plan(random_operation(dice, twin.root))
            assert seen(drafted.ask("change", **plan)) == seen(real.ask("change", **plan)), plan
            name = dice.choice([".", "d", "d/f", *NAMES])
            for service in ("read", "inspect", "list"):
                assert seen(drafted.ask(service, path=name)) == seen(real.ask(service, path=name)), (service, name)
        patch = drafted.call("diff")["text"]
    assert snapshot(tenon.root) == before
    assert_it_applies(tenon, patch, as_git_sees(twin.root))


@pytest.mark.parametrize("kind", ["different", "shuffled", "few kinds", "one line"])
def test_large_files_are_compared(tenon, kind):
    dice = random.Random(1)
    old = [f"{dice.randrange(4) if kind == 'few kinds' else number}\n" for number in range(50_000)]
    new = [f"x{line}" for line in old] if kind == "different" else dice.sample(old, len(old))
    if kind == "one line":
        new = [*old[:777], "x\n", *old[778:]]
    tenon.write("f", "".join(old))
    with driving(tenon) as host:
        host.call("open", draft=True)
        host.change(write("f", "".join(new)))
        patch = host.call("diff")["text"]
    assert kind != "one line" or patch.endswith("@@ -775,7 +775,7 @@\n 774\n 775\n 776\n-777\n+x\n 778\n 779\n 780\n")
    assert_it_applies(tenon, patch, {"f": (0, "".join(new).encode())})
