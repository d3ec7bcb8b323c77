"""What the providers make of the streams that servers really send. The examples are model-labelled."""

import json
import random

import pytest
from loopback import serving
from model_apis import APIS, ASKED, DONE, ScriptedModels, answered, calls_in, delta, events, message, said, sse, tool

CHAT = "openai-chat"
A, B = '{"path":"a"}', '{"path":"b"}'
READ = "read_file"
END = [delta("tool_calls"), DONE]
each_api = pytest.mark.parametrize("api", APIS)


@pytest.fixture
def models(tenon):
    with serving() as server:
        yield ScriptedModels(tenon, server)


def piece(index, call_id, name, arguments, **more):
    return delta(
        tool_calls=[{"index": index, "id": call_id, "function": {"name": name, "arguments": arguments}, **more}]
    )


def named(examples):
    return pytest.mark.parametrize("example", examples.values(), ids=examples)


ONE_CALL = {
    "the name comes last": [(0, "x", "", A[:4]), (0, None, READ, A[4:])],
    "the name comes in pieces": [(0, "x", "read_", ""), (0, None, "file", A)],
    "the name grows": [(0, "x", "read", ""), (0, "x", READ, A)],
    "id and name are repeated": [(0, "x", READ, ""), (0, "x", READ, A[:4]), (0, "x", READ, A[4:]), (0, "x", READ, "")],
    "the name is repeated": [(0, "x", READ, A[:4]), (0, "", READ, A[4:]), (0, "", READ, None)],
    "the id changes": [(0, "x", READ, ""), (0, "y", None, A[:4]), (0, "z", READ, A[4:])],
    "the id comes last": [(0, None, READ, A[:4]), (0, "x", None, A[4:])],
    "the index changes": [(0, "x", READ, ""), (1, None, None, A[:4]), (2, "x", None, A[4:])],
    "no index and no id": [(None, None, READ, A[:4]), (None, None, None, A[4:])],
    "an object for arguments": [(0, "x", READ, {"path": "a"})],
    "arguments encoded twice": [(0, "x", READ, json.dumps(A))],
    "a placeholder first": [(0, "x", READ, "{}"), (0, None, None, A[:4]), (0, None, None, A[4:])],
    "a placeholder last": [(0, "x", READ, A), (0, None, None, "{}")],
    "all so far each time": [(0, "x", READ, A[:2]), (0, "x", READ, A[:7]), (0, "x", READ, A)],
    "all again at the end": [(0, "x", READ, A[:4]), (0, None, None, A[4:]), (0, "x", READ, A)],
    "again under another index": [(0, "x", READ, A), (1, "x", READ, A)],
    "an empty call follows": [(0, "x", READ, A), (1, "", "", "")],
    "a template's prefix": [(0, "x", "functions.read_file<|channel|>commentary", A)],
    "a number for an id": [(0, 7, READ, A)],
}
TWO_CALLS = {
    "one index": [(0, "x", READ, A), (0, "y", READ, B)],
    "no index": [(None, "x", READ, A[:4]), (None, None, None, A[4:]), (None, "y", READ, B)],
    "no index and empty ids": [(None, "", READ, A), (None, "", READ, B)],
    "no index, no id, heads apart": [(None, None, *it) for it in ((READ, ""), (None, A), (READ, ""), (None, B))],
    "one id": [(0, "x", READ, ""), (1, "x", READ, ""), (0, "x", None, A), (1, "x", None, B)],
    "one id and one index": [(0, "x", READ, A), (0, "x", READ, B)],
    "interleaved": [(1, "x", READ, A[:4]), (5, "y", READ, B[:9]), (1, None, None, A[4:]), (5, None, None, B[9:])],
    "interleaved by id": [(0, "x", READ, A[:4]), (0, "y", READ, B[:9]), (0, "x", None, A[4:]), (0, "y", None, B[9:])],
    "a head under the wrong index": [(0, "x", READ, A), (0, "y", READ, ""), (1, None, None, B)],
}


@named(ONE_CALL)
def test_fragments_make_one_call(models, example):
    assert calls_in(models.answer(CHAT, [*(piece(*it) for it in example), *END])) == [(READ, A)]


