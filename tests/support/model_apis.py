"""Prompts for the models module, and answers as each API's server streams them."""

import json
import re

from loopback import without_proxies

APIS = ["anthropic", "openai-chat", "openai-responses", "gemini"]
PATHS = {
    "anthropic": "/v1/messages",
    "openai-chat": "/v1/chat/completions",
    "openai-responses": "/v1/responses",
    "gemini": "/v1/models/m:streamGenerateContent",
}
TURNS = {"anthropic": "messages", "openai-chat": "messages", "openai-responses": "input", "gemini": "contents"}
DONE = "data: [DONE]\n\n"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="


def tool(name, schema=None):
    plain = {"type": "object", "properties": {"path": {"type": "string"}}}
    return {"name": name, "description": f"Does {name}", "inputSchema": plain if schema is None else schema}


def text(words):
    return {"type": "text", "text": words}


def call(call_id, name, arguments):
    return {"type": "call", "id": call_id, "name": name, "text": arguments}


def result(call_id, name, words, **more):
    return {"type": "result", "id": call_id, "name": name, "text": words, **more}


def image(**more):
    return {"type": "image", "mediaType": "image/png", "text": PIXEL, **more}


def message(role, *parts, **more):
    return {"role": role, "parts": [text(it) if isinstance(it, str) else it for it in parts], **more}


PREAMBLE = {"system": "Be brief.", "tools": [tool("read_file"), tool("list_dir")]}
ASKED = [PREAMBLE, message("user", "Read the files.")]

# What other models, broken arguments and steering leave in a journal.
ROUGH_HISTORY = [
    message("assistant", "A summary came first."),
    message("user", "", "Look at this.", image()),
    message("user", "And at that."),
    message(
        "assistant",
        {"type": "reasoning", "text": "foreign-thought", "native": {"signature": "foreign-signature"}},
        " ",
        call("functions.read_file:0", "read_file", '{"path": broken'),
        call("functions.read_file:0", "gone.tool", ""),
        model="other:model",
    ),
    message(
        "tool",
        result("functions.read_file:0", "read_file", "not JSON", error=True),
        result("functions.read_file:0", "gone.tool", ""),
        image(id="functions.read_file:0"),
    ),
    message("user", "Go on."),
    message("assistant", "", model="other:model"),
    message("user", "Please."),
]


def sse(*events):
    """Text and bytes go as they are."""
    lines = (it if isinstance(it, (str, bytes)) else f"data: {json.dumps(it)}\n\n" for it in events)
    return b"".join(it if isinstance(it, bytes) else it.encode() for it in lines)


def delta(finish=None, **members):
    return {"choices": [{"index": 0, "delta": members, "finish_reason": finish}]}


def anthropic_events(words, calls):
    def block(index, start, *deltas):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield from ({"type": "content_block_delta", "index": index, "delta": it} for it in deltas)
        yield {"type": "content_block_stop", "index": index}

    usage = {"input_tokens": 30, "cache_read_input_tokens": 70, "output_tokens": 1}
    yield {"type": "message_start", "message": {"content": [], "usage": usage}}
    yield {"type": "ping"}
    thought = {"type": "thinking_delta", "thinking": "Hmm."}
    yield from block(0, {"type": "thinking", "thinking": ""}, thought, {"type": "signature_delta", "signature": "SEAL"})
    yield from block(1, {"type": "text", "text": ""}, *({"type": "text_delta", "text": it} for it in words))
    for i, (name, arguments) in enumerate(calls):
        pieces = ({"type": "input_json_delta", "partial_json": it} for it in (arguments[:3], arguments[3:]))
        yield from block(2 + i, {"type": "tool_use", "id": f"id{i}", "name": name, "input": {}}, *pieces)
    usage = {"output_tokens": 20, "output_tokens_details": {"thinking_tokens": 5}}
    yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if calls else "end_turn"}, "usage": usage}
    yield {"type": "message_stop"}


def chat_events(words, calls):
    yield delta(role="assistant", reasoning="Hmm.", reasoning_details=[{"type": "reasoning.text", "text": "Hmm."}])
    yield delta(reasoning_details=[{"type": "reasoning.text", "signature": "SEAL"}])
    yield from (delta(content=it) for it in words)
    for i, (name, arguments) in enumerate(calls):
        yield delta(tool_calls=[{"index": i, "id": f"id{i}", "function": {"name": name, "arguments": arguments[:3]}}])
        yield delta(tool_calls=[{"index": i, "function": {"arguments": arguments[3:]}}])
    yield delta("tool_calls" if calls else "stop")
    details = {"prompt_tokens_details": {"cached_tokens": 70}, "completion_tokens_details": {"reasoning_tokens": 5}}
    yield {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 20, **details}}
    yield DONE


