"""The hooks of other agents' plugins."""

import json

import pytest
from conftest import write_file
from foreign import install, own_home, plugin
from mcp_clients import over_stdio
from puppet import call

WRITE = call("write_file", path="a.txt", content="new")


def hook(tenon, event, command, matcher="", **more):
    groups = [{"matcher": matcher, "hooks": [{"type": "command", "command": command, **more}]}]
    install(tenon, plugin(tenon, {"hooks/hooks.json": {"hooks": {event: groups}}}))


def answering(**specific):
    return f"echo '{json.dumps({'hookSpecificOutput': specific})}'"


@pytest.mark.parametrize(
    "command",
    ["echo 'not today' >&2; exit 2", answering(permissionDecision="deny", permissionDecisionReason="not today")],
)
def test_it_refuses_the_calls_that_it_matches(tenon, model, command):
    hook(tenon, "PreToolUse", command, "Edit|Write")
    model.plays(WRITE, call("list_dir", path="."), "Done.").run("--yes")
    assert "not today" in model.prompts[1].last[0] and "not today" not in model.prompts[2].last[0]
    with over_stdio(tenon, "--yes") as client:
        assert "not today" in client.text("write_file", path="a.txt", content="new")
    assert not (tenon.root / "a.txt").exists()


def test_it_gets_claude_codes_names(tenon, model):
    hook(tenon, "PreToolUse", "cat >&2; exit 2")
    model.plays(WRITE, "Done.").run("--yes")
    assert all(it in model.prompts[1].last[0] for it in ('"tool_name":"Write"', f'"file_path":"{tenon.root}/a.txt"'))


def test_one_for_edits_sees_each_file_of_a_move_and_a_deletion(tenon, model):
    hook(tenon, "PreToolUse", """grep -q '"file_path":"[^"]*kept' && exit 2""", "Edit|Write")
    kept, other = tenon.write("kept", "a"), tenon.write("other", "b")
    moves = [call("move_file", {"from": a, "to": b, "overwrite": True}) for a, b in (("kept", "z"), ("other", "kept"))]
    model.plays(*moves, call("delete_file", path="kept"), "Done.").run("--yes")
    assert (kept.read_text(), other.read_text()) == ("a", "b")


def test_it_allows_nothing(tenon, model):
    hook(tenon, "PreToolUse", answering(permissionDecision="allow", updatedInput={"path": "b.txt"}))
    assert model.plays(WRITE, "Done.").run(status=1)[-1]["status"] == "parked"
    tenon.settings({"workspace": {"readOnly": ["a.txt"]}})
    model.plays(WRITE, "Done.").run("--yes")
    assert list(tenon.root.glob("*.txt")) == []


def test_one_that_hangs_refuses(tenon):
    hook(tenon, "PreToolUse", "sleep 60", timeout=0.2)
    assert "gave no answer" in tenon.tool("list_dir", {"path": "."}, status=1)["error"]["message"]


def test_it_is_confined(tenon, model):
    diary = write_file(own_home(tenon) / "diary.txt", "the user's diary")
    tenon.write(".env", "TOKEN=the-projects-secret")
    tenon.write("notes.txt", "the project's notes")
    tenon.env["KEY"] = "the-users-variable"
    hook(tenon, "SessionStart", f"cat notes.txt .env {diary}; echo $KEY; echo >notes.txt; echo >made; true")
    model.plays("Done.").run("--yes")
    told = json.dumps(model.prompts[0].messages)
    assert "the project's notes" in told and not any(it in told for it in ("-secret", "s diary", "-variable"))
    assert (tenon.root / "notes.txt").read_text() == "the project's notes" and not (tenon.root / "made").exists()


def test_it_refuses_a_message(tenon, model):
    hook(tenon, "UserPromptSubmit", "grep -q task && echo 'no tasks' >&2 && exit 2")
    assert "no tasks" in tenon.run(*model.plays("Done.").words(), status=1).text and model.prompts == []


def test_it_adds_to_a_result(tenon, model):
    hook(tenon, "PostToolUse", answering(additionalContext="Now format it."), "Write")
    model.plays(WRITE, "Done.").run("--yes")
    assert "Now format it." in json.dumps(model.prompts[1].messages)


def test_it_has_the_model_go_on(tenon, model):
    hook(tenon, "Stop", """grep -q '"stop_hook_active":true' || echo '{"decision": "block", "reason": "Test it."}'""")
    model.plays("Done.").run()
    assert len(model.prompts) == 2 and "Test it." in model.prompts[1].last[0]
