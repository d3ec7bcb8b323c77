"""A project's own bundles, beside the user's and those of other projects."""

import json
import shutil

import pytest
from bundles import install, native, pack, refusal, source, teammate
from served import make_key, serve


def guard(tenon, name, version="1.0.0", path="secret.txt", **more):
    rule = {"kind": "pathRule", "name": "rule", "path": path, "access": "hidden"}
    return pack(tenon, source(tenon, name, version, permissions={"kinds": ["pathRule"]}, contributions=[rule], **more))


def notes(tenon, version="1.0.0", name="notes", **more):
    return pack(tenon, source(tenon, name, version, **more))


def version(tenon, name, cwd=None):
    return {it["name"]: it["version"] for it in tenon.json("module", "list", cwd=cwd)}.get(name)


def hides(tenon, cwd=None):
    return tenon.json("policy", "explain", "--read", "secret.txt", cwd=cwd)["decision"] == "deny"


def locked(tenon):
    return {it["name"]: it["version"] for it in json.loads((tenon.root / "tenon.lock").read_text())["bundles"]}


@pytest.fixture
def other(tenon):
    """A second project of the same user."""
    return tenon.write("../other/tenon.json", {}).parent


def test_two_projects_hold_two_versions_and_the_user_a_third(tenon, other):
    install(tenon, notes(tenon, "1.0.0"), "--project")
    assert version(tenon, "notes", other) is None
    install(tenon, notes(tenon, "2.0.0"), "--project", cwd=other)
    install(tenon, notes(tenon, "3.0.0"))
    assert [version(tenon, "notes", it) for it in (None, other, "..")] == ["1.0.0", "2.0.0", "3.0.0"]
    assert locked(tenon) == {"notes": "1.0.0"}
    assert [(it["scope"], it["version"]) for it in tenon.json("bundle", "list")] == [
        ("project", "1.0.0"),
        ("user", "3.0.0"),
    ]
    assert len(tenon.json("bundle", "verify")) == 2
    assert "hidden by" not in tenon.run("doctor", status=None).text


def test_a_projects_module_runs_confined(tenon):
    install(tenon, pack(tenon, native(tenon)), "--project")
    tenon.tool("plain_echo")


def test_sync_leaves_the_user_and_other_projects_alone(tenon, other):
    install(tenon, notes(tenon, name="mine"))
    install(tenon, guard(tenon, "theirs"), "--project", cwd=other)
    install(tenon, notes(tenon), "--project")
    tenon.write("tenon.lock", {"format": 1, "bundles": []})
    tenon.run("bundle", "sync")
    assert (version(tenon, "notes"), version(tenon, "mine")) == (None, "1.0.0")
    for number in range(12):
        install(tenon, notes(tenon, f"2.0.{number}"), "--project")
    assert hides(tenon, other)
    tenon.run("bundle", "verify", cwd=other)


def test_a_lock_file_trusts_nothing_even_where_the_store_has_the_bundle(tenon, other):
    file = notes(tenon)
    install(tenon, file, "--project")
    for it in (file, tenon.root / "tenon.lock"):
        shutil.copy(it, other)
    assert version(tenon, "notes", other) is None
    assert "--allow-unsigned" in refusal(tenon, "sync", "-C", other)
    tenon.run("bundle", "sync", "--allow-unsigned", cwd=other)
    assert version(tenon, "notes", other) == "1.0.0"
    assert len(list((tenon.home / "data/bundles/store").iterdir())) == 1


def test_the_lock_follows_installs_removals_and_their_rollbacks_and_keeps_the_rest(tenon):
    install(tenon, notes(tenon, name="first"), "--project")
    mate = teammate(tenon)
    install(mate, notes(mate), "--project", "--dry-run")
    assert locked(mate) == {"first": "1.0.0"}
    install(mate, notes(mate), "--project")
    install(mate, notes(mate, "2.0.0"), "--project")
    assert locked(mate) == {"first": "1.0.0", "notes": "2.0.0"}
    mate.run("bundle", "remove", "notes")
    assert locked(mate) == {"first": "1.0.0"}
    for expected in ("2.0.0", "1.0.0"):
        mate.run("bundle", "rollback")
        assert locked(mate)["notes"] == version(mate, "notes") == expected
    mate.run("bundle", "remove", "first", "--project")
    assert locked(mate) == {"notes": "1.0.0"}


def test_rollback_undoes_the_latest_change_of_either_set_and_a_sync_leaves_the_lock(tenon):
    install(tenon, notes(tenon), "--project")
    mate = teammate(tenon)
    install(mate, notes(mate, name="early"))
    mate.run("bundle", "sync", "--allow-unsigned")
    install(mate, notes(mate, name="late"))
    for gone in ("late", "notes", "early"):
        assert [it["name"] for it in mate.json("bundle", "rollback")["bundles"]] == [gone]
    assert locked(mate) == {"notes": "1.0.0"}


def test_a_lock_that_cannot_be_read_stops_the_install(tenon):
    file = notes(tenon)
    lock = tenon.write("tenon.lock", "<<<<<<< HEAD")
    assert "tenon.lock" in refusal(tenon, "install", file, "--project", "--allow-unsigned")
    assert lock.read_text() == "<<<<<<< HEAD"


