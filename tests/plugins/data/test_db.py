"""The db module's contract, as other modules use it. It runs on each kind of database."""

import base64
import re
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from clerk import BEGIN, COMMIT, NOTES, Clerk, sql, tried, use
from conftest import only_postgres, only_sqlite

ONE = "INSERT INTO notes VALUES (1, 'a')"
ENDLESS = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "


@pytest.fixture
def clerk(tenon):
    return Clerk(tenon).install(NOTES)


def codes(results):
    return [it["error"]["code"] if isinstance(it, dict) and "error" in it else None for it in results]


class TestStatements:
    def test_values_are_bound_by_number_and_stay_values(self, clerk):
        text = "'); DROP TABLE notes; --\0é\1\1\\ $1"
        insert = ("INSERT INTO notes (text, id) VALUES ($3, $1) -- $9", 2**53 + 1, "unused", text)
        assert clerk.rows(insert, ("SELECT * FROM notes WHERE text = $1", text)) == [[2**53 + 1, text]]
        assert clerk.rows(("SELECT $1, $2 AND 1 < 2, $3, '$4', sum(id) FROM notes", None, True, 0.1)) == [
            [None, 1, 0.1, "$4", 2**53 + 1]
        ]

    @pytest.mark.parametrize("content", [b"", bytes(range(256)) * 4096], ids=["empty", "1 MiB"])
    def test_a_blob_keeps_its_bytes(self, clerk, content):
        clerk.install("CREATE TABLE files (a BYTEA, b BYTEA)")
        blobs = [{"base64": base64.b64encode(it).decode()} for it in (content, b"\0\xff")]
        step = sql(("INSERT INTO files VALUES ($1, $2)", *blobs), "SELECT a, b, length(a) FROM files")
        assert clerk.does({**step, "blobs": True})[0][1]["rows"] == [[*blobs, len(content)]]
        assert clerk.error(sql(("SELECT $1", {"at": 0, "size": 9})))["code"] == "validation"

    def test_collate_c_sorts_by_bytes(self, clerk):
        clerk.install('CREATE TABLE words (word TEXT COLLATE "C")')
        words = ["é", "a\1", "a\0", "a", "a\2", "B"]
        inserts = [("INSERT INTO words VALUES ($1)", word) for word in words]
        assert clerk.rows(*inserts, "SELECT word FROM words ORDER BY word") == [[it] for it in sorted(words)]

    def test_each_kind_of_database_can_have_its_own_text(self, tenon, clerk):
        clerk.install({"sql": "CREATE VIEW v AS SELECT 'sqlite'", "postgres": "CREATE VIEW v AS SELECT 'postgres'"})
        assert clerk.rows("SELECT * FROM v") == [[tenon.dialect]]
        assert clerk.rows({"sql": "SELECT 'sqlite'", "postgres": "SELECT 'postgres'"}) == [[tenon.dialect]]
        assert clerk.does(use("db.backend")) == [{"dialect": tenon.dialect}]

    def test_the_database_tells_the_time(self, clerk):
        before = int(time.time() * 1000)
        assert before <= clerk.rows("SELECT tenon_now()")[0][0] <= time.time() * 1000

    @pytest.mark.parametrize(
        ("wrong", "code"),
        [
            ("INSERT INTO notes VALUES (1, 'twice')", "conflict"),
            ({"sql": "UPDATE notes SET text = 'b' WHERE id = 2", "needsRow": True}, "conflict"),
            ("SELECT 1; SELECT 2", "validation"),
            ("SELECT $1", "validation"),
            ("SELEKT", "validation"),
            ("/* hidden */ COMMIT", "forbidden"),
            (ENDLESS + f"SELECT '{'x' * 9999}' FROM n", "validation"),
        ],
        ids=range(7),
    )
    def test_a_batch_is_all_or_none_also_within_a_transaction(self, clerk, wrong, code):
        within = tried(sql(ONE, wrong, transaction="open"))
        kept = sql("INSERT INTO notes VALUES (7, 'kept')", transaction="open")
        results = clerk.does(tried(sql(ONE, wrong)), BEGIN, within, kept, within, within, COMMIT)
        assert codes(results) == [code, None, code, None, code, code, None]
        assert clerk.rows("SELECT id FROM notes") == [[7]]

    def test_a_broken_constraint_that_shows_at_the_commit_is_a_conflict(self, clerk):
        clerk.install(NOTES, "CREATE TABLE tags (note BIGINT REFERENCES notes DEFERRABLE INITIALLY DEFERRED)")
        orphan = "INSERT INTO tags VALUES (9)"
        results = clerk.does(tried(sql(orphan)), BEGIN, sql(orphan, transaction="open"), tried(COMMIT), sql(ONE))
        assert codes(results) == ["conflict", None, None, "conflict", None]
        assert clerk.rows("SELECT * FROM tags") == []

    def test_a_statement_without_end_stops_with_its_call(self, clerk):
        endless = tried({**sql(ONE, ENDLESS + "SELECT count(*) FROM n"), "options": {"timeoutMs": 200}})
        *_, stopped, after = clerk.does(sql("SELECT 1"), endless, sql("SELECT * FROM notes"))
        assert (stopped["error"]["code"], after[0]["rows"]) == ("timeout", [])

    def test_hundreds_of_different_statements_run_on_one_connection(self, clerk):
        results = clerk.does(*[sql(f"SELECT {n % 300}") for n in range(700)])
        assert [it[0]["rows"][0][0] for it in results] == [n % 300 for n in range(700)]

    def test_nanoids_differ_and_fit_a_command_line(self, clerk):
        keys = clerk.does(*[{"nanoid": 21}] * 200, {"nanoid": 100})
        assert len(set(keys)) == 201 and len(keys[-1]) == 100
        assert re.fullmatch("[0-9a-z]+", "".join(keys)) and len(set("".join(keys))) == 36


