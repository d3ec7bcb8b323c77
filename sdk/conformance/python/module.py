"""The module that suite.py calls. A new SDK writes the same one in its language."""

from typing import Any, Literal

from tenon import Call, Content, Error, Instance, Module, Reply, Request

module = Module()
released: list[bool] = []


@module.action("conform echo", read_only=True)
def echo(text: str, times: int = 1) -> str:
    """Repeat a text

    Args:
        text: What to repeat
    """
    return text * times


@module.tool("conform_fail")
def fail(how: Literal["error", "crash"]) -> None:
    if how == "error":
        raise Error("not_found", "no such thing", "Try another.", {"reason": "absent"})
    raise RuntimeError("boom")


@module.tool("conform_noisy")
def noisy(call: Call) -> str:
    print('{"op": "reply"}')
    call.log("a warning", "warning")
    return "done"


@module.verb("conform copy", output="raw")
def copy(call: Call) -> None:
    while piece := call.read():
        call.print(piece)


@module.service("conform.reverse")
def reverse(call: Call) -> Reply:
    return Reply({"size": len(call.data)}, call.data[::-1], status=3)


@module.tool("conform_picture")
def picture() -> Content:
    return Content().text("A dot").picture(b"\x89PNG\r\n\x1a\n").structure({"dots": 1})


@module.tool("conform_facts")
def facts(call: Call) -> dict[str, Any]:
    info = call.info()
    return {"name": call.instance.name, "word": call.instance.setting("conform.word"), "caller": info["caller"]}


@module.tool("conform_wait")
def wait(call: Call) -> None:
    call.emit({"type": "waiting"})
    call.sleep(3600)


@module.tool("conform_approve")
def approve(call: Call) -> str:
    call.approve("Go on?")
    return "approved"


@module.tool("conform_relay")
def relay(kind: str, name: str, input: dict[str, Any], call: Call) -> dict[str, Any]:
    """Calls another with bytes and a stream. It gathers the events' bytes, and answers a riddle."""
    heard: list[bytes] = []
    reply = call.use(
        Request(kind, name, input, b"xyz").whole(),
        stream=[b"abc", b"def"],
        on_event=lambda _, data: heard.append(data),
        on_question=lambda question: 42 if question["type"] == "riddle" else None,
    )
    return {
        "value": reply.value,
        "bytes": reply.data.decode(),
        "status": reply.status,
        "heard": b"".join(heard).decode(),
    }


@module.service("conform.open")
def open_handle(call: Call) -> int:
    return call.hold("kept", released.append, for_caller=True)


@module.service("conform.peek")
def peek(handle: int, take: bool, call: Call) -> Any:
    return call.take(handle) if take else call.held(handle)


@module.tool("conform_handles")
def handles(take: bool, call: Call) -> Any:
    handle: int = call.use(Request("service", "conform.open"))
    return call.use(Request("service", "conform.peek", {"handle": handle, "take": take}))


@module.tool("conform_released")
def list_released() -> list[bool]:
    return released


@module.init
def add_more(instance: Instance) -> None:
    module.tool("conform_late")(lambda: instance.setting("conform.word"))


module.fragment("Conform", "Follow the link.")
