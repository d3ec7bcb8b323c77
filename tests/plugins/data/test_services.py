"""The modules sequences and kv, at the terminal and as other modules use them."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture(autouse=True)
def users(tenon):
    permissions = {"hooks": True, "kinds": ["provider", "sideLoad", "runListener"]}
    tenon.fixture("puppet", requires=["db", "kv", "sequences"], permissions=permissions)


def use(tenon, name, value, end="commit", status=0):
    """Calls a service within a transaction of the module puppet's."""
    result = tenon.tool("transact", {"service": name, "input": value, "end": end}, status=status)
    return result["error"] if status else result


def confine(tenon):
    tenon.settings({"modules": {"workers": ["puppet"]}})


class TestSequences:
    def test_each_prefix_counts_from_one(self, tenon):
        values = [tenon.json("sequence", "next", prefix)["value"] for prefix in ("INV", "INV", "x';--", "INV")]
        assert values == ["INV-0001", "INV-0002", "x';---0001", "INV-0003"]
        assert tenon.run("sequence", "next", "INV", "--digits", "1").out == "INV-4\n"
        assert tenon.json("sequence", "list") == [{"prefix": "INV", "last": 4}, {"prefix": "x';--", "last": 1}]
        assert tenon.error("sequence", "next", "", status=2)["code"] == "validation"

    def test_transactions_that_end_badly_leave_no_gap(self, tenon):
        def draw(number):
            end = ("commit", "fail", "roll back")[number % 3]
            drawn = use(tenon, "sequences.next", {"prefix": "INV"}, end, status=int(end == "fail"))
            return drawn["number"] if end == "commit" else None

        with ThreadPoolExecutor(8) as pool:
            assert sorted(filter(None, pool.map(draw, range(48)))) == list(range(1, 17))

    def test_it_can_be_advanced_but_never_set_back(self, tenon):
        tenon.run("sequence", "advance", "INV", "9999")
        assert tenon.json("sequence", "next", "INV")["value"] == "INV-10000"
        assert tenon.error("sequence", "advance", "INV", "9999")["code"] == "conflict"

    def test_a_confined_module_draws_only_from_its_own(self, tenon):
        confine(tenon)
        tenon.run("sequence", "next", "INV")
        assert use(tenon, "sequences.next", {"prefix": "INV"}, status=1)["code"] == "forbidden"
        assert [use(tenon, "sequences.next", {"prefix": "OWN"})["number"] for _ in range(2)] == [1, 2]
        assert tenon.json("sequence", "next", "OWN")["number"] == 3


class TestKeyValue:
    def test_values_stay_as_they_were_given(self, tenon):
        tenon.run("kv", "set", "a'b%", "007")
        tenon.run("kv", "set", "json", '{"n": null}', "--parse")
        assert tenon.json("kv", "get", "a'b%")["value"] == "007"
        assert tenon.run("kv", "get", "a'b%").out == "007\n"
        assert tenon.json("kv", "get", "json")["value"] == {"n": None}
        tenon.run("kv", "delete", "json")
        assert tenon.error("kv", "get", "json")["code"] == "not_found"

    @pytest.mark.parametrize(
        ("key", "value"), [("", 1), ("a\0b", 1), ("k" * 1025, 1), ("k", "v" * 2**20)], ids=range(4)
    )
    def test_what_is_over_a_limit_is_refused(self, tenon, key, value):
        assert use(tenon, "kv.set", {"key": key, "value": value}, status=2)["code"] == "validation"

    def test_an_expired_entry_is_absent_and_then_cleared(self, tenon):
        old = [tenon.json("kv", "set", "old", "1", "--ttl-seconds", "0.001")["revision"]]
        time.sleep(0.01)
        assert tenon.error("kv", "get", "old")["code"] == "not_found"
        assert tenon.json("kv", "list") == []
        assert tenon.error("kv", "set", "old", "2", "--if-revision", *old)["code"] == "conflict"
        assert tenon.sql("SELECT count(*) FROM kv_entries") == [["0"]]
        tenon.run("kv", "set", "lock", "a", "--ttl-seconds", "0.001")
        time.sleep(0.01)
        tenon.run("kv", "set", "lock", "b", "--if-revision", "absent", "--ttl-seconds", "3600")
        assert tenon.error("kv", "set", "lock", "c", "--if-revision", "absent")["code"] == "conflict"
        assert "expiresMs" not in tenon.json("kv", "set", "lock", "d")

    def test_compare_and_set_loses_no_update(self, tenon):
        def count(_):
            while True:
                seen = tenon.json("kv", "get", "n")
                words = ["kv", "set", "n", int(seen["value"]) + 1, "--if-revision", seen["revision"]]
                if "error" not in tenon.json(*words, status=None):
                    return

        first = tenon.json("kv", "set", "n", "0")["revision"]
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(count, range(24)))
        assert tenon.json("kv", "get", "n")["value"] == "24"
        assert tenon.error("kv", "delete", "n", "--if-revision", first)["code"] == "conflict"

    def test_keys_are_listed_by_prefix_in_pages(self, tenon):
        for key in ("a", "a%", "a%1", "a%é", "ab", "B"):
            tenon.run("kv", "set", key, "v")
        assert tenon.json("kv", "list") == ["B", "a", "a%", "a%1", "a%é", "ab"]
        assert tenon.json("kv", "list", "a%", "--limit", "2") == ["a%", "a%1"]
        assert tenon.json("kv", "list", "a%", "--after", "a%1") == ["a%é"]

    def test_a_write_rolls_back_with_its_callers_transaction(self, tenon):
        use(tenon, "kv.set", {"key": "k", "value": 1})
        use(tenon, "kv.set", {"key": "k", "value": 2}, "fail", status=1)
        assert use(tenon, "kv.get", {"key": "k"})["value"] == 1

    def test_each_module_has_its_own_space_and_a_confined_one_no_other(self, tenon):
        confine(tenon)
        tenon.run("kv", "set", "k", "staff")
        assert use(tenon, "kv.get", {"key": "k"}) is None
        use(tenon, "kv.set", {"key": "k", "value": "own"})
        assert use(tenon, "kv.get", {"key": "k", "space": ""}, status=1)["code"] == "forbidden"
        assert tenon.json("kv", "get", "k", "--space", "puppet")["value"] == "own"
