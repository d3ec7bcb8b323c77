"""The limits on what the host itself reads."""

import json

import pytest
from limits import FAR, capped, sparse, trips  # noqa: F401


@pytest.fixture(autouse=True)
def folder(tenon):
    return tenon.fixture("probe")


def echo(tenon, text):
    return tenon.tries("tool", "call", "probe_echo", "--input", "-", stdin=text)


def listed(tenon, name):
    return next(it for it in tenon.json("module", "list") if it["name"] == name)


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
        return listed(tenon, "probe")

    assert state(limit.value)["state"] == "ready"
    assert limit.is_named_in(str(state(limit.value + 1)))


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


@trips("Name of a module")
def test_a_module_with_a_long_name_is_broken(tenon, limit):
    fits, long = "m" * limit.value, "m" * (limit.value + 1)
    tenon.module(fits)
    tenon.module(long)
    assert listed(tenon, fits)["state"] == "ready"
    assert limit.is_named_in(str(listed(tenon, long)))


@trips("Name for `module new`")
def test_a_long_name_for_a_new_module_is_refused(tenon, limit):
    limit.holds(lambda size: tenon.tries("module", "new", "m" * size))


@trips("Words in a verb's name")
def test_a_verb_that_nobody_could_type_breaks_its_module(tenon, folder, limit):
    def state(count):
        manifest = json.loads((folder / "module.json").read_text())
        next(it for it in manifest["code"]["contributions"] if it["kind"] == "verb")["name"] = " ".join("w" * count)
        (folder / "module.json").write_text(json.dumps(manifest))
        return listed(tenon, "probe")

    assert state(limit.value)["state"] == "ready"
    assert f"at most {limit.value} words" in str(state(limit.value + 1))


@trips("Name of a remote")
def test_a_long_name_for_a_remote_is_refused(tenon, limit):
    fits, long = (tenon.tries("remote", "remove", "r" * (limit.value + more))["error"] for more in (0, 1))
    assert fits["code"] == "not_found"
    limit.refused(long)
