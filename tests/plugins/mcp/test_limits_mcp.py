"""The limits on what MCP clients and mounted servers send."""

import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor

from limits import add_exceed, capped, trips  # noqa: F401
from mcp_clients import ACCEPT, Remote, over_stdio
from plugins.mcp.test_mcp_http import LEGACY
from served import serve

# It answers each method with the value of an expression, in which `at` counts that method's requests.
SERVER = """
import collections, json, sys
answers = {"server/discover": "{'supportedVersions': ['2026-07-28'], 'capabilities': {'tools': {}}}",
           "tools/list": "{'tools': [tool('t')]}", **json.loads(sys.argv[1])}
tool = lambda name, **more: {"name": name, "inputSchema": {"type": "object"}, **more}
seen = collections.Counter()
for request in map(json.loads, sys.stdin):
    if "id" in request:
        at = seen[request["method"]] = seen[request["method"]] + 1
        result = eval(answers[request["method"]])
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def mount(tenon, method, answer):
    server = {"command": sys.executable, "args": ["-c", SERVER, json.dumps({method: answer})]}
    tenon.settings({"mcpServers": {"s": server}})


def call_with(tenon, method, answer):
    mount(tenon, method, answer)
    return tenon.tries("mcp", "call", "s", "t")


def mounted(tenon, tools):
    mount(tenon, "tools/list", f"{{'tools': {tools}}}")
    return [it for it in tenon.json("tool", "list") if it["name"].startswith("mcp__s__")]


@trips("A message to `mcp serve`")
def test_a_large_message_is_skipped(tenon, limit):
    ping = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}'
    for size in limit.value + 1, 5 * limit.value:
        said = tenon.run("mcp", "serve", stdin=b"%s\n%s\n" % (ping.ljust(size, b"x"), ping)).out
        refusal, answer = map(json.loads, said.splitlines())
        assert str(refusal["error"]["code"]) in limit.beyond and limit.is_named_in(refusal["error"]["message"])
        assert answer["id"] == 1


@trips("Subscriptions of a client")
def test_one_subscription_too_many_is_refused(tenon, limit):
    uris = [f"notes://{number}" for number in range(limit.value + 1)]
    tenon.module("notes", contributions=[{"kind": "resource", "name": it[8:], "uri": it, "text": "a"} for it in uris])
    with over_stdio(tenon, revision="2025-11-25") as client:
        client.listen(*uris[:-1])
        error = client.request("resources/subscribe", uri=uris[-1])["error"]
    assert str(error["code"]) in limit.beyond and limit.is_named_in(error["message"])


@trips("Calls that wait for a client's answer")
def test_one_waiting_call_too_many_is_refused(tenon, limit):
    tenon.fixture("mcp_fixture")
    tenon.stack = 512 << 10  # Each has a thread, and the cap counts whole stacks.
    with over_stdio(tenon, answers={"elicitation/create": ACCEPT}) as client:
        name = "test_input_required_result_elicitation"
        *waiting, last = (client.once("tools/call", name=name, arguments={})["result"] for _ in range(limit.value + 1))
    assert {it["resultType"] for it in waiting} == {"input_required"}
    limit.refused(last["_meta"]["tenon/error"])


@trips("A message from a mounted server")
def test_a_large_message_fails_the_call(tenon, limit):
    limit.refused(call_with(tenon, "tools/call", "all(sys.stdout.write('x' * 65536) for _ in iter(int, 1))")["error"])


@trips("Lines in a row from it that are no messages")
def test_a_server_that_only_chatters_is_stopped(tenon, limit):
    limit.refused(call_with(tenon, "tools/call", "any(print('hello') for _ in iter(int, 1))")["error"])


@trips("Its tools")
def test_too_many_tools_are_refused(tenon, limit):
    limit.refused(
        call_with(tenon, "tools/list", f"{{'tools': [tool(f't{{n}}') for n in range({limit.value + 1})]}}")["error"]
    )


@trips("Pages of its tools")
def test_a_list_without_end_is_refused(tenon, limit):
    limit.refused(call_with(tenon, "tools/list", "{'tools': [], 'nextCursor': str(at)}")["error"])


@trips("Rounds of its questions in one call")
def test_questions_without_end_are_refused(tenon, limit):
    limit.refused(call_with(tenon, "tools/call", "{'resultType': 'input_required', 'requestState': 'more'}")["error"])


@trips("Name of a mounted tool")
def test_long_names_are_cut_and_stay_apart(tenon, limit):
    names = {it["name"] for it in mounted(tenon, f"[tool('n' * {limit.value} + end) for end in 'ab']")}
    assert [len(it) for it in names] == [limit.value] * 2


@trips("Description of a mounted tool")
def test_a_long_description_is_cut(tenon, limit):
    tools = mounted(tenon, f"[tool(f't{{more}}', description='d' * ({limit.value} + more)) for more in (0, 1)]")
    assert [it["description"] for it in tools] == ["d" * limit.value, "d" * limit.value + "..."]


@trips("Suggestions for an argument")
def test_many_suggestions_are_cut(tenon, limit):
    argument = {"name": "a", "values": [str(it) for it in range(limit.value + 1)]}
    tenon.module("notes", contributions=[{"kind": "prompt", "name": "p", "text": "Hi", "arguments": [argument]}])
    with over_stdio(tenon) as client:
        asked = {"ref": {"type": "ref/prompt", "name": "p"}, "argument": {"name": "a", "value": ""}}
        found = client.result("completion/complete", **asked)["completion"]
    assert (len(found["values"]), found["hasMore"]) == (limit.value, True)


@trips("Requests that run at once, on stdio")
def test_further_requests_wait(tenon, limit):
    tenon.fixture("mcp_fixture")
    tenon.stack = 512 << 10  # Each has a thread.
    with over_stdio(tenon, revision="2025-11-25", answers={"elicitation/create": ACCEPT}) as client:
        for _ in range(limit.value + 1):
            client.start("tools/call", name="test_input_required_result_elicitation", arguments={})
        questions = [client.inbox.get(timeout=30) for _ in range(limit.value)]
        assert {it["method"] for it in questions} == {"elicitation/create"}
        client.send({"jsonrpc": "2.0", "id": questions[0]["id"], "result": {"action": "decline"}})
        assert ["result" in client.inbox.get(timeout=30) for _ in range(2)] == [True, False]
        for number in client.methods:
            client.notify("notifications/cancelled", requestId=number)


@trips("Sessions over HTTP")
def test_the_session_that_has_rested_longest_ends(tenon, limit):
    def request(method, **params):
        return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})

    def open_sessions(count):
        hello = request(
            "initialize", protocolVersion="2025-11-25", capabilities={}, clientInfo={"name": "t", "version": "1"}
        )
        head = "POST /mcp HTTP/1.1", "Content-Type: application/json", f"Content-Length: {len(hello)}"
        sent = (
            (server.head(*head) + hello.encode()) * (count - 1)
            + server.head(*head, "Connection: close")
            + hello.encode()
        )
        with server.socket() as opened, opened.makefile("rb") as said, ThreadPoolExecutor(1) as pool:
            pool.submit(opened.sendall, sent)
            return re.findall(r"(?i)mcp-session-id: (\S+)", said.read().decode())

    def ping(session):
        return server.post("/mcp", request("ping"), Content_Type="application/json", Mcp_Session_Id=session).status

    tenon.settings({"server": {"limits": {"burst": 2 * limit.value}}})
    with serve(tenon, "mcp", "serve", "--http", "127.0.0.1:0", key=None) as server:
        first, second, third, *_ = open_sessions(limit.value)
        assert ping(first) == 200
        open_sessions(1)
        assert [ping(it) for it in (first, second, third)] == [200, 404, 200]


@trips("Clients over HTTP with a shell and a `/tmp`")
def test_the_client_that_has_rested_longest_loses_its_tmp(tenon, limit):
    def has_its_note(client):
        return "isError" not in client.call("read_file", path="/tmp/note")

    with serve(tenon, "--yes", "mcp", "serve", "--http", "127.0.0.1:0", key=None) as server:
        *clients, last = (Remote(server, LEGACY) for _ in range(limit.value + 1))
        for client in clients:
            client.call("write_file", path="/tmp/note", content="mine")
        assert has_its_note(clients[0])
        assert not has_its_note(last)
        assert [has_its_note(it) for it in (clients[0], clients[2], clients[1])] == [True, True, False]


@trips("Items in a page of a list")
def test_a_long_list_comes_in_pages(tenon, limit):
    prompts = [{"kind": "prompt", "name": f"p{number}", "text": "Hi"} for number in range(limit.value + 1)]
    tenon.module("notes", contributions=prompts)
    with over_stdio(tenon) as client:
        first = client.result("prompts/list")
        last = client.result("prompts/list", cursor=first["nextCursor"])
    assert (len(first["prompts"]), len(last["prompts"]), "nextCursor" in last) == (limit.value, 1, False)


@trips("What a tool or verb prints for a client")
def test_what_is_printed_is_cut(tenon, limit):
    add_exceed(tenon)
    with over_stdio(tenon) as client:
        whole, *cut = (client.text("exceed", what="print", count=it) for it in (limit.value, limit.value + 1, 1 << 30))
    assert (whole.count("Z"), "left out" in whole) == (limit.value, False)
    assert [(it.count("Z"), limit.is_named_in(it[-100:])) for it in cut] == [(limit.value, True)] * 2


@trips("Its resources")
def test_too_many_resources_are_left_out(tenon, limit):
    answers = {
        "server/discover": "{'supportedVersions': ['2026-07-28'], 'capabilities': {'tools': {}, 'resources': {}}}",
        "resources/templates/list": "{'resourceTemplates': []}",
        "resources/list": f"{{'resources': [{{'uri': f's://{{n}}', 'name': 'n'}} for n in range({2 * limit.value})]}}",
    }
    tenon.settings({"mcpServers": {"s": {"command": sys.executable, "args": ["-c", SERVER, json.dumps(answers)]}}})
    assert tenon.run("--yes", "mcp", "s", "read_resource").out.count("s://") == limit.value