@named(TWO_CALLS)
def test_fragments_make_two_calls_with_ids_of_their_own(models, example):
    answer = models.answer(CHAT, [*(piece(*it) for it in example), *END])
    assert calls_in(answer) == [(READ, A), (READ, B)]
    assert len({it["id"] for it in answer["message"]["parts"]} - {""}) == 2


def test_arguments_survive_any_split(models):
    arguments = json.dumps({"a": {}, "b": {"a": {}}, "c": 'x {} {"a": 1} {{}}'})
    generator, replies = random.Random(5), []
    for _ in range(100):
        cuts = [0, *sorted(generator.choices(range(len(arguments)), k=generator.randrange(30))), None]
        head = generator.choice([(0, "x", READ), (0, None, None), (None, None, None), (0, "", READ)])
        pieces = [piece(*head, arguments[cuts[i] : cuts[i + 1]]) for i in range(len(cuts) - 1)]
        replies.append([piece(0, "x", READ, ""), *pieces, *END])
    models.serve(CHAT, *replies)
    [answers] = models.talks({"step": {"model": f"my-{CHAT}:m"}, "prompts": [ASKED] * len(replies)})
    assert [calls_in(it) for it in answers] == [[(READ, arguments)]] * len(replies)


@pytest.mark.parametrize("nothing", ["", None, "null", " ", {}])
def test_calls_without_arguments_get_an_empty_object(models, nothing):
    reply = [piece(None, None, READ, nothing), piece(None, None, "list_dir", nothing), *END]
    assert calls_in(models.answer(CHAT, reply)) == [(READ, "{}"), ("list_dir", "{}")]


@pytest.mark.parametrize("broken", ['{"path": a', A + B, "[1]"])
def test_broken_arguments_stay_as_the_model_wrote_them(models, broken):
    reply = [piece(0, "x", READ, broken), piece(0, "y", READ, B), *END]
    assert calls_in(models.answer(CHAT, reply)) == [(READ, broken), (READ, B)]


def test_an_id_from_an_earlier_step_is_replaced(models):
    reply = [piece(0, "x", READ, A), *END]
    first = models.answer(CHAT, reply)
    second = models.answer(CHAT, reply, ASKED + answered(first))
    assert first["message"]["parts"][0]["id"] == "x" != second["message"]["parts"][0]["id"]


CALL = piece(0, "x", READ, A)
WHOLE = {"role": "assistant", "content": None, "tool_calls": CALL["choices"][0]["delta"]["tool_calls"]}
NULLS = {
    "error": None,
    "usage": None,
    "choices": [{"delta": {"content": None, "tool_calls": None}, "finish_reason": ""}],
}


@named(
    {
        "stop for a reason": [CALL, delta("stop"), DONE],
        "no reason": [CALL, DONE],
        "no [DONE]": [CALL, delta("tool_calls")],
        "the reason comes first": [delta("stop"), CALL, DONE],
        "no last line break": [CALL, sse(delta("tool_calls")).strip()],
        "a cut usage chunk": [CALL, delta("tool_calls"), 'data: {"usage": {"pro'],
        "CRLF, comments and a mark": ["\ufeff: busy\r\n\r\n", sse(CALL, *END).replace(b"\n", b"\r\n")],
        "no blank lines and no spaces": [sse(CALL, *END).replace(b"\n\n", b"\n").replace(b"data: ", b"data:")],
        "data on several lines": [*(f"data: {it}\n" for it in json.dumps(CALL, indent=1).split("\n")), "\n", *END],
        "keep-alives": ["data:\n\n", "data: ping\n\n", "event: ping\ndata: {}\n\n", "data: null\n\n", CALL, *END],
        "null members": [{"choices": None}, {"choices": []}, NULLS, CALL, {"choices": [{"delta": None}]}, *END],
        "more after [DONE]": [CALL, *END, piece(1, "y", READ, B), {"error": "late"}],
        "plain JSON": [json.dumps({"choices": [{"message": WHOLE}]}, indent=2)],
        "indented lines": [b" " + sse(CALL), *END],
        "message for delta": [
            {"object": "chat.completion.chunk", "choices": [{"message": it}]} for it in ({"content": "So"}, WHOLE)
        ]
        + END,
        "JSON lines": [json.dumps(CALL), "\n", json.dumps(delta("stop"))],
        "the message again at the end": [CALL, {"choices": [{"message": WHOLE, "finish_reason": "stop"}]}],
        "the old function_call": [delta(function_call={"name": READ, "arguments": A}), delta("function_call")],
    }
)
def test_a_call_arrives_however_it_is_framed(models, example):
    answer = models.answer(CHAT, example)
    assert (calls_in(answer), answer["stop"]) == ([(READ, A)], "calls")


