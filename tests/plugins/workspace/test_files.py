"""Reading, searching, writing and editing."""

import base64
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import write_file
from swapping import swapping
from workspace_driver import repository, snapshot

BOM = b"\xef\xbb\xbf"


def refusal(tenon, tool, value, status=1):
    return tenon.tool(tool, value, status=status)["error"]


def edit(tenon, *pairs, status=0, **more):
    edits = [{"old": old, "new": new, **more} for old, new in pairs]
    return tenon.tool("edit_file", {"path": "f", "edits": edits}, status=status)


def grep(tenon, pattern, **more):
    return [(m["path"], m["line"], m["text"]) for m in tenon.tool("grep", {"pattern": pattern, **more})["matches"]]


def glob(tenon, pattern, **more):
    return tenon.tool("glob", {"pattern": pattern, **more})["files"]


def test_changing_tools_need_approval_and_reading_ones_are_untrusted(tenon):
    tools = {tool["name"]: tool for tool in tenon.json("tool", "list")}
    for name in ("write_file", "edit_file", "move_file", "delete_file", "apply_patch"):
        assert (tools[name]["needsApproval"], tools[name]["readOnly"]) == (True, False)
    for name in ("read_file", "list_dir", "glob", "grep"):
        assert (tools[name]["needsApproval"], tools[name]["readOnly"], tools[name]["untrusted"]) == (False, True, True)


def test_a_range_of_lines_says_how_to_go_on(tenon):
    tenon.write("f", "".join(f"{n}\n" for n in range(1, 11)) + "last")
    part = tenon.tool("read_file", {"path": "f", "offset": 3, "limit": 2})
    assert (part["content"], part["startLine"], part["endLine"], part["totalLines"]) == ("3\n4\n", 3, 4, 11)
    assert "offset 5" in part["note"]
    end = tenon.tool("read_file", {"path": "f", "offset": 11})
    assert (end["content"], end.get("note")) == ("last", None)
    assert "11 lines" in refusal(tenon, "read_file", {"path": "f", "offset": 12}, 2)["message"]


def test_a_read_is_bounded_whatever_the_file(tenon):
    tenon.write("long", "é" * 100_000 + "\nnext\n")
    result = tenon.tool("read_file", {"path": "long"})
    assert (result["content"], result["endLine"]) == ("é" * 32768, 1)
    assert "cut" in result["note"]
    tenon.write("huge", (b"x" * 999 + b"\n") * 70_000 + b"end\n")
    assert tenon.tool("read_file", {"path": "huge"})["endLine"] == 65
    assert tenon.tool("read_file", {"path": "huge", "offset": 70_001})["content"] == "end\n"


@pytest.mark.parametrize(
    ("stored", "shown"),
    [(b"", ""), (BOM + b"a\r\nb\r\n", "a\nb\n"), ("a😀\r\n".encode("utf-16"), "a😀\n"), (b"caf\xe9\n", "caf\ufffd\n")],
)
def test_text_is_shown_plain(tenon, stored, shown):
    tenon.write("f", stored)
    assert tenon.tool("read_file", {"path": "f"})["content"] == shown


@pytest.mark.parametrize("extra", [0, 1, 2])
def test_an_image_comes_as_data_and_another_binary_as_a_note(tenon, extra):
    picture = b"\x89PNG\r\n\x1a\n" + bytes(range(255 - extra))
    tenon.write("picture", picture)
    tenon.write("program", b"\x7fELF\0\0")
    image = tenon.tool("read_file", {"path": "picture"})["image"]
    assert image == {"mediaType": "image/png", "data": base64.b64encode(picture).decode()}
    other = tenon.tool("read_file", {"path": "program"})
    assert "binary" in other["note"]
    assert "content" not in other


def test_a_listing_is_bounded(tenon):
    for name in "cab":
        tenon.write(name, name)
    listed = tenon.tool("list_dir", {"limit": 2})
    assert ([entry["name"] for entry in listed["entries"]], listed["total"], listed["truncated"]) == (
        ["a", "b"],
        3,
        True,
    )


@pytest.fixture(params=["git", "plain"])
def tree(tenon, request):
    for name in ("a.c", ".config/b.c", "src/c.c", "src/d.h", "src/gen/e.c", "out/f.c", "g.log", ".env", "keys/h.c"):
        tenon.write(name, "needle\n")
    tenon.write(".gitignore", "out/\n*.log\n/src/gen\n")
    write_file(tenon.top / "other/i.c", "needle\n")
    for name, target in {"away": "../other", "away.c": "../other/i.c", "env.c": ".env"}.items():
        (tenon.root / name).symlink_to(target)
    if request.param == "git":
        repository(tenon.root)
    tenon.settings({"workspace": {"hidden": [".env", "keys/**"]}})
    return tenon


