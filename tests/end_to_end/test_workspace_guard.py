"""The mount plan, and undoing what mounts cannot prevent."""

import os
from pathlib import Path

import pytest
from workspace_driver import driving, repository, snapshot, write

RULES = {"readOnly": ["generated/**", "*.lock", "conf/app/fixed.ini"], "hidden": [".env"]}


@pytest.fixture(params=["polled", "watched"])
def host(tenon, request):
    for name in ("generated/api.h", "a.lock", "conf/app/fixed.ini", ".env", "src/main.c"):
        tenon.write(name, name)
    with driving(tenon, RULES) as driver:
        for _ in range(5 if request.param == "watched" else 0):
            driver.command("true")
        yield driver


def test_the_plan_covers_what_exists_and_creates_nothing(tenon, host):
    before = snapshot(tenon.root)
    mounts = host.mounts()
    assert mounts[str(tenon.root)] == mounts["/tmp"] == "writable"
    assert {path: kind for path, kind in mounts.items() if not path.startswith("/")} == {
        ".env": "hidden_file",
        "a.lock": "read_only",
        "conf/app/fixed.ini": "read_only",
        "generated": "read_only",
    }
    assert snapshot(tenon.root) == before


def test_the_token_changes_only_when_a_mount_would_be_lost(tenon, host):
    def token():
        plan = host.call("mounts", sandbox="shell")
        host.call("settle", sandbox="shell", idle=True)
        return plan["token"]

    first = token()
    host.command("echo x > src/new.c; mv src source")
    assert token() == first
    os.replace(tenon.write("saved", "by the editor"), tenon.root / ".env")
    second = token()
    assert second != first
    tenon.write("source/b.lock", "the user's")
    assert token() != second
    assert host.mounts()["source/b.lock"] == "read_only"


@pytest.mark.parametrize("path", ["b.lock", "x/y/z/b.lock", "src/.env", "src/tenon.json", "src/.git/config"])
def test_a_new_protected_file_is_set_aside(tenon, host, path):
    [reversal] = host.command(f"mkdir -p $(dirname {path}); echo planted > {path}; echo fine > fine")
    assert not (tenon.root / path).exists()
    assert (tenon.root / "fine").exists()
    kept = Path(reversal["quarantine"])
    assert (kept / "config" if kept.is_dir() else kept).read_text() == "planted\n"
    assert reversal["hint"]


@pytest.mark.parametrize(
    "script",
    [
        "mv conf moved",
        "mv conf/app src/app",
        "mv conf moved; mkdir -p conf/app; echo forged > conf/app/fixed.ini",
        "mv conf moved; ln -s src conf",
        "mv conf moved; mkdir conf; mv moved conf/inner",
        "mkdir closed; mv conf closed/; chmod 0 closed",
    ],
)
def test_a_renamed_parent_is_moved_back(tenon, host, script):
    assert any("moved back" in reversal["message"] for reversal in host.command(script))
    assert (tenon.root / "conf/app/fixed.ini").read_text() == "conf/app/fixed.ini"
    assert not (tenon.root / "conf").is_symlink()
    assert not list(tenon.root.rglob(".tenon-*"))


def test_a_file_renamed_to_a_protected_name_is_not_lost(tenon, host):
    [reversal] = host.command("mv src/main.c src/main.lock")
    assert "src/main.c" in reversal["message"]
    assert os.listdir(tenon.root / "src") == ["main.c"]


def test_a_folder_that_cannot_be_listed_hides_nothing(tenon, host):
    assert len(host.command("mkdir closed; touch closed/b.lock; chmod 0 closed")) == 1
    (tenon.root / "closed").chmod(0o700)
    assert os.listdir(tenon.root / "closed") == []


def test_a_link_cannot_give_a_protected_name_to_another_file(tenon):
    with driving(tenon, RULES) as host:
        assert len(host.command("mkdir -p mine/app; touch mine/app/fixed.ini; ln -s mine conf")) == 1
    assert not (tenon.root / "conf").exists()


def test_a_protected_link_is_restored(tenon):
    tenon.write("real", "x")
    (tenon.root / "a.lock").symlink_to("real")
    with driving(tenon, RULES) as host:
        assert host.command("ln -sfn other a.lock")
    assert os.readlink(tenon.root / "a.lock") == "real"


def test_ordinary_work_is_left_alone(tenon, host):
    assert host.command("mv src source; mkdir -p a/b; mv source a/b; touch conf/app/other.ini; rm -r a") == []


def test_a_background_childs_write_is_undone_before_any_tool_sees_it(tenon, host):
    host.command("true", idle=False)
    tenon.write("late.lock", "from the background")
    assert host.error("read", path="late.lock")["code"] == "not_found"
    assert [reversal["path"] for reversal in host.call("settle", sandbox="shell", gone=True)] == ["late.lock"]


def test_what_the_user_does_between_commands_stays(tenon, host):
    host.command("true")
    tenon.write("user.lock", "mine")
    repository(tenon.root / "cloned")
    os.rename(tenon.root / "conf", tenon.root / "settings")
    before = snapshot(tenon.root)
    assert host.command("true") == []
    assert snapshot(tenon.root) == before
    assert (tenon.root / "cloned/.git").is_dir()


def test_what_the_user_does_to_protected_files_during_a_command_stays(tenon, host):
    host.mounts()
    os.replace(tenon.write("saved", "edited"), tenon.root / ".env")
    tenon.write("generated/new.h", "made")
    (tenon.root / "a.lock").unlink()
    before = snapshot(tenon.root)
    assert host.call("settle", sandbox="shell", idle=True) == []
    assert snapshot(tenon.root) == before


def test_a_tools_change_during_a_command_is_not_undone(tenon):
    tenon.module("ledger", contributions=[{"kind": "pathRule", "name": "b", "path": "books", "access": "verb_only"}])
    with driving(tenon) as host:
        host.mounts()
        host.change(write("books/a", "x"), unlock=["ledger"])
        assert host.call("settle", sandbox="shell", idle=True) == []
    assert (tenon.root / "books/a").exists()


def test_a_running_git_tool_does_not_let_the_shell_plant_a_repository(tenon, host):
    host.call("mounts", sandbox="git", unlock=["git"])
    assert [reversal["path"] for reversal in host.command("mkdir src/.git")] == ["src/.git"]


def test_more_events_than_the_kernel_queues_lose_nothing(tenon, host):
    script = "cd src; for i in 1 2 3; do seq 3000 | xargs touch; seq 3000 | xargs rm; done; touch last.lock"
    assert [reversal["path"] for reversal in host.command(script)] == ["src/last.lock"]


def test_the_end_of_the_host_settles_too(tenon):
    with driving(tenon, RULES) as host:
        host.mounts()
        tenon.write("late.lock", "x")
    assert snapshot(tenon.root) == {}
    assert not list(tenon.home.rglob("sessions/*"))


@pytest.mark.parametrize(
    "script",
    [
        "mkdir new.lock; mv src new.lock/",
        "mkdir -p new.lock/deep; mv src/main.c new.lock/deep/other.c; rmdir src",
        "mv conf old; mv src conf",
        "mv conf old; mkdir conf; mv src conf/inner",
        "mv conf old; mv src conf; mv old src",
    ],
)
def test_the_users_files_go_back_from_a_protected_place(tenon, host, script):
    before = snapshot(tenon.root)
    assert any("moved back to src" in reversal["message"] for reversal in host.command(script))
    assert snapshot(tenon.root) == before
