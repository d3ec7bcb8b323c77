"""The vectors module, on either database."""

import json
import math
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from app import add_app, use
from conftest import ON_POSTGRES, only_postgres, only_sqlite
from puppet import eventually
from served import serve

BOOKS = {
    "a": {"lang": "en", "year": 1999, "tags": ["faq", "old"]},
    "b": {"lang": "de", "year": 2020.5, "tags": "faq", "free": True},
    "c": {"lang": "en", "year": "2021", "it's $1": "x'; --"},
    "d": {},
}


def add(tenon, items, collection="c", **options):
    lines = "\n".join(json.dumps(dict(zip(("id", "vector", "metadata"), item, strict=False))) for item in items)
    return tenon.json("vectors", "add", collection, stdin=lines, **options)


def search(tenon, vector, *more, **conditions):
    return tenon.json("vectors", "search", "c", json.dumps(vector), "--filter", json.dumps(conditions), *more)


def ids(matches):
    return [it["id"] for it in matches]


def cosine(one, other):
    return sum(a * b for a, b in zip(one, other, strict=True)) / math.hypot(*one) / math.hypot(*other)


def scatter(count, dimensions):
    dice = random.Random(dimensions)
    return {f"v{n}": [dice.gauss(0, 3) for _ in range(dimensions)] for n in range(count)}


@pytest.mark.parametrize(("count", "dimensions"), [(1500, 21), (30, 3072), (5, 4096)])
def test_it_finds_what_a_plain_sort_finds(tenon, count, dimensions):
    points = scatter(count, dimensions)
    query = points.pop("v0")
    assert add(tenon, points.items()) == {"count": count - 1}
    best = sorted(points, key=lambda name: -cosine(query, points[name]))[:10]
    found = search(tenon, query)
    assert ids(found) == best
    assert [it["score"] for it in found] == pytest.approx([cosine(query, points[name]) for name in best], abs=1e-5)
    assert tenon.json("vectors", "list") == [{"collection": "c", "dimensions": dimensions, "count": count - 1}]


def test_filters_mean_the_same_on_each_database(tenon):
    add(tenon, [(name, [1, n], metadata) for n, (name, metadata) in enumerate(BOOKS.items())])
    assert {it["id"]: it["metadata"] for it in search(tenon, [1, 0])} == BOOKS
    for conditions, expected in [
        ({"lang": "en"}, "ac"),
        ({"lang": {"ne": "en"}}, "bd"),
        ({"lang": {"in": ["de", "fr"]}, "free": True}, "b"),
        ({"lang": {"in": []}}, ""),
        ({"year": 1999.0}, "a"),
        ({"year": {"gt": 1999}}, "b"),
        ({"year": {"gte": 1999, "lt": 2020.5}}, "a"),
        ({"year": {"lte": 3000}}, "ab"),
        ({"tags": "faq"}, "ab"),
        ({"tags": {"ne": "old"}}, "bcd"),
        ({"free": 1}, ""),
        ({"it's $1": "x'; --"}, "c"),
    ]:
        assert "".join(ids(search(tenon, [1, 0], **conditions))) == expected, conditions


def test_a_filter_that_few_pass_still_finds_them_all(tenon):
    add(tenon, [(name, vector, {"n": n}) for n, (name, vector) in enumerate(scatter(1200, 4).items())])
    if ON_POSTGRES:  # As in a table so large that the planner takes the index, and the index gives up.
        alter = f"ALTER DATABASE {tenon.url.rpartition('/')[2]} SET"
        tenon.sql(f"SELECT '[1]'::vector; {alter} enable_seqscan = off; {alter} hnsw.max_scan_tuples = 50")
    assert sorted(ids(search(tenon, [1, 0, 0, 0], n={"lt": 3}))) == ["v0", "v1", "v2"]
    scans = "SELECT idx_scan FROM pg_stat_user_indexes WHERE pg_get_indexdef(indexrelid) LIKE '%USING hnsw%'"
    eventually(lambda: not ON_POSTGRES or tenon.sql(scans) == [["1"]])