def responses_events(words, calls):
    summary = [{"type": "summary_text", "text": "Hmm."}]
    content = [{"type": "output_text", "text": "".join(words)}]
    items = [
        ({"type": "reasoning", "id": "rs", "summary": summary, "encrypted_content": "SEAL"}, ["Hmm."]),
        ({"type": "message", "id": "msg", "role": "assistant", "phase": "commentary", "content": content}, words),
        *(
            ({"type": "function_call", "id": f"fc{i}", "call_id": f"id{i}", "name": name, "arguments": it}, [it])
            for i, (name, it) in enumerate(calls)
        ),
    ]
    kinds = {
        "reasoning": "reasoning_summary_text",
        "message": "output_text",
        "function_call": "function_call_arguments",
    }
    for i, (item, pieces) in enumerate(items):
        head = {key: value for key, value in item.items() if key in ("type", "id", "call_id", "name")}
        yield {"type": "response.output_item.added", "output_index": i, "item": head}
        yield from ({"type": f"response.{kinds[item['type']]}.delta", "output_index": i, "delta": it} for it in pieces)
        yield {"type": "response.output_item.done", "output_index": i, "item": item}
    details = {"input_tokens_details": {"cached_tokens": 70}, "output_tokens_details": {"reasoning_tokens": 5}}
    usage = {"input_tokens": 100, "output_tokens": 20, **details}
    response = {"status": "completed", "error": None, "output": [item for item, _ in items], "usage": usage}
    yield {"type": "response.completed", "response": response}


def gemini_events(words, calls):
    def event(*parts, **more):
        return {"candidates": [{"content": {"role": "model", "parts": parts}, **more}]}

    yield event({"text": "Hmm.", "thought": True})
    yield from (event({"text": it}) for it in words)
    parts = [{"functionCall": {"name": name, "args": json.loads(it)}} for name, it in calls] or [{"text": ""}]
    yield event({**parts[0], "thoughtSignature": "SEAL"}, *parts[1:])
    usage = {
        "promptTokenCount": 100,
        "cachedContentTokenCount": 70,
        "candidatesTokenCount": 15,
        "thoughtsTokenCount": 5,
    }
    yield {**event(finishReason="STOP"), "usageMetadata": usage}


def events(api, words=("Fine.",), calls=()):
    """Reasoning that is signed SEAL, `words` in pieces, and `calls` as pairs of a name and arguments."""
    writers = dict(zip(APIS, (anthropic_events, chat_events, responses_events, gemini_events), strict=True))
    return list(writers[api](words, calls))


class Models:
    """Each API as a provider of its own name's, with the prefix `my-`, at `url`."""

    def __init__(self, tenon, url):
        self.tenon, self.url = without_proxies(tenon), url
        tenon.env = {name: value for name, value in tenon.env.items() if not re.search("^AWS_|_API_KEY$", name)}
        tenon.fixture("model_driver")
        self.configure()

    def configure(self, retries=0, presets=None, **more):
        mine = {f"my-{api}": {"api": api, "baseUrl": f"{self.url}/v1", **more} for api in APIS}
        self.tenon.settings({"models": {"retries": retries}, "providers": {**mine, **(presets or {})}})

    def talks(self, *talks):
        return self.tenon.json("talks", "--input", "-", stdin=json.dumps({"talks": talks}))

    def step(self, api, prompt=ASKED, **step):
        return self.talks({"step": {"model": f"my-{api}:m", **step}, "prompts": [prompt]})[0][0]

    def vectors(self, model, texts, status=0, **more):
        wanted = json.dumps({"model": model, "texts": texts, **more})
        return self.tenon.json("vectors", "--input", "-", stdin=wanted, status=status)


class ScriptedModels(Models):
    def __init__(self, tenon, server):
        super().__init__(tenon, server.url)
        self.server = server

    def serve(self, api, *replies):
        """A reply is a list of events or a function of the Exchange. The last one is repeated."""
        left = list(replies)

        def route(it):
            reply = left.pop(0) if len(left) > 1 else left[0]
            reply(it) if callable(reply) else it.reply(sse(*reply), Content_Type="text/event-stream")

        self.server.routes[PATHS[api]] = route

    def answer(self, api, reply, prompt=ASKED, **step):
        self.serve(api, reply)
        return self.step(api, prompt, **step)

    def request(self, api, prompt=ASKED, **step):
        answer = self.answer(api, events(api), prompt, **step)
        assert answer.get("failure", answer.get("error")) is None
        return self.sent

    @property
    def sent(self):
        return json.loads([it for it in self.server.seen if it["method"] == "POST"][-1]["body"])


def calls_in(answer):
    assert "failure" not in answer, answer["failure"]
    return [(it["name"], it["text"]) for it in answer["message"]["parts"] if it["type"] == "call"]


def said(answer, kind="text"):
    """The answer's text or reasoning, which its deltas must add up to."""
    assert "failure" not in answer, answer["failure"]
    whole = "".join(it["text"] for it in answer["message"]["parts"] if it["type"] == kind)
    assert "".join(it["text"] for it in answer["events"] if it["type"] == f"{kind}Delta") == whole
    return whole


def answered(answer, *more):
    """The answer, and a result for each of its calls."""
    calls = [it for it in answer["message"]["parts"] if it["type"] == "call"]
    results = [result(it["id"], it["name"], f"result {i}") for i, it in enumerate(calls)]
    return [answer["message"], message("tool", *results, *more)]
