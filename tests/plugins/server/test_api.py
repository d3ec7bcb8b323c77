"""The server's routes for the catalog, calls, runs and approvals."""

import base64
import json
import signal
import subprocess
from contextlib import ExitStack
from threading import Event

import pytest
from puppet import call, eventually
from served import events_in, make_key, serve

STREAM = {"Accept": "text/event-stream"}


@pytest.fixture
def server(tenon):
    tenon.fixture("probe")
    tenon.fixture("doors")
    tenon.fixture("site")
    with serve(tenon) as served:
        yield served


def dispatch(server, name, key="", **wanted):
    return server.post("/v1/dispatch", {"name": name, **wanted}, key=key)


def stream(server, name, key="", **wanted):
    return server.open("POST", "/v1/dispatch", {"name": name, **wanted}, key=key, **STREAM)


def names(descriptors):
    return [descriptor["name"] for descriptor in descriptors]


def test_the_catalog_has_what_the_caller_may_use(tenon, server):
    staff, agent = (server.get("/v1/catalog", key=key) for key in ("", make_key(tenon, "agent")))
    assert {"probe staff", "probe echo", "module list"} <= set(names(staff.json["verbs"]))
    assert {"probe agent", "probe echo"} == {"probe agent", "probe echo", "probe staff"} & set(
        names(agent.json["verbs"])
    )
    assert names(staff.json["tools"]) == sorted(names(tenon.json("tool", "list")))
    assert staff.headers["etag"] != agent.headers["etag"]


def test_the_etag_covers_the_whole_catalog(tenon, server):
    tag = server.get("/v1/catalog").headers["etag"]
    for known in (tag, f'"other", W/{tag}'):
        answer = server.get("/v1/catalog", If_None_Match=known)
        assert (answer.status, answer.body, answer.headers["etag"]) == (304, b"", tag)
    with serve(tenon) as again:
        assert again.get("/v1/catalog", If_None_Match=tag).status == 304
    tags = {tag}
    manifest = json.loads((tenon.modules / "doors/module.json").read_text())
    for limit in (10, 20):
        manifest["code"]["contributions"][0]["inputSchema"]["properties"]["times"]["maximum"] = limit
        (tenon.modules / "doors/module.json").write_text(json.dumps(manifest))
        with serve(tenon) as changed:
            tags.add(changed.get("/v1/catalog").headers["etag"])
    assert len(tags) == 3


def test_a_call_gives_its_result_status_and_output(server):
    assert dispatch(server, "probe echo", input={"a": 1}).json == {"result": {"a": 1}, "status": 0}
    assert server.post("/v1/verbs/probe/value", {"value": 5, "status": 3}).json == {"result": 5, "status": 3}
    assert server.post("/v1/tools/probe_echo").json["result"] == {}
    assert dispatch(server, "probe_info", kind="tool").json["result"]["caller"]["transport"] == "http"
    assert dispatch(server, "probe cat", stdin="ü\n" * 5000).json["stdout"] == {"text": "ü\n" * 5000}
    assert dispatch(server, "doors greet", input={"name": "Ada"}, wantsText=True).json["text"] == "Hello, Ada!\n"


