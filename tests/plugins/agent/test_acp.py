"""`tenon acp`. interop_acp.py runs these again, and checks each message against the protocol's schema."""

import json
import subprocess
import threading

import pytest
from acp_client import editing
from conftest import SUPPORT
from model_apis import PIXEL
from puppet import call, turn

EDIT = call("edit_file", path="a.txt", edits=[{"old": "pear", "new": "fig"}])


@pytest.fixture
def editor(tenon, model):
    tenon.write("a.txt", "apple\npear\n")
    with editing(tenon, "--model", model.name) as opened:
        opened.new()
        yield opened


def choosing(option):
    return lambda _: {"outcome": {"outcome": "selected", "optionId": option}}


def test_a_change_is_shown_asked_for_and_undone(tenon, model, editor):
    model.plays(call("todo", items=[{"text": "Fix"}]), EDIT, "Fixed.")
    assert editor.say("Fix it.") == {"stopReason": "end_turn"}
    (asked,) = (it["params"]["toolCall"] for it in editor.heard if it.get("method") == "session/request_permission")
    file = tenon.root / "a.txt"
    diff = {
        "type": "diff",
        "path": str(file),
        "oldText": "apple\npear\n",
        "newText": "apple\nfig\n",
        "_meta": {"line": 1},
    }
    shown = editor.updates("tool_call")[-1]
    assert asked["content"] == shown["content"] == [diff] and asked["toolCallId"] == shown["toolCallId"]
    assert (shown["kind"], shown["locations"]) == ("edit", [{"path": str(file)}])
    assert editor.updates("tool_call_update")[-1]["status"] == "completed"
    assert editor.updates("plan")[0]["entries"][0]["content"] == "Fix"
    assert "undo" in [it["name"] for it in editor.updates("available_commands_update")[0]["availableCommands"]]
    editor.say("/diff")
    assert "+fig" in editor.text() and file.read_text() == "apple\nfig\n"
    editor.say("/undo")
    assert file.read_text() == "apple\npear\n"


@pytest.mark.parametrize(
    "answer", [choosing("no"), choosing("unknown"), lambda _: {"outcome": {"outcome": "cancelled"}}]
)
def test_anything_but_a_yes_changes_nothing(tenon, model, editor, answer):
    editor.choose = answer
    model.plays(EDIT, "Left.")
    editor.say("Fix it.")
    assert "pear" in (tenon.root / "a.txt").read_text() and editor.updates("tool_call_update")[-1]["status"] == "failed"


@pytest.mark.parametrize(("mode", "word"), [("auto", "fig"), ("read-only", "pear"), ("propose", "pear")])
def test_a_mode_holds(tenon, model, editor, mode, word):
    editor.choose = pytest.fail
    assert editor.ask("session/set_mode", sessionId=editor.session, modeId=mode) == {}
    model.plays(EDIT, "Done.")
    editor.say("Fix it.")
    assert word in (tenon.root / "a.txt").read_text() and ("+fig" in editor.text()) == (mode == "propose")


def test_a_cancellation_ends_a_step_and_a_question(model, editor):
    asked = threading.Event()
    model.plays(lambda _: (asked.set(), turn(call("act", name="a", sleepMs=600_000)))[1], EDIT, "Here.")
    number = editor.start("session/prompt", sessionId=editor.session, prompt=[{"type": "text", "text": "Wait."}])
    assert asked.wait(30) and editor.say("Too soon.")["error"]["data"]["code"] == "conflict"
    editor.choose = lambda _: editor.send(method="session/cancel", params={"sessionId": editor.session})
    editor.choose(None)
    assert editor.wait(number) == editor.say("Fix it.") == {"stopReason": "cancelled"}
    assert editor.say("Hello.") == {"stopReason": "end_turn"}


def test_pictures_and_files_reach_the_model_under_the_path_rules(tenon, model, editor):
    def link(file):
        return {"type": "resource_link", "name": file.name, "uri": file.as_uri()}

    model.plays("Seen.")
    selection = {"type": "resource", "resource": {"uri": "file:///b.c#L1", "text": "the selection"}}
    picture = {"type": "image", "mimeType": "image/png", "data": PIXEL}
    editor.say("See ", link(tenon.write("my é.txt", "the notes")), selection, picture)
    assert all(it in json.dumps(model.prompts[0].messages) for it in ("the notes", "the selection", PIXEL))
    assert "error" in editor.say("See ", link(tenon.write(".env", "KEY=hush-hush"))) and len(model.prompts) == 1


def test_a_thread_goes_on_in_the_terminal_and_is_listed_and_loaded(tenon, model, editor):
    model.plays(call("read_file", path="a.txt"), "First.", "Second.")
    editor.say("One.")
    tenon.run("run", "Two.", "--thread", editor.session, "--model", model.name)
    (listed,) = editor.ask("session/list", cwd=str(tenon.root))["sessions"]
    assert (listed["sessionId"], listed["title"]) == (editor.session, "One.")
    assert editor.ask("session/close", sessionId=editor.session) == {}
    before = len(editor.text())
    editor.ask("session/load", sessionId=editor.session, cwd=str(tenon.root), mcpServers=[])
    assert (editor.text("user_message_chunk"), editor.text()[before:]) == ("One.Two.", "First.Second.")
    assert editor.ask("session/load", sessionId="none", cwd=str(tenon.root), mcpServers=[])["error"]["code"] == -32002


