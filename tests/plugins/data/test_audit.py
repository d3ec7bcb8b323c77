"""The modules audit and audit-calls."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from puppet import call, eventually
from served import serve


def calls(tenon, *words):
    return tenon.json("audit", "list", *words)


def spooled(tenon):
    return list(tenon.home.glob("**/audit-calls/*/*"))


class TestCalls:
    def test_changing_calls_are_kept_with_who_how_and_their_outcome(self, tenon):
        tenon.run("kv", "set", "a", "1")
        tenon.run("kv", "get", "a")
        tenon.error("kv", "set", "a", "2", "--if-revision", "absent")
        tenon.run("sh", "-c", "exit 3", status=3)
        tenon.tool("write_file", {"path": ".git/config", "content": ""}, status=1)
        entries = calls(tenon)[::-1]
        assert [(it["name"], it["outcome"]) for it in entries] == [
            ("kv set", "ok"),
            ("kv set", "conflict"),
            ("sh", "failed"),
            ("write_file", "read_only"),
        ]
        assert {(it["actor"], it["transport"], it["root"]) for it in entries} == {
            (f"uid:{os.getuid()}", "terminal", str(tenon.root))
        }
        assert entries[0]["input"] == {"key": "a", "value": "1"}
        assert tenon.json("audit", "show", entries[1]["id"]) == entries[1]
        assert "conflict  kv set" in tenon.run("audit", "list").out
        assert not spooled(tenon)

    def test_a_call_that_a_guard_denies_is_kept(self, tenon):
        tenon.settings({"permissions": {"shell": {"deny": ["rm *"]}}})
        tenon.run("sh", "-c", "rm x", status=1)
        assert [it["outcome"] for it in calls(tenon, "sh")] == ["forbidden"]

    def test_an_agents_calls_name_their_run_and_their_way_in(self, tenon, model):
        model.plays(call("act"), call("shell", command="tenon act carefully"), "Done.")
        run = model.run("--yes")[-1]["runId"]
        entries = calls(tenon, "--run", run)[::-1]
        assert [(it["name"], it["transport"], it["audience"]) for it in entries] == [
            ("act", "model", "agent"),
            ("act carefully", "sandbox", "agent"),
            ("shell", "model", "agent"),
        ]

    def test_a_call_that_parks_its_run_is_not_kept_as_refused(self, tenon, model):
        model.plays(call("act_carefully")).run(status=1)
        assert [it["outcome"] for it in calls(tenon, "act_carefully")] == ["approval_required"]

    def test_a_server_delivers_by_itself_and_names_the_key(self, tenon):
        with serve(tenon) as server:
            assert server.post("/v1/verbs/kv/set", {"key": "a", "value": "1"}).status == 200
            eventually(lambda: not spooled(tenon))
            [entry] = calls(tenon, "--transport", "http")
        assert entry["actor"].endswith(tenon.json("auth", "key", "list")[0]["id"])

    def test_parallel_writers_and_readers_lose_and_repeat_nothing(self, tenon):
        def work(number):
            tenon.run("sequence", "next", f"P{number}")
            return number % 3 or calls(tenon)

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(work, range(60)))
        assert sorted(it["input"]["prefix"] for it in calls(tenon, "--limit", 99)) == sorted(f"P{n}" for n in range(60))

    def test_entries_outlast_a_repeated_delivery_and_a_line_that_was_cut(self, tenon):
        tenon.run("sh", "-c", "true")
        [file] = spooled(tenon) or [None]
        if file is None:
            pytest.skip("a shared database gets each entry at once")
        file.write_text(file.read_text() * 2 + '\n{"id": "cut')
        tenon.run("sh", "-c", "false", status=1)
        assert [it["outcome"] for it in calls(tenon)] == ["failed", "ok"]

    def test_pages_times_and_pruning(self, tenon):
        for number in range(3):
            tenon.run("kv", "set", "k", number)
        first = calls(tenon, "--limit", 2)
        assert [it["input"]["value"] for it in first + calls(tenon, "--before", first[-1]["id"])] == ["2", "1", "0"]
        assert [len(calls(tenon, "--since", it)) for it in ("1h", "2001-01-01", "2999-01-01T00:00")] == [3, 3, 0]
        assert calls(tenon, "x' OR 1=1 --") == []
        for wrong in ("yesterday", "2030-02-30", "5"):
            assert tenon.error("audit", "list", "--since", wrong, status=2)["code"] == "validation"
        assert tenon.json("audit", "prune", "--older-than", "1d") == {"removed": 0}
        assert tenon.json("audit", "prune", "--older-than", "2999-01-01") == {"removed": 4}
        assert [it["name"] for it in calls(tenon)] == ["audit prune"]

    def test_nothing_is_kept_where_audit_is_off(self, tenon):
        tenon.run("sh", "-c", "true", env={"TENON_MODULES_DISABLED": "audit"})
        assert not spooled(tenon)


@pytest.mark.parametrize(
    "value",
    [
        {"password": "hunter2", "nested": [{"apiKey": "hunter2"}, {"X-Auth-Token": ["hunter2"]}]},
        {"key": "db_password", "value": "hunter2"},
        {"args": ["--token", "hunter2"]},
        {"key": "stripe_key", "value": "hunter2", "passwordHash": "hunter2", "signingKey": "hunter2", "pwd": "hunter2"},
        {"a": '{"key": "password", "value": "hunter2"}', "b": 'x {"password": ["hunter2"]}'},
        {"text": 'curl -u ada:hunter2 -d "{\\"password\\":\\"hunter2\\"}"'},
        {"text": "STRIPE_KEY=hunter2 make; export PGPASSWORD='a hunter2' --secret hunter2"},
        {"text": 'curl -H "Authorization: Basic hunter2" postgres://me:hunter2@db/x'},
        {"text": '{"client_secret": "a \\" hunter2"}\npassword: hunter2\nBearer hunter2'},
        {"text": "-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END RSA PRIVATE KEY-----"},
        {"text": "use ghp_hunter2hunter2hunter2"},
        {"text": "known from the environment: hunter2-known"},
        {"text": "x" * 1017 + "hunter2-known" + " y" * 9000},
    ],
)
def test_secrets_reach_neither_the_disk_nor_the_entry(tenon, model, value):
    tenon.tool("act", {**value, "kept": "maxTokens=5 key=a"}, env={"SOME_TOKEN": "hunter2-known"})
    assert all(b"hunter2" not in it.read_bytes() for it in spooled(tenon))
    [entry] = calls(tenon)
    assert "hunter2" not in json.dumps(entry)
    assert entry["input"]["kept"] == "maxTokens=5 key=a"


def test_the_working_folder_is_no_password(tenon):
    tenon.run("kv", "set", "where", tenon.root, env={"PWD": str(tenon.root), "OLDPWD": str(tenon.top)})
    assert calls(tenon)[0]["input"]["value"] == str(tenon.root)


class TestRecords:
    @pytest.fixture(autouse=True)
    def recorder(self, tenon):
        permissions = {"hooks": True, "kinds": ["provider", "sideLoad", "runListener"]}
        tenon.fixture("puppet", requires=["db", "audit"], permissions=permissions)

    def record(self, tenon, end="commit", status=0, **change):
        wanted = {"service": "audit.record", "input": {"type": "contact", "key": "7", **change}, "end": end}
        tenon.tool("transact", wanted, status=status)

    def test_old_and_new_values_of_what_differs(self, tenon):
        first = {"name": "A", "city": "X", "password": "one"}
        second = {"name": "B", "city": "X", "password": "two", "age": None}
        self.record(tenon, new=first)
        self.record(tenon, old=first, new=second)
        self.record(tenon, old=second, new=second)
        self.record(tenon, old="all")
        changes = tenon.json("audit", "changes", "contact", "7")[::-1]
        assert [(it.get("old"), it.get("new")) for it in changes] == [
            (None, {**first, "password": "[hidden]"}),
            ({"name": "A", "password": "[hidden]"}, {"name": "B", "password": "[hidden]", "age": None}),
            ("all", None),
        ]
        assert {it["module"] for it in changes} == {"puppet"}
        assert [it["name"] for it in calls(tenon, "--trace", changes[0]["traceId"])] == ["transact"]
        assert tenon.json("audit", "changes", "contact", "8") == []

    def test_a_transaction_that_rolls_back_takes_its_entry_along(self, tenon):
        self.record(tenon, "fail", 1, new=1)
        assert tenon.json("audit", "changes") == []
        assert [it["outcome"] for it in calls(tenon)] == ["conflict"]
