"""`tenon mcp serve`, in each revision."""

import base64
import json
import tomllib
from contextlib import ExitStack

import mcp_schema
import pytest
from mcp_clients import ACCEPT, over_stdio
from mcp_schema import META, MODERN, REVISIONS
from puppet import eventually

ELICIT = "elicitation/create"
SAMPLE = "sampling/createMessage"
NOTES = {
    "agent": {"agentsMd": [{"title": "Notes", "text": "One note a file."}]},
    "contributions": [
        {"kind": "materializer", "name": "notes", "path": "/notes/to do.md", "content": "Buy milk"},
        {"kind": "prompt", "name": "note", "text": "Take a note."},
        {"kind": "resource", "name": "note", "uri": "notes://first", "text": "The first"},
    ],
}


@pytest.fixture(params=REVISIONS)
def serve(request, tenon):
    tenon.fixture("mcp_fixture")
    with ExitStack() as stack:
        yield lambda *flags, **options: stack.enter_context(
            over_stdio(tenon, *flags, revision=request.param, **options)
        )


@pytest.fixture
def modern(tenon):
    tenon.fixture("mcp_fixture")
    with over_stdio(tenon, answers={ELICIT: ACCEPT}) as client:
        yield client


def code_of(result):
    assert result["isError"]
    return result["_meta"]["tenon/error"]["code"]


def test_the_schemas_refuse_a_wrong_message():
    if not mcp_schema.FOLDER.exists():
        pytest.skip("TENON_SPEC_FOLDER names no folder that holds mcp, so no message is checked against a schema")
    for revision in REVISIONS:
        with pytest.raises(Exception, match="required property"):
            mcp_schema.check(
                revision, {"jsonrpc": "2.0", "id": 1, "result": {"resultType": "complete"}}, "Server", "tools/list"
            )


class TestTools:
    def test_they_have_annotations_and_structured_output(self, serve, tenon):
        tenon.write("a.txt", 'a "quoted"\tbackslash \\, é\n' * 40)
        client = serve()
        tools = client.tools()
        assert tools["read_file"]["annotations"]["readOnlyHint"]
        assert tools["write_file"]["annotations"]["destructiveHint"]
        assert "entries" in tools["list_dir"]["outputSchema"]["properties"]
        result = client.call("read_file", path="a.txt")
        assert result["structuredContent"] == tenon.tool("read_file", {"path": "a.txt"})
        assert json.loads(result["content"][0]["text"]) == result["structuredContent"]

    def test_a_picture_comes_as_one(self, serve, tenon):
        picture = b"\x89PNG\r\n\x1a\n\0\0"
        tenon.write("a.png", picture)
        result = serve().call("read_file", path="a.png")
        assert base64.b64decode(result["content"][1]["data"]) == picture
        # Some clients would show their model that alone.
        assert "structuredContent" not in result and "outputSchema" not in serve().tools()["read_file"]

    def test_content_blocks_pass_as_they_are(self, serve):
        blocks = serve().call("test_multiple_content_types")["content"]
        assert [block["type"] for block in blocks] == ["text", "image", "resource"]

    def test_a_failure_is_a_result_for_the_model_and_an_unknown_tool_is_an_error(self, serve):
        client = serve()
        assert client.text("test_error_handling") == "error (conflict): this tool always fails\nhint: Use another."
        assert code_of(client.call("read_file", path=7)) == "validation"
        error = client.request("tools/call", name="read_fiel")["error"]
        assert error["code"] == -32602 and "Did you mean 'read_file'?" in error["message"]

    def test_an_agents_verbs_are_tools_and_those_of_staff_are_not(self, serve):
        client = serve()
        result = client.call("fixture_caller")
        assert result["content"][0]["text"] == result["structuredContent"]["printed"] == "printed\n"
        assert (result["structuredContent"]["audience"], result["structuredContent"]["transport"]) == ("agent", "mcp")
        assert not {"fixture_staff", "mcp_serve", "sh", "trust"} & set(client.tools())
        assert "error" in client.request("tools/call", name="fixture_staff")

    def test_a_verbs_path_passes_the_path_rules(self, serve, tenon):
        tenon.settings({"workspace": {"hidden": ["secret"], "readOnly": ["frozen"]}})
        client = serve()
        assert client.call("fixture_locate", file="a")["structuredContent"] == {"file": str(tenon.root / "a")}
        assert code_of(client.call("fixture_locate", file="secret")) == "forbidden"
        assert code_of(client.call("fixture_locate", file="frozen")) == "read_only"

    def test_progress_comes_only_where_it_is_asked_for(self, serve):
        client = serve()
        client.call("test_tool_with_progress")
        client.result("tools/call", name="test_tool_with_progress", _meta={"progressToken": "p"})
        assert client.noted("progress") == [{"progressToken": "p", "progress": n, "total": 100} for n in (0, 50, 100)]

    @pytest.mark.parametrize("level, count", [("debug", 4), ("info", 3), ("error", 0)])
    def test_the_log_keeps_to_the_clients_level(self, serve, level, count):
        client = serve()
        if not client.modern:
            client.result("logging/setLevel", level=level)
        client.result("tools/call", name="test_tool_with_logging", _meta={META + "logLevel": level})
        assert len(client.noted("message")) == count

    def test_a_slow_call_holds_up_no_other_and_can_be_cancelled(self, serve, tenon):
        client = serve()
        slow = client.start("tools/call", name="wait_for_cancellation", _meta={META + "logLevel": "info"})
        client.wait_for("message")
        assert client.text("count_up") == "1"
        client.notify("notifications/cancelled", requestId=slow)
        eventually((tenon.root / "cancelled").exists)
        assert client.text("count_up") == "2"  # This would get a response to the cancelled one.


