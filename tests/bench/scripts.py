"""One tool in Python and in TypeScript, installed and confined, beside FastMCP and the TypeScript MCP SDK."""

import os
import shutil
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from mcp import line, started
from measure import TENON, Bench, Command, Figure, install_peers

ROUNDS = 5
STARTS = 3
CALLS = 1000
IDLE_MODULES = 20
FASTMCP = "fastmcp==4.2.12"
PYTHON = "/usr/bin/python3"

SOURCES = {
    "python.py": """
from tenon import Module
module = Module()

@module.action("python", read_only=True)
def greet(name: str) -> str:
    return f"Hello, {name}!"
""",
    "typescript.ts": """
import { Module, t } from "tenon";
new Module().action("typescript", { input: { name: t.string() }, readOnly: true }, ({ name }) => `Hello, ${name}!`);
""",
    "peer.py": """
from fastmcp import FastMCP
server = FastMCP("peer")

@server.tool
def greet(name: str) -> str:
    return f"Hello, {name}!"

server.run(show_banner=False)
""",
    "peer.mjs": """
import { McpServer } from "@modelcontextprotocol/server";
import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
const server = new McpServer({ name: "peer", version: "1" });
server.registerTool("greet", { inputSchema: z.object({ name: z.string() }) }, ({ name }) => ({
  content: [{ type: "text", text: `Hello, ${name}!` }],
}));
await server.connect(new StdioServerTransport());
""",
}


def install_fastmcp(peers: Path) -> Path:
    folder = peers / FASTMCP
    if not folder.exists():
        subprocess.run([PYTHON, "-m", "pip", "install", "--quiet", f"--target={folder}", FASTMCP], check=True)
    return folder


def install(bench: Bench, script: str) -> None:
    authorities = {name: value for name, value in os.environ.items() if name == "NODE_EXTRA_CA_CERTS"}
    bench.run([TENON, "bundle", "pack", script, "-o", "it.tenon"], env=authorities)
    bench.run([TENON, "bundle", "install", "it.tenon", "--allow-unsigned"], env=authorities)


def trial(bench: Bench, command: Command, tool: str) -> tuple[float, float]:
    """From spawn to the first result, and a warm call."""
    calls = [line("tools/call", {"name": tool, "arguments": {"name": "Ada"}}, 3 + n) for n in range(2 * CALLS)]
    starts = []
    for _ in range(STARTS):
        began = time.perf_counter()
        with started(bench, command) as server:
            server.list_tools()
            server.seconds_each(calls[:1], b"Hello, Ada!")
            starts.append(time.perf_counter() - began)
    with started(bench, command) as server:
        server.list_tools()
        server.seconds_each(calls[:CALLS], b"Hello, Ada!")
        return statistics.median(starts), server.seconds_each(calls[CALLS:], b"Hello, Ada!")


def idle_processes(bench: Bench) -> int:
    for number in range(IDLE_MODULES):
        (bench.folder / f"idle{number}.py").write_text(SOURCES["python.py"].replace('"python"', f'"idle{number}"'))
        install(bench, f"idle{number}.py")
    with started(bench, [TENON, "mcp", "serve"]) as server:
        assert b"idle19" in server.list_tools()
        return 1 + sum(len(it.read_text().split()) for it in Path(f"/proc/{server.pid}/task").glob("*/children"))


def run(bench: Bench) -> Iterator[Figure]:
    peers = install_peers("mcp")
    # conda-forge's build has no snapshot, so it takes three times as long to start as Node's own.
    node, project = Path(shutil.which("node") or peers / "node/bin/node"), bench.folder / "project"
    project.mkdir()
    bench.env.update(PATH=f"{node.parent}:/usr/bin:/bin", PYTHONPATH=str(install_fastmcp(peers)))
    bench.env.pop("NODE_EXTRA_CA_CERTS", None)  # To read it would slow only the others.
    (bench.folder / "node_modules").symlink_to(peers / "mcp/node_modules")
    for name, code in SOURCES.items():
        (bench.folder / name).write_text(code)
    languages: list[tuple[str, str, Command, str, Command, float]] = [
        ("Python", "python.py", [PYTHON, "-c", ""], "FastMCP", [PYTHON, bench.folder / "peer.py"], 1 / 10),
        ("TypeScript", "typescript.ts", [node, "-e", ""], "the MCP SDK", [node, bench.folder / "peer.mjs"], 1 / 3),
    ]
    for language, script, bare, peer, peer_command, start_target in languages:
        install(bench, script)
        tool = language.lower()
        ours, own, shell = bench.medians([TENON, tool, "Ada"], bare, [TENON, "sh", "-c", "true"], runs=50, cwd=project)
        yield Figure(f"A cold, confined call in {language}", ours, "its start plus `sh -c true`", own + shell, 1.5)
        rounds = [
            (*trial(bench, [TENON, "mcp", "serve"], tool), *trial(bench, peer_command, "greet")) for _ in range(ROUNDS)
        ]
        start, warm, peer_start, peer_warm = map(statistics.median, zip(*rounds, strict=True))
        yield Figure(f"From spawn to the first result over MCP, {language}", start, peer, peer_start, start_target)
        yield Figure(f"A warm call over MCP, {language}", warm, peer, peer_warm, 1 / 2)
    yield Figure("Processes, with twenty idle script modules", idle_processes(bench), "the host alone", 1, 1, "count")
