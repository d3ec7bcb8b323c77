"""A field with "format": "path" obeys the path rules whichever way an agent's call arrives."""

import json
import sys

import pytest
from conftest import SUPPORT
from mcp_clients import over_stdio
from puppet import call
from served import make_key, serve


@pytest.fixture(autouse=True)
def project(tenon):
    tenon.fixture("mcp_fixture")
    tenon.settings({"workspace": {"hidden": ["secret"], "readOnly": ["frozen"]}})
    for name in ("secret", "frozen", "plain"):
        tenon.write(name, f"the {name} text")
    (tenon.root / "link").symlink_to("secret")
    (tenon.top / "outside").write_text("the secret text")


CLOSED = "secret", "./x/../secret", "link", "../outside"


def test_over_mcp(tenon):
    with over_stdio(tenon, "--yes") as client:
        assert client.text("fixture_peek", file="frozen") == "the frozen text"
        for path in (*CLOSED, str(tenon.root / "secret")):
            assert client.call("fixture_peek", file=path)["_meta"]["tenon/error"]["code"] == "forbidden"
        for path in ("frozen", "tenon.json"):
            assert client.call("fixture_scribble", file=path)["_meta"]["tenon/error"]["code"] == "read_only"
        client.call("fixture_scribble", file="plain")
    assert [(tenon.root / it).read_text() for it in ("frozen", "plain")] == ["the frozen text", "scribbled"]


def test_tmp_is_the_sessions_also_for_a_path_that_is_passed_on(tenon):
    with over_stdio(tenon, "--yes") as client:
        client.call("fixture_scribble", file="/tmp/note")
        assert client.text("fixture_pass_on", file="/tmp/note") == "scribbled"
        assert "scribbled" in client.text("shell", command="cd /tmp && tenon fixture peek --file note")
        assert "+scribbled" in client.text("diff", oldPath="plain", newPath="/tmp/note")


def test_from_a_model(tenon, model):
    model.plays(*(call("fixture_peek", file=it) for it in (*CLOSED, "plain")), "Done")
    tenon.run("run", "--model", model.name, "Look")
    sent = json.dumps(model.prompts[-1].messages)
    assert "the plain text" in sent and "the secret text" not in sent


@pytest.mark.parametrize("route", ["/v1/tools/fixture_peek", "/v1/verbs/fixture/peek"])
def test_over_http_for_an_agent_and_not_for_staff(tenon, route):
    with serve(tenon) as served:
        agent = make_key(tenon, "agent")
        assert [served.post(route, {"file": it}, key=agent).status for it in (*CLOSED, "plain")] == [403] * 4 + [200]
        assert served.post(route, {"file": "secret"}).status == 200


def test_wherever_the_schema_puts_the_field(tenon):
    path = {"type": "string", "format": "path"}
    schema = {
        "type": "object",
        "properties": {
            "pair": {"prefixItems": [{"type": "string"}, path]},
            "either": {"anyOf": [{"format": "uri"}, {"$ref": "#/$defs/file"}]},
            "named": {"patternProperties": {"^x": path}},
        },
        "if": {"required": ["kind"]},
        "then": {"properties": {"source": path}},
        "$defs": {"file": path},
    }
    tools = [{"name": "odd", "inputSchema": schema}]
    script = str(SUPPORT / "scripted_mcp_server.py")
    server = {"command": sys.executable, "args": [script, "/dev/null", json.dumps({"tools": tools})]}
    tenon.settings({"mcpServers": {"s": server}, "workspace": {"hidden": ["secret"]}})
    inputs = (
        {"pair": ["a", "secret"]},
        {"either": "secret"},
        {"named": {"x": "secret"}},
        {"kind": 1, "source": "secret"},
    )
    with serve(tenon) as served:
        agent = make_key(tenon, "agent")
        for value in inputs:
            assert "is hidden" in served.post("/v1/tools/mcp__s__odd", value, key=agent).error["message"]


def test_a_remote_servers_paths_are_its_own(tenon):
    with serve(tenon) as served:
        headers = {"Authorization": f"Bearer {served.key}"}
        tenon.settings({"mcpServers": {"far": {"url": served.url + "/mcp", "headers": headers}}})
        [tool] = (it for it in tenon.json("tool", "list") if it["name"] == "mcp__far__fixture_peek")
        assert "format" not in tool["inputSchema"]["properties"]["file"]


def test_without_the_rules_no_path_passes(tenon):
    tenon.settings({"modules": {"disabled": ["workspace"]}})
    with over_stdio(tenon) as client:
        assert "path rules cannot be applied" in client.text("fixture_peek", file="plain")
        assert client.text("count_up") == "1"
