"""Files in other encodings, and names that are hard to type."""

import json
import unicodedata

import pytest
from workspace_driver import git, repository

LEGACY = {
    "latin-1": "Größe",
    "cp1252": "don’t",
    "shift_jis": "設定を表示",
    "gbk": "显示一些模式",
    "euc-kr": "메뉴 설정",
    "koi8-r": "Размер",
}


def grep(tenon, pattern, **more):
    return [(m["path"], m["line"], m["text"]) for m in tenon.tool("grep", {"pattern": pattern, **more})["matches"]]


def glob(tenon, pattern, **more):
    return tenon.tool("glob", {"pattern": pattern, **more})["files"]


def changes(new):
    """Each way to turn the line `Menu` of the file f into `new`."""
    return [
        ("edit_file", {"path": "f", "edits": [{"old": "Menu", "new": new}]}),
        ("apply_patch", {"patch": f"--- a/f\n+++ b/f\n@@ -2 +2 @@\n-Menu\n+{new}\n"}),
        ("apply_patch", {"patch": f"--- a/f\n+++ b/f\n@@ -2 +2 @@\n-Menu\r\n+{new}\r\n"}),
        ("apply_patch", {"patch": f"*** Begin Patch\n*** Update File: f\n@@\n-Menu\n+{new}\n*** End Patch\n"}),
    ]


@pytest.mark.parametrize("encoding", LEGACY)
def test_no_change_puts_utf8_into_a_file_of_another_encoding(tenon, encoding):
    before = f"{LEGACY[encoding]}\r\nMenu\r\n".encode(encoding)
    for tool, value in [*changes("Menü"), ("write_file", {"path": "f", "content": "Menü\n"})]:
        tenon.write("f", before)
        error = tenon.tool(tool, value, status=1)["error"]
        assert "not UTF-8" in error["message"] and "iconv" in error["hint"]
        assert (tenon.root / "f").read_bytes() == before
    for tool, value in changes("List"):
        tenon.write("f", before)
        tenon.tool(tool, value)
        assert (tenon.root / "f").read_bytes() == before.replace(b"Menu", b"List")
    tenon.tool("write_file", {"path": "f", "content": "Menü\n", "exact": True})
    assert (tenon.root / "f").read_text() == "Menü\n"


def test_utf8_with_a_stray_byte_still_takes_utf8(tenon):
    tenon.write("f", "Größe ".encode() + b"\xff\nMenu\n")
    tenon.tool(*changes("Menü")[0])
    assert (tenon.root / "f").read_bytes() == "Größe ".encode() + b"\xff\n" + "Menü\n".encode()


def test_a_bracket_in_a_glob_is_a_class_or_itself(tenon):
    names = ["app/[lang]/(shop)/page.tsx", "app/[lang]/[[...slug]]/[id].ts", "app/[lang]/[id].js", "b/1.c", "b/x.c"]
    for name in names:
        tenon.write(name, "hit\n")
    assert glob(tenon, "app/[lang]/**/*.tsx") == glob(tenon, r"app/\[lang\]/*/*.tsx") == names[:1]
    assert glob(tenon, "**/[[...slug]]/*") == [names[1]]
    assert glob(tenon, "[id].[jt]s") == names[1:3]
    assert glob(tenon, f"{tenon.root}/app/[lang]/*.js") == [names[2]]
    assert glob(tenon, "b/[0-9].c") == ["b/1.c"]
    assert glob(tenon, "!app/[lang]/**") == names[3:]
    assert grep(tenon, "hit", glob="app/[lang]/*.js") == [(names[2], 1, "hit")]


@pytest.mark.parametrize(
    ("line", "pattern"),
    [
        (b"greeting=Gr\xfc\xdfe, Welt", "greeting.*Welt"),
        (b"Gr\xfc\xdfe", "^Gr..e$"),
        (b"Gr\xfc\xdfe", "^.{5}$"),
        (b"don\x92t", "don.t"),
        (b'say "\x90\xdd\x92\xe8" now', 'say "[^"]+" now'),
        (b"a \xe9t\xe9 b", r"a \S+ b"),
        (b"caf\xe9 noir", "caf\ufffd noir"),
        (b"caf\xe9", r"[^\x00-\x7F]"),
    ],
)
def test_grep_matches_bytes_that_are_not_utf8(tenon, line, pattern):
    tenon.write("f", line + b"\n")
    assert [hit[:2] for hit in grep(tenon, pattern)] == [("f", 1)]


def test_grep_still_takes_a_character_for_one(tenon):
    tenon.write("f", "aéb\n[.]\n")
    assert [grep(tenon, pattern) for pattern in ("a..b", "^.{4}$", "a[^é]+b", r"a\.b", "a[.]b", "a[].]b")] == [[]] * 6
    assert grep(tenon, "a.b") == [("f", 1, "aéb")]
    assert grep(tenon, "[.]", literal=True) == [("f", 2, "[.]")]
    assert "a.(" in tenon.tool("grep", {"pattern": "a.("}, status=2)["error"]["message"]


def test_grep_goes_on_past_a_stray_nul_and_names_binary_files(tenon):
    tenon.write("log", b"line\n" * 2000 + b"\0\nneedle\n")
    tenon.write("image", b"\0needle thread\n")
    assert grep(tenon, "needle") == grep(tenon, "needle", path="log") == [("log", 2002, "needle")]
    said = tenon.run("tool", "call", "grep", "--input", json.dumps({"pattern": "thread"})).out
    assert "Only binary files match, such as image" in said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("before", [150, 199, 300, 50_000])
