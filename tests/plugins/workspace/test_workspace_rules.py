"""Path rules and the jail."""

import os

import pytest
from conftest import write_file
from swapping import swapping
from workspace_driver import driving, git, repository, write


@pytest.mark.parametrize(
    ("pattern", "covered", "free"),
    [
        ("docs/a.md", ["docs/a.md", "./docs//a.md", "src/../docs/a.md"], ["docs/a.md2", "x/docs/a.md", "docs"]),
        ("generated/**", ["generated", "generated/a/b"], ["generated2/a", "x/generated/a"]),
        ("vendor/", ["vendor/a", "x/vendor/a"], ["vendors"]),
        ("/build", ["build/a"], ["x/build/a"]),
        ("./build", ["build/a"], ["x/build/a"]),
        ("*.lock", ["a.lock", ".lock", "x/y/a.lock", "a.lock/inside"], ["a.locks"]),
        ("src/*.c", ["src/a.c"], ["src/x/a.c", "a.c"]),
        ("src/**/gen/*.h", ["src/gen/a.h", "src/x/y/gen/a.h"], ["src/a.h", "gen/a.h"]),
        ("*.{pem,key}", ["a.pem", "x/a.key"], ["a.crt"]),
        ("app/[id].tsx", ["app/[id].tsx"], ["app/x.tsx"]),
    ],
)
def test_a_pattern_covers(tenon, pattern, covered, free):
    with driving(tenon, {"readOnly": [pattern]}) as host:
        assert {path: host.access(path) for path in covered + free} == {
            **dict.fromkeys(covered, "read_only"),
            **dict.fromkeys(free, "writable"),
        }


def test_the_strictest_rule_decides_and_says_where_it_came_from(tenon):
    tenon.write("tenon.json", '{"workspace": {"readOnly": ["conf/**"],\n"hidden": ["*.key"]}}')
    with driving(tenon) as host:
        decision = host.call("decide", path="conf/a.key")
        assert (decision["allowed"], decision["access"], decision["rule"]) == (False, "hidden", "*.key")
        assert decision["origin"].endswith("tenon.json:2")
        assert host.call("decide", path="conf/a")["allowed"]


def test_where_the_file_system_ignores_case_the_rules_do_too(tenon):
    tenon.write(".Env", "KEY")
    with driving(tenon, {"hidden": [".env"]}) as host:
        assert host.access(".GIT/config") == "writable"
    # No such file system can be made here. A second spelling of the root is how Tenon tells one.
    (tenon.top / "Project").symlink_to("project")
    with driving(tenon) as host:
        assert (host.access(".GIT/config"), host.access(".Env")) == ("verb_only", "hidden")
        assert not host.shell_may_write("TENON.json") and host.attempt("cat .Env")["stdout"] == ""


def test_a_negated_pattern_is_an_error_and_not_ignored(tenon):
    with driving(tenon, {"hidden": ["!.env.example"]}) as host:
        assert "!.env.example" in host.error("read", path="a")["message"]


def test_a_refusal_carries_the_owning_modules_hint(tenon):
    tenon.module("gen", agent={"roHints": [{"path": "generated/**", "hint": "Edit api.proto."}]})
    with driving(tenon, {"readOnly": ["generated/**", "other"]}) as host:
        error = host.refused(write("generated/api.h", "x"))
        assert (error["code"], error["hint"]) == ("read_only", "Edit api.proto.")
        assert "workspace.readOnly" in host.refused(write("other", "x"))["hint"]


def test_a_verb_only_path_opens_to_its_owner_alone(tenon):
    tenon.module("ledger", contributions=[{"kind": "pathRule", "name": "b", "path": "books/**", "access": "verb_only"}])
    with driving(tenon) as host:
        assert "ledger" in host.refused(write("books/a", "x"), unlock=["git"])["hint"]
        host.change(write("books/a", "x"), unlock=["ledger"])
        assert not host.shell_may_write("books/a") and not host.git_tool_may_write("books/a")


def test_tenons_own_files_are_read_only(tenon):
    write_file(tenon.root / "mods/local/module.json", {"name": "local", "version": "1.0.0"})
    with driving(tenon, env={"TENON_MODULE_PATH": f"{tenon.modules}:{tenon.root}/mods"}) as host:
        for path in ("tenon.json", "sub/tenon.json", ".brass-agent.json", "mods/local/lib.so", "mods/new/module.json"):
            assert host.access(path) == "read_only", path


