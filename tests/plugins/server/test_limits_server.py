"""The limits of `tenon serve`."""

import http.client
import json
import resource
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from limits import capped, trips  # noqa: F401
from plugins.tools.test_github import SECRET, deliver
from puppet import eventually
from sanitizers import SANITIZED
from served import events_in, serve


def refuses(limit, answer):
    assert str(answer.status) in limit.beyond
    limit.refused(answer.error)


def refuses_large_bodies(limit, server, path):
    assert server.post(path, bytes(limit.value)).status != 413
    for size in limit.value + 1, 16 << 30:
        refuses(limit, server.post(path, Content_Length=str(size)))


def refuses_some_of(limit, server, count):
    """Sends them at once, so that the client's own pace does not matter. Gives how many pass before the first."""
    sent = server.head("GET /show/x HTTP/1.1") * (count - 1) + server.head("GET /show/x HTTP/1.1", "Connection: close")
    with server.socket() as opened, opened.makefile("rb") as said, ThreadPoolExecutor(1) as pool:
        pool.submit(opened.sendall, sent)
        passed, _, refused = said.read().decode().partition("HTTP/1.1 429")
    head, _, body = refused.partition("HTTP/1.1")[0].partition("\r\n\r\n")
    assert "retry-after: " in head
    limit.refused(json.loads(body)["error"])
    return passed.count("HTTP/1.1 200")


@trips("A request's body")
def test_a_large_body_is_refused(tenon, limit):
    tenon.fixture("site")
    with serve(tenon) as server:
        refuses_large_bodies(limit, server, "/show")
        refuses(limit, server.post("/show", iter([bytes(limit.value), b"x"])))


@trips("A request's head")
def test_a_large_head_is_refused(tenon, limit):
    with serve(tenon) as server:
        assert server.get("/health", X_Big="x" * (limit.value - 300)).status == 200
        for size in limit.value, 1 << 20:
            refuses(limit, server.get("/health", X_Big="x" * size))


@trips("Connections")
def test_one_connection_too_many_is_refused(tenon, limit):
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    with serve(tenon) as server, ExitStack() as stack:
        for _ in range(limit.value - 1):
            stack.enter_context(server.socket())
        last = server.connect()
        assert server.get("/health", connection=last).status == 200
        refuses(limit, server.get("/health"))


@pytest.mark.skipif(bool(SANITIZED), reason="a sanitized server is slower than this limit")
@trips("A caller's requests a second")
def test_a_hasty_caller_is_refused(tenon, limit):
    tenon.fixture("site")
    tenon.settings({"server": {"limits": {"burst": 1}}})
    with serve(tenon) as server:
        assert refuses_some_of(limit, server, limit.value) > 0


@trips("A caller's requests in a burst")
def test_a_long_burst_is_refused(tenon, limit):
    tenon.fixture("site")
    tenon.settings({"server": {"limits": {"requestsPerSecond": 0.0001}}})
    with serve(tenon) as server:
        assert refuses_some_of(limit, server, limit.value + 1) == limit.value


@trips("What a verb prints, unless it is streamed")
def test_a_verb_that_prints_without_end_is_stopped(tenon, limit):
    with serve(tenon) as server:
        limit.refused(server.post("/v1/dispatch", {"name": "sh", "input": {"command": "yes"}, "approved": True}).error)


@trips("A channel's inbound request")
def test_a_large_message_is_refused(tenon, limit):
    with serve(tenon) as server:
        refuses_large_bodies(limit, server, "/v1/channels/any")


@trips("A webhook from GitHub")
def test_a_large_webhook_is_refused(tenon, limit):
    tenon.settings({"githubWebhook": {"rules": [{"on": "issues", "run": {"text": "Look."}}]}})
    with serve(tenon) as server:
        refuses_large_bodies(limit, server, "/v1/github/webhook")


@trips("A text from that webhook, in a run's task")
def test_a_long_issue_reaches_the_model_cut(tenon, model, limit):
    rule = {"on": "issues", "anyone": True, "run": {"text": "Look.", "model": model.name}}
    tenon.settings({"githubWebhook": {"rules": [rule]}})
    tenon.env["GITHUB_WEBHOOK_SECRET"] = SECRET
    with serve(tenon) as server:
        assert deliver(server, "issues", {"issue": {"body": "~" * (limit.value + 1)}}).status == 202
    model.plays("Done.")
    tenon.run("worker", "--until-idle")
    assert str(model.prompts[0].messages).count("~") == limit.value


@trips("Handlers that run at once")
def test_further_requests_wait(tenon, limit):
    def begun():
        return {it.stem for it in tenon.root.glob("*.waiting")}

    tenon.fixture("site")
    tenon.stack = 512 << 10  # Each has a thread.
    with serve(tenon) as server, ExitStack() as stack:
        for number in range(limit.value + 1):
            stack.enter_context(server.socket(server.head(f"GET /wait/n{number} HTTP/1.1")))
        eventually(lambda: len(begun()) >= limit.value)
        assert (server.get("/health").status, len(begun())) == (200, limit.value)
        tenon.write(min(begun()), "")
        eventually(lambda: len(begun()) > limit.value)


@trips("Questions that wait for an answer")
def test_one_question_too_many_is_refused(tenon, limit):
    tenon.fixture("probe")
    tenon.stack = 512 << 10  # Each has a thread.
    wanted = {"name": "probe change", "interactive": True}
    with serve(tenon) as server, ExitStack() as stack:
        for _ in range(limit.value):
            stream = stack.enter_context(server.open("POST", "/v1/dispatch", wanted, Accept="text/event-stream"))
            assert next(events_in(stream))["event"] == "question"
        refuses(limit, server.post("/v1/dispatch", wanted, Accept="text/event-stream"))


@trips("What a subscriber has not read yet")
def test_a_subscriber_that_falls_behind_is_dropped(tenon, limit):
    def publish(quarters):
        for _ in range(quarters):
            assert server.post("/publish", b"x" * (limit.value // 4)).status == 204

    tenon.fixture("site")
    with serve(tenon) as server, server.open("GET", "/subscribe") as stream:
        publish(4)
        assert len(stream.read(limit.value)) == limit.value
        publish(40)  # The kernel takes some too.
        with pytest.raises(http.client.IncompleteRead):
            stream.read()
