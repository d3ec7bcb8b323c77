"""What a model is sent, beside pi, and a one-step run beside Claude Code. A scripted loopback server plays the model.

Tokens are counted with o200k over each request's whole body. The repair needs TENON_TEST_REPOSITORIES, which names a
folder with a clone of expressjs/express after `npm install`.
"""

import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from mcp import started
from measure import SOURCE, TENON, Bench, Command, Figure, install_peers

from plugins import write_plugin

sys.path.append(str(SOURCE / "tools/interop"))
from agents import CLAUDE, URL, Request, Session, claude_in, play, stream_of

ROUNDS = 9
SOUND, BROKEN = "mime.lookup(type)", "mime.lookup(type + 's')"
Step = tuple[str, Request]
# Each step as Tenon and as pi take it.
REPAIR: list[tuple[Step, Step]] = [
    (("shell", {"command": "ls . lib; cat package.json"}), ("bash", {"command": "ls . lib; cat package.json"})),
    (("shell", {"command": "npm test"}), ("bash", {"command": "npm test"})),
    (("grep", {"pattern": "normalizeType", "path": "lib"}), ("bash", {"command": "rg -n normalizeType lib"})),
    (("read_file", {"path": "lib/utils.js"}), ("read", {"path": "lib/utils.js"})),
    (
        ("edit_file", {"path": "lib/utils.js", "edits": [{"old": BROKEN, "new": SOUND}]}),
        ("edit", {"path": "lib/utils.js", "edits": [{"oldText": BROKEN, "newText": SOUND}]}),
    ),
    (("shell", {"command": "npm test"}), ("bash", {"command": "npm test"})),
]


def taking(steps: Sequence[Step]) -> Callable[[Request], bytes]:
    def answer(request: Request) -> bytes:
        done = sum(it["role"] == "tool" for it in request["messages"])
        calls = [
            {"index": 0, "id": f"c{done}", "type": "function", "function": {"name": it, "arguments": json.dumps(given)}}
            for it, given in steps[done : done + 1]
        ]
        delta = {"role": "assistant", **({"tool_calls": calls} if calls else {"content": "Done."})}
        choice = {"index": 0, "delta": delta, "finish_reason": "tool_calls" if calls else "stop"}
        return stream_of([{"choices": [choice]}, "data: [DONE]\n\n"])

    return answer


def anthropic_answer(_: Request) -> bytes:
    usage = {"input_tokens": 1, "output_tokens": 1}
    return stream_of(
        [
            {"type": "message_start", "message": {"id": "m", "role": "assistant", "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
            {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": "Done."}},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]
    )


class Agents:
    def __init__(self, bench: Bench) -> None:
        self.peers = install_peers("agents")
        self.packages = self.peers / "agents/node_modules"
        self.project = bench.folder / "project"
        subprocess.run(["git", "init", "-q", self.project], check=True)
        bench.env = {"PATH": f"{self.peers}/node/bin:/usr/bin:/bin", "HOME": str(bench.folder), "PI_OFFLINE": "1"}
        self.env = bench.env
        self.settings = bench.folder / "settings.json"
        apis = {api: {"api": api, "baseUrl": f"{URL}/v1"} for api in ("openai-chat", "anthropic")}
        self.settings.write_text(json.dumps({"providers": {f"my-{name}": it for name, it in apis.items()}}))
        (bench.folder / ".pi/agent").mkdir(parents=True)
        provider = {"api": "openai-completions", "apiKey": "made-up", "baseUrl": f"{URL}/v1", "models": [{"id": "m"}]}
        (bench.folder / ".pi/agent/models.json").write_text(json.dumps({"providers": {"my": provider}}))
        self.pi: Command = [self.packages / ".bin/pi", "--provider", "my", "--model", "m", "-p", "Fix the tests."]

    def tenon(self, api: str = "openai-chat") -> Command:
        return [TENON, "--config", self.settings, "--yes", "run", "Fix the tests.", "--model", f"my-{api}:m"]

    def play(self, command: Command, answer: Callable[[Request], bytes]) -> Session:
        session = play(command, self.project, {**self.env, **CLAUDE}, answer)
        assert session.status == 0, session.output
        return session

    def tokens(self, *texts: bytes) -> int:
        code = "console.log(require('gpt-tokenizer').encode(require('fs').readFileSync(0, 'utf8')).length)"
        words = ["node", "-e", code]
        return int(subprocess.check_output(words, input=b"".join(texts), cwd=self.packages.parent, env=self.env))

    def repair(self, clone: Path, command: Command, steps: Sequence[Step]) -> int:
        subprocess.run(["rm", "-rf", self.project], check=True)
        subprocess.run(["cp", "-a", clone, self.project], check=True)
        file = self.project / "lib/utils.js"
        file.write_text(file.read_text().replace(SOUND, BROKEN))
        bodies = self.play(command, taking(steps)).bodies
        assert BROKEN not in file.read_text() and len(bodies) == len(steps) + 1
        return self.tokens(*bodies)


def run(bench: Bench) -> Iterator[Figure]:
    clones = os.environ.get("TENON_TEST_REPOSITORIES")
    agents = Agents(bench)
    ours, theirs = (agents.play(it, taking([])).bodies[0] for it in (agents.tenon(), agents.pi))
    yield Figure("Tokens of the first request", agents.tokens(ours), "pi", agents.tokens(theirs), 1100 / 1143, "count")
    yield Figure("Its bytes", len(ours), "the limit", 5400, 1, "count")

    claude: Command = [claude_in(agents.packages), "-p", "Fix the tests."]
    commands = (agents.tenon("anthropic"), claude)
    rounds = [[agents.play(it, anthropic_answer).seconds for it in commands] for _ in range(ROUNDS)]
    seconds, claudes = map(statistics.median, zip(*rounds, strict=True))
    yield Figure("A run of one step", seconds, "Claude Code", claudes, 0.1)

    if clones:
        own_steps, pis_steps = zip(*REPAIR, strict=True)
        spent = agents.repair(Path(clones, "express"), agents.tenon(), own_steps)
        beside = agents.repair(Path(clones, "express"), agents.pi, pis_steps)
        yield Figure("Tokens of all requests in a repair of express", spent, "pi", beside, 0.5, "count")
        agents.project = bench.folder / "empty"
        agents.project.mkdir()

    for number in range(50):
        folder = write_plugin(bench.folder / f"server{number}", True)
        bench.run([TENON, "mcp", "add", folder.name, "--", "bash", folder / "server.sh", folder], cwd=agents.project)
    request = agents.play(agents.tenon(), taking([])).bodies[0]
    yield Figure(
        "Tokens of the first request with 500 mounted tools", agents.tokens(request), "the limit", 1300, 1, "count"
    )
    with started(bench, [TENON, "-C", agents.project, "mcp", "serve"]) as server:
        listing = server.list_tools()
    assert b"search_tools" in listing
    yield Figure(
        "Tokens of `tools/list` from `mcp serve` with those", agents.tokens(listing), "the limit", 1000, 1, "count"
    )
