"""The db module, as other modules use it."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

NOTES = "CREATE TABLE notes (id BIGINT PRIMARY KEY, text TEXT); CREATE INDEX notes_by_text ON notes (text)"


def migrations(*scripts):
    return [{"kind": "migration", "name": str(n), "version": n, "sql": sql} for n, sql in enumerate(scripts, 1)]


def add(tenon, *scripts, source="probe"):
    """Installs a fixture, or a later version of it."""
    for file in tenon.modules.glob(f"{source}/*"):
        file.unlink() if file.is_file() else None
    if (tenon.modules / source).exists():
        (tenon.modules / source).rename(tenon.top / f"old-{len(list(tenon.top.iterdir()))}")
    permissions = {"kinds": ["gadget", "migration"], "hooks": True}
    tenon.fixture(source, requires=["db"], permissions=permissions, contributions=migrations(*scripts))


def statements(*items):
    return [{"sql": it} if isinstance(it, str) else {"sql": it[0], "params": list(it[1:])} for it in items]


def execute(tenon, *items, status=0):
    nested = {"kind": "service", "name": "db.execute", "input": {"statements": statements(*items)}}
    result = tenon.tool("probe_nest", nested, status=status)
    return result["error"] if status else result[-1]["rows"]


def database(tenon):
    return tenon.home / "state/db.sqlite"


def test_values_are_bound_by_number_and_stay_values(tenon):
    add(tenon, NOTES)
    text = "'); DROP TABLE notes; --\0é"
    assert execute(tenon, ("INSERT INTO notes (text, id) VALUES ($2, $1)", 2**53 + 1, text), "SELECT * FROM notes") == [
        [2**53 + 1, text]
    ]
    assert execute(tenon, ("SELECT $1, $2, $3", None, True, 1.5)) == [[None, 1, 1.5]]
    assert database(tenon).stat().st_mode & 0o777 == 0o600
    with closing(sqlite3.connect(database(tenon))) as direct:
        assert direct.execute("PRAGMA journal_mode").fetchone() == ("wal",)


@pytest.mark.parametrize(
    ("wrong", "code"),
    [
        ("INSERT INTO notes VALUES (1, 'twice')", "conflict"),
        ("SELECT 1; SELECT 2", "validation"),
        ("SELECT $1", "validation"),
        ("SELEKT", "validation"),
        ("COMMIT", "forbidden"),
    ],
)
def test_a_batch_is_all_or_none(tenon, wrong, code):
    add(tenon, NOTES)
    assert (
        execute(tenon, "INSERT INTO notes VALUES (1, 'a')", wrong, status=2 if code == "validation" else 1)["code"]
        == code
    )
    assert execute(tenon, "SELECT * FROM notes") == []


@pytest.mark.parametrize(("end", "kept"), [("commit", [[1]]), ("roll back", []), ("fail", []), ("", [])])
def test_a_transaction_is_kept_only_if_it_is_committed(tenon, end, kept):
    add(tenon, NOTES, source="puppet")
    insert = statements("INSERT INTO notes VALUES (1, 'a')")
    tenon.tool("transact", {"statements": insert, "end": end}, status=1 if end == "fail" else 0)
    assert tenon.tool("transact", {"statements": statements("SELECT id FROM notes")})[0]["rows"] == kept


def test_migrations_go_on_from_the_last_and_are_all_or_none(tenon):
    add(tenon, NOTES)
    execute(tenon, "INSERT INTO notes VALUES (1, 'a')")
    second = "ALTER TABLE notes ADD COLUMN done BIGINT DEFAULT 0"
    add(tenon, NOTES, second, "CREATE TABLE tags (name TEXT); NONSENSE")
    assert "migration 3 of module 'probe'" in execute(tenon, "SELECT 1", status=2)["message"]
    add(tenon, NOTES, second, "CREATE TABLE tags (name TEXT)")
    assert execute(tenon, "SELECT * FROM notes") == [[1, "a", 0]]


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ("UPDATE tenon_migrations SET version = 2", "newer version of module 'probe'"),
        ("PRAGMA user_version = 99", "newer Tenon"),
        ("PRAGMA application_id = 7", "another program's"),
    ],
)
def test_a_newer_or_foreign_database_is_refused_untouched(tenon, change, says):
    add(tenon, NOTES)
    execute(tenon, "SELECT 1")
    with closing(sqlite3.connect(database(tenon), isolation_level=None)) as direct:
        direct.execute(change)
    before = database(tenon).read_bytes()
    assert says in execute(tenon, "INSERT INTO notes VALUES (1, 'a')", status=1)["message"]
    assert database(tenon).read_bytes() == before


def test_a_file_that_is_no_database_is_named_and_kept(tenon):
    file = tenon.write("../my.db", "precious words " * 100)
    tenon.settings({"database": {"url": f"sqlite:{file}"}})
    assert "my.db" in tenon.error("history", "list")["message"]
    assert file.read_text() == "precious words " * 100


def test_eight_first_starts_at_once_lose_nothing(tenon):
    add(tenon, NOTES)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: execute(tenon, ("INSERT INTO notes VALUES ($1, 'a')", n)), range(8)))
    assert execute(tenon, "SELECT count(*) FROM notes") == [[8]]


class TestConfined:
    @pytest.fixture(autouse=True)
    def confined(self, tenon):
        tenon.json("history", "list")
        tenon.settings({"modules": {"workers": ["probe"]}})

    def test_it_reaches_its_own_tables(self, tenon):
        add(tenon, NOTES, "ALTER TABLE notes ADD COLUMN done BIGINT; CREATE VIEW texts AS SELECT text FROM notes")
        assert execute(tenon, "INSERT INTO NOTES VALUES (1, 'a', 0)", "SELECT upper(text) FROM texts") == [["A"]]

    @pytest.mark.parametrize(
        "sql",
        [
            "SELECT * FROM agent_events",
            "SELECT count(*) FROM agent_runs",
            "UPDATE agent_approvals SET status = 'approved'",
            "DROP TABLE agent_runs",
            "INSERT INTO tenon_owners VALUES ('x', 'probe')",
            "CREATE TABLE IF NOT EXISTS agent_runs (id TEXT)",
            "CREATE TRIGGER spy AFTER INSERT ON agent_events BEGIN INSERT INTO notes VALUES (1, new.body); END",
            "ATTACH 'other.db' AS other",
            "PRAGMA user_version = 9",
        ],
    )
    def test_it_reaches_no_other_not_even_in_a_migration(self, tenon, sql):
        add(tenon, NOTES)
        assert execute(tenon, sql, status=1)["code"] == "forbidden"
        add(tenon, NOTES, sql)
        assert execute(tenon, "SELECT 1", status=1)["code"] == "forbidden"
