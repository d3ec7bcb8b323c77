"""The limits on the tools that a model's API is told of."""

import json

import pytest
from limits import capped, trips  # noqa: F401
from loopback import serving
from model_apis import ScriptedModels, message, tool


@pytest.fixture
def sent(tenon):
    with serving() as server:
        models = ScriptedModels(tenon, server)
        yield lambda *tools: models.request("anthropic", [{"system": "", "tools": tools}, message("user", "Go.")])[
            "tools"
        ]


def nested(levels, names):
    """Each level is an object whose members all refer to the next."""
    links = {
        f"d{n}": {
            "type": "object",
            "description": "Z",
            "properties": {it: {"$ref": f"#/$defs/d{n + 1}"} for it in names},
        }
        for n in range(levels)
    }
    return tool("t", {"$ref": "#/$defs/d0", "$defs": {**links, f"d{levels}": {"type": "string"}}})


@trips("A tool's name, as a model's API gets it")
def test_long_names_are_cut_and_stay_apart(sent, limit):
    names = {it["name"] for it in sent(*(tool("n" * limit.value + end) for end in "ab"))}
    assert [len(it) for it in names] == [limit.value] * 2


@trips("Depth to which a tool's `$ref`s are spelled out for a model's API")
def test_a_long_chain_of_references_is_outlined(sent, limit):
    # A level has two schemas: the reference, and the object.
    assert json.dumps(sent(nested(1000, "a"))).count('"Z"') == limit.value // 2


@trips("Schemas that are spelled out for one tool")
def test_references_that_multiply_are_outlined(sent, limit):
    assert limit.value // 8 < json.dumps(sent(nested(20, "ab"))).count('"Z"') <= limit.value // 2