class TestTransactions:
    @pytest.mark.parametrize(
        ("end", "kept"),
        [([COMMIT], [[1]]), ([use("db.rollBack", handle="open")], []), ([use("no.such")], []), ([], [])],
    )
    def test_it_spans_modules_and_is_kept_only_if_it_is_committed(self, tenon, clerk, end, kept):
        clerk.install(NOTES, requires=["db", "kv"])
        steps = [BEGIN, sql(ONE, transaction="open"), use("kv.set", key="k", value=1, transaction="open"), *end]
        tenon.tool("clerk", {"steps": steps}, status=None)
        assert clerk.rows("SELECT id FROM notes") == kept
        assert tenon.json("kv", "list", "--space", "clerk") == ["k"] * len(kept)

    def test_a_migration_that_rolled_back_with_it_is_applied_again(self, clerk):
        clerk.install(NOTES, requires=["db", "kv"])
        first = [BEGIN, sql(ONE, transaction="open"), use("kv.set", key="k", value=1, transaction="open")]
        assert clerk.does(*first, use("db.rollBack", handle="open"), use("kv.get", key="k"))[-1] is None

    @pytest.mark.parametrize("held", [sql(ONE), sql(locks=["a", "b"])], ids=["row", "lock"])
    def test_contention_is_db_busy(self, tenon, clerk, held):
        tenon.settings({"database": {"busySeconds": 0.1}})
        with clerk.pausing([BEGIN, use("db.execute", **held["input"], transaction="open")], []):
            assert clerk.error(held)["code"] == "db_busy"
            assert clerk.rows("SELECT * FROM notes") == []
        clerk.does(held)

    def test_a_lock_keeps_a_read_and_its_write_together(self, clerk):
        step = sql("INSERT INTO notes SELECT coalesce(max(id), 0) + 1, '' FROM notes", locks=["ids"])
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(lambda _: clerk.does(*[step] * 30), range(6)))
        assert clerk.rows("SELECT max(id) FROM notes") == [[180]]

    def test_the_journal_has_no_gaps_and_each_module_its_own_streams(self, tenon, clerk):
        def write(n):
            entry = use("db.append", stream="s'", type="said", body={"n": n}, transaction="open")
            clerk.does(BEGIN, entry, *([COMMIT] if n % 2 else []))

        with ThreadPoolExecutor(6) as pool:
            list(pool.map(write, range(24)))
        read = clerk.does(use("db.entries", stream="s'"), use("db.entries", stream="s'", after=10, limit=1))
        entries, page = (it["entries"] for it in read)
        assert [it["seq"] for it in entries] == list(range(1, 13)) and page == entries[10:11]
        assert sorted(it["body"]["n"] for it in entries) == list(range(1, 24, 2))
        tenon.fixture("probe", requires=["db"])
        theirs = tenon.tool("probe_nest", {"kind": "service", "name": "db.entries", "input": {"stream": "s'"}})
        assert theirs == {"entries": []}


