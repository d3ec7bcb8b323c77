"""Background processes: listed, read and stopped, and lasting for a chat's thread."""

import json
import re
import urllib.request

from puppet import call, eventually
from sandbox_driver import is_running, live_host, sleeper


def test_processes_are_listed_read_and_stopped_with_their_children(tenon):
    first, second = sleeper(), sleeper()
    with live_host(tenon) as host:

        def processes(**value):
            return host.order("tool", "project_processes", value)

        assert processes()["result"] == {"processes": [], "output": ""}
        waits = "until [ -e go ]; do sleep 0.02; done"
        host.out(f"{first} & (trap '' TERM; {waits}; echo ready; {second}; :) &")
        tenon.write("go", "")
        eventually(lambda: is_running(second))
        seen = processes()["result"]
        assert [each["command"] for each in seen["processes"]] == [first, "(a subshell)", second]
        assert (seen["output"], processes()["result"]["output"]) == ("ready\n", "")
        one, subshell, child = seen["processes"]
        assert child["parent"] == subshell["id"] == int(host.out("echo $!"))
        assert processes(stop=subshell["id"])["result"]["processes"] == [one]
        assert not is_running(second)
        assert processes(stop=1)["error"]["code"] == "not_found"
        assert first in host.shell("tenon project processes")["stdout"]
        host.shell(f"tenon project processes --stop {one['id']}")
        assert not is_running(first)


def test_a_model_is_told_when_a_process_stays(tenon):
    said = tenon.run("--yes", "tool", "call", "shell", "--input", json.dumps({"command": f"{sleeper()} &"})).out
    assert "tenon project processes" in said


def test_a_model_is_told_that_a_process_ends_with_a_single_run(model):
    model.plays(call("shell", command=f"{sleeper()} &"), "Started.").run("--yes")
    assert "until this run ends" in model.prompts[1].last[0]


def chat(terminal, model, *flags):
    person = terminal(*flags, "chat", "--model", model.name)
    person.expect("> ")
    return person


def say(person, text, answer):
    person.type(f"{text}\r")
    person.expect(answer)
    person.expect("> ")


def test_a_server_lasts_for_its_thread(tenon, model, terminal):
    server, other = sleeper(), sleeper()
    start = call("shell", command=f"echo kept >/tmp/note; export MARK=set; {server} &")
    check = call("shell", command="cat /tmp/note; echo $MARK; tenon project processes")
    model.plays(start, "Started.", check, "Checked.", call("shell", command=f"{other} &"), "Anew.")
    person = chat(terminal, model)
    say(person, "start", "Started.")
    say(person, "check", "Checked.")
    assert "It goes on in the background." in model.prompts[1].last[0]
    assert all(part in model.prompts[3].last[0] for part in ("kept", "set", server))
    assert is_running(server)
    say(person, "/new", "\n")
    say(person, "again", "Anew.")
    assert (is_running(server), is_running(other)) == (False, True)
    person.type("/exit\r")
    assert person.end() == 0
    assert not is_running(other)


def test_a_change_between_messages_waits_and_can_be_undone(tenon, model, terminal):
    file = tenon.write("a", "old\n")
    watcher = "(until [ -e go ]; do sleep 0.02; done; mkdir __pycache__; echo new >a; touch /tmp/done) &"
    waits = call("shell", command="until [ -e /tmp/done ]; do sleep 0.02; done")
    model.plays(call("shell", command=watcher), "Started.", waits, "Seen.")
    person = chat(terminal, model, "--yes")
    say(person, "start", "Started.")
    tenon.write("go", "")
    eventually((tenon.root / "__pycache__").exists)
    assert tenon.run("sh", "-c", "sleep 0.3; cat a").out == "old\n"
    say(person, "look", "Seen.")
    assert file.read_text() == "new\n"
    person.type("/undo\r")
    person.expect("Restored")
    assert file.read_text() == "old\n"


def test_each_message_has_its_own_undo_and_its_own_question(tenon, model, terminal):
    file = tenon.write("a", "old\n")
    model.plays(call("shell", command="echo one >a"), "One.", call("shell", command="echo two >a"), "Two.")
    person = chat(terminal, model)
    for answer in ("One.", "Two."):
        person.type("write\r")
        person.expect("about to change a")
        person.expect("] ")
        person.type("y\r")
        person.expect(answer)
        person.expect("> ")
    assert file.read_text() == "two\n"
    person.type("/undo\r")
    person.expect("Restored")
    assert file.read_text() == "one\n"


def test_the_user_reaches_a_server_between_messages(tenon, model, terminal):
    tenon.write("page", "served")
    serve = "python3 -m http.server 8123 --bind 127.0.0.1 >/dev/null 2>&1 &"
    ready = "until (: </dev/tcp/127.0.0.1/8123) 2>/dev/null; do sleep 0.05; done"
    model.plays(call("shell", command=f"{serve} {ready}; tenon web open 8123"), "Started.", "Still.")
    person = chat(terminal, model, "--yes")
    for answer in ("Started.", "Still."):
        say(person, "go on", answer)
        url = re.search(r"http://127.0.0.1:\d+/", model.prompts[1].last[0])[0]
        assert (
            urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url + "page", timeout=20).read()
            == b"served"
        )
