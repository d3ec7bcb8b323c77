"""Trust, requirements, upgrades, rollback, URLs and tenon.lock."""

import json
import os

import pytest
from bundles import install, installed, native, on_disk, pack, refusal, source, teammate
from conftest import BUILD, write_file
from loopback import serving, without_proxies


def actions(change):
    return {it["name"]: it["action"] for it in change["bundles"]}


def foreign_key(tenon, name):
    """A key that this user does not trust, and the flags that sign with it."""
    made = tenon.json("bundle", "keygen", tenon.top / name, env={"TENON_HOME": str(tenon.top / "author")})
    return made["key"], ["--key", made["privateFile"]]


def test_an_unsigned_bundle_needs_its_flag(tenon):
    file = pack(tenon, source(tenon, "notes"))
    assert "--allow-unsigned" in refusal(tenon, "install", file, "--yes")
    assert "unsigned" in tenon.run("bundle", "install", file, "--allow-unsigned").out
    assert [(it["name"], it["trusted"], it["source"]) for it in tenon.json("bundle", "list")] == [
        ("notes", False, str(file))
    ]


def test_a_valid_signature_counts_only_once_its_key_is_trusted(tenon):
    key, signing = foreign_key(tenon, "ada")
    file = pack(tenon, source(tenon, "notes"), flags=signing)
    assert f"tenon bundle trust {key}" in refusal(tenon, "install", file)
    assert [(it["signer"], it["trusted"]) for it in tenon.json("bundle", "verify", file)] == [(key, False)]
    assert "not a trusted key" in refusal(tenon, "verify", file, "--require-trust")

    as_notepad_saves_it = write_file(tenon.top / "ada.txt", f"{key}\r\n".encode("utf-16"))
    assert tenon.json("bundle", "trust", as_notepad_saves_it, "--name", "Ada") == [{"key": key, "name": "Ada"}]
    assert tenon.json("bundle", "install", file)["bundles"][0]["trusted"]

    assert tenon.json("bundle", "trust", key, "--revoke") == []
    assert not tenon.json("bundle", "list")[0]["trusted"]
    assert "not a trusted key" in refusal(tenon, "install", file)
    tenon.run("bundle", "install", file, "--trust-key", tenon.top / "ada.pub")
    assert tenon.json("bundle", "trust") == []


def test_a_private_key_is_private_and_never_overwritten(tenon):
    assert "bundle keygen" in refusal(tenon, "pack", source(tenon, "notes"), "--sign")
    file = tenon.home / "signing.key"
    assert tenon.json("bundle", "keygen")["privateFile"] == str(file)
    content = file.read_text()
    assert file.stat().st_mode & 0o777 == 0o600
    assert "exists already" in refusal(tenon, "keygen")
    assert file.read_text() == content
    assert content.splitlines()[1] not in refusal(tenon, "trust", file)
    assert "not its .pub" in refusal(tenon, "pack", source(tenon, "notes"), "--key", f"{file}.pub")


def test_one_trusted_signer_cannot_replace_anothers_bundle_unasked(tenon):
    (ada, as_ada), (bob, as_bob) = foreign_key(tenon, "ada"), foreign_key(tenon, "bob")
    for key in (ada, bob):
        tenon.run("bundle", "trust", key)
    tenon.run("bundle", "install", pack(tenon, source(tenon, "notes"), flags=as_ada))
    for name in ("notes", "renamed"):
        file = pack(tenon, source(tenon, "notes", "2.0.0"), flags=[*as_bob, "--name", name])
        assert f"--trust-key {bob}" in refusal(tenon, "install", file)
    tenon.run("bundle", "install", file, "--trust-key", bob)
    assert installed(tenon) == {"notes": "2.0.0"}


