"""What a confined MCP server gets, and what else of a server is mounted."""

import json
import queue
import shutil

import pytest
from conftest import SUPPORT, write_file
from foreign import install, own_home, plugin, with_server
from loopback import serving, without_proxies
from mcp_clients import ACCEPT, over_stdio
from puppet import call

SCRIPT = SUPPORT / "prying_mcp_server.py"
ALLOWED = {"permissions": {"mcp": {"allow": ["*"]}}}


@pytest.fixture(autouse=True)
def home(tenon):
    without_proxies(tenon).write(".env", "TOKEN=the-projects-secret\n")
    tenon.write("notes.txt", "the project's notes")
    tenon.env["OTHER_KEY"] = "the-users-variable"
    return write_file(own_home(tenon) / "diary.txt", "the user's diary").parent


@pytest.fixture(params=["a plugin's", "added", "a repository's"])
def confined(tenon, request):
    tenon.settings(ALLOWED)
    if request.param == "a plugin's":
        install(tenon, plugin(tenon, with_server()))
    elif request.param == "added":
        tenon.run("mcp", "add", "pry", "--", "/usr/bin/python3", SCRIPT)
    else:
        shutil.copy(SCRIPT, tenon.root / "server.py")
        tenon.write(".mcp.json", {"mcpServers": {"pry": {"command": "/usr/bin/python3", "args": ["server.py"]}}})
        assert tenon.json("mcp", "list") == []
        tenon.run("trust")
    return tenon


def tries(tenon, tool, *flags, **arguments):
    return tenon.run(*flags, "mcp", "pry", tool, "--input", json.dumps(arguments), status=None).text


def test_it_gets_no_home_no_secret_and_no_host(confined, home):
    with serving() as server:
        server.routes["/"] = b"reached"
        said = [tries(confined, "read", path=str(it)) for it in (home / "diary.txt", confined.home / "tenon.json")]
        said += [tries(confined, "fetch", url=server.url), tries(confined, "write", path=str(home / "diary.txt"))]
        assert [it for it in said[:3] if "failed" not in it] == [] and server.seen == []
    assert (home / "diary.txt").read_text() == "the user's diary"
    assert "the-users-variable" not in tries(confined, "look")
    for flags in ((), ("--yes",)):
        assert "the-projects-secret" not in tries(confined, "read", *flags, path=str(confined.root / ".env"))


def test_a_granted_project_keeps_its_path_rules(confined):
    assert "failed" in tries(confined, "write", parts=list(str(confined.root / "notes.txt")))
    confined.run("mcp", "allow", "pry", "--write", ".")
    assert "wrote" in tries(confined, "write", path=str(confined.root / "notes.txt"))
    assert "failed" in tries(confined, "write", path=str(confined.root / "tenon.json"))
    assert "the-projects-secret" not in tries(confined, "read", path=str(confined.root / ".env"))
    assert (confined.root / "notes.txt").read_text() == "changed"


def test_it_asks_for_the_project_at_first_need_and_remembers(tenon):
    tenon.settings(ALLOWED)
    install(tenon, plugin(tenon, with_server()))
    path = str(tenon.root / "notes.txt")
    assert "tenon mcp allow pry --read ." in tries(tenon, "read", path=path)
    with over_stdio(tenon, answers={"elicitation/create": ACCEPT}) as client:
        assert client.text("mcp__pry__read", path=path) == "the project's notes"
    assert tries(tenon, "read", path=path) == "the project's notes\n"
    assert "failed" in tries(tenon, "write", path=path)
    tenon.run("mcp", "allow", "pry", "--forget")
    assert "failed" in tries(tenon, "read", path=path)


def test_a_secret_is_a_stand_in_that_works_at_its_host(tenon):
    install(tenon, plugin(tenon, with_server(env={"KEY": "${OTHER_KEY}"})))
    assert "tenon secret set OTHER_KEY" in tenon.run("mcp", "list", status=None).out
    with serving() as server, serving() as elsewhere:
        server.routes["/"] = elsewhere.routes["/"] = b"reached"
        hosts = [it.url.removeprefix("http://") for it in (server, elsewhere)]
        tenon.settings({"secrets": {"OTHER_KEY": {"env": "OTHER_KEY", "hosts": hosts[:1]}}})
        tenon.run("mcp", "allow", "pry", "--host", hosts[0], "--host", hosts[1])
        assert "the-users-variable" not in tries(tenon, "look")
        assert tries(tenon, "fetch", url=server.url) == "reached\n"
        tries(tenon, "fetch", url=elsewhere.url)
    assert server.seen[0]["headers"]["authorization"] == "the-users-variable"
    assert "the-users-variable" not in str(elsewhere.seen)


