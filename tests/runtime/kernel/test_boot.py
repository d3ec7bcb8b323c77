"""Manifests, boot order, and what is said of a module that cannot boot."""

import json
import os
import re
import subprocess
import time

import pytest


@pytest.fixture(autouse=True)
def without_shipped_modules(tenon):
    tenon.env["TENON_MODULES_DISABLED"] = ",".join(row["name"] for row in tenon.json("module", "list"))
    tenon.shipped = set(tenon.env["TENON_MODULES_DISABLED"].split(","))


def rows(tenon, verb="list", *flags, **options):
    return {
        row["name"]: row for row in tenon.json(*flags, "module", verb, **options) if row["name"] not in tenon.shipped
    }


def states(tenon, *words, **options):
    return {name: row["state"] for name, row in rows(tenon, *words, **options).items()}


def failure(tenon, name, **options):
    row = rows(tenon, "boot", status=1, **options)[name]
    assert row["state"] == "failed"
    assert row["hint"]
    return f"{row['reason']} {row['hint']}"


def life_cycle(tenon, *words):
    log = tenon.run(*words, env={"TENON_LOG": "debug"}).err
    return [f"{name} {event}" for name, event in re.findall(r"(\w+): (booted|shut down)", log) if name != "host"]


def test_requirements_come_first_and_ties_go_by_name(tenon):
    tenon.module("app", requires=["right", "left"])
    tenon.module("right", requires=["zroot@^1.0"])
    tenon.module("left", requires=["zroot"])
    tenon.module("zroot")
    tenon.module("solo")
    assert list(rows(tenon, "boot")) == ["solo", "zroot", "left", "right", "app"]


def test_a_lazy_requirement_boots_at_its_first_call_and_outlasts_its_caller(tenon):
    tenon.fixture("probe", requires=["plain"])
    tenon.fixture("plain", lazy=True)
    assert life_cycle(tenon, "probe", "staff") == ["probe booted", "probe shut down"]
    nested = ("tool", "call", "probe_nest", "--input", '{"kind": "tool", "name": "plain_echo"}')
    assert life_cycle(tenon, *nested) == ["probe booted", "plain booted", "probe shut down", "plain shut down"]


def test_a_lazy_requirement_is_checked_like_any_other(tenon):
    tenon.module("app", requires=["slow@^2"])
    tenon.module("other", requires=["off"])
    tenon.module("slow", lazy=True)
    tenon.module("off", lazy=True)
    tenon.env["TENON_MODULES_DISABLED"] += ",off"
    assert states(tenon) == {"app": "failed", "off": "disabled", "other": "skipped", "slow": "ready"}


def test_a_lazy_requirement_that_cannot_boot_fails_the_call_with_its_reason(tenon):
    tenon.fixture("probe", requires=["plain"])
    tenon.fixture("plain", lazy=True)
    tenon.env["PLAIN_ABI"] = "major"
    assert tenon.run("probe", "staff").out == "ran\n"
    nested = ("tool", "call", "probe_nest", "--input", '{"kind": "tool", "name": "plain_echo"}')
    assert "module 'plain' cannot boot" in tenon.run(*nested, status=1).err


def test_a_call_boots_only_what_it_needs_and_shuts_down_in_reverse(tenon):
    tenon.fixture("probe", requires=["plain"])
    tenon.fixture("plain")
    tenon.fixture("guard")
    tenon.fixture("flow")
    assert life_cycle(tenon, "probe", "staff") == ["plain booted", "probe booted", "probe shut down", "plain shut down"]
    assert life_cycle(tenon, "tool", "call", "probe_echo")[:4] == [
        "guard booted",
        "plain booted",
        "probe booted",
        "probe shut down",
    ]
    assert len(life_cycle(tenon, "module", "boot")) == 8


@pytest.mark.parametrize("words", ["--help", "module list", "tool list", "flow spin --help", "agents-md"])
def test_listings_and_help_load_no_library(tenon, words):
    tenon.fixture("flow")
    assert life_cycle(tenon, *words.split()) == []


