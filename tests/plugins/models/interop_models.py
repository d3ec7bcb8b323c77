"""The four APIs against an independent mock, and their requests against the types in the vendors' SDKs."""

import json
import re

import pytest
from conftest import write_file
from loopback import serving
from model_apis import (
    APIS,
    ASKED,
    PREAMBLE,
    ROUGH_HISTORY,
    Models,
    ScriptedModels,
    answered,
    calls_in,
    events,
    image,
    message,
    said,
    sse,
    tool,
)
from peers import Peers

CALLS = [("read_file", '{"path":"größe.txt"}'), ("list_dir", '{"path":"."}')]
FIXTURES = [
    {"match": {"inputText": "apple"}, "response": {"embedding": [0.25, 0.5]}},
    {"match": {"userMessage": "Wait"}, "response": {"error": {"message": "Slow down"}, "status": 429, "retryAfter": 7}},
    {"match": {"userMessage": "Cut"}, "response": {"content": "long " * 50}, "truncateAfterChunks": 4, "latency": 5},
    {"match": {"toolResultContains": "result 1"}, "response": {"content": "Both are read. ✓", "reasoning": "Done."}},
    {"match": {"userMessage": "Read"}, "response": {"toolCalls": [{"name": a, "arguments": b} for a, b in CALLS]}},
]
each_api = pytest.mark.parametrize("api", APIS)


@pytest.fixture(scope="module")
def peers():
    return Peers("models")


@pytest.fixture(scope="module")
def mock_url(peers, tmp_path_factory):
    file = write_file(tmp_path_factory.mktemp("mock") / "fixtures.json", {"fixtures": FIXTURES})
    command = ["llmock", "--host", "127.0.0.1", "--port", "0", "--chunk-size", "3", "--fixtures", file]
    with peers.running(*command, cwd=file.parent) as mock:
        yield next(found[0] for line in mock.stdout if (found := re.search(r"http://127\.0\.0\.1:\d+", line)))


@pytest.fixture
def mocked(tenon, mock_url):
    models = Models(tenon, mock_url)
    models.configure(presets={"my-gemini": {"api": "gemini", "baseUrl": mock_url}})
    return models


@each_api
def test_parallel_calls_and_their_results_lead_to_an_answer(mocked, api):
    first = mocked.step(api)
    assert (calls_in(first), first["stop"]) == (CALLS, "calls")
    second = mocked.step(api, ASKED + answered(first), reasoning="low")
    assert (said(second), said(second, "reasoning"), second["stop"]) == ("Both are read. ✓", "Done.", "end")


@each_api
def test_a_rate_limit_and_a_cut_stream_are_transient(mocked, api):
    limited, cut = (mocked.step(api, [PREAMBLE, message("user", it)])["failure"] for it in ("Wait", "Cut"))
    assert (limited["fault"], limited["retryAfterMs"], cut["fault"]) == ("transient", 7000, "transient")
    assert "Slow down" in limited["message"]


def test_embeddings_arrive(mocked):
    assert mocked.vectors("my-openai-responses:m", ["apple"])["vectors"] == [[0.25, 0.5]]


# Gemini's SDK has no type for a whole request, so these are put together from its parts. Its enums become
# their texts. Chat Completions has no member for reasoning: those two are OpenRouter's.
TYPES = """
import type Anthropic from "@anthropic-ai/sdk";
import type OpenAI from "openai";
import type * as G from "@google/genai";
type Wire<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;
type anthropic = Anthropic.MessageCreateParamsStreaming;
type Reasoned = OpenAI.ChatCompletionAssistantMessageParam & { reasoning: string; reasoning_details: object[] };
type openai_chat = Omit<OpenAI.ChatCompletionCreateParamsStreaming, "messages"> & {
  messages: (OpenAI.ChatCompletionMessageParam | Reasoned)[];
};
type openai_responses = OpenAI.Responses.ResponseCreateParamsStreaming;
type gemini = Wire<{
  contents: G.Content[]; systemInstruction?: G.Content; tools?: G.Tool[]; generationConfig?: G.GenerationConfig;
}>;
type openai_chat_vectors = OpenAI.EmbeddingCreateParams;
type gemini_vectors = { requests: ({ model: string; content: G.Content } & G.EmbedContentConfig)[] };
"""


def requests_of(models, api):
    """One for each feature."""
    schema = {"type": "object", "properties": {"a": {"type": "integer", "minimum": 1}}, "required": ["a"]}
    answer = models.answer(api, events(api, calls=CALLS))
    yield models.request(api, [{}, ASKED[1]])
    yield models.request(api, ASKED + answered(answer, image()))
    yield models.request(api, [{"tools": [tool("a.b", {"anyOf": [schema, {"type": "object"}]})]}, *ROUGH_HISTORY])
    yield models.request(
        api, [{}, ASKED[1]], outputSchema=schema, maxOutputTokens=5000, temperature=0.5, cacheKey="run"
    )
    for model in ("claude-opus-5", "gemini-2.5-pro", "gemini-3-pro"):
        models.server.routes[f"/v1/models/{model}:streamGenerateContent"] = sse(*events("gemini"))
        for effort in ("none", "medium"):
            yield models.request(api, model=f"my-{api}:{model}", reasoning=effort)


def test_requests_have_the_types_of_the_vendors_sdks(tenon, peers, tmp_path):
    with serving() as server:
        models = ScriptedModels(tenon, server)
        requests = [(api, request) for api in APIS for request in requests_of(models, api)]
        models.configure(presets={"openai-chat": {"baseUrl": f"{server.url}/v1", "apiKeyEnv": ""}})
        requests.append((APIS[1], models.request(APIS[1], model="openai-chat:m", maxOutputTokens=9, cacheKey="run")))
        for api in ("openai-chat", "gemini"):
            models.vectors(f"my-{api}:m", ["a"], dimensions=2)
            requests.append((f"{api}-vectors", models.sent))

    def source(pairs):
        return TYPES + "".join(
            f"({json.dumps(it, indent=1)}) satisfies {api.replace('-', '_')};\n" for api, it in pairs
        )

    # A wrong member deep in a request of each API shows that the check can fail.
    wrong = [(api, json.loads(json.dumps(dict(requests)[api]).replace('"role"', '"rule"'))) for api in APIS]
    write_file(tmp_path / "right.ts", source(requests))
    write_file(tmp_path / "wrong.ts", source(wrong))
    (tmp_path / "node_modules").symlink_to(peers.packages)
    options = ["--noEmit", "--strict", "--skipLibCheck", "--target", "es2022", "--module", "preserve"]
    report = peers.run("tsc", *options, "right.ts", "wrong.ts", cwd=tmp_path).stdout
    assert "right.ts" not in report, report
    assert report.count("wrong.ts") == json.dumps(wrong).count('"rule"'), report
