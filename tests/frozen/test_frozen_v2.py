"""What is stored in the formats that came after 1.0.0 works in this build. See tests/frozen."""

import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import SOURCE, write_file
from frozen.test_frozen import fnv1a
from workspace_driver import driving, snapshot

FROZEN = SOURCE / "tests/frozen/v2"


def play(script, folder):
    folder.mkdir(exist_ok=True)
    subprocess.run(["bash", "-e", script], cwd=folder, umask=0o022, check=True)


@pytest.fixture
def thaw(tenon):
    def fill_in(source, target):
        write_file(Path(target), Path(source).read_bytes().replace(b"@TOP@", bytes(tenon.top)))

    tenon.env["PATH"] = f"/usr/bin:{tenon.env['PATH']}"
    for name in ("home", "source"):
        shutil.copytree(FROZEN / name, tenon.top / name, symlinks=True, copy_function=fill_in, dirs_exist_ok=True)
    return fill_in


def has_both(tenon):
    return (
        tenon.run("hello", "Ada").out == "Hello, Ada!\n" and "a decision" in tenon.run("skill", "show", "minutes").out
    )


def test_an_installed_script_and_plugin_work_and_roll_back(tenon, thaw):
    tenon.run("bundle", "verify")
    assert has_both(tenon)
    tenon.run("--yes", "bundle", "rollback")
    assert [it["name"] for it in tenon.json("bundle", "list")] == ["greeter"]


def test_the_lock_file_installs_from_a_source_and_a_commit(tenon, thaw):
    shutil.rmtree(tenon.home / "data")
    play(FROZEN / "plugin.bash", tenon.top / "kit")
    thaw(FROZEN / "tenon.lock", tenon.root / "tenon.lock")
    tenon.run("--yes", "bundle", "sync", "--allow-unsigned")
    assert has_both(tenon)
    assert "greeter" in tenon.run("bundle", "search", "greet").out


def test_secrets_hosts_and_grants_are_still_known(tenon, thaw):
    modules = tenon.home / "state/modules"
    thaw(FROZEN / "granted/hosts.json", modules / f"tenon-broker/projects/{fnv1a(str(tenon.root))}.json")
    server = hashlib.sha256(f"notes\n{tenon.home}/tenon.json\ncat[]".encode()).hexdigest()[:32]
    thaw(FROZEN / "granted/server.json", modules / f"mcp-client/servers/notes-{server}/grants.json")
    assert [(it["name"], it["hosts"]) for it in tenon.json("secret", "list")] == [("SHOP_KEY", ["shop.example"])]
    assert [it["host"] for it in tenon.json("web", "hosts")] == ["docs.example"]
    assert "notes.example" in tenon.run("mcp", "allow", "notes").out


def test_the_undo_data_of_the_second_format_restores_the_files(tenon):
    def sources():
        return {name: it for name, it in snapshot(tenon.root).items() if not name.startswith("out")}

    play(FROZEN / "../v1/undo/before.bash", tenon.root)
    before = sources()
    play(FROZEN / "../v1/undo/work.bash", tenon.root)
    after = sources()
    with driving(tenon) as host:
        host.call("open", keep="run")
    (folder,) = tenon.home.rglob("undo/*")
    shutil.copytree(FROZEN / "undo", folder, dirs_exist_ok=True)
    with driving(tenon) as host:
        assert "-not committed\n+run\n" in host.call("patch", id="run")["text"]
        host.call("undo", id="run", partial=True)
        assert sources() == before
        host.call("undo", id="run", redo=True)
        assert sources() == after
