"""Settings files, their layers and trust."""

import pytest


@pytest.fixture(autouse=True)
def probe(tenon):
    tenon.fixture("probe")


def seen(tenon, *flags, **options):
    return tenon.json(*flags, "probe", "setup", **options)["settings"]


def shown(tenon, *flags):
    return {row["key"]: (row["value"], row["source"]) for row in tenon.json(*flags, "config", "show")}


def test_layers_stack_and_each_value_shows_its_source(tenon):
    user = tenon.settings('{"probe": {"size": 4,\n"url": "a", "deny": ["x"]}, "language": {"response": "de"}}')
    project = tenon.write("tenon.json", '{"probe": {\n"size": 5,\n"deny": [\n"y"]}}')
    named = tenon.write(tenon.top / "named.json", '{"language":\n{"response": "es"}}')
    tenon.run("trust")
    rows = shown(tenon, "--config", named)
    assert rows["probe.size"] == (5, f"{project}:2")
    assert rows["probe.url"] == ("a", f"{user}:2")
    assert rows["probe.init"] == ("fine", "default")
    assert (rows["probe.deny[0]"], rows["probe.deny[1]"]) == (("x", f"{user}:2"), ("y", f"{project}:4"))
    assert rows["language.response"] == ("es", f"{named}:2")


def test_the_nearest_file_upward_counts(tenon):
    tenon.write("tenon.json", {"language": {"response": "de"}})
    tenon.write("a/.brass-agent.json", {"language": {"response": "es"}, "project": {"packageManager": "bun"}})
    tenon.write("a/b/keep", "")
    assert shown(tenon, "-C", "a/b")["language.response"][0] == "es"
    assert tenon.json("-C", "a/b", "probe", "setup")["root"] == str(tenon.root / "a")
    tenon.write("a/tenon.json", {"language": {"response": "fr"}})
    rows = shown(tenon, "-C", "a/b")
    assert (rows["language.response"][0], rows["project.packageManager"][0]) == ("fr", "bun")


def test_the_search_stops_below_the_home_folder(tenon):
    tenon.write("../tenon.json", "broken")
    tenon.run("config", "show", status=2)
    tenon.run("config", "show", env={"HOME": str(tenon.top)})


def test_xdg_folders_are_used_without_tenon_home(tenon):
    tenon.write("../xdg/tenon/tenon.json", {"probe": {"size": 8}})
    env = {"TENON_HOME": "", "HOME": str(tenon.home), "XDG_CONFIG_HOME": str(tenon.top / "xdg"), "XDG_CACHE_HOME": ""}
    assert seen(tenon, env=env)["size"] == 8
    assert (tenon.home / ".cache/tenon").is_dir()


def test_an_untrusted_file_can_only_tighten(tenon):
    tenon.settings({"probe": {"deny": ["mine"]}})
    wishes = {"size": 9, "deny": ["theirs"], "decision": "allow"}
    tenon.write("tenon.json", {"probe": wishes, "modules": {"disabled": ["probe"]}, "language": {"response": "es"}})
    outcome = tenon.run("--json", "probe", "setup")
    assert outcome.json["settings"] == {"init": "fine", "size": 3, "deny": ["mine", "theirs"], "decision": "ask"}
    assert "modules.disabled, probe.decision, probe.size" in outcome.err
    assert "tenon trust" in outcome.err
    assert shown(tenon)["language.response"][0] == "es"

    tenon.write("tenon.json", {"probe": {"deny": [], "decision": "deny"}})
    assert seen(tenon).items() >= {"deny": ["mine"], "decision": "deny"}.items()


@pytest.mark.parametrize("wish", [None, 7, {"deny": None}, {"deny": "x"}, {"deny": {}}])
def test_an_untrusted_file_cannot_clear_a_rule_with_another_type(tenon, wish):
    tenon.settings({"probe": {"deny": ["mine"]}})
    tenon.write("tenon.json", {"probe": wish})
    outcome = tenon.run("--json", "probe", "setup", status=None)
    assert outcome.status == 2 or outcome.json["settings"]["deny"] == ["mine"]


def test_a_module_learns_where_a_value_came_from(tenon):
    file = tenon.write("tenon.json", '{"probe": {"deny": [\n"x"]}}')
    assert tenon.json("probe", "setup").items() >= {"denyFrom": f"{file}:2", "denyTrusted": False}.items()


