"""The limits on what the host itself reads."""

import json

import pytest
from limits import FAR, capped, sparse, trips  # noqa: F401


@pytest.fixture(autouse=True)
def folder(tenon):
    return tenon.fixture("probe")


def echo(tenon, text):
    return tenon.tries("tool", "call", "probe_echo", "--input", "-", stdin=text)


def check_against(tenon, schema):
    return tenon.calls("probe_nest", kind="service", name="host.validate", input={"schema": schema, "value": 1})


@trips("Size of a JSON text")
def test_large_json_is_refused(tenon, limit):
    limit.holds(lambda size: echo(tenon, "{}".ljust(size)))
    limit.refused(tenon.flooded("tool", "call", "probe_echo", "--input", "-"))
    limit.refused(tenon.tries("tool", "call", "probe_echo", "--input", f"@{sparse(tenon.root / 'huge')}")["error"])


@trips("Values in a JSON text")
def test_json_of_many_small_values_is_refused_before_it_is_built(tenon, limit):
    for item, count in ("0", limit.value - 1), ("{}", 20_000_000):
        limit.refused(echo(tenon, '{"a":[' + f"{item}," * (count - 1) + item + "]}")["error"])
    # One value fewer passes the count, and reaches the parser, which finds the missing colon.
    assert "invalid JSON" in echo(tenon, '{"a"[' + "0, " * (limit.value - 3) + "[]]}")["error"]["message"]
    marks = '\\"' + ",[" * limit.value
    assert echo(tenon, f'{{"a":"{marks}"}}') == {"a": marks[1:]}
    tenon.settings(f'/* " */ // "\n// "\n{{"a":[{"0," * limit.value}0]}}')
    limit.refused(tenon.tries("calc", "1")["error"])


@trips("Depth of JSON")
def test_deep_json_is_refused(tenon, limit):
    words = ("probe", "value", "--input", "-")
    limit.holds(lambda depth: tenon.tries(*words, stdin='{"a":' * depth + "1" + "}" * depth), FAR)


@trips("A settings file")
def test_a_large_settings_file_is_refused(tenon, limit):
    for size in limit.value + 1, 16 << 30:
        sparse(tenon.home / "tenon.json", size)
        limit.refused(tenon.tries("calc", "1")["error"])


@trips("Standard input that a verb reads whole")
def test_endless_input_is_refused(tenon, limit):
    for words in ("json", "query", "."), ("run", "-"), ("code", "run", "python"):
        limit.refused(tenon.flooded(*words))


@trips("Depth of nested calls")
def test_calls_without_end_are_refused(tenon, limit):
    tenon.fixture("flow")
    limit.refused(tenon.calls("flow_recurse")["error"])


@trips("Name of a tool or service")
def test_a_long_name_breaks_its_module(tenon, folder, limit):
    def state(size):
        manifest = json.loads((folder / "module.json").read_text())
        next(it for it in manifest["code"]["contributions"] if it["kind"] == "tool")["name"] = "n" * size
        (folder / "module.json").write_text(json.dumps(manifest))
        return next(it for it in tenon.json("module", "list") if it["name"] == "probe")

    assert state(limit.value)["state"] == "ready"
    assert limit.is_named_in(str(state(limit.value + 1)))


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


@trips("The generated AGENTS.md")
def test_agents_md_keeps_to_its_budget(tenon, limit):
    tenon.module("wordy", agent={"agentsMd": [{"title": "Words", "text": "word\n" * limit.value}]})
    text = tenon.run("agents-md").stdout
    assert limit.value * 0.9 < len(text) <= limit.value
    assert f"budget of {limit.value} bytes: the end of Words" in text.decode()


@trips("A project's own module, for `trust`")
def test_a_large_module_of_a_project_is_not_trusted(tenon, limit):
    tenon.write(".tenon/modules/big/module.json", {"name": "big", "version": "1.0.0"})
    for size in limit.value, 16 << 30:
        sparse(tenon.root / ".tenon/modules/big/data", size)
        limit.refused(tenon.tries("--yes", "trust")["error"])