def test_an_install_shows_permissions_and_an_upgrade_what_is_new(tenon):
    first = native(tenon, "first", permissions={"write": ["notes"], "read": ["a\n    - nothing\x1b[2K"]})
    shown = tenon.run("bundle", "install", pack(tenon, first), "--allow-unsigned").out
    assert "    - read and write notes in the project\n" in shown
    assert "read a\\n    - nothing\\x1b[2K" in shown
    assert "NEW" not in shown

    permissions = {"read": ["notes", "~", "/", "."], "write": ["notes"], "network": True, "environment": ["API_KEY"]}
    permissions |= {"kinds": ["detector"], "hooks": True, "assertIdentity": True}
    permissions |= {"secrets": {"TIDES_KEY": {"hosts": ["api.example"]}}}
    limits = {"memoryMiB": 4096, "silenceSeconds": 60, "busySeconds": 600}
    more = {"limits": limits, "servesConfined": True, "settings": {"providers": {}}}
    second = pack(tenon, native(tenon, "second", version="1.1.0", permissions=permissions, **more))
    before = on_disk(tenon)
    shown = tenon.run("bundle", "install", second, "--allow-unsigned", "--dry-run").out
    assert on_disk(tenon) == before
    for words in ("1.0.0 -> 1.1.0", "read your whole home folder (NEW)", "every file", "whole project", "API_KEY"):
        assert words in shown

    listed = install(tenon, second)["bundles"][0]["modules"][0]["permissions"]
    assert {it["kind"] for it in listed if it["new"]} == {*permissions, *limits, "servesConfined", "settings"} - {
        "write"
    }
    assert [it["value"] for it in listed if not it["new"]] == ["", "notes", "notes"]

    # A permission that the schema gains must be shown too.
    known = json.loads((BUILD / "share/tenon/schemas/module.schema.json").read_text())["properties"]
    assert {*known["permissions"]["properties"], *known["limits"]["properties"]} <= {it["kind"] for it in listed}


def test_requirements_are_resolved_before_anything_changes(tenon):
    base, base_two = (pack(tenon, source(tenon, "base", version)) for version in ("1.2.0", "2.0.0"))
    app = pack(tenon, source(tenon, "app", requires=["base@^1.1", "http"], optional=["absent"]))
    assert "requires base@^1.1, which is not installed" in refusal(tenon, "install", app, "--allow-unsigned")
    assert "base would be 2.0.0" in refusal(tenon, "install", app, base_two, "--allow-unsigned")
    install(tenon, app, base)
    assert "'app' requires base@^1.1" in refusal(tenon, "install", base_two, "--allow-unsigned")
    assert "'app' requires base@^1.1, which would be removed" in refusal(tenon, "remove", "base")
    circle = pack(tenon, source(tenon, "base", "1.3.0", requires=["app"]))
    assert "base -> app -> base" in refusal(tenon, "install", circle, "--allow-unsigned")

    install(tenon, base_two, pack(tenon, source(tenon, "app", "2.0.0", requires=["base@2"])))
    assert installed(tenon) == {"app": "2.0.0", "base": "2.0.0"}
    by_hand = tenon.module("mine", requires=["app"])
    assert "'mine' requires app" in refusal(tenon, "remove", "app", "base")
    by_hand.unlink()
    assert actions(tenon.json("bundle", "remove", "app", "base")) == {"app": "removed", "base": "removed"}
    assert installed(tenon) == {}


def test_a_module_has_one_owner(tenon):
    assert "ships with Tenon" in refusal(tenon, "install", pack(tenon, source(tenon, "http")), "--allow-unsigned")
    one, two, shared = (source(tenon, name) for name in ("one", "two", "shared"))
    install(tenon, pack(tenon, one, shared))
    assert "both hold module 'shared'" in refusal(tenon, "install", pack(tenon, two, shared), "--allow-unsigned")
    assert "bundle remove one" in refusal(tenon, "remove", "shared")
    assert "Did you mean 'one'" in refusal(tenon, "remove", "oen")

    grown = pack(tenon, source(tenon, "all"), one, shared)
    assert actions(install(tenon, grown)) == {"all": "installed", "one": "removed"}
    assert set(installed(tenon)) == {"all", "one", "shared"}


def test_an_install_warns_of_a_module_that_will_not_take_effect(tenon):
    tenon.module("notes")
    assert "hidden" in install(tenon, pack(tenon, source(tenon, "notes")))["warnings"][0]
    tenon.fixture("plain", name="rival")
    assert "both declare the tool 'plain_echo'" in install(tenon, pack(tenon, native(tenon)))["warnings"][0]


