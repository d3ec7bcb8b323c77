"""The journal: threads, kills and resumes, undo, and validation with repair."""

import json
import random
import subprocess
import time
from collections import Counter

import pytest
from conftest import SOURCE
from puppet import call, events_of, eventually, turn

GIT = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com"]


def git(tenon, *words):
    return subprocess.check_output([*GIT, *words], cwd=tenon.root, text=True)


def kill_once(tenon, condition, *words):
    with tenon.start(*words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        eventually(condition)
        process.kill()
    return tenon.json("history", "list")[0]


def test_history_lists_this_projects_runs_newest_first_and_shows_one(tenon, model):
    first, second = (model.plays(call("act", name="a"), text).run()[0]["runId"] for text in ("One.", "Two."))
    assert [(it["id"], it["status"]) for it in tenon.json("history", "list")] == [
        (second, "completed"),
        (first, "completed"),
    ]
    assert tenon.json("history", "list", cwd="../modules") == []
    assert len(tenon.json("history", "list", "--all", cwd="../modules")) == 2
    shown = tenon.run("history", "show", first).out
    assert shown.index("User: Do the task.") < shown.index("> act") < shown.index("One.")
    assert tenon.json("history", "show", first)["events"][-1]["status"] == "completed"
    assert tenon.error("history", "show", "zzz")["code"] == "not_found"
    assert "--thread" in tenon.error("history", "resume", first)["hint"]


def test_a_run_whose_task_cannot_be_read_is_not_resumed_with_other_rights(tenon, model):
    model.plays(call("act", name="a", sleepMs=60_000), "Done.")
    killed = kill_once(tenon, model.noted, *model.words())
    tenon.sql("""UPDATE agent_events SET body = replace(body, '"mode":"change"', '"mode":"watch"')""")
    error = tenon.error("history", "resume", killed["id"])
    assert error["code"] == "unavailable" and "mode" in error["message"]
    assert len(model.prompts) == 1


def test_a_thread_goes_on_across_runs(model):
    for answer in ("One.", "Two.", "Three."):
        model.plays(answer).run("--thread", "notes")
    assert [message["parts"][0]["text"] for message in model.prompts[-1].messages][1::2] == ["One.", "Two."]
    model.run()
    assert len(model.prompts[-1].messages) == 1


@pytest.mark.parametrize(("tool", "ran"), [("act", ["a", "b"]), ("act_again", ["a", "a", "b"])])
def test_an_unfinished_call_runs_again_only_if_it_is_idempotent(tenon, model, tool, ran):
    tenon.write("AGENTS.md", "old rule")
    model.plays(turn(call(tool, name="a", sleepMs=1500), call("act", name="b")), "Done.")
    killed = kill_once(tenon, model.noted, *model.words())
    assert killed["status"] == "interrupted"
    tenon.write("AGENTS.md", "new rule")
    tenon.run("history", "resume", killed["id"])
    assert model.noted() == ran
    assert model.prompts[-1].last[0].startswith("interrupted") == (tool == "act")
    assert model.prompts[-1].lines[:2] == model.prompts[0].lines


def test_200_kills_lose_no_recorded_event_and_repeat_no_changing_call(tenon, model):
    def play(prompt):
        messages = prompt.messages
        assert all(
            len(asked["parts"]) == len(told["parts"])
            for asked, told in zip(messages[1::2], messages[2::2], strict=True)
        )
        step = len(messages) // 2
        name = f"{len(finished)}.{step}"
        note = call("write_file", path="note", content=name)
        return (
            turn("Done.")
            if step == 12
            else turn(call("act", name=name, sleepMs=2), call("list_dir"), note, call("act", name=name + "+"))
        )

    model.plays(play)
    chance = random.Random(5)
    finished, shown, kills, run = [], [], 0, None
    while kills < 200 or run:
        words = ["history", "resume", run] if run else model.words()
        with tenon.start("--json", "--yes", *words, stdout=subprocess.PIPE) as process:
            lines = [process.stdout.readline() for _ in range(chance.choice([0, 1, 2, 4, 8]))]
            if kills < 200:
                time.sleep(chance.uniform(0, 0.004 if lines else 0.03))
                process.kill()
            lines += process.stdout.readlines()
        kills += process.returncode == -9
        assert process.returncode in (0, -9), lines
        shown += [json.loads(line) for line in lines if line.endswith(b"\n")]
        latest = tenon.json("history", "list")[:1]
        run = latest[0]["id"] if latest and latest[0]["status"] != "completed" else None
        if latest and not run and latest[0]["id"] not in finished:
            finished.append(latest[0]["id"])

    recorded = {
        (it["runId"], it["seq"]): it for done in finished for it in events_of(tenon.run("history", "export", done))
    }
    assert all(recorded[event["runId"], event["seq"]] == event for event in shown if "seq" in event)
    assert all(seq == 1 or (done, seq - 1) in recorded for done, seq in recorded)
    assert max(Counter(model.noted()).values()) == 1
    starts = [it for it in recorded.values() if it["type"] == "callStarted" and it["name"] == "act"]
    assert set(model.noted()) <= {it["input"]["name"] for it in starts}
    assert len(starts) == 24 * len(finished)
    assert any("interrupted" in str(it.get("parts")) for it in recorded.values())


class TestUndo:
    @pytest.fixture(autouse=True)
    def repository(self, tenon):
        for name in ("edited", "removed", "dirty", "mine"):
            tenon.write(name, f"{name}\n")
        git(tenon, "init", "-q")
        git(tenon, "add", ".")
        git(tenon, "commit", "-qm", "First")
        tenon.write("dirty", "staged\n")
        git(tenon, "add", "dirty")
        tenon.write("dirty", "not staged\n")

    def files(self, tenon):
        return {it.name: it.read_text() for it in tenon.root.iterdir() if it.is_file()}

    def change(self, model):
        edit = call("edit_file", path="edited", edits=[{"old": "edited", "new": "new"}])
        return model.plays(edit, call("shell", command="rm removed; echo x > dirty; echo y > added"), "Done.").run(
            "--yes"
        )[-1]

    def test_it_restores_what_tools_and_the_shell_changed_and_nothing_else(self, tenon, model):
        before, index = self.files(tenon), (tenon.root / ".git/index").read_bytes()
        end = self.change(model)
        assert [it["path"] for it in end["changed"]] == ["added", "dirty", "edited", "removed"]
        tenon.write("mine", "later")
        assert "would remove added" in tenon.run("history", "undo", end["runId"], "--dry-run").out
        assert tenon.json("history", "undo", end["runId"])["status"] == "undone"
        assert self.files(tenon) == {**before, "mine": "later"}
        assert (tenon.root / ".git/index").read_bytes() == index
        assert tenon.error("history", "undo", end["runId"])["code"] == "conflict"

    def test_it_refuses_to_overwrite_a_later_edit(self, tenon, model):
        end = self.change(model)
        tenon.write("edited", "mine now")
        before = self.files(tenon)
        assert "edited" in tenon.error("history", "undo", end["runId"])["message"]
        assert self.files(tenon) == before

    @pytest.mark.parametrize("resumed", [False, True])
    def test_it_covers_a_command_that_a_kill_cut_short(self, tenon, model, resumed):
        before = self.files(tenon)
        model.plays(call("shell", command="echo x > dirty; rm removed; touch added; sleep 600"), "Done.")
        killed = kill_once(tenon, (tenon.root / "added").exists, "--yes", *model.words())
        before["mine"] = before["later"] = "the user's"
        for name in ("mine", "later"):
            tenon.write(name, before[name])
        if resumed:
            end = events_of(tenon.run("--json", "history", "resume", killed["id"]))[-1]
            assert [it["path"] for it in end["changed"]] == ["added", "dirty", "removed"]
        tenon.run("history", "undo", killed["id"])
        assert self.files(tenon) == before


class TestRepair:
    """A real CMake project, whose test `adds` fails."""

    @pytest.fixture(autouse=True)
    def project(self, tenon):
        tests = "".join(f"add_test(NAME {name} COMMAND sums {name})\n" for name in ("adds", "doubles"))
        tenon.write(
            "CMakeLists.txt",
            f"cmake_minimum_required(VERSION 3.20)\nproject(sums CXX)\nenable_testing()\n"
            f"add_executable(sums sums.cpp)\n{tests}",
        )
        tenon.write(
            "sums.cpp",
            "int add(int a, int b) { return a - b; }\nint twice(int a) { return 2 * a; }\n"
            "int main(int, char** words) { return words[1][0] == 'a' ? add(2, 3) != 5 : twice(4) != 8; }\n",
        )

    def edit(self, old, new):
        return call("edit_file", path="sums.cpp", edits=[{"old": old, "new": new}])

    def test_a_failing_project_is_repaired(self, tenon, model):
        model.plays(self.edit("a - b", "a + c"), "Fixed.", self.edit("a + c", "a + b"), "Really fixed.")
        end = model.run("--yes", timeout=300)[-1]
        assert (end["status"], end["validation"]["status"]) == ("completed", "passed")
        assert end["changed"] == [{"path": "sums.cpp", "effect": "changed"}]
        ours, theirs = model.prompts[2].last
        assert "Project profile: cmake" in ours
        assert theirs.startswith("<untrusted-content>\nNew failures:\n- sums.cpp:1:")
        assert tenon.json("project", "check")["status"] == "passed"

    def test_an_old_failure_reaches_the_model_once_and_is_not_called_a_success(self, model):
        end = model.plays(self.edit("int add", "\n\nint add"), "Tidied.").run("--yes", status=1, timeout=300)[-1]
        assert (end["status"], end["validation"]["newFailures"], len(model.prompts)) == ("checks_failed", [], 3)
        assert "adds" in end["validation"]["oldFailures"][0]
        assert "adds" in model.prompts[-1].last[1]

    def test_a_new_failure_that_stays_is_rolled_back(self, tenon, model):
        before = (tenon.root / "sums.cpp").read_text()
        end = model.plays(self.edit("2 * a", "3 * a"), "Done.").run(
            "--yes", "--max-repairs", 1, "--rollback", status=1, timeout=300
        )[-1]
        assert [("doubles" in text, "adds" in text) for text in end["validation"]["newFailures"]] == [(True, False)]
        assert (end["rolledBack"], end["changed"], len(model.prompts)) == (True, [], 3)
        assert (tenon.root / "sums.cpp").read_text() == before
        assert "rolled back" in tenon.error("history", "resume", end["runId"])["message"]
        model.run("--thread", end["runId"])
        assert "rolled back" in model.prompts[-1].lines[-2]


class TestChecksOfUnknownKind:
    @pytest.fixture(autouse=True)
    def project(self, tenon):
        tenon.write("Makefile", "test:\n\t@date +%N; ! grep -l bad a b\n")
        tenon.write("a", "bad")
        tenon.write("b", "good")

    @pytest.mark.parametrize(("command", "new"), [("echo good > a; echo bad > b", 1), ("echo also good > b", 0)])
    def test_a_failure_is_new_if_its_words_are(self, model, command, new):
        end = model.plays(call("shell", command=command), "Done.").run("--yes", "--max-repairs", 0, status=1)[-1]
        assert len(end["validation"]["newFailures"]) == new

    def test_what_the_user_breaks_before_the_first_change_is_old(self, tenon, model):
        end = model.plays(call("write_file", path="c", content="x"), "Done.").run(status=1)[-1]
        while end["status"] == "parked":
            if tenon.json("approval", "list")[0]["name"] == "write_file":
                tenon.write("b", "bad")
            end = events_of(tenon.run("--json", "approval", "approve", end["approvalId"], status=1))[-1]
        assert (end["status"], end["validation"]["newFailures"]) == ("checks_failed", [])


def test_the_offline_demo_repairs_its_project(tenon):
    done = subprocess.run([SOURCE / "tools/demo/run", tenon.program], env=tenon.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "Checks after the changes: passed" in done.stderr


class TestValidation:
    def checked(self, events):
        return [event["phase"] for event in events if event["type"] == "checked"]

    @pytest.fixture(autouse=True)
    def project(self, tenon):
        tenon.write("Makefile", "test:\n\t! grep -s bad a\n")

    def test_nothing_is_checked_without_a_change_or_on_request(self, model):
        assert self.checked(model.plays(call("list_dir"), "Done.").run()) == []
        assert self.checked(model.plays(call("shell", command="ls"), "Done.").run("--yes")) == []
        assert (
            self.checked(
                model.plays(call("write_file", path="a", content="bad"), "Done.").run("--yes", "--no-validate")
            )
            == []
        )

    def test_changes_from_before_a_resume_are_checked(self, tenon, model):
        model.plays(call("write_file", path="a", content="bad"), "Done.")
        run = model.run("--yes", "--max-steps", 1, status=1)[-1]["runId"]
        events = events_of(
            tenon.run("--json", "history", "resume", run, "--max-steps", 9, "--max-repairs", 0, status=1)
        )
        assert (self.checked(events), events[-1]["status"]) == (["after"], "checks_failed")

    def test_taking_the_checks_away_is_no_pass(self, model):
        end = model.plays(call("delete_file", path="Makefile"), "Done.").run("--yes", "--max-repairs", 0, status=1)[-1]
        assert "no longer a check" in end["validation"]["newFailures"][0]

    def test_checks_that_may_not_run_are_no_pass(self, tenon, model):
        tenon.settings({"permissions": {"shell": {"deny": ["make *"]}}})
        end = model.plays(call("write_file", path="a", content="good"), "Done.").run("--yes", status=1)[-1]
        assert "not checked" in end["reason"]
