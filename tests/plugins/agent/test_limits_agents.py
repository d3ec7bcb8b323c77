"""The limits on a run, and on what a model sends."""

import json
import threading
from itertools import accumulate

import pytest
from limits import FAR, capped, endless, sparse, trips  # noqa: F401
from loopback import serving
from model_apis import delta, sse
from puppet import call, events_of, failure, turn

STREAM = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n"


@pytest.fixture
def end_with(tenon):
    """Gives the last event of a run whose model's API is this route."""

    def run(route):
        server.routes["/chat/completions"] = route
        return events_of(tenon.run("--json", "run", "Go.", "--model", "own:m", status=1))[-1]

    with serving() as server:
        own = {"api": "openai-chat", "baseUrl": server.url, "apiKeyEnv": ""}
        tenon.settings({"providers": {"own": own}, "models": {"retries": 0}})
        yield run


def why(end, limit):
    assert f"`{end['status']}`" in limit.beyond, end
    return f"{end['reason']} {end.get('hint')}"


def delegate(count):
    return turn(call("delegate", tasks=[{"agent": "a", "task": "Go."}] * count))


@trips("Steps of a run")
def test_a_run_without_end_is_stopped(model, limit):
    end = model.plays(lambda _: turn(call("calculator", expression=str(len(model.prompts))))).run(status=1)[-1]
    assert limit.is_named_in(why(end, limit)) and len(model.prompts) == limit.value


@trips("The same calls in a row")
def test_a_run_in_a_rut_is_stopped(model, limit):
    end = model.plays(call("act", name="a")).run(status=1)[-1]
    assert limit.is_named_in(why(end, limit)) and len(model.noted()) == limit.value - 1


@trips("Tries at an answer that fits its schema")
def test_an_answer_that_never_fits_fails_the_run(tenon, model, limit):
    end = model.plays("Words.").run("--output-schema", tenon.write("schema.json", {"type": "object"}), status=1)[-1]
    assert "does not pass its schema" in why(end, limit) and len(model.prompts) == limit.value
    for faulty in {"type": "thing"}, {"pattern": "("}, {"$ref": "#/absent"}:
        refusal = tenon.run("--json", *model.words("--output-schema", tenon.write("schema.json", faulty)), status=None)
        assert len(model.prompts) == limit.value and "invalid schema" in refusal.json["error"]["message"]


@trips("A tool's result for the model")
def test_a_long_result_goes_to_a_file(model, limit):
    sizes = limit.value, limit.value + 1, 10 << 20
    model.plays(*(call("act", name="a", size=size) for size in sizes), "Done.").run()
    whole, *spilled = (prompt.last[0] for prompt in model.prompts[1:])
    assert len(whole) == limit.value
    assert [len(it) < 5000 and "All of it is in /tmp/" in it for it in spilled] == [True, True]


@trips("Tools offered to the model")
def test_many_tools_are_offered_through_a_search(tenon, model, limit):
    def offered(more):
        tenon.settings({"puppet": {"tools": {f"more{number}": "More" for number in range(more)}}})
        model.plays("Done.").run()
        return model.prompts[-1].tools

    room = limit.value - len(set(offered(0)) - {"search_tools", "call_tool"})
    assert f"more{room - 1}" in offered(room)
    few = offered(room + 1)
    assert {"shell", "search_tools"} <= set(few) and "more0" not in few


@trips("Depth of delegation")
def test_delegation_ends(tenon, model, limit):
    tenon.settings({"agents": {"a": {"delegates": ["a"]}}})
    model.plays(lambda it: delegate(1) if "delegate" in it.tools and len(it.messages) == 1 else turn("Done.")).run()
    assert ["delegate" in it.tools for it in model.prompts if len(it.messages) == 1] == [True] * limit.value + [False]


@trips("Tasks in one `delegate`")
def test_many_tasks_are_refused(tenon, model, limit):
    tenon.settings({"agents": {"a": {}}})
    model.plays(delegate(limit.value + 1), delegate(limit.value), "Done.").run()
    assert model.prompts[1].last[0].startswith("error (validation)") and limit.is_named_in(model.prompts[1].last[0])
    assert len(model.prompts) == 3 + limit.value


