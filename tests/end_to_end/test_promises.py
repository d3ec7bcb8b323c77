"""The build keeps what sdk/promises.json promises, and the comparison tells a break from an addition."""

import copy
import importlib
import json
import sys

import pytest
from conftest import BUILD, SOURCE

sys.path.insert(0, str(SOURCE / "tools/promise"))
compare, gather, schemas = map(importlib.import_module, ("compare", "gather", "schemas"))

PROMISED = json.loads((SOURCE / "sdk/promises.json").read_text())
TEXT, NUMBER, WHOLE, NULL = ({"type": it} for it in ("string", "number", "integer", "null"))


@pytest.mark.skipif(sys.maxsize < 2**32, reason="the report holds the layout on a 64-bit machine")
def test_the_build_keeps_every_promise():
    assert {"struct tenon_host", "service http.request", "kind hook guard", "flag --json"} <= set(PROMISED)
    assert {"verb module list", "verb bundle pack", "tool read_file", "error timeout"} <= set(PROMISED)
    broken = compare.breaks(PROMISED, gather.gather(BUILD))
    assert not broken, "\n".join([*broken, "See MIGRATION.md."])


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        (WHOLE, NUMBER),
        (TEXT, {"type": ["string", "null"]}),
        (TEXT, {}),
        (False, TEXT),
        ({**TEXT, "minLength": 1}, {"anyOf": [TEXT, NULL]}),
        ({"anyOf": [TEXT, NULL]}, {"anyOf": [NULL, WHOLE, TEXT]}),
        ({"enum": ["a"]}, {"enum": ["b", "a"]}),
        ({"const": 1}, {"enum": [1, True]}),
        ({**TEXT, "enum": ["a"]}, TEXT),
        ({**WHOLE, "minimum": 1}, {**WHOLE, "minimum": 0}),
        ({**WHOLE, "maximum": 9}, WHOLE),
        ({**TEXT, "maxLength": 3}, {**TEXT, "maxLength": 4}),
        ({**TEXT, "pattern": "^a"}, TEXT),
        (TEXT, {"type": ["string", "array"], "minItems": 1}),
        (record(["a"], a=TEXT), record(a=TEXT)),
        ({"additionalProperties": False}, {}),
        ({"additionalProperties": WHOLE}, {"additionalProperties": NUMBER}),
        (record(a={"items": record(b=WHOLE)}), record(a={"items": record(b=NUMBER)})),
        ({"$ref": "#/$defs/a", "$defs": {"a": WHOLE}}, {"$ref": "#/$defs/a", "$defs": {"a": NUMBER}}),
        ({"allOf": [{"if": NUMBER, "then": WHOLE}]}, {"allOf": [{"if": NUMBER, "then": NUMBER}]}),
        ({"allOf": [TEXT, {"minLength": 1}]}, {"allOf": [TEXT]}),
        ({"not": TEXT}, {}),
    ],
)
def test_an_input_may_only_widen_and_an_output_only_narrow(narrow, wide):
    assert schemas.input_breaks(narrow, wide, "it") == []
    assert schemas.output_breaks(wide, narrow, "it") == []
    assert schemas.input_breaks(wide, narrow, "it")
    assert schemas.output_breaks(narrow, wide, "it")


def test_a_property_may_be_added_and_never_removed():
    one, two = record(a=TEXT), record(a=TEXT, b=TEXT)
    for breaks in (schemas.input_breaks, schemas.output_breaks):
        assert breaks(one, two, "it") == []
        assert breaks(two, one, "it") == ["it.b: was removed"]
    closed = {"additionalProperties": False}
    assert schemas.input_breaks(one | closed, two | closed, "it") == []
    assert schemas.output_breaks(one | closed, two | closed, "it") == ["it.b: may now appear"]
    assert schemas.input_breaks(one, record(["b"], a=TEXT, b=TEXT), "it") == ["it.b: is now required"]
    assert schemas.output_breaks(one, record(["b"], a=TEXT, b=TEXT), "it") == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({"default": 1}, {"default": 2}),
        ({"default": 1}, {}),
        ({"type": "boolean"}, {"type": "boolean", "default": True}),
        ({"format": "path"}, {}),
        ({"x-untrusted": True}, {}),
        ({"pattern": "a"}, {"pattern": "b"}),
        ({"enum": [1]}, {"enum": [True]}),
        ({"oneOf": [TEXT]}, {"oneOf": [TEXT, {}]}),
        ({"additionalProperties": TEXT}, {"additionalProperties": TEXT, "properties": {"a": WHOLE}}),
        ({"additionalProperties": False, "patternProperties": {"^x-": True}}, {"additionalProperties": False}),
    ],
)
def test_a_change_of_meaning_or_one_in_doubt_is_a_break(old, new):
    assert schemas.input_breaks(old, new, "it")


def test_descriptions_are_no_promise_but_a_property_of_that_name_is():
    schema = {"description": "x", "properties": {"description": {"title": "y", "default": {"title": "z"}}}}
    assert schemas.bare(schema) == {"properties": {"description": {"default": {"title": "z"}}}}


def after(label, **facts):
    """The breaks where the real report's `label` gets these facts."""
    return compare.breaks(PROMISED, {**PROMISED, label: {**PROMISED[label], **facts}})


def test_any_entry_may_be_added_and_none_removed():
    for label in PROMISED:
        without = {other: facts for other, facts in PROMISED.items() if other != label}
        assert compare.breaks(PROMISED, without) == [f"{label}: was removed"]
        assert compare.breaks(without, PROMISED) == []


def test_a_verb_or_tool_keeps_its_flags_callers_and_guarantees():
    pack, read = "verb bundle pack", "tool read_file"
    assert after(pack, positionals=["dir", "name"], shortFlags={"o": "output", "n": "name"}, audience="all") == []
    assert after(pack, readOnly=True, twin="bundle_pack", columns=[*PROMISED[pack]["columns"], "more"]) == []
    narrowed = {"positionals": ["name", "dir"], "shortFlags": {"o": "name"}, "audience": "agent", "output": "raw"}
    narrowed |= {"lane": "standalone", "idempotent": False, "needsApproval": True, "columns": ["file"]}
    for key, value in narrowed.items():
        assert [key in it for it in after(pack, **{key: value})] == [True]
    assert after(read, readOnly=False)
    assert after(read, audience="customer")
    assert after("service http.request", module="other")
    assert after("service http.request", gives=True)
    assert after("constant TENON_OK", value=1)


def test_a_struct_grows_only_at_its_end_and_with_the_level():
    def grown(label, offset=0, level=1):
        report = copy.deepcopy(PROMISED)
        report[compare.LEVEL]["value"] += level
        report[label]["members"].append([report[label]["size"] + offset, "more", "void*"])
        report[label]["size"] += 8
        return " ".join(compare.breaks(PROMISED, report))

    assert grown("struct tenon_host") == ""
    assert "TENON_ABI_LEVEL did not" in grown("struct tenon_host", level=0)
    assert "padding" in grown("struct tenon_host", offset=-4)
    assert "cannot grow" in grown("struct tenon_bytes")
    members = PROMISED["struct tenon_sink"]["members"]
    for changed in (members[:-1], members[::-1], [*members[:-1], [*members[-1][:2], "void*"]]):
        assert "the member" in after("struct tenon_sink", members=changed)[0]
