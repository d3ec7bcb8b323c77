"""From spawn to a new session, by the Agent Client Protocol. Each agent has only loopback and a made-up key."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

from measure import SOURCE, TENON, Bench, Command, Figure, install_peers

sys.path.append(str(SOURCE / "tools/interop"))
from agents import CLAUDE, OWN_NETWORK

ROUNDS = 9


def seconds_to_a_session(command: list[str]) -> float:
    requests = [
        ("initialize", {"protocolVersion": 1, "clientCapabilities": {}}),
        ("session/new", {"cwd": os.getcwd(), "mcpServers": []}),
    ]
    began = time.monotonic()
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as agent:
        assert agent.stdin and agent.stdout
        try:
            for method, params in requests:
                request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
                print(json.dumps(request), file=agent.stdin, flush=True)
                answer = next(it for it in map(json.loads, agent.stdout) if it.get("id") == method)
                assert "result" in answer, answer
            return time.monotonic() - began
        finally:
            agent.kill()


def run(bench: Bench) -> Iterator[Figure]:
    top = install_peers("agents", "acp-agents")
    machine = os.uname().machine.replace("x86_64", "x64")
    adapters = top / "acp-agents/node_modules"
    peers: dict[str, Command] = {
        "codex-acp": [adapters / f"@zed-industries/codex-acp-linux-{machine}/bin/codex-acp"],
        "claude-agent-acp": [adapters / ".bin/claude-agent-acp"],
        "OpenCode": [top / f"agents/node_modules/opencode-linux-{machine}/bin/opencode", "acp"],
    }
    project = bench.folder / "project"
    subprocess.run(["git", "init", "-q", project], check=True)
    (bench.folder / ".codex").mkdir()
    (bench.folder / ".codex/auth.json").write_text(json.dumps({"OPENAI_API_KEY": "made-up"}))
    bench.env = {"PATH": f"{top}/node/bin:/usr/bin:/bin", "HOME": str(bench.folder), **CLAUDE}
    bench.env["OPENCODE_DISABLE_MODELS_FETCH"] = "1"
    timer: Command = [*OWN_NETWORK, "--unshare-pid", "--proc", "/proc", sys.executable, "-B", __file__]
    commands: list[Command] = [[TENON, "acp"], *peers.values()]
    rounds = [[float(bench.run([*timer, *it], cwd=project)) for it in commands] for _ in range(ROUNDS)]
    ours, *theirs = map(statistics.median, zip(*rounds, strict=True))
    for name, seconds in zip(peers, theirs, strict=True):
        yield Figure("`acp`, from spawn to a new session", ours, name, seconds, 0.1)


if __name__ == "__main__":
    print(seconds_to_a_session(sys.argv[1:]))