@trips("An attachment")
def test_a_large_attachment_is_refused(tenon, model, limit):
    for size in limit.value + 1, 16 << 30:
        limit.refused(tenon.tries(*model.words("--attach", sparse(tenon.root / "big", size)))["error"])


@trips("Retries of a model's step")
def test_retries_end(model, limit):
    end = model.plays(failure("transient", retryAfterMs=1)).run(status=1)[-1]
    assert "it broke" in why(end, limit) and len(model.prompts) == 1 + limit.value


@trips("One event from a model's API")
def test_an_endless_event_fails_the_run(end_with, limit):
    assert limit.is_named_in(why(end_with(endless(STREAM + b"data: ", b"x")), limit))


@trips("A model's answer: its text, reasoning and calls")
def test_an_endless_answer_fails_the_run(end_with, limit):
    words = "x" * 10_000
    calling = delta(tool_calls=[{"index": 0, "function": {"arguments": words}}])
    for piece in sse(delta(content=words)), sse(calling), f"{words}\n".encode():
        assert limit.is_named_in(why(end_with(endless(STREAM, piece)), limit))


@trips("A response from a model's API, with its framing")
def test_an_endless_response_fails_the_run(end_with, limit):
    assert limit.is_named_in(why(end_with(endless(STREAM, b":".ljust(10_000) + b"\n")), limit))


@trips("A server's list of models")
def test_an_endless_list_of_models(tenon, limit):
    with serving() as server:
        server.routes["/models"] = endless(b"HTTP/1.1 200 OK\r\n\r\n", b" " * 10_000)
        tenon.settings({"providers": {"own": {"api": "openai-chat", "baseUrl": server.url, "apiKeyEnv": ""}}})
        assert limit.is_named_in(tenon.run("model", "list", "own", status=None).text)


@trips("An error message from a model's API")
def test_a_long_complaint_is_cut(end_with, limit):
    reason = end_with(endless(b"HTTP/1.1 400 Bad\r\n\r\n", b"Z"))["reason"]
    assert limit.value - 100 < reason.count("Z") <= limit.value and reason.endswith("Z...")


@trips("Output of a program's action")
def test_a_large_output_fails_its_program(tenon, model, limit):
    steps = [{"name": "s", "actions": [{"tool": "act", "input": {"name": "a", "size": limit.value}}]}]
    tenon.module("office", contributions=[{"kind": "program", "name": "p", "steps": steps}])
    done = tenon.tries("program", "run", "p", "{}")
    assert done["status"] == "failed" and limit.is_named_in(str(done))


@trips("The diff in an approval")
def test_a_long_diff_is_shown_cut(tenon, model, limit):
    model.plays(call("write_file", path="a", content="line\n" * limit.value)).run(status=1)
    shown, _, rest = tenon.json("approval", "list")[0]["details"]["preview"].rpartition("\n[")
    assert len(shown) == limit.value and "more bytes are not shown" in rest


@trips("The diff in a run's last event")
def test_a_long_diff_is_cut_in_the_event(tenon, model, limit):
    end = model.plays(call("shell", command="seq 100000 > a"), "Done.").run("--yes")[-1]
    shown, _, rest = end["diff"].rpartition("[")
    assert limit.value - 10 < len(shown) <= limit.value + 1 and "history diff" in rest
    assert tenon.run("history", "diff").out.endswith("+100000\n")


@trips("A file whose lines `history diff` shows")
def test_a_large_file_comes_by_its_name(tenon, model, limit):
    line = f"yes | head -c {limit.value} > fits; yes | head -c {limit.value + 1} > large"
    model.plays(call("shell", command=line), "Done.").run("--yes")
    shown = tenon.run("history", "diff").out
    assert "+++ b/fits" in shown and shown.endswith("Binary files /dev/null and b/large differ\n")


@trips("All the lines that `history diff` shows")
def test_the_files_after_a_long_diff_come_by_their_names(tenon, model, limit):
    line = f"for i in $(seq 10 {10 + (limit.value >> 20)}); do head -c 1M /dev/zero | tr '\\0' x > $i; done"
    model.plays(call("shell", command=line), "Done.").run("--yes")
    shown = tenon.run("history", "diff").out
    assert (shown.count("+++ b/"), shown.count("Binary files")) == (limit.value >> 20, 1)