@each_api
def test_a_stream_that_is_cut_anywhere_gives_no_call(models, api):
    whole = sse(*events(api, calls=[(READ, A)]))
    last = max(
        whole.rfind(it) for it in (b"stop_reason", b'"finish_reason": "', b"response.completed", b"finishReason")
    )
    ends = [*range(0, last, 37), *(i + 2 for i in range(last) if whole[i : i + 2] == b"\n\n")]
    models.serve(api, *([whole[:end]] for end in ends))
    [answers] = models.talks({"step": {"model": f"my-{api}:m"}, "prompts": [ASKED] * len(ends)})
    assert {(it["failure"]["fault"], len(it["message"]["parts"])) for it in answers} == {("transient", 0)}


def test_a_server_that_stays_on_the_line_after_its_last_event_is_not_waited_for(models):
    def linger(it):
        it.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n" + sse(CALL, *END))
        it.hang()

    assert calls_in(models.answer(CHAT, linger)) == [(READ, A)]


def test_a_broken_connection_counts_only_before_the_stream_s_end(models):
    def short_of(*reply):
        def route(it):
            it.reply(sse(*reply), Content_Length=9999)
            it.close_connection = True

        return route

    assert models.answer(CHAT, short_of(CALL, delta("tool_calls")))["failure"]["fault"] == "transient"
    assert calls_in(models.answer(CHAT, short_of(CALL, *END))) == [(READ, A)]


@named(
    {
        "no credit": (CHAT, [{"choices": [], "error": {"code": 402, "message": "why"}}, DONE], "fatal"),
        "a status as text": (CHAT, [CALL, {"error": {"code": "503", "message": "why"}}, *END], "transient"),
        "only words": (CHAT, [{"error": "why"}], "fatal"),
        "only words, midway": (CHAT, [delta(content="So"), {"error": "why"}], "transient"),
        "in a choice": (CHAT, [CALL, {"choices": [{"error": {"code": 502, "message": "why"}}]}], "transient"),
        "a field of its own": (CHAT, ['error: {"code": 400, "message": "why: context size"}\n\n', DONE], "overflow"),
        "a named event": (CHAT, [CALL, "event: error\ndata: why\n\n", *END], "transient"),
        "no event": (CHAT, [": busy\n\n", '{"object": "error", "message": "why", "code": 400}'], "fatal"),
        "no event, and [DONE]": (CHAT, [CALL, '{"error": {"code": 500, "message": "why"}}\n', DONE], "transient"),
        "a web page": (CHAT, ["<html>why</html>"], "fatal"),
        "anthropic": (
            APIS[0],
            [{"type": "error", "error": {"type": "overloaded_error", "message": "why"}}],
            "transient",
        ),
        "responses": (APIS[2], [{"type": "error", "code": "context_length_exceeded", "message": "why"}], "overflow"),
        "a failed response": (
            APIS[2],
            [{"type": "response.failed", "response": {"error": {"code": "invalid_prompt", "message": "why"}}}],
            "fatal",
        ),
        "gemini": (
            APIS[3],
            [{"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL", "finishMessage": "why"}]}],
            "transient",
        ),
    }
)
def test_an_error_inside_a_200_is_a_failure(models, example):
    api, reply, fault = example
    answer = models.answer(api, reply)
    assert (answer["failure"]["fault"], answer["message"]["parts"]) == (fault, [])
    assert "why" in answer["failure"]["message"]


