"""What vendors refuse, in their own words, and how a step goes on. The servers are scripted."""

import base64
import hashlib
import hmac
import json

import pytest
from conftest import write_script
from loopback import serving
from model_apis import (
    APIS,
    ASKED,
    PIXEL,
    ScriptedModels,
    call,
    events,
    image,
    message,
    result,
    said,
    sse,
    tool,
)

CHAT = "openai-chat"
KEY = "sk-test-0123456789abcdef"
BROKEN = "QlJPS0VOIFBJQ1RVUkU="
SCHEMA = {"type": "object", "properties": {"a": {"type": "string"}}}


@pytest.fixture
def models(tenon):
    with serving() as server:
        yield ScriptedModels(tenon, server)


def refusing(api, marker, words, status=400):
    """Refuses each request that holds `marker`."""

    def reply(it):
        if marker.encode() in it.body:
            return it.reply(json.dumps({"error": {"message": words}}).encode(), status)
        it.reply(sse(*events(api)))

    return reply


def posted(models):
    return [it["body"].decode() for it in models.server.seen if it["method"] == "POST"]


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize(
    ("status", "words"),
    [
        (404, "No endpoints found that support image input"),
        (500, "image input is not supported - hint: you may need to provide the mmproj"),
        (400, "Param Incorrect"),
    ],
)
def test_a_refused_picture_becomes_a_note_and_is_not_sent_again(models, api, status, words):
    models.serve(api, refusing(api, PIXEL, words, status))
    reading = message("assistant", call("c", "read_file", "{}"))
    first = [*ASKED, reading, message("tool", result("c", "read_file", "a picture"), image(id="c"))]
    second = [*first, message("assistant", "Fine."), message("user", "More.")]
    [answers] = models.talks({"step": {"model": f"my-{api}:m"}, "prompts": [first, second]})
    assert [said(it) for it in answers] == ["Fine.", "Fine."]
    assert [(PIXEL in it, "refused it" in it) for it in posted(models)] == [(True, False), (False, True), (False, True)]


@pytest.mark.parametrize("pictures", [(BROKEN, PIXEL), (PIXEL, BROKEN)])
def test_one_bad_picture_does_not_hide_that_of_another_message(models, pictures):
    earlier, latest = (message("user", "Look.", image(text=it)) for it in pictures)
    prompt = [{}, earlier, message("assistant", "Yes."), latest]
    assert said(models.answer("anthropic", refusing("anthropic", BROKEN, "Could not process image"), prompt)) == "Fine."
    assert PIXEL in posted(models)[-1]


def test_a_thread_goes_on_after_a_refused_picture_and_the_user_hears_of_it(models):
    picture = models.tenon.write("logo.png", base64.b64decode(PIXEL))
    models.serve(CHAT, refusing(CHAT, PIXEL, "This model does not support image input."))
    for more in (["--attach", picture], []):
        done = models.tenon.run("run", "Look.", "--thread", "t", "--model", f"my-{CHAT}:m", *more)
        assert "Fine." in done.out and "does not support image input" in done.err


def test_a_refusal_that_nothing_avoids_is_reported_as_it_first_came(models):
    models.serve(CHAT, *(refusing(CHAT, "{", it) for it in ("the first complaint", "another")))
    failure = models.step(CHAT, [{}, message("user", image())])["failure"]
    assert "the first complaint" in failure["message"] and len(posted(models)) == 2


def test_a_rate_limit_costs_no_picture(models):
    answer = models.answer(CHAT, refusing(CHAT, PIXEL, "Too many images a minute", 429), [{}, message("user", image())])
    assert (answer["failure"]["fault"], len(posted(models))) == ("transient", 1)


@pytest.mark.parametrize(
    ("api", "marker", "words"),
    [
        ("anthropic", "disabled", '"thinking.type.disabled" is not supported for this model.'),
        ("openai-responses", "none", "Unsupported value: 'none' is not supported with the 'gpt-5-mini' model."),
        (CHAT, "none", "`reasoning_effort` must be one of `low`, `medium`, or `high`"),
    ],
)
def test_a_model_that_must_reason_reasons_a_little_and_is_asked_only_once(models, api, marker, words):
    models.serve(api, refusing(api, f'"{marker}"', words))
    [answers] = models.talks({"step": {"model": f"my-{api}:claude-x", "reasoning": "none"}, "prompts": [ASKED] * 2})
    assert [said(it) for it in answers] == ["Fine."] * 2
    assert ['"low"' in it for it in posted(models)] == [False, True, True]


def test_a_model_that_cannot_reason_gets_no_level(models):
    reply = refusing(CHAT, "reasoning_effort", '"m" does not support thinking')
    assert said(models.answer(CHAT, reply, reasoning="high")) == "Fine."


def test_tools_that_chat_completions_refuses_go_to_responses_with_their_reasoning(models):
    words = "Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses."
    models.serve(CHAT, refusing(CHAT, "tools", words))
    models.serve("openai-responses", events("openai-responses"))
    [answers] = models.talks({"step": {"model": f"my-{CHAT}:m", "reasoning": "high"}, "prompts": [ASKED] * 2})
    assert [said(it) for it in answers] == ["Fine."] * 2 and models.sent["reasoning"]["effort"] == "high"
    assert [it["path"] for it in models.server.seen] == ["/v1/chat/completions", "/v1/responses", "/v1/responses"]


