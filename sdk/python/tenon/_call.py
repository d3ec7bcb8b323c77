"""A booted module and a call, as a handler sees them."""

from __future__ import annotations

import _thread

from . import _operations
from ._exchange import make, make_async
from ._request import Request, operation
from ._results import Error
from ._values import convert, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from pathlib import Path
    from typing import Any, TypeVar

    from typing_extensions import Unpack

    from ._exchange import Listeners
    from ._link import Link, Message

    T = TypeVar("T")


class Instance:
    """The booted module: its name, folders and settings."""

    def __init__(self, link: Link, setup: dict[str, Any]) -> None:
        self._link = link
        self.setup = setup
        """All that docs/abi.md lists under Setup."""
        self.name: str = setup["name"]

    @property
    def root(self) -> Path:
        """The project's."""
        return _path(self.setup["root"])

    @property
    def folder(self) -> Path:
        """That of module.json."""
        return _path(self.setup["folder"])

    @property
    def state_folder(self) -> Path:
        """For what must last."""
        return self._own_folder("state")

    @property
    def cache_folder(self) -> Path:
        """For what can be made again."""
        return self._own_folder("cache")

    def setting(self, path: str, default: Any = None) -> Any:
        """The value at a dotted path that the manifest declares. It has passed its schema, and has its defaults."""
        value = self.setup.get("settings")
        for key in path.split("."):
            value = value.get(key) if isinstance(value, dict) else None
        return default if value is None else value

    def settings(self, path: str, hint: type[T]) -> T:
        """The same, as a dataclass or the like."""
        return convert(hint, self.setting(path, {}))  # type: ignore[no-any-return]

    def secret(self, name: str) -> str:
        """What to put into a header in place of a secret of the manifest's. It becomes the value on its way out."""
        return f"tenon-secret-{name}-stand-in"

    def log(self, text: str, level: str = "info") -> None:
        """The level is debug, info, warning or error."""
        number = ("debug", "info", "warning", "error").index(level)
        self._link.tell({"op": "log", "level": number}, data=text.encode(errors="replace"))

    def use(self, request: Request[T], **listeners: Unpack[Listeners]) -> T:
        """The module's own call, outside any other. In a handler, use the Call instead."""
        return make(self._link, 0, request, listeners)  # type: ignore[no-any-return]

    def _own_folder(self, which: str) -> Path:
        folder = _path(self.setup["hostFolders"][which]) / "modules" / self.name
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def _path(text: str) -> Path:
    from pathlib import Path

    return Path(text)


class CallBase:
    _watching = _thread.allocate_lock()

    def __init__(self, instance: Instance, message: Message) -> None:
        self._link = instance._link
        self._id: int = message.head["call"]
        self._callbacks: list[Callable[[], object]] = []
        self.instance = instance
        self.input: Any = parse(message.json or b"{}")
        """The whole input, as JSON has it."""
        self.data = message.data
        """The raw bytes beside the input."""
        self.wants_text: bool = message.head.get("wantsText", False)
        """Whether a person reads the result, rather than a program."""
        self.cancelled = False
        """Whether it is cancelled or past its deadline. The handler should then end soon."""

    def proceed(self) -> None:
        """Raises once the call should stop."""
        if self.cancelled:
            raise Error("cancelled", "the call was cancelled")

    def on_cancel(self, callback: Callable[[], object]) -> None:
        """Runs `callback` on another thread when the call should stop, or now if it should."""
        with self._watching:
            if not self.cancelled:
                return self._callbacks.append(callback)
        callback()

    def close_input(self) -> None:
        """Makes a read() that is waiting give the end."""
        self._link.tell({"op": "closeInput", "call": self._id})

    def log(self, text: str, level: str = "info") -> None:
        self.instance.log(text, level)

    def _cancel(self) -> list[Callable[[], object]]:
        with self._watching:
            self.cancelled = True
            return self._callbacks


