"""A rule is not lost to an inner file or a slip, and `trust` shows what it allows."""

import pytest


def decision(tenon, flag, subject, cwd="sub"):
    return tenon.json("policy", "explain", flag, subject, cwd=cwd)["decision"]


class TestOuterFiles:
    @pytest.mark.parametrize("inner", ["sub/tenon.json", "sub/.brass-agent.json", "sub/.git/HEAD"])
    @pytest.mark.parametrize("pattern", ["notes.txt", "sub/a/notes.txt", "/sub/a", "*/a/*.txt", "sub/**/notes.*"])
    def test_a_pattern_keeps_its_paths(self, tenon, inner, pattern):
        tenon.write("tenon.json", {"workspace": {"hidden": [pattern]}})
        tenon.write(inner, {})
        tenon.write("sub/a/notes.txt", "private")
        tenon.write("sub/open.md", "public")
        assert tenon.run("sh", "-c", "cat a/notes.txt open.md", cwd="sub", status=1).out == "public"

    def test_a_pattern_gains_no_paths(self, tenon):
        tenon.write("tenon.json", {"workspace": {"readOnly": ["/gen", "src/**", "sub/own"]}})
        tenon.write("sub/tenon.json", {})
        assert [decision(tenon, "--write", it) for it in ("gen/a", "src/a", "own/a")] == ["allow", "allow", "deny"]

    @pytest.mark.parametrize("pattern", ["sub", "sub/**", "**"])
    def test_a_rule_may_cover_the_inner_root(self, tenon, pattern):
        tenon.write("tenon.json", {"workspace": {"readOnly": [pattern]}})
        tenon.write("sub/tenon.json", {})
        tenon.run("--yes", "sh", "-c", "touch made", cwd="sub", status=1)
        assert not (tenon.root / "sub/made").exists()

    def test_only_restrictions_are_kept(self, tenon):
        shell = {"deny": ["rm *"], "ask": ["ls *"], "allow": ["deploy *"]}
        outer = {"permissions": {"shell": shell, "fetch": {"decision": "deny"}}, "modules": {"disabled": ["todo"]}}
        tenon.write("tenon.json", {**outer, "project": {"validationCommands": ["outer"]}})
        tenon.run("trust")
        tenon.write("sub/tenon.json", {"permissions": {"shell": {"deny": [], "allow": ["rm *"]}}})
        tenon.run("trust", cwd="sub")
        assert [decision(tenon, "--command", it) for it in ("rm a", "ls a", "deploy a")] == ["deny", "ask", "ask"]
        assert decision(tenon, "--url", "https://example.org/") == "deny"
        shown = tenon.run("config", "show", cwd="sub")
        assert ("outer" in shown.out.replace(str(tenon.top), ""), '"todo"' in shown.out, shown.err) == (False, True, "")

    def test_mcp_remove_leaves_the_outer_file_alone(self, tenon):
        files = [tenon.write(it, {"mcpServers": {"s": {"command": "s"}}}) for it in ("tenon.json", "sub/tenon.json")]
        tenon.run("mcp", "remove", "s", cwd="sub")
        assert ["mcpServers" in it.read_text() for it in files] == [True, False]

    def test_a_trusted_guard_of_the_outer_project_stays(self, tenon):
        rule = {"kind": "pathRule", "name": "rule", "path": "notes.txt", "access": "hidden"}
        manifest = {
            "name": "rules",
            "version": "1.0.0",
            "permissions": {"kinds": ["pathRule"]},
            "contributions": [rule],
        }
        tenon.write(".tenon/modules/rules/module.json", manifest)
        tenon.run("trust")
        tenon.write("sub/tenon.json", {})
        tenon.run("trust", "--revoke", cwd="sub")
        assert decision(tenon, "--read", "notes.txt") == "deny"


