"""Tenon's MCP server, under the official conformance suite and the official SDKs' clients."""

import json
import shutil
from pathlib import Path

import pytest
from mcp_conformance import faults_in, required
from peers import Peers
from served import serve, signing_in


@pytest.fixture(scope="module")
def peers():
    return Peers("mcp")


@pytest.mark.parametrize("revision, count", [("2025-11-25", 30), ("2026-07-28", 37)])
def test_it_passes_every_required_scenario(tenon, peers, revision, count):
    tenon.fixture("mcp_fixture")
    tenon.fixture("shifting")
    tenon.env["TENON_MODULES_WORKERS"] = "shifting"
    results = tenon.top / "results"
    with serve(tenon, "mcp", "serve", "--http", "127.0.0.1:0", key=None) as served, signing_in(served) as url:
        words = "server", "--url", url + "/mcp", "--requirements", revision, "-o", results
        done = peers.run("conformance", *words, cwd=tenon.top)
    assert done.returncode == 0, done.stdout + done.stderr
    scenarios = required(peers, revision, "server")
    assert len(scenarios) == count
    for scenario in scenarios:
        [folder] = results.glob(f"server-{scenario}-2???-*")
        assert faults_in(folder) == [], scenario


@pytest.mark.parametrize("sdk, revision", [("sdk", "2025-11-25"), ("client", "2025-11-25"), ("client", "2026-07-28")])
def test_an_official_client_drives_it_over_stdio(tenon, peers, sdk, revision):
    tenon.fixture("mcp_fixture")
    tenon.write("a.txt", "alpha")
    (tenon.top / "node_modules").symlink_to(peers.packages)
    script = shutil.copy(Path(__file__).with_name("sdk_client.mjs"), tenon.top)
    own = [f"{name}={value}" for name, value in tenon.env.items() if name.startswith("TENON_")]
    done = peers.run("env", *own, "node", script, sdk, revision, tenon.program, "mcp", "serve", cwd=tenon.root)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    assert {"read_file", "fixture_caller"} < set(seen["tools"])
    assert seen["read"]["structuredContent"]["content"] == "alpha"
    assert seen["approved"]["structuredContent"]["stdout"] == "approved\n"
    assert seen["sampled"]["content"][0]["text"] == "LLM response: Paris"
    assert seen["progress"] == [0, 50, 100]
    assert "## Project" in seen["instructions"]
    assert seen["resource"]["contents"][0]["text"].startswith(seen["instructions"])
    assert seen["prompt"]["messages"][0]["role"] == "user"