class TestNotices:
    LISTEN = {**use("db.listen", channel="news'"), "as": "ear"}  # noqa: RUF012
    WAIT = use("db.wait", subscription="ear", timeoutMs=30_000)

    @staticmethod
    def notice(payload, channel="news'", **more):
        return sql(notices=[{"channel": channel, "payload": payload}], **more)

    def test_another_process_hears_what_is_committed_on_its_channel(self, clerk):
        with clerk.pausing([self.LISTEN], [self.WAIT, use("db.wait", subscription="ear", timeoutMs=1)]) as heard:
            clerk.does(BEGIN, self.notice("rolled back", transaction="open"))
            clerk.does(self.notice("elsewhere", "other"))
            clerk.does(BEGIN, self.notice('kept\0"é', transaction="open"), COMMIT)
        assert heard == [{"payloads": ['kept\0"é'], "missed": False}, {"payloads": [], "missed": False}]

    def test_a_listener_that_falls_behind_is_told(self, clerk):
        flood = sql(notices=[{"channel": "news'", "payload": str(n)} for n in range(1500)])
        last = [{**use("db.listen", channel="end"), "as": "end"}, flood, self.notice("", "end")]
        waits = [use("db.wait", subscription="end", timeoutMs=30_000), self.WAIT]
        assert clerk.does(self.LISTEN, *last, *waits)[-1]["missed"]

    def test_a_payload_has_a_limit(self, clerk):
        clerk.does(self.notice("\2" * 1024, "\2" * 256))
        assert clerk.error(self.notice("x" * 1025))["code"] == "validation"

    def test_a_confined_module_reaches_no_other_listener(self, tenon, clerk):
        with clerk.pausing([self.LISTEN], [self.WAIT]) as heard:
            clerk.confine()
            assert clerk.does(self.LISTEN, self.notice("confined"), self.WAIT)[-1]["payloads"] == ["confined"]
            del tenon.env["TENON_MODULES_WORKERS"]
            clerk.does(self.notice("trusted"))
        assert heard[0]["payloads"] == ["trusted"]


class TestMigrations:
    def test_they_go_on_from_the_last_and_are_all_or_none(self, clerk):
        clerk.rows(ONE)
        second = "ALTER TABLE notes ADD COLUMN done TEXT DEFAULT ';'"
        clerk.install(NOTES, second, "CREATE TABLE tags (name TEXT); NONSENSE")
        assert "migration 3 of module 'clerk'" in clerk.error(sql("SELECT 1"))["message"]
        clerk.install(NOTES, second, "CREATE TABLE tags (name TEXT); COMMIT")
        assert clerk.error(sql("SELECT 1"))["code"] == "forbidden"
        clerk.install(NOTES, second, "CREATE TABLE tags (name TEXT); -- done")
        assert clerk.rows("SELECT * FROM notes") == [[1, "a", ";"]]

    def test_a_process_that_runs_sees_the_columns_that_another_adds(self, clerk):
        read = sql("SELECT * FROM notes")
        with clerk.pausing([sql(ONE), read], [read]) as results:
            clerk.install(NOTES, "ALTER TABLE notes ADD COLUMN done BIGINT DEFAULT 0").rows("SELECT 1")
        assert results[0][0]["rows"] == [[1, "a", 0]]

    def test_a_newer_database_is_refused_untouched(self, tenon, clerk):
        clerk.rows("SELECT 1")
        tenon.sql("UPDATE tenon_migrations SET version = 2")
        assert "newer version of module 'clerk'" in clerk.error(sql(ONE))["message"]
        tenon.sql("UPDATE tenon_migrations SET version = 1")
        tenon.sql("PRAGMA user_version = 99" if tenon.dialect == "sqlite" else "INSERT INTO tenon_format VALUES (99)")
        assert "newer Tenon" in clerk.error(sql(ONE))["message"]
        assert tenon.sql("SELECT * FROM notes") == []

    def test_eight_first_starts_at_once_lose_nothing(self, tenon, clerk):
        def start(n):
            return clerk.rows(("INSERT INTO notes VALUES ($1, 'a')", n)) if n % 4 else tenon.run("db", "migrate")

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(start, range(8)))
        assert clerk.rows("SELECT count(*) FROM notes") == [[6]]

    def test_status_shows_what_migrate_will_do(self, tenon, clerk):
        status = tenon.json("db", "status")
        assert status["dialect"] == tenon.dialect and {"module": "clerk", "applied": 0, "known": 1} in status["modules"]
        assert {"module": "clerk", "from": 0, "to": 1} in tenon.json("db", "migrate")
        assert all(it["applied"] == it["known"] for it in tenon.json("db", "status")["modules"])
        assert tenon.run("db", "migrate").out == "Every module is up to date.\n"
        assert "s3cret" not in tenon.run("db", "status").text