def test_all_of_git_is_closed_and_the_hint_names_the_git_tools(tenon):
    repository(tenon.root)
    repository(tenon.root / "libs/nested")
    with driving(tenon) as host:
        for path in (".git/commondir", ".git/config", ".git/hooks/pre-commit", ".git/HEAD", "libs/nested/.git/config"):
            assert "git tools" in host.refused(write(path, "x"))["hint"]
        assert host.refused(write("new/.git", "gitdir: x"))["code"] == "read_only"
        assert host.access(".gitignore") == host.access(".github/a") == "writable"
        assert not host.shell_may_write(".git/HEAD") and not host.shell_may_write("libs/nested/.git/HEAD")
        assert host.git_tool_may_write(".git/HEAD")
        assert not host.git_tool_may_write(".git/config")


def test_hooks_and_includes_that_git_is_pointed_at_are_closed(tenon):
    repository(tenon.root)
    git(tenon.root, "config", "include.path", "../shared.cfg")
    tenon.write("shared.cfg", '[core]\n\thooksPath = "my hooks" ; here\n[includeIf "onbranch:x"]\npath = later.cfg\n')
    tenon.write("scripts/lint", "")
    (tenon.root / "my hooks").mkdir()
    (tenon.root / "my hooks/pre-push").symlink_to("../scripts/lint")
    with driving(tenon) as host:
        for path in ("shared.cfg", "later.cfg", "my hooks/pre-commit", "scripts/lint"):
            assert host.access(path) == "read_only", path
            assert not host.shell_may_write(path), path


def test_a_linked_worktree_sees_its_repository_read_only(tenon):
    main = tenon.top / "main"
    write_file(main / "a", "a")
    repository(main)
    git(main, "worktree", "add", "-q", tenon.root)
    with driving(tenon) as host:
        assert not host.shell_may_write(".git") and not host.shell_may_write(main / ".git/HEAD")
        assert host.access(main / "a") == "outside"
        assert host.git_tool_may_write(main / ".git/HEAD")
        assert not host.git_tool_may_write(main / ".git/config")
        assert not host.git_tool_may_write(main / ".git/worktrees/project/commondir")


def test_a_git_file_brings_no_other_folder_into_view(tenon):
    write_file(tenon.top / "private/a", "a")
    tenon.write(".git", f"gitdir: {tenon.top}/private\n")
    with driving(tenon) as host:
        assert host.access(tenon.top / "private/a") == "outside"


def test_a_submodules_configuration_is_closed_even_to_the_git_tools(tenon):
    repository(tenon.top / "library")
    repository(tenon.root)
    git(tenon.root, "submodule", "-q", "add", tenon.top / "library", "lib")
    with driving(tenon) as host:
        assert host.git_tool_may_write(".git/modules/lib/HEAD")
        assert not host.git_tool_may_write("lib/.git") and not host.git_tool_may_write(".git/modules/lib/config")


def test_a_rule_on_a_link_covers_its_target(tenon):
    tenon.write("secrets/production", "KEY")
    (tenon.root / ".env").symlink_to("secrets/production")
    with driving(tenon, {"hidden": [".env"]}) as host:
        assert host.access("secrets/production") == "hidden"
        assert "Permission denied" in host.attempt("cat secrets/production")["stderr"]


def test_file_tools_know_a_link_in_any_folder_before_a_shell_has_run(tenon):
    tenon.write("secrets/production", "KEY")
    tenon.write("pins/real", "1")
    tenon.write("app/deep/other", "")
    (tenon.root / "app/deep/.env").symlink_to("../../secrets/production")
    (tenon.root / "app/deep/a.lock").symlink_to("../../pins/real")
    with driving(tenon, {"hidden": [".env"]}) as host:
        assert host.error("read", path="secrets/production")["code"] == "forbidden"
        tenon.write("secrets/staging", "KEY")
        (tenon.root / "pins/.env").symlink_to("../secrets/staging")
        assert host.error("read", path="secrets/staging")["code"] == "forbidden"
    with driving(tenon, {"readOnly": ["*.lock"]}) as host:
        assert host.refused(write("pins/real", "2"))["code"] == "read_only"


