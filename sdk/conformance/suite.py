"""The conformance suite for docs/script-link.md: python3 suite.py COMMAND...

It plays the host. COMMAND starts an SDK with the module that python/module.py shows.
"""

import json
import os
import socket
import subprocess
import sys
import time
import unittest
from typing import Any, NamedTuple

COMMAND = sys.argv[1:]
SETUP = {"name": "conform", "root": "/", "folder": "/", "settings": {"conform": {"word": "given"}}}


class Message(NamedTuple):
    head: dict[str, Any]
    value: Any
    data: bytes


def frame(head: dict[str, Any], value: object = None, data: bytes = b"") -> bytes:
    text = b"" if value is None else json.dumps(value, ensure_ascii=False).encode()
    return json.dumps({**head, "json": len(text), "bytes": len(data)}).encode() + b"\n" + text + data


class Script:
    def __init__(self) -> None:
        self.link, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(
                COMMAND,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                close_fds=False,
                preexec_fn=lambda: os.set_inheritable(os.dup2(theirs.fileno(), 3), True),
            )
        self.link.settimeout(30)
        self.stream = self.link.makefile("rb")
        self.last_id = 100
        self.logged: list[tuple[int, str]] = []

    def close(self) -> int:
        self.stream.close()
        self.link.close()
        return self.process.wait(30)

    def tell(self, head: dict[str, Any], value: object = None, data: bytes = b"") -> None:
        self.link.sendall(frame(head, value, data))

    def ask(self, op: str, value: object = None, data: bytes = b"", **members: Any) -> int:
        self.last_id += 1
        self.tell({"op": op, "id": self.last_id, **members}, value, data)
        return self.last_id

    def invoke(self, kind: str, name: str, value: object = None, data: bytes = b"", call: int = 7) -> int:
        return self.ask("invoke", value, data, call=call, kind=kind, name=name)

    def reply(self, to: Message, value: object = None, data: bytes = b"", status: int = 0, **members: Any) -> None:
        self.tell({"op": "reply", "id": to.head["id"], "status": status, **members}, value, data)

    def expect(self, op: str, **members: Any) -> Message:
        """The next message but a log line or `defer`, which may come at any time."""
        while True:
            head = json.loads(self.stream.readline())
            text, data = self.stream.read(head.get("json", 0)), self.stream.read(head.get("bytes", 0))
            if head["op"] == "log":
                self.logged.append((head["level"], data.decode()))
            elif head["op"] != "defer":
                assert head.items() >= {"op": op, **members}.items(), (head, text)
                return Message(head, json.loads(text or "null"), data)

    def result(self, request: int, status: int = 0) -> Any:
        return self.expect("reply", id=request, status=status).value


class Describing(unittest.TestCase):
    def test_it_describes_itself_without_an_instance(self) -> None:
        script = Script()
        listed = script.result(script.ask("describe"))["contributions"]
        self.assertEqual(script.close(), 0)
        found = {(it["kind"], it["name"]): it for it in listed}
        verb, tool = found["verb", "conform echo"], found["tool", "conform_echo"]
        self.assertEqual((verb["twin"], tool["twin"]), ("conform_echo", "conform echo"))
        self.assertEqual((verb["positionals"], verb["audience"]), (["text"], "all"))
        self.assertEqual((tool["description"], tool["readOnly"], tool["handler"]), ("Repeat a text", True, True))
        self.assertEqual(tool["inputSchema"]["required"], ["text"])
        self.assertEqual(tool["inputSchema"]["properties"]["text"], {"type": "string", "description": "What to repeat"})
        self.assertEqual(tool["inputSchema"]["properties"]["times"], {"type": "integer", "default": 1})
        self.assertNotIn("handler", found["agentsMd", "Conform"])
        self.assertNotIn(("tool", "conform_late"), found)


