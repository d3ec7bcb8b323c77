"""The limits on checking a value against a schema."""

import pytest
from limits import FAR, capped, trips  # noqa: F401


@pytest.fixture(autouse=True)
def probe(tenon):
    tenon.fixture("probe")


def check_against(tenon, schema, value=1):
    return tenon.calls("probe_nest", kind="service", name="host.validate", input={"schema": schema, "value": value})


def doubling(levels, last):
    """A small schema that applies `last` 2^levels times."""
    links = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(levels)}
    return {"$ref": "#/$defs/d0", "$defs": {**links, f"d{levels}": last}}


def gives_up(limit, outcome, task):
    """A budget grows with the value, so the message has no number."""
    error = outcome["error"]
    assert f"`{error['code']}`" in limit.beyond and f"too much work to {task}" in error["message"] and error["hint"]


@trips("Schemas applied within one another")
def test_a_long_chain_of_references_is_refused(tenon, limit):
    def chain(length):
        links = {f"d{n}": {"$ref": f"#/$defs/d{n + 1}", "minimum": 0} for n in range(1, length - 1)}
        return check_against(tenon, {"$ref": "#/$defs/d1", "$defs": {**links, f"d{length - 1}": {"minimum": 0}}})

    limit.holds(chain, FAR // 5)


@trips("A schema's `$id`")
def test_a_long_id_is_refused(tenon, limit):
    limit.holds(lambda size: check_against(tenon, {"$id": "urn:".ljust(size, "a")}))


@trips("A value shown in a validation error")
def test_a_wrong_value_is_shown_cut(tenon, limit):
    assert f'"{"x" * limit.value}..."' in tenon.calls("list_dir", limit="x" * FAR)["error"]["message"]


@trips("Steps of one check")
def test_a_schema_that_multiplies_its_work_is_given_up(tenon, limit):
    levels = limit.value.bit_length()
    assert check_against(tenon, doubling(levels - 4, {"minimum": 0})) is None
    for more in 0, 100:
        gives_up(limit, check_against(tenon, doubling(levels + more, {"minimum": 0})), "check")


@trips("Steps of one check, with those passes")
def test_a_large_value_does_not_buy_any_amount_of_work(tenon, limit):
    size = 8 << 20

    def compare(times):
        """Each time is a pass, at a step for 16 bytes, though the first byte settles it."""
        schema = {"allOf": [{"not": {"$ref": "#/$defs/other"}}] * times, "$defs": {"other": {"const": "a" * size}}}
        return check_against(tenon, schema, "b" * size)

    passes = limit.value * 16 // size
    assert compare(passes - 10) is None
    gives_up(limit, compare(passes + 10), "check")


@trips("Steps of all pattern searches in one check")
def test_a_pattern_that_backtracks_without_end_is_given_up(tenon, limit):
    schema = {"not": {"pattern": r"^(a+)+\1$"}}  # Each further letter doubles its steps.
    letters = limit.value.bit_length()
    assert check_against(tenon, schema, "a" * (letters - 6) + "!") is None
    for more in 0, 100:
        gives_up(limit, check_against(tenon, schema, "a" * (letters + more) + "!"), "match")


@trips("Memory for one pattern search")
def test_a_search_that_remembers_each_letter_is_given_up(tenon, limit):
    few, many = "a" * (limit.value // 1024), "a" * (limit.value // 64)
    assert check_against(tenon, {"pattern": r"^(a|b)*\1$"}, few) is None
    gives_up(limit, check_against(tenon, {"pattern": r"^(a|b)*\1$"}, many), "match")
    assert check_against(tenon, {"pattern": "^(a|b)*a$"}, many) is None


@trips("Faults named in a validation error")
def test_many_faults_are_left_out(tenon, limit):
    assert check_against(tenon, {"items": {"type": "null"}}, ["Z"] * FAR)["error"]["message"].count("Z") == limit.value


@trips("Choices named in a validation error")
def test_many_choices_are_counted(tenon, limit):
    message = check_against(tenon, {"enum": [f"Z{n}" for n in range(limit.value + 5)]})["error"]["message"]
    assert message.count("Z") == limit.value and "or 5 more" in message
