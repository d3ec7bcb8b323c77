"""What holds for every SDK, shown with the module of sdk/conformance in a real host."""

import subprocess

from conftest import SOURCE
from mcp_clients import over_stdio
from puppet import call
from served import serve

CONFORMANCE = SOURCE / "sdk/conformance"
PNG = "iVBORw0KGgo="


def passes_the_suite(*command):
    ran = subprocess.run(["/usr/bin/python3", "-B", CONFORMANCE / "suite.py", *command], capture_output=True, text=True)
    assert ran.returncode == 0 and "Ran 17 tests" in ran.stderr, ran.stderr


class InARealHost:
    """A subclass has a fixture that installs the module."""

    def test_it_is_a_verb_a_tool_a_sandbox_command_an_mcp_tool_and_an_http_call(self, tenon):
        assert tenon.run("conform", "echo", "ab", "--times", "2").out == "abab\n"
        assert tenon.tool("conform_echo", {"text": "Zoë"}) == "Zoë"
        assert tenon.run("sh", "-c", "tenon conform echo inside").out == "inside\n"
        with over_stdio(tenon) as client:
            assert client.text("conform_echo", text="over MCP") == "over MCP"
        with serve(tenon) as served:
            assert served.post("/v1/dispatch", {"name": "conform echo", "input": {"text": "a"}}).json["result"] == "a"
        assert "What to repeat" in tenon.run("conform", "echo", "--help").out
        assert tenon.json("module", "info", "conform")["runsIn"] == "worker"

    def test_the_host_checks_the_input(self, tenon):
        assert tenon.tool("conform_echo", {"text": 1}, status=2)["error"]["detail"]["field"] == "/text"

    def test_errors_exceptions_and_stray_output(self, tenon):
        error = tenon.tool("conform_fail", {"how": "error"}, status=1)["error"]
        assert (error["code"], error["hint"], error["detail"]) == ("not_found", "Try another.", {"reason": "absent"})
        crash = tenon.run("--json", "tool", "call", "conform_fail", "--input", '{"how": "crash"}', status=1)
        assert crash.json["error"]["code"] == "internal" and "boom" in crash.json["error"]["message"]
        assert "boom" in crash.err
        noisy = tenon.run("--json", "tool", "call", "conform_noisy")
        assert noisy.json == "done" and "a warning" in noisy.err

    def test_settings_facts_and_what_it_adds_at_boot(self, tenon):
        assert tenon.tool("conform_late") == "usual"
        tenon.settings({"conform": {"word": "chosen"}})
        facts = tenon.tool("conform_facts")
        assert (facts["name"], facts["word"], facts["caller"]["audience"]) == ("conform", "chosen", "staff")

    def test_streams_bytes_and_statuses(self, tenon):
        data = bytes(range(256)) * 12_000
        assert tenon.run("conform", "copy", stdin=data).stdout == data
        relayed = tenon.tool("conform_relay", {"kind": "service", "name": "conform.reverse", "input": {}})
        assert relayed == {"value": {"size": 3}, "bytes": "zyx", "status": 3, "heard": ""}

    def test_handles_end_with_their_owner_unless_they_are_taken(self, tenon):
        with over_stdio(tenon) as client:
            assert [client.text("conform_handles", take=it) for it in (False, True)] == ["kept", "kept"]
            assert client.text("conform_released").replace(" ", "").replace("\n", "") == "[true]"

    def test_an_approval_goes_to_the_caller(self, tenon):
        with over_stdio(tenon) as client:
            assert "approval_required" in client.call("conform_approve")["content"][0]["text"]
        assert tenon.tool("conform_approve") == "approved"

    def test_a_cancellation_reaches_the_handler(self, tenon):
        with over_stdio(tenon) as client:
            waiting = client.start("tools/call", name="conform_wait", arguments={})
            assert client.text("conform_echo", text="meanwhile") == "meanwhile"
            client.notify("notifications/cancelled", requestId=waiting)
            assert client.text("conform_echo", text="after") == "after"
            client.process.stdin.close()
            assert client.process.wait(60) == 0

    def test_a_picture_is_one_for_a_model_and_over_mcp(self, tenon, model):
        with over_stdio(tenon) as client:
            blocks = client.call("conform_picture")["content"]
        assert [it["type"] for it in blocks][:2] == ["text", "image"] and blocks[1]["data"] == PNG
        assert PNG not in tenon.run("tool", "call", "conform_picture").out
        model.plays(call("conform_picture"), "Done.").run("--yes")
        (result,) = model.prompts[-1].messages[-1:]
        assert [it["text"] for it in result["parts"] if it["type"] == "image"] == [PNG]
        assert str(result).count(PNG) == 1 and "A dot" in str(result) and "dots" in str(result)