def test_trust_is_bound_to_content_and_place(tenon):
    file = tenon.write("tenon.json", {"probe": {"size": 9}})
    tenon.write("copy/tenon.json", file.read_bytes())
    tenon.run("trust")
    assert (seen(tenon)["size"], seen(tenon, "-C", "copy")["size"]) == (9, 3)
    tenon.write("tenon.json", {"probe": {"size": 10}})
    outcome = tenon.run("--json", "probe", "setup")
    assert (outcome.json["settings"]["size"], "changed since it was trusted" in outcome.err) == (3, True)
    tenon.run("trust")
    tenon.run("trust", "--revoke")
    assert (seen(tenon)["size"], seen(tenon, "--config", "tenon.json")["size"]) == (3, 10)


def test_trust_refuses_settings_that_would_not_load(tenon):
    assert tenon.error("trust")["code"] == "not_found"
    tenon.write("tenon.json", {"probe": {"size": "big"}})
    assert "tenon.json:3" in tenon.run("trust", status=2).err
    assert seen(tenon)["size"] == 3


def test_init_writes_a_trusted_file_once(tenon):
    tenon.run("init")
    assert tenon.run("config", "show").err == ""
    file = tenon.write("tenon.json", "// mine\n")
    assert tenon.error("init")["code"] == "conflict"
    assert file.read_text() == "// mine\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_marks_crlf_and_comments_are_fine(tenon, encoding):
    tenon.settings('// top\r\n{"probe": /* é */ {"url": "http://é//x"}}\r\n'.encode(encoding))
    assert seen(tenon)["url"] == "http://é//x"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('{\n"probe": {\n"size" 1}}', "tenon.json:3: invalid JSON"),
        ('{\r\n"probe": {"size": 1,\r\n}}', "tenon.json:3: invalid JSON"),
        ('{"probe": {},\n"probe": {}}', "tenon.json:2: invalid JSON: the key 'probe' appears twice"),
        ('{"probe": {\n\n"size": "big"}}', "tenon.json:3: probe.size: expected an integer"),
        ('{"probe": {"deny": ["a",\n7\n]}}', "tenon.json:2: probe.deny[1]: expected a string"),
        ('{"probe": {\n"init": "fien"}}', "Did you mean 'fine'?"),
        ('{\n"modules": {"disabled": "probe"}}', "tenon.json:2: modules.disabled: expected an array"),
        ("\n[]", "tenon.json:2: settings must be an object"),
        ('{"x":' + "[" * 100_000, "256 levels"),
    ],
    ids=range(9),
)
def test_broken_settings_exit_2_with_file_line_and_cause(tenon, text, says):
    tenon.settings(text)
    assert says in tenon.run("probe", "staff", status=2).err
    assert tenon.error("module", "list", status=2)["code"] == "validation"


def test_a_missing_config_file_is_wrong_usage(tenon):
    assert "absent.json" in tenon.run("--config", "absent.json", "module", "list", status=2).err


def test_an_unknown_key_warns_and_suggests(tenon):
    tenon.write("tenon.json", '{"langauge": {},\n"project": {"packageManger": "npm"}}')
    tenon.settings({"modules": {"disabled": ["prboe"]}})
    warnings = tenon.run("probe", "staff").err
    assert "tenon.json:1: unknown setting 'langauge' is ignored. Did you mean 'language'?" in warnings
    assert (
        "tenon.json:2: unknown setting 'project.packageManger' is ignored. Did you mean 'packageManager'?" in warnings
    )
    assert "did you mean 'probe'?" in warnings


def test_a_required_setting_fails_only_its_module(tenon):
    tenon.fixture("plain", settings={"plain": {"type": "object", "required": ["url"]}})
    assert "plain.url: is required" in tenon.tool("plain_echo", status=1)["error"]["message"]
    assert tenon.json("probe", "staff") == "ran"


def test_config_show_keeps_secrets_to_itself(tenon):
    tenon.settings({"probe": {"apiKey": "hunter2", "url": "postgres://ann:hunter2@db/x"}})
    assert "hunter2" not in tenon.run("config", "show").out
    assert shown(tenon)["probe.url"][0] == "postgres://ann:(hidden)@db/x"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('{"language": {},\n}', "a comma follows the last item"),
        ('{"language": {}\n"project": {}}', "a comma is missing"),
        ("{'language': {}}", "double quotes"),
        ("# mine\n{}", "starts no comment"),
        ("{\u201clanguage\u201d: {}}", "curly quote"),
        ('{"packageManager": "pnpm"}', "Did you mean 'project.packageManager'"),
        ('{"project.packageManager": "pnpm"}', '"project": {"packageManager"'),
    ],
)
def test_the_usual_slips_are_named(tenon, text, says):
    tenon.settings(text)
    assert says in tenon.run("module", "list", status=None).err