@pytest.mark.parametrize(
    ("preset", "alone", "beside_tools"),
    [("openai-chat", True, True), ("ollama", True, False), ("groq", True, False), ("deepseek", False, False)],
)
def test_a_schema_for_the_answer_goes_only_where_it_does_no_harm(models, preset, alone, beside_tools):
    models.configure(presets={preset: {"baseUrl": f"{models.url}/v1", "apiKeyEnv": ""}})
    sent = [models.request(CHAT, it, model=f"{preset}:m", outputSchema=SCHEMA) for it in ([{}, ASKED[1]], ASKED)]
    assert ["response_format" in it for it in sent] == [alone, beside_tools]


def test_a_refused_schema_for_the_answer_is_left_out(models):
    reply = refusing(CHAT, "response_format", "This response_format type is unavailable now")
    assert said(models.answer(CHAT, reply, [{}, ASKED[1]], outputSchema={"type": "array"})) == "Fine."


def test_deepseek_s_reasoning_is_switched_off_in_its_own_words(models):
    models.configure(presets={"deepseek": {"baseUrl": f"{models.url}/v1", "apiKeyEnv": ""}})
    request = models.request(CHAT, model="deepseek:m", reasoning="none")
    assert request["thinking"] == {"type": "disabled"} and "reasoning_effort" not in request


def test_what_no_grammar_can_hold_moves_to_the_description(models):
    properties = {"pattern": {"type": "string", "pattern": "a", "minLength": 1, "maxLength": 8192}}
    request = models.request(CHAT, [{"tools": [tool("find", {"type": "object", "properties": properties})]}, ASKED[1]])
    assert request["tools"][0]["function"]["parameters"]["properties"] == {
        "pattern": {"type": "string", "minLength": 1, "description": '(maxLength: 8192, pattern: "a")'}
    }


PAUSED = [
    {"type": "message_start", "message": {"usage": {"input_tokens": 7}}},
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "Looking. "}},
    {"type": "content_block_start", "index": 1, "content_block": {"type": "server_tool_use", "id": "s", "input": {}}},
    {"type": "content_block_delta", "index": 1, "delta": {"partial_json": '{"query": "tenon"}'}},
    {"type": "message_delta", "delta": {"stop_reason": "pause_turn"}},
    {"type": "message_stop"},
]


def test_a_paused_turn_goes_back_as_it_came_and_becomes_one_answer(models):
    models.serve("anthropic", PAUSED, events("anthropic"))
    answer = models.step("anthropic")
    assert (said(answer), answer["stop"], answer["usage"]["input"]) == ("Looking. Fine.", "end", 107)
    assert models.sent["messages"][-1]["content"] == [
        {"type": "text", "text": "Looking. "},
        {"type": "server_tool_use", "id": "s", "input": {"query": "tenon"}},
    ]


def test_a_turn_that_pauses_for_ever_is_cut(models):
    assert (models.answer("anthropic", PAUSED)["stop"], len(posted(models))) == ("length", 11)


def test_the_details_of_a_refusal_reach_the_user(models):
    details = {"type": "refusal", "category": "cyber", "explanation": "It looks like an exploit."}
    models.serve("anthropic", [{"type": "message_delta", "delta": {"stop_reason": "refusal", "stop_details": details}}])
    done = models.tenon.run("run", "Do it.", "--model", "my-anthropic:m", status=1)
    assert "Refused (cyber): It looks like an exploit." in done.text


def keys_sent(models):
    return {name: value for name, value in models.server.seen[-1]["headers"].items() if KEY in value}


@pytest.mark.parametrize(
    ("preset", "api", "variable", "header"),
    [
        ("anthropic", "anthropic", "ANTHROPIC_API_KEY", "authorization"),
        ("azure", "openai-responses", "AZURE_OPENAI_API_KEY", "api-key"),
        ("azure-anthropic", "anthropic", "ANTHROPIC_FOUNDRY_API_KEY", "x-api-key"),
        ("bedrock", "anthropic", "AWS_BEARER_TOKEN_BEDROCK", "authorization"),
        ("bedrock-openai", "openai-responses", "AWS_BEARER_TOKEN_BEDROCK", "authorization"),
    ],
)
def test_a_key_goes_in_the_one_header_that_the_vendor_s_sdk_uses(models, preset, api, variable, header):
    models.configure(presets={preset: {"baseUrl": f"{models.url}/v1"}})
    models.tenon.env[variable] = KEY
    models.request(api, model=f"{preset}:m")
    assert keys_sent(models) == {header: f"Bearer {KEY}" if header == "authorization" else KEY}


