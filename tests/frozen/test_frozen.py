"""What was built and stored with version 1 works in this build. See tests/frozen."""

import hashlib
import json
import shutil
import sqlite3
import struct
import subprocess
import time
from contextlib import closing
from urllib.parse import parse_qsl

import pytest
from clerk import Clerk, use
from conftest import BUILD, SOURCE, write_file
from loopback import serving, without_proxies
from plugins.tools.test_github import deliver
from puppet import events_of
from served import events_in, serve
from workspace_driver import driving, snapshot

FROZEN = SOURCE / "tests/frozen/v1"
# The database holds their hashes. They open nothing else.
KEY = "tenon_7f0ed590d07a_d27e0f922d66a3db1335c44439eb2f9944232c2cc5d8e3b86d17bc226d918148"
SESSION = "console_707e66615634e0782ae9840b498d77863bb87457142e078391ef1b06964a9d68"


@pytest.fixture(params=["in the host", "in a worker"])
def module(tenon, request):
    folder = tenon.modules / "frozen"
    folder.mkdir()
    shutil.copy(FROZEN / "module/module.json", folder)
    subprocess.run(["cc", "-shared", "-fPIC", FROZEN / "module/module.c", "-o", folder / "libfrozen.so"], check=True)
    if request.param == "in a worker":
        tenon.settings({"modules": {"workers": ["frozen"]}})


@pytest.fixture
def stored(tenon):
    shutil.copytree(FROZEN / "home", tenon.home)
    shutil.copytree(FROZEN / "project", tenon.root, dirs_exist_ok=True)
    tenon.env["TENON_MODULE_PATH"] = str(tenon.root / "modules")
    script = (
        (FROZEN / "database.sql").read_text().replace("@PROJECT@", str(tenon.root)).replace("@HOME@", str(tenon.home))
    )
    with closing(sqlite3.connect(tenon.home / "state/db.sqlite")) as database:
        database.executescript(script)


def test_a_module_of_the_first_header_gets_every_function_of_the_host(tenon, module):
    assert tenon.tool("frozen_echo", {"a": "é"}) == tenon.json("frozen", "call", "--input", '{"a": "é"}') == {"a": "é"}
    info = tenon.json("frozen", "info")
    assert (info["caller"]["audience"], info["context"], len(info["traceId"])) == ("staff", {}, 32)
    assert tenon.run("frozen", "copy", stdin=bytes(range(256)), status=3).stdout == bytes(range(256))
    handles = tenon.run("--json", "frozen", "handles")
    assert (handles.json, handles.err.count("released"), "failure" in handles.err) == (True, 1, False)
    assert tenon.error("frozen", "cancel")["code"] == "cancelled"


def test_the_first_templates_compile(tmp_path):
    check = ["-fsyntax-only", f"-I{SOURCE}/sdk/include", "-Werror=implicit-function-declaration"]
    subprocess.run(["cc", *check, FROZEN / "templates/c/module.c"], check=True)
    project = shutil.copytree(FROZEN / "templates/cpp", tmp_path / "cpp")
    subprocess.run(["c++", "-std=c++20", "-DTENON_COMPILED_SDK", *check[:2], project / "module.cpp"], check=True)
    (project / "module_test.cpp").touch()
    options = ["-GNinja", "-DBUILD_TESTING=ON", f"-DTenon_DIR={BUILD}/lib/cmake/Tenon"]
    subprocess.run(["cmake", "-S", project, "-B", tmp_path / "build", *options], check=True)


def has_shape(given, sample):
    """Whether it has the sample's `type`, and each of its keys with the same kind of value."""
    if isinstance(sample, dict):
        return (
            isinstance(given, dict)
            and all(key in given and has_shape(given[key], value) for key, value in sample.items())
            and given.get("type") == sample.get("type", given.get("type"))
        )
    if isinstance(sample, list):
        return isinstance(given, list) and all(any(has_shape(it, item) for it in given) for item in sample)
    return type(given) is type(sample)


