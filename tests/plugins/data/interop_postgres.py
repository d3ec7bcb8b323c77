"""What only PostgreSQL has: a server that goes away, a pool, and the copy from SQLite."""

import os
import subprocess

import pytest
from clerk import BEGIN, COMMIT, NOTES, Clerk, sql, tried, use
from postgres import PASSWORD, running

ONE = "INSERT INTO notes VALUES (1, 'a')"
READ = sql("SELECT id FROM notes")


@pytest.fixture
def clerk(tenon, postgres):
    tenon.use_postgres(postgres)
    return Clerk(tenon).install(NOTES)


def test_after_a_crash_of_the_server_a_process_goes_on_and_nothing_acknowledged_is_lost(clerk, postgres):
    listen = {**use("db.listen", channel="c"), "as": "ear"}
    wait = use("db.wait", subscription="ear", timeoutMs=30_000)
    with clerk.pausing([sql(ONE), listen], [READ, wait, sql(notices=[{"channel": "c"}]), wait]) as results:
        postgres.stop()
        down = clerk.error(READ)
        postgres.start()
    assert down["code"] == "unavailable" and f"127.0.0.1:{postgres.port}" in down["message"]
    assert results[0][0]["rows"] == [[1]]
    assert results[1]["missed"] and results[3] == {"payloads": [""], "missed": False}


@pytest.mark.parametrize("next_step", [sql("SELECT 1", transaction="open"), COMMIT], ids=["batch", "commit"])
def test_a_transaction_that_loses_its_connection_says_so_and_keeps_nothing(clerk, postgres, next_step):
    with clerk.pausing([BEGIN, sql(ONE, transaction="open")], [tried(next_step), tried(COMMIT), READ]) as results:
        postgres.administer("SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE usename = 'tenon'")
    lost, committed, found = results
    assert lost["error"]["code"] == "unavailable" and "connection" in lost["error"]["message"]
    assert ("may or may not" in lost["error"]["hint"]) == (next_step is COMMIT)
    assert "error" in committed and found[0]["rows"] == []


def test_a_full_disk_on_the_server_is_named_and_loses_nothing_that_was_acknowledged(tenon):
    with running() as server:
        disk = server.folder / "disk"
        disk.mkdir()
        server.stop("fast")
        server.wrapper = ["bwrap", "--dev-bind", "/", "/", "--size", "300000", "--tmpfs", str(disk)]
        server.start()
        server.administer(f"CREATE TABLESPACE small OWNER tenon LOCATION '{disk}'")
        tenon.use_postgres(server)
        clerk = Clerk(tenon).install("CREATE TABLE notes (id BIGINT, text TEXT) TABLESPACE small")
        writes = [tried(sql(("INSERT INTO notes VALUES ($1, $2)", n, "x" * 1900))) for n in range(200)]
        *written, found = clerk.does(*writes, sql("SELECT id FROM notes ORDER BY id"))
    assert [[n] for n, it in enumerate(written) if "error" not in it] == found[0]["rows"] != []
    assert (written[-1]["error"]["code"], written[-1]["error"]["hint"]) == (
        "unavailable",
        "Free some disk space on its server.",
    )


def test_large_values_travel_over_tls(tenon):
    with running() as server:
        key, certificate = server.data / "server.key", server.data / "server.crt"
        request = ["req", "-x509", "-nodes", "-newkey", "rsa:2048", "-subj", "/CN=127.0.0.1"]
        subprocess.run(["openssl", *request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
        os.chown(key, server.data.stat().st_uid, -1)
        server.administer("ALTER SYSTEM SET ssl = on")
        server.stop("fast")
        server.start()
        tenon.use_postgres(server)
        tenon.settings({"database": {"url": f"{tenon.url}?sslmode=verify-full&sslrootcert={certificate}"}})
        texts = ["x" * 7**power for power in range(3, 9)]
        results = Clerk(tenon).install().does(sql(*[("SELECT $1", text) for text in texts * 2]))
        tenon.run("db", "backup", "over-tls")
    assert [it["rows"][0][0] for it in results[0]] == texts * 2


def test_transactions_leave_a_part_of_the_pool_to_batches(tenon, clerk):
    tenon.settings({"database": {"poolSize": 2, "busySeconds": 0.1}})
    second = [{**BEGIN, "as": "second"}, tried(sql("SELECT 1", transaction="second"))]
    *_, refused, found = clerk.does(BEGIN, sql(ONE, transaction="open"), *second, READ)
    assert refused["error"]["code"] == "db_busy" and "poolSize" in refused["error"]["hint"]
    assert found[0]["rows"] == []


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda url: url.replace(PASSWORD, PASSWORD + "x"), "password authentication failed"),
        (lambda url: url + "_missing", "does not exist"),
        (lambda url: url.replace(PASSWORD, PASSWORD + "%"), "no valid URL"),
        (lambda url: url.replace(PASSWORD, "a@" + PASSWORD), "no valid URL"),
        (lambda url: url.replace(PASSWORD, PASSWORD + "/a"), "no valid URL"),
        (lambda url: url.replace("postgres:", "mysql:"), "neither"),
    ],
)
def test_a_wrong_url_is_explained_without_its_password(tenon, clerk, change, says):
    tenon.settings({"database": {"url": change(tenon.url)}})
    outcome = tenon.run("db", "status", status=None)
    assert outcome.status != 0 and says in outcome.text and PASSWORD not in outcome.text
    assert says in tenon.run("doctor", status=1).text


