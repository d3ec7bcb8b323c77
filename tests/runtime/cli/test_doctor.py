"""`doctor` tries what it reports on."""

import json
import shutil
import subprocess

import pytest
from conftest import BUILD, write_file, write_script
from scripts import install_script

MODULES = "lib/tenon/modules"


@pytest.fixture
def installed(tenon):
    """A tree whose files may be replaced, though not written."""
    prefix = tenon.top / "installed"
    prefix.mkdir()
    parts = [BUILD / it for it in ("bin", "lib", "libexec", "share")]
    if subprocess.run(["cp", "-al", *parts, prefix], capture_output=True).returncode != 0:
        subprocess.run(["cp", "-a", "--remove-destination", *parts, prefix], check=True)
    tenon.program = prefix / "bin/tenon"
    return prefix


def findings(tenon, *mounts, prelude=":"):
    """In a mount namespace of its own."""
    command = [
        "bwrap",
        "--dev-bind",
        "/",
        "/",
        *mounts,
        "sh",
        "-c",
        f'{prelude}; exec "$0" --json doctor',
        tenon.program,
    ]
    return json.loads(subprocess.run(command, cwd=tenon.root, env=tenon.env, capture_output=True).stdout)


def with_status(status, found):
    return "\n".join(f"{it['message']}\n{it.get('hint')}" for it in found if it["status"] == status)


def test_it_names_what_it_has_tried(tenon):
    said = with_status("ok", tenon.json("doctor"))
    parts = ["confines commands", "confines workers", "the broker answers", "MiB free", "jq runs", "HTML runs"]
    assert [it for it in parts if it not in said] == []


def test_each_helper_that_cannot_run_fails_it(tenon, installed):
    helpers = {
        f"{MODULES}/fetch/markdown": "the reader of HTML does not run",
        f"{MODULES}/json-query/query": "jq does not run",
        f"{MODULES}/mcp-client/keeper": "the keeper of local servers does not run",
        f"{MODULES}/sandbox/inside/libexec/mounter": "cannot start the sandbox",
        "libexec/tenon/tenon-describe": "tenon-describe does not run",
        "libexec/tenon/tenon-worker": "a trial module failed",
    }
    for helper in helpers:
        (installed / helper).unlink()
        write_script(installed / helper, "echo 'libgone.so: cannot open shared object file' >&2; exit 127")
    (installed / MODULES / "db/libdb_parser.so").unlink()
    found = tenon.json("doctor", status=1, env={"TENON_MODULES_ENABLED": "mcp-client"})
    failures = with_status("failed", found)
    assert [it for it in helpers.values() if it not in failures] == []
    assert failures.count("libgone.so") == len(helpers)
    assert "libdb_parser.so" in with_status("warning", found)


@pytest.mark.parametrize(
    ("prelude", "status", "says"),
    [(":", "warning", "MiB free"), ("cat /dev/zero >$TENON_HOME/state/all", "failed", "is full")],
)
def test_it_tells_of_a_state_disk_without_room(tenon, prelude, status, says):
    (tenon.home / "state").mkdir(parents=True)
    found = findings(tenon, "--size", str(4 << 20), "--tmpfs", tenon.home / "state", prelude=prelude)
    assert says in with_status(status, found) and "TENON_HOME" in with_status(status, found)


def test_it_warns_of_a_system_without_certificates(tenon):
    found = tenon.json(
        "doctor", env={"SSL_CERT_FILE": str(write_file(tenon.top / "empty.pem", "")), "SSL_CERT_DIR": ""}
    )
    assert "ca-certificates" in with_status("warning", found)


def test_a_bubblewrap_that_is_too_old_gives_way_to_the_carried_one(tenon, installed):
    install_script(tenon, '@module.action("ping")\ndef ping() -> str:\n    "Answer"\n    return "pong"')
    real = shutil.which("bwrap")
    with open(real, "rb") as program:
        old = write_file(tenon.top / "old", program.read().replace(b"--size", b"--lack"))
    old.chmod(0o755)
    assert "bubblewrap is too old" in with_status("failed", findings(tenon, "--ro-bind", old, real))
    carried = shutil.copy(real, installed / "libexec/tenon")
    assert f"confines workers ({real})" in with_status("ok", findings(tenon))
    found = findings(tenon, "--ro-bind", old, real, prelude='"$0" ping >pinged')
    assert f"confines workers ({carried})" in with_status("ok", found) and with_status("failed", found) == ""
    assert (tenon.root / "pinged").read_text() == "pong\n"