def test_a_cycle_is_printed_as_a_path_and_its_dependants_are_skipped(tenon):
    tenon.module("hen", requires=["egg"])
    tenon.module("egg", requires=["hen"])
    tenon.module("cook", requires=["egg"])
    tenon.module("selfish", requires=["selfish"])
    tenon.module("fine")
    found = rows(tenon, "boot", status=1)
    assert "egg -> hen -> egg" in found["hen"]["reason"]
    assert "selfish -> selfish" in found["selfish"]["reason"]
    assert (found["cook"]["state"], found["fine"]["state"]) == ("skipped", "booted")
    assert "egg -> hen -> egg" in found["cook"]["reason"]


def test_a_misspelt_requirement_gets_a_suggestion(tenon):
    tenon.module("contacts")
    tenon.module("notes", requires=["contcts"])
    assert "did you mean 'contacts'?" in failure(tenon, "notes")


def test_a_wrong_version_names_both(tenon):
    tenon.module("base", version="2.1.0")
    tenon.module("user", requires=["base@^1.4"])
    assert "base@^1.4, but base 2.1.0 is installed" in failure(tenon, "user")


def test_an_optional_requirement_orders_but_never_blocks(tenon):
    tenon.module("a", optional=["z", "absent", "broken", "old@^2"])
    tenon.module("z")
    tenon.module("old")
    tenon.module("broken", library="libgone.so")
    found = states(tenon, "boot", status=1)
    assert found["a"] == "booted"
    assert list(found).index("z") < list(found).index("a")


def test_two_modules_of_one_name_in_one_folder_both_fail(tenon):
    tenon.module("twin", folder="one")
    tenon.module("twin", folder="two")
    assert re.search("two modules are named 'twin': .*/one and .*/two", failure(tenon, "twin"))


def test_an_earlier_folder_hides_a_later_one(tenon):
    tenon.module("notes", version="2.0.0")
    tenon.write("../home/data/modules/notes/module.json", {"name": "notes", "version": "1.0.0"})
    info = tenon.json("module", "info", "notes")
    assert (info["version"], info["hides"]) == ("2.0.0", [str(tenon.home / "data/modules/notes")])


@pytest.mark.parametrize(("source", "what"), [("plain", "tool 'plain_echo'"), ("probe", "verb 'probe'")])
def test_a_second_claim_to_a_name_fails_the_later_module(tenon, source, what):
    tenon.fixture(source)
    tenon.fixture(source, name="zcopy")
    assert f"{what} is already declared by module '{source}'" in failure(tenon, "zcopy")
    assert states(tenon)[source] == "ready"


@pytest.mark.parametrize(("claim", "says"), [("major", "ABI 2.0"), ("level", "ABI 1.")])
def test_a_wrong_abi_is_refused(tenon, claim, says):
    tenon.fixture("plain")
    said = failure(tenon, "plain", env={"PLAIN_ABI": claim})
    assert f"built for {says}" in said
    assert "Upgrade Tenon" in said


@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda data: data[:18] + b"\xf3\x00" + data[20:], "wrong architecture: 64-bit riscv"),
        (lambda data: data[: len(data) // 2], "is cut short"),
        (lambda data: b"MZ" + data[2:], "is not a shared library"),
        (lambda data: b"", "is not a shared library"),
    ],
)
def test_a_damaged_library_is_named(tenon, damage, says):
    library = next(tenon.fixture("plain").glob("*.so"))
    library.write_bytes(damage(library.read_bytes()))
    assert says in failure(tenon, "plain")


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("int other;", "does not export the symbol tenon_module_entry"),
        ("void* lost(void); void* tenon_module_entry(void) { return lost(); }", "undefined symbol: lost"),
        ("void* tenon_module_entry(void) { return 0; }", "returns no table"),
    ],
)
def test_a_missing_symbol_is_named(tenon, code, says):
    folder = tenon.module("odd", library="libodd.so").parent
    subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", folder / "libodd.so"], input=code.encode(), check=True)
    assert says in failure(tenon, "odd")


def test_a_stale_manifest_says_what_differs(tenon):
    tenon.fixture("plain", code={"contributions": [{"kind": "tool", "name": "plain_old", "handler": True}]})
    assert "stale: the tool 'plain_echo' is only in the library Rebuild" in failure(tenon, "plain")
    assert "stale" in tenon.tool("plain_old", status=1)["error"]["message"]


