"""The verbs and tools that cannot run alone, timed and shown as in everyday.py.

A loopback server plays each outside service, and a script plays the person, who answers at once.
"""

import importlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any
from urllib.request import ProxyHandler, Request, build_opener

import everyday
from everyday import ATTENDED, Calls, Times, Ways, play
from mcp import line, started
from measure import SOURCE, TENON, Bench, Figure
from server import serving

sys.path += [str(SOURCE / "tests" / it) for it in ("", "support", "plugins/network", "plugins/server")]
sys.path.append(str(SOURCE / "tools/interop"))
from postgres import Postgres, running

loopback, terminals, oauth, signatures = map(
    importlib.import_module, ("loopback", "terminals", "test_oauth", "test_signatures")
)

FOR_AGENTS = """
t github issue list; t github issue view 1; t github issue create --title Bug; t github comment 1 Hi
t github pr list; t github pr view 1; t github pr diff 1; t github pr create --title Fix --head fix
t github pr review 1 --body Fine; t web search tenon; take '.results[0]' >/dev/null
"""

ON_DATA = """
t model list own; t channel list; t channel send support ada Hi; [[ $(take .state) == sent ]]; t channel log support
here() { env -u TENON_REMOTE tenon --json "$@"; }
out=$(here job enqueue programs.run '{"name": "none"}' --max-attempts 1); id=$(take .id)
here worker --until-idle >/dev/null; t job retry "$id"; [[ $(take .jobs) == 1 ]]
here worker --until-idle >/dev/null; t job discard "$id"; [[ $(take .jobs) == 1 ]]
"""

AT_THE_TERMINAL = """
t mcp login it
out=$(tenon --json program run asks) || t program answer "$(take .id)" Yes; [[ $(take .status) == completed ]]
tenon --yes --json run Go. --no-validate --model script:../waits.json >../events &
until [[ -e waiting ]]; do kill -0 $!; sleep 0.01; done
t history steer "$(head -n 1 ../events | jq -er .runId)" Use tabs.; rm waiting; wait $!
t db copy --config ../postgres.json
"""

IN_THE_SANDBOX = """
python3 -m http.server -b 127.0.0.1 8123 &>/dev/null &
until (: </dev/tcp/127.0.0.1/8123) 2>/dev/null; do kill -0 $!; sleep 0.01; done
t web open 8123; kill $!
"""

TOOLS: Calls = [
    *((f"github_{it}_list", {}) for it in ("issue", "pr")),
    ("github_issue_view", {"number": 1}),
    ("github_pr_view", {"number": 1}),
    ("github_pr_diff", {"number": 1}),
    *((f"github_{it}", {"number": 1, "body": "Hi"}) for it in ("comment", "pr_review")),
    ("github_issue_create", {"title": "Bug"}),
    ("github_pr_create", {"title": "Fix", "head": "fix"}),
    ("web_search", {"query": "tenon"}),
]

QUESTION = {"question": "Now?"}
WAIT = {"command": "touch waiting; while [ -e waiting ]; do sleep 0.01; done"}
MODELS = {
    "says": [{"text": "Done."}],
    "waits": [{"calls": [{"name": "shell", "input": WAIT}]}, {"expect": "Use tabs.", "text": "Done."}],
    "replies": [{"calls": [{"name": "channel_reply", "input": {"text": "Hi"}}]}, {"expect": "sent", "text": "Done."}],
}


def play_services(server: Any) -> None:
    oauth.Guarded(server)
    item = {"number": 1, "title": "Bug", "state": "open", "body": "It broke.", "user": {"login": "ada"}}

    def collection(exchange: Any) -> None:
        oauth.reply_json(exchange, [item] if exchange.command == "GET" else item)

    for path in ("issues", "issues/1/comments", "pulls", "pulls/1/comments", "pulls/1/reviews"):
        server.routes[f"/repos/acme/shop/{path}"] = collection
    bodies = {
        "/repos/acme/shop": {"default_branch": "main"},
        "/repos/acme/shop/issues/1": item,
        "/repos/acme/shop/pulls/1": item,
        "/search": {"results": [{"title": "Tenon", "url": "https://a.example", "content": "A joint."}]},
        "/v1/models": {"data": [{"id": "a", "context_length": 200_000}]},
        "/hook": {},
    }
    server.routes.update({path: json.dumps(body).encode() for path, body in bodies.items()})


def set_up(top: Bench, name: str, url: str, postgres: Postgres) -> Bench:
    bench = everyday.set_up(top, name)
    run = {"model": f"script:{bench.folder}/replies.json"}
    asks = {"name": "asks", "steps": [{"name": "it", "actions": [{"tool": "ask_user", "input": QUESTION}]}]}
    written = {
        "home/tenon.json": {
            "github": {"baseUrl": url, "repository": "acme/shop"},
            "search": {"searxng": {"url": url}},
            "providers": {"own": {"api": "openai-chat", "baseUrl": f"{url}/v1"}},
            "mcpServers": {"it": {"url": f"{url}/mcp", "disabled": True}},
            "channels": {"support": {"adapter": "webhook", "secretEnv": "SECRET", "url": f"{url}/hook", "run": run}},
        },
        "postgres.json": {"database": {"url": postgres.new_database()}},
        "modules/own/module.json": {"name": "own", "version": "1.0.0", "contributions": [{"kind": "program", **asks}]},
        **{f"{model}.json": turns for model, turns in MODELS.items()},
    }
    for path, value in written.items():
        (bench.folder / path).write_text(json.dumps(value))
    bench.env.update(GITHUB_TOKEN="the-token", SECRET=signatures.NEW, BROWSER="curl -sfLo /dev/null")
    return bench