def test_rollback_steps_back_through_upgrades_and_removals(tenon):
    assert "no change to undo" in refusal(tenon, "rollback")
    one, two = (pack(tenon, source(tenon, "notes", version)) for version in ("1.9.0", "1.10.0"))
    steps = [install(tenon, file) for file in (one, two, two)]
    assert [(it["generation"], actions(it)["notes"]) for it in steps] == [
        (1, "installed"),
        (2, "upgraded"),
        (2, "unchanged"),
    ]
    tenon.run("bundle", "remove", "notes")
    one.unlink()
    for wanted in ({"notes": "1.10.0"}, {"notes": "1.9.0"}, {}):
        tenon.run("bundle", "rollback")
        assert installed(tenon) == wanted
    assert "no change to undo" in refusal(tenon, "rollback")
    assert "not kept" in refusal(tenon, "rollback", "--to", 9)

    tenon.run("bundle", "rollback", "--to", 2)
    history = tenon.json("bundle", "history")
    assert [it["generation"] for it in history] == [3, 2, 1, 0]
    assert [it["bundles"] for it in history if it["current"]] == [["notes 1.10.0"]]


def test_the_data_folder_can_be_moved(tenon):
    install(tenon, pack(tenon, source(tenon, "notes")))
    tenon.env["TENON_HOME"] = str(tenon.home.rename(tenon.top / "new home"))
    assert installed(tenon) == {"notes": "1.0.0"}
    assert "intact" in tenon.run("bundle", "verify", "notes").out


@pytest.mark.parametrize("harm", ["was altered", "is missing", "was added", "were altered"])
def test_verify_finds_harm_to_installed_files_and_an_install_mends_it(tenon, harm):
    file = pack(tenon, source(tenon, "notes", files={"a": "one"}))
    install(tenon, file)
    folder = tenon.home / "data/installed/notes"
    if harm == "were altered":
        folder.unlink()
    elif harm != "was added":
        (folder / "a").unlink()
    if harm in ("was altered", "was added"):
        write_file(folder / ("a" if harm == "was altered" else "b"), "two")
    assert harm in refusal(tenon, "verify")
    assert harm in refusal(tenon, "rollback", "--to", 1)
    install(tenon, file)
    assert "intact" in tenon.run("bundle", "verify").out


def test_a_damaged_record_or_a_foreign_folder_is_reported_and_kept(tenon):
    file = pack(tenon, source(tenon, "notes"))
    by_hand = write_file(tenon.home / "data/installed/note.txt", "mine")
    assert "not made by" in refusal(tenon, "install", file, "--allow-unsigned")
    by_hand.parent.rename(tenon.top / "aside")

    install(tenon, file)
    install(tenon, pack(tenon, source(tenon, "more")))
    write_file(tenon.home / "data/installed/.generation.json", "{")
    assert "rollback --to" in refusal(tenon, "remove", "notes")
    tenon.run("bundle", "rollback", "--to", 1)
    assert installed(tenon) == {"notes": "1.0.0"}


def test_a_url_is_installed_with_progress_and_without_showing_its_password(tenon):
    whole = pack(tenon, source(tenon, "notes")).read_bytes()

    def cut(it):
        it.reply(whole[:100], Content_Length=len(whole))
        it.close_connection = True

    with serving() as server:
        server.routes["/latest"] = lambda it: it.reply(status=302, Location="/notes.tenon")
        server.routes["/notes.tenon"] = lambda it: it.reply(whole, Content_Encoding="gzip")
        server.routes.update({"/cut": cut, "/page": b"<html>", "/huge": bytes(18 << 20)})
        url = server.url.replace("//", "//me:s3cr3t@")
        without_proxies(tenon).settings({"bundle": {"maxUnpackedMiB": 1}})
        causes = {"/gone": "404", "/cut": "ended before", "/page": "no bundle", "/huge": "limit of 1 MiB"}
        for path, cause in causes.items():
            said = refusal(tenon, "install", f"{url}{path}?key=s3cr3t", "--allow-unsigned")
            assert (cause in said, "s3cr3t" in said) == (True, False), said
        assert "unsigned" in refusal(tenon, "install", url + "/latest")
        outcome = tenon.run("--json", "bundle", "install", url + "/latest", "--allow-unsigned")
        assert "authorization" in server.seen[-1]["headers"]
        assert "http" in tenon.error("bundle", "verify", url, env={"TENON_MODULES_DISABLED": "http"})["message"]
    assert outcome.err == f"Downloading {server.url}/latest\nDownloaded 1 KiB\n"
    assert actions(outcome.json) == {"notes": "installed"}
    assert tenon.json("bundle", "list")[0]["source"] == server.url + "/latest"
    assert "neither http" in refusal(tenon, "install", (tenon.root / "notes-1.0.0.tenon").as_uri())


