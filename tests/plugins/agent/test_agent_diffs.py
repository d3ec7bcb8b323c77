"""Runs that propose a diff, and the diffs at approval prompts."""

import signal
import subprocess

import pytest
from puppet import call, events_of, turn
from workspace_driver import git, repository, snapshot

EDIT = call("edit_file", path="f", edits=[{"old": "two", "new": "2"}])


@pytest.fixture(autouse=True)
def files(tenon):
    tenon.write("f", "one\ntwo\n")
    tenon.write("d/g", "gone\n")


def test_a_proposal_needs_no_approval_changes_nothing_and_applies(tenon, model):
    repository(tenon.root)
    before = snapshot(tenon.root)
    model.plays(
        turn(EDIT, call("move_file", {"from": "f", "to": "e"}), call("delete_file", path="d", recursive=True)),
        call("apply_patch", patch="--- a/e\n+++ b/e\n@@\n 2\n+three\n"),
        turn(call("write_file", path="new", content="x"), call("shell", command="touch ran"), call("git_status")),
        call("read_file", path="e"),
        "Done.",
    )
    done = tenon.run(*model.words("--propose"))
    assert "one\n2\nthree\n" in model.prompts[-1].last[0]
    assert "Nothing has changed" in model.prompts[-2].last[2]
    assert "shell" not in model.prompts[0].tools
    assert all(words in done.err for words in ("Done.", "deleted d/g", "added new"))
    assert snapshot(tenon.root) == before
    git(tenon.root, "apply", input=done.stdout)
    assert {name: entry[1] for name, entry in snapshot(tenon.root).items()} == {"e": b"one\n2\nthree\n", "new": b"x"}


def test_rules_that_deny_hold_in_a_proposal(tenon, model):
    tenon.settings({"workspace": {"readOnly": ["f"]}, "permissions": {"patchApply": {"decision": "deny"}}})
    model.plays(turn(EDIT, call("apply_patch", patch="--- /dev/null\n+++ b/n\n@@\n+x\n")), "Done.")
    end = model.run("--propose")[-1]
    assert [text.partition(":")[0] for text in model.prompts[-1].last] == ["error (read_only)", "error (forbidden)"]
    assert (end["diff"], end["changed"]) == ("", [])


def test_a_killed_proposal_leaves_no_file_and_resumes_with_its_draft(tenon, model):
    before = snapshot(tenon.root)
    failing = call("edit_file", path="f", edits=[{"old": "absent", "new": ""}])
    model.plays(
        turn(EDIT, failing),
        lambda _: process.kill() or turn("Lost."),
        call("edit_file", path="f", edits=[{"old": "2", "new": "II"}]),
        "Done.",
    )
    process = tenon.start(*model.words("--propose"), stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    assert process.wait(60) == -signal.SIGKILL
    assert snapshot(tenon.root) == before
    end = events_of(tenon.run("--json", "history", "resume", tenon.json("history", "list")[0]["id"]))[-1]
    assert end["diff"].endswith("@@ -1,2 +1,2 @@\n one\n-two\n+II\n")
    assert end["changed"] == [{"path": "f", "effect": "changed"}]
    assert snapshot(tenon.root) == before


def test_a_draft_that_no_longer_fits_is_not_resumed(tenon, model):
    end = model.plays(EDIT, "Done.").run("--propose", "--max-steps", 1, status=1)[-1]
    assert "+2\n" in end["diff"]
    resume = ("--json", "history", "resume", end["runId"], "--max-steps", 5)
    tenon.write("f", "other\n")
    assert "cannot be restored" in events_of(tenon.run(*resume, status=1))[-1]["reason"]
    tenon.write("f", "one\ntwo\n")
    assert events_of(tenon.run(*resume))[-1]["diff"] == end["diff"]


@pytest.mark.parametrize(
    ("wanted", "shows"),
    [
        (EDIT, "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n"),
        (call("write_file", path="f", content="one\n"), " one\n-two\n"),
        (call("write_file", path="/tmp/n", content="x\n"), "+++ b/tmp/n\n@@ -0,0 +1 @@\n+x\n"),
        (call("write_file", path="f", content="\0"), "Binary files a/f and b/f differ\n"),
        (call("move_file", {"from": "d", "to": "e"}), "rename from d/g\nrename to e/g\n"),
        (call("move_file", {"from": "f", "to": "d/g", "overwrite": True}), "-gone\n+one\n"),
        (call("delete_file", path="d", recursive=True), "+++ /dev/null\n@@ -1 +0,0 @@\n-gone\n"),
    ],
)
def test_an_approval_shows_the_real_diff(tenon, model, wanted, shows):
    before = snapshot(tenon.root)
    model.plays(wanted, "Done.").run(status=1)
    (waiting,) = tenon.json("approval", "list")
    assert shows in waiting["details"]["preview"]
    assert snapshot(tenon.root) == before
    assert tenon.run("approval", "approve", waiting["id"]).out == "Done.\n"
    assert not model.prompts[-1].last[0].startswith("error")


def test_a_file_that_changed_after_the_approval_is_asked_about_again(tenon, model):
    first = model.plays(call("write_file", path="f", content="new\n"), "Done.").run(status=1)[-1]["approvalId"]
    file = tenon.write("f", "the user's work\n")
    tenon.run("approval", "approve", first, status=1)
    (waiting,) = tenon.json("approval", "list")
    assert "-the user's work\n" in waiting["details"]["preview"]
    assert file.read_text() == "the user's work\n"
