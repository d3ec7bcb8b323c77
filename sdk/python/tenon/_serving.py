"""Answers the host's requests: it loads the script, and runs each handler on a thread or as a task."""

from __future__ import annotations

import _thread
import os
from _queue import SimpleQueue

from ._call import AsyncCall, Call, CallBase, Instance
from ._handler import Handler
from ._link import Link, Message
from ._module import Declared, Module
from ._operations import kept
from ._results import Error, Reply
from ._values import dump, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    import asyncio
    from collections.abc import Callable
    from typing import Any, NoReturn


class _Threads:
    """Work never waits for a thread, since a handler may wait for a call beneath it. The main thread is the first."""

    def __init__(self) -> None:
        self._main: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._idle = [self._main]

    def post(self, work: Callable[[], object]) -> None:
        """Only the reading thread posts."""
        if not self._idle:
            import threading

            queue: SimpleQueue[Callable[[], object]] = SimpleQueue()
            self._idle.append(queue)
            threading.Thread(target=self.work, args=[queue], daemon=True).start()
        self._idle.pop().put(work)

    def work(self, queue: SimpleQueue[Callable[[], object]] | None = None) -> NoReturn:
        """Work gives its last step, which runs once the thread counts as idle: the next request may follow at once."""
        queue = queue or self._main
        while True:
            last_step = queue.get()()
            self._idle.insert(len(self._idle) if queue is self._main else 0, queue)
            if callable(last_step):
                last_step()