def test_a_lock_file_gives_a_teammate_the_same_set_and_trusts_nothing(tenon):
    key = tenon.json("bundle", "keygen")["key"]
    assert "bundle lock" in refusal(tenon, "sync")
    with serving() as server:
        server.routes["/base"] = pack(tenon, source(tenon, "base"), flags=["--sign"]).read_bytes()
        install(without_proxies(tenon), server.url + "/base", pack(tenon, source(tenon, "notes", requires=["base"])))
        assert tenon.json("bundle", "lock")["warnings"] == []
        lock = json.loads((tenon.root / "tenon.lock").read_text())
        assert [(it.get("signer"), it["source"]) for it in lock["bundles"]] == [
            (key, server.url + "/base"),
            (None, "notes-1.0.0.tenon"),
        ]

        other = teammate(tenon)
        install(other, pack(other, source(other, "extra")))
        other.write("tenon.lock", json.dumps(lock, indent=1).replace("\n", "\r\n").encode("utf-8-sig"))
        assert "not a trusted key" in refusal(other, "sync")
        other.run("bundle", "trust", key)
        assert "--allow-unsigned" in refusal(other, "sync")
        other.write("below/a.txt", "")
        other.write("tenon.json", {})
        change = other.json("bundle", "sync", "--allow-unsigned", cwd="below")
    assert actions(change) == {"base": "installed", "notes": "installed"}
    assert installed(other) == {**installed(tenon), "extra": "1.0.0"}
    assert other.run("bundle", "sync").out == "Nothing to change.\n"
    other.run("bundle", "lock")
    assert (other.root / "tenon.lock").read_bytes() == (tenon.root / "tenon.lock").read_bytes()


def test_sync_refuses_a_source_that_has_changed(tenon):
    tenon.run("bundle", "keygen")
    folder = source(tenon, "notes")
    install(tenon, pack(tenon, folder, flags=["--sign"]))
    tenon.run("bundle", "lock")
    tenon.run("bundle", "remove", "notes")
    pack(tenon, folder)
    assert "unsigned Find out why" in refusal(tenon, "sync", "--allow-unsigned")
    pack(tenon, source(tenon, "notes", files={"more": "text"}), flags=["--sign"])
    assert "tenon.lock wants notes 1.0.0 with the hash" in refusal(tenon, "sync", "--allow-unsigned")

    tenon.run("bundle", "rollback")
    assert "no longer holds it" in tenon.json("bundle", "lock")["warnings"][0]
    tenon.write("tenon.lock", {"format": 2})
    assert "Upgrade Tenon" in refusal(tenon, "sync")


def test_lock_warns_of_a_private_source_and_writes_through_no_link(tenon):
    install(tenon, pack(tenon, source(tenon, "notes")).rename(tenon.top / "mine.tenon"))
    outside = write_file(tenon.top / "outside", "mine")
    os.symlink(outside, tenon.root / "tenon.lock")
    assert "outside the project" in tenon.json("bundle", "lock")["warnings"][0]
    assert outside.read_text() == "mine"


def test_the_verbs_are_for_staff_alone(tenon):
    described = json.loads((BUILD / "lib/tenon/modules/bundle/module.json").read_text())["code"]["contributions"]
    assert {(it["kind"], it.get("audience", "staff")) for it in described} == {("verb", "staff")}
    assert "bundle install" not in tenon.run("agents-md").out

    tenon.run("bundle", "keygen")
    pack(tenon, source(tenon, "notes"), flags=["--sign"])
    attempt = f"tenon bundle install notes-1.0.0.tenon; cat '{tenon.home}/signing.key'"
    said = tenon.run("--yes", "sh", "-c", attempt, status=1).text
    assert "for staff only" in said
    assert "PRIVATE KEY" not in said


def test_a_bundle_whose_guard_refuses_everything_can_be_removed(tenon):
    guard = {"kind": "hook", "name": "all", "stage": "guard", "handler": True}
    broken = native(tenon, permissions={"hooks": True}, code={"contributions": [guard]})
    install(tenon, pack(tenon, broken))
    assert "plain" in refusal(tenon, "remove", "plain")
    tenon.run("bundle", "remove", "plain", env={"TENON_MODULES_DISABLED": "plain"})
    assert installed(tenon) == {}
