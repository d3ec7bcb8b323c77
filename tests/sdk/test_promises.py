"""The build keeps what tests/sdk/promises.json promises, and the comparison tells a break from an addition."""

import copy
import importlib
import json
import sys

import pytest
from conftest import BUILD, SOURCE, write_file

sys.path.insert(0, str(SOURCE / "tools/promise"))
compare, gather, headers, schemas, steps = map(
    importlib.import_module, ("compare", "gather", "headers", "schemas", "steps")
)

PROMISED = json.loads((SOURCE / "tests/sdk/promises.json").read_text())
TEXT, NUMBER, WHOLE, NULL = ({"type": it} for it in ("string", "number", "integer", "null"))


@pytest.mark.skipif(sys.maxsize < 2**32, reason="the report holds the layout on a 64-bit machine")
def test_the_build_keeps_every_promise():
    assert {"struct tenon_host", "service http.request", "kind hook guard", "flag --json"} <= set(PROMISED)
    assert {"verb module list", "verb bundle pack", "tool read_file", "error timeout"} <= set(PROMISED)
    offered = gather.gather(BUILD)
    assert {"c++ tenon::Call::hold", "c++ tenon::Host::open", "c++ tenon_json_member", "json api event"} <= set(offered)
    assert {"accepts", "gives", "open"} <= set(offered["route POST /v1/dispatch"])
    assert "accepts" in offered["job programs.run"]
    broken = steps.without_a_step(compare.breaks(PROMISED, offered), (SOURCE / "MIGRATION.md").read_text())
    assert not broken, steps.advice(broken)


def test_a_break_passes_only_with_a_row_that_quotes_it_and_gives_a_step():
    one, other = 'flag --json: the pattern "a|b" was added', "verb sh: was removed"
    excuse = steps.excuse_for(one)
    assert steps.without_a_step([one, other, one + " twice"], f"| It changed. | Do so. {excuse} |") == [
        other,
        one + " twice",
    ]
    for text in (excuse, f"| It changed. | {excuse} |", f"| | Do so. {excuse} |", f"| It changed. | {one} |"):
        assert steps.without_a_step([one], text) == [one]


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
    return compare.breaks({label: PROMISED[label]}, {label: PROMISED[label] | facts})


def test_no_entry_may_be_removed():
    assert compare.breaks(PROMISED, PROMISED) == []
    assert compare.breaks(PROMISED, {}) == [f"{label}: was removed" for label in PROMISED]


def test_a_new_name_must_be_among_tenons_own():
    def host_keys(*keys):
        return {"schema settings.schema.json": {"accepts": {"properties": dict.fromkeys(keys, True)}}}

    labels = ["module git", "verb git log", "tool read_file", "service db.begin", "setting server.listen of api"]
    old = {label: {} for label in labels} | host_keys("language")
    own = ["module tenon-mail", "verb git tag", "verb tenon mail", "tool git_tag", "tool tenon_mail", "service db.end"]
    own += ["service tenon.mail", "setting server of git", "setting language.x of git", "setting tenonMail of git"]
    for label in [*own, "route GET /v1/more", "c++ tenon::more", "error more"]:
        assert compare.breaks(old, old | {label: {}}) == []
    others = [
        "module git-lfs",
        "verb gitlab log",
        "tool read_mail",
        "tool gitlab",
        "service dbx.end",
        "setting m of git",
    ]
    for added in [*({label: {}} for label in others), host_keys("language", "mail")]:
        (message,) = compare.breaks(old, old | added)
        assert "the host cannot give way" in message


def test_a_module_keeps_its_major_version():
    def module(version):
        gather.add_module(report := {}, {"name": "db", "version": version})
        return report

    assert compare.breaks(module("1.0.0"), module("1.12.3")) == []
    assert compare.breaks(module("1.0.0"), module("2.0.0")) == ["module db: major went from 1 to 2"]


def test_routes_jobs_and_the_results_of_verbs_are_kept():
    def offering(**descriptor):
        manifest = {"name": "it", "version": "1.0.0", "code": {"contributions": [{"name": "it", **descriptor}]}}
        gather.add_module(report := {}, manifest)
        return report

    for kind, key, before, later in [
        ("route", "bodySchema", NUMBER, WHOLE),
        ("route", "resultSchema", WHOLE, NUMBER),
        ("route", "audience", "all", "staff"),
        ("route", "open", True, False),
        ("job", "payloadSchema", NUMBER, WHOLE),
        ("verb", "outputSchema", record(a=TEXT), record()),
    ]:
        assert len(compare.breaks(offering(kind=kind, **{key: before}), offering(kind=kind, **{key: later}))) == 1


def test_only_an_open_enumeration_may_give_a_new_value():
    for key, count in (("examples", 0), ("enum", 1)):
        old, new = (schemas.bare({**TEXT, key: values}) for values in (["a"], ["a", "b"]))
        assert len(schemas.output_breaks(old, new, "it")) == count


HEADER = """
#define TENON_BOTH(a, b) a b
namespace tenon {
enum class Lane { both, standalone };
inline constexpr int most = 3;
using Handle = long;
struct Entry { int key; bool fresh = false; static constexpr auto fields = list(); };
class Call {
 public:
  template <class T> Handle hold(T object, int flags = 0) const;
  void finish(int status);
  void finish(Entry entry);
 private:
  int secret_;
};
namespace detail { struct Inner { int a; }; }
}
"""


@pytest.mark.parametrize(
    ("old", "new", "broken"),
    [
        ("hold(", "keep(", "tenon::Call::hold"),
        ("int flags", "long flags", "tenon::Call::hold"),
        ("flags = 0", "flags", "tenon::Call::hold"),
        ("flags = 0", "flags = 1", "tenon::Call::hold"),
        (") const;", ");", "tenon::Call::hold"),
        ("int status)", "int status, bool more)", "tenon::Call::finish"),
        ("Entry entry)", "Entry entry) = delete", "tenon::Call::finish"),
        ("  void finish(Entry", " private: void finish(Entry", "tenon::Call::finish"),
        ("int key; bool fresh = false;", "bool fresh = false; int key;", "tenon::Entry"),
        ("int key;", "long key;", "tenon::Entry"),
        ("int key;", "Entry(); int key;", "tenon::Entry"),
        ("struct Entry {", "struct Entry : Base {", "tenon::Entry"),
        ("both, standalone", "standalone, both", "tenon::Lane"),
        ("int most", "long most", "tenon::most"),
        ("= long", "= int", "tenon::Handle"),
        ("BOTH(a, b)", "BOTH(a, b, c)", "TENON_BOTH"),
        ("= false;", "= false; int more = 0;", None),
        ("standalone", "standalone, more", None),
        ("int status)", "int renamed = 0, bool more = false)", None),
        (" private:", " void finish(); private:", None),
        ("secret_", "hidden_", None),
        ("Inner", "Other", None),
    ],
)
def test_cpp_source_may_gain_at_the_end_and_lose_nothing(tmp_path, old, new, broken):
    def names_in(text):
        return headers.public_names([write_file(tmp_path / "include/tenon/it.hpp", text)])

    found = compare.breaks(names_in(HEADER), names_in(HEADER.replace(old, new)))
    assert [line.partition(": ")[0] for line in found] == ([f"c++ {broken}"] if broken else [])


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