class TestQuestions:
    def test_a_handler_runs_once_however_often_it_asks(self, serve):
        def answer(params):
            return {"action": "accept", "content": dict.fromkeys(params["requestedSchema"]["required"], "x")}

        result = serve(answers={ELICIT: answer}).call("test_input_required_result_multi_round")["structuredContent"]
        assert (result["runs"], result["first"]["content"], result["second"]["content"]) == (
            1,
            {"name": "x"},
            {"color": "x"},
        )

    def test_an_answer_must_fit_the_form(self, serve):
        assert code_of(serve(answers={ELICIT: ACCEPT}).call("test_elicitation")) == "validation"

    def test_the_clients_model_gives_a_sample(self, serve):
        sample = {"role": "assistant", "content": {"type": "text", "text": "Paris"}, "model": "m"}
        client = serve(answers={SAMPLE: sample})
        assert client.text("test_sampling", prompt="Capital?") == "LLM response: Paris"
        assert client.asked[0]["params"]["messages"][0]["content"]["text"] == "Capital?"

    def test_tenons_model_gives_it_where_the_client_has_none(self, serve, tenon):
        tenon.settings({"model": f"script:{tenon.write('turns.json', [{'expect': 'Capital?', 'text': 'Rome'}])}"})
        assert serve().text("test_sampling", prompt="Capital?") == "LLM response: Rome"

    def test_a_client_is_not_asked_for_what_it_lacks(self, serve):
        client = serve()
        response = client.request("tools/call", name="test_elicitation")
        if client.modern:
            assert response["error"]["data"] == {"requiredCapabilities": {"elicitation": {}}}
        else:
            assert code_of(response["result"]) == "unavailable"

    @pytest.mark.parametrize("action", ["accept", "decline", "cancel"])
    def test_approval_is_an_elicitation(self, serve, tenon, action):
        client = serve(answers={ELICIT: {"action": action}})
        result = client.call("shell", command="touch made")
        assert "touch made" in client.asked[0]["params"]["message"]
        assert (tenon.root / "made").exists() == (action == "accept") == ("isError" not in result)

    def test_without_elicitation_a_call_that_needs_approval_is_refused_with_a_hint(self, serve):
        error = serve().call("guarded")["_meta"]["tenon/error"]
        assert error["code"] == "approval_required" and "--yes" in error["hint"]

    def test_yes_approves_but_overrides_no_deny(self, serve, tenon):
        tenon.settings({"permissions": {"shell": {"deny": ["touch *"]}}})
        client = serve("--yes")
        assert client.text("guarded") == "It ran"
        assert code_of(client.call("shell", command="touch made")) == "forbidden"

    def test_a_state_serves_once_and_only_for_its_own_request(self, modern):
        asked = modern.once("tools/call", name="guarded", arguments={"n": 1})["result"]
        answers = {"inputResponses": dict.fromkeys(asked["inputRequests"], ACCEPT)}
        again = {**answers, "requestState": asked["requestState"]}
        assert "requestState" in modern.once("tools/call", name="guarded", arguments={"n": 1}, **answers)["result"]
        assert "error" in modern.once("tools/call", name="guarded", arguments={"n": 2}, **again)
        assert "content" in modern.once("tools/call", name="guarded", arguments={"n": 1}, **again)["result"]
        assert "error" in modern.once("tools/call", name="guarded", arguments={"n": 1}, **again)
        assert modern.request("tools/call", name="guarded", inputResponses={"a": 1})["error"]["code"] == -32602


