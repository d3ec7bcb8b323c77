"""The limits that servers give for their models. The lists are model-written, from the servers' sources and SDKs."""

import json

import pytest
from loopback import serving
from model_apis import DONE, ScriptedModels, delta, message, said, sse

CHAT = "openai-chat"
KEY = "sk-test-0123456789abcdef"
PROSE = "The quick brown fox jumps over the lazy dog. "
OLLAMA = {"/v1/models": {"data": [{"id": "m:latest", "owned_by": "library"}]}}
LOADED = {"/api/ps": {"models": [{"name": "m:latest", "context_length": 4096}]}}
SERVERS = {
    "ollama": (CHAT, {**OLLAMA, **LOADED}),
    "vllm": (CHAT, {"/v1/models": {"data": [{"id": "other", "max_model_len": 9}, {"id": "m", "max_model_len": 4096}]}}),
    "groq": (CHAT, {"/v1/models": {"data": [{"id": "m", "context_window": 4096}]}}),
    "llama.cpp": (
        CHAT,
        {
            "/v1/models": {"data": [{"id": "any.gguf", "owned_by": "llamacpp", "meta": {"n_ctx_train": 99_999}}]},
            "/props": {"default_generation_settings": {"n_ctx": 4096}},
        },
    ),
    "lmstudio": (
        CHAT,
        {
            "/v1/models": {"data": [{"id": "m", "owned_by": "organization_owner"}]},
            "/api/v0/models": {"data": [{"id": "m", "max_context_length": 99_999, "loaded_context_length": 4096}]},
        },
    ),
    "anthropic": ("anthropic", {"/v1/models/m": {"id": "m-2026", "max_input_tokens": 4096}}),
    "gemini": ("gemini", {"/v1/models/m": {"name": "models/m", "inputTokenLimit": 4096}}),
}


@pytest.fixture
def models(tenon):
    with serving() as server:
        yield ScriptedModels(tenon, server)


def offer(models, documents):
    models.server.routes.update({path: json.dumps(it).encode() for path, it in documents.items()})


def context(models, api=CHAT, *flags):
    return models.tenon.json("measure", "--model", f"my-{api}:m", *flags)["contextTokens"]


def asked(models):
    return [it["path"] for it in models.server.seen if it["method"] == "GET"]


def counting(tokens, words="Fine."):
    return [delta(content=words), {**delta("stop"), "usage": {"prompt_tokens": tokens, "completion_tokens": 2}}, DONE]


@pytest.mark.parametrize("server", SERVERS)
def test_a_server_is_asked_once_for_all_processes(models, server):
    api, documents = SERVERS[server]
    offer(models, documents)
    assert [context(models, api), context(models, api)] == [4096, 4096]
    assert [it["path"] for it in models.server.seen] == asked(models) == list(documents)


@pytest.mark.parametrize("reply", [lambda it: it.reply(status=501), lambda it: it.hang(), b"<html>", b'{"data": 3}'])
def test_a_server_that_does_not_say_is_not_asked_again(models, reply):
    models.server.routes["/v1/models"] = reply
    assert [context(models), context(models), len(models.server.seen)] == [128_000, 128_000, 1]


def test_the_settings_win_and_nothing_is_asked(models):
    offer(models, {**OLLAMA, **LOADED})
    assert context(models) == 4096
    models.configure(models={"*": {"contextTokens": 9000}})
    assert (context(models, CHAT, "--fresh"), len(models.server.seen)) == (9000, 2)


def test_ollama_is_asked_until_it_has_loaded_the_model_and_its_answer_outlasts_that(models):
    for loaded, expected in ((False, 128_000), (True, 4096)):
        offer(models, {**OLLAMA, **(LOADED if loaded else {"/api/ps": {"models": []}})})
        assert context(models) == expected
    offer(models, {"/api/ps": {"models": []}})
    assert context(models, CHAT, "--fresh") == 4096


def test_a_damaged_cache_is_made_again(models):
    offer(models, {**OLLAMA, **LOADED})
    context(models)
    [file] = models.tenon.home.rglob("contexts/*.json")
    file.write_text('{"tokens": "')
    assert (context(models), json.loads(file.read_text())["tokens"]) == (4096, 4096)


def talk(models, words, status=0):
    return models.tenon.run("run", words, "--thread", "t", "--model", f"my-{CHAT}:m", status=status)


