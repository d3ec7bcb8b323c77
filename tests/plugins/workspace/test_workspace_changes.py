"""workspace.change: all or none, whatever happens."""

import contextlib
import os
import resource
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from workspace_driver import driving, snapshot, write


def move(path, to, **more):
    return {"action": "move", "path": path, "to": to, **more}


def remove(path, **more):
    return {"action": "remove", "path": path, **more}


def children_of(parent):
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):
            if f"\nPPid:\t{parent}\n" in status.read_text(errors="replace"):
                found.append(int(status.parent.name))
    return found


def test_each_operation_sees_what_the_earlier_ones_did(tenon):
    tenon.write("a", "A")
    tenon.write("old/deep/b", "B")
    with driving(tenon) as host:
        effects = host.change(
            move("a", "old/a"),
            write("a/inside", "new"),
            write("old/deep/b", "B2", executable=True),
            move("old", "new/place"),
            {"action": "link", "path": "link", "to": "new/place/a"},
            remove("a", recursive=True),
        )
    assert [change["effect"] for change in effects] == ["added", "added", "changed", "added", "added", "deleted"]
    assert sorted(snapshot(tenon.root)) == [
        "link",
        "new",
        "new/place",
        "new/place/a",
        "new/place/deep",
        "new/place/deep/b",
    ]
    assert (tenon.root / "link").read_text() == "A"
    assert os.access(tenon.root / "new/place/deep/b", os.X_OK)


@pytest.mark.parametrize(
    ("last", "code"),
    [
        (write("b/below", "x"), "conflict"),
        (write("conf", "x"), "conflict"),
        (write("b", "x", expect="absent"), "conflict"),
        (write("b", "x", expect="1-0"), "conflict"),
        (move("a", "b"), "conflict"),
        (move("plain", "plain/inside"), "conflict"),
        (remove("missing"), "not_found"),
        (remove("plain"), "conflict"),
        (remove(".", recursive=True), "forbidden"),
        (remove("conf", recursive=True), "read_only"),
        (move("conf", "elsewhere"), "read_only"),
        (move("plain", "absent"), "read_only"),
        (move("b", "new.lock"), "read_only"),
        ({"action": "link", "path": "absent", "to": "plain"}, "read_only"),
    ],
)
def test_a_refused_operation_stops_all(tenon, last, code):
    for name in ("a", "b", "conf/x.lock", "plain/c"):
        tenon.write(name, name)
    before = snapshot(tenon.root)
    with driving(tenon, {"readOnly": ["*.lock", "absent/c"]}) as host:
        assert host.refused(write("a", "new"), write("fresh/file", "new"), last)["code"] == code
    assert snapshot(tenon.root) == before


def test_only_a_folder_that_ends_up_empty_is_pruned(tenon):
    for name in ("emptied/a", "held/a", "held/.env"):
        tenon.write(name, "x")
    with driving(tenon, {"hidden": [".env"]}) as host:
        pruning = [{"action": "prune", "path": path} for path in ("emptied", "held", "missing", ".")]
        host.change(remove("emptied/a"), remove("held/a"), *pruning)
    assert sorted(snapshot(tenon.root)) == ["held", "held/.env"]


def test_a_dry_run_changes_nothing(tenon):
    with driving(tenon) as host:
        assert host.change(write("x/a", "a"), dryRun=True) == [{"path": "x/a", "effect": "added"}]
    assert snapshot(tenon.root) == {}


def test_a_failing_disk_rolls_all_back(tenon):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    for name in ("a", "b", "c"):
        tenon.write(name, name)
    before = snapshot(tenon.root)
    with driving(tenon, preexec_fn=limit_file_size) as host:
        error = host.refused(write("a", "new"), remove("b"), move("c", "x/c"), write("x/large", "x" * 300_000))
    assert "x/large" in error["message"]
    assert snapshot(tenon.root) == before


def test_a_write_keeps_mode_owner_attributes_and_links(tenon):
    file = tenon.write("real", "old")
    (tenon.root / "link").symlink_to("real")
    if os.geteuid() == 0:
        os.chown(file, 1234, 5678)
    file.chmod(0o750)
    with contextlib.suppress(OSError):  # This file system may have none.
        os.setxattr(file, "user.note", b"kept")

    def facts():
        status = file.stat()
        return status.st_mode, status.st_uid, status.st_gid, {n: os.getxattr(file, n) for n in os.listxattr(file)}

    before = facts()
    with driving(tenon) as host:
        host.change(write("link", "new"))
    assert (file.read_text(), facts()) == ("new", before)
    assert (tenon.root / "link").is_symlink()


def test_a_folder_moves_between_the_project_and_the_private_tmp(tenon):
    tenon.write("folder/a", "a")
    with driving(tenon) as host:
        host.change(move("folder", "/tmp/parked"))
        assert (snapshot(tenon.root), host.read("/tmp/parked/a")) == ({}, "a")
        host.change(move("/tmp/parked", "back"))
    assert (tenon.root / "back/a").read_text() == "a"


def test_the_lock_keeps_another_process_waiting(tenon):
    tenon.write("count", "0")
    with driving(tenon) as first, driving(tenon) as second:
        lock = first.call("lock")["handle"]
        second.send("change", **second.plan(write("count", "second")))
        version = first.call("read", path="count")["version"]
        first.change(write("count", "first", expect=version), lock=lock)
        assert "result" in second.process.stdout.readline()
    assert (tenon.root / "count").read_text() == "second"


@pytest.mark.parametrize("after", [0, 150, 290])
@pytest.mark.parametrize("watchdog_too", [False, True])
def test_a_change_that_is_killed_midway_is_all_or_none(tenon, after, watchdog_too):
    names = [f"folder{number % 7}/file{number}" for number in range(300)]
    for name in names:
        tenon.write(name, "old")
    before = snapshot(tenon.root)
    with driving(tenon) as host:
        host.send("change", **host.plan(*(write(name, "new") for name in names)))
        while (tenon.root / names[after]).read_text() == "old":
            assert host.process.poll() is None
        host.process.send_signal(signal.SIGSTOP)
        for child in children_of(host.process.pid) if watchdog_too else []:
            os.kill(child, signal.SIGKILL)
        host.process.kill()
    if watchdog_too:
        with driving(tenon) as host:
            host.read(names[0])
    assert snapshot(tenon.root) in (before, {k: v and (v[0], b"new") for k, v in before.items()})