class TestBesideTools:
    def test_the_instructions_are_agents_md_less_what_the_tools_say(self, serve, tenon):
        tenon.write("AGENTS.md", "Use tabs.")
        told, whole = serve().hello["instructions"], tenon.run("agents-md").out
        assert "Use tabs." in told and set(told.splitlines()) < set(whole.splitlines())
        assert "read_file" not in told and len(told) <= 4096

    def test_virtual_files_are_resources_and_other_files_are_not(self, serve, tenon):
        tenon.module("notes", **NOTES)
        client = serve()
        uris = {it["uri"] for it in client.result("resources/list")["resources"] if it["uri"].startswith("tenon:")}
        assert uris == {"tenon:///agent/AGENTS.md", "tenon:///notes/to%20do.md"}
        assert client.result("resources/read", uri="tenon:///notes/to%20do.md")["contents"][0]["text"] == "Buy milk"
        real = tenon.write("real.txt", "real")
        for uri in (f"tenon://{real}", f"tenon:///notes/..{real}"):
            assert client.request("resources/read", uri=uri)["error"]["code"] == (-32602 if client.modern else -32002)

    def test_a_template_is_read_and_completed(self, serve):
        client = serve()
        [template] = client.result("resources/templates/list")["resourceTemplates"]
        assert (
            client.result("resources/read", uri="test://template/a%20b/data")["contents"][0]["text"] == '{"id":"a b"}'
        )
        assert "error" in client.request("resources/read", uri="test://template/a/b/data")
        ref = {"type": "ref/resource", "uri": template["uriTemplate"]}
        result = client.result("completion/complete", ref=ref, argument={"name": "id", "value": "7"})
        assert result["completion"]["values"] == ["71", "72"]

    def test_a_prompt_is_filled_in_and_completed(self, serve):
        client, name = serve(), "test_prompt_with_arguments"
        assert name in [prompt["name"] for prompt in client.result("prompts/list")["prompts"]]
        [message] = client.result("prompts/get", name=name, arguments={"arg1": "{{arg2}}", "arg2": "b"})["messages"]
        assert message["content"]["text"] == "Prompt with arguments: arg1='{{arg2}}', arg2='b'"
        assert "'arg1'" in client.request("prompts/get", name=name)["error"]["message"]
        ref, typed = {"type": "ref/prompt", "name": name}, {"name": "arg1", "value": "Pa"}
        assert client.result("completion/complete", ref=ref, argument=typed)["completion"]["values"] == [
            "paris",
            "park",
        ]

    def test_a_long_list_has_pages(self, serve, tenon):
        tenon.module("many", contributions=[{"kind": "prompt", "name": f"p{n}", "text": "x"} for n in range(1200)])
        client = serve("--modules", "many")
        first = client.result("prompts/list")
        second = client.result("prompts/list", cursor=first["nextCursor"])
        assert len({it["name"] for it in first["prompts"] + second["prompts"]}) == 1200 and "nextCursor" not in second
        assert client.request("prompts/list", cursor="x")["error"]["code"] == -32602

    def test_a_reload_changes_the_lists(self, serve, tenon):
        tenon.fixture("shifting")
        tenon.env["TENON_MODULES_WORKERS"] = "shifting"
        client = serve()
        client.listen()
        before = set(client.tools())
        client.call("test_trigger_tool_change")
        client.wait_for("tools/list_changed")
        client.wait_for("prompts/list_changed")
        [added] = set(client.tools()) - before
        assert client.text(added) == added

    def test_a_subscriber_hears_of_a_change(self, serve):
        client = serve()
        client.listen("test://static-text", "test://watched-resource")
        client.call("count_up")
        assert client.wait_for("resources/updated")["uri"] == "test://watched-resource"