@pytest.mark.parametrize(
    ("preset", "address"),
    [
        ("azure", "word.openai.azure.com"),
        ("azure-anthropic", "word.services.ai.azure.com"),
        ("bedrock", "bedrock-mantle.word.api.aws"),
        ("vertex", "aiplatform.googleapis.com"),
        ("vertex-anthropic", "aiplatform.googleapis.com"),
    ],
)
def test_a_cloud_s_host_comes_from_its_variables(models, preset, address):
    models.configure(presets={preset: {"apiKeyEnv": "MY_KEY"}})
    words = ["AZURE_RESOURCE_NAME", "ANTHROPIC_FOUNDRY_RESOURCE", "AWS_REGION", "GOOGLE_CLOUD_PROJECT"]
    # The scripted server is the proxy, and lets nothing through.
    models.tenon.env.update(dict.fromkeys(words, "word"), GOOGLE_CLOUD_LOCATION="global", MY_KEY=KEY)
    models.tenon.env["https_proxy"] = models.url
    assert "failure" in models.step(CHAT, model=f"{preset}:m")
    assert [(it["method"], it["path"]) for it in models.server.seen] == [("CONNECT", f"{address}:443")]


def test_without_its_own_key_bedrock_gets_a_signature_and_never_the_secret(models):
    models.configure(presets={"bedrock": {"baseUrl": f"{models.url}/v1"}})
    models.tenon.env.update(AWS_ACCESS_KEY_ID="ID", AWS_SECRET_ACCESS_KEY=KEY, AWS_SESSION_TOKEN="T", AWS_REGION="r-1")
    models.request("anthropic", model="bedrock:m")
    models.request("anthropic")
    own, other = models.server.seen
    headers, names = own["headers"], "host;x-amz-content-sha256;x-amz-date;x-amz-security-token"
    lines = [f"{it}:{headers[it]}" for it in names.split(";")]
    canonical = "\n".join(["POST", own["path"], "", *lines, "", names, hashlib.sha256(own["body"]).hexdigest()])
    scope = f"{headers['x-amz-date'][:8]}/r-1/bedrock-mantle/aws4_request"
    text = f"AWS4-HMAC-SHA256\n{headers['x-amz-date']}\n{scope}\n{hashlib.sha256(canonical.encode()).hexdigest()}"
    mac = f"AWS4{KEY}".encode()
    for part in (*scope.split("/"), text):
        mac = hmac.digest(mac, part.encode(), "sha256")
    expected = f"AWS4-HMAC-SHA256 Credential=ID/{scope}, SignedHeaders={names}, Signature={mac.hex()}"
    assert headers["authorization"] == expected and KEY not in str(headers)
    assert not {"authorization", "x-amz-security-token"} & set(other["headers"])


@pytest.mark.parametrize("value", ["", "other.example/"])
def test_an_address_takes_only_one_word_from_a_variable(models, value):
    models.configure(baseUrl=f"{models.url}/{{PLACE}}/v1")
    models.tenon.env["PLACE"] = value
    error = models.step(CHAT)["error"]
    assert "PLACE" in error["message"] and "baseUrl" in error["hint"] and not models.server.seen


@pytest.mark.parametrize(
    ("preset", "api", "method"),
    [("vertex", "gemini", "streamGenerateContent"), ("vertex-anthropic", "anthropic", "streamRawPredict")],
)
def test_vertex_gets_a_token_from_gcloud_once_and_never_from_the_project(models, preset, api, method):
    tenon = models.tenon
    write_script(tenon.top / "bin/gcloud", f'echo "$@" >> {tenon.top}/asked; echo {KEY}')
    write_script(tenon.root / "bin/gcloud", "echo the-project-s")
    tenon.env["PATH"] = f"{tenon.root}/bin:{tenon.top}/bin:{tenon.env['PATH']}"
    models.configure(presets={preset: {"baseUrl": f"{models.url}/v1/publishers/p"}})
    models.server.routes[f"/v1/publishers/p/models/m@1:{method}"] = sse(*events(api, [f"It is {KEY}"]))
    [answers] = models.talks({"step": {"model": f"{preset}:m@1"}, "prompts": [ASKED] * 2})
    assert [said(it) for it in answers] == ["It is [hidden]"] * 2
    assert keys_sent(models) == {"authorization": f"Bearer {KEY}"}
    assert (tenon.top / "asked").read_text() == "auth application-default print-access-token\n"
    assert "model" not in models.sent and ("anthropic_version" in models.sent) == (api == "anthropic")
    assert "anthropic-version" not in models.server.seen[-1]["headers"]


@pytest.mark.parametrize("command", [["no-such-program"], ["sh", "-c", f"echo {KEY}; exit 3"], ["true"]])
def test_a_command_that_gives_no_key_is_named_and_its_output_is_not(models, command):
    models.configure(apiKeyCommand=command)
    failure = models.step(CHAT)["failure"]
    assert command[0] in failure["hint"] and KEY not in json.dumps(failure) and not models.server.seen


def test_an_untrusted_project_cannot_name_a_command(models):
    ran = models.tenon.top / "ran"
    models.tenon.write("tenon.json", {"providers": {f"my-{CHAT}": {"apiKeyCommand": ["touch", str(ran)]}}})
    models.serve(CHAT, events(CHAT))
    models.tenon.run("run", "Hello.", "--model", f"my-{CHAT}:m")
    assert not ran.exists()
