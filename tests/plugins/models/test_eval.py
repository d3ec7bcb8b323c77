"""tools/eval, with scripted models: one that knows each task's fix, and one that only claims to."""

import json
import subprocess
import tomllib

import pytest
from conftest import SOURCE
from loopback import serving
from model_apis import ScriptedModels, events, sse

CHAT = "openai-chat"
TASKS = tomllib.loads((SOURCE / "tools/evaluation/tasks.toml").read_text())


@pytest.fixture
def models(tenon):
    with serving() as server:
        yield ScriptedModels(tenon, server)


def evaluate(models, *words):
    command = [SOURCE / "tools/eval", "--tenon", models.tenon.program, "--model", f"my-{CHAT}:m", *words]
    return subprocess.run(command, env=models.tenon.env, capture_output=True, text=True)


def repairing(exchange):
    messages = json.loads(exchange.body)["messages"]
    [task] = [it for it in TASKS.values() if it["report"] in messages[1]["content"]]
    files = dict(task["files"])
    for path, old, new in task["fix"]:
        files[path] = files[path].replace(old, new)
    calls = [("write_file", json.dumps({"path": path, "content": text})) for path, text in files.items()]
    reads = [("read_file", json.dumps({"path": path})) for path in files]
    turns = [reads, calls, []]
    exchange.reply(sse(*events(CHAT, calls=turns[min(2, sum(it["role"] == "assistant" for it in messages))])))


def test_each_task_can_be_solved_and_its_test_never_reaches_the_model(models):
    models.serve(CHAT, repairing)
    done = evaluate(models)
    assert "20 of 20 solved, 6,000 tokens in, 1,200 out" in done.stdout, done.stdout + done.stderr
    assert not any(b"assert " in it["body"] for it in models.server.seen)


def test_a_model_that_changes_nothing_solves_nothing(models):
    models.serve(CHAT, events(CHAT, ["It is repaired."]))
    # The test of `search` fails only at its time limit.
    names = [it for it in TASKS if it != "search"]
    scores = [json.loads(it) for it in evaluate(models, "--json", *names).stdout.splitlines()]
    assert [(it["task"], it["solved"]) for it in scores] == [(it, False) for it in names]


def test_a_model_that_cannot_be_reached_is_no_score_of_zero(models):
    models.configure(apiKeyEnv="MISSING_KEY")
    for words, named in ((["pages"], "MISSING_KEY"), (["--model", "nobody:m"], "nobody"), (["nothing"], "pages")):
        done = evaluate(models, *words)
        assert done.returncode != 0 and named in done.stderr and "solved" not in done.stdout
