"""The limits of the small tools."""

from limits import CAP, FAR, capped, trips  # noqa: F401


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


@trips("Digits of all the numbers on the way to a result")
def test_many_huge_numbers_are_refused(tenon, limit):
    def work(digits):
        return tenon.calls("calculator", expression=f"min(1, {', '.join(['10^49999'] * (digits // 50_000))})")

    assert "error" not in work(limit.value // 4)
    limit.refused(work(limit.value + 50_000)["error"])


@trips("Arguments of a function")
def test_many_arguments_are_refused(tenon, limit):
    limit.holds(lambda count: tenon.calls("calculator", expression=f"sum({','.join('1' * count)})"), 49_000)


@trips("Memory of a jq program")
def test_jq_is_stopped_at_its_memory(tenon, limit):
    tenon.cap = 2 * limit.value  # Or the cap would come first.
    # An item takes 16 bytes, and an array keeps room for half as many again.
    fits, large = (tenon.calls("json_query", json=[], query=f".[{it // 24}] = 1 | length") for it in (CAP, limit.value))
    assert fits["results"] == [CAP // 24 + 1]
    limit.refused(large["error"])


@trips("Name of a conversation in `memory`")
def test_a_long_name_of_a_conversation_is_refused(tenon, limit):
    tenon.fixture("app", requires=["db", "memory"])
    limit.holds(lambda size: tenon.calls("use", service="memory.list", input={"conversation": "c" * size}))


@trips("Words of a search in `memory`")
def test_late_words_of_a_search_find_nothing(tenon, limit):
    tenon.calls("memory", action="remember", text="The zebra sleeps.")
    for count in limit.value, limit.value + 1:
        words = " ".join([*(f"w{number}" for number in range(1, count)), "zebra"])
        assert ("sleeps" in str(tenon.calls("memory", action="recall", text=words))) == (count == limit.value)
