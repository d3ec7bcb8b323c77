"""Sessions, their virtual files and the tracker."""

from pathlib import Path

import pytest
from workspace_driver import driving, git, repository, snapshot, write


def data_file(tenon, module, path):
    tenon.module(module, contributions=[{"kind": "materializer", "name": module, "path": path, "content": module}])


def source_of(host, path):
    return Path(next(m["source"] for m in host.plan_of()["mounts"] if m["path"] == path))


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
        token = host.plan_of()["token"]
        host.call("refresh")
        assert host.read("/contacts/ada/frozen.md") == frozen
        assert host.read("/contacts/ada/fresh.md") != fresh
        assert host.plan_of()["token"] == token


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


IGNORED = """
*.log
!keep.log
/top
only-folder/
docs/**/*.tmp
a/**
**/cache
\\#hash
trailing\x20\x20
{brace,x}
[0-9].txt
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_new_file_is_build_output_where_git_ignores_it(tenon, ending):
    tenon.write(".gitignore", "\ufeff" + IGNORED.replace("\n", ending))
    tenon.write("sub/.gitignore", "!back.log\n/own\n")
    repository(tenon.root)
    tenon.write(".git/info/exclude", "local\n")
    names = (
        "x.log keep.log top only-folder/x docs/a.tmp docs/b/c/a.tmp a/b cache/x #hash trailing {brace,x} brace 1.txt"
    )
    paths = [folder + name for folder in ("", "sub/") for name in [*names.split(), "back.log", "own", "local"]]
    paths.append("file/only-folder")
    with driving(tenon) as host:
        host.call("open")
        host.command("".join(f"install -D /dev/null '{path}';" for path in paths))
        output = {it["path"] for it in host.call("changes") if it.get("buildOutput")}
    assert output == set(git(tenon.root, "check-ignore", *paths, text=True).splitlines())
    assert 10 < len(output) < len(paths) - 10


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
