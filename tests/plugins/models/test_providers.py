"""What the providers send, and how they fail, against servers on the loopback address."""

import json
import re
import socket

import pytest
from loopback import serving
from model_apis import (
    APIS,
    ASKED,
    PIXEL,
    PREAMBLE,
    ROUGH_HISTORY,
    TURNS,
    ScriptedModels,
    answered,
    call,
    calls_in,
    events,
    message,
    result,
    said,
    sse,
    tool,
)

KEY = "sk-test/0123456789abcdef"
TWO_CALLS = [("read_file", '{"path":"a"}'), ("list_dir", '{"path":"é"}')]
each_api = pytest.mark.parametrize("api", APIS)


@pytest.fixture
def models(tenon):
    with serving() as server:
        yield ScriptedModels(tenon, server)


def objects_in(value):
    if isinstance(value, dict):
        yield value
    if isinstance(value, (dict, list)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from objects_in(inner)


def values_of(value, *keys):
    return [it[key] for it in objects_in(value) for key in keys if key in it]


def schemas_in(request):
    return values_of(request["tools"], "input_schema", "parameters", "parametersJsonSchema")


def refusal(status, body, **headers):
    return lambda it: it.reply(body if isinstance(body, bytes) else json.dumps(body).encode(), status, **headers)


@each_api
def test_an_answer_has_reasoning_text_parallel_calls_and_usage(models, api):
    answer = models.answer(api, events(api, ["One ", "moment."], TWO_CALLS))
    assert (said(answer, "reasoning"), said(answer), calls_in(answer)) == ("Hmm.", "One moment.", TWO_CALLS)
    assert answer["stop"] == "calls"
    assert answer["usage"] == {"input": 100, "output": 20, "cacheRead": 70, "cacheWrite": 0, "reasoning": 5}
    assert len({it["id"] for it in answer["message"]["parts"][2:]}) == 2


@each_api
@pytest.mark.parametrize("calls", [TWO_CALLS, []])
def test_a_signature_goes_back_only_to_the_model_that_made_it(models, api, calls):
    answer = models.answer(api, events(api, calls=calls))
    history = [*ASKED, *answered(answer)] if calls else [*ASKED, answer["message"], message("user", "More.")]
    assert values_of(models.request(api, history), "signature", "encrypted_content", "thoughtSignature") == ["SEAL"]
    answer["message"]["model"] = f"my-{api}:another"
    assert not re.search("SEAL|Hmm", json.dumps(models.request(api, history)))


@each_api
def test_rough_history_goes_in_a_form_that_the_api_takes(models, api):
    turns = models.request(api, [PREAMBLE, *ROUGH_HISTORY])[TURNS[api]]
    whole = json.dumps(turns)
    assert "foreign" not in whole
    assert whole.count(PIXEL) == 2
    assert all(it.strip() for it in values_of(turns, "text", "content", "output") if isinstance(it, str))
    assert values_of(turns, "name")[:2] == ["read_file", "gone_tool"]
    arguments = [json.loads(it) if isinstance(it, str) else it for it in values_of(turns, "input", "arguments", "args")]
    assert arguments == [{"invalid_arguments": '{"path": broken'}, {}]
    if api != "gemini":
        ids = values_of(turns, "id", "call_id", "tool_use_id", "tool_call_id")
        assert ids[:2] == ids[2:] and ids[0] != ids[1]
        assert all(re.fullmatch(r"[\w-]{1,40}", it) for it in ids)
    roles = " ".join(it.get("role", it.get("type")) for it in turns)
    assert (
        roles
        == {
            "anthropic": "user assistant user assistant user",
            "openai-chat": "system user assistant user assistant tool tool user user",
            "openai-responses": "user assistant user " + "function_call " * 2 + "function_call_output " * 2 + "user",
            "gemini": "user model user model user user user",
        }[api]
    )


def test_gemini_gets_a_stand_in_signature_for_another_model_s_first_call(models):
    models.server.routes["/v1/models/gemini-3-pro:streamGenerateContent"] = sse(*events("gemini"))
    assert said(models.step("gemini", [PREAMBLE, *ROUGH_HISTORY], model="my-gemini:models/gemini-3-pro")) == "Fine."
    assert values_of(models.sent, "thoughtSignature") == ["skip_thought_signature_validator"]
    assert models.server.seen[-1]["path"].endswith("?alt=sse")


@each_api
def test_tool_names_are_adapted_and_come_back_as_the_registry_s(models, api):
    names = ["files.read", "files_read", "files/read", "9lives", "größe", "x" * 70 + "a", "x" * 70 + "b"]
    prompt = [{"tools": [tool(it) for it in names]}, ASKED[1]]
    wire = values_of(models.request(api, prompt)["tools"], "name")
    assert len(set(wire)) == len(names) and wire[1] == "files_read"
    assert all(re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,63}", it) for it in wire)
    answer = models.answer(api, events(api, calls=[(it, "{}") for it in [*wire, "unknown"]]), prompt)
    assert [name for name, _ in calls_in(answer)] == [*names, "unknown"]
    assert values_of(models.request(api, prompt + answered(answer))[TURNS[api]], "name")[: len(wire)] == wire


@each_api
def test_a_union_is_wrapped_and_its_arguments_are_unwrapped(models, api):
    union = {
        "oneOf": [{"$ref": "#/$defs/a~1b"}, {"type": "object"}],
        "$defs": {"a/b": {"title": "A", "type": "object"}},
    }
    prompt = [{"tools": [tool("pick", union)]}, ASKED[1]]
    answer = models.answer(api, events(api, calls=[("pick", '{"input":{"a":1}}'), ("pick", '{"b":2}')]), prompt)
    [schema] = schemas_in(models.sent)
    assert (schema["type"], schema["required"]) == ("object", ["input"])
    assert values_of(schema, "oneOf", "anyOf") == [[{"title": "A", "type": "object"}, {"type": "object"}]]
    assert calls_in(answer) == [("pick", '{"a":1}'), ("pick", '{"b":2}')]
    again = json.dumps(models.request(api, prompt + answered(answer))).replace("\\", "").replace(" ", "")
    assert '{"input":{"a":1}}' in again


@each_api
def test_references_are_written_out_as_far_as_they_end(models, api):
    tree = {"type": "object", "properties": {"$ref": {"type": "array"}, "next": {"$ref": "#"}, "any": True}}
    doubling = {f"d{i}": {"anyOf": [{"$ref": f"#/$defs/d{i + 1}"}] * 2} for i in range(40)}
    huge = {"type": "object", "properties": {"x": {"$ref": "#/$defs/d0"}}, "$defs": doubling}
    both = {"allOf": [{"properties": {it: {"type": "string"}}, "required": [it]} for it in "ab"]}
    tools = [tool("tree", {"$schema": "draft", **tree}), tool("huge", huge), tool("both", both), tool("bare", {})]
    tree, huge, both, bare = schemas_in(models.request(api, [{"tools": tools}, ASKED[1]]))
    assert set(tree) == {"type", "properties"}
    assert tree["properties"]["$ref"] == {"type": "array", "items": {}}
    assert (tree["properties"]["next"]["type"], tree["properties"]["any"]) == ("object", {})
    assert "$" not in json.dumps(huge) and len(json.dumps(huge)) < 100_000
    assert (both["type"], both["required"], list(both["properties"])) == ("object", ["a", "b"], ["a", "b"])
    assert bare == {"type": "object", "properties": {}}


@pytest.mark.parametrize(("api", "model"), [("gemini", "m"), ("openai-chat", "google/gemini-3-pro")])
def test_keywords_that_gemini_lacks_move_to_the_description(models, api, model):
    properties = {"pattern": {"type": "string", "pattern": "^a", "description": "A name"}, "kind": {"const": "x"}}
    prompt = [{"tools": [tool("find", {"type": "object", "properties": properties, "required": ["more"]})]}, ASKED[1]]
    assert schemas_in(models.request(api, prompt, model=f"my-{api}:{model}"))[0]["properties"] == {
        "pattern": {"type": "string", "description": 'A name (pattern: "^a")'},
        "kind": {"enum": ["x"]},
        "more": {},
    }


@each_api
def test_a_schema_for_the_answer_reaches_the_api_and_the_text_fits_the_original(models, api):
    wrapped = api.startswith("openai")
    reply = events(api, ['{"input": ', "[1]}"] if wrapped else ["[1]"])
    wanted = {"type": "array", "items": {"type": "integer"}}
    assert said(models.answer(api, reply, [{}, ASKED[1]], outputSchema=wanted)) == "[1]"
    [schema] = values_of(models.sent, "schema", "responseJsonSchema")
    assert schema["type"] == ("object" if wrapped else "array")


def test_openai_is_strict_only_about_a_schema_that_it_can_enforce(models):
    closed = {"type": "object", "properties": {"a": {"type": "string"}}, "additionalProperties": False}
    for schema, strict in ((closed, False), ({**closed, "required": ["a"]}, True)):
        assert (
            models.request("openai-responses", [{}, ASKED[1]], outputSchema=schema)["text"]["format"]["strict"]
            is strict
        )


def test_anthropic_thinks_as_each_model_can(models):
    old = models.request("anthropic", model="my-anthropic:claude-haiku-4-5", reasoning="high", maxOutputTokens=4000)
    assert old["thinking"] == {"type": "enabled", "budget_tokens": 3000}
    new = models.request("anthropic", model="my-anthropic:claude-opus-5", reasoning="high", temperature=0.5)
    assert (new["thinking"]["type"], new["output_config"]) == ("adaptive", {"effort": "high"})
    assert "temperature" not in new


def growing(name, steps):
    lines = [PREAMBLE, message("user", name)]
    for i in range(steps):
        yield list(lines)
        lines += [
            message("assistant", call("same", "read_file", "{}")),
            message("tool", result("same", "read_file", name)),
        ]
        lines += [message("user", f"{name} steers")] * (i % 3)


@each_api
def test_runs_at_once_each_send_what_a_fresh_start_would_and_keep_their_prefix(models, api):
    models.serve(api, events(api))
    talks = [{"step": {"model": f"my-{api}:m"}, "prompts": list(growing(f"run-{i}", 6))} for i in range(4)]
    assert all(said(it) == "Fine." for answers in models.talks(*talks) for it in answers)
    bodies = [it["body"] for it in models.server.seen if b"run-2" in it["body"]]
    assert len({it["port"] for it in models.server.seen}) <= 4
    for prompt, body in zip(talks[2]["prompts"], bodies, strict=True):
        models.step(api, prompt)
        assert models.server.seen[-1]["body"] == body
    unmarked = [it.replace(b',"cache_control":{"type":"ephemeral"}', b"") for it in bodies]
    assert all(unmarked[i + 1].startswith(unmarked[i][:-2]) for i in range(5))


@each_api
def test_a_prompt_that_shrinks_or_changes_is_translated_anew(models, api):
    models.serve(api, events(api))
    prompts = list(growing("first", 3))
    models.talks({"step": {"model": f"my-{api}:m"}, "prompts": [prompts[0], prompts[2], prompts[0], ASKED]})
    bodies = [it["body"] for it in models.server.seen]
    assert bodies[2] == bodies[0] and b"first" not in bodies[3]


def test_anthropic_s_cache_marks_the_preamble_and_the_two_latest_turns(models):
    request = models.request("anthropic", list(growing("run", 5))[-1])
    marked = [i for i, it in enumerate(request["messages"]) if "cache_control" in it["content"][-1]]
    assert marked == [6, 8] and len(request["messages"]) == 9
    assert "cache_control" in request["system"][-1] and len(values_of(request, "cache_control")) == 4


def test_settings_add_change_and_remove_members_and_headers(models):
    body = {"stream_options": None, "top_k": 3, "tools": [{"type": "web_search"}], "messages": []}
    models.configure(body=body, headers={"X-Team": "blue"}, baseUrl=f"{models.url}/v1/chat/completions/?api-version=1")
    request = models.request("openai-chat")
    assert ("stream_options" in request, request["top_k"], len(request["messages"])) == (False, 3, 2)
    assert [it["type"] for it in request["tools"]] == ["function", "function", "web_search"]
    assert models.server.seen[-1]["headers"]["x-team"] == "blue"
    assert models.server.seen[-1]["path"] == "/v1/chat/completions?api-version=1"


@pytest.mark.parametrize(
    ("preset", "api", "variable"),
    [
        ("anthropic", "anthropic", "ANTHROPIC_API_KEY"),
        ("openai", "openai-responses", "OPENAI_API_KEY"),
        ("openai-chat", "openai-chat", "OPENAI_API_KEY"),
        ("openrouter", "openai-chat", "OPENROUTER_API_KEY"),
        ("gemini", "gemini", "GEMINI_API_KEY"),
        ("google", "gemini", "GOOGLE_API_KEY"),
    ],
)
def test_a_preset_needs_its_key_and_no_other_provider_gets_it(models, preset, api, variable):
    models.configure(presets={preset: {"baseUrl": f"{models.url}/v1"}})
    failure = models.step(api, model=f"{preset}:m")["failure"]
    assert (failure["fault"], models.server.seen) == ("fatal", [])
    assert variable in failure["message"] and variable in failure["hint"]
    models.tenon.env[variable] = KEY + "\r\n"
    models.request(api, model=f"{preset}:m")
    models.request(api)
    own, other = models.server.seen
    assert {KEY, f"Bearer {KEY}"} & set(own["headers"].values()) and KEY not in own["path"]
    assert not {"authorization", "x-api-key", "x-goog-api-key"} & set(other["headers"])


@each_api
def test_a_key_that_the_server_echoes_shows_nowhere(models, api):
    models.tenon.env["MY_KEY"] = KEY
    models.configure(retries=1, apiKeyEnv="MY_KEY", headers={"Helper-Auth": "Bearer second-secret"})
    models.serve(
        api, refusal(500, b"x" * 985 + KEY.encode(), Retry_After=0), refusal(401, {"error": f"{KEY} second-secret"})
    )
    refused = models.step(api)
    assert [it["type"] for it in refused["events"]] == ["retry"] and "[hidden]" in refused["failure"]["message"]
    echoed = models.answer(api, events(api, ["Is ", *KEY, " it? sk"], [("read_file", json.dumps({"path": KEY}))]))
    assert said(echoed) == "Is [hidden] it? sk"
    assert not re.search("sk-t|second-secret", json.dumps([refused, echoed]))


def test_a_key_in_place_of_its_variable_s_name_is_not_shown(models):
    models.configure(apiKeyEnv=KEY)
    failure = models.step("gemini")["failure"]
    assert "apiKeyEnv" in failure["message"] and KEY not in json.dumps(failure)


def test_a_redirect_is_not_followed(models):
    answer = models.answer("anthropic", refusal(307, b"", Location=f"{models.url}/elsewhere"))
    assert (answer["failure"]["fault"], len(models.server.seen)) == ("fatal", 1)
    assert "baseUrl" in answer["failure"]["hint"]


def error(words, **more):
    return {"error": {"message": words, **more}}


@pytest.mark.parametrize(
    ("status", "body", "fault"),
    [
        (529, error("Overloaded", type="overloaded_error"), "transient"),
        (429, error("Too many tokens a minute for this context window"), "transient"),
        (502, b"<html>Bad gateway</html>", "transient"),
        (408, b"", "transient"),
        (429, error("Pay first", code="insufficient_quota"), "fatal"),
        (401, error("No such key"), "fatal"),
        (404, {"detail": "Not Found"}, "fatal"),
        (400, error("prompt is too long: 210000 tokens > 200000 maximum"), "overflow"),
        (400, error("Too much", code="context_length_exceeded"), "overflow"),
        (400, [error("The input token count (9) exceeds the maximum number of tokens allowed (8).")], "overflow"),
        (500, error("the request exceeds the available context size"), "overflow"),
        (400, error("Provider returned error", metadata={"raw": "maximum context length is 8"}), "overflow"),
        (413, b"", "too_large"),
        (429, error("Request too large for this model: limit 10, requested 20"), "too_large"),
    ],
)
def test_errors_are_classed(models, status, body, fault):
    failure = models.answer("openai-chat", refusal(status, body))["failure"]
    assert failure["fault"] == fault and failure["hint"]
    assert all(it in failure["message"] for it in [f"HTTP {status}", "my-openai-chat", *values_of(body, "message")])


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        (refusal(429, b"", Retry_After="1.5"), 1500),
        (refusal(429, b"", Retry_After=9, Retry_After_Ms=20), 20),
        (refusal(503, b"", Retry_After="Sun, 06 Nov 1994 08:49:37 GMT"), 0),
        (refusal(429, error("Slow down", details=[{"retryDelay": "34s"}])), 34_000),
        (refusal(429, b"", Retry_After="soon"), None),
    ],
)
def test_the_wait_that_a_server_asks_for_is_read(models, reply, wait):
    assert models.answer("gemini", reply)["failure"].get("retryAfterMs") == wait


