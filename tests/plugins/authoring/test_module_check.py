"""`module check` names each class of fault, and keeps the module away from the user's files."""

import shutil
import subprocess

import pytest
from conftest import BUILD, SOURCE, write_file
from sanitizers import SANITIZED, needs_a_memory_limit

SCHEMA = {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}}
TOOL = {"kind": "tool", "name": "try_it", "description": "Tries it", "handler": True, "inputSchema": SCHEMA}


def compile_faulty(library, *options):
    source = SOURCE / "tests/plugins/authoring/faulty_module.c"
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{BUILD}/include", source, "-o", library, *options], check=True)
    return library


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return compile_faulty(tmp_path_factory.mktemp("faulty") / "libfaulty.so")


@pytest.fixture
def faulty(tenon, library):
    """Makes the built module ./faulty, whose one contribution is TOOL with `changes`."""

    def make(fault="", manifest=None, **changes):
        code = {"contributions": [{**TOOL, **changes}]}
        tenon.write("faulty/fault", fault)
        tenon.write("faulty/description.json", code)
        basics = {"name": "faulty", "version": "1.0.0", "library": "libfaulty.so", "code": code}
        tenon.write("faulty/module.json", {**basics, **(manifest or {})})
        shutil.copy(library, tenon.root / "faulty")
        return tenon.root / "faulty"

    return make


def failures(tenon, *more):
    """The messages of each check that failed."""
    report = tenon.json("module", "check", "faulty", *more, status=1)
    assert report["status"] == "failed"
    failed = [check for check in report["checks"] if check["status"] == "failed"]
    assert all(finding["hint"] for check in failed for finding in check["findings"])
    return {check["name"]: "\n".join(finding["message"] for finding in check["findings"]) for check in failed}


def assert_only_failure(tenon, check, part):
    found = failures(tenon)
    assert list(found) == [check], found
    assert part in found[check]


@pytest.mark.parametrize("name", sorted(file.stem for file in (SOURCE / "manifests/modules").glob("*.json")))
def test_every_shipped_module_passes(tenon, name):
    report = tenon.json("module", "check", BUILD / "lib/tenon/modules" / name, timeout=300)
    assert (report["name"], report["status"]) == (name, "passed")


@pytest.mark.parametrize("fault", ["", "waits for cancellation"])
def test_a_sound_module_passes_every_check(tenon, faulty, fault):
    report = tenon.json("module", "check", faulty(fault))
    assert {(check["status"], len(check["findings"])) for check in report["checks"]} == {("passed", 0)}
    assert report["calls"] >= 3


@pytest.mark.parametrize(
    ("fault", "check", "part"),
    [
        ("crash in entry", "abi", "loading its library: it crashed with SIGSEGV"),
        ("newer level", "abi", "built for ABI 1.1, but this host has ABI 1.0"),
        ("no invoke", "abi", "lacks describe, create or invoke"),
        ("crash in describe", "abi", "running its describe: it crashed"),
        ("describes twice", "abi", "finished the sink 2 times"),
        ("describes differently", "code", "answers differently each time"),
        ("hang in create", "boot", "booting it: it hangs"),
        ("exit in create", "boot", "it ended the process with status 0"),
        ("boots once", "boot", "booting it a second time: its init failed: it cannot start"),
        ("crash in invoke", "arguments", 'calling the tool \'try_it\' with {"name":"sample"}: it crashed with SIGSEGV'),
        ("exit in invoke", "arguments", "it ended the process with status 0"),
        ("has a small buffer", "arguments", "bytes): it crashed with SIGABRT"),
        ("answers no JSON", "arguments", "invalid JSON"),
        ("sends a bad event", "arguments", "an event that is no JSON object"),
        ("hang in invoke", "cancellation", "it hangs, and ignores its cancellation"),
        ("never finishes", "cancellation", "the call was never finished"),
        ("crash in a cancelled call", "cancellation", "cancelling the tool 'try_it'"),
        ("crash in destroy", "shutdown", "running its destroy: it crashed"),
        ("hang in destroy", "shutdown", "running its destroy: it hangs"),
        ("leaves a thread", "shutdown", "a thread of it still runs"),
        ("uses the host late", "shutdown", "used the host after its destroy"),
    ],
)
def test_a_fault_in_the_code_is_a_named_finding(tenon, faulty, fault, check, part):
    if SANITIZED and fault.startswith("crash"):
        part = part.partition(": it crashed")[0]  # The sanitizer takes the signal, and exits.
    faulty(fault)
    assert_only_failure(tenon, check, part)


