"""Approvals at a terminal and from another process, and the chat."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from puppet import call, events_of, eventually, turn

CAREFUL = call("act_carefully", name="a")


def park(model, *answers):
    end = model.plays(*answers).run(status=1)[-1]
    assert end["status"] == "parked"
    return end


class TestParking:
    def test_it_says_how_to_go_on_and_another_process_does(self, tenon, model):
        model.plays(turn(call("act", name="before"), CAREFUL, call("act", name="after")), "Done.")
        said = tenon.run(*model.words(), status=1).err
        (waiting,) = tenon.json("approval", "list")
        assert (waiting["name"], waiting["input"]) == ("act_carefully", {"name": "a"})
        assert f"tenon approval approve {waiting['id']}" in said
        assert model.noted() == ["before"]
        assert tenon.run("approval", "approve", waiting["id"]).out == "Done.\n"
        assert model.noted() == ["before", "a", "after"]
        assert tenon.json("history", "list")[0]["status"] == "completed"
        assert tenon.json("approval", "list") == []

    def test_nobody_is_asked_about_a_write_that_a_path_rule_forbids(self, tenon, model):
        tenon.settings({"workspace": {"readOnly": ["gen/**"]}})
        model.plays(call("write_file", path="gen/x", content="x"), "Done.").run()
        assert "read_only" in model.prompts[-1].last[0]
        assert not (tenon.root / "gen").exists()

    def approve(self, tenon, end, status):
        return events_of(tenon.run("--json", "approval", "approve", end["approvalId"], status=status))[-1]

    def test_the_shell_keeps_its_folder_variables_and_tmp(self, tenon, model):
        first = call("shell", command="mkdir build; cd build; X=kept; echo too > /tmp/t")
        end = park(model, first, call("shell", command="echo $X $(cat /tmp/t) > here"), "Done.")
        self.approve(tenon, self.approve(tenon, end, 1), 0)
        assert (tenon.root / "build/here").read_text() == "kept too\n"

    def test_a_command_does_not_run_if_its_folder_is_gone(self, tenon, model):
        tenon.write("keep.txt", "mine")
        end = park(
            model,
            call("shell", command="mkdir build; cd build"),
            call("shell", command="touch a.txt; rm *.txt"),
            "Done.",
        )
        end = self.approve(tenon, end, 1)
        (tenon.root / "build").rmdir()
        self.approve(tenon, end, 0)
        assert "did not run" in model.prompts[-1].last[0]
        assert (tenon.root / "keep.txt").exists()

    def test_an_approval_is_for_one_call(self, tenon, model):
        first = park(model, CAREFUL, CAREFUL, "Done.")["approvalId"]
        second = events_of(tenon.run("--json", "approval", "approve", first, status=1))[-1]["approvalId"]
        assert second != first
        assert tenon.error("approval", "approve", first)["code"] == "conflict"
        assert model.noted() == ["a"]

    def test_of_many_who_approve_at_once_one_runs_it(self, tenon, model):
        approval = park(model, CAREFUL, "Done.")["approvalId"]
        with ThreadPoolExecutor(6) as pool:
            done = list(pool.map(lambda _: tenon.run("approval", "approve", approval, status=None).status, range(6)))
        assert sorted(done) == [0, 1, 1, 1, 1, 1]
        assert model.noted() == ["a"]

    def test_a_rejected_call_never_runs_even_with_yes(self, tenon, model):
        end = park(model, CAREFUL, "Done.")
        tenon.run("approval", "reject", end["approvalId"], "--reason", "not today", "--no-resume")
        assert tenon.error("approval", "approve", end["approvalId"])["code"] == "conflict"
        tenon.run("--yes", "history", "resume", end["runId"])
        assert "not today" in model.prompts[-1].last[0]
        assert not model.noted()

    def test_a_resume_without_a_decision_waits_for_the_same_one(self, tenon, model):
        end = park(model, CAREFUL, "Done.")
        assert (
            events_of(tenon.run("--json", "history", "resume", end["runId"], status=1))[-1]["approvalId"]
            == end["approvalId"]
        )
        tenon.run("--yes", "history", "resume", end["runId"])
        assert tenon.json("approval", "list") == []

    def test_an_approval_expires(self, tenon, model):
        tenon.settings({"agent": {"approvalHours": 0}})
        end = park(model, CAREFUL, "Done.")
        assert tenon.json("approval", "list") == []
        assert "has expired" in tenon.error("approval", "approve", end["approvalId"])["message"]
        assert (
            events_of(tenon.run("--json", "history", "resume", end["runId"], status=1))[-1]["approvalId"]
            != end["approvalId"]
        )
        assert not model.noted()

    def test_a_deny_rule_still_holds_after_the_approval(self, tenon, model):
        end = park(model, call("shell", command="touch made"), "Done.")
        tenon.settings({"permissions": {"shell": {"deny": ["touch *"]}}})
        tenon.run("approval", "approve", end["approvalId"])
        assert not (tenon.root / "made").exists()

    def test_it_goes_on_only_in_its_project_and_with_its_settings(self, tenon, model):
        config = tenon.write("../my rules.json", {}).resolve()
        model.plays(CAREFUL, "Done.")
        assert (
            f"tenon --config '{config}' approval approve" in tenon.run("--config", config, *model.words(), status=1).err
        )
        run = tenon.json("history", "list")[0]["id"]
        assert "--config" in tenon.error("--yes", "history", "resume", run)["hint"]
        assert "-C" in tenon.error("--yes", "--config", config, "history", "resume", run, cwd="../modules")["hint"]
        assert not model.noted()

    def test_a_thread_that_goes_on_leaves_the_call_behind(self, tenon, model):
        end = park(model, CAREFUL, "Fine.")
        model.run("--thread", end["threadId"])
        assert "did not run" in model.prompts[-1].messages[-2]["parts"][0]["text"]
        assert tenon.error("approval", "approve", end["approvalId"])["code"] == "conflict"
        assert not model.noted()

    def test_an_approved_command_approves_no_verb_beneath_it(self, tenon, model):
        end = park(model, call("shell", command="echo once >> log; tenon act carefully"), "Done.")
        tenon.run("approval", "approve", end["approvalId"])
        assert "nobody is there to approve it" in model.prompts[-1].last[0]
        assert (tenon.root / "log").read_text() == "once\n"
        assert not model.noted("acts")
        assert tenon.json("approval", "list") == []


class TestAtATerminal:
    def test_once_no_with_a_reason_and_always(self, model, terminal):
        model.plays(*(call("act_carefully", name=name) for name in "abcd"), "Done.")
        person = terminal(*model.words())
        for answer in ("y\n", "what?\n", "n, too risky\n", "a\n"):
            person.expect("[y/N] ")
            person.type(answer)
        person.expect("completed")
        assert person.end() == 0
        assert model.noted() == ["a", "c", "d"]
        assert "too risky" in model.prompts[2].last[0]

    def test_a_file_that_changes_during_the_question_is_asked_about_again(self, tenon, model, terminal):
        tenon.write("f", b"old\r\n")
        person = terminal(*model.plays(call("write_file", path="f", content="new\n"), "Done.").words())
        assert "x0d" not in person.expect("[y/N] ")
        tenon.write("f", "the user's\n")
        person.type("y\n")
        assert "-the user's" in person.expect("[y/N] ")
        person.type("n\n")
        assert person.end() == 0
        assert (tenon.root / "f").read_text() == "the user's\n"

    def test_always_for_a_command_is_for_that_kind_of_command(self, tenon, model, terminal):
        same = call("shell", command="echo x >> a")
        model.plays(same, same, call("shell", command="touch b"), "Done.")
        person = terminal(*model.words())
        person.expect("[y/N] ")
        person.type("a\n")
        assert "touch b" in person.expect("[y/N] ")
        person.type("\n")
        assert person.end() == 0
        assert (tenon.root / "a").read_text() == "x\nx\n"
        assert not (tenon.root / "b").exists()

    def test_a_patch_shows_its_diff_risk_and_default(self, tenon, model, terminal):
        tenon.settings({"permissions": {"patchApply": {"decision": "ask", "risk": "high", "defaultAnswer": "approve"}}})
        file = tenon.write("a", "old\n")
        model.plays(call("apply_patch", patch="--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+new\n"), "Done.")
        person = terminal(*model.words())
        shown = person.expect("[Y/n] ")
        assert "risk: high" in shown
        assert "\x1b[32m+new" in shown
        assert "always" not in shown
        person.type("\n")
        assert person.end() == 0
        assert file.read_text() == "new\n"

    @pytest.mark.parametrize("how", ["end of input", "kill"])
    def test_an_unanswered_question_waits(self, tenon, model, terminal, how):
        model.plays(CAREFUL, "Done.")
        person = terminal(*model.words())
        person.expect("[y/N] ")
        person.process.kill() if how == "kill" else person.type("\x04")
        assert person.end() != 0
        tenon.run("approval", "approve", tenon.json("approval", "list")[0]["id"])
        assert model.noted() == ["a"]


class TestChat:
    def say(self, person, text):
        person.expect("> ")
        person.type(text)

    def test_lines_are_edited_and_the_thread_goes_on(self, tenon, model, terminal):
        model.plays("First answer.", "Second answer.", "Third answer.")
        person = terminal("chat", "--model", model.name)
        self.say(person, "wörld\x01hello \r")
        person.expect("First answer.")
        self.say(person, "\x1b[A\\\r")
        person.expect(". ")
        person.type("again\r")
        person.expect("Second answer.")
        self.say(person, "\x04")
        person.expect("chat --thread")
        assert person.end() == 0
        assert [message["parts"][0]["text"] for message in model.prompts[1].messages] == [
            "hello wörld",
            "First answer.",
            "hello wörld\nagain",
        ]

    def test_pasted_lines_are_one_message(self, model, terminal):
        person = terminal("chat", "--model", model.plays("Seen.").name)
        self.say(person, "this:\x1b[1;5DFix \x05 \x1b[200~Traceback\r\tline 2\rError\x1b[201~\r")
        person.expect("Seen.")
        assert [prompt.last for prompt in model.prompts] == [["Fix this: Traceback\n\tline 2\nError"]]

    def test_ctrl_c_cancels_the_step_and_not_the_chat(self, tenon, model, terminal):
        model.plays(call("act", name="a", sleepMs=600_000), CAREFUL, "Still here.")
        person = terminal("chat", "--model", model.name)
        self.say(person, "half a line")
        person.expect("line")
        person.type("\x03")
        self.say(person, "work\r")
        eventually(model.noted)
        person.type("\x03")
        person.expect("cancelled")
        self.say(person, "careful\r")
        person.expect("[y/N] ")
        person.type("\x03")
        person.expect("cancelled")
        self.say(person, "hello\r")
        person.expect("Still here.")
        self.say(person, "/exit\r")
        assert person.end() == 0
        assert model.prompts[0].last == ["work"]
        assert model.prompts[1].messages[-2]["parts"][0]["text"].startswith("interrupted")
        assert model.noted() == ["a"]

    def test_the_last_answers_changes_can_be_undone(self, tenon, model, terminal):
        file = tenon.write("a", "old")
        model.plays(call("write_file", path="a", content="new"), "Written.")
        person = terminal("--yes", "chat", "--model", model.name)
        self.say(person, "write\r")
        person.expect("changed a")
        self.say(person, "/undo\r")
        person.expect("Restored 1 file")
        assert file.read_text() == "old"
        person.expect("> ")
        person.process.terminate()
        assert person.end() != 0

    def test_it_needs_a_terminal(self, tenon, model):
        assert "tenon run" in tenon.error("chat", "--model", model.name, status=2)["hint"]


def test_a_no_at_the_terminal_overrules_a_yes_from_elsewhere(tenon, model, terminal):
    asking = terminal(*model.plays(CAREFUL, "Done.").words())
    asking.expect("Allow it?")
    tenon.run("approval", "approve", tenon.json("approval", "list")[0]["id"])
    asking.type("n no way\n")
    asking.expect("Done.")
    assert (asking.end(), model.noted()) == (0, [])
    assert "no way" in model.prompts[-1].last[0]
