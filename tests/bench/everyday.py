"""Each shipped verb and tool on a small input, through each interface that has it. survey.py has the large inputs,
and attended.py those that cannot run alone.

It shows each interface's median and its slowest. With TENON_SURVEY=all it shows all.
"""

import json
import os
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from mcp import line, started
from measure import BUILD, TENON, Bench, Figure
from sandbox import bare_bubblewrap
from server import serving
from survey import COMMIT, files, shell

from plugins import write_plugin

ROUNDS = 3
Times = Iterator[tuple[str, float]]
Ways = dict[str, Callable[[Bench], Times]]
Calls = list[tuple[str, dict[str, object]]]

# How the names begin of those that need a service, a person, a run that is going on or a job that has failed.
ATTENDED = (
    *("github", "web search", "web_search", "mcp login", "channel", "db copy", "model list"),
    *("chat", "console", "module dev", "ask_user", "web open", "program answer"),
    *("history steer", "job retry", "job discard"),
)
NOT_HERE = {"another suite times it": ["acp", "serve", "mcp serve", "fetch", "fetch_url", "module build", *ATTENDED]}

TIMING = """
t() {
  local began=$EPOCHREALTIME
  out=$(tenon --json "$@") || [[ $parks ]] || { echo "tenon $* failed: $out" >&2; exit 1; }
  echo "$began $EPOCHREALTIME $*"
}
take() { tail -n 1 <<<"$out" | jq -er "$1"; }
"""

FOR_AGENTS = """
t calc '2^10'; t datetime; t json query .a <<<'{"a": 1}'; t diff part0/file0.txt part0/file1.txt
t skill list; t skill show it; t project profile; t policy explain --command 'ls -l'; t project check
t project processes; t git status; t git log; t git show; t git branch
echo more >>part0/file0.txt
t git diff; t git stash push; t git stash pop; t git add part0; t git commit -m Next
t git mv part0/file1.txt moved; echo more >>part0/file0.txt; t git restore part0/file0.txt
"""

ON_DATA = """
t kv set a 1; t kv get a; t kv list; t kv delete a
t sequence next A; t sequence advance A 9; t sequence list
t storage put a <<<'{}'; t storage get a; t storage stat a; t storage list; t storage url a; t storage delete a
t vectors add c <<<'{"id": "a", "vector": [1, 2]}'; t vectors search c '[1, 1]'; t vectors list
t vectors delete c a; t vectors drop c
t memory remember 'We ship on Fridays'; t memory recall ship; t memory list; t memory forget --all
t job enqueue programs.run '{"name": "sum"}'; id=$(take .id); t job show "$id"; t job list; t job stats
t job cancel "$id"
t schedule set programs.run '0 9 * * *' '{"name": "sum"}'; t schedule list; t schedule preview '0 9 * * *'
t schedule remove programs.run
t program list; t program run sum; t program runs; id=$(take '.[0].id'); t program show "$id"
t audit list; t audit show "$(take '.[0].id')"; t audit changes; t audit prune --older-than 90d
t agent list; t event subscribers; t i18n check; t i18n format own hello; t db status
"""

AT_THE_TERMINAL = """
t doctor; t agents-md; t config show; t module list; t module info db; t module graph; t module boot; t tool list
t completion bash; t sh -c true; t code run sh <<<true; t worker --until-idle
parks=1 t program run ask; t program runs; id=$(take '.[0].id'); parks=1 t program resume "$id"; t program approve "$id"
t db migrate; t db backup ../backup; t auth key create; id=$(take .id); t auth key list; t auth key revoke "$id"
t signature secret; KEY=$(take .secret) t signature sign KEY <<<a
t secret set A --host a.example --env HOME; t secret list; t secret remove A
t web allow a.example; t web hosts; t web forget a.example
t remote add a https://a.example <<<key; t remote list; t remote remove a; t console sign-out
t mcp config codex; t mcp add a -- bash ../plugin/server.sh ../plugin; t mcp list; t mcp call a tool0
t mcp allow a; t mcp remove a
t module new made --lang shell; t module check made; t bundle keygen; key=$(take .key); t bundle trust "$key"
t bundle pack made -o made.tenon; t bundle sign made.tenon; t bundle publish made.tenon ../source
t bundle source add ../source --name a; t bundle source list; t bundle search made; t --yes bundle install made.tenon
t bundle upgrade; t bundle list; t bundle verify; t bundle export made --format claude -o ../exported
t bundle lock; t bundle history; t --yes bundle remove made; t --yes bundle rollback; t --yes bundle sync
t bundle source remove a
t --yes run Write. --no-validate --model script:../writes.json; id=$(take .runId); t history list; t todo show
t history show "$id"; t history export "$id"; t history diff; t history undo; t history redo; t history prune
park() { parks=1 t run Go. --no-validate --model "script:../$1.json"; id=$(take .approvalId); run=$(take .runId); }
park writes; t approval list; parks=1 t history resume "$run"; t approval approve "$id"
park writes; t approval reject "$id"; park asks; t approval answer "$id" Yes; park writes; t history abort "$run"
echo Write. >../tasks; t --yes batch ../tasks --model script:../writes.json
cd "$(mktemp -d -p ..)"; t --yes init; t --yes trust
"""