class Serving(unittest.TestCase):
    def setUp(self) -> None:
        self.script = Script()
        self.addCleanup(lambda: self.assertEqual(self.script.close(), 0))
        self.created = self.script.result(self.script.ask("create", SETUP))

    def tool(self, name: str, value: object = None, status: int = 0) -> Any:
        return self.script.result(self.script.invoke("tool", f"conform_{name}", value), status)

    def test_an_action_is_a_verb_and_a_tool(self) -> None:
        self.assertEqual(self.tool("echo", {"text": "Zoë 🐲\n", "times": 2}), "Zoë 🐲\n" * 2)
        self.assertEqual(self.script.result(self.script.invoke("verb", "conform echo", {"text": "a"})), "a")

    def test_it_adds_contributions_at_boot(self) -> None:
        self.assertEqual([it["name"] for it in self.created["contributions"]], ["conform_late"])
        self.assertEqual(self.tool("late"), "given")

    def test_a_message_may_come_in_pieces_and_several_at_once(self) -> None:
        head = {"op": "invoke", "kind": "tool", "name": "conform_echo"}
        for byte in frame({**head, "id": 1, "call": 1}, {"text": "🐲"}):
            self.script.link.send(bytes([byte]))
            time.sleep(0.0005)
        self.assertEqual(self.script.result(1), "🐲")
        self.script.link.sendall(b"".join(frame({**head, "id": n, "call": n}, {"text": str(n)}) for n in range(2, 40)))
        replies = [self.script.expect("reply") for _ in range(2, 40)]
        self.assertEqual({it.head["id"]: it.value for it in replies}, {n: str(n) for n in range(2, 40)})

    def test_bytes_and_a_status_travel_beside_the_result(self) -> None:
        data = bytes(range(256)) * 20_000
        reply = self.script.expect("reply", id=self.script.invoke("service", "conform.reverse", data=data), status=3)
        self.assertEqual((reply.value, reply.data), ({"size": len(data)}, data[::-1]))

    def test_content_has_the_form_of_mcp(self) -> None:
        blocks = [{"type": "text", "text": "A dot"}, {"type": "image", "mimeType": "image/png", "data": "iVBORw0KGgo="}]
        self.assertEqual(self.tool("picture"), {"content": blocks, "structuredContent": {"dots": 1}})

    def test_an_error_keeps_all_its_parts(self) -> None:
        error = {
            "code": "not_found",
            "message": "no such thing",
            "hint": "Try another.",
            "detail": {"reason": "absent"},
        }
        self.assertEqual(self.tool("fail", {"how": "error"}, status=-1), error)

    def test_an_exception_is_an_error_and_its_trace_is_logged(self) -> None:
        error = self.tool("fail", {"how": "crash"}, status=-1)
        self.assertEqual((error["code"], "boom" in error["message"]), ("internal", True))
        self.assertRegex(self.script.logged[0][1], r"module\.\w+\W+(line )?\d+")
        self.assertEqual(self.tool("echo", {"text": "alive"}), "alive")

    def test_what_it_prints_stays_off_the_link(self) -> None:
        self.assertEqual(self.tool("noisy"), "done")
        self.assertEqual(self.script.logged, [(2, "a warning")])

    def test_it_refuses_a_request_and_passes_over_a_notice_that_it_does_not_know(self) -> None:
        self.script.tell({"op": "novelty"}, {"a": 1}, b"bytes")
        self.script.tell({"op": "cancel", "call": 999})
        self.assertEqual(self.script.result(self.script.ask("novelty"), status=-1)["code"], "not_found")
        self.assertEqual(self.tool("unknown", status=-1)["code"], "not_found")

    def test_it_reads_its_setup_and_the_facts_of_a_call(self) -> None:
        request = self.script.invoke("tool", "conform_facts")
        self.script.reply(self.script.expect("info", call=7), {"caller": {"audience": "agent"}})
        self.assertEqual(
            self.script.result(request), {"name": "conform", "word": "given", "caller": {"audience": "agent"}}
        )

    def test_it_streams(self) -> None:
        request = self.script.invoke("verb", "conform copy")
        for piece in (b"\xff\x00", b"more"):
            self.script.reply(self.script.expect("read", call=7), data=piece)
            event = self.script.expect("emit", call=7)
            self.assertEqual((event.value, event.data), ({"type": "stdout"}, piece))
            self.script.reply(event)
        self.script.reply(self.script.expect("read", call=7))
        self.assertIsNone(self.script.result(request))

    def test_it_serves_others_while_a_call_waits_and_ends_that_when_it_is_cancelled(self) -> None:
        request = self.script.invoke("tool", "conform_wait", call=8)
        self.script.reply(self.script.expect("emit", call=8))
        self.assertEqual(self.tool("echo", {"text": "meanwhile"}), "meanwhile")
        self.script.tell({"op": "cancel", "call": 8})
        self.assertEqual(self.script.result(request, status=-1)["code"], "cancelled")

    def test_a_refused_approval_is_the_calls_error(self) -> None:
        request = self.script.invoke("tool", "conform_approve")
        asked = self.script.expect("call", call=7, kind="service", name="host.approve")
        self.assertEqual(asked.value, {"reason": "Go on?"})
        self.script.reply(asked, {"code": "forbidden", "message": "no", "hint": ""}, status=-1)
        self.assertEqual(self.script.result(request, status=-1)["code"], "forbidden")

    def test_a_nested_call_has_bytes_input_events_and_questions(self) -> None:
        script = self.script
        request = script.invoke("tool", "conform_relay", {"kind": "verb", "name": "other", "input": {"a": 1}})
        nested = script.expect("call", call=7, kind="verb", name="other", events=True, questions=True, input=True)
        self.assertEqual((nested.value, nested.data), ({"a": 1}, b"xyz"))
        of = nested.head["id"]
        pieces = list(iter(lambda: script.expect("reply", id=script.ask("read", of=of, size=2), status=0).data, b""))
        self.assertEqual((b"".join(pieces), max(map(len, pieces))), (b"abcdef", 2))
        script.tell({"op": "closeInput", "of": of})
        script.result(script.ask("event", {"type": "stdout"}, b"seen", of=of))
        answer = script.expect("reply", id=script.ask("question", {"type": "riddle"}, of=of))
        self.assertEqual((answer.value, answer.head.get("pass", False)), (42, False))
        self.assertTrue(script.expect("reply", id=script.ask("question", {"type": "approval"}, of=of)).head["pass"])
        script.reply(nested, [1], b"out", status=2)
        self.assertEqual(script.result(request), {"value": [1], "bytes": "out", "status": 2, "heard": "seen"})

    def test_a_handle_stands_for_a_value_until_it_is_released(self) -> None:
        script = self.script
        request = script.invoke("service", "conform.open")
        hold = script.expect("hold", call=7, flags=1)
        script.reply(hold, 55)
        self.assertEqual(script.result(request), 55)
        for token, status in ((hold.head["token"], 0), (0, -1)):
            request = script.invoke("service", "conform.peek", {"handle": 55})
            script.reply(script.expect("held", call=7, handle=55), token)
            result = script.result(request, status)
            self.assertEqual(result if token else result["code"], "kept" if token else "not_found")
        script.result(script.ask("release", token=hold.head["token"], status=-1))
        self.assertEqual(self.tool("released"), [False])

    def test_it_answers_destroy(self) -> None:
        self.assertIsNone(self.script.result(self.script.ask("destroy")))


if __name__ == "__main__":
    if not COMMAND:
        sys.exit(__doc__)
    unittest.main(argv=sys.argv[:1])