def test_a_transient_failure_is_tried_again_with_the_same_bytes(models):
    models.configure(retries=2)
    models.serve("anthropic", refusal(529, b"", Retry_After=0), events("anthropic"))
    assert said(models.step("anthropic")) == "Fine."
    first, second = models.server.seen
    assert first["body"] == second["body"]


def test_a_silent_server_and_a_closed_port_are_transient(models):
    models.configure(stallSeconds=1)
    assert models.answer("gemini", lambda it: it.hang())["failure"]["fault"] == "transient"
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        models.configure(baseUrl=f"http://127.0.0.1:{held.getsockname()[1]}")
        assert models.step("gemini")["failure"]["fault"] == "transient"


@pytest.mark.parametrize("api", APIS[1:])
def test_embeddings_go_in_batches_and_keep_their_order(models, api):
    def openai(it):
        data = [{"index": i, "embedding": [int(words)]} for i, words in enumerate(json.loads(it.body)["input"])]
        it.reply(json.dumps({"data": data[::-1], "usage": {"prompt_tokens": len(data)}}).encode())

    def gemini(it):
        vectors = [{"values": [int(words)]} for words in values_of(json.loads(it.body), "text")]
        it.reply(json.dumps({"embeddings": vectors, "usageMetadata": {"promptTokenCount": len(vectors)}}).encode())

    models.server.routes.update({"/v1/embeddings": openai, "/v1/models/m:batchEmbedContents": gemini})
    found = models.vectors(f"my-{api}:m", [str(i) for i in range(300)], dimensions=1)
    assert (found["vectors"], found["usage"]["input"]) == ([[i] for i in range(300)], 300)
    assert len(models.server.seen) > 1 and set(values_of(models.sent, "dimensions", "outputDimensionality")) == {1}


def test_embeddings_that_are_missing_are_a_failure(models):
    models.server.routes["/v1/embeddings"] = b'{"data": [{"embedding": [1]}]}'
    assert "each of 2" in models.vectors("my-openai-chat:m", ["a", "b"])["failure"]["message"]
    assert "no embeddings" in models.vectors("my-anthropic:m", ["a"], status=2)["error"]["message"]