TOOLS: Calls = [
    ("calculator", {"expression": "2^10"}),
    ("json_query", {"json": {"a": 1}, "query": ".a"}),
    ("write_file", {"path": "a", "content": "one\n"}),
    ("edit_file", {"path": "a", "edits": [{"old": "one", "new": "two"}]}),
    ("apply_patch", {"patch": "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-two\n+three\n"}),
    ("read_file", {"path": "a"}),
    ("diff", {"oldPath": "a", "newPath": "part0/file0.txt"}),
    ("move_file", {"from": "a", "to": "b"}),
    ("glob", {"pattern": "**/*.txt"}),
    ("grep", {"pattern": "file7"}),
    ("git_add", {"paths": ["b"]}),
    ("git_commit", {"message": "Next"}),
    ("git_mv", {"from": "b", "to": "c"}),
    ("delete_file", {"path": "part0/file0.txt"}),
    ("git_restore", {"paths": ["part0/file0.txt"]}),
    ("git_stash", {"action": "list"}),
    ("shell", {"command": "true"}),
    ("run_code", {"language": "sh", "code": "true"}),
    ("skill", {"name": "it"}),
    ("memory", {"action": "remember", "text": "We ship on Fridays"}),
    *((f"git_{it}", {}) for it in ("status", "diff", "log", "show", "branch")),
    *((it, {}) for it in ("datetime", "list_dir", "project_profile", "project_processes", "run_checks", "todo")),
]

SUM = {"tool": "calculator", "input": {"expression": "1 + 1"}}
CONTRIBUTIONS = [
    {"kind": "program", "name": "sum", "steps": [{"name": "it", "actions": [SUM]}]},
    {"kind": "program", "name": "ask", "steps": [{"name": "it", "actions": [{**SUM, "approval": "Go on?"}]}]},
    {"kind": "messages", "name": "en", "messages": {"hello": "Hello"}},
]


