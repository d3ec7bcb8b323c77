"""The real Ollama, which drops what does not fit its context and says nothing."""

import json
from urllib.request import ProxyHandler, build_opener

import pytest
from llama_server import serving_ollama
from model_apis import Models, message, said

CONTEXT = 512
FILLER = "one two three four five. "  # Six tokens


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    with serving_ollama(tmp_path_factory.mktemp("ollama"), CONTEXT) as address:
        yield address


def step(tenon, url, *messages, tokens=8):
    models = Models(tenon, url)
    local = {"baseUrl": f"{url}/v1", "body": {"temperature": 0}, "models": {"*": {"maxOutputTokens": tokens}}}
    models.configure(presets={"ollama": local})
    return models.step("openai-chat", [{}, *(message(*it) for it in messages)], model="ollama:chat")


def talk(times):
    return [("user", "My name is Ada."), ("assistant", "Hello."), ("user", FILLER * times)]


def counted_when_asked_directly(url, messages):
    body = {"model": "chat", "max_tokens": 1, "messages": [{"role": who, "content": it} for who, it in messages]}
    with build_opener(ProxyHandler({})).open(f"{url}/v1/chat/completions", json.dumps(body).encode()) as reply:
        return json.load(reply)["usage"]["prompt_tokens"]


def test_a_prompt_that_nearly_fills_the_context_is_answered(tenon, url):
    answer = step(tenon, url, *talk(75))
    assert said(answer) and answer["usage"]["input"] > CONTEXT * 0.9


def test_the_loss_of_a_few_words_is_an_overflow(tenon, url):
    # The first message alone goes, so that the count is hardly lower than it should be.
    assert counted_when_asked_directly(url, talk(81)) == counted_when_asked_directly(url, talk(81)[1:]) < CONTEXT
    failure = step(tenon, url, *talk(81), tokens=1)["failure"]
    assert failure["fault"] == "overflow" and "dropped a part" in failure["message"]
    assert str(CONTEXT) in failure["message"] and "OLLAMA_CONTEXT_LENGTH" in failure["hint"]


def test_a_first_message_that_is_a_little_too_long_is_an_overflow(tenon, url):
    assert step(tenon, url, ("user", FILLER * 86), tokens=1)["failure"]["fault"] == "overflow"


def test_an_answer_that_pushes_the_prompt_out_is_an_overflow(tenon, url):
    failure = step(tenon, url, ("user", f"Go on counting: {FILLER * 76}"), tokens=90)["failure"]
    assert failure["fault"] == "overflow" and "while it answered" in failure["message"]