def test_searches_skip_what_is_ignored_hidden_or_outside(tree):
    visible = [".config/b.c", "a.c", "src/c.c", "src/d.h"]
    assert grep(tree, "needle") == [(path, 1, "needle") for path in visible]
    assert glob(tree, "**") == sorted([".gitignore", *visible])
    assert glob(tree, "*.log") == grep(tree, "needle", glob="*.log") == grep(tree, "needle", glob=".env") == []
    assert glob(tree, "*.c", path="src") == ["src/c.c"]
    assert glob(tree, "*.c", ignored=True) == [".config/b.c", "a.c", "out/f.c", "src/c.c", "src/gen/e.c"]
    for path in ("away", "away.c", "env.c", ".env", "keys", ".."):
        assert refusal(tree, "grep", {"pattern": "needle", "path": path})["code"] == "forbidden"


def test_the_forms_of_a_glob(tree):
    assert glob(tree, "src/*.{c,h}") == glob(tree, f"{tree.root}/src/*") == glob(tree, "src/") == ["src/c.c", "src/d.h"]
    assert glob(tree, "./*.c") == ["a.c"]
    assert glob(tree, "[a-b].?") == [".config/b.c", "a.c"]
    assert grep(tree, "needle", glob="!*.c") == [("src/d.h", 1, "needle")]
    assert tree.tool("glob", {"pattern": "*.c", "limit": 2}) == {"files": [".config/b.c", "a.c"], "truncated": True}


def test_the_options_of_grep(tenon):
    tenon.write("f", "one\n--pre=x (a)\nThree\nfour\nthree\n")
    assert grep(tenon, "--pre=x (a)", literal=True, path="f") == [("f", 2, "--pre=x (a)")]
    assert [line for _, line, _ in grep(tenon, "three", ignoreCase=True)] == [3, 5]
    assert [line for _, line, _ in grep(tenon, "e", filesOnly=True)] == [1]
    around = tenon.tool("grep", {"pattern": "Three", "context": 1})["matches"]
    assert [(m["line"], m.get("context", False)) for m in around] == [(2, True), (3, False), (4, True)]
    assert [tenon.tool("grep", {"pattern": "e", "limit": n})["truncated"] for n in (3, 4)] == [True, False]
    assert "unclosed group" in refusal(tenon, "grep", {"pattern": "("}, 2)["message"]


def test_grep_reads_odd_files_and_names(tenon):
    tenon.write("a late binary", b"hit\n" + b"filler\n" * 100_000 + b"\0hit\n")
    tenon.write("b:1:\nname", BOM + b"x\r\nhit\r\n")
    tenon.write("c", "x\nhit\n".encode("utf-16"))
    tenon.write("d", b"\xe9 hit")
    tenon.write("e", "é" * 5000 + "hit\n")
    assert grep(tenon, "hit$") == [
        ("a late binary", 1, "hit"),
        ("a late binary", 100_002, "\0hit"),
        ("b:1:\nname", 2, "hit"),
        ("c", 2, "hit"),
        ("d", 1, "\ufffd hit"),
        ("e", 1, "[...] " + "é" * 50 + "hit"),
    ]


def test_virtual_files_can_be_searched(tenon):
    tenon.module("book", contributions=[{"kind": "materializer", "name": "a", "path": "/book/a.md", "content": "hit"}])
    assert grep(tenon, "hit", path="/book") == [("/book/a.md", 1, "hit")]
    assert glob(tenon, "/book/*.md") == ["/book/a.md"]


def test_nothing_in_the_project_makes_a_search_run_a_program_or_quote_a_file(tenon):
    program = tenon.write("bin/rg", f"#!/bin/sh\ntouch {tenon.top}/ran\n")
    program.chmod(0o755)
    config = tenon.write(".ripgreprc", f"--pre={program}\n")
    (tenon.root / ".gitignore").symlink_to(write_file(tenon.top / "private", "[secret\n"))
    env = {"RIPGREP_CONFIG_PATH": str(config), "PATH": f"{program.parent}:{os.environ['PATH']}"}
    outcome = tenon.run("--json", "tool", "call", "grep", "--input", '{"pattern": "touch"}', env=env)
    assert len(outcome.json["matches"]) == 1
    assert "secret" not in outcome.text
    assert not (tenon.top / "ran").exists()


def test_a_link_swapped_in_during_a_search_leads_nowhere(tenon):
    for number in range(50):
        write_file(tenon.top / f"other/{number}", "hit outside\n")
        tenon.write(f"real/{number}", "hit inside\n")
    with swapping(tenon.root):
        seen = {text for _ in range(40) for _, _, text in grep(tenon, "hit")}
    assert seen <= {"hit inside"}