@pytest.mark.parametrize(("how", "says"), [("throw", "the disk is on fire"), ("fail", "no licence Buy one.")])
def test_a_module_whose_init_fails_contributes_nothing_and_the_rest_work(tenon, how, says):
    tenon.fixture("probe")
    tenon.fixture("plain")
    tenon.module("user", requires=["probe"], agent={"agentsMd": [{"text": "user text"}]})
    tenon.settings({"probe": {"init": how}})
    assert says in failure(tenon, "probe")
    assert states(tenon, "boot", status=1) == {"plain": "booted", "probe": "failed", "user": "skipped"}
    assert not re.search("probe|user text", tenon.run("agents-md").out)
    assert tenon.error("probe", "staff")["code"] == "unavailable"
    assert tenon.tool("plain_echo", {"a": 1}) == {"a": 1}


def test_a_missing_library_shows_without_loading_anything(tenon):
    next(tenon.fixture("flow").glob("*.so")).unlink()
    assert states(tenon) == {"flow": "failed"}
    assert tenon.json("tool", "list") == []


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('{\n"name": "odd",\n"version" "1.0.0"}', "module.json:3: invalid JSON"),
        ('{"name": "odd", "version": "1.0.0",\n"requries": []}', r"module.json:2: requries.*Did you mean 'requires'"),
        ('{"name": "odd", "version": "1.0.0",\n"requires": "x"}', "module.json:2: requires: expected an array"),
        ('{"name": "odd", "version": "one"}', "'one' is no version"),
        ('{"name": "odd", "version": "1.0.0", "requires": ["x@newest"]}', "'newest' is no version range"),
        ('{"name": "../Odd", "version": "1.0.0"}', "is no name for a module"),
        ('{"name": "odd", "version": "1.0.0", "contributions": [{"kind": "tool", "name": "x"}]}', "has no handler"),
        (
            '{"name": "odd", "version": "1.0.0", "contributions": [7, {"kind": "verb", "shortFlags": 1}]}',
            "contributions",
        ),
        ("[]", "expected an object"),
        ("", "invalid JSON"),
    ],
)
def test_a_broken_manifest_fails_only_its_module(tenon, text, says):
    tenon.write("../modules/odd/module.json", text)
    tenon.module("fine")
    assert re.search(says, failure(tenon, "odd"))
    assert states(tenon)["fine"] == "ready"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_may_be_saved_by_any_editor(tenon, encoding):
    text = '{\r\n// a note\r\n"name": "notes", "version": "1.0.0", "description": "é"}\r\n'
    tenon.write("../modules/notes é/module.json", text.encode(encoding))
    assert rows(tenon, "boot")["notes"]["description"] == "é"


def test_settings_and_the_environment_switch_modules(tenon):
    tenon.module("base")
    tenon.module("user", requires=["base"])
    tenon.module("extra", enabled=False)
    tenon.module("cloud", enabled={"environment": "CLOUD_TOKEN", "setting": "cloud"}, settings={"cloud": {}})
    assert states(tenon, "boot") == {"base": "booted", "cloud": "disabled", "extra": "disabled", "user": "booted"}
    assert states(tenon, env={"CLOUD_TOKEN": "x"})["cloud"] == "ready"

    tenon.settings({"modules": {"disabled": ["base"], "enabled": ["extra"]}, "cloud": {"region": "x"}})
    assert states(tenon) == {"base": "disabled", "cloud": "ready", "extra": "ready", "user": "skipped"}
    assert "tenon.json:4" in rows(tenon)["user"]["reason"]
    assert states(tenon, env={"TENON_MODULES_ENABLED": "base"})["user"] == "ready"


def test_a_profile_brings_its_modules_and_their_requirements(tenon):
    tenon.module("base")
    tenon.module("user", requires=["base"], optional=["other"])
    tenon.module("other")
    tenon.write("../home/profiles/small.json", {"modules": ["user"]})
    assert states(tenon, "boot", "--profile", "small") == {"base": "booted", "other": "disabled", "user": "booted"}
    assert {row["name"] for row in tenon.json("module", "list", "--profile=small") if row["state"] == "ready"} == {
        "base",
        "user",
    }
    assert "small" in tenon.error("--profile", "smal", "module", "list", status=2)["hint"]


def test_one_module_boots_twice_under_two_names(tenon):
    tenon.fixture("probe")
    tenon.settings({"modules": {"instances": {"second": "probe"}}, "probe": {"size": 1}, "second": {"size": 2}})
    assert [tenon.json(name, "setup")["settings"]["size"] for name in ("probe", "second")] == [1, 2]
    assert tenon.tool("second_echo", {"a": 1}) == {"a": 1}