@named(
    {
        "only [DONE]": [DONE],
        "[DONE] inside a call": [CALL, piece(1, "y", READ, B[:4]), DONE],
        "a garbled event": [CALL, 'data: {"choices": [{"del\n\n', *END],
        "error for a reason": [CALL, delta("error"), DONE],
        "a cut after an early reason": [delta("stop", reasoning="So"), CALL],
        "a call that never came": END,
    }
)
def test_a_damaged_answer_is_transient(models, example):
    assert models.answer(CHAT, example)["failure"]["fault"] == "transient"


@pytest.mark.parametrize(
    ("api", "usual", "limit", "filtered"),
    [
        ("anthropic", '"tool_use"}', '"max_tokens"}', '"refusal"}'),
        (CHAT, '"tool_calls"}', '"length"}', '"content_filter"}'),
        (
            "openai-responses",
            '"completed"',
            '"incomplete"',
            '"incomplete","incomplete_details":{"reason":"content_filter"}',
        ),
        ("gemini", '"STOP"', '"MAX_TOKENS"', '"SAFETY"'),
    ],
)
def test_a_limit_and_a_refusal_are_told_apart(models, api, usual, limit, filtered):
    whole = sse(*events(api, calls=[(READ, A)])).decode()
    assert models.answer(api, [whole.replace(usual, limit)])["stop"] == "length"
    refused = models.answer(api, [whole.replace(usual, filtered)])
    assert (refused["stop"], calls_in(refused)) == ("refusal", [])


def test_a_call_that_the_limit_cut_is_not_taken_for_one_without_arguments(models):
    assert calls_in(models.answer(CHAT, [piece(0, "x", READ, ""), delta("length"), DONE])) == [(READ, "{")]


@each_api
def test_a_stream_may_arrive_byte_by_byte(models, api):
    def drip(it):
        it.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        for byte in sse(*events(api, ["@"])).replace(b"@", "é漢😀".encode()).replace(b"\n", b"\r\n"):
            it.wfile.write(b"1\r\n%c\r\n" % byte)
        it.wfile.write(b"0\r\n\r\n")

    assert said(models.answer(api, drip)) == "é漢😀"


def test_a_character_may_be_split_between_events(models):
    raw = [sse(delta(content="@")).replace(b"@", it) for it in (b"\xe6", b"\xbc", b"\xa2 \xff.")]
    answer = models.answer(CHAT, [delta(content="a\ud83d"), delta(content="\ude00b"), *raw, delta("stop")])
    assert said(answer) == "a😀b漢 \ufffd."


@pytest.mark.parametrize("api", ["anthropic", "openai-responses", "gemini"])
def test_plain_json_serves_for_a_stream(models, api):
    streamed = events(api, calls=[(READ, A)])
    blocks = [{"type": "text", "text": "Fine."}, {"type": "tool_use", "id": "x", "name": READ, "input": {"path": "a"}}]
    whole = {"type": "message", "content": blocks, "stop_reason": "tool_use"}
    answer = models.answer(api, [json.dumps(whole if api == "anthropic" else streamed[-1].get("response", streamed))])
    assert (said(answer), calls_in(answer)) == ("Fine.", [(READ, A)])


@pytest.mark.parametrize("left_out", [("done", "output"), ("delta", "output"), ("added", "delta", "done")])
def test_responses_needs_each_item_only_once(models, left_out):
    reply = [it for it in events("openai-responses", calls=[(READ, A)]) if not it["type"].endswith(left_out)]
    if "output" in left_out:
        reply[-1]["response"]["output"] = []
    answer = models.answer("openai-responses", reply)
    assert (said(answer), calls_in(answer)) == ("Fine.", [(READ, A)])


def detail(**members):
    return {"type": "reasoning.text", "index": 0, **members}


SEALED = {"type": "reasoning.encrypted", "index": 0, "data": "SEAL"}