class _Server:
    def __init__(self, load: Callable[[], None]) -> None:
        self.link = Link()
        self.threads = _Threads()
        self._load = load
        self._declared: dict[tuple[str, str], Declared] = {}
        self._handlers: dict[Declared, Handler] = {}
        self._calls: dict[int, CallBase] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._starting_loop = _thread.allocate_lock()

    def take(self, message: Message) -> None:
        op = message.head["op"]
        if op == "invoke":
            self._start(message)
        elif op == "cancel":
            call = self._calls.get(message.head["call"])
            for callback in call._cancel() if call else ():
                self._post(None, callback)
        elif op in ("describe", "create", "destroy", "release"):
            self._post(message, lambda: getattr(self, f"_{op}")(message))
        elif "id" in message.head:
            self.link.reply(message, -1, dump(Error("not_found", f"the SDK has no request '{op}'").to_json()))

    def _post(self, message: Message | None, work: Callable[[], object]) -> None:
        def run() -> Callable[[], None]:
            try:
                outcome = work()
            except BaseException as failure:
                outcome = self._error_of(failure)
            return lambda: self._reply(message, outcome)

        self.threads.post(run)

    def _reply(self, message: Message | None, outcome: object) -> None:
        if message is None or outcome is _LATER:
            return
        self._calls.pop(message.head.get("call", 0), None)
        try:
            if isinstance(outcome, Error):
                self.link.reply(message, -1, dump(outcome.to_json()))
            elif isinstance(outcome, Reply):
                self.link.reply(message, outcome.status, dump(outcome.value), outcome.data)
            else:
                self.link.reply(message, 0, dump(outcome))
        except Exception as failure:
            self.link.reply(message, -1, dump(self._error_of(failure).to_json()))

    def _error_of(self, failure: BaseException) -> Error:
        if isinstance(failure, Error):
            return failure
        import traceback

        report = traceback.TracebackException.from_exception(failure)
        sdk = os.path.dirname(os.path.dirname(__file__))
        report.stack[:] = [it for it in report.stack if not it.filename.startswith((sdk, "<frozen"))]
        text = "".join(report.format()).rstrip()
        cause = f"{type(failure).__name__}: {failure}".removesuffix(": ")
        if not hasattr(self, "_instance"):
            os.write(2, f"{text}\n".encode(errors="replace"))
            is_missing = isinstance(failure, ModuleNotFoundError)
            return Error("validation", cause, _DECLARE_IT if is_missing else "Correct the script.")
        self._instance.log(text, "error")
        return Error("internal", cause, f"Report this to the author of module '{self._instance.name}'.")

    def _describe(self, _: Message) -> object:
        from ._describing import describe

        self._load()
        if not Module.all:
            raise Error("validation", "its script makes no Module", "Add `module = tenon.Module()` at its top level.")
        return describe(_declarations())

    def _create(self, message: Message) -> object:
        self._instance = Instance(self.link, parse(message.json))
        self._load()
        fixed = _declarations()
        for module in Module.all:
            for init in module.inits:
                self._wait_for(init(self._instance))
        for declared in _declarations():
            self._declared[declared.kind, declared.name] = declared
            if declared.tool_name:
                self._declared["tool", declared.tool_name] = declared
        if len(fixed) == len(_declarations()):
            return None
        from ._describing import describe

        return describe([it for it in _declarations() if it not in fixed])

    def _destroy(self, _: Message) -> None:
        for module in reversed(Module.all):
            for shutdown in reversed(module.shutdowns):
                self._wait_for(shutdown())

    def _release(self, message: Message) -> None:
        if on_release := kept.pop(message.head["token"])[1]:
            self._wait_for(on_release(message.head["status"] == 0))

    def _start(self, message: Message) -> None:
        """The call is known before the next message is read, which may cancel it."""
        try:
            declared = self._declared.get((message.head["kind"], message.head["name"]))
            if declared is None or declared.function is None:
                raise Error("not_found", f"no handler for '{message.head['name']}'", "Rebuild the module.")
            handler = self._handlers.get(declared) or self._handlers.setdefault(declared, Handler(declared.function))
            call = self._calls[message.head["call"]] = (AsyncCall if handler.is_async else Call)(
                self._instance, message
            )
        except Exception as failure:
            return self._reply(message, self._error_of(failure))
        self._post(message, lambda: self._invoke(message, declared, handler, call))

    def _invoke(self, message: Message, declared: Declared, handler: Handler, call: CallBase) -> object:
        members = call.input
        if not isinstance(members, dict) or not all(it in members for it in _ALWAYS_GIVEN.get(declared.kind, ())):
            raise Error("validation", f"this is not the input of a {declared.kind}", "See its contract.")
        if declared.kind == "route":
            from ._routes import members_for

            members = members_for(handler, call)
        result = handler.function(**handler.arguments(members, call))
        if not hasattr(result, "__await__"):
            return _finished(declared, call, result)

        async def finish() -> None:
            import asyncio

            loop, task = asyncio.get_running_loop(), asyncio.ensure_future(result)
            call.on_cancel(lambda: loop.call_soon_threadsafe(task.cancel))
            # Other calls may start while this one waits.
            loop.call_soon(lambda: None if task.done() else self.link.tell({"op": "defer", "call": call._id}))
            try:
                outcome = _finished(declared, call, await task)
            except asyncio.CancelledError:
                outcome = Error("cancelled", "the call was cancelled")
            except BaseException as failure:
                outcome = self._error_of(failure)
            self._reply(message, outcome)

        self._in_loop(finish())
        return _LATER

    def _wait_for(self, result: Any) -> None:
        if hasattr(result, "__await__"):
            self._in_loop(result).result()

    def _in_loop(self, coroutine: Any) -> Any:
        import asyncio
        import threading

        def run(loop: asyncio.AbstractEventLoop) -> None:
            while True:
                try:  # noqa: SIM105
                    loop.run_forever()
                except (SystemExit, KeyboardInterrupt):  # The handler that raised it gets it as its error.
                    pass

        with self._starting_loop:
            if self._loop is None:
                self._loop = asyncio.new_event_loop()
                threading.Thread(target=run, args=[self._loop], daemon=True).start()
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)


_LATER = object()
# The host has no schema for these kinds.
_ALWAYS_GIVEN = {
    "hook": ("kind", "name", "input"),
    "job": ("id", "payload"),
    "roHint": ("path",),
    "route": ("method", "path"),
    "subscriber": ("name", "payload"),
}
_DECLARE_IT = "List its package under `dependencies`, in pyproject.toml or in the script's own metadata."


def _declarations() -> list[Declared]:
    return [declared for module in Module.all for declared in module.declared]


def _finished(declared: Declared, call: CallBase, result: Any) -> object:
    if declared.kind == "route":
        from ._routes import response_of

        return response_of(result)
    if result is None and declared.kind == "hook":
        return {"decision": "pass"} if declared.descriptor["stage"] == "guard" else {}
    if hasattr(result, "__next__"):
        result = list(result)
    if declared.render and call.wants_text and not isinstance(result, Reply):
        return Reply(result, declared.render(result).encode(errors="replace"))
    return result


def serve(load: Callable[[], None]) -> NoReturn:
    server = _Server(load)
    _thread.start_new_thread(server.link.listen, (server.take,))
    server.threads.work()
