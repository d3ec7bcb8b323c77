"""Makes a Request over the link, from a thread or from a coroutine."""

from __future__ import annotations

from _queue import SimpleQueue

from ._request import Request
from ._results import Error, Reply
from ._values import dump, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import AsyncIterable, Callable, Iterable
    from typing import Any, TypedDict

    from ._link import Link, Message

    class Listeners(TypedDict, total=False):
        on_event: Callable[[dict[str, Any], bytes], object]
        """Gets each event, with its bytes. An exception cancels the call."""
        on_question: Callable[[dict[str, Any]], object]
        """Gives the answer, or None to pass the question on."""
        stream: Iterable[bytes] | AsyncIterable[bytes]
        """The call's streamed input."""


class _Exchange:
    """One request, and the host's requests that belong to it."""

    def __init__(
        self, link: Link, call: int, request: Request[Any], listeners: Listeners, deliver: Callable[[Message], object]
    ) -> None:
        self._link = link
        self._request = request
        self._listeners = listeners
        self._failure: BaseException | None = None
        self._unsent = memoryview(b"")
        head = {**request.head, "call": call}
        for key, flag in (("on_event", "events"), ("on_question", "questions"), ("stream", "input")):
            if key in listeners:
                head[flag] = True
        self._id = link.ask(head, b"" if request.input is None else dump(request.input), request.data, deliver)

    def wants_input(self, message: Message) -> bool:
        return message.head["op"] == "read" and not self._unsent and not self._failure

    def hear(self, message: Message) -> Any:
        if message.head["op"] == "event" and not self._failure:
            return self._listeners["on_event"](parse(message.json), message.data)
        if message.head["op"] == "question" and not self._failure:
            return self._listeners["on_question"](parse(message.json))
        return None

    def answer(self, message: Message, given: Any) -> None:
        op = message.head["op"]
        if op == "read":
            unsent = self._unsent or memoryview(given or b"")
            self._unsent = unsent[message.head["size"] :]
            self._link.reply(message, -1 if self._failure else 0, data=bytes(unsent[: message.head["size"]]))
        elif op == "question" and given is not None:
            self._link.reply(message, json=dump(given))
        elif "id" in message.head:
            self._link.tell({"op": "reply", "id": message.head["id"], "status": 0, "pass": True})

    def abandon(self, failure: BaseException) -> None:
        """The reply still comes, so that nothing of the call outlives its maker."""
        self._failure = self._failure or failure
        self._link.tell({"op": "cancel", "of": self._id})

    def outcome(self, reply: Message) -> Any:
        if self._failure:
            raise self._failure
        if reply.head["status"] < 0:
            raise Error.from_json(parse(reply.json))
        return self._request.read(Reply(parse(reply.json), reply.data, reply.head["status"]))


def make(link: Link, call: int, request: Any, listeners: Listeners) -> Any:
    stream: Any = listeners.get("stream", ())
    pieces = filter(None, stream)
    while isinstance(request, Request):
        mail: SimpleQueue[Message] = SimpleQueue()
        exchange = _Exchange(link, call, request, listeners, mail.put)
        while (message := mail.get()).head["op"] != "reply":
            try:
                exchange.answer(message, next(pieces, b"") if exchange.wants_input(message) else exchange.hear(message))
            except Exception as failure:
                exchange.abandon(failure)
                exchange.answer(message, None)
        request = exchange.outcome(message)
    return request


async def make_async(link: Link, call: int, request: Any, listeners: Listeners) -> Any:
    import asyncio

    async def read_stream(stream: Any) -> Any:
        if hasattr(stream, "__aiter__"):
            async for piece in stream:
                yield piece
        else:
            for piece in stream:
                yield piece

    pieces = (piece async for piece in read_stream(listeners.get("stream", ())) if piece)
    loop = asyncio.get_running_loop()
    mail: asyncio.Queue[Message] = asyncio.Queue()
    while isinstance(request, Request):
        exchange = _Exchange(link, call, request, listeners, lambda it: loop.call_soon_threadsafe(mail.put_nowait, it))
        while True:
            message = None
            try:
                if (message := await mail.get()).head["op"] == "reply":
                    break
                given = anext(pieces, b"") if exchange.wants_input(message) else exchange.hear(message)
                exchange.answer(message, await given if hasattr(given, "__await__") else given)
            except (Exception, asyncio.CancelledError) as failure:
                exchange.abandon(failure)
                if message:
                    exchange.answer(message, None)
        request = exchange.outcome(message)
    return request
