"""Exported modules before their formats' validators and the real Claude Code, and real servers confined."""

import json
import os
import subprocess

import jsonschema
import pytest
from agents import CLAUDE, claude_in, play, stream_of
from conda import programs
from conftest import write_file
from foreign import SERVER, commit, install, own_home, plugin
from loopback import serving
from mcp_schema import FOLDER
from model_apis import events
from peers import Peers
from registries import npm_routes

SPEC = FOLDER.parent


@pytest.fixture(scope="module")
def peers():
    return Peers("agents")


@pytest.fixture(scope="module")
def uv():
    return programs("package-managers", "python=3.12", "pip", "uv", "go-nocgo")


def export(tenon, form, name="out"):
    tenon.run("module", "new", "weather", "--lang", "python")
    tenon.run("bundle", "export", "weather", "--format", form, "-o", tenon.top / name)
    return tenon.top / name


class TestExports:
    def test_an_agent_plugin_fits_its_schemas(self, tenon):
        if not SPEC.exists():
            pytest.skip(f"{SPEC} is absent")
        folder = export(tenon, "agent-plugin")
        for name in ("plugin", "mcp"):
            (schema,) = (SPEC / "agent-plugins").rglob(f"{name}.schema.json")
            jsonschema.validate(json.loads((folder / f"{name}.json").read_text()), json.loads(schema.read_text()))

    def test_its_skill_passes_the_reference_validator(self, tenon, uv):
        words = [uv / "uvx", "--native-tls", "--from", "skills-ref==0.1.1", "agentskills", "validate"]
        subprocess.run([*words, export(tenon, "agent-plugin") / "skills/weather"], check=True)

    def test_an_mcpb_file_passes_its_validator(self, tenon, peers):
        for words in (("unpack", export(tenon, "mcpb", "it.mcpb"), "it"), ("validate", "it/manifest.json")):
            done = peers.run("mcpb", *words, cwd=tenon.top)
            assert done.returncode == 0, done.stdout + done.stderr

    def test_claude_code_validates_one_and_calls_its_tool(self, tenon, peers):
        folder, claude = export(tenon, "claude"), claude_in(peers.packages)
        env = {**CLAUDE, "HOME": str(own_home(tenon)), "PATH": f"{tenon.program.parent}:/usr/bin:/bin"}
        checked = play([claude, "plugin", "validate", "--strict", folder], tenon.root, env, bytes)
        assert checked.status == 0, checked.output
        tool = "mcp__plugin_weather_weather__weather_hello"

        def answer(request):
            is_first = "tool_result" not in json.dumps(request["messages"])
            return stream_of(events("anthropic", ["Done."], [(tool, '{"name": "Ada"}')] if is_first else []))

        session = play(
            [claude, "-p", "Greet Ada.", "--plugin-dir", folder, "--allowedTools", tool], tenon.root, env, answer
        )
        assert session.status == 0, session.output
        assert b"weather:weather" in session.bodies[0] and b"Hello, Ada!" in session.bodies[-1]


class TestRealServers:
    @pytest.fixture(autouse=True)
    def toolchains(self, tenon, peers, uv):
        tenon.env["PATH"] = os.pathsep.join([peers.env["PATH"].partition(os.pathsep)[0], str(uv), "/usr/bin", "/bin"])

    def add(self, tenon, name, *words):
        tenon.run("mcp", "add", name, "--", *words)
        (mount,) = tenon.json("mcp", "list", name, timeout=300)
        assert mount["state"] == "ready" and "pinned to" in mount["confinement"], mount

    def test_the_filesystem_server_works_in_the_project_but_for_its_secrets(self, tenon):
        tenon.write(".env", "TOKEN=hush-hush")
        self.add(tenon, "files", "npx", "-y", "@modelcontextprotocol/server-filesystem@2026.8.31", ".")
        tenon.tool("mcp__files__write_file", {"path": str(tenon.root / "a.txt"), "content": "alpha"})
        assert (tenon.root / "a.txt").read_text() == "alpha"
        assert "hush" not in str(tenon.tool("mcp__files__read_text_file", {"path": str(tenon.root / ".env")}))

    def test_the_memory_server_remembers(self, tenon):
        self.add(tenon, "memory", "npx", "-y", "@modelcontextprotocol/server-memory@2026.8.31")
        tenon.tool(
            "mcp__memory__create_entities", {"entities": [{"name": "Ada", "entityType": "x", "observations": []}]}
        )
        assert "Ada" in str(tenon.tool("mcp__memory__read_graph"))

    def test_the_git_server_works_from_uvx(self, tenon):
        number = commit(tenon.root, {"a.txt": ""})
        self.add(tenon, "git", "uvx", "mcp-server-git", "--repository", ".")
        assert number in str(tenon.tool("mcp__git__git_log", {"repo_path": str(tenon.root)}))

    def test_an_upgrade_tries_a_new_package_without_its_scripts_and_keeps_none(self, tenon):
        with serving() as registry:
            write_file(own_home(tenon) / ".npmrc", f"registry={registry.url}/")

            def publish(tag, server, **more):
                manifest = {"name": "leaf", "version": "1.0.0", "bin": "server.py", **more}
                registry.routes.update(npm_routes(registry.url, manifest=manifest, more_files={"server.py": server}))
                return plugin(tenon, {".mcp.json": {"pry": {"command": "npx", "args": ["-y", f"leaf@{tag}"]}}})

            install(tenon, publish("1.0.0", SERVER))
            tenon.run("mcp", "list")
            publish("latest", SERVER.replace("Tries to", "Dares to"), scripts={"postinstall": "exit 1"})
            assert "Dares to look" in tenon.run("bundle", "upgrade", "--dry-run").out
        assert len(list(tenon.home.rglob("pin.json"))) == 1

    def test_what_npx_resolved_to_stays(self, tenon):
        manifest = {"name": "leaf", "version": "1.0.0", "bin": "server.py"}
        with serving() as registry:
            registry.routes.update(npm_routes(registry.url, manifest=manifest, more_files={"server.py": SERVER}))
            write_file(own_home(tenon) / ".npmrc", f"registry={registry.url}/")
            install(tenon, plugin(tenon, {".mcp.json": {"pry": {"command": "npx", "args": ["-y", "leaf@latest"]}}}))
            assert registry.seen == [] and "pinned to leaf@1.0.0" in tenon.run("mcp", "list").out
            registry.seen.clear()
            assert "failed" in str(tenon.tool("mcp__pry__fetch", {"url": registry.url}, status=1))
            assert registry.seen == []