@pytest.mark.parametrize(
    ("before", "old", "new", "after"),
    [
        (BOM + b"a\r\nb\r\n", "a\nb", "x\ny\nz", BOM + b"x\r\ny\r\nz\r\n"),
        (b"a\r\nb", "b", "b\nc", b"a\r\nb\r\nc"),
        (b"a\r\nb\r\n", "\nb", "\nx\nb", b"a\r\nx\r\nb\r\n"),
        (b"a\r\nb\nc\r\nd\n", "a\nb\nc\nd\n", "A\nb\nC\nd\n", b"A\r\nb\nC\r\nd\n"),
        (b"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "b\nc\nD", b"b\nc\r\nD\n"),
        (b"a\r\nb\r\n", "a\r\nb", "a\nb", b"a\nb\r\n"),
        (b"a\nb\n", "a\r\nb", "x\r\ny", b"x\ny\n"),
        (b"caf\xe9 = 1\n\xff\n", "caf\ufffd = 1\n\ufffd", "caf\ufffd = 2\n\ufffd", b"caf\xe9 = 2\n\xff\n"),
        ("a\r\n😀\r\n".encode("utf-16"), "a\n", "é\nb\n", "é\r\nb\r\n😀\r\n".encode("utf-16")),
        (b"\xfe\xff" + "a\n".encode("utf-16-be"), "a", "b", b"\xfe\xff" + "b\n".encode("utf-16-be")),
        (b"a\0b", "b", "", b"a\0"),
        (b"a\xe9\nb\xfc\n", "a\ufffd\nb\ufffd", "b\ufffd;\na\ufffd;", b"b\xfc;\na\xe9;\n"),
        (b"f(a\xe9, b\xfc)", "a\ufffd, b\ufffd", "b\ufffd, a\ufffd", b"f(b\xfc, a\xe9)"),
        (b"x = '\xe9 \xfc'", "x = '\ufffd \ufffd'", "y = '\ufffd \ufffd'", b"y = '\xe9 \xfc'"),
    ],
)
def test_an_edit_keeps_the_files_habits(tenon, before, old, new, after):
    file = tenon.write("f", before)
    edit(tenon, (old, new))
    assert file.read_bytes() == after


def test_edits_refer_to_the_file_as_it_was_or_else_to_earlier_edits(tenon):
    file = tenon.write("f", "left right\n")
    edit(tenon, ("left", "right"), ("right", "left"))
    assert file.read_text() == "right left\n"
    edit(tenon, ("left", "middle"), ("right middle", "done done"))
    assert edit(tenon, ("done", "done!"), all=True)["replacements"] == 2
    assert file.read_text() == "done! done!\n"


@pytest.mark.parametrize(
    ("pairs", "says"),
    [
        ([("one", "1"), ("same", "x")], "lines 2 and 4"),
        ([("aa", "b")], "2 times"),
        ([("one\nsame", "x"), ("e\nsame\n\t", "y")], "overlap"),
        ([("one", "1"), ("    call(first, second);", "x")], "only in white space"),
        ([("call(first, other);", "x")], "3: \tcall(first, second);"),
        ([("\ufffd\ufffd", "\ufffd")], "not UTF-8"),
    ],
)
def test_a_doubtful_edit_changes_nothing(tenon, pairs, says):
    before = b"one\nsame\n\tcall(first, second);\nsame\naaa\n\xe9\xe8\n"
    file = tenon.write("f", before)
    error = edit(tenon, *pairs, status=1)["error"]
    assert error["code"] == "conflict"
    assert says in error["message"]
    assert file.read_bytes() == before


def test_sixteen_parallel_editors_of_one_file_lose_nothing(tenon):
    file = tenon.write("f", "END\n")

    def work(editor):
        for turn in range(3):
            if editor % 2:
                edit(tenon, ("END", f"{editor}.{turn}\nEND"))
            else:
                tenon.tool("apply_patch", {"patch": f"--- a/f\n+++ b/f\n@@ -1 +1,2 @@\n+{editor}.{turn}\n END\n"})

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(work, range(16)))
    assert sorted(file.read_text().split()) == sorted(["END", *(f"{e}.{t}" for e in range(16) for t in range(3))])
    assert os.listdir(tenon.root) == ["f"]


