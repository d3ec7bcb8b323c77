"""apply_patch."""

import json
import os
import random
import shutil
import signal
import subprocess

import pytest
from conftest import write_file
from workspace_driver import git, repository, snapshot

HEAD = "--- a/f\n+++ b/f\n"
GOOD = HEAD + "@@ -1 +1 @@\n-def one():\n+a\n"
BOM = b"\xef\xbb\xbf"


def apply(tenon, patch, status=0, **more):
    return tenon.tool("apply_patch", {"patch": patch, **more}, status=status)


def envelope(body):
    return f"*** Begin Patch\n*** Update File: f\n{body}*** End Patch"


def contents(folder):
    return {name: entry[1] for name, entry in snapshot(folder).items() if entry}


TWICE = b"def one():\n    x\n    y\ndef two():\n    x\n    y\n"
SECOND_CHANGED = b"def one():\n    x\n    y\ndef two():\n    x\n    z\n"


@pytest.mark.parametrize(
    ("before", "patch", "after"),
    [
        (b"a\nb\n", HEAD + "@@ -9,1 +9,1 @@\n a\n-b\n+B\n+C", b"a\nB\nC\n"),
        (b"a\nb\n", HEAD + "@@ @@\n-b\n+B\n\n\n", b"a\nB\n"),
        (b"a\n\nb\n", HEAD + "@@ -1,3 +1,3 @@\n a\n\n-b\n+B\n", b"a\n\nB\n"),
        (b"a\nb\nc\n", HEAD + "@@ -3 +3 @@\n-c\n+C\n@@ -1 +1 @@\n-a\n+A\n", b"A\nb\nC\n"),
        (b"a\nb\n", HEAD + "@@ -1 +1 @@\n-a\n+A\n" + HEAD + "@@ -1,2 +1,2 @@\n A\n-b\n+B\n", b"A\nB\n"),
        (b"a\nb\n", HEAD + "@@ -1,0 +2 @@\n+x\n", b"a\nx\nb\n"),
        (b"a\n", "Here:\n```diff\n" + HEAD + "@@ -1 +1 @@\n-a\n+b\n```\n- a remark\n", b"b\n"),
        (b"a\n", (HEAD + "@@ -1 +1 @@\n-a\n+b\n").replace("\n", "\r\n"), b"b\n"),
        (b"a\r\n", "\ufeff" + (HEAD + "@@ -1 +1 @@\n-a\n+b\n").replace("\n", "\r\n"), b"b\r\n"),
        (b"a\n", "--- f.orig\t2024-01-01 10:00:00\n+++ f\t2024-01-02 10:00:00\n@@ -1 +1 @@\n-a\n+b\n", b"b\n"),
        (b"a\n", "--- f\n+++ f.new\n@@ -1 +1 @@\n-a\n+b\n", b"b\n"),
        (b"-- a\n", "diff --git a/f b/f\n" + HEAD + "@@ -1 +1 @@\n--- a\n+++ b\n", b"++ b\n"),
        (b"a\nb", HEAD + "@@ -1,2 +1,3 @@\n a\n b\n+c\n", b"a\nb\nc"),
        (b"a\r\nb", HEAD + "@@ -2 +2 @@\n-b\n\\ No newline at end of file\n+b\n", b"a\r\nb\r\n"),
        (b"a\n", HEAD + "@@ -1 +1 @@\n-a\n+a\n\\ No newline at end of file\n", b"a"),
        (BOM + b"a\r\n", HEAD + "@@ -1 +1,2 @@\n+x\n a\n", BOM + b"x\r\na\r\n"),
        (b"a\nb\r\nc\n", HEAD + "@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n", b"a\nB\r\nc\n"),
        (b"\xe9\n\xe8=1\n", HEAD + "@@ -1,2 +1,2 @@\n \ufffd\n-\ufffd=1\n+\ufffd=2\n", b"\xe9\n\xe8=2\n"),
        ("a\r\n".encode("utf-16"), HEAD + "@@ -1 +1 @@\n-a\n+é\n", "é\r\n".encode("utf-16")),
        (TWICE, HEAD + "@@ -5,2 +5,2 @@\n     x\n-    y\n+    z\n", SECOND_CHANGED),
        (TWICE, HEAD + "@@ -50,2 +50,2 @@ def two():\n     x\n-    y\n+    z\n", SECOND_CHANGED),
        (TWICE, envelope("@@ def two():\n     x\n-    y\n+    z\n"), SECOND_CHANGED),
        (TWICE, envelope("@@\n-    y\n+    z\n*** End of File\n"), SECOND_CHANGED),
        (b"a\r\n", envelope("@@\n+b\n"), b"a\r\nb\r\n"),
        (b"a\nc\n", envelope("@@ a\n+b\n"), b"a\nb\nc\n"),
        (b"a\n", "apply_patch <<'EOF'\n" + envelope("-a\n+b\n\n") + "\nEOF\n", b"b\n"),
        (b"a\n", HEAD + "@@ -1 +1 @@\n-a\n+b\nThat is all.\n", b"b\n"),
        (b"a\n", "```\n" + HEAD + "@@ -1,7 +1,7 @@\n-a\n+b\n```\nThat is all.\n", b"b\n"),
        (b"a\nb\n", envelope("@@\n a\n@@\n+new\n"), b"a\nnew\nb\n"),
        (b"a\n\nb\n", envelope("@@\n+new\n\n"), b"a\nnew\n\nb\n"),
        (b"a\nb\n", envelope("@@\n+new\n\n"), b"a\nb\nnew\n"),
        (b"a\n\nb\n", envelope("@@\n+new\n*** End of File\n"), b"a\n\nb\nnew\n"),
        (
            BOM + b"a\r\n",
            "diff --git a/f b/f\nindex 1234567..89abcde 100644\n" + HEAD + "@@ -0,0 +1 @@\n+x\n",
            BOM + b"x\r\na\r\n",
        ),
        (b"a\nb\nc\n", HEAD + "@@ -1,2 +1,2 @@\n-a\n+A\n b\n@@ -2,2 +2,2 @@\n b\n-c\n+C\n", b"A\nb\nC\n"),
        (b"a\nb\nc\n", envelope("@@\n a\n+x\n b\n@@\n b\n+y\n c\n"), b"a\nx\nb\ny\nc\n"),
        (b"a\nb\n", HEAD + "@@ -1,0 +2,3 @@\n+x\n\n+y\n", b"a\nx\n\ny\nb\n"),
        (b"a\n", envelope(HEAD + "@@\n-a\n+b\n"), b"b\n"),
        (b"-- a\n", envelope("--- a\n+++ b\n"), b"++ b\n"),
    ],
)
def test_it_forgives(tenon, before, patch, after):
    tenon.write("f", before)
    apply(tenon, patch)
    assert contents(tenon.root) == {"f": after}


