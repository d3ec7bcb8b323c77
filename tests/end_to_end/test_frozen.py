"""What was built and stored with version 1 works in this build. See tests/frozen."""

import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from conftest import SOURCE
from served import serve

FROZEN = SOURCE / "tests/frozen/v1"
# The database holds its hash. It opens nothing else.
KEY = "tenon_7f0ed590d07a_d27e0f922d66a3db1335c44439eb2f9944232c2cc5d8e3b86d17bc226d918148"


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


def test_a_key_still_signs_in(tenon, stored):
    with serve(tenon) as server:
        assert tenon.run("--remote", server.url, "kv", "get", "greeting", env={"TENON_API_KEY": KEY}).out == "Grüße\n"


def test_runs_are_shown_and_what_was_parked_goes_on(tenon, stored):
    assert [run["status"] for run in tenon.json("history", "list")] == ["parked", "completed"]
    assert "It is 42." in tenon.run("history", "show", "289a2872c4ec").out
    tenon.run("approval", "approve", "865088d3630b")
    assert (tenon.root / "reply.txt").read_text() == "Grüße\n"
    assert tenon.json("program", "approve", "nd2y0esz77ft")["output"]["value"] == "9"