def test_a_rewrite_keeps_the_files_habits_unless_it_is_exact(tenon):
    file = tenon.write("f", BOM + b"caf\xe9\r\nold\r\n")
    file.chmod(0o640)
    assert tenon.tool("write_file", {"path": "f", "content": "new\ncaf\ufffd\n"})["effect"] == "changed"
    assert snapshot(tenon.root) == {"f": (0o640, BOM + b"new\r\ncaf\xe9\r\n")}
    tenon.tool("write_file", {"path": "f", "content": "a\n", "exact": True})
    assert tenon.tool("write_file", {"path": "x/y", "content": "a\r\nb\n"}) == {"path": "x/y", "effect": "added"}
    assert (file.read_bytes(), (tenon.root / "x/y").read_bytes()) == (b"a\n", b"a\r\nb\n")


def test_moving_and_deleting_destroy_only_what_was_named(tenon):
    tenon.write("a", "a")
    tenon.write("folder/b", "b")
    (tenon.root / "link").symlink_to("folder")
    assert refusal(tenon, "move_file", {"from": "a", "to": "folder/b"})["code"] == "conflict"
    assert "recursive" in refusal(tenon, "delete_file", {"path": "folder"})["hint"]
    tenon.tool("delete_file", {"path": "link/", "recursive": True})
    assert tenon.tool("move_file", {"from": "a", "to": "folder/"})["path"] == "folder/a"
    tenon.tool("move_file", {"from": "folder/a", "to": "folder/b", "overwrite": True})
    assert (tenon.root / "folder/b").read_text() == "a"
    tenon.tool("delete_file", {"path": "folder", "recursive": True})
    assert snapshot(tenon.root) == {}


@pytest.mark.parametrize(
    ("tool", "value"),
    [
        ("write_file", {"path": "gen/a", "content": "x"}),
        ("edit_file", {"path": "gen/a", "edits": [{"old": "absent", "new": "x"}]}),
        ("move_file", {"from": "gen/a", "to": "b"}),
        ("move_file", {"from": "free", "to": "gen/b"}),
        ("delete_file", {"path": "gen", "recursive": True}),
        ("apply_patch", {"patch": "--- a/gen/a\n+++ b/gen/a\n@@ -1 +1 @@\n-absent\n+x\n"}),
        ("apply_patch", {"patch": "diff --git a/free b/gen/b\nrename from free\nrename to gen/b\n"}),
    ],
)
def test_every_tool_meets_the_same_rule_and_hint(tenon, tool, value):
    tenon.module("gen", agent={"roHints": [{"path": "gen/**", "hint": "Edit api.proto."}]})
    tenon.settings({"workspace": {"readOnly": ["gen/**"]}})
    tenon.write("gen/a", "a\n")
    tenon.write("free", "b\n")
    before = snapshot(tenon.root)
    error = refusal(tenon, tool, value)
    assert (error["code"], error["hint"]) == ("read_only", "Edit api.proto.")
    assert snapshot(tenon.root) == before


@pytest.mark.parametrize(
    "pairs",
    [
        [("a\n\ufffd\nb\n\ufffd\n", "b\n\ufffd\na\n\ufffd\n")],
        [("a\n\ufffd\nb\n\ufffd\n", "b \ufffd\na \ufffd\n")],
        [("a\n\ufffd\n", ""), ("c\n", "c\na\n\ufffd\n")],
    ],
)
def test_bytes_that_cannot_be_told_apart_are_not_moved(tenon, pairs):
    file = tenon.write("f", b"a\n\xe9\nb\n\xfc\nc\n")
    assert "U+FFFD" in edit(tenon, *pairs, status=1)["error"]["message"]
    assert file.read_bytes() == b"a\n\xe9\nb\n\xfc\nc\n"


def test_a_link_does_not_replace_its_own_target(tenon):
    file = tenon.write("f", "only copy")
    (tenon.root / "near").symlink_to("f")
    (tenon.root / "far").symlink_to("near")
    for source, target in (("near", "f"), ("far", "f"), ("far", "near")):
        assert "same file" in refusal(tenon, "move_file", {"from": source, "to": target, "overwrite": True})["message"]
    assert file.read_text() == (tenon.root / "far").read_text() == "only copy"


def test_a_dot_ignore_file_hides_nothing(tenon):
    tenon.write(".ignore", "f\n")
    tenon.write("f", "word\n")
    assert tenon.tool("glob", {"pattern": "f"})["files"] == ["f"]
    assert len(tenon.tool("grep", {"pattern": "word"})["matches"]) == 1


def test_a_file_without_write_permission_is_not_replaced(tenon):
    file = tenon.write("f", "a\n")
    file.chmod(0o444)
    for tool, value in (
        ("write_file", {"path": "f", "content": "b\n"}),
        ("edit_file", {"path": "f", "edits": [{"old": "a", "new": "b"}]}),
        ("apply_patch", {"patch": "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n"}),
    ):
        assert "chmod u+w" in refusal(tenon, tool, value)["hint"]
    assert file.read_text() == "a\n"