@pytest.mark.parametrize(
    ("patch", "code", "says"),
    [
        (HEAD + "@@ -1,2 +1,2 @@\n def one():\n-    w\n+    z\n", "conflict", "2:     x"),
        (HEAD + "@@ -1,2 +1,2 @@\n def one():\n-  x\n+  z\n", "conflict", "white space"),
        (HEAD + "@@ -40 +40 @@\n-    y\n+    z\n", "conflict", "lines 3 and 6"),
        (envelope("@@\n-    y\n+    z\n"), "conflict", "lines 3 and 6"),
        (envelope("@@ def three():\n-    y\n+    z\n"), "conflict", "@@ line"),
        (HEAD + "@@ -40,0 +41 @@\n+x\n", "conflict", "no context"),
        (HEAD + "@@ -1 +1 @@\n-def one():\n+a\n@@ -1 +1 @@\n-def one():\n+b\n", "conflict", "overlaps"),
        (HEAD + "@@ -1,4 +1,4 @@\n-def one():\n+a\nx\n-    y\n+b\n", "validation", "line 6"),
        ("--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-def one():\n", "conflict", "holds more"),
        ("--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+x\n", "conflict", "already exists"),
        ("--- a/g\n+++ b/g\n@@ -1 +1 @@\n-a\n+b\n", "not_found", "g does not exist"),
        ("--- /dev/null\n+++ b/../g\n@@ -0,0 +1 @@\n+x\n", "forbidden", "outside"),
        ("--- /dev/null\n+++ b/.git/config\n@@ -0,0 +1 @@\n+x\n", "read_only", ".git"),
        ("*** Begin Patch\n*** Add File: g\n+x\n", "validation", "End Patch"),
        ("*** Begin Patch\n*** Add File: g\n+x\ny\n*** End Patch\n", "validation", "line 4"),
        ("diff --git a/f b/f\nindex 1..2 100644\nBinary files a/f and b/f differ\n", "validation", "binary"),
        ("diff --git a/f b/f\nGIT binary patch\nliteral 5\nA00000\n\n", "validation", "damaged"),
        ("diff --git a/m b/m\nindex 1..2 160000\n", "validation", "submodule"),
        ("@@ -1 +1 @@\n-a\n+b\n", "validation", "no file is named"),
        ("", "validation", "no file"),
        ("--- /dev/null\n+++ b/g\n@@ -0,0 +1,3 @@\n+import os\ndef f():\n    return 1\n", "validation", "line 5"),
        ("--- /dev/null\n+++ b/g\n@@ -0,0 +1,4 @@\n+Run:\n```\nmake\n```\n", "validation", "line 5"),
        (HEAD + "@@ -1,3 +1,3 @@\n def one():\n-    x\n+    z\nWRONG\n", "validation", "no sign"),
        (HEAD + "@@\n-def one():\n+a\n\tx\n", "validation", "no sign"),
        ("--- a/g\n+++ b/g\n-a\n+b\n" + GOOD, "validation", "no hunk follows"),
        ("--- a/g\n+++ /dev/null\n" + GOOD, "validation", "no hunk follows"),
        ("+++ b/g\n+a\n" + GOOD, "validation", "half of"),
        ("rename from g\nrename to h\n" + GOOD, "validation", "rename"),
        ("*** Delete File: g\n" + GOOD, "validation", "another form"),
        (GOOD + "*** Begin Patch\n*** Delete File: g\n*** End Patch\n", "validation", "another form"),
        ("*** Begin Patch\n*** Add File: g\n+x\n*** End Patch\n" + GOOD, "validation", "outside the envelope"),
        (envelope("@@\n+new\n@@\n-def two():\n+b\n"), "validation", "nothing says where"),
        ("diff --git a/f b/f\n" + GOOD.replace("/f", "/g"), "validation", "other files"),
        ("diff --git a/g b/h\n" + GOOD, "validation", "other files"),
        (envelope("@@\n def one():\n+a\n@@\n def one():\n+a\n"), "conflict", "overlaps"),
    ],
)
def test_it_refuses(tenon, patch, code, says):
    tenon.write("f", TWICE)
    error = apply(tenon, patch, status=2 if code == "validation" else 1)["error"]
    assert error["code"] == code
    assert says in error["message"]
    assert error["hint"]
    assert contents(tenon.root) == {"f": TWICE}


