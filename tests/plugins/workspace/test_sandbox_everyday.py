"""What everyday commands expect of a machine."""

import io
import os
import tarfile
from pathlib import Path

import pytest
from conftest import write_file
from sandbox_driver import sh
from workspace_driver import repository


@pytest.fixture
def user(tenon):
    tenon.env = {name: value for name, value in tenon.env.items() if not name.startswith(("GIT_", "XDG_", "EMAIL"))}
    tenon.env["HOME"] = str(tenon.top / "user")
    return tenon.top / "user"


def test_git_has_the_users_name_lists_and_line_endings_and_no_more(tenon, user):
    tenon.write("a", "")
    repository(tenon.root)
    write_file(user / "ignored", "*.swp\n")
    write_file(user / ".config/git/attributes", "*.bat eol=crlf\n")
    write_file(user / "work", "[user]\nemail = ada@work.example\n")
    settings = f"""
        [user]
        name = "Ada \\"A\\" Lovelace"
        email = ada@home.example
        [core]
        autocrlf = input
        excludesFile = ~/ignored
        [http]
        extraHeader = Bearer sesame
        [includeIf "gitdir:{tenon.root}/"]
        path = work
    """
    write_file(user / ".gitconfig", settings)
    tenon.write("a.swp", "")
    asked = "git config user.name; git config user.email; git config core.autocrlf; git check-attr eol x.bat"
    assert sh(tenon, f"{asked}; git status --short").out.splitlines() == [
        'Ada "A" Lovelace',
        "ada@work.example",
        "input",
        "x.bat: eol: crlf",
    ]
    assert "sesame" not in sh(tenon, "git config --list; grep -r sesame ~", status=None).out
    write_file(user / ".gitconfig", "[user]\nname = Grace\nemail = g@example.com\n")
    fresh = "cd /tmp; git init -q r; cd r; git commit -q --allow-empty -m x; git log --format=%an"
    assert sh(tenon, f"{fresh}; git config user.name Local; git config user.name").out == "Grace\nLocal\n"


def test_an_ignore_file_that_the_agent_can_redirect_is_not_carried(tenon, user):
    write_file(user / "secret", "sesame\n")
    write_file(user / ".gitconfig", f"[core]\nexcludesFile = {tenon.root}/list\n")
    (tenon.root / "list").symlink_to(user / "secret")
    assert sh(tenon, "grep -r sesame ~", status=None).out == ""


def test_git_waits_for_no_editor(tenon, user):
    write_file(user / ".gitconfig", "[user]\nname = Ada\nemail = a@example.com\n")
    script = """cd /tmp; git init -q r; cd r
        git config core.editor 'sleep 99 #'; git config sequence.editor 'sleep 99 #'
        touch a; git add a; timeout 20 git commit -q; echo $?
        git commit -qm one; timeout 20 git commit -q --amend && timeout 20 git rebase -qi --root; echo $?"""
    assert sh(tenon, script).out == "1\n0\n"


def test_var_tmp_is_private_and_writable(tenon):
    made = sh(tenon, "ls -A /var/tmp; mktemp -p /var/tmp").out.strip()
    assert made.startswith("/var/tmp/tmp.") and not Path(made).exists()


def test_sys_tells_of_the_processors_and_of_no_device(tenon):
    online = "/sys/devices/system/cpu/online"
    assert sh(tenon, f"cat {online}").out == Path(online).read_text()
    assert sh(tenon, "ls -d /sys/class /sys/firmware /sys/fs/cgroup/cgroup.procs", status=2).out == ""
    mounts = sh(tenon, "grep ' /sys' /proc/mounts").out.splitlines()
    assert mounts and all(line.split()[3].startswith("ro,") for line in mounts)


@pytest.mark.parametrize("folder", [".", "/tmp"])
def test_an_archive_of_another_users_files_is_unpacked(tenon, folder):
    with tarfile.open(tenon.root / "a.tar", "w") as archive:
        entry = tarfile.TarInfo("d/f")
        entry.uid, entry.gid, entry.size = 1234, 1234, 2
        archive.addfile(entry, io.BytesIO(b"ok"))
    done = sh(tenon, f"tar -xf a.tar -C {folder} && cd {folder} && cat d/f && stat -c ' %u' d/f")
    assert (done.out, done.err) == (f"ok {os.geteuid()}\n", "")