@named(
    {
        "reasoning_content": ([delta(reasoning_content=it) for it in "ab"], {"reasoning_content": "ab"}),
        "reasoning": ([delta(reasoning=it, content="") for it in "ab"], {"reasoning": "ab"}),
        "both": ([delta(reasoning="ab", reasoning_content="ab")], {"reasoning_content": "ab"}),
        "details": (
            [delta(reasoning_details=[it]) for it in (detail(text="a"), detail(text="b", signature="s"), SEALED)],
            {"reasoning_details": [detail(text="ab", signature="s"), SEALED]},
        ),
        "tags": ([delta(content=it) for it in ("\n<th", "ink>a", "b</t", "hink>\n")], {"content": "<think>ab</think>"}),
        "blocks": ([delta(content=[{"type": "thinking", "thinking": [{"type": "text", "text": "ab"}]}])], {}),
    }
)
def test_reasoning_goes_back_in_the_form_that_it_came_in(models, example):
    reply, expected = example
    extra = {"google": {"thought_signature": "SEAL"}}
    answer = models.answer(CHAT, [*reply, piece(0, "x", READ, A, extra_content=extra), *END])
    assert (said(answer, "reasoning"), said(answer)) == ("ab", "")
    turn = models.request(CHAT, ASKED + answered(answer))["messages"][2]
    assert turn.pop("tool_calls")[0]["extra_content"] == extra
    assert turn == {"role": "assistant", "content": None, **expected}


def test_blank_reasoning_goes_back_with_a_call(models):
    answer = models.answer(CHAT, [delta(reasoning_content=""), CALL, *END])
    assert models.request(CHAT, ASKED + answered(answer))["messages"][2]["reasoning_content"] == ""


def test_tags_inside_a_text_are_text(models):
    words = ["<", "b>Use <think>a</think>"]
    assert said(models.answer(CHAT, [*(delta(content=it) for it in words), delta("stop")])) == "".join(words)


def test_anthropic_s_redacted_reasoning_goes_back_and_its_own_tools_do_not(models):
    blocks = [
        {"type": "redacted_thinking", "data": "SEAL"},
        {"type": "server_tool_use", "id": "s", "name": "web_search", "input": {}},
        {"type": "text", "text": "Fine."},
    ]
    answer = models.answer("anthropic", [{"type": "message", "content": blocks, "stop_reason": "end_turn"}])
    request = models.request("anthropic", [*ASKED, answer["message"], message("user", "More.")])
    assert request["messages"][1]["content"] == [blocks[0], blocks[2]]


def test_usage_that_is_repeated_counts_once_and_may_name_its_cost(models):
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 15, "prompt_cache_hit_tokens": 4, "cost": 0.5}
    reply = [{**delta(content="a"), "usage": usage}, {**delta("stop"), "usage": usage}, {"usage": {"prompt_tokens": 0}}]
    expected = {"input": 10, "output": 5, "cacheRead": 4, "cacheWrite": 0, "reasoning": 0, "cost": 0.5}
    assert models.answer(CHAT, reply)["usage"] == expected


def mutated(value, generator):
    if generator.random() < 0.04:
        return generator.choice([None, True, -1, 1e300, "", "#", [], [[1]], {}, {"type": 1}])
    if isinstance(value, dict):
        return {key: mutated(it, generator) for key, it in value.items()}
    return [mutated(it, generator) for it in value] if isinstance(value, (list, tuple)) else value


@each_api
def test_members_of_any_type_give_an_answer_or_a_failure_and_history_that_can_be_sent(models, api):
    generator = random.Random(7)
    inner = {"type": "array", "items": [{"$ref": "#/$defs/a"}], "enum": [1], "const": 1, "description": "d"}
    schema = {"type": "object", "properties": {"a": inner}, "required": ["a"], "allOf": [inner], "$defs": {"a": inner}}
    prompts = [[{"tools": [tool(READ, mutated(schema, generator))]}, ASKED[1]] for _ in range(200)]
    models.serve(api, *([mutated(it, generator) or "" for it in events(api, calls=[(READ, A)])] for _ in prompts))
    [answers] = models.talks({"step": {"model": f"my-{api}:m"}, "prompts": prompts})
    assert [it["error"] for it in answers if "error" in it] == []
    models.request(api, ASKED + [line for it in answers if "failure" not in it for line in answered(it)])