def set_up(top: Bench, name: str) -> Bench:
    bench = Bench(top.folder / name)
    project = bench.folder / "project"
    write_plugin(bench.folder / "plugin", True)
    files(project, 50)
    calls = {"writes": ("write_file", {"path": "new", "content": "a"}), "asks": ("ask_user", {"question": "Now?"})}
    written = {
        "project/.agents/skills/it/SKILL.md": "---\nname: it\ndescription: For it.\n---\nDo so.",
        "home/tenon.json": json.dumps({"project": {"validationCommands": ["true"]}}),
        "modules/own/module.json": json.dumps({"name": "own", "version": "1.0.0", "contributions": CONTRIBUTIONS}),
    }
    for model, (tool, given) in calls.items():
        written[f"{model}.json"] = json.dumps([{"calls": [{"name": tool, "input": given}]}, {"text": "Done."}])
    for path, text in written.items():
        (bench.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (bench.folder / path).write_text(text)
    shell(project, f"git init -qb main; git config user.name B; git config user.email b@example.com; {COMMIT}")
    path = f"{TENON.parent}:/usr/bin:/bin"
    bench.env.update(PATH=path, no_proxy="*", TENON_MODULE_PATH=str(bench.folder / "modules"))
    bench.run([TENON, "db", "migrate"], cwd=project)
    return bench


def shipped(kind: str) -> list[str]:
    manifests = [json.loads(it.read_text()) for it in (BUILD / "lib/tenon/modules").glob("*/module.json")]
    return [
        it["name"] for own in manifests for it in own.get("code", {}).get("contributions", []) if it["kind"] == kind
    ]


def play(bench: Bench, script: str, *runner: str) -> Times:
    verbs = sorted(shipped("verb"), key=len, reverse=True)
    for row in bench.run(
        [*(runner or ["bash"]), "-c", f"set -e{TIMING}{script}"], bench.folder / "project"
    ).splitlines():
        began, ended, words = row.replace("--yes ", "").split(" ", 2)
        name = next((it for it in verbs if f"{words} ".startswith(f"{it} ")), words)
        yield name, float(ended) - float(began)


def call_tools(call: Callable[[str, object], object], tools: Calls) -> Times:
    for name, given in tools:
        began = time.perf_counter()
        call(name, given)
        yield name, time.perf_counter() - began


def verbs_over_http(bench: Bench, script: str = FOR_AGENTS + ON_DATA) -> Times:
    with serving(bench, folder=bench.folder / "project") as server:
        bench.env.update(TENON_REMOTE=server.url, TENON_API_KEY=server.key)
        yield from play(bench, script)


def tools_on_the_command_line(bench: Bench, tools: Calls = TOOLS) -> Times:
    def call(name: str, given: object) -> None:
        words = [str(TENON), "--yes", "tool", "call", name, "--input", json.dumps(given)]
        subprocess.run(words, cwd=bench.folder / "project", env=bench.env, check=True, stdout=subprocess.DEVNULL)

    return call_tools(call, tools)


def tools_over_mcp(bench: Bench, tools: Calls = TOOLS) -> Times:
    def call(name: str, given: object) -> None:
        answer = client.ask(line("tools/call", {"name": name, "arguments": given}, 3))
        assert b'"result"' in answer and b'"isError":true' not in answer, answer

    with started(bench, [TENON, "--yes", "mcp", "serve"]) as client:
        client.list_tools()
        yield from call_tools(call, tools)


def tools_over_http(bench: Bench, tools: Calls = TOOLS) -> Times:
    with serving(bench, folder=bench.folder / "project") as server:
        yield from call_tools(lambda name, given: server.ask(f"/v1/tools/{name}", given), tools)


WAYS: Ways = {
    "verbs on the command line": partial(play, script=FOR_AGENTS + ON_DATA + AT_THE_TERMINAL),
    "verbs in the sandbox": lambda bench: play(bench, FOR_AGENTS, str(TENON), "--yes", "sh"),
    "verbs through `--remote`": verbs_over_http,
    "tools on the command line": tools_on_the_command_line,
    "tools over MCP": tools_over_mcp,
    "tools over HTTP": tools_over_http,
}


def figures(bench: Bench, ways: Ways, untimed: set[str], prepare: Callable[[Bench, str], Bench]) -> Iterator[Figure]:
    """It fails unless the ways time all of `untimed`."""
    (start,) = bench.medians(bare_bubblewrap(bench.folder), runs=20)
    for number, (way, timed) in enumerate(ways.items()):
        times: dict[str, list[float]] = defaultdict(list)
        for turn in range(ROUNDS):
            for name, seconds in timed(prepare(bench, f"{number}-{turn}")):
                times[name].append(seconds)
        untimed -= set(times)
        ranked = sorted(((statistics.median(it), name) for name, it in times.items()), reverse=True)
        beside = ("a sandbox's start", start, None)
        yield Figure(f"The median of {len(ranked)} {way}", ranked[len(ranked) // 2][0], *beside)
        for seconds, name in ranked[: None if os.environ.get("TENON_SURVEY") == "all" else 1]:
            yield Figure(f"The slowest of those, `{name}`", seconds, *beside)
    assert not untimed, f"Add these to everyday.py or attended.py: {sorted(untimed)}"


def run(bench: Bench) -> Iterator[Figure]:
    left_out = tuple(it for names in NOT_HERE.values() for it in names)
    names = {it for it in shipped("verb") + shipped("tool") if not it.startswith(left_out)}
    return figures(bench, WAYS, names, set_up)
