"""One verb body through every door: the terminal, the sandbox, HTTP, the remote command line and MCP."""

import json
import shlex

import pytest
from mcp_clients import over_stdio
from served import make_key, serve

GREETING = {"text": "Hello, Ada!!"}
REFUSAL = {"code": "conflict", "message": "nobody cannot be greeted", "hint": "Name somebody."}


@pytest.fixture
def doors(tenon):
    """Each door's audience, and a function that gives a verb's result or {"error": ...}."""
    tenon.fixture("doors")
    keys = {role: make_key(tenon, role) for role in ("staff", "agent")}
    with serve(tenon) as server, over_stdio(tenon) as client:

        def words(verb, given):
            return ["--json", *verb.split(), "--input", json.dumps(given)]

        def terminal(verb, given):
            return tenon.run(*words(verb, given), status=None).json

        def sandbox(verb, given):
            return tenon.run("sh", "-c", shlex.join(["tenon", *words(verb, given)]), status=None).json

        def http(role):
            def ask(verb, given):
                answer = server.post("/v1/dispatch", {"name": verb, "input": given}, key=keys[role]).json
                return answer.get("result", answer)

            return role, ask

        def remote(role):
            env = {"TENON_REMOTE": server.url, "TENON_API_KEY": keys[role], "no_proxy": "*"}
            return role, lambda verb, given: tenon.run(*words(verb, given), status=None, env=env).json

        def mcp(verb, given):
            response = client.request("tools/call", name=verb.replace(" ", "_"), arguments=given)
            if "error" in response:
                assert verb.replace(" ", "_") not in client.tools()
                return {"error": {"code": "not_found"}}
            result = response["result"]
            return {"error": result["_meta"]["tenon/error"]} if result.get("isError") else result["structuredContent"]

        yield {
            "terminal": ("staff", terminal),
            "sandbox": ("agent", sandbox),
            **{f"http as {role}": http(role) for role in keys},
            **{f"remote as {role}": remote(role) for role in keys},
            "mcp": ("agent", mcp),
        }


def test_a_verb_gives_the_same_result_and_errors_everywhere_and_only_to_its_audience(doors):
    invalid = doors["terminal"][1]("doors greet", {"name": "Ada", "times": 9})
    assert invalid["error"]["code"] == "validation"
    for door, (audience, ask) in doors.items():
        for verb in ("doors greet", f"doors {audience}"):
            assert ask(verb, {"name": "Ada", "times": 2}) == GREETING, door
            assert ask(verb, {"name": "nobody"}) == {"error": REFUSAL}, door
        assert ask("doors greet", {"name": "Ada", "times": 9}) == invalid, door

        # A door that works from a catalog does not list the other audience's verb at all.
        expected = "not_found" if door.startswith(("remote", "mcp")) else "forbidden"
        other = "doors agent" if audience == "staff" else "doors staff"
        assert ask(other, {"name": "Ada"})["error"]["code"] == expected, door