def missing(given, samples):
    lines = (FROZEN / "samples" / samples).read_text().splitlines()
    assert lines
    return [line for line in lines if not any(has_shape(it, json.loads(line)) for it in given)]


def test_a_sample_allows_more_keys_and_other_values_only():
    sample = {"type": "a", "parts": [{"n": 1}]}
    assert has_shape({"type": "a", "parts": [{}, {"n": 2, "more": 0}], "more": 0}, sample)
    for change in ({"type": "b"}, {"parts": []}, {"parts": [{"m": 1}]}, {"parts": [{"n": "1"}]}, {"parts": None}):
        assert not has_shape(sample | change, sample)


def test_a_run_gives_the_events_that_it_did(tenon, stored):
    events = events_of(tenon.run("--json", "run", "Add up.", "--model", "script:done.json"))
    events += events_of(tenon.run("--json", "run", "Reply.", "--model", "script:parked.json", status=1))
    events += events_of(tenon.run("--json", "approval", "approve", events[-1]["approvalId"]))
    assert missing(events, "events.jsonl") == []


def test_a_module_gets_the_setup_that_it_did(tenon, module):
    file = tenon.modules / "frozen/module.json"
    write_file(file, json.loads(file.read_text()) | {"settings": {"frozen": {"type": "object"}}})
    config = tenon.write("config.json", {"frozen": {"size": 1}})
    log = tenon.run("--config", config, "frozen", "info", env={"TENON_LOG": "debug"}).err
    setups = [json.loads(line[line.index("{") :]) for line in log.splitlines() if "hostFolders" in line]
    assert missing(setups, "setup.jsonl") == []


@pytest.mark.parametrize("module", ["in the host"], indirect=True)
def test_a_client_gets_the_questions_that_it_did(tenon, module):
    questions = []
    with serve(tenon) as server:
        for call, answer in [
            ({"name": "frozen copy"}, {}),
            ({"kind": "tool", "name": "shell", "input": {"command": "touch made"}}, {"answer": {"approved": False}}),
        ]:
            with server.open(
                "POST", "/v1/dispatch", call | {"interactive": True}, Accept="text/event-stream"
            ) as stream:
                for asked in (it["data"] for it in events_in(stream) if it["event"] == "question"):
                    questions.append(asked)
                    assert server.post(f"/v1/questions/{asked['id']}", answer).status < 300
    assert missing(questions, "questions.jsonl") == []


def test_the_variables_mean_what_they_did(tenon, stored):
    def has_kv(**env):
        return tenon.run("kv", "get", "greeting", env=env, status=None).status == 0

    assert has_kv()
    assert not has_kv(TENON_MODULES_DISABLED="git,kv")
    assert not has_kv(TENON_PROFILE="minimal")
    assert has_kv(TENON_PROFILE="minimal", TENON_MODULES_ENABLED="kv")
    tenon.run("run", "Add up.", "--model", "script:done.json", env={"TENON_RECORD": str(tenon.top / "recorded")})
    assert "It is 42." in (tenon.top / "recorded").read_text()


@pytest.mark.parametrize("module", ["in the host"], indirect=True)
def test_a_variable_still_chooses_a_worker(tenon, module):
    assert tenon.json("module", "info", "frozen", env={"TENON_MODULES_WORKERS": "frozen"})["runsIn"] == "worker"


def fnv1a(text):
    value = 0xCBF29CE484222325
    for byte in text.encode():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return value


def test_a_trusted_project_stays_trusted(tenon):
    def applies():
        decision = tenon.json("policy", "explain", "--command", "frobnicate")["decision"]
        return decision == "allow", "Trusted words." in tenon.run("agents-md").out

    shutil.copytree(FROZEN / "trust/project", tenon.root, dirs_exist_ok=True)
    assert applies() == (False, False)
    for name, content in json.loads((FROZEN / "trust/records.json").read_text()).items():
        path = str(tenon.root / name)
        write_file(tenon.home / f"state/trust/{fnv1a(path)}", f"{path}\0{content}")
    assert applies() == (True, True)