@pytest.mark.parametrize(
    ("before", "patch", "says"),
    [
        (b"h\nh2\nA\nq\nx\nq\nx\n", HEAD + "@@ -1 +1 @@\n-A\n+AA\n@@ -5 +5 @@\n-x\n+X\n", "lines 5 and 7"),
        (b"a\n\nb\n\nc\n", envelope("@@\n+new\n\n"), "lines 2 and 4"),
        (b"a\xe9\nb\n", HEAD + "@@ -1,2 +1,2 @@\n-a\ufffd\n b\n+a\ufffd\n", "U+FFFD"),
    ],
)
def test_it_does_not_guess(tenon, before, patch, says):
    tenon.write("f", before)
    assert says in apply(tenon, patch, status=1)["error"]["message"]
    assert contents(tenon.root) == {"f": before}


@pytest.mark.parametrize(
    "patch",
    [
        "--- /dev/null\n+++ b/f\n@@ -0,0 +1,3 @@\n+a\n\n+b\n",
        "--- /dev/null\n+++ b/f\n@@\n+a\n\n+b\n\n",
        "*** Begin Patch\n*** Add File: f\n@@\n+a\n\n+b\n*** End of File\n*** End Patch",
        "*** Begin Patch\n*** Add File: f\n--- /dev/null\n+++ b/f\n@@ -0,0 +1,3 @@\n+a\n+\n+b\n*** End Patch",
    ],
)
def test_the_spellings_of_a_new_file(tenon, patch):
    apply(tenon, patch)
    assert contents(tenon.root) == {"f": b"a\n\nb\n"}


def test_a_file_that_is_deleted_and_added_keeps_its_habits(tenon):
    tenon.write("f", BOM + b"a\r\n").chmod(0o755)
    apply(tenon, "*** Begin Patch\n*** Delete File: f\n*** Add File: f\n+b\n+c\n*** End Patch")
    assert snapshot(tenon.root) == {"f": (0o755, BOM + b"b\r\nc\r\n")}


def test_wrong_counts_do_not_swallow_the_next_file(tenon):
    tenon.write("f", "1\n")
    tenon.write("g", "1\n")
    apply(tenon, HEAD + "@@ -1,2 +1,2 @@\n-1\n+2\n--- a/g\n+++ b/g\n@@ -1 +1 @@\n-1\n+3\n")
    assert contents(tenon.root) == {"f": b"2\n", "g": b"3\n"}