class TestBackup:
    def test_it_holds_what_is_committed_and_replaces_no_file(self, tenon, clerk, request):
        file = tenon.root / "it's.backup"
        with clerk.pausing([sql(ONE), BEGIN, sql("INSERT INTO notes VALUES (2, 'b')", transaction="open")], []):
            assert tenon.json("db", "backup", file.name) == {"file": str(file), "bytes": file.stat().st_size}
        assert file.stat().st_mode & 0o777 == 0o600
        assert tenon.error("db", "backup", file)["code"] == "conflict"
        assert tenon.error("db", "backup", "no/folder")["code"] == "not_found"
        if tenon.dialect == "sqlite":
            tenon.settings({"database": {"url": f"sqlite:{file}"}})
        else:
            tenon.use_postgres(server := request.getfixturevalue("postgres"))
            subprocess.run([server.bin / "pg_restore", "--no-comments", "--dbname", tenon.url, file], check=True)
        assert clerk.rows("SELECT * FROM notes") == [[1, "a"]]


@only_sqlite
class TestFile:
    def test_it_is_private_and_in_wal_mode(self, tenon, clerk):
        clerk.rows(ONE)
        assert (tenon.home / "state/db.sqlite").stat().st_mode & 0o777 == 0o600
        assert tenon.sql("PRAGMA journal_mode") == [["wal"]]

    def test_nothing_of_postgresql_is_loaded(self, tenon):
        loaded = tenon.run("kv", "set", "a", "b", env={"LD_DEBUG": "files"}).err
        assert "libsqlite" in loaded and "libpq" not in loaded and "libpg" not in loaded

    def test_one_of_the_first_format_is_upgraded(self, tenon, clerk):
        clerk.rows(ONE)
        for change in ("DROP TABLE tenon_journal", "DROP TABLE tenon_notices", "PRAGMA user_version = 1"):
            tenon.sql(change)
        assert clerk.does(use("db.append", stream="s", type="t"), sql("SELECT id FROM notes"))[1][0]["rows"] == [[1]]

    def test_another_programs_is_refused_untouched(self, tenon):
        file = tenon.top / "other.db"
        with closing(sqlite3.connect(file)) as direct:
            direct.execute("CREATE TABLE theirs (a)")
        before = file.read_bytes()
        tenon.settings({"database": {"url": f"sqlite:{file}"}})
        assert "another program's" in tenon.error("history", "list")["message"]
        assert file.read_bytes() == before

    def test_one_that_is_no_database_is_named_and_kept(self, tenon):
        file = tenon.write("../my.db", "precious words " * 100)
        tenon.settings({"database": {"url": f"sqlite:{file}"}})
        assert "my.db" in tenon.error("history", "list")["message"]
        assert file.read_text() == "precious words " * 100

    def test_a_full_disk_is_named_and_loses_nothing_that_was_acknowledged(self, tenon, clerk):
        disk = tenon.top / "disk"
        disk.mkdir()
        tenon.settings({"database": {"url": f"sqlite:{disk}/db"}})
        writes = [tried(sql(("INSERT INTO notes VALUES ($1, $2)", n, "x" * 20_000))) for n in range(40)]
        small = ["--dev-bind", "/", "/", "--size", "600000", "--tmpfs", disk, tenon.program]
        tenon.program = "bwrap"
        steps = tenon.write("steps", {"steps": [*writes, sql("SELECT id FROM notes ORDER BY id")]})
        *written, found = tenon.run(*small, "--json", "tool", "call", "clerk", "--input", f"@{steps}").json
        assert [[n] for n, code in enumerate(codes(written)) if not code] == found[0]["rows"] != []
        assert written[-1]["error"]["code"] == "unavailable" and "disk is full" in written[-1]["error"]["message"]