@pytest.mark.parametrize(("limit", "tokens", "summarised"), [(4096, 3500, True), (1_000_000, 200_000, False)])
def test_a_run_s_first_request_waits_for_nothing_and_later_ones_keep_to_the_limit(models, limit, tokens, summarised):
    offer(models, {"/v1/models": {"data": [{"id": "m", "context_length": limit}]}})
    models.serve(CHAT, counting(tokens))
    talk(models, "First.")
    assert not asked(models)
    assert ("summarised" in talk(models, "Second.").text) == summarised


def test_a_server_that_has_grown_is_noticed_before_a_summary(models):
    offer(models, {**OLLAMA, **LOADED})
    assert context(models) == 4096
    offer(models, {"/api/ps": {"models": [{"name": "m:latest", "context_length": 32_768}]}})
    models.serve(CHAT, counting(3500))
    talk(models, "First.")
    assert "summarised" not in talk(models, "Second.").text


@pytest.mark.parametrize("set_limit", [{}, {"contextTokens": 32_000}])
def test_a_task_that_the_server_cuts_silently_fails_the_run_with_the_fix(models, set_limit):
    models.configure(models={"*": set_limit})
    offer(models, {**OLLAMA, **LOADED})
    models.serve(CHAT, counting(2050))
    told = talk(models, PROSE * 600, status=1).text
    assert all(it in told for it in ("read 2050 tokens", "4096", "a larger context"))


def test_a_history_that_the_server_cuts_silently_is_summarised(models):
    offer(models, {**OLLAMA, "/api/ps": {"models": []}})
    models.serve(CHAT, counting(900, PROSE * 600))
    talk(models, "First.")

    def loading(it):
        offer(models, LOADED)
        it.reply(sse(*counting(900, "What was that?")))

    models.serve(CHAT, loading, counting(3000, "A summary."), counting(3000, "Now I know."))
    told = talk(models, "Second.").text
    assert all(it in told for it in ("dropped the rest", "summarised", "Now I know."))


def test_a_low_count_alone_is_only_a_warning(models):
    models.serve(CHAT, counting(2050))
    done = talk(models, PROSE * 600)
    assert "Fine." in done.out and "contextTokens" in done.err


def test_indents_do_not_look_like_a_cut_prompt(models):
    offer(models, {**OLLAMA, **LOADED})
    answer = models.answer(CHAT, counting(1000), [{}, message("user", ("a\n" + " " * 80) * 400)])
    assert (said(answer), asked(models)) == ("Fine.", [])


def test_the_list_has_limits_and_prices_under_those_of_the_settings(models):
    priced = {"context_length": 200_000, "top_provider": {"max_completion_tokens": 64_000}}
    data = [
        {"id": "b", **priced, "pricing": {"prompt": "0.00000015", "completion": "0.000015"}},
        {"id": "auto", "pricing": {"prompt": "-1"}},
        {"id": "set", **priced},
    ]
    offer(models, {"/v1/models": {"data": data}})
    models.configure(models={"set": {"contextTokens": 5000, "prices": {"input": 1, "output": 2}}})
    rows = models.tenon.json("model", "list", f"my-{CHAT}")
    assert [it.pop("model") for it in rows] == [f"my-{CHAT}:{it}" for it in ("auto", "b", "set")]
    assert rows == [
        {},
        {"contextTokens": 200_000, "maxOutputTokens": 64_000, "inputPrice": 0.15, "outputPrice": 15},
        {"contextTokens": 5000, "maxOutputTokens": 64_000, "inputPrice": 1, "outputPrice": 2},
    ]
    assert "200000" in models.tenon.run("model", "list", f"my-{CHAT}").out


def test_without_a_name_the_list_has_each_provider_in_use_and_tells_of_those_that_fail(models):
    assert "provider" in models.tenon.error("model", "list", "nobody", status=2)["message"]
    models.tenon.settings({})
    assert "model list ollama" in models.tenon.error("model", "list", status=2)["hint"]
    models.tenon.env.update(MY_KEY=KEY)
    places = {"a": "anthropic", "g": "gemini", "gone": CHAT}
    providers = {it: {"api": api, "baseUrl": f"{models.url}/{it}", "apiKeyEnv": "MY_KEY"} for it, api in places.items()}
    models.tenon.settings({"providers": providers})
    offer(models, {"/a/v1/models": {"data": [{"id": KEY}]}, "/g/v1beta/models": {"models": [{"name": "models/m"}]}})
    models.server.routes["/gone/models"] = lambda it: it.reply(f"{KEY} has expired".encode(), 401)
    done = models.tenon.run("--json", "model", "list")
    assert [it["model"] for it in done.json] == ["a:[hidden]", "g:m"]
    assert "'gone'" in done.err and KEY not in done.text
    assert "has expired" in models.tenon.error("model", "list", "gone")["message"]
