"""Shared clones, submodules, and the tools that stash, restore, amend and move."""

import shutil
import time

import pytest
from conftest import write_file
from mcp_clients import over_stdio
from puppet import call
from sandbox_driver import sh
from test_git import user  # noqa: F401
from workspace_driver import git, repository


@pytest.fixture
def root(tenon):
    for name in ("a.txt", "b.txt", "src/c.txt", "notes/plan"):
        tenon.write(name, f"{name}\n")
    repository(tenon.root)
    return tenon.root


def says(folder, *words):
    return git(folder, *words, text=True).rstrip()


def short_status(folder):
    return says(folder, "status", "--short", "--untracked-files=all").splitlines()


def refusal(tenon, name, /, status=1, **value):
    return tenon.tool(name, value, status=status)["error"]


def other_repository(tenon, name):
    write_file(tenon.top / name / "src/code.c", "one\n")
    repository(tenon.top / name)
    return tenon.top / name


@pytest.mark.parametrize("folder", ["", "src"])
def test_a_shared_clone_has_its_history(tenon, folder):
    git(tenon.top, "clone", "-q", "--shared", other_repository(tenon, "lender"), "between")
    git(tenon.top, "clone", "-q", "--shared", "between", "clone")
    at = ["-C", tenon.top / "clone" / folder]
    write_file(tenon.top / "clone/src/code.c", "two\n")
    assert "-one\n+two" in tenon.run(*at, "git", "diff").out
    tenon.run(*at, "git", "commit", "-a", "-m", "Second")
    assert len(tenon.json(*at, "git", "log")["commits"]) == 2
    if not folder:
        assert tenon.run(*at, "sh", "-c", "git show HEAD~1:src/code.c").out == "one\n"
        tenon.run(*at, "sh", "-c", f"touch {tenon.top}/lender/.git/objects/x", status=1)
        tenon.run(*at, "sh", "-c", f"cat {tenon.top}/lender/src/code.c", status=1)
    shutil.rmtree(tenon.top / "clone/.git/objects")
    (tenon.top / "clone/.git/objects").mkdir()
    assert "missing" in tenon.error(*at, "git", "log")["message"]


@pytest.fixture
def lib(tenon, root):
    git(
        root,
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        other_repository(tenon, "origin"),
        "deps/lib",
    )
    git(root, "commit", "-qm", "Add lib")
    return root / "deps/lib"


def test_changes_in_a_submodule_are_shown(tenon, lib):
    assert tenon.tool("git_status")["clean"]
    tenon.write("deps/lib/src/code.c", "two\n")
    tenon.write("deps/lib/new", "")
    tenon.write("deps/lib/.env", "TOKEN=abcdef123456\n")
    tenon.write("a.txt", "changed\n")
    status = tenon.tool("git_status")
    assert [change["path"] for change in status["unstaged"]] == ["a.txt", "deps/lib/src/code.c"]
    assert (status["untracked"], status["submodules"]) == (["deps/lib/new"], ["deps/lib"])
    assert "submodules" not in tenon.tool("git_status", {"paths": ["a.txt"]})
    for more in ({"paths": ["deps"]}, {"paths": ["deps/lib/src/code.c"], "revision": "HEAD"}):
        diff = tenon.tool("git_diff", more)
        assert [file["path"] for file in diff["files"]] == ["deps/lib/src/code.c"]
        assert "+++ b/deps/lib/src/code.c\n@@ -1 +1 @@\n-one\n+two\n" in diff["patch"]
    assert tenon.run("git", "show", "HEAD:deps/lib/src/code.c").out == "one\n"


def test_a_submodule_gets_commits_of_its_own(tenon, root, lib):
    tenon.write("deps/lib/src/code.c", "two\n")
    assert "one repository" in refusal(tenon, "git_add", 2, paths=["a.txt", "deps/lib/src"])["hint"]
    tenon.tool("git_add", {"paths": ["deps/lib/src"]})
    assert "submodule" in refusal(tenon, "git_commit", message="Two")["hint"]
    assert refusal(tenon, "git_commit", message="Two", submodule="src")["code"] == "not_found"
    tenon.tool("git_commit", {"message": "Two", "submodule": "deps/lib"})
    assert tenon.tool("git_log", {"paths": ["deps/lib/src"]})["commits"][0]["subject"] == "Two"
    tenon.tool("git_commit", {"message": "Take it up", "all": True})
    assert short_status(root) == []
    assert says(root, "rev-parse", "HEAD:deps/lib") == says(lib, "rev-parse", "HEAD")


