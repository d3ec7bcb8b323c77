"""The path rules bind a confined module's own reads and writes."""

import json

import pytest
from conftest import write_file
from mcp_clients import over_stdio
from puppet import eventually
from runtime.worker.test_workers import LongLived, install

RULES = {"workspace": {"hidden": [".env", "private/"], "readOnly": ["generated/**"]}}


@pytest.fixture(autouse=True)
def project(tenon):
    tenon.settings(RULES)
    for name in (".env", "src/.env", "private/key", "private/.env", "src/a.c", "generated/api.h"):
        tenon.write(name, f"in {name}")


def works(tenon, what, path):
    return tenon.run("unruly", "try", what, path, status=None).status == 0


def test_it_reads_no_hidden_file(tenon):
    install(tenon, permissions={"read": ["."]})
    (tenon.root / "link").symlink_to(".env")
    assert works(tenon, "read", "src/a.c")
    for path in (".env", "src/.env", "private/key", "link", "/proc/self/cwd/.env"):
        assert not works(tenon, "read", path)
    assert "rule '.env'" in tenon.run("unruly", "try", "read", ".env", status=1).err


def test_secrets_are_masked_by_default_unless_its_manifest_names_them(tenon):
    tenon.settings({})
    user = tenon.top / "user"
    for path in (tenon.root / ".env", tenon.root / "src/.env", user / "weather/.env"):
        write_file(path, "API_KEY=hunter2hunter2\n")
    install(tenon, permissions={"write": ["."], "read": ["src/.env", "~/weather"]})
    paths = ".env", "src/.env", user / "weather/.env"
    texts = [tenon.json("unruly", "try", "read", it, env={"HOME": str(user)}) for it in paths]
    assert ["hunter2" in it for it in texts] == [False, True, True]
    assert not works(tenon, "write", ".env")


def test_it_writes_no_protected_path(tenon):
    install(tenon, permissions={"write": ["."]})
    tenon.write("nested/.git/HEAD", "ref: refs/heads/main")
    for path in (".env", "generated/api.h", "generated/new", "tenon.json", "src/tenon.json", "nested/.git/config"):
        assert not works(tenon, "write", path)
    assert works(tenon, "write", "src/new") and (tenon.root / "src/new").read_text() == "written"
    assert works(tenon, "keep", "note")


def test_a_path_that_its_manifest_names_is_open_and_nothing_else(tenon):
    install(tenon, permissions={"read": [".", ".env", "private"], "write": ["generated/api.h", "src"]})
    assert [works(tenon, "read", it) for it in (".env", "private/key")] == [True, True]
    assert [works(tenon, "read", it) for it in ("src/.env", "private/.env")] == [False, False]
    assert [works(tenon, "write", it) for it in ("generated/api.h", "src/.env", ".env")] == [True, False, False]


@pytest.mark.parametrize("settings", [RULES, {}])
def test_a_link_in_a_named_place_opens_nothing(tenon, settings):
    tenon.settings(settings)
    tenon.write(".env", "API_KEY=hunter2hunter2\n")
    install(tenon, permissions={"read": ["data"]})
    (tenon.root / "data").symlink_to(".env")
    assert not works(tenon, "read", "data")


@pytest.mark.parametrize("owner", ["unruly", "other"])
def test_only_its_own_verb_only_paths_are_open(tenon, owner):
    rule = [{"kind": "pathRule", "name": "books", "path": "books/**", "access": "verb_only"}]
    permissions = {"write": ["."], "kinds": ["pathRule"]}
    install(tenon, permissions=permissions, contributions=rule if owner == "unruly" else [])
    tenon.module("other", contributions=rule if owner == "other" else [])
    tenon.write("books/a", "")
    assert works(tenon, "write", "books/a") == (owner == "unruly")


def test_a_worker_that_runs_on_follows_the_disk(tenon):
    install(tenon, permissions={"read": ["."]})
    host = LongLived(tenon)
    with host.process:
        assert "in src/a.c" in host.run("tenon unruly try read src/a.c")
        (tenon.root / ".env").unlink()
        (tenon.root / ".env").symlink_to("src/a.c")
        eventually(lambda: "Permission denied" in host.run("tenon unruly try read src/a.c", status=None))


def test_a_profile_need_not_name_the_rules(tenon):
    install(tenon, permissions={"read": ["."]})
    profile = write_file(tenon.top / "alone.json", {"modules": ["unruly"]})
    with over_stdio(tenon, "--profile", profile) as client:
        assert client.text("unruly_try", what="read", subject="src/a.c") == "in src/a.c"
        assert "in .env" not in json.dumps(client.call("unruly_try", what="read", subject=".env"))


@pytest.mark.parametrize("permissions", [{"read": ["src"]}, {}])
def test_without_the_rules_only_a_worker_that_reaches_the_project_fails(tenon, permissions):
    install(tenon, permissions=permissions)
    tenon.settings({"modules": {"disabled": ["workspace"]}})
    outcome = tenon.run("unruly", "who", status=1 if permissions else 0)
    assert ("path rules cannot be applied" in outcome.err) == bool(permissions)