def shaped(**properties):
    return {"type": "object", "properties": properties}


@pytest.mark.parametrize(
    ("changes", "check", "part"),
    [
        ({"name": "try.it"}, "names", "refuse 'try.it'"),
        ({"name": "x" * 65}, "names", "as a tool's name"),
        ({"name": "1st"}, "names", "refuse '1st'"),
        ({"inputSchema": shaped(**{"first name": {}})}, "names", "refuse 'first name'"),
        ({"inputSchema": shaped(name={"type": "text"})}, "schemas", "inputSchema"),
        ({"outputSchema": {"$ref": "#/nowhere"}}, "schemas", "outputSchema"),
        ({"inputSchema": {"type": "string"}}, "schemas", "not of the type object"),
        ({"inputSchema": {"type": "object", "oneOf": [SCHEMA]}}, "schemas", "oneOf at the top"),
        ({"inputSchema": {**SCHEMA, "required": ["nmae"], "additionalProperties": False}}, "schemas", "nmae"),
        ({"inputSchema": shaped(n={"type": "integer", "default": "1"})}, "schemas", "inputSchema.n refuses its own"),
        ({"kind": "verb", "positionals": ["who"]}, "schemas", 'positionals names "who"'),
        ({"outputSchema": SCHEMA}, "arguments", "broke its output schema"),
        ({"name": "read_file"}, "manifest", "read_file"),
    ],
)
def test_a_fault_in_a_descriptor_is_a_named_finding(tenon, faulty, changes, check, part):
    faulty(**changes)
    assert_only_failure(tenon, check, part)


@pytest.mark.parametrize(
    ("manifest", "check", "part"),
    [
        ({"version": "one"}, "manifest", "'one' is no version"),
        ({"name": "Faulty"}, "manifest", "no name for a module"),
        ({"require": []}, "manifest", "/project/faulty/module.json"),
        ({"requires": ["absent"]}, "manifest", "absent"),
        ({"library": "libgone.so"}, "manifest", "libgone.so"),
        ({"library": "../subject/libfaulty.so"}, "manifest", "outside its folder"),
        ({"code": {"contributions": []}}, "code", "the tool 'try_it' is only in the library"),
        ({"code": {"contributions": [{**TOOL, "readOnly": True}]}}, "code", "differs in the library"),
    ],
)
def test_a_fault_in_the_manifest_is_a_named_finding(tenon, faulty, manifest, check, part):
    faulty(manifest=manifest)
    assert_only_failure(tenon, check, part)


@pytest.mark.parametrize("text", ["{", "[]", '{"name": 5, "requires": 1, "code": {"contributions": [7, {"kind": 1}]}}'])
def test_a_manifest_of_any_shape_is_a_finding(tenon, text):
    tenon.write("faulty/module.json", text)
    assert list(failures(tenon)) == ["manifest"]


@pytest.mark.parametrize(
    ("option", "check", "part"),
    [
        ("-Dtenon_module_entry=other_entry", "exports", "does not export tenon_module_entry"),
        ("-Wl,--defsym=helper=tenon_module_entry", "exports", "also exports helper"),
        ("-Ddladdr=absent_function", "abi", "undefined symbol: absent_function"),
    ],
)
def test_a_fault_in_linking_is_a_named_finding(tenon, faulty, option, check, part):
    compile_faulty(faulty() / "libfaulty.so", option)
    assert_only_failure(tenon, check, part)


@pytest.mark.parametrize("size", [0, 40, 3000])
def test_a_cut_library_is_a_finding(tenon, faulty, library, size):
    write_file(faulty() / "libfaulty.so", library.read_bytes()[:size])
    assert_only_failure(tenon, "manifest", "is cut short" if size > 64 else "not a shared library")


def test_a_handler_must_survive_all_that_its_schema_lets_through(tenon, faulty):
    faulty("trusts its input")
    tenon.run("module", "check", "faulty")
    faulty("trusts its input", inputSchema={**SCHEMA, "required": []})
    assert_only_failure(tenon, "arguments", "with {}: it crashed")


