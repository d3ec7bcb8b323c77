"""A command asks for its effects, and not for its words."""

import os
import shutil
import time

import pytest
from mcp_clients import over_stdio
from puppet import call, events_of, eventually, turn
from workspace_driver import git, repository, snapshot


def shell(command):
    return call("shell", command=command)


def edit(old, new):
    return call("edit_file", path="list.txt", edits=[{"old": old, "new": new}])


@pytest.fixture
def project(tenon):
    tenon.write("list.txt", "plum\n")
    tenon.write(".gitignore", "build/\n*.log\n")
    repository(tenon.root)
    tenon.write("build/mine.o", "mine")
    tenon.write("mine.log", "mine")
    return tenon


def parks(project, model, *answers, flags=()):
    assert model.plays(*answers).run(*flags, status=1)[-1]["status"] == "parked"
    (waiting,) = project.json("approval", "list")
    return waiting


def approve(project, *flags, status=0):
    (waiting,) = project.json("approval", "list")
    return events_of(project.run("--json", "approval", "approve", waiting["id"], *flags, status=status))[-1]


@pytest.mark.parametrize(
    "command",
    [
        "git log | head -1; ls; N=2 bash -c 'echo $((N * 2))' > /tmp/x; cat /tmp/x",
        "f() { cat list.txt; }; f | python3 -c 'print(input())'",
        "tenon git status",
        "echo a > build/new.o; echo b >> build/new.o; mv build/new.o build/b.o; echo c > new.log",
        "python3 -c 'import tempfile; tempfile.TemporaryDirectory(dir=\".\").cleanup()'",
    ],
)
def test_what_changes_no_file_of_the_users_runs_unasked(project, model, command):
    assert model.plays(shell(command), "Done.").run()[-1]["status"] == "completed"
    assert "[exit status" not in model.prompts[-1].last[0]


def test_a_later_run_replaces_what_tenons_commands_made_unless_the_user_has_changed_it(project, model):
    build = shell("echo $RANDOM > build/app; rm -f run.log; echo x > run.log")
    for _ in range(2):
        model.plays(build, "Done.").run()
    project.write("run.log", "my notes")
    assert "run.log" in parks(project, model, build)["reason"]


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("echo x > new.log; mkdir build/sub; sed -i s/plum/fig/ list.txt; echo y > late.log", "list.txt"),
        ("echo x > new.txt", "new.txt"),
        ("rm mine.log", "mine.log"),
        ("rm -r build", "build/mine.o"),
        ("mv list.txt build/", "list.txt"),
        ("chmod +x list.txt", "list.txt"),
        ("echo '*' >> .gitignore", ".gitignore"),
        ("mktemp left.XXXX", "left."),
    ],
)
def test_any_other_change_waits_and_nothing_has_changed(project, model, command, named):
    before = snapshot(project.root)
    waiting = parks(project, model, shell(command), "Done.")
    assert named in waiting["reason"] and snapshot(project.root) == before
    assert approve(project)["status"] == "completed" and snapshot(project.root) != before
    project.run("history", "undo")
    assert snapshot(project.root) == before


def test_an_approved_command_runs_once_from_where_it_began(project, model):
    parks(project, model, shell("cd build"), shell("cd ..; echo x >> new.log; echo fig >> list.txt"), "Done.")
    approve(project, "--reason", "Keep it sorted.")
    assert [(project.root / it).read_text() for it in ("new.log", "list.txt")] == ["x\n", "plum\nfig\n"]
    assert model.prompts[-1].last[-1].endswith("said: Keep it sorted.")


def test_a_process_in_the_background_cannot_borrow_an_allowed_commands_consent(project, model):
    project.settings({"permissions": {"shell": {"allow": ["sleep *", "touch /tmp/go"]}}})
    lurker = shell("(until test -e /tmp/go; do sleep 0.01; done; rm list.txt) &")
    assert "list.txt" in parks(project, model, lurker, shell("touch /tmp/go; sleep 60"))["reason"]
    assert (project.root / "list.txt").exists()


@pytest.mark.parametrize(
    "settings",
    [
        {"permissions": {"shell": {"ask": ["cat *"]}}},
        {"permissions": {"shell": {"ask": ["cat *"]}, "mode": "auto", "tools": {"allow": ["shell"]}}},
        {"permissions": {"shell": {"inheritDefaults": False}}},
        {"permissions": {"tools": {"ask": ["sh*"]}, "mode": "auto"}},
        {"sandbox": {"network": True}, "permissions": {"mode": "auto"}},
    ],
)
def test_the_users_rules_and_an_open_network_ask_before_it_starts(project, model, settings):
    project.settings(settings)
    assert "changes" not in parks(project, model, shell("cat list.txt")).get("details", {})