def make_changes(tenon, root):
    tenon.write("a.txt", "staged\n")
    tenon.write("added", "added\n")
    git(root, "add", "a.txt", "added")
    tenon.write("a.txt", "later\n")
    (root / "b.txt").unlink()
    tenon.write("new/[x]", "untracked\n")
    return short_status(root)


@pytest.mark.parametrize("pusher", ["tenon", "git"])
@pytest.mark.parametrize("popper", ["tenon", "git"])
def test_a_stash_is_gits_own_and_loses_nothing(tenon, root, pusher, popper):
    before = make_changes(tenon, root)
    tenon.run("git", "stash", "-u", "-m", "Aside") if pusher == "tenon" else git(root, "stash", "-u", "-m", "Aside")
    assert short_status(root) == [] and not (root / "new").exists()
    assert tenon.run("git", "stash", "list").out.endswith(": Aside\n")
    tenon.run("git", "stash", "pop") if popper == "tenon" else git(root, "stash", "pop", "--index")
    assert short_status(root) == before
    assert ((root / "a.txt").read_text(), says(root, "show", ":a.txt")) == ("later\n", "staged")
    assert says(root, "stash", "list") == "" and not list((root / ".git").glob("index.*"))


def test_a_stash_takes_only_the_paths_named(tenon, root):
    make_changes(tenon, root)
    assert tenon.tool("git_stash", {"paths": ["b.txt"]})["files"]["paths"] == ["b.txt"]
    assert short_status(root) == ["MM a.txt", "A  added", "?? new/[x]"]
    assert len(tenon.tool("git_stash", {"action": "apply"})["stashes"]) == 1
    assert short_status(root) == ["MM a.txt", "A  added", " D b.txt", "?? new/[x]"]
    assert refusal(tenon, "git_stash", action="pop", entry=1)["code"] == "not_found"


def test_a_stash_that_does_not_fit_is_kept(tenon, root):
    tenon.write("a.txt", "mine\n")
    tenon.tool("git_stash")
    tenon.write("a.txt", "theirs\n")
    assert "overwritten" in refusal(tenon, "git_stash", action="pop")["message"]
    assert (root / "a.txt").read_text() == "theirs\n"
    git(root, "commit", "-qam", "Theirs")
    assert "conflicts in a.txt" in refusal(tenon, "git_stash", action="pop")["message"]
    assert "mine" in (root / "a.txt").read_text() and says(root, "stash", "list")


def test_secrets_and_protected_files_stay_out_of_a_stash(tenon, root):
    tenon.settings({"workspace": {"hidden": ["notes/"], "readOnly": ["src/"]}})
    for name in ("a.txt", "notes/plan", "notes/new", "src/c.txt", ".env"):
        tenon.write(name, "TOKEN=abcdef123456\n")
    git(root, "add", "notes/plan")
    stashed = tenon.tool("git_stash", {"untracked": True})
    assert stashed["files"]["paths"] == ["a.txt"] and "src/c.txt" in stashed["left"]
    assert says(root, "diff", "--name-only", "HEAD", "stash") == "a.txt"
    assert says(root, "diff", "--name-only", "HEAD", "stash^2") == ""
    assert {"M  notes/plan", " M src/c.txt", "?? .env", "?? notes/new"} <= set(short_status(root))
    git(root, "stash", "push", "notes/plan")
    assert refusal(tenon, "git_stash", action="pop")["code"] == "forbidden"
    assert "abcdef" not in tenon.run("git", "show", "stash@{0}").out


def test_restore_discards_only_what_it_may(tenon, root):
    tenon.settings({"workspace": {"hidden": ["notes/"]}})
    make_changes(tenon, root)
    tenon.write("notes/plan", "mine\n")
    tenon.write("intended", "kept\n")
    git(root, "add", "-N", "intended")
    assert tenon.tool("git_restore", {"paths": ["."]})["paths"] == ["a.txt", "b.txt"]
    kept = [(root / name).read_text() for name in ("a.txt", "b.txt", "notes/plan", "intended", "new/[x]")]
    assert kept == ["staged\n", "b.txt\n", "mine\n", "kept\n", "untracked\n"]
    tenon.run("git", "restore", "-r", "HEAD", "a.txt")
    assert ((root / "a.txt").read_text(), says(root, "show", ":a.txt")) == ("a.txt\n", "staged")
    assert refusal(tenon, "git_restore", paths=["b.txt"])["code"] == "conflict"
    tenon.settings({"workspace": {"readOnly": ["a.txt"]}})
    assert refusal(tenon, "git_restore", paths=["a.txt"])["code"] == "read_only"


