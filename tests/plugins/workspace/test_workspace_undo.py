"""What a kept session stores, and what its undo restores."""

import os
import tempfile
import time
from pathlib import Path

import pytest
from workspace_driver import driving, git, repository, snapshot, write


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


def test_undo_leaves_git_alone(tenon):
    tenon.write("a", "a")
    repository(tenon.root)
    git(tenon.root, "config", "core.fsmonitor", f"touch {tenon.top}/ran")
    with driving(tenon) as host:
        host.call("open", keep="run-1")
        host.command("echo new > a")
        assert host.git_tool_may_write(".git/mark")
        assert host.call("undo", id="run-1")["restored"] == [{"path": "a", "effect": "changed"}]
    assert (tenon.root / ".git/mark").exists()
    assert not (tenon.top / "ran").exists()


def kept_bytes(tenon):
    return sum(path.stat().st_blocks * 512 for path in tenon.home.rglob("projects/**/*") if path.is_file())


@pytest.mark.parametrize(
    "script",
    [
        "cat data/large > /dev/null",
        "mv data moved; mv moved/large large",
        "chmod 600 data/large; touch data/other; ln data/large twin",
        "head -c 9000000 /dev/urandom > new",
    ],
)
def test_no_more_is_kept_than_was_changed(tenon, script):
    tenon.write("data/large", os.urandom(17 << 20))
    tenon.write("small", "old")
    before = snapshot(tenon.root)
    with driving(tenon) as host:
        host.call("open", keep="run-1")
        host.command(f"echo new > small; {script}")
        assert kept_bytes(tenon) < 1 << 16
        host.call("undo", id="run-1")
    assert snapshot(tenon.root) == before


@pytest.mark.parametrize(
    "script",
    [
        "mv data/a data/b; echo x >> data/b",
        "mv data/a data/b; rm data/b",
        "mv data/a t; mv data/c data/a; mv t data/c",
        "mv data moved; mkdir data; echo x > data/a; echo x > moved/c",
        "chmod 600 data/a; echo x > data/a",
        "ln data/a twin; echo x >> twin; rm twin",
        "echo x >> data/c",
        "mv data/a /tmp/a",
        "truncate -s 1 data/a; python3 -c 'import os; os.truncate(\"source\", 2)'",
        "exec 5>>data/a; mv data/a data/b; echo x >&5; exec 5>&-",
        "chmod 0 data/a; chmod 500 data",
        "mkdir -p x/y; touch x/y/z; chmod 0 x/y x",
        "rmdir data || rm data || ! mv source data/a/b || true",
        'python3 -c \'import mmap; f = open("data/a", "r+b"); m = mmap.mmap(f.fileno(), 0); f.close(); m[0] = 65\'',
    ],
)
def test_ignored_files_come_back_however_they_were_changed(tenon, script):
    for name in ("data/a", "data/c", "source"):
        os.utime(tenon.write(name, f"old {name}"), (1e9, 1e9))
    os.link(tenon.root / "data/c", tenon.top / "other name")
    tenon.write(".gitignore", "data/\nmoved/\n")
    before = snapshot(tenon.root)
    with driving(tenon) as host:
        host.call("open", keep="run-1")
        host.command(script)
    with driving(tenon) as host:
        assert host.call("undo", id="run-1")["skipped"] == []
        assert snapshot(tenon.root) == before
        host.call("undo", id="run-1", redo=True)
        host.call("undo", id="run-1")
    assert snapshot(tenon.root) == before
    assert (tenon.root / "data/a").stat().st_nlink == 1
    assert (tenon.top / "other name").read_text() == "old data/c"


def test_a_restored_source_is_newer_than_what_was_built_from_it(tenon):
    for name in ("main.c", "build/main.o", ".gitignore"):
        os.utime(tenon.write(name, "build/"), (1e9, 1e9))
    with driving(tenon) as host:
        host.call("open", keep="run-1")
        host.command("rm main.c; echo x > build/main.o")
        host.call("undo", id="run-1")
    assert (tenon.root / "main.c").stat().st_mtime > (tenon.root / "build/main.o").stat().st_mtime == 1e9


