"""Virtual files, the tracker and undo."""

import os
import time
from pathlib import Path

import pytest
from workspace_driver import driving, git, repository, snapshot, write


def data_file(tenon, module, path):
    tenon.module(module, contributions=[{"kind": "materializer", "name": module, "path": path, "content": module}])


def source_of(host, path):
    return Path(next(m["source"] for m in host.call("mounts", sandbox="shell")["mounts"] if m["path"] == path))


def test_tools_and_mounts_show_the_same_virtual_files(tenon):
    tenon.module("guide", agent={"agentsMd": [{"title": "Guide", "text": "One note a file."}]})
    data_file(tenon, "handbook", "/handbook/intro.md")
    with driving(tenon) as host:
        assert "One note a file." in host.read("/agent/AGENTS.md")
        assert host.read("/handbook/intro.md") == (source_of(host, "/handbook") / "intro.md").read_text() == "handbook"
        assert {"agent", "contacts", "notes", "tmp"} <= {
            entry["name"] for entry in host.call("list", path="/")["entries"]
        }
        error = host.refused(write("/handbook/intro.md", "x"))
        assert error["code"] == "read_only"
        assert "handbook" in error["hint"]
    assert snapshot(tenon.root) == {}


def test_a_refresh_renews_only_refreshed_files(tenon):
    with driving(tenon) as host:
        host.call("open")
        frozen, fresh = host.read("/contacts/ada/frozen.md"), host.read("/contacts/ada/fresh.md")
        token = host.call("mounts", sandbox="shell")["token"]
        host.call("refresh")
        assert host.read("/contacts/ada/frozen.md") == frozen
        assert host.read("/contacts/ada/fresh.md") != fresh
        assert host.call("mounts", sandbox="shell")["token"] == token


@pytest.mark.parametrize("second", ["/shared/a.md", "/shared/a.md/below"])
def test_two_modules_cannot_claim_one_path(tenon, second):
    data_file(tenon, "first", "/shared/a.md")
    data_file(tenon, "second", second)
    with driving(tenon) as host:
        error = host.error("open")
    assert error["code"] == "conflict"
    assert "'first' and 'second'" in error["message"]


@pytest.mark.parametrize("path", ["relative.md", "/usr/bin/git", "/a/../etc/passwd", "/top.md"])
def test_a_virtual_file_needs_a_folder_of_its_own(tenon, path):
    data_file(tenon, "odd", path)
    with driving(tenon) as host:
        assert host.error("open")["code"] == "validation"


def test_memory_goes_back_to_its_owner_with_the_run_context(tenon):
    with driving(tenon) as host:
        session = host.call("open")["id"]
        host.change(write("/notes/today.md", "by a tool"))
        host.call("refresh")
        notes = source_of(host, "/notes")
        (notes / "today.md").unlink()
        (notes / "new.md").write_text("by the shell")
        (notes / "link.md").symlink_to(tenon.write("private", "never saved"))
    for line in ("/notes/today.md = by a tool", "/notes/today.md = (deleted)", "/notes/new.md = by the shell"):
        assert host.log.count(f"saved for ada: {line}") == 1
    assert "never saved" not in host.log
    assert f"ended {session}" in host.log


def test_the_default_session_saves_memory_at_once(tenon):
    with driving(tenon) as host:
        host.change(write("/notes/today.md", "kept"))
    assert "/notes/today.md = kept" in host.log


def test_each_session_has_its_own_tmp(tenon):
    with driving(tenon) as host:
        host.change(write("/tmp/scratch.txt", "x"))
        host.call("open")
        assert host.error("read", path="/tmp/scratch.txt")["code"] == "not_found"


def test_the_tracker_reports_the_agents_changes_and_not_the_users(tenon):
    for name in ("edited", "gone", "folder/moved", "users", "by-tool"):
        tenon.write(name, "old")
    repository(tenon.root)
    with driving(tenon) as host:
        host.call("open")
        host.command("echo new > edited; rm gone; mv folder other; touch brief added; rm brief")
        tenon.write("users", "new")
        host.change(write("by-tool", "new"))
        assert host.changes() == {
            "added": "added",
            "by-tool": "changed",
            "edited": "changed",
            "folder/moved": "deleted",
            "gone": "deleted",
            "other/moved": "added",
        }


@pytest.fixture(params=["git", "plain"])
def project(tenon, request):
    for name in ("a", "b", "tree/deep/c", "users"):
        os.utime(tenon.write(name, name), (1e9, 1e9))
    tenon.write("run.sh", "run").chmod(0o755)
    (tenon.root / "link").symlink_to("a")
    if request.param == "git":
        repository(tenon.root)
    tenon.write("b", "not committed")
    tenon.write("untracked", b"\xff\x00")
    return tenon