def test_wrong_input_names_its_cause_and_stores_nothing(tenon):
    add(tenon, [("a", [1, 0])])
    for item, cause in [
        (("b", [1, 0, 0]), "2 dimensions"),
        (("b", [0, 0]), "zeros"),
        (("b", []), "1 to"),
        (("b", [1e300, 1]), "line 2"),
        (("", [1, 1]), "id"),
        (("b", [1, 1], {"deep": {"er": 1}}), "'deep'"),
        (("b", [1, 1], {"nul": "\0"}), "'nul'"),
    ]:
        assert cause in add(tenon, [("fine", [1, 1]), item], status=2)["error"]["message"]
    assert ids(search(tenon, [1, 1])) == ["a"]
    for words in (["[1]"], ["1,2"], *(["[1,2]", "--filter", it] for it in ('{"a":{"like":1}}', '{"a":{"gt":"x"}}'))):
        assert tenon.error("vectors", "search", "c", *words, status=2)["hint"]


def test_a_running_process_sees_what_others_change(tenon):
    with serve(tenon) as server:

        def found():
            return ids(server.post("/v1/verbs/vectors/search", {"collection": "c", "vector": "[1, 0]"}).json["result"])

        assert tenon.error("vectors", "search", "c", "[1, 0]")["code"] == "not_found"
        add(tenon, [("a", [1, 0]), ("b", [1, 1]), ("c", [1, 2])])
        assert found() == ["a", "b", "c"]
        assert tenon.json("vectors", "delete", "c", "a", "b", "none") == {"count": 2}
        add(tenon, [("b", [1, 9]), ("d", [1, 1])])
        assert found() == ["d", "c", "b"]
        add(tenon, [("c", [1, 0])])
        assert found() == ["c", "d", "b"]
        tenon.run("vectors", "delete", "c", "c")
        if not ON_POSTGRES:  # As if so much had happened that the removal is forgotten.
            tenon.sql("UPDATE vector_collections SET revision = revision + 20000")
            tenon.sql("DELETE FROM vector_removals")
        assert found() == ["d", "b"]
        tenon.run("vectors", "drop", "c")
        add(tenon, [("e", [1, 0])])
        assert found() == ["e"]


def test_writers_may_begin_a_collection_together(tenon):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: add(tenon, [(f"v{n}", [1, n])], f"c{n % 2}"), range(8)))
    assert [it["count"] for it in tenon.json("vectors", "list")] == [4, 4]


def test_a_confined_module_has_its_own_space_and_its_transaction_holds(tenon):
    add_app(tenon, "vectors")
    add(tenon, [("staff", [1])])
    for end in ("roll back", "commit"):
        use(tenon, "vectors.upsert", {"collection": "c", "items": [{"id": end, "vector": [1, 1]}]}, end=end)
    assert use(tenon, "vectors.delete", {"collection": "c", "ids": ["commit"]}, end="roll back") == 1
    assert ids(use(tenon, "vectors.search", {"collection": "c", "vector": [1, 0]})["matches"]) == ["commit"]
    assert use(tenon, "vectors.drop", {"collection": "c", "space": ""}, status=1)["code"] == "forbidden"


@only_sqlite
def test_equal_scores_come_in_the_order_of_their_ids(tenon):
    add(tenon, [(name, [2, 2]) for name in "dbca"])
    assert ids(search(tenon, [1, 1], "--limit", 3)) == ["a", "b", "c"]


@only_postgres
def test_vectors_and_notes_that_are_copied_from_sqlite_are_found(tenon):
    old = tenon.write("old.json", {"database": {"url": f"sqlite:{tenon.top}/old.sqlite"}})
    points = scatter(300, 5)
    lines = "\n".join(json.dumps({"id": name, "vector": it, "metadata": {"a": 1}}) for name, it in points.items())
    tenon.run("--config", old, "vectors", "add", "c", stdin=lines)
    tenon.run("--config", old, "memory", "remember", "The printer is upstairs")
    tenon.run("db", "copy", tenon.top / "old.sqlite")
    assert ids(search(tenon, points["v277"], "--limit", 1, a=1)) == ["v277"]
    assert tenon.json("vectors", "list")[0]["count"] == 300
    assert len(tenon.json("memory", "recall", "printers")) == 1