class TestNarrowing:
    def test_modules_narrows_all_that_is_served(self, serve, tenon):
        tenon.module("notes", **NOTES)
        client = serve("--modules", "files,sandbox", "--yes")
        served = {tool["name"] for tool in tenon.json("tool", "list") if tool["module"] in ("files", "sandbox")}
        assert set(client.tools()) == served
        assert "error" in client.request("tools/call", name="count_up")
        assert client.result("prompts/list")["prompts"] == []
        assert [it["uri"] for it in client.result("resources/list")["resources"]] == ["tenon:///agent/AGENTS.md"]
        assert "error" in client.request("resources/read", uri="notes://first")
        assert "One note" not in client.hello["instructions"] and "fixture" not in client.hello["instructions"]
        assert code_of(client.call("read_file", path="/notes/to do.md")) == "forbidden"
        assert "no verb is named" in client.text("shell", command="tenon fixture caller")
        assert "fixture" not in client.text("shell", command="tenon --help; cat /agent/AGENTS.md")

    def test_the_shell_has_the_verbs_of_what_is_named(self, serve):
        client = serve("--modules", "sandbox", "--modules", "mcp_fixture", "--yes")
        assert "printed" in client.text("shell", command="tenon fixture caller")

    def test_the_guards_of_other_modules_still_hold(self, serve, tenon):
        tenon.settings({"permissions": {"patchApply": {"decision": "deny"}}})
        assert code_of(serve("--modules", "files", "--yes").call("apply_patch", patch="x")) == "forbidden"

    def test_a_profile_narrows_without_naming_the_server(self, serve, tenon):
        client = serve("--profile", tenon.write("only.json", {"modules": ["mcp_fixture"]}))
        assert "count_up" in client.tools() and "read_file" not in client.tools()
        others = [it["uri"] for it in client.result("resources/list")["resources"] if not it["uri"].startswith("test:")]
        assert others == ["tenon:///agent/AGENTS.md"]

    def test_an_unknown_module_is_named(self, tenon):
        assert tenon.error("mcp", "serve", "--modules", "file", status=2)["hint"] == "Did you mean 'files'?"