def test_always_covers_the_kind_of_command(project, model):
    later = shell("cd . && sed -i s/fig/pear/ list.txt | tail -1")
    parks(project, model, shell("sed -i s/plum/fig/ list.txt"), later, shell("rm list.txt"), "Done.")
    assert approve(project, "--always", status=1)["status"] == "parked"
    assert (project.root / "list.txt").read_text() == "pear\n"


class TestAuto:
    WORK = (
        edit("plum", "fig"),
        shell("echo x > new.txt"),
        call("apply_patch", patch="--- a/new.txt\n+++ b/new.txt\n@@ -1 +1 @@\n-x\n+y\n"),
        call("git_add", paths=["list.txt", "new.txt"]),
        call("git_commit", message="Change the list"),
        "Done.",
    )

    def test_only_the_commit_asks_and_shows_what_is_staged(self, project, model):
        waiting = parks(project, model, *self.WORK, flags=["--mode", "auto"])
        assert waiting["details"]["preview"] == "Change the list\n\n  M list.txt\n  A new.txt\n"

    def test_a_question_switches_the_thread(self, project, model, terminal):
        person = terminal(*model.plays(*self.WORK).words())
        person.expect("auto: all that can be undone")
        person.type("auto\n")
        person.expect("'git_commit' needs your approval")
        person.type("n\n")
        assert person.end() == 0 and (project.root / "new.txt").read_text() == "y\n"

    def test_an_untrusted_project_cannot_choose_it(self, project, model):
        project.write("tenon.json", {"permissions": {"mode": "auto", "tools": {"allow": ["*"]}}})
        assert parks(project, model, *self.WORK)["name"] == "edit_file"

    def test_what_lies_outside_the_project_still_asks(self, project, model):
        file = project.write("../beside/a", "old")
        project.settings({"workspace": {"writable": [str(file.parent)]}, "permissions": {"mode": "auto"}})
        parks(project, model, call("write_file", path=str(file), content="new"), shell(f"echo new > {file}"))
        assert file.read_text() == "old"


def test_tools_are_allowed_and_denied_by_name(project, model):
    project.settings({"permissions": {"tools": {"allow": ["*_file", "shell", "git_*"], "deny": ["gitLog"]}}})
    model.plays(turn(edit("plum", "fig"), shell("touch new"), call("git_log")), "Done.").run()
    assert (project.root / "new").exists() and "permissions.tools.deny" in model.prompts[-1].last[2]
    assert project.error("--yes", "tool", "call", "git_log")["code"] == "forbidden"
    assert "permissions.tools.deny" in project.run("sh", "-c", "tenon git log", status=1).err


def test_staging_asks_only_before_it_drops_a_version_of_the_users(project, model):
    add = call("git_add", all=True)
    model.plays(edit("plum", "fig"), add, edit("fig", "pear"), add, "Done.").run("--mode", "auto")
    project.write("list.txt", "later")
    assert "list.txt" in parks(project, model, add)["reason"]


@pytest.mark.parametrize("unstage", [False, True])
def test_staging_asks_before_it_drops_what_the_user_staged_over_its_own(project, model, unstage):
    def stage_a_version(_prompt):
        project.write("list.txt", "mine")
        git(project.root, "add", "list.txt")
        project.write("list.txt", "later")
        return turn(call("git_add", all=True, unstage=unstage))

    work = edit("plum", "fig"), call("git_add", all=True), stage_a_version
    assert "list.txt" in parks(project, model, *work, flags=["--mode", "auto"])["reason"]
    assert git(project.root, "show", ":list.txt") == b"mine"


def test_a_commit_with_nothing_staged_fails_at_once(project, model):
    commits = [call("git_commit", message="None", all=it) for it in (False, True)]
    events = model.plays(turn(*commits, shell("tenon git commit -m None")), "Done.").run()
    assert ["nothing is staged" in it for it in model.prompts[-1].last] == [True] * 3
    assert "approvalRequested" not in [it["type"] for it in events]
    project.write("list.txt", "fig\n")
    assert parks(project, model, commits[1])["name"] == "git_commit"


class TestAnEmptyFileInABuildFolder:
    @pytest.mark.parametrize(("name", "command"), [("notes", ": >> build/notes"), ("a.lock", "echo x > build/a.lock")])
    def test_it_is_the_users(self, project, model, name, command):
        file = project.write(f"build/{name}", "")
        assert name in parks(project, model, shell(command))["reason"] and file.read_text() == ""

    def test_a_lock_is_taken_unasked_and_stays_the_users(self, project, model):
        project.write("build/.cargo-lock", "")
        model.plays(shell("exec 9>build/.cargo-lock; flock 9; exec 9>&-"), "Done.").run()
        assert ".cargo-lock" in parks(project, model, shell("rm build/.cargo-lock"))["reason"]


