"""The text that a model gets from each of the workspace's tools."""

import json
import re
import subprocess

import pytest
from workspace_driver import repository


def text(tenon, tool, status=0, **value):
    return tenon.run("--yes", "tool", "call", tool, "--input", json.dumps(value), status=status).out


def test_each_tool_says_that_its_text_is_for_models(tenon):
    names = "read_file grep glob list_dir edit_file write_file apply_patch move_file delete_file shell run_checks"
    tools = [t for t in tenon.json("tool", "list") if t["name"] in names.split() or t["name"].startswith("git_")]
    assert len(tools) >= 18
    assert [tool["name"] for tool in tools if not tool.get("rendersForModels")] == []


def test_a_file_is_its_own_text_and_a_part_says_how_to_go_on(tenon):
    tenon.write("f", 'say "hi"\n\tthen\\\nlast')
    assert text(tenon, "read_file", path="f") == 'say "hi"\n\tthen\\\nlast'
    assert (
        text(tenon, "read_file", path="f", limit=1)
        == 'say "hi"\n[It has 3 lines. There is more: go on with offset 2.]\n'
    )
    tenon.write("empty", "")
    assert text(tenon, "read_file", path="empty") == "[an empty file]\n"
    tenon.write("binary", b"\0\1")
    assert "binary file of 2 bytes" in text(tenon, "read_file", path="binary")


def test_grep_is_no_larger_than_ripgrep(tenon):
    tenon.write("src/a.c", "one\nhit\nhit\n")
    tenon.write("b.c", "hit\n")
    assert text(tenon, "grep", pattern="hit") == "b.c\n1:hit\nsrc/a.c\n2:hit\n3:hit\n"
    assert text(tenon, "grep", pattern="hit", path="src/a.c", context=1) == "1-one\n2:hit\n3:hit\n"
    assert text(tenon, "grep", pattern="hit", filesOnly=True) == "b.c\nsrc/a.c\n"
    theirs = subprocess.run(["rg", "-n", "hit"], cwd=tenon.root, stdin=subprocess.DEVNULL, capture_output=True).stdout
    assert len(text(tenon, "grep", pattern="hit")) <= len(theirs)
    assert text(tenon, "grep", pattern="hit", limit=1).endswith(
        "1:hit\n[There are more: narrow the search, or raise limit.]\n"
    )
    assert text(tenon, "grep", pattern="miss") == "No matches.\n"


def test_listings_are_a_name_a_line(tenon):
    tenon.write("d/sub/a.c", "")
    tenon.write("d/b.c", "")
    (tenon.root / "d/link").symlink_to("b.c")
    assert text(tenon, "list_dir", path="d") == "b.c\nlink -> b.c\nsub/\n"
    assert text(tenon, "list_dir", path="d", limit=1) == "b.c\n[2 more: raise limit.]\n"
    assert text(tenon, "glob", pattern="*.c") == "d/b.c\nd/sub/a.c\n"
    assert "There are more" in text(tenon, "glob", pattern="*.c", limit=1)
    assert text(tenon, "glob", pattern="*.h") == "No files match.\n"


def test_a_change_repeats_nothing(tenon):
    assert text(tenon, "write_file", path="f", content="a a\n") == "Created.\n"
    assert text(tenon, "write_file", path="f", content="a a b\n") == "Replaced.\n"
    assert text(tenon, "edit_file", path="f", edits=[{"old": "a", "new": "c", "all": True}]) == "Edited 2 places.\n"
    assert "Nothing changed" in text(tenon, "edit_file", path="f", edits=[{"old": "b", "new": "b"}])
    patch = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-c c b\n+d\n"
    assert "Nothing was changed" in text(tenon, "apply_patch", patch=patch, dryRun=True)
    assert text(tenon, "apply_patch", patch=patch) == "Patched 1 file.\n"
    assert text(tenon, "move_file", **{"from": "f", "to": "g"}) == "Moved.\n"
    assert text(tenon, "delete_file", path="g") == "Deleted.\n"


def test_an_agent_is_not_told_its_own_words_by_git(tenon):
    tenon.write("a", "")
    repository(tenon.root)
    tenon.write("a", "new")
    tenon.env.update({f"GIT_{who}_{what}": "t" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")})
    script = "tenon git branch --switch fix; tenon git add a; tenon git commit -m 'My words'"
    assert re.fullmatch(
        r"Done. On fix.\nStaged 1 file.\nCommitted \w{12}\n", tenon.run("--yes", "sh", "-c", script).out
    )


def test_an_agent_gets_the_output_that_explains_a_failed_check(tenon):
    tenon.write("Makefile", "test:\n\t@echo 'a.c:1:2: error: wrong'; echo '  because of this'; false\n")
    assert "because of this" not in tenon.run("project", "check", status=1).out
    assert "because of this" in tenon.run("--yes", "sh", "-c", "tenon project check", status=1).out


def test_a_long_success_is_its_ends_and_a_path_to_the_rest(tenon):
    command = "seq 30000; seq -f 'warning %g' 2000 >&2"
    said = text(tenon, "shell", command=command)
    assert len(said) < 8000
    assert said.startswith("1\n2\n") and "\n30000\nwarning 1\n" in said and "\nwarning 2000\n" in said
    before, first, last, after = re.search(r"(\d+)\n\[lines (\d+)-(\d+) left out]\n(\d+)", said).groups()
    assert (int(before) + 1, int(last) + 1) == (int(first), int(after))
    assert re.search(r"\[All of it is in /tmp/tenon-output/\d+.txt]\n$", said)
    assert tenon.tool("shell", {"command": command})["truncated"]


def test_the_saved_output_is_whole(terminal):
    person = terminal("--yes", "sh")
    person.type("seq 30000\n")
    person.expect("All of it is in")
    person.type("seq 30000 | cmp - /tmp/tenon-output/*; echo status=$?.\n")
    person.expect("status=0.")


@pytest.mark.parametrize("fault", ["not ok 7 - adds", "src/a.c:3:1: error: no such type", "  the request was denied"])
def test_a_long_failure_keeps_what_explains_it(tenon, fault):
    passes = "seq -f 'ok %g - throws TypeError: if it fails' 3000"
    said = text(
        tenon, "shell", 3, command=f"{passes}; echo '{fault}'; echo '  actual: 4'; {passes}; echo total; exit 3"
    )
    assert f"\n{fault}\n  actual: 4\n" in said and "\ntotal\n" in said
    assert said.endswith("[exit status 3]\n") and len(said) < 13000


def test_one_long_line_keeps_its_ends(tenon):
    said = text(tenon, "shell", command="printf start; printf 'é%.0s' {1..9000}; printf end")
    assert re.match(r"starté+\[\d+ bytes left out]é+end\n\[All of it", said)
