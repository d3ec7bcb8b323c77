"""The path rules bind a confined module's own reads and writes."""

import json
import shutil

import pytest
from conftest import write_file
from mcp_clients import over_stdio
from puppet import call, eventually
from runtime.worker.test_workers import LongLived, install
from served import serve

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
    install(tenon, permissions={"write": ["."], "read": ["src/.env", "~/weather/.env"]})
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


@pytest.mark.parametrize("permissions", [{"read": ["src"]}, {"read": ["/srv"]}, {}])
def test_without_the_rules_only_a_worker_that_names_a_path_fails(tenon, permissions):
    install(tenon, permissions=permissions)
    tenon.settings({"modules": {"disabled": ["workspace"]}})
    outcome = tenon.run("unruly", "who", status=1 if permissions else 0)
    assert ("path rules cannot be applied" in outcome.err) == bool(permissions)


class TestOutsideTheProject:
    @pytest.fixture
    def user(self, tenon):
        tenon.env["HOME"] = str(tenon.top / "user")
        for name in (".env", "work/.env", "work/app/.env", "work/app/a.c", "work/diary", "work/kept"):
            write_file(tenon.top / "user" / name, "API_KEY=hunter2hunter2\n")
        return tenon.top / "user"

    def test_the_rules_bind_it(self, tenon, user):
        tenon.settings({"workspace": {"hidden": ["~/work/diary"], "readOnly": ["~/work/kept"]}})
        install(tenon, permissions={"write": ["~/work"]})
        assert [works(tenon, "read", user / "work" / it) for it in ("diary", "kept")] == [False, True]
        assert [works(tenon, "write", user / "work" / it) for it in ("kept", "new")] == [False, True]

    @pytest.mark.parametrize(("folder", "shown"), [("~", []), ("~/work", []), ("~/.aws", [".aws/credentials"])])
    def test_secrets_are_masked_but_for_the_credentials_of_a_named_folder(self, tenon, user, folder, shown):
        write_file(user / ".aws/credentials", "aws_secret_access_key = hunter2hunter2\n")
        install(tenon, permissions={"read": [folder, "~/work"]})
        secrets = ".env", "work/.env", "work/app/.env", ".aws/credentials"
        said = {it: tenon.run("unruly", "try", "read", user / it, status=None).out for it in secrets}
        assert [it for it in secrets if "hunter2" in said[it]] == shown and "API_KEY=x" in said["work/.env"]


def test_an_undo_takes_back_what_it_wrote_for_a_run_and_nothing_else(tenon, model):
    install(tenon, permissions={"write": ["src"]})
    work = [call("shell", command=f"tenon unruly try write src/{it}") for it in ("a.c", "new")]
    end = model.plays(*work, call("unruly_fail", what="nothing", subject="src/log"), "Done.").run("--yes")[-1]
    assert [it["path"] for it in end["changed"]] == ["src/a.c", "src/log", "src/new"]
    assert works(tenon, "write", "src/mine")
    tenon.run("history", "undo")
    files = {it.name: it.read_text() for it in (tenon.root / "src").iterdir()}
    assert files == {"a.c": "in src/a.c", ".env": "in src/.env", "mine": "written"}


def run_that_writes(tenon, served, name):
    work = {"name": "unruly_fail", "input": {"what": "nothing", "subject": f"src/{name}"}}
    script = tenon.write(f"../{name}.json", [{"calls": [work]}, {"text": "Done."}])
    run = served.post("/v1/runs", {"text": "Work.", "model": f"script:{script}"}).json["runId"]
    assert b"completed" in served.get(f"/v1/runs/{run}/events").body
    return run


def test_what_it_wrote_while_it_served_someone_else_too_is_undone_only_by_force(tenon):
    install(tenon, permissions={"write": ["src"]}, concurrent=True)
    with (
        serve(tenon, "--yes", "serve", "--listen", "127.0.0.1:0") as served,
        served.open("POST", "/v1/verbs/unruly/fail", {"what": "emits"}, Accept="text/event-stream"),
    ):
        run = run_that_writes(tenon, served, "shared")
    assert "src/shared" in tenon.error("history", "undo", run)["message"]
    tenon.run("history", "undo", run, "--force")
    assert not (tenon.root / "src/shared").exists()


def test_one_worker_serves_two_runs_and_each_undo_takes_its_own_part(tenon):
    install(tenon, permissions={"write": ["src"]})
    runs = []
    with serve(tenon, "--yes", "serve", "--listen", "127.0.0.1:0") as served:
        for name in "one", "two":
            runs.append(run_that_writes(tenon, served, name))
            served.post("/v1/verbs/unruly/try", {"what": "write", "subject": f"src/after-{name}"})
        tenon.run("history", "undo", runs[0])
    assert {it.name for it in (tenon.root / "src").glob("*[oe]")} == {"after-one", "two", "after-two"}


@pytest.mark.parametrize("folder", ["project", "home/state/modules/unruly"])
def test_it_is_stopped_while_the_disk_still_has_room(tenon, folder):
    install(tenon, permissions={"write": ["."]} if folder == "project" else {})
    margin = (shutil.disk_usage(tenon.root).free >> 20) - 100
    tenon.settings({"modules": {"limits": {"unruly": {"minFreeDiskMiB": margin}}}})
    error = tenon.error("unruly", "try", "fill", tenon.top / folder / "big")
    (tenon.top / folder / "big").unlink()
    assert "fill a disk" in error["message"] and "minFreeDiskMiB" in error["hint"]
