"""The console's links, sessions and files. interop_console.py has its pages in a browser."""

import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import BUILD, SOURCE, write_file
from foreign import own_home, skill
from mcp_clients import Remote, over_stdio
from mcp_schema import MODERN
from puppet import eventually
from served import events_in, make_key, serve

ASSETS = SOURCE / "plugins/server/console/assets"


@pytest.fixture
def server(tenon):
    with serve(tenon) as served:
        yield served


def new_link(tenon):
    return tenon.json("console")["link"].partition("#")[2]


def spend(server, link, **more):
    return server.post("/console/session", {"link": link}, key=None, **more)


def new_session(tenon, server):
    return spend(server, new_link(tenon)).json["token"]


def test_at_a_terminal_the_server_prints_a_link_that_works(tenon, terminal, server):
    at = terminal("serve", "--listen", "127.0.0.1:0")
    at.expect("Listening on ")
    url = at.expect(". ")
    at.expect(f"{url}/console/#")
    assert spend(server, at.expect("\r\n")).status == 201


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_log_gets_no_link(tenon, flags):
    log = tenon.top / "log"
    with log.open("w") as file, tenon.start(*flags, "serve", "--listen", "127.0.0.1:0", stdout=file, stderr=file) as it:
        eventually(lambda: "`tenon console` makes a link" in log.read_text())
        it.terminate()
    assert "tenon_link_" not in log.read_text()


def test_json_at_a_terminal_gets_no_link(terminal):
    assert "tenon_link_" not in terminal("--json", "serve", "--listen", "127.0.0.1:0").expect("\r\n")


def test_a_link_buys_one_staff_session(tenon, server):
    made = tenon.run("console")
    assert re.fullmatch(rf"{server.url}/console/#tenon_link_[0-9a-f]{{32}}\n", made.out)
    link = made.out.strip().partition("#")[2]
    assert server.get("/v1/runs", key=link).status == 401

    with ThreadPoolExecutor(8) as pool:
        won, *lost = sorted(pool.map(lambda _: spend(server, link), range(8)), key=lambda it: it.status)
    assert [won.status, *(it.status for it in lost)] == [201] + [401] * 7
    assert "tenon console" in lost[0].error["hint"]
    assert "Set-Cookie" not in won.headers
    assert won.headers["Cache-Control"] == "no-store"
    session = won.json["token"]
    assert server.get("/v1/runs", key=session).json == []
    assert server.get("/console/session", key=session).json == {"project": "project"}
    assert spend(server, session).status == 401


def test_no_token_is_stored_or_logged(tenon, server):
    link = new_link(tenon)
    session = spend(server, link).json["token"]
    unspent = server.post("/v1/verbs/console", key=session).json["result"]["link"].partition("#")[2]
    assert unspent not in server.post("/console/session", f'{{"link": {unspent}', key=None).body.decode()
    log = server.stop()
    assert [it["actor"].split(":")[0] for it in tenon.json("audit", "list", "--transport", "http")] == ["console"]
    kept = log.encode() + b"".join(file.read_bytes() for file in tenon.home.rglob("*") if file.is_file())
    assert b"console_tokens" in kept or tenon.dialect == "postgres"
    assert not [token for token in (link, session, unspent) if token[-32:].encode() in kept]


def test_links_and_sessions_expire(tenon):
    tenon.settings({"console": {"linkSeconds": 100, "sessionSeconds": 200}})
    with serve(tenon) as server:
        link, session = new_link(tenon), new_session(tenon, server)
        tenon.sql("UPDATE console_tokens SET expires = expires - 100000")
        assert spend(server, link).status == 401
        assert server.get("/v1/runs", key=session).status == 200
        tenon.sql("UPDATE console_tokens SET expires = expires - 100000")
        assert server.get("/v1/runs", key=session).error["message"] == "the session has ended"


