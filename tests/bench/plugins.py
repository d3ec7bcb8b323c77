"""Many of other agents' plugins, and what it costs to confine a server. A scripted loopback server plays the model."""

import json
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from measure import SOURCE, TENON, Bench, Figure, install_peers

sys.path.append(str(SOURCE / "tools/interop"))
from agents import URL, play

ROUNDS = 21
DONE = b'data: {"choices": [{"index": 0, "delta": {"content": "Done."}, "finish_reason": "stop"}]}\n\ndata: [DONE]\n\n'
# It starts at once, so that only Tenon's part shows.
SERVER = r"""while read -r line; do
  [[ $line =~ \"id\":([0-9]+) ]] || continue
  case $line in
    *initialize*) said='"result":{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}' ;;
    *tools/list*) said="\"result\":{\"tools\":$(<"${0%/*}/tools.json")}" ;;
    *tools/call*) said='"result":{"content":[{"type":"text","text":"pong"}]}' ;;
    *) said='"error":{"code":-32601,"message":"unknown"}' ;;
  esac
  echo "{\"jsonrpc\":\"2.0\",\"id\":${BASH_REMATCH[1]},$said}"
done
"""


def write_plugin(folder: Path, with_server: bool) -> Path:
    schema = {"type": "object", "properties": {"query": {"type": "string", "description": "What to look for"}}}
    tools = [{"name": f"tool{it}", "description": "Does one thing. " * 10, "inputSchema": schema} for it in range(10)]
    files = {".claude-plugin/plugin.json": json.dumps({"name": folder.name})}
    for name in (f"{folder.name}-skill{it}" for it in range(5)):
        files[f"skills/{name}/SKILL.md"] = f"---\nname: {name}\ndescription: {'Use it for that. ' * 12}\n---\nDo so."
    if with_server:
        entry = {"command": "bash", "args": ["${CLAUDE_PLUGIN_ROOT}/server.sh"]}
        files |= {"server.sh": SERVER, "tools.json": json.dumps(tools), ".mcp.json": json.dumps({folder.name: entry})}
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    return folder


def run(bench: Bench) -> Iterator[Figure]:
    project = bench.folder / "project"
    project.mkdir()
    bench.env = {name: value for name, value in bench.env.items() if not name.lower().endswith("_proxy")}
    settings = bench.folder / "settings.json"
    settings.write_text(json.dumps({"providers": {"bench": {"api": "openai-chat", "baseUrl": f"{URL}/v1"}}}))
    plugins = [write_plugin(bench.folder / f"plugins/p{number}", number < 20) for number in range(100)]
    bench.run([TENON, "bundle", "install", *plugins, "--allow-unsigned"])
    assert bench.run([TENON, "mcp", "list"], cwd=project).count(": ready") == 20

    def first_request(home: str) -> float:
        words = [str(TENON), "--config", str(settings), "run", "Say so.", "--model", "bench:m"]
        session = play(words, project, {**bench.env, "TENON_HOME": str(bench.folder / home)}, lambda _: DONE)
        assert session.status == 0 and (b"p99-skill4" in session.bodies[0]) == (home == "home"), session.output
        return session.seconds_to_first_request

    rounds = [(first_request("home"), first_request("bare")) for _ in range(ROUNDS)]
    many, bare = map(statistics.median, zip(*rounds, strict=True))
    yield Figure("`run` to its first request, with 100 plugins, 500 skills and 20 servers", many, "with none", bare, 2)

    bench.env["TENON_HOME"] = str(bench.folder / "bare")
    for name, flags in (("confined", []), ("plain", ["--unconfined"])):
        bench.run([TENON, "mcp", "add", name, *flags, "--", "bash", plugins[0] / "server.sh", plugins[0]], cwd=project)
    peers = install_peers("sandbox")
    confined, plain = bench.medians([TENON, "mcp", "confined", "tool0"], [TENON, "mcp", "plain", "tool0"], cwd=project)
    path = {"PATH": f"{peers}/node/bin:{bench.env['PATH']}", "HOME": str(bench.folder)}
    (srt,) = bench.medians([peers / "sandbox/node_modules/.bin/srt", "true"], runs=10, cwd=project, env=path)
    yield Figure("What confining adds to a server's start and end", confined - plain, "sandbox-runtime", srt, 0.1)