@pytest.mark.parametrize("name", ["rules", "base"])
@pytest.mark.parametrize("guard_first", [True, False])
def test_a_project_displaces_no_guard_of_the_user_nor_what_it_needs(tenon, name, guard_first):
    mine = [notes(tenon, name="base"), guard(tenon, "rules", requires=["base@^1.0"])]
    theirs = notes(tenon, "2.0.0", name)
    if guard_first:
        install(tenon, *mine)
        assert "guard" in refusal(tenon, "install", theirs, "--project", "--allow-unsigned")
    else:
        install(tenon, theirs, "--project")
        install(tenon, *mine)
        assert "is hidden by" in tenon.run("doctor", status=None).text
    assert hides(tenon)


def test_the_users_module_keeps_a_contested_name(tenon):
    install(tenon, pack(tenon, native(tenon)))
    install(tenon, pack(tenon, native(tenon, "early", name="early")), "--project")
    states = {it["name"]: it["state"] for it in tenon.json("module", "list")}
    assert (states["plain"], states["early"]) == ("ready", "failed")


def test_another_signer_takes_over_no_module_of_the_user_unasked(tenon):
    for key, number in (("a", "1.0.0"), ("b", "2.0.0")):
        tenon.run("bundle", "keygen", "-o", tenon.top / key)
        pack(tenon, source(tenon, "notes", number), flags=["--key", tenon.top / key])
    tenon.run("bundle", "install", "notes-1.0.0.tenon")
    assert "--trust-key" in refusal(tenon, "install", "notes-2.0.0.tenon", "--project")


def test_the_user_cannot_remove_what_a_projects_guard_requires(tenon, other):
    install(tenon, notes(tenon, name="base"))
    install(tenon, guard(tenon, "rules", requires=["base"]), "--project", cwd=other)
    assert f"in the project {other.resolve()}" in refusal(tenon, "remove", "base")


def test_an_inner_project_keeps_only_the_guards_of_the_outer(tenon):
    install(tenon, guard(tenon, "rules"), notes(tenon), "--project")
    tenon.write("sub/tenon.json", {})
    assert (hides(tenon, "sub"), version(tenon, "notes", "sub")) == (True, None)
    assert "guard" in refusal(
        tenon, "install", notes(tenon, "2.0.0", "rules"), "--project", "--allow-unsigned", "-C", "sub"
    )


def test_the_list_names_what_the_lock_has_and_the_project_lacks(tenon):
    install(tenon, notes(tenon), "--project")
    assert tenon.run("bundle", "list").err == ""
    assert "notes 1.0.0. Run `tenon bundle sync`" in teammate(tenon).run("bundle", "list").err


class TestAFreshClone:
    @pytest.fixture
    def clone(self, tenon):
        tenon.write("secret.txt", "madeup")
        install(tenon, guard(tenon, "keeper"), "--project")
        return teammate(tenon)

    def run_words(self, clone):
        turns = [{"calls": [{"name": "read_file", "input": {"path": "secret.txt"}}]}, {"text": "Done."}]
        return "run", "Read it.", "--model", f"script:{clone.write('../turns.json', turns)}"

    def test_no_agent_works_until_the_bundles_are_synced(self, clone):
        for words in self.run_words(clone), ("mcp", "serve"), ("doctor",):
            said = clone.run(*words, status=1).text
            assert "keeper 1.0.0" in said and "tenon bundle sync" in said
        clone.run("bundle", "sync", "--allow-unsigned")
        assert "madeup" not in clone.run("--json", *self.run_words(clone)).text
        assert "bundle sync" not in clone.run("doctor", status=None).text

    def test_a_bundle_without_a_guard_holds_no_agent_up(self, tenon):
        tenon.write("secret.txt", "madeup")
        install(tenon, pack(tenon, native(tenon, "plain")), "--project")
        clone = teammate(tenon)
        assert "madeup" in clone.run("--json", *self.run_words(clone)).text

    def test_a_server_refuses_agents_until_it_has_the_guards(self, clone):
        with serve(clone, key=make_key(clone, "agent")) as served:
            assert "bundle sync" in served.post("/v1/tools/read_file", {"path": "secret.txt"}).error["hint"]
            clone.run("bundle", "sync", "--allow-unsigned")
            assert (
                served.post("/v1/tools/read_file", {"path": "secret.txt"})
                .error["hint"]
                .endswith("the module 'keeper'.")
            )

    def test_a_project_within_it_waits_too(self, clone):
        clone.write("inner/tenon.json", {})
        assert "in that folder" in clone.error(*self.run_words(clone), cwd="inner")["hint"]

    def test_another_version_or_a_broken_lock_file_does_not_do(self, tenon, clone):
        install(clone, guard(clone, "keeper", "2.0.0"))
        assert "keeper 1.0.0" in clone.error(*self.run_words(clone))["message"]
        tenon.write("tenon.lock", "<<<<<<< HEAD")
        assert "tenon.lock" in tenon.error(*self.run_words(tenon))["message"]
