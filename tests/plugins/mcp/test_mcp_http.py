"""MCP over Streamable HTTP: `mcp serve --http`, and /mcp in `tenon serve`."""

import pytest
from mcp_clients import ACCEPT, Remote
from mcp_schema import META, MODERN, REVISIONS
from puppet import eventually
from served import events_in, make_key, serve

ELICIT = "elicitation/create"
LEGACY = "2025-11-25"


@pytest.fixture
def served(tenon):
    tenon.fixture("mcp_fixture")
    with serve(tenon) as running:
        yield running


def alone(tenon, *flags):
    tenon.fixture("mcp_fixture")
    return serve(tenon, "mcp", "serve", "--http", "127.0.0.1:0", *flags, key=None)


@pytest.mark.parametrize("revision", REVISIONS)
class TestEachRevision:
    def test_whoever_signs_in_is_an_agent(self, served, revision):
        client = Remote(served, revision)
        caller = client.call("fixture_caller")["structuredContent"]
        assert (caller["audience"], caller["transport"], caller["identity"]["role"]) == ("agent", "mcp", "staff")
        assert "fixture_staff" not in client.tools()

    def test_progress_and_approval_reach_the_client(self, served, revision):
        client = Remote(served, revision, {ELICIT: ACCEPT})
        client.result("tools/call", name="test_tool_with_progress", _meta={"progressToken": 1})
        assert len(client.noted("progress")) == 3
        assert client.text("guarded") == "It ran" and len(client.asked) == 1
        assert Remote(served, revision).call("guarded")["isError"]

    def test_hanging_up_cancels(self, served, tenon, revision):
        client = Remote(served, revision)
        with client.open(client.message("tools/call", name="wait_for_cancellation")) as response:
            assert next(events_in(response))["data"]["params"]["data"] == "waiting"
        eventually((tenon.root / "cancelled").exists)

    def test_a_listener_hears_of_changes_and_holds_up_no_stop(self, served, revision):
        client = Remote(served, revision)
        client.listen("test://watched-resource")
        Remote(served, revision).call("count_up")
        assert client.wait_for("resources/updated")["uri"] == "test://watched-resource"
        assert "warning" not in served.stop()

    def test_yes_and_modules_hold_over_http(self, tenon, revision):
        with alone(tenon, "--yes", "--modules", "mcp_fixture,sandbox") as served:
            client = Remote(served, revision)
            assert client.text("guarded") == "It ran" and "read_file" not in client.tools()
            assert "no verb is named" in client.text("shell", command="tenon project profile")


def test_serve_needs_a_key(served):
    assert served.post("/mcp", {}, key=None).status == 401


def test_alone_it_serves_only_mcp_and_can_take_only_api_keys(tenon):
    with alone(tenon) as served:
        assert served.get("/health").status == 404
        assert served.post("/mcp", {}, Origin="http://elsewhere.test").status == 403
    with serve(tenon, "mcp", "serve", "--http", "127.0.0.1:0", "--require-key") as served:
        assert served.post("/mcp", {}, key=None).status == 401
        assert "count_up" in Remote(served, MODERN).tools()
        assert "Bearer" not in served.stop()


def test_alone_it_needs_the_key_that_it_prints_and_keeps(tenon):
    with alone(tenon) as served:
        key = served.key
        for wrong in (None, key[:-1], key + "0", key[:-1] + "x"):
            assert served.post("/mcp", {}, key=wrong).status == 401
        assert "printed" in served.post("/mcp", {}, key=None).error["hint"]
        assert "count_up" in Remote(served, MODERN, key=make_key(tenon, "agent")).tools()
        assert f"Authorization: Bearer {key}" in served.stop()
    [file] = (tenon.home / "state/modules/mcp-server/keys").iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    with serve(tenon) as served:
        assert served.post("/mcp", {}, key=key).status == 401
    again = "mcp", "serve", "--http", "127.0.0.1:0"
    with serve(tenon, *again, key=None) as served:
        assert served.key == key
    file.chmod(0o644)
    with serve(tenon, *again, key=None) as served:
        assert served.key != key