class Call(CallBase):
    """A handler gets one where a parameter has this type. Any thread may use it until the handler ends."""

    def use(self, request: Request[T], **listeners: Unpack[Listeners]) -> T:
        """Makes a nested call, which keeps this one's caller, deadline and cancellation. A failure raises Error."""
        return make(self._link, self._id, request, listeners)  # type: ignore[no-any-return]

    def info(self) -> dict[str, Any]:
        """`caller`, `context`, `traceId` and `remainingMs`, as in docs/abi.md."""
        return self.use(operation("info"))

    def emit(self, event: Mapping[str, Any], data: bytes = b"") -> None:
        """Sends an event, which has a "type". The command line shows a "message" on stderr."""
        self.use(operation("emit", event, data))

    def print(self, text: str | bytes) -> None:
        """A verb's stdout. It adds no line break."""
        self.use(_operations.output("stdout", text))

    def print_error(self, text: str | bytes) -> None:
        self.use(_operations.output("stderr", text))

    def read(self, size: int = _operations.PIECE_BYTES) -> bytes:
        """Waits for some of the streamed input, such as a verb's stdin. At its end it gives none."""
        return self.use(_operations.read(size))

    def read_all(self, limit: int = _operations.MOST_INPUT_BYTES) -> bytes:
        return self.use(_operations.read_all(limit))

    def sleep(self, seconds: float) -> None:
        """Raises as soon as the call should stop."""
        woken = _thread.allocate_lock()
        woken.acquire()
        self.on_cancel(woken.release)
        woken.acquire(timeout=seconds)
        self.proceed()
        self._callbacks.remove(woken.release)

    def approve(self, reason: str, **details: Any) -> None:
        """Asks whether to go on, and raises after a no. The details are `preview`, `risk` and `default_answer`."""
        self.use(_operations.approve(reason, details))

    def elicit(self, message: str, form: type[T]) -> T | None:
        """Asks the person to fill in a dataclass. It gives None if they decline."""
        return self.use(_operations.elicit(message, form))  # type: ignore[no-any-return]

    def sample(self, prompt: str, max_tokens: int) -> str:
        """Asks the caller's model for a text."""
        return self.use(_operations.sample(prompt, max_tokens))

    def hold(
        self,
        value: object,
        on_release: Callable[[bool], object] | None = None,
        *,
        for_caller: bool = False,
        exclusive: bool = False,
    ) -> int:
        """Gives a handle for `value`. When this call ends, or its caller, `on_release` learns if that went well."""
        return self.use(_operations.hold(value, for_caller, exclusive, on_release))

    def held(self, handle: int) -> Any:
        """The value behind a handle that this call, or one above it, owns."""
        return self.use(_operations.find("held", handle))

    def take(self, handle: int) -> Any:
        """Like held(), and ends the handle without its `on_release`."""
        return self.use(_operations.find("take", handle))


class AsyncCall(CallBase):
    """A Call for an `async def` handler. A cancellation also cancels the handler's task."""

    async def use(self, request: Request[T], **listeners: Unpack[Listeners]) -> T:
        return await make_async(self._link, self._id, request, listeners)  # type: ignore[no-any-return]

    async def info(self) -> dict[str, Any]:
        return await self.use(operation("info"))

    async def emit(self, event: Mapping[str, Any], data: bytes = b"") -> None:
        await self.use(operation("emit", event, data))

    async def print(self, text: str | bytes) -> None:
        await self.use(_operations.output("stdout", text))

    async def print_error(self, text: str | bytes) -> None:
        await self.use(_operations.output("stderr", text))

    async def read(self, size: int = _operations.PIECE_BYTES) -> bytes:
        return await self.use(_operations.read(size))

    async def read_all(self, limit: int = _operations.MOST_INPUT_BYTES) -> bytes:
        return await self.use(_operations.read_all(limit))

    async def approve(self, reason: str, **details: Any) -> None:
        await self.use(_operations.approve(reason, details))

    async def elicit(self, message: str, form: type[T]) -> T | None:
        return await self.use(_operations.elicit(message, form))

    async def sample(self, prompt: str, max_tokens: int) -> str:
        return await self.use(_operations.sample(prompt, max_tokens))

    async def hold(
        self,
        value: object,
        on_release: Callable[[bool], object] | None = None,
        *,
        for_caller: bool = False,
        exclusive: bool = False,
    ) -> int:
        return await self.use(_operations.hold(value, for_caller, exclusive, on_release))

    async def held(self, handle: int) -> Any:
        return await self.use(_operations.find("held", handle))

    async def take(self, handle: int) -> Any:
        return await self.use(_operations.find("take", handle))
