"""The socket to Tenon, as docs/script-link.md specifies it. Any thread may write, and one reads."""

from __future__ import annotations

import _thread
import os

from ._values import dump, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

DESCRIPTOR = 3
MOST_PAYLOAD_BYTES = 256 << 20


class Message:
    __slots__ = ("data", "head", "json")

    def __init__(self, head: dict[str, Any], json: bytes, data: bytes) -> None:
        self.head = head
        self.json = json
        self.data = data


class Link:
    def __init__(self) -> None:
        os.set_inheritable(DESCRIPTOR, False)
        self._out = open(DESCRIPTOR, "wb", closefd=False)  # noqa: SIM115 - it lasts as long as the process
        self._lock = _thread.allocate_lock()
        self._last_id = 0
        self._open: dict[int, Callable[[Message], object]] = {}

    def tell(self, head: dict[str, Any], json: bytes = b"", data: bytes = b"") -> None:
        if len(json) + len(data) > MOST_PAYLOAD_BYTES:
            raise ValueError("over 256 MiB cannot be sent at once: send it as events")
        if json:
            head["json"] = len(json)
        if data:
            head["bytes"] = len(data)
        frame = b"".join((dump(head), b"\n", json, data))
        with self._lock:
            self._out.write(frame)
            self._out.flush()

    def reply(self, to: Message, status: int = 0, json: bytes = b"", data: bytes = b"") -> None:
        self.tell({"op": "reply", "id": to.head["id"], "status": status}, json, data)

    def ask(self, head: dict[str, Any], json: bytes, data: bytes, deliver: Callable[[Message], object]) -> int:
        """`deliver` gets each message about this request, the reply last. It runs on the reading thread."""
        with self._lock:
            number = self._last_id = self._last_id + 1
        self._open[number] = deliver
        self.tell({**head, "id": number}, json, data)
        return number

    def listen(self, serve: Callable[[Message], None]) -> NoReturn:
        """`serve` must not block. The process ends with the link."""
        try:
            with open(DESCRIPTOR, "rb", closefd=False) as stream:
                while line := stream.readline():
                    head = parse(line)
                    message = Message(head, stream.read(head.get("json", 0)), stream.read(head.get("bytes", 0)))
                    if head["op"] == "reply":
                        self._open.pop(head["id"])(message)
                    else:
                        self._open.get(head.get("of"), serve)(message)
        finally:
            os._exit(0)