@trips("Files of build output in an event")
def test_build_output_is_counted_and_listed_in_part(model, limit):
    line = f"touch mine; mkdir node_modules; cd node_modules; seq {limit.value + 5} | xargs touch"
    end = model.plays(call("shell", command=line), "Done.").run("--yes")[-1]
    assert (len(end["changed"]), end["buildOutput"]["files"]) == (limit.value + 1, limit.value + 5)


@trips("Repairs after failed checks")
def test_repairs_end(tenon, model, limit):
    tenon.settings({"project": {"validationCommands": ["test ! -e a"]}})
    end = model.plays(call("write_file", path="a", content=""), "Done.").run("--yes", status=1)[-1]
    assert f"{limit.value} repairs" in why(end, limit) and len(model.prompts) == 2 + limit.value


@trips("Compactions for one step that overflows")
def test_a_prompt_that_never_fits_fails_the_run(model, limit):
    def overflow(prompt):
        return failure("overflow") if json.loads(prompt.lines[0]).get("tools") else turn("A summary.")

    steps = (call("act", name=str(number), size=20_000) for number in range(8))
    events = model.plays(*steps, overflow).run(status=1)
    assert "it broke" in why(events[-1], limit) and [it["type"] for it in events].count("compacted") == limit.value


@trips("Calls of one step that run at once")
def test_further_calls_wait(tenon, model, limit):
    together = threading.Barrier(limit.value, timeout=30)
    with serving() as server:
        server.routes["/"] = lambda it: (together.wait(), it.reply(b"here"))
        tenon.settings({"permissions": {"fetch": {"allowHosts": [f"127.0.0.1:{server.server_port}"]}}})
        calls = (call("fetch_url", url=f"{server.url}/?{number}") for number in range(2 * limit.value))
        events = model.plays(turn(*calls), "Done.").run("--yes")
    running = accumulate({"callStarted": 1, "callFinished": -1}.get(it["type"], 0) for it in events)
    assert max(running) == limit.value and not together.broken


@trips("Tools from one `search_tools`")
def test_a_search_gives_the_best_tools(tenon, model, limit):
    tenon.settings({"puppet": {"tools": {f"more{number}": "Feeds a zebra" for number in range(100)}}})
    model.plays(call("search_tools", query="zebra"), "Done.").run()
    assert model.prompts[1].last[0].count("Feeds a zebra") == limit.value


@trips("What one run copies for an undo, in MiB")
def test_a_change_past_the_limit_on_copies_asks(tenon, model, limit):
    tenon.settings({**limit.set_to(2), "permissions": {"shell": {"allow": ["tee *"]}}})
    for name in "abc":
        tenon.write(name, bytes(1 << 20))
    model.plays(call("shell", command="tee a b c"), "Done.").run()
    assert [(tenon.root / name).stat().st_size for name in "abc"] == [0, 0, 1 << 20]
    assert limit.setting in model.prompts[-1].last[0]


@trips("A task in `history list`")
def test_a_long_task_is_listed_cut(tenon, model, limit):
    tenon.run("run", "Z" * FAR, "--model", model.plays("Done.").name)
    assert tenon.json("history", "list")[0]["task"] == "Z" * limit.value


@trips("A run's answer in its job's result")
def test_a_job_keeps_the_start_of_a_long_answer(tenon, model, limit):
    task = json.dumps({"text": "Go.", "model": model.plays("Z" * FAR).name})
    job = tenon.json("job", "enqueue", "agent-jobs.run", task)["id"]
    tenon.run("worker", "--until-idle")
    assert tenon.json("job", "show", job)["result"]["text"] == "Z" * limit.value


@trips("A wait for a model's rate limit, in seconds")
def test_a_long_rate_limit_of_a_model_is_not_waited_for(model, limit):
    end = model.plays(failure("transient", retryAfterMs=(limit.value + 1) * 1000)).run(status=1)[-1]
    assert f"{limit.value + 1} s" in why(end, limit) and len(model.prompts) == 1


@trips("A file for `batch`")
def test_a_huge_batch_file_is_refused(tenon, limit):
    for size in limit.value + 1, 16 << 30:
        limit.refused(tenon.tries("batch", sparse(tenon.root / "tasks", size))["error"])
