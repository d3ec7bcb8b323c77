"""The generated AGENTS.md."""

import pytest


def fragment(tenon, name, text, priority=50, requires=(), **more):
    part = {"title": name.title(), "priority": priority, "text": text, **more}
    tenon.module(name, requires=list(requires), agent={"agentsMd": [part]})


def in_order(text, *parts):
    places = [text.index(part) for part in parts]
    return places == sorted(places)


def test_sections_go_by_priority_and_then_boot_order(tenon):
    tenon.fixture("probe")
    fragment(tenon, "app", "from app", requires=["zbase"])
    fragment(tenon, "zbase", "from base")
    fragment(tenon, "first", "at 20", 20, requires=["app"])
    fragment(tenon, "middle", "at 120", 120)
    fragment(tenon, "last", "at 300", 300)
    tenon.write(".git/HEAD", "")
    tenon.write("AGENTS.md", "root rules")
    tenon.write("a/b/AGENTS.md", "\ufeffinner rules\r\n")
    tenon.write("a/b/c/AGENTS.md", "below the start")
    text = tenon.run("agents-md", cwd="a/b").out
    assert text.startswith("# ")
    assert in_order(text, "at 20", "from base", "from app", "fixed probe text", "computed for", "## Commands", "at 120")
    assert in_order(text, "at 120", "## Tool guidance", "root rules", "\ninner rules\n", "at 300")
    assert "below the start" not in text


def test_only_what_the_reader_can_use_appears(tenon):
    tenon.fixture("probe")
    fragment(tenon, "desk", "staff notes", audience="staff")
    fragment(tenon, "chat", "chat notes", lane="conversation")
    usual = tenon.run("agents-md").out
    assert all(
        part in usual
        for part in ("tenon probe agent", "Flags are typed.", "Reply kindly.", "Report briefly.", "chat notes")
    )
    assert not any(part in usual for part in ("probe staff", "tenon trust", "staff notes"))
    alone = tenon.run("agents-md", "--lane", "standalone").out
    assert ("Reply kindly." in alone, "chat notes" in alone, "for the lane standalone" in alone) == (False, False, True)
    assert "Reply kindly." not in tenon.run("agents-md", "--coaching").out
    staff = tenon.run("agents-md", "--audience", "staff").out
    assert ("staff notes" in staff, "probe agent" in staff) == (True, False)


def test_the_same_input_gives_the_same_bytes_in_any_folder(tenon):
    tenon.fixture("probe")
    for name in ("one", "two"):
        tenon.write(f"{name}/go.mod", "module x\n")
    assert tenon.run("agents-md", cwd="one").stdout == tenon.run("agents-md", cwd="two", env={"LANG": "tr_TR"}).stdout


@pytest.mark.parametrize("budget", [256, 700, 5000, 20_000])
def test_the_budget_drops_the_least_specific_text_first_and_says_so(tenon, budget):
    fragment(tenon, "general", "general advice\n" * 2000)
    tenon.write(".git/HEAD", "")
    tenon.write("AGENTS.md", "root é rules\n" * 2000)
    tenon.write("a/AGENTS.md", "mine")
    output = tenon.run("agents-md", "--max-bytes", budget, cwd="a").stdout
    text = output.decode()
    assert len(output) <= budget
    assert "\nmine\n" in text
    assert "general advice" not in text
    assert ("root é rules" in text) == (budget >= 5000) or budget == 700
    assert f"Dropped to fit the size budget of {budget} bytes" in text


def test_less_specific_text_never_takes_the_room_of_more_specific(tenon):
    fragment(tenon, "general", "general advice\n" * 10)
    tenon.write("AGENTS.md", b"r\xe8gle\n" * 2000)
    text = tenon.run("agents-md", "--max-bytes", 2000).stdout.decode()
    assert "general advice" not in text
    assert text.count("règle") > 200


def test_a_module_whose_library_is_no_library_adds_nothing(tenon):
    tenon.module("bad", library="module.json", agent={"agentsMd": [{"text": "bad advice"}]})
    assert "bad advice" not in tenon.run("agents-md").out


def test_a_link_cannot_bring_in_other_files(tenon):
    (tenon.root / "AGENTS.md").symlink_to(tenon.write("../secret.md", "private words"))
    assert "private words" not in tenon.run("agents-md").out
    tenon.run("agents-md", "--write", status=1)
    (tenon.root / "AGENTS.md").unlink()
    (tenon.root / "AGENTS.md").symlink_to(tenon.write("CLAUDE.md", "shared words"))
    assert "shared words" in tenon.run("agents-md").out


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_write_keeps_a_marked_block_and_leaves_the_rest_alone(tenon, newline):
    before = b"\xef\xbb\xbf# Mine \xff\n```\n<!-- tenon:end -->\n```".replace(b"\n", newline)
    file = tenon.write("AGENTS.md", before)
    fragment(tenon, "notes", "old advice\n<!-- tenon:end -->")
    assert "missing" in tenon.error("agents-md", "--check")["message"]
    tenon.run("agents-md", "--write")
    file.write_bytes(file.read_bytes() + b"my last words")
    tenon.run("agents-md", "--check")

    fragment(tenon, "notes", "new advice")
    stale = file.read_bytes()
    assert "stale" in tenon.error("agents-md", "--check")["message"]
    assert file.read_bytes() == stale
    tenon.run("agents-md", "--write")
    after = file.read_bytes()
    assert after.startswith(before + newline)
    assert after.endswith(b"<!-- tenon:end -->" + newline + b"my last words")
    assert (b"old advice" in after, after.count(b"\n")) == (False, after.count(newline))
    assert tenon.json("agents-md", "--write")["changed"] is False
    assert tenon.run("agents-md").out.count("new advice") == 1


@pytest.mark.parametrize(
    "content", [b"a\n<!-- tenon:begin -->\nmine\n", b"a\n<!-- tenon:end -->\n", b"```\nopen", "mine".encode("utf-16")]
)
def test_write_refuses_a_file_that_it_could_damage(tenon, content):
    file = tenon.write("AGENTS.md", content)
    assert tenon.error("agents-md", "--write")["code"] == "conflict"
    assert file.read_bytes() == content
