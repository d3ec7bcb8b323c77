"""Traces as protobuf, read by OpenTelemetry's own definitions."""

import base64
import json
import subprocess

from conda import programs
from puppet import call, turn
from test_otel import collector, flat  # noqa: F401

READ = """
import sys
from google.protobuf.json_format import MessageToJson
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest as Request
print(MessageToJson(Request.FromString(sys.stdin.buffer.read()), use_integers_for_enums=True))
"""


def test_the_binary_form_says_what_the_json_does(tenon, model, collector):  # noqa: F811
    python = programs("opentelemetry", "python=3.12", "opentelemetry-proto") / "python"
    collector.routes["/v1/traces"] = b"\x0a\x08\x08\x01\x12\x04full"
    model.plays(turn(call("read_file", path="absent"), usage={"input": 7, "output": 2}), "Done.")
    parent = {"TRACEPARENT": f"00-{'ab' * 16}-{'cd' * 8}-01"}
    done = tenon.run(*model.words(), env={"OTEL_EXPORTER_OTLP_PROTOCOL": "http/protobuf", **parent})
    assert "rejected some: full" in done.err
    assert {it["headers"]["content-type"] for it in collector.seen} == {"application/x-protobuf"}
    bodies = b"".join(it["body"] for it in collector.seen)
    sent = json.loads(subprocess.check_output([python, "-c", READ], input=bodies))["resourceSpans"]
    assert flat(sent[0]["resource"]["attributes"]) == {"service.name": "tenon"}
    assert sent[0]["scopeSpans"][0]["scope"] == {"name": "tenon"}
    step, unread, _, root = ({**it, **flat(it["attributes"])} for own in sent for it in own["scopeSpans"][0]["spans"])
    assert [base64.b64decode(root[it]).hex() for it in ("traceId", "parentSpanId")] == ["ab" * 16, "cd" * 8]
    assert (step["kind"], step["parentSpanId"], step["gen_ai.usage.input_tokens"]) == (3, root["spanId"], "7")
    assert step["gen_ai.response.finish_reasons"] == {"values": [{"stringValue": "tool_call"}]}
    assert (unread["name"], unread["status"]) == ("execute_tool read_file", {"code": 2})
    assert 1e18 < int(root["startTimeUnixNano"]) <= int(root["endTimeUnixNano"]) < 1e19