def test_a_session_can_be_ended_and_so_can_all(tenon, server):
    first, second, link = new_session(tenon, server), new_session(tenon, server), new_link(tenon)
    assert server.ask("DELETE", "/console/session", key=first).status == 204
    assert server.ask("DELETE", "/console/session").status == 404
    assert [server.get("/v1/runs", key=it).status for it in (first, second)] == [401, 200]
    assert tenon.json("console", "sign-out") == {"ended": 2}
    assert [server.get("/v1/runs", key=second).status, spend(server, link).status] == [401, 401]
    assert server.get("/v1/runs").status == 200


def test_a_page_of_another_port_gets_nowhere(tenon, server):
    link, session, other = new_link(tenon), new_session(tenon, server), "http://127.0.0.1:1"
    assert spend(server, link, Origin=other).status == 403
    assert server.post("/v1/verbs/console", key=session, Origin=other).status == 403
    assert server.post("/v1/verbs/console", key=None, Cookie=f"tenon-session={session}").status == 401
    assert spend(server, link, Origin=server.url).status == 201


def test_no_agent_can_make_a_link(tenon, server):
    assert server.post("/v1/verbs/console", key=make_key(tenon, "agent")).status == 403
    assert "for staff" in tenon.run("--yes", "sh", "-c", "tenon console", status=None).err
    with over_stdio(tenon, "--yes") as client:
        assert not [name for name in client.tools() if "console" in name]
        assert "for staff" in json.dumps(client.call("shell", command="tenon console"))
    over_http = Remote(server, MODERN, key=new_session(tenon, server))
    assert not [name for name in over_http.tools() if "console" in name]
    assert "tenon console" not in tenon.run("agents-md").out
    assert tenon.json("console", "sign-out") == {"ended": 1}


def test_the_verb_names_only_a_server_that_runs(tenon):
    assert "tenon serve" in tenon.error("console")["hint"]
    with serve(tenon) as server:
        assert tenon.json("console")["link"].startswith(server.url)
        server.process.kill()
        server.process.wait()
    assert tenon.error("console")["code"] == "unavailable"
    assert not list((tenon.home / "state/modules/console/servers").iterdir())


def test_of_several_servers_the_verb_takes_the_projects(tenon):
    for name in ("second", "third"):
        (tenon.top / name).mkdir()
    with serve(tenon) as first:
        assert tenon.json("-C", "../third", "console")["link"].startswith(f"{first.url}/")
        with serve(tenon, "-C", "../second", "serve", "--listen", "127.0.0.1:0") as second:
            assert tenon.json("console")["link"].startswith(f"{first.url}/")
            assert tenon.json("-C", "../second", "console")["link"].startswith(f"{second.url}/")
            assert second.url in tenon.error("-C", "../third", "console")["message"]


def test_a_link_can_lead_through_a_proxy(tenon):
    assert tenon.json("console", "--url", "https://app.example/t/")["link"].startswith(
        "https://app.example/t/console/#"
    )
    for wrong in ("app.example", "https://app.example/?x", "ftp://app.example"):
        assert tenon.error("console", "--url", wrong, status=2)["code"] == "validation"


def test_each_file_is_served_under_the_policy(server):
    for file in (it for it in ASSETS.rglob("*") if it.is_file()):
        answer = server.get(f"/console/{file.relative_to(ASSETS)}", key=None)
        assert (answer.status, answer.body) == (200, file.read_bytes())
        policy = dict(it.split(" ", 1) for it in answer.headers["Content-Security-Policy"].split("; "))
        assert policy.pop("img-src") == "'self' data:"
        assert set(policy.values()) == {"'none'", "'self'", "'script'"}
        assert policy["default-src"] == policy["trusted-types"] == policy["frame-ancestors"] == "'none'"
        assert answer.headers["Referrer-Policy"] == "no-referrer"
    assert server.get("/console", key=None).headers["Location"] == "console/"
    page = server.get("/console/", key=None)
    assert page.headers["Content-Type"].startswith("text/html")
    assert server.get("/console/", key=None, If_None_Match=page.headers["ETag"]).status == 304


def test_the_root_leads_to_it(server):
    answer = server.get("/", key=None)
    assert (answer.status, answer.headers["Location"]) == (307, "console/")


