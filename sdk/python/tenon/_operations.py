"""The requests behind the methods that Call and AsyncCall share."""

from __future__ import annotations

from ._request import Request, operation
from ._results import Error, Reply
from ._values import camel_keys, convert

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

MOST_INPUT_BYTES = 64 << 20
PIECE_BYTES = 256 << 10

kept: dict[int, tuple[object, Callable[[bool], object] | None]] = {}
"""What handles stand for, by the numbers that the host has for them."""


def output(stream: str, text: str | bytes) -> Request[None]:
    return operation("emit", {"type": stream}, text.encode(errors="replace") if isinstance(text, str) else text)


def read(size: int) -> Request[bytes]:
    return operation("read", size=size).then(lambda reply: reply.data)


def read_all(limit: int) -> Request[bytes]:
    whole = bytearray()

    def add(reply: Reply) -> Any:
        whole.extend(reply.data)
        if len(whole) > limit:
            raise Error("validation", f"the input is over {limit} bytes", "Send less.")
        return read(PIECE_BYTES).then(add) if reply.data else bytes(whole)

    return read(PIECE_BYTES).then(add)


def approve(reason: str, details: dict[str, Any]) -> Request[None]:
    return Request("service", "host.approve", camel_keys({"reason": reason, "details": camel_keys(details) or None}))


def _ask(method: str, params: dict[str, Any]) -> Request[Any]:
    return Request("service", "host.ask", {"type": "input", "needs": {"input": {"method": method, "params": params}}})


def elicit(message: str, form: type) -> Request[Any]:
    from ._schemas import schema_of

    schema = schema_of(form)
    schema.pop("additionalProperties", None)

    def check(reply: Reply) -> Any:
        if reply.value["input"]["action"] != "accept":
            return None
        content = reply.value["input"].get("content") or {}
        return validate(schema, content).then(lambda _: convert(form, content))

    return _ask("elicitation/create", {"message": message, "requestedSchema": schema}).then(check)


def sample(prompt: str, max_tokens: int) -> Request[str]:
    def text_of(reply: Reply) -> str:
        content = reply.value["input"]["content"]
        return "".join(block.get("text", "") for block in (content if isinstance(content, list) else [content]))

    messages = [{"role": "user", "content": {"type": "text", "text": prompt}}]
    return _ask("sampling/createMessage", {"messages": messages, "maxTokens": max_tokens}).then(text_of)


def validate(schema: dict[str, Any], value: object) -> Request[None]:
    return Request("service", "host.validate", {"schema": schema, "value": value})


def hold(value: object, for_caller: bool, exclusive: bool, on_release: Callable[[bool], object] | None) -> Request[int]:
    entry = (value, on_release)
    kept[id(entry)] = entry

    def check(reply: Reply) -> int:
        if reply.value:
            return int(reply.value)
        del kept[id(entry)]
        raise Error("conflict", "no running call can own this handle", "Open it from within a handler.")

    return operation("hold", flags=for_caller + 2 * exclusive, token=id(entry)).then(check)


def find(op: str, handle: int) -> Request[Any]:
    def look_up(reply: Reply) -> object:
        if not reply.value:
            hint = "Use a handle only within the call that owns it."
            raise Error("not_found", f"handle {handle} is not open in this call", hint)
        return (kept.pop(reply.value) if op == "take" else kept[reply.value])[0]

    return operation(op, handle=handle).then(look_up)