def test_a_dry_run_reports_what_the_real_one_does(tenon):
    tenon.write("f", "a\n").chmod(0o750)
    tenon.write("old/g", "g\n")
    before = snapshot(tenon.root)
    patch = envelope("*** Move to: new/f\n-a\n+b\n*** Delete File: old/g\n*** Add File: empty\n")
    planned = apply(tenon, patch, dryRun=True)["files"]
    assert snapshot(tenon.root) == before
    assert apply(tenon, patch)["files"] == planned
    assert planned[0] == {"path": "new/f", "action": "renamed", "from": "f"}
    assert sorted(snapshot(tenon.root)) == ["empty", "new", "new/f"]
    assert snapshot(tenon.root)["new/f"] == (0o750, b"b\n")


def test_two_files_can_trade_places(tenon):
    tenon.write("a", "a\n").chmod(0o700)
    tenon.write("b", "b\n").chmod(0o640)
    apply(tenon, "diff --git a/a b/b\nrename from a\nrename to b\ndiff --git a/b b/a\nrename from b\nrename to a\n")
    assert snapshot(tenon.root) == {"a": (0o640, b"b\n"), "b": (0o700, b"a\n")}


def test_two_names_of_one_file_are_one_file(tenon):
    tenon.write("f", "a\nb\n")
    (tenon.root / "alias").symlink_to("f")
    apply(tenon, HEAD + "@@ -1 +1 @@\n-a\n+A\n--- a/alias\n+++ b/alias\n@@ -2 +2 @@\n-b\n+B\n")
    assert ((tenon.root / "f").read_text(), os.readlink(tenon.root / "alias")) == ("A\nB\n", "f")


def test_a_patch_cannot_write_through_a_link_that_it_makes(tenon):
    (tenon.top / "other").mkdir()
    link = "diff --git a/l b/l\nnew file mode 120000\n--- /dev/null\n+++ b/l\n@@ -0,0 +1 @@\n+../other\n\\ No newline\n"
    apply(tenon, link + "--- /dev/null\n+++ b/l/x\n@@ -0,0 +1 @@\n+x\n", status=1)
    assert snapshot(tenon.top / "other") == snapshot(tenon.root) == {}


def test_a_recursive_diff_adds_and_deletes(tenon):
    for name, text in {"old/f": "a\n", "old/gone": "x\n", "new/f": "b\n", "new/sub/with space": "y\n"}.items():
        write_file(tenon.top / name, text)
    shutil.copytree(tenon.top / "old", tenon.root, dirs_exist_ok=True)
    apply(tenon, subprocess.run(["diff", "-ruN", "old", "new"], cwd=tenon.top, capture_output=True).stdout.decode())
    assert snapshot(tenon.root) == snapshot(tenon.top / "new")


NAMES = ["a", "b.txt", "d", "d/e", "d/f/g", "with space", "d/ü ñ", 'q"uo\\te', "tab\there", "a b/a b", "-x", "b/b"]
LINES = [
    "",
    "",
    "{",
    "}",
    "x",
    "x",
    "-- a",
    "++ b",
    "@@ -1 +1 @@",
    "\\ No newline",
    " é",
    "*** End Patch",
    "- ",
    "\ty ",
]


def random_lines(dice, count, endings):
    return [
        (dice.choice([*LINES, *[f"line {dice.random()}"] * 9]) + dice.choice(endings)).encode() for _ in range(count)
    ]