@pytest.mark.parametrize("route", ["GET /", "GET /{rest...}"])
def test_a_module_s_own_route_keeps_the_root(tenon, route):
    tenon.fixture("site")
    tenon.settings({"site": {"routes": [route]}})
    with serve(tenon) as server:
        assert server.get("/").status == 200


def test_what_is_installed_is_for_staff(tenon, server):
    agent = make_key(tenon, "agent")
    for path in ("/console/installed", "/console/connections/sandbox", "/console/stale-settings", "/v1/changes"):
        assert [server.get(path, key=key).status for key in (None, agent)] == [401, 403]


def test_the_skills_in_the_home_folder_are_shown_to_the_user_and_to_no_key(tenon):
    write_file(own_home(tenon) / ".agents/skills/diary/SKILL.md", skill("diary"))
    tenon.write(".agents/skills/deploy/SKILL.md", skill("deploy"))
    with serve(tenon) as server:
        for key, names in ((server.key, {"deploy"}), (new_session(tenon, server), {"deploy", "diary"})):
            assert {it["name"] for it in server.get("/console/installed", key=key).json["skills"]} == names


def test_a_settings_file_is_stale_once_its_values_or_its_trust_differ(tenon):
    def stale():
        return server.get("/console/stale-settings").json

    file = tenon.write("tenon.json", {"model": "a:b"})
    with serve(tenon) as server:
        tenon.write("tenon.json", '// A remark.\n{"model": "a:b"}')
        assert stale() == []
        tenon.write("tenon.json", {"model": "a:c"})
        assert stale() == [str(file)]
        tenon.write("tenon.json", {"model": "a:b"})
        tenon.run("--yes", "trust")
        assert stale() == [str(file)]


def test_nothing_else_is_served(tenon, server):
    beside = tenon.write("beside.js", "secret")
    for path in ("nothing.js", "core", "../module.json", "%2e%2e/module.json", beside, f"%2F{beside}"):
        assert server.get(f"/console/{path}", key=None).status in (400, 404)
    assert server.get("/console/session", key=None).status == 401
    for body in ("", "[]", '{"link": 1}'):
        assert server.post("/console/session", body, key=None).status == 400


def test_the_stream_of_changes_names_what_other_processes_change(tenon, model, server):
    def comes(topic):
        return any(topic in event["data"]["topics"] for event in events)

    model.plays("Done.")
    with server.open("GET", "/v1/changes") as response:
        events = events_in(response)
        assert next(events)["data"]["topics"] == ["runs", "jobs", "connections", "sessions", "modules", "settings"]
        model.run()
        assert comes("runs")
        tenon.run("job", "enqueue", "agent-jobs.watch", '{"runId": "none"}', "--max-attempts", "1")
        assert comes("jobs")
        tenon.run("worker", "--until-idle")
        assert comes("jobs")
        tenon.run("console", "sign-out")
        assert comes("sessions")
        tenon.module("notes")
        assert comes("modules")
        tenon.settings({"model": "a:b"})
        assert comes("settings")
        assert server.stop().count("warning") == 0


def test_an_installed_tree_that_was_moved_serves_it(tenon):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tenon.top / "first"], check=True, capture_output=True)
    prefix = (tenon.top / "first").rename(tenon.top / "moved here")
    tenon.program = prefix / "bin/tenon"
    with serve(tenon) as server:
        assert server.get("/console/views/runs/run.js", key=None).status == 200
    shutil.rmtree(next(prefix.glob("lib*/**/modules/console/assets")))
    with serve(tenon) as server:
        assert "Install Tenon again" in server.get("/console/", key=None).error["hint"]


def test_another_command_does_not_load_it(tenon):
    loaded = tenon.run("auth", "key", "list", env={"LD_DEBUG": "files"}).err
    assert "libauth.so" in loaded
    assert "libconsole.so" not in loaded


def test_a_server_starts_although_no_link_can_be_made(tenon):
    key = make_key(tenon)
    (tenon.home / "state/modules").mkdir(exist_ok=True)
    (tenon.home / "state/modules/console").write_text("in the way")
    with serve(tenon, key=key) as server:
        assert server.get("/health").status == 200
        assert "module 'console' could not announce itself" in server.stop()