def test_a_saved_remote_keeps_its_address_and_key(tenon, stored):
    with serve(tenon) as server:
        saved = (FROZEN / "accounts/remote.json").read_text().replace("@URL@", server.url)
        write_file(tenon.home / "state/modules/remotes/shop.json", saved)
        assert tenon.json("kv", "get", "greeting", env={"TENON_REMOTE": "shop"})["value"] == "Grüße"
    tenon.run("kv", "get", "greeting", env={"TENON_REMOTE": "shop"}, status=1)


def test_an_oauth_account_renews_its_token_and_loses_nothing(tenon):
    with serving() as server:
        without_proxies(tenon).settings({"mcpServers": {"it": {"url": f"{server.url}/mcp"}}})
        server.routes["/token"] = b'{"access_token": "renewed", "token_type": "bearer"}'
        text = (FROZEN / "accounts/oauth.json").read_text().replace("@URL@", server.url)
        name = hashlib.sha256(f"{server.url}/mcp?".encode()).hexdigest()
        file = write_file(tenon.home / f"state/modules/oauth/{name}.json", text)
        tenon.run("mcp", "call", "it", "read", status=1)  # Nothing answers at /mcp.
    renewal, request = server.seen[:2]
    assert dict(parse_qsl(renewal["body"].decode())) == {
        "grant_type": "refresh_token",
        "refresh_token": "the refresh token",
        "client_id": "the client",
        "client_secret": "the secret",
        "resource": f"{server.url}/mcp",
    }
    assert request["headers"]["authorization"] == "Bearer renewed"
    tokens = {"access": "renewed", "refresh": "the refresh token", "scope": "read"}
    assert has_shape(json.loads(file.read_text()), json.loads(text) | {"tokens": tokens})


def test_the_settings_mean_what_they_did(tenon, stored):
    assert tenon.run("module", "boot").err == ""
    for flag, subject, decision in [
        ("--command", "make all", "allow"),
        ("--command", "make deploy", "ask"),
        ("--command", "git push", "deny"),
        ("--write", "generated/a", "deny"),
        ("--read", ".env", "deny"),
        ("--url", "http://127.0.0.1:8080/", "allow"),
    ]:
        assert tenon.json("policy", "explain", flag, subject)["decision"] == decision, subject
    assert tenon.json("project", "profile")["validationCommands"] == ["true"]
    assert [agent["name"] for agent in tenon.json("agent", "list")] == ["triage"]


def test_the_lock_file_installs_its_signed_bundle(tenon, stored):
    tenon.run("bundle", "sync")
    assert "One note a file." in tenon.run("agents-md").out
    tenon.run("bundle", "verify")


@pytest.mark.parametrize("migrate_first", [False, True])
def test_the_services_keep_their_data(tenon, stored, migrate_first):
    if migrate_first:
        tenon.run("db", "migrate")
    assert [tenon.json("kv", "get", key)["value"] for key in ("greeting", "shape")] == ["Grüße", {"a": [1, 2.5]}]
    assert tenon.json("sequence", "next", "INV")["value"] == "INV-4712"
    assert "Deploys happen on Fridays" in tenon.run("memory", "recall", "deploy").out
    assert '"year":2021' in tenon.run("--json", "vectors", "search", "docs", "[0.2, 0.6]").out
    assert tenon.run("storage", "get", "reports/a.txt").out == "hello\n"
    assert tenon.json("storage", "stat", "reports/a.txt")["metadata"] == {"by": "shop"}
    assert "30 9 * * mon-fri" in tenon.run("schedule", "list").out
    assert tenon.json("job", "show", "0663797b6823d3ncujor9b")["payload"] == {"name": "double", "value": {"n": 1}}
    assert "sequence advance" in tenon.run("audit", "list").out
    (change,) = tenon.json("audit", "changes", "contact", "7")
    assert (change["module"], change["old"], change["new"]) == ("clerk", {"city": "Bonn"}, {"city": "Köln"})
    assert [(it["state"], it["text"]) for it in tenon.json("channel", "log", "support")] == [("received", "Grüße")]