@pytest.mark.parametrize("save", ["in place", "by a rename"])
@pytest.mark.parametrize("script", ["echo run > a", "exec 5>a; echo run >&5", "exec 5>a; echo run >&5; sleep 600 &"])
def test_an_edit_of_a_file_that_a_command_wrote_or_holds_open_is_not_taken_for_the_commands(tenon, script, save):
    tenon.write("a", "old")
    with driving(tenon) as host:
        host.call("open", keep="run-1")
        host.command(script)
        tenon.write("a", "the user's") if save == "in place" else tenon.write("new", "the user's").replace(
            tenon.root / "a"
        )
        host.command("true")
    with driving(tenon) as host:
        assert host.error("undo", id="run-1")["message"].endswith(": a")
    assert (tenon.root / "a").read_text() == "the user's"


def test_a_file_that_the_shell_holds_open_between_commands_is_still_its_own(tenon):
    tenon.write("a", "old")
    with driving(tenon) as host:
        host.call("open", keep="run-1")
        host.command("exec 5>>a; echo 1 >&5")
        host.command("echo 2 >&5")
    with driving(tenon) as host:
        host.call("undo", id="run-1")
    assert (tenon.root / "a").read_text() == "old"


def test_the_users_version_that_the_session_overwrote_is_kept(tenon):
    with driving(tenon) as host:
        host.call("open", keep="run-1")
        host.command("echo first > a")
        tenon.write("a", "the user's")
        host.command("rm a")
        (conflict,) = host.call("undo", id="run-1", partial=True)["conflicts"]
    assert Path(conflict["theirs"]).read_text() == "the user's"


def test_a_state_folder_on_another_file_system_keeps_the_same(tenon):
    tenon.write("a", "old").chmod(0o640)
    before = snapshot(tenon.root)
    with tempfile.TemporaryDirectory(dir="/dev/shm") as home, driving(tenon, env={"TENON_HOME": home}) as host:
        host.call("open", keep="run-1")
        host.command("rm a")
        host.call("undo", id="run-1")
    assert snapshot(tenon.root) == before


def test_undo_covers_commands_that_run_unconfined(tenon):
    tenon.write("a", "old")
    tenon.settings({"sandbox": {"runUnconfined": True}})
    with driving(tenon) as host:
        host.call("open", keep="run-1")
        host.command("mv a ../a; echo x > b")
        host.call("undo", id="run-1")
    assert {name: content for name, (_, content) in snapshot(tenon.root).items()} == {"a": b"old"}


@pytest.mark.parametrize(("name", "mark"), [("log", "undo log 3"), ("journal", "journal 2")])
def test_a_record_file_of_another_format_is_refused_and_left_alone(tenon, name, mark):
    tenon.write("a", "old")
    with driving(tenon) as host:
        host.call("open", keep="run-1")
        host.command("echo new > a")
    log = next(tenon.home.rglob("undo/*/log"))
    assert log.read_bytes().startswith(b"tenon undo log 2\n")
    file = (log.parents[2] if name == "journal" else log.parent) / name
    later = f"tenon {mark}\n".encode() + b"a\0" * 21
    file.write_bytes(later)
    with driving(tenon) as host:
        for error in (host.error("undo", id="run-1"), host.error("open", keep="run-1")):
            assert f"/{name} has a format" in error["message"]
    assert (file.read_bytes(), (tenon.root / "a").read_text()) == (later, "new\n")


@pytest.mark.parametrize("killed", [False, True])
def test_undo_data_expires_after_thirty_days_in_any_project(tenon, killed):
    tenon.write("first/a", os.urandom(1 << 20))
    tenon.write("second/a", "")
    with driving(tenon, cwd="first") as host:
        host.call("open", keep="old")
        host.command("rm a")
        if killed:
            host.process.kill()
    for path in tenon.home.rglob("*"):
        os.utime(path, (time.time() - 31 * 86400,) * 2)
    assert kept_bytes(tenon) >= 1 << 20
    with driving(tenon, cwd="second") as host:
        host.call("open", keep="new")
    assert kept_bytes(tenon) < 1 << 16
    with driving(tenon, cwd="first") as host:
        assert host.error("undo", id="old")["code"] == "not_found"