def put(dice, path):
    """Makes a random file or link at `path`, in place of whatever is in the way."""
    for place in (*reversed(path.parents), path):
        if place.is_symlink() or place.is_file():
            place.unlink()
    shutil.rmtree(path, ignore_errors=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    kind = dice.random()
    if kind < 0.1:
        path.symlink_to(dice.choice(["nowhere", "../nowhere"]))
    elif kind < 0.2:
        path.write_bytes(b"\0" + dice.randbytes(dice.choice([5, 3000])))
    else:
        lines = random_lines(dice, dice.choice([0, 1, 5, 40]), dice.choice([["\n"], ["\n"], ["\r\n"], ["\n", "\r\n"]]))
        path.write_bytes(dice.choice([b"", b"", BOM]) + b"".join(lines) + dice.choice([b"", b"", b"open end"]))


def mutate(dice, folder):
    for _ in range(dice.randint(2, 8)):
        files = sorted(p for p in folder.rglob("*") if ".git" not in p.parts and p.is_file() and not p.is_symlink())
        action = dice.choice(["edit"] * 5 + ["new", "delete", "rename", "copy", "mode", "swap"])
        if action == "new" or not files:
            put(dice, folder / dice.choice(NAMES))
            continue
        file = dice.choice(files)
        data = file.read_bytes()
        if action in ("delete", "rename"):
            file.unlink()
        if action in ("rename", "copy"):
            file = folder / dice.choice(NAMES)
            put(dice, file)
            file.unlink()
            file.write_bytes(data)
        elif action == "swap":
            other = dice.choice(files)
            file.write_bytes(other.read_bytes())
            other.write_bytes(data)
        elif action == "mode":
            file.chmod(file.stat().st_mode ^ 0o111)
        if action == "edit" or (action in ("rename", "copy") and dice.random() < 0.5):
            lines = data.splitlines(keepends=True)
            for _ in range(dice.randint(1, 4)):
                at = dice.randint(1 if data.startswith(b"\0") else 0, max(1, len(lines)))
                lines[at : at + dice.randint(0, 3)] = random_lines(dice, dice.randint(0, 3), ["\n", "\n", "\r\n"])
            file.write_bytes(b"".join(lines))


def as_git_sees(folder):
    entries = snapshot(folder).items()
    return {name: e if isinstance(e, str) else (e[0] & 0o100, e[1]) for name, e in entries if e is not None}


@pytest.mark.parametrize("seed", range(int(os.environ.get("TENON_TEST_SEEDS", "12"))))
def test_random_edits_diffed_by_git_give_gits_bytes(tenon, seed):
    dice = random.Random(seed)
    source = tenon.top / "source"
    for name in dice.sample(NAMES, 8):
        put(dice, source / name)
    shutil.copytree(source, tenon.root, symlinks=True, dirs_exist_ok=True)
    repository(source)
    for _ in range(6):
        commits = dice.choice([1, 1, 3])
        for _ in range(commits):
            mutate(dice, source)
            git(source, "add", "-A")
            git(source, "commit", "-q", "--allow-empty", "-m", "Change\n\n- a bullet\n+ another")
        options = [
            "--binary",
            f"-U{dice.choice([0, 1, 3, 3])}",
            *dice.choice([["--no-renames"], ["-M"], ["-C", "-C"], ["-B", "--no-renames"]]),
        ]
        command = (
            ["diff", dice.choice(["--no-prefix", "--src-prefix=a/"])] if commits == 1 else ["format-patch", "--stdout"]
        )
        patch = git(source, *command, *options, f"HEAD~{commits}").decode()
        if "diff --git" in patch:
            apply(tenon, patch)
        assert as_git_sees(tenon.root) == as_git_sees(source), patch


def test_a_damaged_patch_is_applied_or_refused_but_never_crashes(tenon):
    dice = random.Random(1)
    patches = [
        'diff --git "a/f" "b/\\303\\251"\nrename from f\nrename to "\\303\\251"\n'
        + HEAD
        + "@@ -1,2 +1 @@ x\n a\n-b\n\\ No",
        envelope("*** Move to: g\n@@ a\n-b\n+c\n*** End of File\n*** Add File: h\n+x\n"),
        "diff --git a/f b/f\nindex 1..2 100644\nGIT binary patch\n"
        + "literal 2\nJcmZQz1ONa700IC2\n\nliteral 0\nHcmV?d00001\n\n",
    ]
    for _ in range(120):
        shutil.rmtree(tenon.root)
        tenon.write("f", "a\nb")
        pieces = list(dice.choice(patches))
        for _ in range(dice.randint(1, 3)):
            at = dice.randrange(len(pieces) + 1)
            pieces[at : at + dice.choice([0, 1, 9])] = dice.choice(["", "\n", '"', "\\", "@@", "9" * 20, "\0", "\r"])
        result = apply(tenon, "".join(pieces), status=None)
        if "error" in result:
            assert result["error"]["code"] != "internal", pieces
            assert contents(tenon.root) == {"f": b"a\nb"}


def test_a_patch_that_is_killed_midway_is_all_or_none(tenon):
    names = [f"f{number:03}" for number in range(300)]
    for name in names:
        tenon.write(name, "old\n")
    patch = "".join(f"--- a/{name}\n+++ b/{name}\n@@ -1 +1 @@\n-old\n+new\n" for name in names)
    source = write_file(tenon.top / "input.json", json.dumps({"patch": patch}))
    words = ("tool", "call", "apply_patch", "--input", f"@{source}")
    with tenon.start(*words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as process:
        while (tenon.root / names[5]).read_text() == "old\n" and process.poll() is None:
            pass
        if process.returncode is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
    assert contents(tenon.root) in (dict.fromkeys(names, b"old\n"), dict.fromkeys(names, b"new\n"))