def test_grep_shows_the_match_in_a_long_line(tenon, encoding, before):
    tenon.write(
        "f", f"first\n{'é' * before}openCart(7);{'ü' * 900}\n{'x' * before * 3}openCart(8)\r\n".encode(encoding)
    )
    (_, _, middle), (_, _, end) = grep(tenon, "openCart")
    assert middle.startswith("[...] é") and "éopenCart(7);ü" in middle and middle.endswith("ü [...]")
    assert len(middle.encode()) < 420 and end.endswith("xopenCart(8)")


def test_searches_find_tracked_files_that_a_pattern_ignores(tenon):
    for name in ("a.log", "dist/kept.js", "dist/hidden.js", "z.txt"):
        tenon.write(name, "hit\n")
    (tenon.root / "link.log").symlink_to("z.txt")
    repository(tenon.root)
    tenon.write(".gitignore", "*.log\ndist/\n")
    tenon.write("dist/built.js", "hit\n")
    tenon.settings({"workspace": {"hidden": ["dist/hidden.js"]}})
    assert [hit[0] for hit in grep(tenon, "hit")] == ["a.log", "dist/kept.js", "z.txt"]
    assert glob(tenon, "*.{js,log}") == ["a.log", "dist/kept.js"]
    assert [hit[0] for hit in grep(tenon, "hit", path="dist")].count("dist/kept.js") == 1
    git(tenon.root, "rm", "-q", "--cached", "a.log")
    assert glob(tenon, "*.log") == []


@pytest.mark.parametrize(
    ("real", "typed"),
    [
        (unicodedata.normalize("NFD", "été/résumé.md"), "été/résumé.md"),
        ("été/résumé.md", unicodedata.normalize("NFD", "été/résumé.md")),
        ("d/Shot 9.41\u202fAM.txt", "d/Shot 9.41 AM.txt"),
        ("Ada’s\u00a0notes/“a” – b", 'Ada\'s notes/"a" - b'),
    ],
)
def test_a_look_alike_name_is_found(tenon, real, typed):
    tenon.write(real, "one\n")
    folder = typed.split("/")[0]
    assert tenon.tool("read_file", {"path": typed})["path"] == real
    assert tenon.tool("list_dir", {"path": folder})["total"] == 1
    assert grep(tenon, "one", path=typed) == [(real, 1, "one")]
    tenon.tool("edit_file", {"path": typed, "edits": [{"old": "one", "new": "two"}]})
    tenon.tool(
        "apply_patch", {"patch": f"*** Begin Patch\n*** Update File: {typed}\n@@\n-two\n+three\n*** End Patch\n"}
    )
    tenon.tool("move_file", {"from": typed, "to": "moved"})
    assert (tenon.root / "moved").read_text() == "three\n"


def test_only_the_same_letters_are_replaced_or_deleted(tenon):
    real = unicodedata.normalize("NFD", "été/é")
    tenon.write(real, "old")
    assert glob(tenon, "été/é") == [real]
    assert tenon.tool("write_file", {"path": "été/é", "content": "new"}) == {"path": real, "effect": "changed"}
    assert tenon.tool("delete_file", {"path": "été/é"})["path"] == real
    tenon.write("a’b", "kept")
    tenon.tool("delete_file", {"path": "a'b"}, status=1)
    tenon.tool("write_file", {"path": "a'b", "content": "other"})
    assert (tenon.root / "a’b").read_text() == "kept"


def test_a_look_alike_is_neither_guessed_among_several_nor_found_if_hidden(tenon):
    for name in ("a\u00a0b", "a\u202fb", "it’s"):
        tenon.write(name, "text")
    tenon.settings({"workspace": {"hidden": ["it’s"]}})
    for typed in ("a b", "it's"):
        assert tenon.tool("read_file", {"path": typed}, status=1)["error"]["code"] in ("not_found", "forbidden")


def test_a_patch_of_many_folders_still_meets_the_rules_of_the_last(tenon):
    folders = [f"p{n:03}/src" for n in range(200)]
    for folder in folders:
        tenon.write(f"{folder}/f", "old\n")
    patch = "".join(f"--- a/{folder}/f\n+++ b/{folder}/f\n@@ -1 +1 @@\n-old\n+new\n" for folder in folders)
    tenon.write(f"{folders[-1]}/.git/config", "[core]\nhooksPath = hooks\n")
    hook = f"--- /dev/null\n+++ b/{folders[-1]}/hooks/pre-commit\n@@ -0,0 +1 @@\n+new\n"
    assert tenon.tool("apply_patch", {"patch": patch + hook}, status=1)["error"]["code"] == "read_only"
    assert len(tenon.tool("apply_patch", {"patch": patch})["files"]) == 200


@pytest.mark.parametrize("old", ["|", "\\"])
def test_an_edit_splits_no_character_of_shift_jis(tenon, old):
    text = f'名前 = "ポート表"\nsep = "{old}"\n'
    file = tenon.write("a", text.encode("cp932"))
    edit = {"old": old, "new": ";", "all": True}
    assert "inside a character" in tenon.tool("edit_file", {"path": "a", "edits": [edit]}, status=1)["error"]["message"]
    tenon.tool("edit_file", {"path": "a", "edits": [{"old": f'"{old}"', "new": '";"'}]})
    assert file.read_bytes().decode("cp932") == text.replace(old, ";")