@needs_a_memory_limit
def test_memory_is_limited(tenon, faulty):
    faulty("eats memory", manifest={"limits": {"memoryMiB": 16}})
    assert_only_failure(tenon, "arguments", "SIGABRT")


@pytest.mark.parametrize(
    "descriptor",
    [
        {"kind": "verb", "audience": "agent"},
        {"kind": "verb", "needsApproval": True},
        {"kind": "service"},
        {"kind": "hook", "stage": "guard"},
        {"kind": "agentsMd"},
        {"kind": "roHint", "path": "generated/**"},
        {"kind": "detector"},
    ],
)
def test_handlers_of_every_kind_are_tried(tenon, faulty, descriptor):
    faulty("crash in invoke", manifest={"permissions": {"hooks": True}}, inputSchema={}, **descriptor)
    assert_only_failure(tenon, "arguments", f"the {descriptor['kind']} 'try_it'")


def test_what_is_added_at_boot_is_checked_too(tenon, faulty):
    faulty("adds a tool", manifest={"dynamic": ["tool"]})
    assert_only_failure(tenon, "names", "added.later")


def test_what_a_worker_would_refuse_is_a_warning(tenon, faulty):
    assert "once installed, it would not boot" in tenon.run("module", "check", faulty(kind="detector")).out
    faulty(kind="detector", manifest={"permissions": {"kinds": ["detector"]}})
    assert "warning" not in tenon.run("module", "check", "faulty").out


def test_a_handler_that_no_sample_reaches_is_a_warning_until_it_has_an_example(tenon, faulty):
    schema = {**SCHEMA, "properties": {"name": {"type": "string", "pattern": "^[A-Z]{2}[0-9]{4}$"}}}
    assert "unchecked" in tenon.run("module", "check", faulty(inputSchema=schema)).out
    faulty("crash in invoke", inputSchema={**schema, "examples": [{"name": "AB1234"}]})
    assert_only_failure(tenon, "arguments", "AB1234")


def test_a_module_gets_only_the_settings_that_are_named(tenon, faulty):
    faulty("needs a key", manifest={"settings": {"key": {"type": "string"}}, "enabled": {"setting": "key"}})
    tenon.settings({"key": "the user's own"})
    assert_only_failure(tenon, "boot", "it cannot start")
    tenon.run("module", "check", "faulty", "--settings", tenon.write("for the check.json", {"key": "k"}))


def test_requirements_are_found_where_the_host_finds_them(tenon, faulty):
    tenon.module("near", requires=["far", "workspace"])
    tenon.module("far", folder="another name")
    assert tenon.json("module", "check", faulty(manifest={"requires": ["near@^1"]}))["status"] == "passed"


def test_a_module_that_is_only_data_is_checked_without_a_library(tenon):
    tenon.write("notes/module.json", {"name": "notes", "version": "1.0.0", "agent": {"agentsMd": [{"text": "Hi"}]}})
    checks = {check["name"]: check["status"] for check in tenon.json("module", "check", "notes")["checks"]}
    assert (checks["manifest"], checks["arguments"]) == ("passed", "skipped")


def test_a_changing_tool_never_meets_the_users_files(tenon, faulty):
    files = [
        write_file(folder / "precious.txt", "mine") for folder in (tenon.top / "far", tenon.top / "user", tenon.root)
    ]
    folder = faulty(f"touches {files[0]}")
    before = sorted(tenon.root.rglob("*"))
    (tenon.top / "temporary").mkdir()
    env = {"HOME": str(tenon.top / "user"), "SECRET": "1", "TMPDIR": str(tenon.top / "temporary")}
    assert tenon.json("module", "check", folder, env=env)["calls"] > 0
    assert [file.read_text() for file in files] == ["mine"] * 3
    assert sorted(tenon.root.rglob("*")) == before
    assert not any((tenon.top / "temporary").iterdir())


def test_nothing_runs_where_it_cannot_be_confined(tenon, faulty):
    faulty()
    outcome = subprocess.run(
        [
            "bwrap",
            "--dev-bind",
            "/",
            "/",
            "--unshare-user",
            "--disable-userns",
            tenon.program,
            "module",
            "check",
            "faulty",
        ],
        cwd=tenon.root,
        env=tenon.env,
        capture_output=True,
        text=True,
    )
    assert outcome.returncode == 1
    assert "only checked confined" in outcome.stderr