class TestStdio:
    def exchange(self, tenon, *messages):
        lines = [it if isinstance(it, str) else json.dumps(it) for it in messages]
        return [json.loads(line) for line in tenon.run("mcp", "serve", stdin="\r\n".join(lines)).out.splitlines()]

    def request(self, number, method, **params):
        return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}

    @pytest.mark.parametrize("wanted, agreed", [("2024-11-05",) * 2, ("2025-03-26",) * 2, ("2031-01-01", "2025-11-25")])
    def test_an_older_client_is_accepted(self, tenon, wanted, agreed):
        sent = self.request(1, "initialize", protocolVersion=wanted, capabilities={}), self.request(2, "tools/list")
        results = {it["id"]: it["result"] for it in self.exchange(tenon, *sent)}
        assert results[1]["protocolVersion"] == agreed and results[2]["tools"]

    def test_the_revision_that_had_batches_gets_them(self, tenon):
        batch = [
            self.request(2, "ping"),
            {"jsonrpc": "2.0", "method": "notifications/initialized"},
            self.request(3, "ping"),
        ]
        received = self.exchange(tenon, self.request(1, "initialize", protocolVersion="2025-03-26"), batch)
        [responses] = [it for it in received if isinstance(it, list)]
        assert sorted(it["id"] for it in responses) == [2, 3]

    def test_it_goes_on_after_bad_messages(self, tenon):
        other = {META + "protocolVersion": "2031-01-01", META + "clientCapabilities": {}}
        received = self.exchange(
            tenon,
            *("{not json", "", "[]", "[" * 1000, "x" * (65 << 20)),
            {"jsonrpc": "2.0", "id": 1, "method": "ping", "params": 7},
            self.request(2, "tools/list"),
            self.request(3, "tools/list", _meta=other),
            self.request(4, "ping"),
        )
        codes = [it.get("error", {}).get("code") for it in received]
        assert codes == [-32700, -32600, -32700, -32700, -32600, -32602, -32022, None]
        assert MODERN in received[-2]["error"]["data"]["supported"]

    def test_it_still_reads_when_every_thread_is_busy(self, modern):
        slow = [
            modern.start("tools/call", name="wait_for_cancellation", _meta={META + "logLevel": "info"})
            for _ in range(300)
        ]
        while len(modern.noted("message")) < 255:
            modern.receive()
        for number in slow:
            modern.notify("notifications/cancelled", requestId=number)
        assert modern.text("count_up") == "1"

    def test_a_ping_is_answered_when_every_thread_is_busy(self, tenon):
        tenon.fixture("mcp_fixture")
        with over_stdio(tenon, revision="2025-11-25") as client:
            for _ in range(300):
                client.start("tools/call", name="wait_for_cancellation")
            assert client.result("ping") == {}

    def test_the_end_of_the_input_cancels_what_still_runs(self, serve, tenon):
        client = serve()
        client.start("tools/call", name="wait_for_cancellation")
        client.process.stdin.close()
        assert client.process.wait(60) == 0 and (tenon.root / "cancelled").exists()

    def test_it_loads_no_curl_database_or_http_server(self, modern):
        modern.tools()
        with open(f"/proc/{modern.process.pid}/maps") as maps:
            loaded = maps.read()
        assert "libmcp-server" in loaded
        assert not [name for name in ("libcurl", "libsqlite", "libserver", "libmcp-client") if name in loaded]


@pytest.mark.parametrize(
    "client, key",
    [("claude-code", "mcpServers"), ("vscode", "servers"), ("codex", "mcp_servers"), ("zed", "context_servers")],
)
def test_config_prints_what_starts_the_server_from_any_folder(tenon, client, key):
    text = tenon.run("mcp", "config", client, "--modules", "files").out
    entry = (tomllib if client == "codex" else json).loads(text)[key]["tenon"]
    assert entry["command"] == str(tenon.program)
    tenon.write("a.txt", "alpha")
    meta = {META + "protocolVersion": MODERN, META + "clientCapabilities": {}}
    params = {"name": "read_file", "arguments": {"path": "a.txt"}, "_meta": meta}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    assert "alpha" in tenon.run(*entry["args"], stdin=request, cwd=tenon.modules).out


@pytest.mark.parametrize("flag, cause", [("--modules", "no module is named"), ("--profile", "no profile is named")])
def test_config_refuses_what_the_server_would(tenon, flag, cause):
    assert cause in tenon.run("mcp", "config", "vscode", flag, "flies", status=2).err


@pytest.mark.parametrize("client", ["claude-code", "codex", "cursor", "gemini", "opencode", "vscode", "zed"])
def test_an_agent_cannot_change_how_a_client_starts_its_servers(tenon, client):
    file = tenon.json("mcp", "config", client)["file"]
    assert tenon.tool("write_file", {"path": file, "content": "{}"}, status=1)["error"]["code"] == "read_only"