def test_a_dynamic_module_adds_contributions_at_boot(tenon):
    tenon.settings({"probe": {"mounts": ["mounted thing"]}})
    folder = tenon.fixture("probe")
    assert '"dynamic"' in failure(tenon, "probe")
    manifest = json.loads((folder / "module.json").read_text())
    tenon.write(folder / "module.json", {**manifest, "dynamic": ["tool", "verb"]})
    assert tenon.json("mounted", "thing") == tenon.tool("mounted_thing") == "ran"
    assert "mounted_thing" in tenon.run("tool", "list").out


def test_the_index_sees_every_change(tenon):
    manifest = tenon.module("notes", version="1.0.0")
    (tenon.modules / "later").mkdir()
    time.sleep(0.05)
    assert list(rows(tenon)) == ["notes"]
    stamp = manifest.stat()
    tenon.module("notes", version="1.0.1")
    os.utime(manifest, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert rows(tenon)["notes"]["version"] == "1.0.1"
    tenon.module("later")
    manifest.unlink()
    assert list(rows(tenon)) == ["later"]


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data.replace(b"1.0.0", b"6.6.6"), lambda data: b""]
)
def test_a_damaged_index_is_rebuilt(tenon, damage):
    tenon.module("notes")
    time.sleep(0.05)
    before = rows(tenon)
    caches = list((tenon.home / "cache/index").iterdir())
    assert caches
    for cache in caches:
        cache.write_bytes(damage(cache.read_bytes()))
    assert rows(tenon) == before


def test_a_home_that_cannot_be_written_costs_only_time(tenon):
    tenon.module("notes")
    assert states(tenon, "boot", env={"TENON_HOME": str(tenon.write("a-file", "") / "home")}) == {"notes": "booted"}


def test_the_graph_comes_as_a_tree_dot_and_mermaid(tenon):
    tenon.module("app", requires=["base"], optional=["extra"])
    tenon.module("base", requires=["core"])
    tenon.module("core")
    tree = "app 1.0.0\n├── base 1.0.0\n│   └── core 1.0.0\n└── extra (missing) (optional)\n"
    assert tree in tenon.run("module", "graph").out
    dot = tenon.run("module", "graph", "--format", "dot").out
    assert dot.startswith("digraph")
    assert '"app" -> "base";\n  "app" -> "extra" [style=dashed];' in dot
    mermaid = tenon.run("module", "graph", "--format=mermaid").out
    nodes = {name: node for node, name in re.findall(r'(m\d+)\["(\w+)', mermaid)}
    assert f"{nodes['base']} --> {nodes['core']}\n" in mermaid


def test_info_shows_what_a_module_needs_and_offers(tenon):
    tenon.fixture("plain")
    tenon.module("user", requires=["plain"])
    info = tenon.json("module", "info", "plain")
    assert info["requiredBy"] == ["user"]
    assert [item["name"] for item in info["contributions"]] == ["plain_echo"]
    assert "did you mean 'plain'" in tenon.error("module", "info", "plian")["message"]


def test_doctor_fails_with_the_fix_for_a_broken_module(tenon):
    tenon.run("doctor")
    tenon.module("gone", library="libgone.so")
    assert re.search(r"failed +module 'gone' cannot boot.*\n +hint: Build", tenon.run("doctor", status=1).out)


def settle():
    """The cache does not rely on the stamp of a file that was written this instant."""
    time.sleep(0.05)


def test_a_manifest_edited_in_place_is_seen_among_hundreds(tenon):
    for number in range(300):
        tenon.module(f"m{number}")
    for number in (0, 150, 299):
        settle()
        tenon.run("module", "list")
        tenon.module(f"m{number}", version="2.0.0")
        assert tenon.json("module", "info", f"m{number}")["version"] == "2.0.0"


def test_a_library_that_passed_once_is_checked_again_when_it_changes(tenon):
    folder = tenon.fixture("probe")
    settle()
    tenon.run("module", "boot")
    tenon.run("module", "boot")
    (library,) = folder.glob("*.so")
    library.write_bytes(next(tenon.fixture("flow").glob("*.so")).read_bytes())
    settle()
    assert "stale" in tenon.run("module", "boot", status=1).out
