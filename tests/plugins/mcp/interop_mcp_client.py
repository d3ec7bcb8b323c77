"""Tenon's MCP client, under the official conformance suite and with the reference servers."""

import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from conftest import SUPPORT
from mcp_conformance import faults_in, required
from peers import Peers

HERE = Path(__file__).parent
# The suite's servers, and server-everything, bind every interface. In here there is only loopback.
OWN_NETWORK = [
    "bwrap",
    "--dev-bind",
    "/",
    "/",
    "--unshare-net",
    "--unshare-pid",
    "--proc",
    "/proc",
    "--die-with-parent",
]


@pytest.fixture(scope="module")
def peers():
    return Peers("mcp")


def mount(tenon, peers, command, *args, **settings):
    tenon.settings({"mcpServers": {"it": {"command": command, "args": args, "env": peers.env}}, **settings})


@pytest.mark.parametrize("revision, count", [("2025-11-25", 18), ("2026-07-28", 32)])
def test_it_passes_every_required_scenario(tenon, peers, revision, count):
    # The suite splits its command at spaces, and hands it to a shell.
    driver = shlex.join([sys.executable, str(SUPPORT / "mcp_conformance_client.py")])
    tenon.write("client", f'#!/bin/sh\nTENON_PROGRAM={shlex.quote(str(tenon.program))} exec {driver} "$@"\n').chmod(
        0o755
    )
    scenarios = required(peers, revision, "client")
    assert len(scenarios) == count
    for scenario in scenarios:
        results = tenon.top / "results" / scenario
        words = "client", "--command", "./client", "--scenario", scenario, "--spec-version", revision, "-o", results
        done = peers.run(*OWN_NETWORK, "conformance", *words, cwd=tenon.root)
        assert (done.returncode, faults_in(results)) == (0, []), done.stdout + done.stderr


def test_it_mounts_the_filesystem_server(tenon, peers):
    file = tenon.write("served/a.txt", "alpha\n")
    mount(tenon, peers, "mcp-server-filesystem", str(file.parent), permissions={"mcp": {"allow": ["it/read_*"]}})
    assert tenon.tool("mcp__it__read_text_file", {"path": str(file)}) == {"content": "alpha\n"}
    assert tenon.run("sh", "-c", f"tenon mcp it read_text_file --path '{file}' --head 1").out == "alpha\n"
    assert "needs approval" in tenon.run("sh", "-c", "tenon mcp it list_allowed_directories", status=1).err
    assert "denied" in tenon.run("mcp", "it", "read_text_file", "--path", tenon.write("b.txt", "b"), status=1).out


def test_it_mounts_the_everything_server_by_the_handshake(tenon, peers):
    mount(
        tenon, peers, "mcp-server-everything", "stdio", model=f"script:{tenon.write('turns.json', [{'text': 'Rome'}])}"
    )
    assert tenon.json("mcp", "list")[0]["revision"] == "2025-11-25"
    assert "5" in tenon.run("mcp", "it", "get-sum", "--a", 2, "--b", 3).out
    assert "image/png" in [it.get("mimeType") for it in tenon.tool("mcp__it__get-tiny-image")["content"]]
    assert "Rome" in tenon.run("--yes", "mcp", "it", "trigger-sampling-request", "--prompt", "Capital?").out


def test_it_mounts_the_everything_server_over_http(tenon, peers):
    model = f"script:{tenon.write('turns.json', [{'text': 'Rome'}])}"
    tenon.settings({"mcpServers": {"it": {"url": "http://127.0.0.1:3001/mcp"}}, "model": model})
    script = """PORT=3001 mcp-server-everything streamableHttp >&2 &
        until (: </dev/tcp/127.0.0.1/3001) 2>/dev/null; do sleep 0.1; done
        "$0" mcp it echo --message hello && "$0" --yes mcp it trigger-sampling-request --prompt Capital"""
    done = peers.run(
        *OWN_NETWORK, "env", f"TENON_HOME={tenon.home}", "bash", "-c", script, tenon.program, cwd=tenon.root
    )
    assert "Echo: hello" in done.stdout and "Rome" in done.stdout, done.stderr


def test_it_mounts_a_server_of_the_newest_sdk_without_a_handshake(tenon, peers):
    (tenon.top / "node_modules").symlink_to(peers.packages)
    mount(tenon, peers, "node", str(shutil.copy(HERE / "sdk_server.mjs", tenon.top)))
    assert tenon.json("mcp", "list")[0]["revision"] == "2026-07-28"
    assert json.loads(tenon.run("--json", "mcp", "it", "double", "--n", 21).out) == {"doubled": 42}
