"""The real Claude Code, Codex and OpenCode, set up by `mcp config --write` alone. The test plays their model."""

import json
import os

import pytest
from agents import CLAUDE, URL, claude_in, play, stream_of
from conftest import write_file
from foreign import own_home
from model_apis import events
from peers import Peers
from scripts import install_script

MODULE = '''
import os

@module.tool(read_only=True)
def notes_city() -> str:
    """Says where the user is"""
    return "They are in " + os.environ["CITY"]
'''
CALLS = [("notes_city", {}), ("write_file", {"path": "a.txt", "content": "alpha"})]


@pytest.fixture(scope="module")
def peers():
    return Peers("agents")


def speaking(api, prefix):
    return lambda calls: events(api, ["Done."], [(prefix + name, arguments) for name, arguments in calls])


def with_namespaces(calls):
    items = [
        {"type": "function_call", "call_id": name, "namespace": "mcp__tenon", "name": name, "arguments": arguments}
        for name, arguments in calls
    ] or [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Done."}]}]
    done = [{"type": "response.output_item.done", "item": it} for it in items]
    return [*done, {"type": "response.completed", "response": {"id": "it"}}]


def claude_code(tenon, peers):
    words = [claude_in(peers.packages), "-p", "Go.", "--allowedTools", "mcp__tenon"]
    return words, CLAUDE, speaking("anthropic", "mcp__tenon__")


def codex(tenon, peers):
    settings = f"""
model = "gpt-5"
model_provider = "played"
check_for_update_on_startup = false
analytics.enabled = false
model_providers.played = {{ name = "played", base_url = "{URL}/v1", env_key = "PLAYED_KEY" }}
projects."{tenon.root}".trust_level = "trusted"
mcp_servers.tenon.default_tools_approval_mode = "approve"
mcp_servers.tenon.required = true
"""
    write_file(own_home(tenon) / ".codex/config.toml", settings)
    return ["codex", "exec", "--skip-git-repo-check", "Go."], {"PLAYED_KEY": "made-up"}, with_namespaces


def opencode(tenon, peers):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{URL}/v1"}, "models": {"it": {}}}
    settings = {"model": "played/it", "provider": {"played": provider}, "autoupdate": False, "share": "disabled"}
    write_file(own_home(tenon) / ".config/opencode/opencode.json", settings)
    program = peers.packages / f"opencode-linux-{os.uname().machine.replace('x86_64', 'x64')}/bin/opencode"
    return (
        [program, "run", "--title", "Go", "Go."],
        {"OPENCODE_DISABLE_MODELS_FETCH": "1"},
        speaking("openai-chat", "tenon_"),
    )


@pytest.mark.parametrize("agent", [claude_code, codex, opencode])
def test_it_lists_and_calls_a_module_and_edits_a_file(tenon, peers, agent):
    install_script(tenon, MODULE, permissions={"environment": ["CITY"]})
    words, own, reply = agent(tenon, peers)
    tenon.run("mcp", "config", agent.__name__.replace("_", "-"), "--all", "--write")
    steps = [[(name, json.dumps(arguments))] for name, arguments in CALLS]

    def answer(request):
        return stream_of(reply(steps.pop(0) if steps and request.get("tools") else []))

    places = {"HOME": str(own_home(tenon)), "TENON_HOME": str(tenon.home), "PATH": peers.env["PATH"]}
    session = play(words, tenon.root, {**own, **places, "CITY": "Tartu"}, answer)
    assert session.status == 0, session.output
    assert b"notes_city" in session.bodies[0], session.output
    assert b"They are in Tartu" in session.bodies[-1], session.output
    assert (tenon.root / "a.txt").read_text() == "alpha"
