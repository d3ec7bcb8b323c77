"""Whole runs through each API, with the shipped tools, against a server on the loopback address."""

import json

import pytest
from loopback import serving
from model_apis import APIS, ScriptedModels, events, sse
from puppet import events_of

KEY = "sk-test-0123456789abcdef"
each_api = pytest.mark.parametrize("api", APIS)


@pytest.fixture
def models(tenon):
    tenon.write("one.txt", "first content")
    tenon.write("two.txt", "second content")
    with serving() as server:
        yield ScriptedModels(tenon, server)


def run(models, api, *replies, status=0):
    models.serve(api, *replies)
    return models.tenon.run("--yes", "--json", "run", "Do it.", "--model", f"my-{api}:m", status=status)


def calling(api, *calls):
    return events(api, calls=[(name, json.dumps(arguments)) for name, arguments in calls])


@each_api
def test_results_and_signatures_reach_the_next_step(models, api):
    reading = calling(api, ("read_file", {"path": "one.txt"}), ("read_file", {"path": "two.txt"}))
    assert "Both are read." in run(models, api, reading, reading, events(api, ["Both are read."])).out
    sent = json.dumps(models.sent)
    assert (sent.count("first content"), sent.count("second content"), sent.count("SEAL")) == (2, 2, 2)


@each_api
def test_a_cut_stream_writes_nothing_and_the_step_is_tried_again(models, api):
    models.configure(retries=1)
    writing = calling(api, ("write_file", {"path": "new.txt", "content": "x"}))
    cut = writing[: {"anthropic": -2, "openai-chat": -3}.get(api, -1)]
    assert b"new.txt" in sse(*cut)
    assert "Nothing to do." in run(models, api, cut, events(api, ["Nothing to do."])).out
    assert not (models.tenon.root / "new.txt").exists()


@each_api
def test_a_stalled_stream_is_tried_again_runs_no_call_and_keeps_the_step_before(models, api):
    models.configure(retries=5, stallSeconds=1)
    appending = calling(api, ("shell", {"command": "echo $((6 * 7))nd >> log.txt; cat log.txt"}))
    writing = sse(*calling(api, *(("write_file", {"path": it, "content": "x"}) for it in ("whole.txt", "half.txt"))))
    second_steps = []

    # It goes by what is asked, since on a slow machine any request may time out and come again.
    def reply(it):
        if b"42nd" not in it.body:
            return it.reply(sse(*appending))
        second_steps.append(it.body)
        if len(second_steps) > 1:
            return it.reply(sse(*events(api, ["Done."])))
        it.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n" + writing[: writing.index(b"half.txt")])
        it.hang()

    told = events_of(run(models, api, reply))
    assert (told[-1]["status"], told[-1]["text"], told[-1]["steps"]) == ("completed", "Done.", 2)
    assert len(second_steps) > 1 and len(set(second_steps)) == 1
    assert [it["name"] for it in told if it["type"] == "callStarted"] == ["shell"]
    assert (models.tenon.root / "log.txt").read_text() == "42nd\n"
    assert {it.name for it in models.tenon.root.glob("*.txt")} == {"one.txt", "two.txt", "log.txt"}
    kept = models.tenon.run("--json", "history", "show", told[-1]["runId"]).out
    assert "42nd" in kept and "whole.txt" not in kept


@pytest.mark.parametrize("api", APIS[:3])
def test_broken_arguments_are_reported_to_the_model(models, api):
    run(models, api, events(api, calls=[("read_file", '{"path": one.txt')]), events(api))
    sent = json.dumps(models.sent)
    assert "invalid_arguments" in sent and "JSON" in sent.partition("invalid_arguments")[2]
    assert "first content" not in sent


def test_reasoning_that_the_server_no_longer_takes_is_left_out_from_then_on(models):
    api = "anthropic"
    reading = calling(api, ("read_file", {"path": "one.txt"}))
    said = (
        "messages.1.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation."
    )
    refusal = json.dumps({"type": "error", "error": {"type": "invalid_request_error", "message": said}}).encode()
    run(models, api, reading, lambda it: it.reply(refusal, status=400), reading, events(api, ["Done."]))
    assert [it["body"].count(b"SEAL") for it in models.server.seen] == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("api", "name", "counts", "sent"),
    [
        ("anthropic", "m", {"type": "object", "additionalProperties": {"type": "integer"}}, False),
        ("anthropic", "m", {"type": "array", "items": {"type": "integer"}}, True),
        ("gemini", "m", {}, True),
        ("gemini", "gemini-2.5-flash", {}, False),
    ],
)
def test_a_schema_that_an_api_cannot_take_is_only_in_the_prompt(models, api, name, counts, sent):
    schema = models.tenon.write("schema.json", {"type": "object", "properties": {"counts": counts}})
    models.serve(api, events(api, ["{}"]))
    routes = models.server.routes
    routes.update({path.replace("/m:", f"/{name}:"): route for path, route in routes.items()})
    models.tenon.run("run", "Count.", "--model", f"my-{api}:{name}", "--output-schema", schema)
    request = models.sent
    assert "counts" in json.dumps(request.pop("system", None) or request.pop("systemInstruction"))
    assert ('"counts"' in json.dumps(request)) == sent


def test_an_error_inside_a_200_fails_the_run_in_the_server_s_words(models):
    failed = run(models, "openai-chat", [{"error": {"code": 402, "message": "the account is empty"}}], status=1)
    assert "the account is empty" in failed.text and len(models.server.seen) == 1


def test_the_key_reaches_no_output_journal_or_sandbox(models):
    api = "anthropic"
    models.tenon.env["MY_KEY"] = KEY
    models.configure(apiKeyEnv="MY_KEY")
    echo = [{"type": "error", "error": {"type": "authentication_error", "message": f"{KEY} has expired"}}]
    failed = run(models, api, calling(api, ("shell", {"command": "env"})), echo, status=1)
    assert "has expired" in failed.text and "PATH=" in json.dumps(models.sent)
    kept = [file.read_bytes() for file in models.tenon.top.rglob("*") if file.is_file()]
    assert any(b"PATH=" in it for it in kept)
    assert not any(KEY.encode() in it for it in [failed.stdout, failed.stderr, models.server.seen[-1]["body"], *kept])
