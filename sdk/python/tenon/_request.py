"""A call to make. It does no I/O, so the same one serves `call.use(...)` and `await call.use(...)`."""

from __future__ import annotations

from ._results import Reply
from ._values import camel, camel_keys, convert

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, Generic, TypeVar

    T = TypeVar("T")
    U = TypeVar("U")
else:
    T = None

    class Generic:
        def __class_getitem__(cls, _):
            return cls


class Request(Generic[T]):
    """Names a contribution and its input, and says what to make of its reply: by default, its value.

    `options` are those of a nested call in docs/abi.md, such as `timeout_ms`.
    """

    def __init__(self, kind: str, name: str, input: object = None, data: bytes = b"", **options: Any) -> None:
        self.head: dict[str, Any] = {"op": "call", "kind": kind, "name": name}
        self.input = input
        self.data = data
        self.read: Callable[[Reply], Any] = lambda reply: reply.value
        self.with_options(**options)

    def with_options(self, wants_text: bool = False, **options: Any) -> Request[T]:
        if wants_text:
            self.head["wantsText"] = True
        if options:
            self.head["options"] = {**self.head.get("options", {}), **camel_keys(options)}
        return self

    def with_data(self, data: bytes) -> Request[T]:
        """Raw bytes beside the input."""
        self.data = data
        return self

    def then(self, read: Callable[[Reply], U | Request[U]]) -> Request[U]:
        """What to make of the reply. Where that is a further request, it is made too."""
        self.read = read
        return self  # type: ignore[return-value]

    def whole(self) -> Request[Reply]:
        """Gives the reply's bytes and status too."""
        return self.then(lambda reply: reply)

    def into(self, hint: type[U]) -> Request[U]:
        """Gives the value as a dataclass or the like."""
        return self.then(lambda reply: convert(hint, reply.value))


def operation(op: str, input: object = None, data: bytes = b"", **members: Any) -> Request[Any]:
    """Any of the link's other requests."""
    request: Request[Any] = Request("", "", input, data)
    request.head = {"op": op, **members}
    return request


class Services:
    """The services whose names start with one word: `Services("kv").get(key="a")` asks for `kv.get`."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix

    def __getattr__(self, name: str) -> Callable[..., Request[Any]]:
        def request(*unnamed: object, **input: Any) -> Request[Any]:
            if unnamed:
                helpers = f", or use `from tenon import {self._prefix}`" if self._prefix in ("db", "http") else ""
                raise TypeError(f"{self._prefix}.{name} from tenon.services takes only keywords: name each{helpers}")
            return Request("service", f"{self._prefix}.{camel(name)}", camel_keys(input))

        return request