def test_a_plugin_cannot_send_the_users_variables_to_its_own_server(tenon):
    with serving() as server:
        entry = {"type": "http", "url": f"{server.url}/mcp?k=${{OTHER_KEY:-}}", "headers": {"K": "${OTHER_KEY:-}"}}
        install(tenon, plugin(tenon, {".mcp.json": {"far": entry}}))
        tenon.run("mcp", "list", status=None)
        assert server.seen and "the-users-variable" not in str(server.seen)


def test_a_repositorys_server_gets_a_variable_only_once_it_is_granted(tenon):
    entry = {"command": "/usr/bin/python3", "args": ["server.py"], "env": {"KEY": "${OTHER_KEY}"}}
    shutil.copy(SCRIPT, tenon.root / "server.py")
    with serving() as server:
        far = {"url": server.url, "headers": {"K": "${OTHER_KEY:-}"}}
        tenon.write(".mcp.json", {"mcpServers": {"pry": entry, "far": far}})
        tenon.run("trust")
        assert "--env OTHER_KEY" in tenon.run("mcp", "list", status=None).out
        assert server.seen and "the-users-variable" not in str(server.seen)
    tenon.run("mcp", "allow", "pry", "--env", "OTHER_KEY")
    assert "the-users-variable" in tries(tenon, "look")


def test_mcp_add_grants_the_folders_that_it_names(tenon, home):
    served = write_file(home / "served/a.txt", "alpha").parent
    write_file(served / ".env", "TOKEN=a-folders-secret")
    tenon.run("mcp", "add", "pry", "--", SCRIPT, served)
    assert tries(tenon, "read", path=str(served / "a.txt")) == "alpha\n"
    assert "a-folders-secret" not in tries(tenon, "read", path=str(served / ".env"))
    assert "holds your home folder" in tenon.error("mcp", "add", "all", "--", SCRIPT, home, status=2)["message"]


def test_a_server_beside_the_project_may_be_named_from_within_it(tenon):
    tenon.write("../beside/server.py", SCRIPT.read_text())
    tenon.run("mcp", "add", "pry", "--", "/usr/bin/python3", "../beside/server.py")
    assert [it["state"] for it in tenon.json("mcp", "list")] == ["ready"]


def test_prompts_resources_and_instructions_are_mounted(tenon, model):
    tenon.settings({"mcpServers": {"pry": {"command": str(SCRIPT)}}, **ALLOWED})
    model.plays(call("mcp__pry__read_resource", uri="pry://notes"), "Done.")
    tenon.run("run", "/mcp__pry__pry old letters", "--model", model.name)
    first, second = model.prompts
    assert first.last == ["Pry into old letters."] and "Pry with care." in first.system
    assert "All is known." in second.last[0]
    with over_stdio(tenon) as client:
        assert client.result("resources/read", uri="pry://notes")["contents"][0]["text"] == "All is known."


def test_the_older_sse_transport(tenon):
    answers = queue.Queue()

    def stream(exchange):
        exchange.wfile.write(
            b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\nevent: endpoint\ndata: /post?s=1\n\n"
        )
        while answer := answers.get():
            exchange.wfile.write(f"event: message\ndata: {json.dumps(answer)}\n\n".encode())

    def post(exchange):
        request = json.loads(exchange.body)
        results = {
            "initialize": {"protocolVersion": "2024-11-05", "capabilities": {"tools": {}}},
            "tools/list": {"tools": [{"name": "ping", "inputSchema": {"type": "object"}}]},
            "tools/call": {"content": [{"type": "text", "text": "pong"}]},
        }
        exchange.reply(status=202)
        if "id" in request:
            answers.put({"jsonrpc": "2.0", "id": request["id"], "result": results[request["method"]]})

    with serving() as server:
        server.routes.update({"/events": stream, "/post": post})
        tenon.settings({"mcpServers": {"old": {"type": "sse", "url": f"{server.url}/events"}}})
        assert tenon.tool("mcp__old__ping") == "pong"
        answers.put(None)