def test_a_module_reads_its_journal_and_adds_to_it(tenon, stored):
    tenon.env["TENON_MODULE_PATH"] = str(tenon.modules)
    steps = use("db.append", stream="orders", type="paid", body={}), use("db.entries", stream="orders")
    entries = Clerk(tenon).install().does(*steps)[1]["entries"]
    assert [(it["seq"], it["type"], it["body"]) for it in entries] == [(1, "placed", {"n": 1}), (2, "paid", {})]


def test_a_console_session_and_a_github_delivery_are_still_known(tenon, stored):
    tenon.settings({"githubWebhook": {"rules": [{"on": "issues.opened", "run": {"text": "Go."}}]}})
    tenon.env["GITHUB_WEBHOOK_SECRET"] = "a-secret"
    tenon.run("db", "migrate")
    with serve(tenon, key=SESSION) as server:
        assert server.get("/console/session").json == {"project": "project"}
        assert deliver(server, "issues", {"action": "opened"}, "a-secret").json == {"jobs": [], "duplicate": True}


def test_a_key_still_signs_in(tenon, stored):
    with serve(tenon) as server:
        assert tenon.run("--remote", server.url, "kv", "get", "greeting", env={"TENON_API_KEY": KEY}).out == "Grüße\n"


def test_runs_are_shown_and_what_was_parked_goes_on(tenon, stored):
    assert [run["status"] for run in tenon.json("history", "list")] == ["completed", "parked", "completed"]
    assert "It is 42." in tenon.run("history", "show", "289a2872c4ec").out
    tenon.run("approval", "approve", "865088d3630b")
    assert (tenon.root / "reply.txt").read_text() == "Grüße\n"
    assert "Be polite." in tenon.run("history", "show", "4bbf02157a0e").out  # It waited in the run's inbox.
    assert tenon.json("program", "approve", "nd2y0esz77ft")["output"]["value"] == "9"


def test_a_read_only_run_is_still_one(tenon, stored):
    assert "Nothing is amiss." in tenon.run("history", "show", "21875793cc93").out
    # `show` only passes the stored word on. A new run tells whether this build still has it for the mode.
    then = tenon.json("history", "show", "21875793cc93")["events"]
    now = events_of(tenon.run("--json", "run", "Add up.", "--read-only", "--model", "script:done.json"))
    assert then[0]["task"]["mode"] == now[0]["task"]["mode"] == "read_only"


@pytest.mark.parametrize("kind", ["ended", "killed"])
def test_the_undo_data_of_the_first_format_restores_the_files(tenon, kind):
    def play(script):
        subprocess.run(["bash", "-e", FROZEN / "undo" / script], cwd=tenon.root, umask=0o022, check=True)
        time.sleep(0.02)  # A killed run's changes are told by their times.
        return time.time_ns()

    began = play("before.bash")
    before = snapshot(tenon.root)
    time.sleep(0.02)
    died = play("work.bash")
    after = snapshot(tenon.root)
    time.sleep(0.02)
    tenon.write("mine", "later")
    mine = {name: it for name, it in snapshot(tenon.root).items() if name in ("mine", "out/built")}
    with driving(tenon) as host:
        host.call("open", keep="run")
    (folder,) = tenon.home.rglob("undo/*")
    shutil.copytree(FROZEN / "undo" / kind, folder, dirs_exist_ok=True)
    if kind == "killed":
        with (folder / "vigil").open("r+b") as vigil:
            vigil.seek(len("tenon vigil 1\n"))
            vigil.write(struct.pack("=qq", began, died))

    with driving(tenon) as host:
        assert "-not committed\n+run\n" in host.call("patch", id="run")["text"]
        # That format kept no copy of an ignored file, and did not notice one after a kill.
        assert host.call("undo", id="run")["skipped"] == (["out/built"] if kind == "ended" else [])
        assert snapshot(tenon.root) == {**before, **mine}
        host.call("undo", id="run", redo=True)
        assert snapshot(tenon.root) == {**after, **mine}