WORK = "echo x >> a; echo x > b; rm -r tree link untracked; chmod 600 run.sh; echo x > tree; mkdir new; touch new/n"


def test_undo_restores_what_tools_and_the_shell_changed(project):
    before = snapshot(project.root)
    with driving(project) as host:
        host.call("open", keep="run-1")
        host.change(write("a", "by a tool"), write("made/by/tool", "x"))
        host.command(WORK)
    with driving(project) as host:
        changed = snapshot(project.root)
        planned = host.call("undo", id="run-1", dryRun=True)
        assert snapshot(project.root) == changed
        assert host.call("undo", id="run-1") == planned
    assert planned["skipped"] == []
    assert snapshot(project.root) == before


def test_undo_keeps_the_users_own_edits(project):
    with driving(project) as host:
        host.call("open", keep="run-1")
        project.write("a", "the user's, before the agent's")
        project.write("users", "the user's")
        before = snapshot(project.root)
        host.command(WORK)
        host.call("undo", id="run-1")
    assert snapshot(project.root) == before


def test_undo_refuses_to_overwrite_a_later_edit(project):
    with driving(project) as host:
        host.call("open", keep="run-1")
        host.command(WORK)
    project.write("b", "later")
    before = snapshot(project.root)
    with driving(project) as host:
        error = host.error("undo", id="run-1")
        assert host.error("undo", id="unknown")["code"] == "not_found"
    assert error["code"] == "conflict"
    assert error["message"].endswith(": b")
    assert snapshot(project.root) == before


def test_a_killed_session_can_be_resumed_and_undone(project):
    before = snapshot(project.root)
    with driving(project) as host:
        host.call("open", keep="run-1")
        host.command("echo 1 >> b")
        host.process.kill()
    with driving(project) as host:
        host.call("open", keep="run-1")
        host.command("echo 2 >> b; rm a")
    with driving(project) as host:
        host.call("undo", id="run-1")
    assert snapshot(project.root) == before


def test_undo_leaves_git_alone_and_names_what_it_cannot_restore(tenon):
    tenon.write(".gitignore", "out/\n")
    tenon.write("a", "a")
    tenon.write("out/built", "old")
    repository(tenon.root)
    git(tenon.root, "config", "core.fsmonitor", f"touch {tenon.top}/ran")
    index = (tenon.root / ".git/index").read_bytes()
    with driving(tenon) as host:
        host.call("open", keep="run-1")
        host.command("echo new > a; echo new > out/built")
        assert host.call("undo", id="run-1") == {
            "restored": [{"path": "a", "effect": "changed"}],
            "skipped": ["out/built"],
        }
    assert (tenon.root / ".git/index").read_bytes() == index
    assert not (tenon.top / "ran").exists()


def test_only_the_copies_that_an_undo_needs_are_kept(tenon):
    tenon.write("large", os.urandom(4 << 20))
    tenon.write("small", "old")
    with driving(tenon) as host:
        host.call("open", keep="run-1")
        host.command("echo new > small")
    assert sum(path.stat().st_blocks * 512 for path in tenon.home.rglob("undo/*/*")) < 1 << 20
    with driving(tenon) as host:
        host.call("undo", id="run-1")
    assert (tenon.root / "small").read_text() == "old"


@pytest.mark.parametrize(("name", "mark"), [("log", "undo log"), ("vigil", "vigil"), ("journal", "journal")])
def test_a_record_file_of_another_format_is_refused_and_left_alone(tenon, name, mark):
    tenon.write("a", "old")
    with driving(tenon) as host:
        host.call("open", keep="run-1")
        host.command("echo new > a")
    log = next(tenon.home.rglob("undo/*/log"))
    assert log.read_bytes().startswith(b"tenon undo log 1\n")
    file = (log.parents[2] if name == "journal" else log.parent) / name
    later = f"tenon {mark} 2\n".encode() + b"a\0" * 21
    file.write_bytes(later)
    with driving(tenon) as host:
        for error in (host.error("undo", id="run-1"), host.error("open", keep="run-1")):
            assert f"/{name} has a format" in error["message"]
    assert (file.read_bytes(), (tenon.root / "a").read_text()) == (later, "new\n")


def test_undo_data_expires_after_thirty_days(tenon):
    with driving(tenon) as host:
        host.call("open", keep="old")
        host.command("touch a")
    for path in tenon.home.rglob("undo/*/*"):
        os.utime(path, (time.time() - 31 * 86400,) * 2)
    with driving(tenon) as host:
        host.call("open", keep="new")
        assert host.error("undo", id="old")["code"] == "not_found"