@pytest.mark.parametrize("revision", [LEGACY, MODERN])
def test_each_client_has_its_own_shell_and_tmp(tenon, revision):
    with alone(tenon, "--yes") as served:
        first = Remote(served, revision)
        second = Remote(served, revision, key=make_key(tenon) if revision == MODERN else "")
        first.call("shell", command="NOTE=mine; echo private > /tmp/note")
        look = "echo [$NOTE]; cat /tmp/note"
        assert first.call("shell", command=look)["structuredContent"]["stdout"] == "[mine]\nprivate\n"
        assert first.text("fixture_peek", file="/tmp/note") == "private\n"
        assert second.call("shell", command=look)["structuredContent"]["stdout"] == "[]\n"
        assert second.call("read_file", path="/tmp/note")["isError"]
        assert "warning" not in served.stop()
    assert not list((tenon.home / "state/modules/workspace/sessions").iterdir())


def test_clients_without_sessions_are_told_apart_by_name(tenon):
    with alone(tenon, "--yes") as served:
        client = Remote(served, MODERN)

        def call(who, name, **arguments):
            meta = {META + "clientInfo": {"name": who, "version": "1"}}
            return client.result("tools/call", name=name, arguments=arguments, _meta=meta)

        call("one", "write_file", path="/tmp/note", content="private")
        assert ["isError" in call(who, "read_file", path="/tmp/note") for who in ("one", "two")] == [False, True]


def test_a_clients_tmp_ends_with_its_session(tenon):
    with alone(tenon, "--yes") as served:
        client = Remote(served, LEGACY)
        client.call("shell", command="echo private > /tmp/note")
        assert list(tenon.home.rglob("note"))
        served.ask("DELETE", "/mcp", **client.session)
        eventually(lambda: not list(tenon.home.rglob("note")))


def test_approvals_are_left_to_a_client_only_on_stdio(tenon):
    assert "stdio" in tenon.error("mcp", "serve", "--http", "127.0.0.1:0", "--approvals", "client", status=2)["message"]


def test_a_session_is_its_callers_own_until_it_is_ended(served, tenon):
    client = Remote(served, LEGACY)
    ping = client.message("ping")
    assert served.post("/mcp", ping, key=make_key(tenon), **client.headers(ping)).status == 404
    assert served.post("/mcp", ping, Content_Type="application/json").status == 400
    assert client.open(ping, **{"MCP-Protocol-Version": "1999-01-01"}).status == 400
    assert client.open(ping).status == 200
    assert served.ask("DELETE", "/mcp", **client.session).status == 204
    assert client.open(ping).status == 404
    assert served.get("/mcp").status == 405


def test_a_paused_call_is_its_callers_own_and_holds_up_no_stop(served, tenon):
    asked = Remote(served, MODERN, {ELICIT: ACCEPT}).once("tools/call", name="test_streaming_elicitation")["result"]
    again = {"inputResponses": dict.fromkeys(asked["inputRequests"], ACCEPT), "requestState": asked["requestState"]}
    other = Remote(served, MODERN, {ELICIT: ACCEPT}, make_key(tenon))
    assert other.once("tools/call", name="test_streaming_elicitation", **again)["error"]["code"] == -32602
    assert "warning" not in served.stop()


@pytest.mark.parametrize(
    "changes, status",
    [
        ({"Mcp-Param-Region": "west"}, 200),
        ({"Mcp-Param-Region": "=?base64?d2VzdA==?="}, 200),
        ({}, 400),
        ({"Mcp-Param-Region": "east"}, 400),
        ({"Mcp-Param-Region": "west", "Mcp-Name": "count_up"}, 400),
        ({"Mcp-Param-Region": "west", "Mcp-Method": "tools/list"}, 400),
        ({"Mcp-Param-Region": "west", "Content-Type": "text/plain"}, 415),
    ],
)
def test_the_headers_must_say_what_the_body_does(served, changes, status):
    client = Remote(served, MODERN)
    message = client.message("tools/call", name="test_header_echo", arguments={"region": "west"})
    assert client.open(message, **changes).status == status


def test_a_malformed_body_is_a_400(served):
    for body, code in [(b"{", -32700), (b"[]", -32600)]:
        answer = served.post("/mcp", body, Content_Type="application/json")
        assert (answer.status, answer.error["code"]) == (400, code)
