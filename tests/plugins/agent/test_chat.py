"""`tenon chat` at a real terminal."""

import json
import threading

import pytest
from puppet import call, eventually, turn


@pytest.fixture
def chat(model, terminal):
    def start(*flags):
        person = terminal(*flags, "chat", "--model", model.name)
        person.expect("> ")
        return person

    return start


def test_markdown_is_rendered_and_steers_no_terminal(model, chat):
    model.plays(
        "# Plan\n- **bold** a_b_c \x1b[2J\n```py\nx = a*b*c\n```\n| a | b |\n|-|-|\n| long | [c](http://d) |\nEnd"
    )
    person = chat()
    person.type("go\r")
    shown = person.expect("> ")
    assert "\x1b[1;4mPlan" in shown and "• \x1b[1mbold\x1b[0m a_b_c" in shown and "x = a*b*c" in shown
    assert "long  \x1b[4mc\x1b[0m (http://d)" in shown and "\x1b[2J" not in shown and "```" not in shown


def test_the_underscores_of_a_name_are_no_emphasis(model, chat):
    model.plays("See __init__.py and _private_.")
    person = chat()
    person.type("go\r")
    assert "See __init__.py and _private_." in person.expect("> ")


def test_it_shows_output_as_it_comes_and_failures_and_lists_and_tokens(tenon, model, chat):
    command = "echo $((6*7))nd; until test -e go; do sleep 0.02; done; seq 100; echo broken >&2; exit 3"
    items = [{"text": "Look", "status": "completed"}, {"text": "Fix"}]
    model.plays(
        call("shell", command=command), call("todo", items=items), turn("No.", usage={"input": 70, "output": 5})
    )
    person = chat("--yes")
    person.type("go\r")
    person.expect("42nd")
    tenon.write("go", "")
    for text in ("    broken\r\n    [exit status 3]", "[x] Look\r\n  [ ] Fix", "70 tokens in and 5 out"):
        person.expect(text)


def test_what_is_typed_during_a_run_steers_it_or_is_kept(model, chat):
    asked, go_on = threading.Event(), threading.Event()
    model.plays(lambda _: (asked.set(), go_on.wait(30), turn(call("list_dir")))[-1], "First.", "Second.")
    person = chat()
    person.type("go\r")
    assert asked.wait(30)
    person.type("use tabé\x7fs\x1b[D\rand th")
    person.expect("Queued: use tabs")
    person.expect("and th")
    go_on.set()
    person.expect("First.")
    person.expect("\x1b[?2004l")
    person.type("en\r")
    person.expect("Second.")
    assert [it.last for it in model.prompts[1:]] == [["use tabs"], ["and then"]]


def test_files_and_commands_join_a_message_under_the_path_rules(tenon, model, chat):
    tenon.write("my notes.txt", "the notes")
    tenon.write(".env", "KEY=hush-hush")
    model.plays("Seen.")
    person = chat()
    person.type("see @.env\r")
    person.expect("error: ")
    person.expect("> ")
    person.type("!echo $((6*7))nd; cat .env\r")
    person.expect("42nd")
    person.expect("> ")
    person.type("ask @ada about @my\t\r")
    person.expect("Seen.")
    told = json.dumps(model.prompts[0].messages)
    assert "the notes" in told and "42nd" in told and "hush-hush" not in told


def test_mode_diff_compact_and_going_on(tenon, model, chat, terminal):
    model.plays(call("write_file", path="a", content="new\n"), "Written.", "The summary.", "Again.")
    person = chat()
    for typed, shown in (
        ("/mode auto", "The mode is auto"),
        ("write", "added a"),
        ("/di\t", "+new"),
        ("/compact", "summarised"),
        ("/mode ask", "The mode is ask"),
    ):
        person.type(f"{typed}\r")
        person.expect(shown)
        person.expect("> ")
    person.type("/exit\r")
    assert person.end() == 0
    tenon.run("run", "--continue", "more", "--model", model.name)
    assert "The summary." in json.dumps(model.prompts[-1].messages[0])


def test_the_mode_ask_holds_against_the_settings(tenon, model, chat):
    tenon.settings({"permissions": {"mode": "auto"}})
    model.plays(call("write_file", path="a", content=""))
    person = chat()
    person.type("/mode ask\r")
    person.expect("The mode is ask")
    person.type("write\r")
    person.expect("[y/N]")


@pytest.mark.parametrize(("typed", "answer"), [("2", "Rome"), ("no", "no")])
def test_a_question_shows_its_options(model, chat, typed, answer):
    model.plays(call("ask_user", question="Where?", options=["Oslo", "Rome"]), "Thanks.")
    person = chat()
    person.type("go\r")
    assert "2. Rome" in person.expect("Your answer")
    person.type(f"{typed}\r")
    assert "Y/n" not in person.expect("Thanks.") and f'"{answer}"' in model.prompts[1].last[0]


def test_a_newcomer_is_shown_where_to_start(tenon, terminal):
    assert 5 < len(tenon.run().out.splitlines()) < 20 and "tenon chat" in tenon.run().out
    assert "have no model" in tenon.run("doctor", status=None).out
    person = terminal("init")
    for shown, typed in (("[Y/n]", ""), ("Mode", "auto"), ("Model", "ollama:small")):
        person.expect(shown)
        person.type(f"{typed}\r")
    assert person.end() == 0
    written = json.loads((tenon.root / "tenon.json").read_text())
    assert (written["model"], written["permissions"]) == ("ollama:small", {"mode": "auto"})
    assert "the model is ollama:small" in tenon.run("doctor", status=None).out


def test_the_end_of_a_steering_line_answers_no_question(tenon, model, chat):
    go_on = threading.Event()
    model.plays(lambda _: (go_on.wait(30), turn(call("write_file", path="a", content="")))[-1], "Stopped.")
    person = chat()
    person.type("go\r")
    eventually(lambda: model.prompts)
    person.type("not that wa")
    person.expect("that wa")
    go_on.set()
    person.expect("A question waits")
    person.type("y\r")
    person.expect("[y/N]")
    person.type("n\r")
    person.expect("Stopped.")
    assert not (tenon.root / "a").exists() and "not that way" in str(model.prompts[-1].last)


def test_a_typed_command_has_the_agents_shell(model, chat):
    model.plays(call("shell", command="sleep 600 & echo $((6*7)) > /tmp/note"), "Started.")
    person = chat()
    person.type("go\r")
    person.expect("Started.")
    for typed, shown in (("!cat /tmp/note", "42"), ("!tenon project processes", "sleep 600")):
        person.expect("> ")
        person.type(f"{typed}\r")
        person.expect(shown)
