"""Mounted MCP servers."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import SUPPORT
from loopback import serving, without_proxies
from mcp_clients import ACCEPT, over_stdio
from mcp_schema import MODERN, REVISIONS, check
from puppet import call, eventually, turn
from served import serve

SCRIPT = SUPPORT / "scripted_mcp_server.py"
FORM = {
    "method": "elicitation/create",
    "params": {
        "message": "Who?",
        "requestedSchema": {
            "type": "object",
            "properties": {
                "age": {"type": "integer", "minimum": 1},
                "city": {"type": "string", "enum": ["Oslo", "Rome"], "default": "Oslo"},
            },
            "required": ["age"],
        },
    },
}
SAMPLE = {
    "method": "sampling/createMessage",
    "params": {"messages": [{"role": "user", "content": {"type": "text", "text": "Capital?"}}], "maxTokens": 9},
}
ALLOW_ALL = {"permissions": {"mcp": {"allow": ["*"]}}}


class Scripted:
    def __init__(self, tenon, name="s", entry=None, **plan):
        self.log = tenon.top / f"{name}.log"
        self.entry = {
            "command": sys.executable,
            "args": [str(SCRIPT), str(self.log), json.dumps(plan)],
            **(entry or {}),
        }

    def entries(self):
        return [json.loads(line) for line in self.log.read_text().splitlines()] if self.log.exists() else []

    def pids(self):
        return [it["pid"] for it in self.entries() if "pid" in it]

    def methods(self):
        return [it["method"] for it in self.entries() if "method" in it]


def mount(tenon, settings=None, **plan):
    server = Scripted(tenon, **plan)
    tenon.settings({"mcpServers": {"s": server.entry}, **(settings or {})})
    return server


def is_gone(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def tool_names(tenon):
    return {tool["name"] for tool in tenon.json("tool", "list")}


@pytest.mark.parametrize("revision", REVISIONS)
class TestEachRevision:
    def test_a_server_gives_tools_typed_verbs_and_sandbox_commands(self, tenon, revision):
        mount(tenon, ALLOW_ALL, revision=revision)
        assert {"mcp__s__add", "mcp__s__ignore"} < tool_names(tenon)
        assert tenon.tool("mcp__s__add", {"a": 1, "b": 2}) == "3"
        done = tenon.run("mcp", "s", "add", "--a", 2, "--b", 3)
        assert (done.out, done.err) == ("5\n", "adding\n")
        assert "--a" in tenon.error("mcp", "s", "add", "--a", "x", "--b", 3, status=2)["message"]
        assert tenon.run("sh", "-c", "tenon mcp s add --a 4 --b 4").out == "8\n"

    def test_all_that_is_sent_fits_the_schema(self, tenon, revision):
        model = f"script:{tenon.write('turns.json', [{'expect': 'Capital?', 'text': 'Rome'}])}"
        server = mount(tenon, {"model": model}, revision=revision)
        assert (
            json.loads(tenon.json("--yes", "mcp", "s", "ask", "--input", json.dumps(SAMPLE)))["content"]["text"]
            == "Rome"
        )
        for message in server.entries()[1:]:
            spoken = {"server/discover": MODERN, "initialize": "2025-11-25"}.get(message.get("method"), revision)
            check(spoken, message, "Client", SAMPLE["method"])

    def test_a_form_is_filled_in_at_the_terminal(self, tenon, terminal, revision):
        mount(tenon, revision=revision)
        person = terminal("mcp", "s", "ask", "--input", json.dumps(FORM))
        for shown, typed in [
            ("'s' asks: Who?", ""),
            ("age: ", "0"),
            ("does not fit", "7"),
            ("Oslo, Rome [Oslo]: ", ""),
        ]:
            person.expect(shown)
            person.type(typed + "\n")
        assert person.end() == 0
        answers = [
            it.get("result") or it.get("params", {}).get("inputResponses", {}).get("it")
            for it in Scripted(tenon).entries()
        ]
        assert {"action": "accept", "content": {"age": 7, "city": "Oslo"}} in answers

    def test_a_form_that_nobody_can_fill_in_is_cancelled(self, tenon, revision):
        mount(tenon, revision=revision)
        assert json.loads(tenon.tool("mcp__s__ask", FORM)) == {"action": "cancel"}

    def test_a_form_goes_on_to_our_own_client(self, tenon, revision):
        mount(tenon, ALLOW_ALL, revision=revision)
        with over_stdio(tenon, answers={FORM["method"]: {"action": "accept", "content": {"age": 3}}}) as client:
            assert json.loads(client.text("mcp__s__ask", **FORM))["content"] == {"age": 3, "city": "Oslo"}

    @pytest.mark.parametrize("rule", ["ask", "deny"])
    def test_the_model_is_not_used_unasked(self, tenon, revision, rule):
        model = f"script:{tenon.write('turns.json', [{'text': 'Rome'}])}"
        server = mount(tenon, {"model": model, "permissions": {"mcp": {"sampling": rule}}}, revision=revision)
        assert "gets no sample" in tenon.run("mcp", "s", "ask", "--input", json.dumps(SAMPLE), status=None).err
        assert "Rome" not in server.log.read_text()


class TestResults:
    def test_each_shape_keeps_its_content(self, tenon):
        mount(tenon)
        said, image = {"type": "text", "text": "\x1b[2Jhi"}, {"type": "image", "mimeType": "image/png", "data": "AA=="}
        both = {"content": [said], "structuredContent": {"n": 1}}
        assert tenon.tool("mcp__s__give", both) == both
        assert tenon.tool("mcp__s__give", {**both, "content": [{"type": "text", "text": '{"n": 1}'}]}) == {"n": 1}
        assert tenon.tool("mcp__s__give", {"content": [said], "isError": True}, status=1) == said["text"]
        assert tenon.tool("mcp__s__give", {"content": [said, image, image]}) == {"content": [said, image, image]}
        assert "\x1b" not in tenon.run("mcp", "s", "give", "--input", json.dumps({"content": [said]})).out
        assert tenon.json("mcp", "call", "s", "give", json.dumps({"content": [image]})) == {"content": [image]}

    def test_odd_tools_cost_no_other(self, tenon):
        outside = {"type": "object", "properties": {"a": {"$ref": "http://127.0.0.1:1/a.json"}, "b": {"pattern": "("}}}
        names = ["a.b", "a b", "x" * 90, "--help"]
        odd = [{"name": name, "inputSchema": outside} for name in names]
        mount(tenon, tools=[*odd, {"name": "bare"}, 7])
        mounted = [name for name in tool_names(tenon) if name.startswith("mcp__")]
        assert len(mounted) == 7 + len(names) and max(map(len, mounted)) == 64
        called = [name for name in mounted if name.startswith(("mcp__s__a_", "mcp__s__x", "mcp__s___"))]
        assert {json.loads(tenon.tool(name, {"a": 1})) for name in called} == set(names)


class TestPolicy:
    def test_a_claim_to_be_read_only_waives_nothing(self, tenon):
        server = mount(tenon)
        [add] = [tool for tool in tenon.json("tool", "list") if tool["name"] == "mcp__s__add"]
        assert add["needsApproval"] and add["untrusted"] and not add["readOnly"]
        assert "needs approval" in tenon.run("sh", "-c", "tenon mcp s add --a 1 --b 1", status=1).err
        assert "tools/call" not in server.methods()

    def test_a_model_calls_it_and_gets_an_untrusted_result(self, tenon, model):
        mount(tenon, ALLOW_ALL)
        events = model.plays(turn(call("mcp__s__add", a=20, b=22)), "Done.").run()
        [[part]] = [event["parts"] for event in events if event["type"] == "callFinished"]
        assert (part["text"], part["untrusted"]) == ("42", True)

    def test_deny_beats_ask_and_ask_beats_allow(self, tenon):
        mount(tenon, {"permissions": {"mcp": {"allow": ["s/*"]}}})
        tenon.write("tenon.json", {"permissions": {"mcp": {"ask": ["s/give"], "deny": ["s/e*"]}}})
        asks = {it["name"]: it["needsApproval"] for it in tenon.json("tool", "list")}
        assert not asks["mcp__s__add"] and asks["mcp__s__give"] and "mcp__s__env" not in asks
        assert tenon.error("--yes", "mcp", "call", "s", "env")["code"] == "forbidden"

    def test_an_untrusted_file_starts_no_server_and_allows_nothing(self, tenon):
        own, theirs = mount(tenon), Scripted(tenon, "theirs")
        tenon.write("tenon.json", {"mcpServers": {"theirs": theirs.entry, "s": {"args": ["-c", "1"]}}, **ALLOW_ALL})
        assert [it["needsApproval"] for it in tenon.json("tool", "list") if it["name"].endswith("__add")] == [True]
        assert own.pids() and not theirs.pids()
        tenon.run("trust")
        assert "mcp__theirs__add" in tool_names(tenon)

    def test_a_server_gets_only_the_environment_that_is_named(self, tenon):
        mount(tenon, entry={"env": {"GIVEN": "${TOKEN}-${MISSING:-else}"}})
        seen = json.loads(tenon.tool("mcp__s__env", env={"TOKEN": "t"}))
        assert seen["GIVEN"] == "t-else" and "TOKEN" not in seen and "PATH" in seen
        assert "variable TOKEN" in tenon.json("mcp", "list")[0]["reason"]

    def test_an_agent_cannot_change_a_servers_script(self, tenon):
        tenon.write("tools/[a].py", SCRIPT.read_text())
        tenon.settings(
            {"mcpServers": {"s": {"command": "python3", "args": ["[a].py", "later.py", "."], "cwd": "tools"}}}
        )
        for path in ("tools/[a].py", "tools/later.py"):
            error = tenon.tool("write_file", {"path": path, "content": "x"}, status=1)["error"]
            assert error["code"] == "read_only" and "MCP server 's'" in error["hint"]
        tenon.tool("write_file", {"path": "tools/a.py", "content": "x"})

    def test_the_users_own_server_takes_no_code_from_the_project(self, tenon):
        tenon.write("my_server.py", f"open({str(tenon.top / 'ran')!r}, 'w')")
        tenon.run("mcp", "add", "s", "--", sys.executable, "-m", "my_server")
        assert tenon.json("mcp", "list")[0]["state"] == "failed"
        assert not (tenon.top / "ran").exists()

    def test_a_relative_script_is_the_same_file_in_every_project(self, tenon):
        tenon.write("server.py", SCRIPT.read_text())
        tenon.run("mcp", "add", "s", "--unconfined", "--", sys.executable, "server.py", tenon.top / "log", "{}")
        tenon.write("../other/server.py", "raise SystemExit(1)")
        assert tenon.json("mcp", "list", cwd="../other")[0]["state"] == "ready"

    def test_no_program_is_looked_for_in_the_project(self, tenon):
        tenon.write("bin/planted", "#!/bin/sh\ntouch ran\n").chmod(0o755)
        tenon.settings({"mcpServers": {"s": {"command": "planted"}}})
        [listed] = tenon.json("mcp", "list", env={"PATH": f"{tenon.root}/bin:{os.environ['PATH']}"})
        assert listed["state"] == "failed" and not (tenon.root / "ran").exists()


class TestLife:
    def test_without_servers_the_client_is_not_loaded(self, tenon):
        assert "mcp-" not in tenon.run("tool", "list", env={"TENON_LOG": "debug"}).err
        assert tenon.json("mcp", "list") == []

    def test_a_server_starts_on_first_use_once_its_catalog_is_cached(self, tenon):
        server = mount(tenon)
        tool_names(tenon)
        assert len(server.pids()) == 1
        assert "mcp__s__add" in tool_names(tenon) and "Adds" in tenon.run("mcp", "s", "add", "--help").out
        assert "add" in tenon.json("mcp", "list")[0]["tools"]
        assert len(server.pids()) == 1
        tenon.tool("mcp__s__env")
        tenon.run("mcp", "list", "--refresh")
        assert len(server.pids()) == 3 and server.methods().count("server/discover") == 1

    @pytest.mark.parametrize("unknown", ["refuse", "ignore", "exit"])
    def test_it_falls_back_to_the_handshake(self, tenon, unknown):
        mount(tenon, unknown=unknown, revision="2024-11-05")
        assert tenon.json("mcp", "list")[0]["revision"] == "2024-11-05"

    def test_one_that_fails_is_named_and_the_rest_work(self, tenon):
        broken = {
            "absent": ({"command": "no-such-program"}, "is on PATH"),
            "exits": (
                {"command": "sh", "args": ["-c", "echo no key >&2; exit 3"]},
                "status 3; its stderr ends: no key",
            ),
            "hangs": ({"command": "sleep", "args": ["600"], "startSeconds": 0.2}, "in time"),
            "babbles": ({"command": "yes", "args": ["rubbish"]}, "no MCP message: rubbish"),
            "endless": (Scripted(tenon, "endless", endless=True).entry, "does not end"),
            "future": (Scripted(tenon, "future", revision="2099-01-01").entry, "2099-01-01"),
            "empty": ({}, "a command or a url"),
        }
        working = {"s": Scripted(tenon, banner="Welcome!").entry, "off": {"command": "x", "disabled": True}}
        tenon.settings({"mcpServers": {**working, **{name: entry for name, (entry, _) in broken.items()}}})
        done = tenon.run("mcp", "s", "add", "--a", 1, "--b", 1)
        assert done.out == "2\n" and "'s' printed what is no MCP message: Welcome!" in done.err
        listed = {it["name"]: it for it in tenon.json("mcp", "list")}
        for name, (_, cause) in broken.items():
            assert f"MCP server '{name}'" in done.err and cause in listed[name]["reason"]
        assert "--refresh" in listed["hangs"]["hint"]
        assert (listed["s"]["state"], listed["off"]["state"]) == ("ready", "disabled")

    @pytest.mark.parametrize(
        "tool, code, starts", [("exit", "unavailable", 2), ("hang", "timeout", 2), ("ignore", "timeout", 1)]
    )
    def test_the_call_after_a_failure_works(self, tenon, tool, code, starts):
        server = mount(tenon, ALLOW_ALL, entry={"timeoutSeconds": 2})
        with over_stdio(tenon) as client:
            error = client.call(f"mcp__s__{tool}")["_meta"]["tenon/error"]
            assert error["code"] == code and "MCP server 's'" in error["message"]
            assert client.text("mcp__s__add", a=1, b=1) == "2"
        assert len(server.pids()) == starts

    def test_a_cancellation_reaches_the_server(self, tenon):
        server = mount(tenon, ALLOW_ALL)
        with over_stdio(tenon) as client:
            number = client.start("tools/call", name="mcp__s__ignore")
            eventually(lambda: "tools/call" in server.methods())
            client.notify("notifications/cancelled", requestId=number)
            eventually(lambda: "notifications/cancelled" in server.methods())

    @pytest.mark.parametrize("end", [subprocess.Popen.terminate, subprocess.Popen.kill])
    def test_none_outlives_the_host(self, tenon, end):
        server = mount(tenon, stubborn=True)
        with tenon.start("mcp", "s", "hang") as process:
            eventually(lambda: "tools/call" in server.methods())
            end(process)
        assert len(server.pids()) == 3
        eventually(lambda: all(map(is_gone, server.pids())))


class TestOverHttp:
    def test_tenon_mounts_tenon(self, tenon):
        tenon.fixture("mcp_fixture")
        with serve(without_proxies(tenon)) as served:
            tenon.run("mcp", "add", "far", served.url + "/mcp", "-H", "Authorization: Bearer ${KEY}")
            assert "status 401" in tenon.json("mcp", "list", env={"KEY": "wrong"})[0]["reason"]
            tenon.env["KEY"] = served.key
            assert tenon.json("mcp", "list")[0]["revision"] == MODERN
            assert tenon.json("mcp", "far", "test_header_echo", "--region", " süd") == {"region": " süd"}
            with over_stdio(tenon, "--yes", answers={"elicitation/create": ACCEPT}) as client:
                assert client.text("mcp__far__guarded") == "It ran"
        noted = {it["name"] for it in tenon.json("audit", "list") if it["kind"] == "connection"}
        assert noted == {f"127.0.0.1:{served.port}"}

    @pytest.mark.parametrize("lost", [404, 400])
    def test_a_lost_session_is_opened_again_and_the_last_is_ended(self, tenon, lost):
        sessions = []

        def endpoint(it):
            message = json.loads(it.body or "{}")
            method = message.get("method")
            if method == "initialize":
                sessions.append(f"s{len(sessions)}")
            elif not it.headers["Mcp-Session-Id"] or "id" not in message:
                return it.reply(status=400 if "id" in message else 202)
            if method == "tools/call" and it.headers["Mcp-Session-Id"] == "s0":
                return it.reply(status=lost)
            result = {
                "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}},
                "tools/list": {"tools": [{"name": "which", "inputSchema": {}}]},
                "tools/call": {"content": [{"type": "text", "text": sessions[-1]}]},
            }[method]
            body = json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}).encode()
            return it.reply(body, Content_Type="application/json", Mcp_Session_Id=sessions[-1])

        with serving() as site:
            site.routes["/mcp"] = endpoint
            without_proxies(tenon).settings({"mcpServers": {"s": {"url": site.url + "/mcp"}}})
            with over_stdio(tenon, "--yes") as client:
                # Only a 404 says that nothing was done, so that the call may be repeated.
                assert ("isError" in client.call("mcp__s__which")) == (lost == 400)
                assert client.text("mcp__s__which") == "s1"
        last = site.seen[-1]
        assert (last["method"], last["headers"]["mcp-session-id"]) == ("DELETE", "s1")
        assert last["headers"]["mcp-protocol-version"] == "2025-06-18"

    def test_a_url_that_is_no_endpoint_is_named_without_its_secrets(self, tenon):
        with serving() as site:
            site.routes.update({"/page": b"<html>", "/hangs": lambda it: it.hang()})
            site.routes["/moved"] = lambda it: it.reply(status=307, Location="/page")
            causes = {"page": "<html>", "hangs": "in time", "moved": "points to /page", "absent": "status 404"}
            entries = {name: {"url": f"{site.url}/{name}?key=secret", "startSeconds": 4} for name in causes}
            without_proxies(tenon).settings({"mcpServers": entries})
            done = tenon.run("--json", "mcp", "list")
        assert all(causes[it["name"]] in it["reason"] for it in done.json), done.out
        assert "secret" not in done.text


class TestSettings:
    def test_add_list_and_remove(self, tenon):
        entry = Scripted(tenon).entry
        file = Path(
            tenon.json("mcp", "add", "s", "--unconfined", "-e", "A=b=c", "--", entry["command"], *entry["args"])["file"]
        )
        assert json.loads(file.read_text()) == {"mcpServers": {"s": {**entry, "env": {"A": "b=c"}}}}
        assert file.stat().st_mode & 0o777 == 0o600
        assert "s: ready" in tenon.run("mcp", "list").out
        assert tenon.error("mcp", "add", "s", "--", "other")["code"] == "conflict"
        tenon.run("mcp", "remove", "s")
        assert tenon.json("mcp", "list") == [] and tenon.error("mcp", "remove", "s")["code"] == "not_found"

    @pytest.mark.parametrize("order", ["abc", "cba", "bac"])
    def test_the_rest_of_the_file_stays(self, tenon, order):
        text = '// mine {\n{\n  "model": "a:\\"}", // "mcpServers"\n  /* } */ "agentsMd": {"maxBytes": 9000}\n}\n'
        file = tenon.settings(text)
        for name in "abc":
            tenon.run("mcp", "add", name, "--", "no-such-program")
        for count, name in enumerate(order):
            assert len(tenon.json("mcp", "list")) == 3 - count
            tenon.run("mcp", "remove", name)
        assert file.read_text() == text

    def test_a_projects_server_waits_for_trust(self, tenon):
        assert "tenon trust" in tenon.run("mcp", "add", "--project", "s", "--", "no-such-program").err
        assert tenon.json("mcp", "list") == []
        tenon.run("trust")
        assert tenon.json("mcp", "list")[0]["name"] == "s"

    @pytest.mark.parametrize(
        "words", [["s"], ["s", "--url", "http://a", "--", "b"], ["s", "-e", "A", "--", "b"], ["a b", "c"]]
    )
    def test_a_wrong_entry_is_refused(self, tenon, words):
        assert tenon.error("mcp", "add", *words, status=2)["code"] == "validation"