class TestSlips:
    @pytest.mark.parametrize("folder", [".", "sub", "../home"])
    @pytest.mark.parametrize(
        "name", ["Tenon.json", "tenon.jsonc", "TENON.JSON5", ".tenon.json", "tenon.json ", ".tenon/settings.json"]
    )
    def test_a_near_miss_is_refused(self, tenon, folder, name):
        tenon.write("sub/tenon.json", {})
        tenon.write(f"{folder}/{name}", {"workspace": {"hidden": ["a"]}})
        error = tenon.error("module", "list", cwd="sub", status=2)
        assert (name in error["message"], "tenon.json" in error["hint"]) == (True, True)

    def test_it_is_found_in_a_huge_folder(self, tenon):
        for number in range(6000):
            tenon.write(str(number), "")
        tenon.write("Tenon.json", {})
        tenon.run("module", "list", status=2)

    def test_a_file_that_is_read_or_holds_no_rules_is_no_near_miss(self, tenon):
        tenon.write("tenon.yml", "permissions:\n  contents: read\n")
        tenon.write("tenon.jsonc", {})
        tenon.run("--config", "tenon.jsonc", "module", "list")
        (tenon.root / "tenon.json").symlink_to("tenon.jsonc")
        tenon.run("module", "list")

    @pytest.mark.parametrize(
        ("values", "meant"),
        [
            ({"workspace": {"readonly": ["a"]}}, "workspace.readOnly"),
            ({"Workspace": {"hiden": ["a"]}}, "workspace.hidden"),
            ({"workspace.hidden": ["a"]}, "workspace.hidden"),
            ({"hidden": ["a"]}, "workspace.hidden"),
            ({"permission": {"shell": {"deny": ["a"]}}}, "permissions.shell.deny"),
            ({"permissions": {"deny": ["a"]}}, "permissions.shell.deny"),
            ({"shell": {"deny": ["a"]}}, "permissions.shell.deny"),
        ],
    )
    def test_a_rule_under_a_wrong_key_is_refused(self, tenon, values, meant):
        tenon.write("tenon.json", values)
        assert f"'{meant}'" in tenon.error("module", "list", status=2)["hint"]

    def test_an_unknown_key_that_restricts_nothing_only_warns(self, tenon):
        tenon.write("tenon.json", {"sampling": {"temperature": 1}, "sandbox": {"netwrok": True}})
        assert "unknown setting" in tenon.run("module", "list").err


class TestTrust:
    WISHES = {  # noqa: RUF012
        "permissions": {"shell": {"allow": ["make *"], "deny": ["rm *"]}},
        "mcpServers": {"tracker": {"command": "./tracker", "args": ["--all"]}},
        "sandbox": {"network": True},
        "language": {"response": "es"},
    }

    def is_trusted(self, tenon):
        return "trust" not in tenon.run("config", "show").err

    @pytest.mark.parametrize("answer", ["y", "n", ""])
    def test_at_a_terminal_it_shows_what_it_allows_and_asks(self, tenon, terminal, answer):
        tenon.write("tenon.json", self.WISHES)
        manifest = {"name": "words", "version": "1.0.0", "permissions": {"network": True}}
        tenon.write(".tenon/modules/words/module.json", manifest)
        person = terminal("trust")
        shown = person.expect("Allow it?")
        assert all(it in shown for it in ("make *", "./tracker", "--all", "sandbox.network: true", "use the network"))
        assert not any(it in shown for it in ("rm *", "language"))
        person.type(answer + "\n")
        assert (person.end() == 0) == self.is_trusted(tenon) == (answer == "y")

    def test_what_changes_during_the_question_is_not_trusted(self, tenon, terminal):
        file = tenon.write(".tenon/modules/words/module.json", {"name": "words", "version": "1.0.0"})
        person = terminal("trust")
        person.expect("Allow it?")
        tenon.write(file, {"name": "words", "version": "1.0.0", "permissions": {"network": True}})
        person.type("y\n")
        assert person.end() == 0
        assert {it["name"]: it["state"] for it in tenon.json("module", "list")}["words"] == "disabled"

    def test_it_asks_nothing_with_yes_or_where_nothing_is_gained(self, tenon, terminal):
        tenon.write("tenon.json", {"workspace": {"hidden": ["a"]}, "sandbox": {"network": False}})
        assert terminal("trust").end() == 0
        tenon.write("tenon.json", self.WISHES)
        assert terminal("trust", "--yes").end() == 0
        assert terminal("trust").end() == 0
        assert self.is_trusted(tenon)

    def test_without_a_terminal_it_lists_and_marks_what_is_new(self, tenon):
        tenon.write("tenon.json", {"permissions": {"shell": {"allow": ["make *"]}}})
        assert '"make *" (NEW)' in tenon.run("trust").out
        tenon.write("tenon.json", {"permissions": {"shell": {"allow": ["make *", "curl *"]}}})
        assert [it["new"] for it in tenon.json("trust")["allows"]] == [False, True]
