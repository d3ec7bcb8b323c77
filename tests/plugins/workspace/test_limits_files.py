"""The limits of the file tools."""

import tempfile
from pathlib import Path

import pytest
from limits import FAR, capped, sparse, trips  # noqa: F401
from workspace_driver import driving, git, repository


def counts_up_to(tenon, limit, tool, member, **value):
    for count in limit.value, limit.value + 1:
        for number in range(count):
            tenon.write(f"{number}.txt", "word\n")
        found = tenon.calls(tool, **value)
        assert (len(found[member]), found["truncated"]) == (limit.value, count > limit.value)


@trips("Text from one `read_file`")
def test_a_long_text_is_cut(tenon, limit):
    tenon.write("fits", "x" * limit.value)
    assert "note" not in tenon.calls("read_file", path="fits")
    for size in limit.value + 1, 1 << 30:
        sparse(tenon.root / "long", size, b"x" * (limit.value + 1))
        read = tenon.calls("read_file", path="long")
        assert (read["content"], "cut" in read["note"]) == ("x" * limit.value, True)


@trips("An image from `read_file`")
def test_a_large_image_is_left_out(tenon, limit):
    for size in limit.value, limit.value + 1, 16 << 30:
        read = tenon.calls("read_file", path=sparse(tenon.root / "a.png", size, b"\x89PNG\r\n\x1a\n").name)
        assert "image" in read if size == limit.value else "image" not in read and limit.is_named_in(read["note"])


@trips("A file that is edited, patched or compared")
def test_a_large_file_is_not_read_whole(tenon, limit):
    for size in limit.value + 1, 16 << 30:
        sparse(tenon.root / "big", size, b"a\n")
        limit.refused(tenon.calls("edit_file", path="big", edits=[{"old": "a", "new": "b"}])["error"])
        limit.refused(tenon.calls("apply_patch", patch="--- a/big\n+++ b/big\n@@ -1 +1 @@\n-a\n+b\n")["error"])
        limit.refused(tenon.calls("diff", oldPath="big", new="")["error"])


@trips("A binary file in a patch")
def test_a_patch_cannot_unpack_to_any_size(tenon, limit):
    for size in limit.value + 1, 16 << 30:
        patch = f"diff --git a/a b/a\nnew file mode 100644\nGIT binary patch\nliteral {size}\nHcmV?d00001\n\n"
        limit.refused(tenon.calls("apply_patch", patch=patch)["error"])


@trips("Links on the way to a file")
def test_a_long_chain_of_links_is_refused(tenon, limit):
    tenon.write("0", "text")
    for number in range(limit.value + 1):
        (tenon.root / str(number + 1)).symlink_to(str(number))
    limit.holds(lambda count: tenon.calls("read_file", path=str(count)))


@trips("Entries from `list_dir`")
def test_a_long_listing_is_cut(tenon, limit):
    counts_up_to(tenon, limit, "list_dir", "entries")


@trips("Files from `glob`")
def test_many_found_files_are_cut(tenon, limit):
    counts_up_to(tenon, limit, "glob", "files", pattern="*.txt")


@trips("Matches from `grep`")
def test_many_matches_are_cut(tenon, limit):
    counts_up_to(tenon, limit, "grep", "matches", pattern="word")


@trips("A line from `grep`")
def test_a_long_matching_line_is_cut(tenon, limit):
    tenon.write("a", "".join("x" * size + "\n" for size in (limit.value, limit.value + 1, 10 << 20)))
    whole = "x" * limit.value
    assert [it["text"] for it in tenon.calls("grep", pattern="^x")["matches"]] == [whole, *[whole + " [...]"] * 2]


@trips("Text from one `grep`")
def test_much_matching_text_is_cut(tenon, limit):
    tenon.write("a", ("x" * 256 + "\n") * FAR)
    found = tenon.calls("grep", pattern="^x", limit=2000)
    assert (sum(len(it["text"]) for it in found["matches"]), found["truncated"]) == (limit.value, True)


@trips("Alternatives in a pattern's braces")
def test_many_alternatives_are_not_spelled_out(tenon, limit):
    tenon.write("0", "")
    patterns = ["{" + ",".join(map(str, range(count))) + "}" for count in (limit.value, limit.value + 1)]
    assert [tenon.calls("glob", pattern=it)["files"] for it in (*patterns, "{a,b}" * 100)] == [["0"], [], []]


@trips("Lines from one `read_file`")
def test_many_lines_come_in_parts(tenon, limit):
    tenon.write("a", "x\n" * FAR)
    read = tenon.calls("read_file", path="a")
    assert (read["endLine"], read["totalLines"]) == (limit.value, FAR)


@trips("Files that a draft takes from the disk")
def test_a_draft_takes_no_more_from_the_disk_than_its_room(tenon, limit):
    taken = 32 << 20
    for name, size in ("first", taken), ("rest", limit.value - taken + 1), ("huge", 16 << 30):
        sparse(tenon.root / name, size)
    with driving(tenon) as host:
        host.call("open", draft=True)
        host.change({"action": "remove", "path": "first"})
        for name in "rest", "huge":
            limit.refused(host.refused({"action": "remove", "path": name}))


@trips("A file that is moved to another file system")
def test_a_large_file_stays_on_its_file_system(tenon, limit):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        if Path(other).stat().st_dev == tenon.root.stat().st_dev:
            pytest.skip("it needs two file systems")
        large = sparse(tenon.root / "large", limit.value + 1)
        with driving(tenon, {"writable": [other]}) as host:
            limit.refused(host.refused({"action": "move", "path": "large", "to": f"{other}/large"}))
        assert large.exists() and not any(Path(other).iterdir())


@trips("Files of git's configuration, with their includes")
def test_too_many_includes_close_the_work_tree(tenon, limit):
    repository(tenon.root)
    git(tenon.root, "config", "include.path", "../0.cfg")
    for count, access in (limit.value - 16, "allowed"), (limit.value, "refused"):
        for number in range(count):
            tenon.write(f"{number}.cfg", f"[include]\npath = {number + 1}.cfg\n")
        for path in f"{count}.cfg", "plain.txt":
            error = tenon.calls("write_file", path=path, content="").get("error")
            assert bool(error) == (path != "plain.txt" or access == "refused"), (count, path, error)
    assert limit.is_named_in(error["hint"])