def test_each_request_is_a_trace_of_its_own(server):
    assert len({server.post("/v1/tools/probe_info").json["result"]["traceId"] for _ in range(2)}) == 2


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b'{"name": ', 400, "invalid JSON"),
        (b'{"name": "a", "name": "b"}', 400, "twice"),
        (b"[" * 100_000, 400, "nested"),
        ([], 400, "object"),
        ({}, 400, "name"),
        ({"name": "probe echo", "inptu": {}}, 400, "inptu"),
        ({"name": "probe flags", "input": {"n": 99}}, 400, "10"),
        ({"name": "probe.echo", "kind": "service"}, 400, "kind"),
        ({"name": "probe echo", "interactive": True}, 400, "stream"),
        ({"name": "nothing"}, 404, "no verb"),
        ({"name": "probe_throw", "kind": "tool"}, 500, "boom"),
        ({"name": "doors wait", "timeoutMs": 20}, 504, "time"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_call_gets_its_status_and_cause(server, body, status, cause):
    for headers in ({}, {} if cause == "stream" else STREAM):
        answer = server.post("/v1/dispatch", body, **headers)
        assert (answer.status, cause in answer.error["message"]) == (status, True), answer.body


def test_events_are_streamed_while_the_call_runs(tenon, server):
    with stream(server, "doors wait", input={"say": True}) as response:
        events = events_in(response)
        assert next(events)["data"] == {"event": {"type": "stdout"}, "base64": base64.b64encode(b"\xffwait").decode()}
        tenon.write("go", "")
        assert list(events) == [{"event": "result", "data": {"result": "went", "status": 0}}]
    (tenon.root / "go").unlink()
    with stream(server, "doors wait", input={"say": True}, timeoutMs=200) as response:
        assert list(events_in(response))[-1]["data"]["error"]["code"] == "timeout"


def test_only_staff_can_approve_and_only_what_typing_would(tenon, server):
    agent = make_key(tenon, "agent")
    assert '"approved": true' in dispatch(server, "probe change").error["hint"]
    assert dispatch(server, "probe change", approved=True).json["result"] == "ran"
    assert dispatch(server, "probe change", agent).status == 428
    assert dispatch(server, "probe change", agent, approved=True).status == 403
    with stream(server, "probe change", agent, interactive=True) as response:
        assert response.status == 428

    nested = {"kind": "tool", "approved": True}
    assert dispatch(server, "probe_nest", input={"name": "probe_change"}, **nested).status == 200
    as_agent = {"name": "probe_change", "options": {"caller": {"audience": "agent"}}}
    assert dispatch(server, "probe_nest", input=as_agent, **nested).status == 428


@pytest.mark.parametrize("approved", [True, False])
def test_a_question_waits_for_the_caller_who_was_asked(tenon, server, approved):
    with stream(server, "probe change", interactive=True) as response:
        events = events_in(response)
        asked = next(events)["data"]
        assert (asked["question"]["name"], asked["covered"]) == ("probe change", True)
        path = f"/v1/questions/{asked['id']}"
        assert server.post(path, {"answer": {"approved": True}}, key=make_key(tenon)).status == 404
        assert server.post(path, {"answer": {"approved": approved}}).status == 204
        assert next(events)["event"] == ("result" if approved else "error")
    assert server.post(path, {"answer": {"approved": True}}).status == 404


def test_an_unanswered_question_ends_with_its_call(server):
    with stream(server, "probe change", interactive=True, timeoutMs=300) as response:
        assert list(events_in(response))[-1]["data"]["error"]["code"] == "timeout"
    for name in ("probe change", "probe cat"):
        stream(server, name, interactive=True).close()
    assert server.stop() == ""


@pytest.mark.parametrize("name", ["probe change", "probe cat"])
def test_a_drain_does_not_wait_for_an_answer_that_cannot_come(tenon, name):
    tenon.fixture("probe")
    tenon.settings({"server": {"limits": {"drainSeconds": 3600}}})
    with serve(tenon) as own, stream(own, name, interactive=True) as response:
        events = events_in(response)
        assert next(events)["event"] == "question"
        assert own.stop() == ""
        assert next(events)["event"] == "error"


def test_an_agent_s_path_arguments_pass_the_path_rules(tenon, server):
    agent = make_key(tenon, "agent")
    (tenon.root / "out").symlink_to(tenon.home)

    def given(path, key):
        return dispatch(server, "probe flags", key, input={"file": path})

    for key in ("", agent):
        assert given("a/b.txt", key).json["result"]["file"] == str(tenon.root / "a/b.txt")
    for path in (str(tenon.home / "x"), "../home/x", "out/x"):
        assert (given(path, agent).status, given(path, "").status) == (403, 200)
    assert given(".git/config", agent).error["code"] == "read_only"


def test_openapi_describes_routes_verbs_and_tools(tenon, server):
    paths = server.get("/openapi.json").json["paths"]
    tool = next(it for it in tenon.json("tool", "list") if it["name"] == "read_file")
    body = paths["/v1/tools/read_file"]["post"]["requestBody"]["content"]["application/json"]["schema"]
    assert body == tool["inputSchema"]
    assert paths["/v1/runs/{id}"]["get"]["parameters"][0]["name"] == "id"
    assert (paths["/health"]["get"]["security"], "/unlisted" in paths) == ([], False)
    for_agents = server.get("/openapi.json", key=make_key(tenon, "agent")).json["paths"]
    assert {"/v1/verbs/probe/staff", "/v1/runs"} <= paths.keys() - for_agents.keys()


def start_run(server, model, **more):
    answer = server.post("/v1/runs", {"text": "Do the task.", "model": model.name, **more})
    assert answer.status == 202, answer.body
    return answer.json


def until(events, kind):
    return next(event for event in events if event["data"]["type"] == kind)


def held(gate, answer):
    return lambda _: gate.wait(60) and answer


def test_a_run_goes_on_without_its_client_and_its_events_resume(tenon, model, server):
    gate = Event()
    model.plays(call("list_dir", path="."), "Done.")
    model.answers[1] = held(gate, model.answers[1])
    run = start_run(server, model)
    with server.open("GET", run["events"]) as response:
        last = until(events_in(response), "callFinished")["id"]
    assert server.get(f"/v1/runs/{run['runId']}").json["status"] == "running"
    with server.open("GET", run["events"], Last_Event_ID=last) as response:
        gate.set()
        rest = [event for event in events_in(response) if "id" in event]
    recorded = tenon.run("history", "export", run["runId"]).out.splitlines()
    assert [int(event["id"]) for event in rest] == list(range(int(last) + 1, len(recorded) + 1))
    assert (rest[-1]["data"]["status"], rest[-1]["data"]["text"]) == ("completed", "Done.")
    assert server.get(f"{run['events']}?after={len(recorded)}").status == 204
    assert [it["id"] for it in server.get("/v1/runs?limit=1").json] == [run["runId"]]


def test_the_events_of_another_process_s_run_reach_every_follower(tenon, model, server):
    gate = Event()
    model.plays("Done.")
    model.answers[0] = held(gate, model.answers[0])
    with tenon.start(*model.words(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), ExitStack() as streams:
        streams.callback(gate.set)
        run = eventually(lambda: server.get("/v1/runs").json)[0]["id"]
        opened = [streams.enter_context(server.open("GET", f"/v1/runs/{run}/events")) for _ in range(20)]
        gate.set()
        seen = [list(events_in(response)) for response in opened]
    assert all(events == seen[0] for events in seen)
    assert (seen[0][0]["data"]["type"], seen[0][-1]["data"]["status"]) == ("runStarted", "completed")


@pytest.mark.parametrize("ruling", ["approve", "reject"])
def test_a_parked_run_goes_on_after_a_decision(tenon, model, server, ruling):
    model.plays(call("probe_change"), "Done.")
    run = start_run(server, model)
    with server.open("GET", run["events"]) as response:
        events = events_in(response)
        assert until(events, "runFinished")["data"]["status"] == "parked"
        [approval] = server.get("/v1/approvals").json
        assert approval["task"] == "Do the task."
        path = f"/v1/approvals/{approval['id']}/{ruling}"
        assert server.post(path, key=make_key(tenon, "agent")).status == 403
        assert server.post(path, {"reason": "not today"}).status == 202
        assert until(events, "runFinished")["data"]["status"] == "completed"
    assert ("ran" if ruling == "approve" else "not today") in model.prompts[-1].last[0]
    assert server.post(path).status == 409


def test_a_run_is_steered_aborted_and_resumed(tenon, model, server):
    model.plays(call("doors_wait"), "Done.")
    run = start_run(server, model)
    path = f"/v1/runs/{run['runId']}"
    with server.open("GET", run["events"]) as response:
        events = events_in(response)
        until(events, "callStarted")
        assert server.post(f"{path}/steer", {"text": "Be brief."}).status == 204
        assert server.post(f"{path}/abort").status == 204
        assert list(events)[-1]["data"]["status"] == "cancelled"
    tenon.write("go", "")
    assert server.post(f"{path}/resume").status == 202
    eventually(lambda: server.get(path).json["status"] == "completed")
    assert "Be brief." in str(model.prompts[-1].messages)


def test_the_routes_of_runs_refuse_agents_and_bad_input(tenon, server):
    agent = make_key(tenon, "agent")
    for path in ("/v1/runs", "/v1/runs/x", "/v1/runs/x/events", "/v1/approvals"):
        assert server.get(path, key=agent).status == 403
    assert server.post("/v1/runs", {"text": "x"}, key=agent).status == 403
    assert (server.get("/v1/runs/x").status, server.get("/v1/runs/x/events").status) == (404, 404)
    assert (server.get("/v1/runs?limit=x").status, server.post("/v1/runs", {"task": "x"}).status) == (400, 400)


def test_a_drain_waits_for_a_run_and_leaves_no_warning(tenon, model, server):
    model.plays(call("shell", command="echo hi"), call("doors_wait"), "Done.")
    tenon.settings({"permissions": {"shell": {"allow": ["*"]}}})
    with serve(tenon) as own:
        assert dispatch(own, "sh", input={"command": "echo hi"}).json["stdout"] == {"text": "hi\n"}
        assert dispatch(own, "shell", kind="tool", input={"command": "echo hi"}).status == 200
        run = start_run(own, model)
        eventually((tenon.root / "waiting").exists)
        with own.open("GET", run["events"]) as response:
            own.process.send_signal(signal.SIGTERM)
            response.read()
        tenon.write("go", "")
        assert (own.process.wait(60), own.log.read_text()) == (0, "")
    assert server.get(f"/v1/runs/{run['runId']}").json["status"] == "completed"


def test_each_key_has_its_own_shell_and_tmp(tenon):
    with serve(tenon, "--yes", "serve", "--listen", "127.0.0.1:0") as served:

        def shell(key, command):
            return served.post("/v1/tools/shell", {"command": command}, key=key).json["result"]["stdout"]

        other = make_key(tenon, "agent")
        shell("", "NOTE=mine; echo private > /tmp/note")
        assert [shell(it, "echo [$NOTE]; cat /tmp/note") for it in ("", other)] == ["[mine]\nprivate\n", "[]\n"]