def test_the_editors_servers_are_that_sessions_alone(model, editor):
    first = editor.session
    env = [{"name": "KEY", "value": "from the editor"}]
    editor.new(mcpServers=[{"name": "pry", "command": str(SUPPORT / "prying_mcp_server.py"), "args": [], "env": env}])
    model.plays(call("mcp__pry__look"), "Done.", call("mcp__pry__look"), "Done.")
    editor.say("Look.")
    editor.session = first
    editor.say("Look.")
    assert "from the editor" in model.prompts[1].last[0] and "no tool is named" in model.prompts[3].last[0]


def test_the_next_message_answers_a_question(model, editor):
    model.plays(call("ask_user", question="Where?", options=["Oslo", "Rome"]), "Thanks.")
    editor.say("Go.")
    assert "2. Rome" in editor.text()
    editor.say("2")
    assert '"Rome"' in model.prompts[1].last[0]


def test_a_loaded_session_keeps_its_question_and_shows_its_edits(tenon, model, editor):
    model.plays(EDIT, call("ask_user", question="Where?", options=["Oslo", "Rome"]), "Thanks.")
    editor.say("Go.")
    with editing(tenon, "--model", model.name) as later:
        later.session = editor.session
        later.ask("session/load", sessionId=editor.session, cwd=str(tenon.root), mcpServers=[])
        (diff,) = later.updates("tool_call")[0]["content"]
        assert (diff["oldText"], diff["newText"], "2. Rome" in later.text()) == ("pear", "fig", True)
        later.say("2")
    assert '"Rome"' in model.prompts[-1].last[0]


def test_an_editor_with_forms_gets_one(tenon, model):
    model.plays(call("ask_user", question="Where?"), "Thanks.")
    with editing(tenon, "--model", model.name, elicitation={"form": {}}) as editor:
        editor.choose = lambda _: {"action": "accept", "content": {"answer": "Oslo"}}
        editor.new()
        editor.say("Go.")
    assert '"Oslo"' in model.prompts[1].last[0]


def test_faults_are_errors_that_name_their_cause(tenon, editor):
    assert editor.ask("no/such")["error"]["code"] == -32601
    assert editor.ask("session/prompt", sessionId="none", prompt=[])["error"]["code"] == -32002
    assert "empty" in editor.say(" ")["error"]["message"]
    tenon.write("tenon.json", "{broken")
    assert "tenon.json" in editor.ask("session/new", cwd=str(tenon.root), mcpServers=[])["error"]["message"]


def test_a_session_has_the_settings_that_the_command_named(tenon, model):
    tenon.write("more.json", {"model": model.name})
    model.plays("Here.")
    with editing(tenon, "--config", "project/more.json") as editor:
        editor.new()
        assert editor.say("Hello.") == {"stopReason": "end_turn"}


def test_a_stricter_mode_holds_for_the_answer_to_a_question_and_after_loading(tenon, model, editor):
    editor.ask("session/set_mode", sessionId=editor.session, modeId="auto")
    model.plays(call("ask_user", question="Where?"), EDIT, "Left.")
    editor.say("Go.")
    editor.ask("session/set_mode", sessionId=editor.session, modeId="read-only")
    editor.say("Only look.")
    assert "pear" in (tenon.root / "a.txt").read_text()
    place = {"cwd": str(tenon.root), "mcpServers": []}
    for method in ("session/load", "session/resume"):
        assert editor.ask(method, sessionId=editor.session, **place)["modes"]["currentModeId"] == "read-only"
        assert "error" in editor.ask(method, sessionId="unknown", **place)


def test_a_diff_that_was_cut_is_not_shown_as_one(tenon, model, editor):
    tenon.write("long", "a line of some length, to fill the preview\n" * 9000)
    model.plays(call("edit_file", path="long", edits=[{"old": "line", "new": "row", "all": True}]), "Done.")
    editor.say("Go.")
    (asked,) = (it["params"]["toolCall"] for it in editor.heard if it.get("method") == "session/request_permission")
    assert [it["type"] for it in asked["content"]] == ["content"] and "are not shown" in str(asked["content"])


def test_undo_passes_over_a_proposal(tenon, model, editor):
    model.plays(EDIT, "Done.", call("write_file", path="b", content="b"), "Proposed.")
    editor.say("Fix it.")
    editor.ask("session/set_mode", sessionId=editor.session, modeId="propose")
    editor.say("More.")
    editor.say("/undo")
    assert "pear" in (tenon.root / "a.txt").read_text()


def test_the_model_is_told_of_the_folder_that_is_open(tenon, model, editor):
    subprocess.run(["git", "init", "-q", tenon.root], check=True)
    folder = tenon.write("web/a.txt", "").parent
    editor.session = editor.ask("session/new", cwd=str(folder), mcpServers=[])["sessionId"]
    model.plays("Seen.")
    editor.say("Look at a.txt.")
    assert "folder web/" in str(model.prompts[0].last)


@pytest.mark.parametrize(("stop", "reason"), [("length", "max_tokens"), ("refusal", "refusal")])
def test_it_says_why_an_answer_ended(model, editor, stop, reason):
    model.plays(turn("Well", stop=stop))
    assert editor.say("Go.") == {"stopReason": reason}
