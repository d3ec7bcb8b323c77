"""The limits of the small tools."""

from limits import FAR, capped, trips  # noqa: F401


@trips("Length of an expression")
def test_a_long_expression_is_refused(tenon, limit):
    limit.holds(lambda size: tenon.calls("calculator", expression="1".ljust(size)), 10 << 20)


@trips("Nesting of an expression")
def test_a_deep_expression_is_refused(tenon, limit):
    limit.holds(lambda depth: tenon.calls("calculator", expression="(" * (depth - 1) + "1" + ")" * (depth - 1)), 49_000)
    for expression in "-" * (FAR - 1) + "1", "1^" * 49_000 + "1":
        limit.refused(tenon.calls("calculator", expression=expression)["error"])


@trips("Digits of a number")
def test_a_huge_number_is_refused(tenon, limit):
    limit.holds(lambda digits: tenon.calls("calculator", expression=f"9 * 10^{digits - 1}"), 10**12)
    limit.refused(tenon.calls("calculator", expression="1000000000!")["error"])


@trips("Bits of an exponent or modulus in `powmod`")
def test_a_huge_modular_power_is_refused(tenon, limit):
    limit.holds(lambda bits: tenon.calls("calculator", expression=f"powmod(3, 2^{bits - 1}, 7)"), FAR)


@trips("Output of a jq program")
def test_endless_output_of_jq_is_refused(tenon, limit):
    limit.refused(tenon.calls("json_query", json="x" * 1000, query="repeat(.)")["error"])


@trips("Items in `todo`")
def test_a_long_list_is_refused(tenon, limit):
    limit.holds(lambda count: tenon.calls("todo", items=[{"text": "a"}] * count), FAR)


@trips("An item in `todo`")
def test_a_long_item_is_refused(tenon, limit):
    limit.holds(lambda size: tenon.calls("todo", items=[{"text": "a" * size}]), 10 << 20)


@trips("A note in `memory`")
def test_a_long_note_is_refused(tenon, limit):
    limit.holds(lambda size: tenon.calls("memory", action="remember", text="a" * size), 10 << 20)