class TestCopy:
    TABLES = """CREATE TABLE a_tags (note BIGINT REFERENCES notes, done BOOLEAN, weight DOUBLE PRECISION, raw BYTEA);
        INSERT INTO notes VALUES (0, 'seed');"""
    MIGRATION = {  # noqa: RUF012
        "sql": TABLES + "CREATE TABLE points (id INTEGER PRIMARY KEY, v BLOB); CREATE VIRTUAL TABLE f USING fts5 (t)",
        "postgres": TABLES + "CREATE TABLE points (id BIGINT GENERATED ALWAYS AS IDENTITY, v vector(2))",
    }

    @pytest.fixture
    def clerk(self, tenon):
        clerk = Clerk(tenon).install(NOTES, self.MIGRATION)
        many = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT 2500) INSERT INTO notes "
        clerk.rows(
            (many + "SELECT i, $1 FROM n", "'\0é"),
            "INSERT INTO a_tags VALUES (7, 1, 0.1, x'00ff')",
            "INSERT INTO points VALUES (5, x'0000803f000000c0')",
            "INSERT INTO f VALUES ('words')",
        )
        return clerk

    def test_every_module_goes_on_where_it_was(self, tenon, clerk, model, postgres):
        tenon.run("sequence", "next", "INV")
        tenon.run("kv", "set", "k", "v")
        clerk.does(use("db.append", stream="s", type="t"))
        run = model.plays("Done.").run()[0]["runId"]
        events = tenon.run("history", "export", run).out
        assert tenon.error("db", "copy", status=2)["code"] == "validation"

        tenon.use_postgres(postgres)
        assert {"table": "notes", "rows": 2501} in tenon.json("db", "copy")
        assert tenon.json("sequence", "next", "INV")["value"] == "INV-0002"
        assert tenon.json("kv", "get", "k")["value"] == "v"
        assert tenon.run("history", "export", run).out == events
        assert clerk.does(use("db.append", stream="s", type="t"))[0]["seq"] == 2
        joined = "SELECT text, done, weight, encode(raw, 'hex') FROM a_tags JOIN notes ON id = note"
        assert clerk.rows(joined) == [["'\0é", 1, 0.1, "00ff"]]
        assert clerk.rows("INSERT INTO points DEFAULT VALUES", "SELECT * FROM points") == [[5, "[1,-2]"], [6, None]]
        assert clerk.error(sql("INSERT INTO a_tags (note) VALUES (-1)"))["code"] == "conflict"
        assert "has rows" in tenon.error("db", "copy")["message"]

    def test_it_leaves_no_table_out_unless_told_and_is_all_or_none(self, tenon, clerk, postgres):
        clerk.rows("CREATE TABLE stray AS SELECT 1 AS a")
        tenon.use_postgres(postgres)
        assert "--skip stray" in tenon.error("db", "copy")["hint"]
        assert tenon.sql("SELECT count(*) FROM tenon_migrations") == [["0"]]
        tenon.run("db", "copy", tenon.home / "state/db.sqlite", "--skip", "stray")
        assert clerk.rows("SELECT count(*) FROM notes") == [[2501]]

    def test_the_audit_neither_blocks_it_nor_is_left_behind(self, tenon, clerk, postgres):
        tenon.run("kv", "set", "k", "v")
        tenon.run("db", "migrate")
        tenon.use_postgres(postgres)
        tenon.error("db", "copy", "absent.sqlite")
        tenon.run("db", "copy")
        assert len(tenon.json("audit", "list", "kv set")) == 1
