"""A state folder on a network file system: sshfs, with the real SFTP server at the end of a pipe."""

import json
import os
import subprocess

import pytest
from conftest import write_script

pytestmark = pytest.mark.skipif(not os.access("/dev/fuse", os.W_OK) or os.geteuid() != 0, reason="it mounts with FUSE")


def uses_wal(file):
    """By the versions in the header."""
    return file.read_bytes()[18:20] == b"\2\2"


def test_a_database_that_moves_there_keeps_its_data_and_gives_up_wal_and_doctor_warns(tenon):
    tenon.run("kv", "set", "colour", "blue")
    assert uses_wal(tenon.home / "state/db.sqlite")
    served = (tenon.home / "state").rename(tenon.top / "served")
    (tenon.home / "state").mkdir()
    server = write_script(tenon.top / "ssh", "exec /usr/lib/openssh/sftp-server")
    script = """sshfs -o ssh_command="$1" "server:$2" "$TENON_HOME/state"
        "$0" kv set shape round >&2; "$0" kv get colour; "$0" kv get shape; "$0" --json doctor"""
    own_namespaces = ["unshare", "--mount", "--pid", "--fork", "--mount-proc"]
    command = [*own_namespaces, "sh", "-ec", script, tenon.program, server, served]
    said = subprocess.check_output(command, cwd=tenon.root, env=tenon.env, text=True, timeout=120)
    colour, shape, findings = said.split("\n", 2)
    assert "blue" in colour and "round" in shape
    assert not uses_wal(served / "db.sqlite")
    (warning,) = [it for it in json.loads(findings) if "network file system (fuse.sshfs)" in it["message"]]
    assert warning["status"] == "warning" and "database.url" in warning["hint"]
