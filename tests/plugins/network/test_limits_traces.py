"""The limits on what a collector gets."""

import json
import threading

from limits import capped, trips  # noqa: F401
from plugins.network.test_otel import collector, spans_at  # noqa: F401
from puppet import call, eventually, turn


@trips("A text in a span")
def test_a_long_text_is_traced_cut(tenon, model, collector, limit):  # noqa: F811
    tenon.env["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "true"
    model.plays(call("act", name="a", size=limit.value + 1), "Z" * (limit.value + 1)).run()
    _, acted, answered, _ = spans_at(collector)
    assert acted["gen_ai.tool.call.result"] == "x" * limit.value
    assert json.loads(answered["gen_ai.output.messages"])[0]["parts"][0]["content"] == "Z" * limit.value


@trips("Spans that wait for the collector")
def test_a_slow_collector_loses_spans_and_holds_up_no_run(tenon, model, collector, limit):  # noqa: F811
    freed = threading.Event()
    collector.routes["/v1/traces"] = lambda it: (freed.wait(600), it.reply(b"{}"))
    tenon.env["OTEL_EXPORTER_OTLP_TIMEOUT"] = "600000"
    made = limit.value + 300

    def free(_):
        freed.set()
        eventually(lambda: sum(it["body"].count(b'"spanId"') for it in collector.seen) > limit.value)
        return turn("Done.")

    said = tenon.run("--json", *model.plays(turn(*[call("absent")] * made), free).words(), timeout=600).err
    assert "traces are lost" in said and limit.value < len(spans_at(collector)) < made
