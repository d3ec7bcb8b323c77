"""llama.cpp's server with two small real models. They prove the wire, and nothing about the quality of work."""

import json
import signal
import subprocess
import time

import pytest
from llama_server import HERE, fetch, serving
from loopback import without_proxies
from model_apis import Models, image, message, said, tool
from puppet import events_of

CONTEXT = 8192
SMALL_CONTEXT = 2048
TEMPLATE = ("--chat-template-file", HERE / "tools.jinja")


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with serving("chat", tmp_path_factory.mktemp("llama"), "--ctx-size", str(CONTEXT), *TEMPLATE) as address:
        yield address


def use(tenon, url, tokens=16, traits=None, **body):
    models = Models(tenon, url)
    local = {"baseUrl": f"{url}/v1", "body": {"temperature": 0, **body}}
    models.configure(presets={"llama.cpp": {**local, "models": {"*": {"maxOutputTokens": tokens, **(traits or {})}}}})
    return models


def step(models, *prompt, **more):
    return models.step("openai-chat", list(prompt), model="llama.cpp:any", **more)


def run(tenon, task, *more):
    return events_of(tenon.run("--json", "run", task, "--model", "llama.cpp:any", *more, status=None, timeout=400))


def test_the_list_has_the_context_that_the_server_was_started_with(tenon, url):
    use(tenon, url)
    [row] = tenon.json("model", "list", "llama.cpp")
    assert (row["model"], row["contextTokens"]) == ("llama.cpp:chat", CONTEXT)
    assert tenon.json("measure", "--model", "llama.cpp:any")["contextTokens"] == CONTEXT


def test_an_answer_is_streamed_and_counted(tenon, url):
    answer = step(use(tenon, url), {}, message("user", "What is the capital of France?"))
    assert "Paris" in said(answer) and len(answer["events"]) > 3
    assert answer["usage"]["input"] > 7 and 3 < answer["usage"]["output"] <= 16


def test_an_answer_keeps_to_its_schema(tenon, url):
    schema = {"type": "object", "properties": {"city": {"enum": ["Paris"]}}, "required": ["city"]}
    answer = step(use(tenon, url, 40), {}, message("user", "Name a city."), outputSchema=schema)
    assert json.loads(said(answer))["city"] == "Paris"


def test_an_unanchored_pattern_and_a_picture_do_not_fail_a_step(tenon, url):
    models = use(tenon, url, 2)
    schema = {"type": "object", "properties": {"name": {"type": "string", "pattern": "\\S"}}}
    assert "failure" not in step(models, {"tools": [tool("find", schema)]}, message("user", "Look.", image()))
    # Sent as it is, the same schema is refused.
    raw = [{"type": "function", "function": {"name": "find", "parameters": schema}}]
    models.configure(baseUrl=f"{url}/v1", body={"tools": raw})
    assert "Pattern must start" in models.step("openai-chat", [{}, message("user", "Hi.")])["failure"]["message"]


def test_a_call_under_the_grammar_of_a_run_s_own_tools_is_run(tenon, url):
    use(tenon, url, 60, tool_choice="required")
    tenon.write("notes.txt", "the secret word is tenon")
    told = run(tenon, "Read the file notes.txt", "--max-steps", "1")
    finished = [it for it in told if it["type"] == "callFinished"]
    assert finished and "the secret word is tenon" in json.dumps(finished[0]), told


def test_an_overflow_leads_to_a_summary_and_the_thread_goes_on(tenon, tmp_path):
    with serving("chat", tmp_path, "--ctx-size", str(SMALL_CONTEXT), *TEMPLATE) as small:
        # With too high a limit in the settings, only the server's refusal tells.
        use(tenon, small, 24, {"contextTokens": 100_000}, tools=None)
        long = run(tenon, "Count these: " + "one two three four five. " * 360, "--thread", "t")
        assert long[-1]["status"] == "failed" and "exceeds the available context size" in long[-1]["reason"]
        told = run(tenon, "What is the capital of France?", "--thread", "t")
    assert "compacted" in [it["type"] for it in told] and told[-1]["steps"] == 1 and told[-1]["text"], told[-1]


def is_busy(url):
    return json.loads(fetch(f"{url}/slots"))[0]["is_processing"]


def test_a_cancelled_run_frees_the_server(tenon, url):
    use(tenon, url, 5000, ignore_eos=True, tools=None)
    with tenon.start("--json", "run", "Tell a story.", "--model", "llama.cpp:any", stdout=subprocess.PIPE) as process:
        try:
            assert any(json.loads(line)["type"] == "textDelta" for line in process.stdout) and is_busy(url)
            process.send_signal(signal.SIGINT)
            assert json.loads(process.stdout.readlines()[-1])["status"] == "cancelled"
        finally:
            process.kill()
    deadline = time.monotonic() + 15
    while is_busy(url):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_memory_recalls_by_meaning_with_real_embeddings(tenon, tmp_path):
    notes = {
        "which pet do we have?": "Our cat sleeps on the sofa",
        "when does software ship?": "Releases go out each Friday",
        "what is for lunch?": "The canteen serves soup and bread",
    }
    with serving("embedding", tmp_path, "--embeddings") as address:
        providers = {"llama.cpp": {"baseUrl": f"{address}/v1"}}
        without_proxies(tenon).settings({"providers": providers, "memory": {"embeddingModel": "llama.cpp:embedding"}})
        for note in notes.values():
            tenon.run("memory", "remember", note)
        assert {it: tenon.json("memory", "recall", it)[0]["text"] for it in notes} == notes