@pytest.mark.parametrize("tool", ["git_restore", "git_stash"])
def test_a_folder_in_a_files_place_is_not_removed(tenon, root, tool):
    (root / "a.txt").unlink()
    tenon.write("a.txt/mine", "kept")
    assert "make room" in refusal(tenon, tool, paths=["a.txt"])["message"]
    assert (root / "a.txt/mine").exists()


def test_amend_replaces_a_commit_that_is_not_pushed(tenon, root):
    git(root, "commit", "-q", "--allow-empty", "-m", "Subject\n\nBody")
    old = says(root, "rev-parse", "HEAD")
    tenon.write("a.txt", "more\n")
    assert old[:12] in tenon.run("git", "commit", "--amend", "-a").out
    assert (says(root, "log", "-1", "--format=%B"), says(root, "show", "HEAD:a.txt")) == ("Subject\n\nBody", "more")
    tenon.run("git", "commit", "--amend", "-m", "Better")
    assert says(root, "log", "--format=%s").splitlines()[:-1] == ["Better"]
    git(root, "update-ref", "refs/remotes/origin/main", "HEAD")
    assert "origin/main" in refusal(tenon, "git_commit", amend=True, message="Again")["message"]
    assert refusal(tenon, "git_commit", 2)["code"] == "validation"


def test_a_move_is_staged_and_changes_stay_unstaged(tenon, root):
    tenon.write("a.txt", "changed\n")
    tenon.run("git", "mv", "a.txt", "src")
    assert tenon.tool("git_mv", {"from": "src", "to": "lib/src"})["paths"] == ["lib/src/a.txt", "lib/src/c.txt"]
    assert short_status(root) == ["RM a.txt -> lib/src/a.txt", "R  src/c.txt -> lib/src/c.txt"]
    tenon.settings({"workspace": {"hidden": ["notes/plan"]}})
    assert refusal(tenon, "git_mv", **{"from": "notes", "to": "open"})["code"] == "forbidden"
    assert refusal(tenon, "git_mv", **{"from": "b.txt", "to": "lib/src/c.txt"})["code"] == "conflict"
    assert refusal(tenon, "git_mv", **{"from": "b.txt", "to": "/tmp/b"})["code"] == "forbidden"


@pytest.mark.parametrize("words", ["stash -u", "restore a.txt", "mv a.txt z", "commit --amend -m X"])
def test_an_agent_is_asked_first(tenon, root, words):
    before = make_changes(tenon, root), says(root, "rev-parse", "HEAD")
    assert "approv" in sh(tenon, f"tenon git {words}", status=None).err
    assert (short_status(root), says(root, "rev-parse", "HEAD")) == before


def test_an_undo_brings_back_what_was_restored_stashed_or_moved(tenon, root, model):
    for name in ("a.txt", "b.txt", "new"):
        tenon.write(name, "mine\n")
    steps = [call("git_restore", paths=["a.txt"]), call("git_stash", untracked=True, paths=["b.txt", "new"])]
    model.plays(*steps, call("git_mv", **{"from": "src", "to": "lib"}), "Done.")
    tenon.run("--yes", *model.words())
    assert (root / "lib/c.txt").exists() and not (root / "new").exists() and (root / "a.txt").read_text() == "a.txt\n"
    tenon.run("history", "undo", tenon.json("history", "list")[0]["id"])
    assert [(root / name).read_text() for name in ("a.txt", "b.txt", "new", "src/c.txt")] == ["mine\n"] * 3 + [
        "src/c.txt\n"
    ]


def test_a_running_host_sees_a_change_of_gits_settings(tenon, root):
    with over_stdio(tenon, "--yes") as client:
        for name in ("Ada", "Bea"):
            (tenon.top / "user/.gitconfig").write_text(f"[user]\nname = {name}\nemail = a@example.org\n")
            time.sleep(2.1)  # What is newer is never remembered.
            tenon.write(name, "")
            client.call("git_add", all=True)
            client.call("git_commit", message=name)
            assert client.call("git_log")["structuredContent"]["commits"][0]["author"] == name
