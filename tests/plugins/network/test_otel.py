"""Traces of runs, sent to a collector on the loopback."""

import json
import re

import pytest
from loopback import serving, without_proxies
from puppet import call, eventually, failure, turn


@pytest.fixture
def collector(tenon):
    without_proxies(tenon)
    tenon.env = {name: value for name, value in tenon.env.items() if not name.startswith(("OTEL_", "TRACEPARENT"))}
    with serving() as server:
        server.routes["/v1/traces"] = b"{}"
        tenon.env["OTEL_EXPORTER_OTLP_ENDPOINT"] = server.url
        yield server


def flat(attributes):
    return {item["key"]: value for item in attributes for value in item["value"].values()}


def spans_at(collector):
    bodies = [json.loads(request["body"])["resourceSpans"][0] for request in collector.seen]
    return [{**span, **flat(span["attributes"])} for body in bodies for span in body["scopeSpans"][0]["spans"]]


def test_a_run_is_one_trace_without_its_content(tenon, model, collector):
    tenon.settings({"project": {"validationCommands": ["test -e f"]}})
    model.plays(
        turn(
            call("write_file", path="f", content="private"),
            call("read_file", path="private"),
            usage={"input": 7, "output": 2, "cacheRead": 3},
        ),
        turn("private", usage={"input": 9, "output": 1}),
    )
    environment = {
        "OTEL_EXPORTER_OTLP_HEADERS": "Authorization=Basic%20a==, x-team = b",
        "OTEL_SERVICE_NAME": "bot",
        "OTEL_RESOURCE_ATTRIBUTES": "service.name=other,team=x",
    }
    tenon.run("--yes", *model.words(), env=environment)
    *inner, root = spans = spans_at(collector)
    assert [span["name"].split()[0] for span in spans] == (
        ["chat", "check", "execute_tool", "execute_tool", "chat", "check", "invoke_agent"]
    )
    for span in spans:
        assert re.fullmatch("[0-9a-f]{32} [0-9a-f]{16}", f"{span['traceId']} {span['spanId']}")
        assert (
            root["startTimeUnixNano"] <= span["startTimeUnixNano"] <= span["endTimeUnixNano"] <= root["endTimeUnixNano"]
        )
    assert {(span["traceId"], span["parentSpanId"]) for span in inner} == {(root["traceId"], root["spanId"])}
    step, check, written, unread = inner[:4]
    assert (step["kind"], step["gen_ai.provider.name"], step["gen_ai.usage.cache_read.input_tokens"]) == (
        3,
        "puppet",
        "3",
    )
    assert step["gen_ai.response.finish_reasons"] == {"values": [{"stringValue": "tool_call"}]}
    assert (check["tenon.check.command"], check["tenon.check.phase"]) == ("test -e f", "before")
    assert (written["gen_ai.tool.name"], written.get("status"), unread["status"]) == ("write_file", None, {"code": 2})
    assert (root["gen_ai.usage.input_tokens"], root["tenon.run.status"]) == ("16", "completed")
    for request in collector.seen:
        assert (
            request["headers"].items()
            >= {"authorization": "Basic a==", "x-team": "b", "content-type": "application/json"}.items()
        )
        resource = json.loads(request["body"])["resourceSpans"][0]["resource"]
        assert flat(resource["attributes"]) == {"service.name": "bot", "team": "x"}
        assert not re.search(b"private|Do the task", request["body"])


def test_content_is_sent_where_it_is_asked_for(tenon, model, collector):
    tenon.settings({"otel": {"endpoint": tenon.env.pop("OTEL_EXPORTER_OTLP_ENDPOINT") + "/", "captureContent": True}})
    tenon.write("f", "words")
    model.plays(call("read_file", path="f"), "Done.").run()
    _, tool, step, root = spans_at(collector)
    assert json.loads(tool["gen_ai.tool.call.arguments"]) == {"path": "f"}
    assert "words" in tool["gen_ai.tool.call.result"]
    assert json.loads(step["gen_ai.output.messages"])[0]["parts"] == [{"type": "text", "content": "Done."}]
    assert "Do the task." in root["gen_ai.input.messages"]


def test_the_traces_endpoint_and_a_parent_are_taken_as_they_are(model, collector):
    collector.routes["/own"] = b"{}"
    given = {
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT": f"{collector.url}/own",
        "TRACEPARENT": f"00-{'a' * 32}-{'b' * 16}-01",
    }
    model.plays(failure("fatal")).run(status=1, env=given)
    root = spans_at(collector)[-1]
    assert collector.seen[0]["path"] == "/own"
    assert (root["traceId"], root["parentSpanId"], root["error.type"]) == ("a" * 32, "b" * 16, "failed")


def test_a_parked_run_ends_its_spans(model, collector):
    model.plays(call("act_carefully", name="a")).run(status=1)
    _, tool, root = spans_at(collector)
    assert (tool["tenon.tool.unfinished"], root["tenon.run.status"], root.get("status")) == (True, "parked", None)


def test_it_is_off_unless_the_user_turns_it_on(tenon, model, collector):
    model.plays("Done.").run(env={"OTEL_SDK_DISABLED": "true"})
    assert "gRPC" in tenon.run(*model.words(), env={"OTEL_EXPORTER_OTLP_PROTOCOL": "grpc"}).err
    tenon.write("tenon.json", {"otel": {"endpoint": tenon.env.pop("OTEL_EXPORTER_OTLP_ENDPOINT")}})
    model.run()
    assert collector.seen == []


def test_spans_leave_during_the_run_and_a_busy_collector_is_tried_again(tenon, model, collector):
    collector.routes["/v1/traces"] = lambda it: it.reply(status=503 if len(collector.seen) == 1 else 200)
    model.plays(call("list_dir"), lambda _: eventually(lambda: len(collector.seen) == 2) and turn("Done."))
    assert "lost" not in tenon.run(*model.words()).err
    assert collector.seen[0]["body"] == collector.seen[1]["body"]


@pytest.mark.parametrize("fault", ["hangs", "refuses", "hangs up", "rejects some"])
def test_a_broken_collector_costs_one_warning(tenon, model, collector, fault):
    collector.routes["/v1/traces"] = {
        "hangs": lambda it: it.hang(),
        "refuses": lambda it: it.reply(status=401),
        "rejects some": lambda it: it.reply(b'{"partialSuccess": {"rejectedSpans": "2"}}'),
        "hangs up": lambda it: setattr(it, "close_connection", True),
    }[fault]
    done = tenon.run(*model.plays(call("list_dir"), "Done.").words())
    assert (done.out, done.err.count("traces are lost")) == ("Done.\n", 1)