def at_a_terminal(bench: Bench, name: str, words: list[str], *dialogue: tuple[str, str]) -> Times:
    """From its start to its end. At each text of the dialogue, the person types the other."""

    def start(*given: str, stdin: int, env: dict[str, str]) -> subprocess.Popen[bytes]:
        folder = bench.folder / "project"
        return subprocess.Popen([sys.executable, *given], cwd=folder, env={**bench.env, **env}, stdin=stdin)

    # The clock starts after the Python that takes the terminal.
    shell = SimpleNamespace(program="/bin/sh", start=start)
    person = terminals.Terminal(shell, "-c", 'echo Ready; read _; exec tenon "$@"', "sh", *words)
    try:
        person.expect("Ready")
        began = time.perf_counter()
        person.type("\n")
        for shown, typed in dialogue:
            person.expect(shown)
            person.type(typed)
        assert person.process.wait() == 0  # A wait with a time limit polls, and so ends late.
        yield name, time.perf_counter() - began
    finally:
        person.process.kill()
        os.close(person.ours)


def first_build(bench: Bench) -> Times:
    bench.run([TENON, "module", "new", "made", "--lang", "shell"])
    words = [str(TENON), "--json", "module", "dev", "made"]
    began = time.perf_counter()
    with subprocess.Popen(words, cwd=bench.folder, env=bench.env, stdout=subprocess.PIPE) as dev:
        try:
            assert dev.stdout
            assert [json.loads(dev.stdout.readline())["type"] for _ in range(2)] == ["watching", "built"]
            yield "module dev", time.perf_counter() - began
        finally:
            dev.terminate()


def verbs_on_the_command_line(bench: Bench) -> Times:
    yield from play(bench, FOR_AGENTS + ON_DATA + AT_THE_TERMINAL)
    yield from first_build(bench)
    dialogue = ("> ", "Hello\r"), ("Done.", ""), ("> ", "\x04")
    yield from at_a_terminal(bench, "chat", ["chat", "--model", "script:../says.json"], *dialogue)
    with serving(bench, folder=bench.folder / "project"):
        yield from play(bench, "t console; t console sign-out")


def reply_on_a_channel(bench: Bench) -> Times:
    """It works only in a run that a message began, so this is the approval that sends it and ends the run."""
    body = json.dumps({"type": "message.received", "data": {"from": "ada", "text": "Hello"}})
    with serving(bench, folder=bench.folder / "project") as server:
        request = Request(f"{server.url}/v1/channels/support", body.encode(), signatures.signed(signatures.NEW, body))
        build_opener(ProxyHandler({})).open(request).close()
    script = """
    tenon --json worker --until-idle >/dev/null; out=$(tenon --json approval list)
    t approval approve "$(take '.[0].id')"; [[ $(take .status) == completed ]]
    """
    yield from (("channel_reply", seconds) for _, seconds in play(bench, script))


def tools_on_the_command_line(bench: Bench) -> Times:
    yield from everyday.tools_on_the_command_line(bench, TOOLS)
    yield from reply_on_a_channel(bench)
    words = ["--json", "tool", "call", "ask_user", "--input", json.dumps(QUESTION)]
    yield from at_a_terminal(bench, "ask_user", words, ("Your answer", "Yes\n"), ('"answer": "Yes"', ""))


def tools_over_mcp(bench: Bench) -> Times:
    def ask(name: str, given: object) -> None:
        asked = json.loads(client.ask(line("tools/call", {"name": name, "arguments": given}, 3)))
        answer = {"jsonrpc": "2.0", "id": asked["id"], "result": {"action": "accept", "content": {"answer": "Yes"}}}
        assert b'"answer":"Yes"' in client.ask(json.dumps(answer).encode() + b"\n")

    yield from everyday.tools_over_mcp(bench, TOOLS)
    with started(bench, [TENON, "mcp", "serve"]) as client:
        client.list_tools(elicitation={})
        yield from everyday.call_tools(ask, [("ask_user", {**QUESTION})])


WAYS: Ways = {
    "attended verbs on the command line": verbs_on_the_command_line,
    "attended verbs in the sandbox": lambda bench: play(bench, FOR_AGENTS + IN_THE_SANDBOX, str(TENON), "--yes", "sh"),
    "attended verbs through `--remote`": partial(everyday.verbs_over_http, script=FOR_AGENTS + ON_DATA),
    "attended tools on the command line": tools_on_the_command_line,
    "attended tools over MCP": tools_over_mcp,
    "attended tools over HTTP": partial(everyday.tools_over_http, tools=TOOLS),
}


def run(bench: Bench) -> Iterator[Figure]:
    names = {it for it in everyday.shipped("verb") + everyday.shipped("tool") if it.startswith(ATTENDED)}
    with loopback.serving() as server, running() as postgres:
        play_services(server)
        yield from everyday.figures(bench, WAYS, names, partial(set_up, url=server.url, postgres=postgres))
