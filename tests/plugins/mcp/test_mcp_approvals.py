"""`mcp serve --approvals client`: what a client's own prompt covers, and what each refusal advises."""

import json
import sys
import tomllib

import pytest
from conftest import SUPPORT
from mcp_clients import ACCEPT, over_stdio

ELICIT = "elicitation/create"
CLIENTS = "--approvals", "client"


def error_of(result):
    return result["_meta"]["tenon/error"]


@pytest.mark.parametrize("name", ["claude-code", "codex", "opencode"])
@pytest.mark.parametrize("answers", [None, {ELICIT: {"action": "decline"}}])
def test_a_headless_client_edits_with_the_snippet_from_config(tenon, name, answers):
    [servers] = (tomllib if name == "codex" else json).loads(tenon.run("mcp", "config", name, "--all").out).values()
    words = servers["tenon"].get("args") or servers["tenon"]["command"][1:]
    assert words[:4] == ["-C", str(tenon.root), "mcp", "serve"]
    with over_stdio(tenon, *words[4:], answers=answers) as client:
        client.call("write_file", path="a.txt", content="one")
        client.call("move_file", **{"from": "a.txt", "to": "b.txt"})
        client.call("shell", command="echo >> b.txt")
        client.call("apply_patch", patch="--- a/b.txt\n+++ b/b.txt\n@@ -1 +1 @@\n-one\n+two\n")
        assert (tenon.root / "b.txt").read_text() == "two\n" and not client.asked


def test_config_can_leave_the_questions_to_tenon(tenon):
    assert "--approvals" not in tenon.run("mcp", "config", "vscode", "--approvals", "ask").out


def test_rules_still_hold(tenon):
    shell = {"deny": ["touch denied"], "ask": ["touch asked"]}
    tenon.settings({"permissions": {"shell": shell}, "workspace": {"readOnly": ["fixed"]}})
    with over_stdio(tenon, *CLIENTS) as client:
        assert error_of(client.call("write_file", path="fixed", content="x"))["code"] == "read_only"
        assert error_of(client.call("shell", command="touch denied"))["code"] == "forbidden"
        error = error_of(client.call("shell", command="touch asked"))
        assert error["code"] == "approval_required" and "permissions.shell.ask" in error["hint"]
    assert not list(tenon.root.iterdir())
    with over_stdio(tenon, *CLIENTS, answers={ELICIT: ACCEPT}) as client:
        client.call("shell", command="touch asked")
        assert len(client.asked) == 1 and (tenon.root / "asked").exists()


def test_a_handlers_question_is_covered_unless_the_user_could_not_have_seen_it(tenon):
    tenon.fixture("mcp_fixture")
    with over_stdio(tenon, *CLIENTS) as client:
        assert client.text("asks_within") == "It ran"
        assert error_of(client.call("asks_within", unseen=True))["code"] == "approval_required"


def test_a_verb_within_a_command_is_not_covered(tenon):
    tenon.settings({"permissions": {"shell": {"allow": ["tenon *"]}}})
    with over_stdio(tenon, *CLIENTS) as client:
        assert "needs approval" in client.text("shell", command="tenon git branch new")


def test_a_read_only_tool_is_not_covered_since_clients_do_not_ask_about_it(tenon):
    tenon.settings({"permissions": {"fetch": {"decision": "ask"}}})
    with over_stdio(tenon, *CLIENTS) as client:
        assert error_of(client.call("fetch_url", url="http://page.invalid/"))["code"] == "approval_required"


def test_a_mounted_tool_is_covered_unless_a_rule_asks(tenon):
    tools = [{"name": name, "inputSchema": {"type": "object"}} for name in ("echo", "watched")]
    script = str(SUPPORT / "scripted_mcp_server.py")
    server = {"command": sys.executable, "args": [script, "/dev/null", json.dumps({"tools": tools})]}
    tenon.settings({"mcpServers": {"s": server}, "permissions": {"mcp": {"ask": ["s/watched"]}}})
    with over_stdio(tenon, *CLIENTS) as client:
        assert "approval" not in client.text("mcp__s__echo")
        assert "permissions.mcp" in error_of(client.call("mcp__s__watched"))["hint"]


@pytest.mark.parametrize("answers", [None, {ELICIT: {"action": "decline"}}, {ELICIT: {"action": "cancel"}}])
def test_a_refusal_names_the_ways_to_allow_the_call(tenon, answers):
    with over_stdio(tenon, answers=answers) as client:
        hint = error_of(client.call("write_file", path="a.txt", content="one"))["hint"]
    assert "--approvals client" in hint and '"write_file" to the setting permissions.tools.allow' in hint