class TestEarlierBuildOutput:
    BUILD = shell("mkdir -p build/out/deep; cd build/out; echo 1 > a; echo 2 > b; echo 3 > deep/c; ln -s a link; cd -")

    def state(self, project):
        files = [it for it in (project.root / "build").rglob("*") if it.is_file()]
        return snapshot(project.root), {it: (it.stat().st_mtime_ns, os.listxattr(it)) for it in files}

    @pytest.mark.parametrize(
        "change",
        [
            "echo new > a; echo more >> b",
            "rm -r ../out/*",
            "rm a; echo new > a; sed -i s/2/x/ b; ln -sf b link",
            "mv deep moved; echo more >> moved/c; mv a b",
            "chmod 700 a deep; touch b; echo more >> a; ln b hard",
            "echo new > fresh; sed -i s/n/x/ fresh; mv a fresh",
            "python3 -c \"import os; os.setxattr('a', 'user.note', b'x')\"",
        ],
    )
    def test_a_parked_command_has_changed_none_of_it(self, project, model, change):
        model.plays(self.BUILD, "Done.").run()
        before = self.state(project)
        waiting = parks(project, model, shell(f"(cd build/out; {change}); echo fig > list.txt"), "Done.")
        assert "list.txt" in waiting["reason"] and self.state(project) == before
        assert approve(project)["status"] == "completed" and self.state(project) != before
        project.run("history", "undo")
        assert snapshot(project.root) == before[0]

    def test_a_refused_command_keeps_what_the_run_and_the_user_did(self, project, model, terminal):
        person = terminal(*model.plays(self.BUILD, shell("echo x | tee build/out/[ab]; rm list.txt"), "Done.").words())
        person.expect("needs your approval")
        time.sleep(0.4)
        project.write("build/out/b", "mine")
        person.type("n\n")
        assert person.end() == 0
        assert [(project.root / "build/out" / it).read_text() for it in "ab"] == ["1\n", "mine"]

    def test_a_refused_command_loses_what_its_other_jobs_made_during_the_question(self, project, model, terminal):
        before = snapshot(project.root)
        jobs = "(sleep 0.6; echo a > build/late; exec > build/open; echo b; touch build/last; sleep 60) & rm list.txt"
        person = terminal(*model.plays(shell(jobs), "Done.").words())
        person.expect("needs your approval")
        eventually((project.root / "build/last").exists)
        person.type("n\n")
        assert person.end() == 0
        assert snapshot(project.root) == before

    def test_it_asks_first_if_it_could_not_put_it_back(self, project, model):
        model.plays(shell("head -c 3M /dev/zero > build/large"), "Done.").run()
        project.settings({"workspace": {"undoMiB": 1}})
        with over_stdio(project) as client:
            assert "build/large" in client.text("shell", command=": > build/large")
        assert (project.root / "build/large").stat().st_size == 3 << 20


def test_the_first_build_of_a_crate_runs_unasked(project, model):
    project.write(".gitignore", "/target\nCargo.lock\n")
    project.write("Cargo.toml", '[package]\nname = "a"\nversion = "0.1.0"\n')
    project.write("src/lib.rs", "")
    model.plays(shell("cargo check --offline"), "Done.").run()
    assert (project.root / "target/debug").exists()


def test_an_edit_that_cannot_apply_asks_nobody(project, model):
    doomed = [
        edit("absent", "fig"),
        call("apply_patch", patch="--- a/list.txt\n+++ b/list.txt\n@@ -1 +1 @@\n-absent\n+y\n"),
        call("delete_file", path="missing"),
        call("move_file", {"from": "list.txt", "to": ".gitignore"}),
    ]
    model.plays(turn(*doomed), "Done.").run()
    assert ["error (" in it for it in model.prompts[-1].last] == [True] * 4
    assert git(project.root, "status", "--porcelain") == b""


@pytest.mark.parametrize(
    ("script", "decision"),
    [
        *[(it, "allow") for it in ("check", "repo:check", "typecheck", "checkTypes")],
        *[(it, "ask") for it in ("checkout", "check:fix", "check:clean", "rechecked", "verify", "doctor")],
    ],
)
def test_a_script_is_a_check_by_whole_words_and_by_what_it_runs(tenon, script, decision):
    tenon.write("package.json", {"scripts": {"verify": "eslint --fix .", "doctor": "npm run verify"}})
    assert tenon.json("policy", "explain", "--command", f"npm run {script}")["decision"] == decision


@pytest.mark.parametrize("filler", ["dd if=/dev/zero of=big bs=1M count=3000", "fallocate -x -l 3000M /tmp/big"])
def test_a_command_is_stopped_while_the_disk_still_has_room(tenon, filler):
    tenon.settings({"sandbox": {"minFreeDiskMiB": (shutil.disk_usage(tenon.root).free >> 20) - 100}})
    ran = tenon.run("sh", "-c", f"{filler}; echo finished", status=137)
    assert "finished" not in ran.out and "sandbox.minFreeDiskMiB" in ran.err
    assert tenon.run("sh", "-c", "rm -f big; sleep 0.1; echo cleaned").out == "cleaned\n"