def test_a_link_far_down_in_a_large_project_covers_its_target(tenon):
    for number in range(300):
        tenon.write(f"parts/{number}/file", "")
    tenon.write("secrets/production", "KEY")
    tenon.write("parts/7/deep/other", "")
    (tenon.root / "parts/7/deep/.env").symlink_to("../../../secrets/production")
    for _ in ("walks", "recalls"):
        with driving(tenon, {"hidden": [".env"]}) as host:
            assert host.error("read", path="secrets/production")["code"] == "forbidden"
            assert host.attempt("cat secrets/production")["stdout"] == ""


def test_file_tools_know_the_hooks_of_a_nested_repository_before_a_shell_has_run(tenon):
    repository(tenon.root / "vendor/library")
    git(tenon.root / "vendor/library", "config", "core.hooksPath", "../../hooks")
    with driving(tenon) as host:
        assert host.refused(write("hooks/pre-commit", "x"))["code"] == "read_only"


def test_no_path_leads_out_of_the_jail(tenon):
    write_file(tenon.top / "other/a", "outside")
    tenon.write(".env", "KEY")
    for name, target in {"up": "..", "file": "../other/a", "dangling": tenon.top / "other/new", "env": ".env"}.items():
        (tenon.root / name).symlink_to(target)
    with driving(tenon, {"hidden": [".env"]}) as host:
        for path in ("../other/a", f"{tenon.top}/other/a", "up/other/a", "file", "dangling", "env", "../project2/a"):
            assert host.error("read", path=path)["code"] == "forbidden", path
            assert host.refused(write(path, "x"))["code"] == "forbidden", path
    assert os.listdir(tenon.top / "other") == ["a"]


def test_a_link_swapped_in_after_the_check_leads_nowhere(tenon):
    write_file(tenon.top / "other/a", "outside")
    tenon.write("real/a", "inside")
    with driving(tenon) as host, swapping(tenon.root):
        seen = {host.ask("read", path="spot/a").get("bytes") for _ in range(500)}
    assert seen <= {"inside", None}


def test_odd_paths_get_a_clear_error(tenon):
    (tenon.root / "loop").symlink_to("loop")
    os.mkfifo(tenon.root / "pipe")
    with driving(tenon) as host:
        for path in ("", "a\0b", "loop", "pipe", ".", "a" * 5000):
            assert host.error("read", path=path)["code"] == "validation", path


def test_settings_add_folders_to_the_view(tenon):
    data, cache = write_file(tenon.top / "data/a", "a").parent, write_file(tenon.top / "cache/a", "a").parent
    with driving(tenon, {"readable": [str(data)], "writable": ["../cache"]}) as host:
        assert host.read(data / "a") == "a"
        assert host.refused(write(data / "a", "x"))["code"] == "read_only"
        host.change(write(cache / "b", "b"))
        mounts = host.mounts()
        assert (mounts[str(data)], mounts[str(cache)]) == ("read_only", "gated")
        assert host.shell_may_write(cache / "c") and not host.shell_may_write(data / "a")


def test_an_untrusted_project_can_only_narrow_the_view(tenon):
    cache = write_file(tenon.top / "cache/a", "a").parent
    tenon.write("tenon.json", {"workspace": {"writable": [str(cache)], "hidden": ["a"]}})
    with driving(tenon) as host:
        assert (host.access(cache / "b"), host.access("a")) == ("outside", "hidden")


def test_a_listing_leaves_out_what_is_hidden(tenon):
    for name in ("a", ".env", "sub/b"):
        tenon.write(name, "x")
    with driving(tenon, {"hidden": [".env"]}) as host:
        assert [(e["name"], e["type"]) for e in host.call("list")["entries"]] == [("a", "file"), ("sub", "folder")]


def test_no_sandbox_starts_in_the_home_folder(tenon):
    tenon.write(".ssh/key", "KEY")
    with driving(tenon, env={"HOME": str(tenon.root)}) as host:
        assert "home folder" in host.error("mounts", sandbox="shell")["message"]
        assert host.access(".ssh/key") == "hidden"
