"""What models get wrong in plain ways."""

import json

import pytest
from puppet import call, turn

EDIT = {"old": "pear", "new": "fig"}


def started(events):
    return [(it["name"], it["input"]) for it in events if it["type"] == "callStarted"]


@pytest.mark.parametrize(
    ("name", "given", "meant"),
    [
        ("edit_file", {"path": "a", "edits": json.dumps([EDIT])}, {"path": "a", "edits": [EDIT]}),
        ("edit_file", {"path": "a", "edits": EDIT}, {"path": "a", "edits": [EDIT]}),
        ("edit_file", {"path": "a", "edits": [{"oldText": "pear", "newText": "fig"}]}, {"path": "a", "edits": [EDIT]}),
        (
            "edit_file",
            {"file_path": "a", "old_string": "pear", "new_string": "fig", "replace_all": "True"},
            {"path": "a", "edits": [{**EDIT, "all": True}]},
        ),
        ("read_file", {"path": "a", "offset": "1", "limit": None}, {"path": "a", "offset": 1}),
        ("grep", {"query": "pear", "ignore_case": "true"}, {"pattern": "pear", "ignoreCase": True}),
        ("shell", {"cmd": "true", "timeout": 5000, "description": "Try"}, {"command": "true", "timeoutSeconds": 5}),
        ("read_file", {"path": "a", "start_line": 1, "end_line": 3}, {"path": "a", "offset": 1, "limit": 3}),
        (
            "grep",
            {"pattern": "p", "output_mode": "files_with_matches", "-n": True},
            {"pattern": "p", "filesOnly": True},
        ),
        ("shell", {"command": "true", "run_in_background": True}, {"command": "{\ntrue\n} &"}),
        ("shell", {"command": ["echo", "a; b"]}, {"command": "echo 'a; b'"}),
        ("write_file", {"path": "b", "content": "[1, null]"}, {"path": "b", "content": "[1, null]"}),
    ],
)
def test_arguments_are_taken_as_they_were_meant(tenon, model, name, given, meant):
    tenon.write("a", "pear\n")
    assert started(model.plays(call(name, given), "Done.").run("--yes")) == [(name, meant)]
    assert not model.prompts[1].messages[-1]["parts"][0].get("error")


@pytest.mark.parametrize(
    ("name", "given"),
    [
        ("write_file", {"path": "a", "file_path": "b", "content": ""}),
        ("write_file", {"path": "a", "content": None}),
        ("write_file", {"path": "a", "content": "", "append": True}),
        ("edit_file", {"path": "a", "old_string": "pear"}),
    ],
)
def test_what_is_in_doubt_is_refused(tenon, model, name, given):
    file = tenon.write("a", "pear\n")
    model.plays(call(name, given), "Done.").run("--yes")
    assert "validation" in model.prompts[1].last[0] and file.read_text() == "pear\n"


def test_guards_see_the_repaired_call_and_other_callers_get_no_repair(tenon, model):
    tenon.settings({"permissions": {"shell": {"deny": ["touch *"]}}})
    model.plays(call("Bash", cmd=["touch", "made"]), "Done.").run("--yes")
    assert "forbidden" in model.prompts[1].last[0] and not (tenon.root / "made").exists()
    assert tenon.tool("read_file", {"file_path": "a"}, status=2)["error"]["code"] == "validation"


NO_ANSWERS = [
    turn(""),
    turn({"type": "reasoning", "text": "Let me think."}),
    turn("One moment.", stop="calls"),
    turn('<tool_call>{"name": "read_file", "arguments": {"path": "a"}}</tool_call>'),
    turn('```json\n{"name": "read_file", "arguments": {"path": "a"}}\n```'),
    turn('read_file(path="a")'),
    turn("I'll start by reading the file."),
    turn("<function=read_file><parameter=path>a</parameter></function>"),
]


@pytest.mark.parametrize("slip", [*NO_ANSWERS, turn("I see it. Now I'll fix the file."), turn("Reading it:")])
def test_the_model_is_asked_again(model, slip):
    assert model.plays(call("list_dir"), slip, "Done.").run()[-1]["text"] == "Done."


@pytest.mark.parametrize("slip", NO_ANSWERS)
def test_one_that_keeps_it_up_has_failed(model, slip):
    assert model.plays(call("list_dir"), slip).run(status=1)[-1]["status"] == "failed"


@pytest.mark.parametrize(
    "answer", ["Fixed. Let me know if it fails.", "Qwen wraps a call in `<tool_call>`.", '{"name": "Ada", "args": []}']
)
def test_an_answer_is_left_alone(model, answer):
    assert model.plays(answer).run()[-1]["steps"] == 1
