"""The limits on what the git tools give."""

import pytest
from limits import capped, trips  # noqa: F401
from workspace_driver import git


@pytest.fixture(autouse=True)
def repository(tenon):
    git(tenon.root, "init", "-q")
    git(tenon.root, "commit", "-q", "--allow-empty", "-m", "First")


def add_files(tenon, count):
    for number in range(count):
        tenon.write(f"{number}.txt", "")


def shown_commit(tenon, message):
    git(tenon.root, "commit", "-q", "--allow-empty", "-F", "-", input=message.encode())
    return tenon.calls("git_show")["commit"]


@trips("Each list from `git_status`")
def test_a_long_status_is_cut(tenon, limit):
    for count in limit.value, limit.value + 1:
        add_files(tenon, count)
        status = tenon.calls("git_status")
        assert (len(status["untracked"]), status["truncated"]) == (limit.value, count > limit.value)


@trips("Paths from `git_add`")
def test_many_added_paths_are_counted(tenon, limit):
    add_files(tenon, limit.value + 1)
    added = tenon.calls("git_add", all=True)
    assert (len(added["paths"]), added["count"]) == (limit.value, limit.value + 1)


@trips("Branches from `git_branch`")
def test_many_branches_are_cut(tenon, limit):
    more = "".join(f"create refs/heads/b{number} HEAD\n" for number in range(limit.value))
    git(tenon.root, "update-ref", "--stdin", input=more.encode())
    listed = tenon.calls("git_branch")
    assert (len(listed["branches"]), listed["truncated"]) == (limit.value, True)


@trips("The patch from `git_diff` or `git_show`")
def test_a_long_patch_is_cut(tenon, limit):
    tenon.write("a", "line\n" * limit.value)
    git(tenon.root, "add", ".")
    diff = tenon.calls("git_diff", staged=True)
    assert limit.value - len("+line\n") < len(diff["patch"]) <= limit.value and diff["truncated"]


@trips("Files from `git_diff` or `git_show`")
def test_many_changed_files_are_cut(tenon, limit):
    add_files(tenon, limit.value + 1)
    git(tenon.root, "add", ".")
    diff = tenon.calls("git_diff", staged=True, stat=True)
    assert (len(diff["files"]), diff["truncated"]) == (limit.value, True)


@trips("A commit's subject")
def test_a_long_subject_is_cut(tenon, limit):
    whole = "x" * limit.value
    assert [shown_commit(tenon, it)["subject"] for it in (whole, whole + "x")] == [whole, whole + "..."]


@trips("A commit's body")
def test_a_long_body_is_cut(tenon, limit):
    whole = "x" * limit.value
    assert [shown_commit(tenon, f"Subject\n\n{it}")["body"] for it in (whole, whole + "x")] == [whole, whole + "..."]


@trips("What a hook says as it refuses a commit")
def test_a_long_refusal_loses_its_start(tenon, limit):
    git(tenon.root, "config", "user.name", "T")
    git(tenon.root, "config", "user.email", "t@example.com")
    hook = f"#!/bin/sh\necho start; head -c {limit.value} /dev/zero | tr '\\0' Z; exit 1"
    tenon.write(".git/hooks/pre-commit", hook).chmod(0o755)
    add_files(tenon, 1)
    git(tenon.root, "add", "-A")
    message = tenon.tries("--yes", "tool", "call", "git_commit", "--input", '{"message": "Add"}')["error"]["message"]
    kept = message.partition("\n")[2]
    assert len(kept) + 1 == limit.value and kept.startswith("Z")  # The last line break is trimmed.


@trips("What git prints for one listing")
def test_a_huge_listing_is_refused(tenon, limit):
    tenon.cap *= 2  # The sandbox keeps what fits, and hands it over in several copies.
    for _ in range(11):
        git(tenon.root, "commit", "-q", "--allow-empty", "-F", "-", input=b"Z" * (limit.value // 10))
    limit.refused(tenon.calls("git_log")["error"])