class TestConfined:
    @pytest.fixture(autouse=True)
    def confined(self, tenon, clerk):
        tenon.json("history", "list")
        clerk.confine()

    def test_it_reaches_its_own_tables(self, clerk):
        more = """ALTER TABLE notes ADD COLUMN done BIGINT; CREATE VIEW texts AS SELECT text FROM notes;
            CREATE TABLE old (note BIGINT NOT NULL REFERENCES notes (id), tag TEXT COLLATE "C" CHECK (tag <> ''))"""
        clerk.install(NOTES, more, "ALTER TABLE old RENAME TO tags; DROP INDEX notes_by_text")
        upsert = ("INSERT INTO NOTES VALUES ($1, 'a', 0) ON CONFLICT (id) DO UPDATE SET done = 1 RETURNING id", 1)
        query = """WITH t AS (SELECT upper(trim(text)) AS big FROM texts WHERE text LIKE 'a%')
            SELECT big, CAST(count(tag) AS BIGINT) FROM t LEFT JOIN tags ON tag IN ('x') GROUP BY big ORDER BY 1"""
        assert clerk.rows(upsert, query) == [["A", 0]]

    def refused(self, clerk, statement):
        assert clerk.error(sql(statement))["code"] == "forbidden"
        clerk.install(NOTES, statement)
        assert clerk.error(sql("SELECT 1"))["code"] == "forbidden"

    @pytest.mark.parametrize(
        "statement",
        [
            "SELECT * FROM agent_events",
            "SELECT count(*) FROM agent_runs",
            "SELECT 1 FROM notes WHERE text IN (SELECT id FROM agent_runs)",
            "UPDATE agent_approvals SET status = 'approved'",
            "WITH agent_inbox AS (SELECT 1) DELETE FROM agent_inbox",
            "DROP TABLE agent_runs",
            "DROP INDEX agent_runs_by_root",
            "INSERT INTO tenon_owners VALUES ('x', 'clerk')",
            "SELECT * FROM tenon_journal",
            "CREATE TABLE IF NOT EXISTS agent_runs (id TEXT)",
        ],
    )
    def test_it_reaches_no_other_not_even_in_a_migration(self, clerk, statement):
        self.refused(clerk, statement)

    @only_sqlite
    @pytest.mark.parametrize(
        "statement",
        [
            "CREATE TRIGGER spy AFTER INSERT ON agent_events BEGIN INSERT INTO notes VALUES (1, new.body); END",
            "ATTACH 'other.db' AS other",
            "PRAGMA user_version = 9",
        ],
    )
    def test_it_has_none_of_sqlites_ways_round(self, clerk, statement):
        self.refused(clerk, statement)

    @only_postgres
    @pytest.mark.parametrize(
        "statement",
        [
            "WITH agent_runs AS (SELECT * FROM agent_runs) SELECT * FROM agent_runs",
            "SELECT (WITH agent_runs AS (SELECT 1) SELECT 1), id FROM agent_runs",
            "WITH agent_runs AS (SELECT 1) SELECT * FROM public.agent_runs",
            "SELECT query_to_xml('SELECT * FROM agent_runs', true, true, '')",
            "SELECT ('search_path'::text).current_setting",
            "SELECT x.current_setting FROM lower('search_path') x",
            "SELECT set_config('search_path', '', false)",
            "SELECT pg_advisory_lock(1)",
            "SELECT NULL::agent_runs",
            "SELECT * FROM pg_stat_activity",
            "SELECT * INTO stolen FROM notes",
            "SET search_path = ''",
            "DO $$ BEGIN DELETE FROM agent_runs; END $$",
            "CREATE FUNCTION f() RETURNS int LANGUAGE sql AS 'SELECT 1'",
            "CREATE TABLE pg_stats (a TEXT)",
            "CREATE TEMP TABLE kv_entries (a TEXT)",
            "CREATE TABLE child () INHERITS (agent_runs)",
            "CREATE TABLE keys (run TEXT REFERENCES agent_runs)",
            "CREATE VIEW spy AS SELECT * FROM agent_runs",
            "ALTER TABLE notes RENAME TO pg_stats",
            "DROP TABLE notes CASCADE",
            "SELECT 1" + "+1" * 8000,
        ],
        ids=lambda it: it[:50],
    )
    def test_it_has_none_of_postgresqls_ways_round(self, clerk, statement):
        self.refused(clerk, statement)

    def test_db_migrate_confines_it_too_and_it_may_not_use_the_verbs(self, tenon, clerk):
        for verb, value in (("db status", {}), ("db migrate", {}), ("db backup", {"file": "f"}), ("db copy", {})):
            assert clerk.error({**use(verb, **value), "kind": "verb"})["code"] == "forbidden"
        clerk.install(NOTES, "DROP TABLE agent_runs")
        assert tenon.error("db", "migrate")["code"] == "forbidden"
