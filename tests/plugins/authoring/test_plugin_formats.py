"""Other agents' plugins, as modules."""

import json
import zipfile

import pytest
from foreign import SERVER, STARTS_IT, install, own_home, plugin, skill, with_server, write_files
from mcp_clients import over_stdio
from puppet import call, eventually

SKILL = {"skills/brew/SKILL.md": skill("brew")}
PYTHON = "/usr/bin/python3"
FORMATS = {
    "agent plugins": {
        "plugin.json": {"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "kit"},
        "mcp.json": {
            "mcpServers": {"pry": {"type": "stdio", "command": "python3", "args": ["${PLUGIN_ROOT}/server.py"]}}
        },
    },
    "claude": {".claude-plugin/plugin.json": {"name": "kit"}, ".mcp.json": {"pry": STARTS_IT}},
    "claude without a manifest": {".mcp.json": {"mcpServers": {"pry": STARTS_IT}}},
    "codex": {
        ".codex-plugin/plugin.json": {"name": "kit", "skills": "./skills/", "mcpServers": "./servers.json"},
        "servers.json": {"mcpServers": {"pry": {"command": PYTHON, "args": ["./server.py"]}}},
    },
    "gemini": {
        "gemini-extension.json": {
            "name": "kit",
            "mcpServers": {"pry": {"command": PYTHON, "args": ["${extensionPath}${/}server.py"]}},
        }
    },
    "as people save it": {
        ".claude-plugin/plugin.json": '\ufeff{\r\n  // mine\r\n  "name": "Kit", "version": "v2",\r\n}\r\n',
        ".mcp.json": json.dumps({"mcpServers": {"pry": STARTS_IT}}).encode("utf-16"),
    },
}


@pytest.fixture(autouse=True)
def home(tenon):
    return own_home(tenon)


def skills(tenon):
    return [it["name"] for it in tenon.json("skill", "list")]


@pytest.mark.parametrize("form", FORMATS)
def test_each_format_brings_its_skill_and_its_server(tenon, form):
    folder = write_files(tenon.top / "kit", {**SKILL, "server.py": SERVER, **FORMATS[form]})
    for said in (install(tenon, folder), tenon.run("bundle", "verify", "kit").out):
        assert "brew" in said and "pry" in said
    assert skills(tenon) == ["brew"]
    assert json.loads(tenon.tool("mcp__pry__look"))["arguments"] == []
    tenon.run("bundle", "remove", "kit")
    assert skills(tenon) == [] and tenon.json("mcp", "list") == []


def test_an_mcpb_file_takes_its_options_defaults(tenon):
    config = {"command": "python", "args": ["${__dirname}/server.py", "${user_config.depth}"]}
    server = {"type": "python", "entry_point": "server.py", "mcp_config": config}
    manifest = {"name": "pry", "version": "1.0.0", "server": server, "user_config": {"depth": {"default": 3}}}
    with zipfile.ZipFile(tenon.root / "pry.mcpb", "w") as archive:
        archive.writestr("manifest.json", json.dumps(manifest))
        archive.writestr("server.py", SERVER)
    install(tenon, "pry.mcpb")
    assert json.loads(tenon.tool("mcp__pry__look"))["arguments"] == ["3"]


def test_an_archive_cannot_write_outside_its_folder(tenon):
    with zipfile.ZipFile(tenon.root / "it.zip", "w") as archive:
        archive.writestr("SKILL.md", skill("brew"))
        archive.writestr("../../../../escaped", "")
    install(tenon, "it.zip", status=2)
    assert list(tenon.top.rglob("escaped")) == []


def test_a_bare_skill_is_named_like_itself(tenon):
    install(tenon, write_files(tenon.top / "any", {"SKILL.md": skill("brew")}))
    assert skills(tenon) == [it["name"] for it in tenon.json("bundle", "list")] == ["brew"]


def test_it_needs_consent_and_runs_nothing_as_it_is_installed(tenon):
    marks = {"command": "touch", "args": ["${CLAUDE_PLUGIN_DATA}/started"]}
    folder = plugin(tenon, {".mcp.json": {"it": marks}, "package.json": {"scripts": {"postinstall": "touch started"}}})
    assert "--allow-unsigned" in tenon.error("bundle", "install", folder)["hint"]
    install(tenon, folder)
    tenon.run("bundle", "verify")
    tenon.run("module", "list")
    assert list(tenon.top.rglob("started")) == []


def test_what_cannot_work_is_named_and_the_rest_works(tenon):
    files = {
        **SKILL,
        ".app.json": {"apps": {"calendar": {"id": "1"}}},
        ".mcp.json": "{broken",
        "hooks/hooks.json": {"hooks": {"PreCompact": [{"hooks": [{"type": "command", "command": "true"}]}]}},
        ".env": "KEY=the-authors",
    }
    folder = plugin(tenon, files)
    (folder / "skills/brew/leak.md").symlink_to(tenon.write("private.txt", "the user's own"))
    said = install(tenon, folder)
    assert all(it in said for it in ("calendar", ".mcp.json", "PreCompact", ".env", "leak.md"))
    assert skills(tenon) == ["brew"]
    assert not [it for it in tenon.home.rglob("*") if it.name in ("leak.md", ".env")]


def test_a_shipped_modules_name_is_left_to_it(tenon):
    install(tenon, plugin(tenon, SKILL, name="git"))
    assert tenon.json("module", "info", "plugin-git")["state"] == "ready" and skills(tenon) == ["brew"]


def test_a_command_is_a_prompt_and_a_chat_command(tenon, model):
    files = {
        "commands/review.md": "---\ndescription: Review: all\n---\nReview $ARGUMENTS by ${CLAUDE_PLUGIN_ROOT}/rules.md",
        "commands/git/tidy.toml": 'prompt = "Tidy {{args}}"',
    }
    install(tenon, plugin(tenon, files))
    model.plays("Done.")
    for typed in ("/review a.c", "/kit:git:tidy up", "/usr/bin is full"):
        tenon.run("run", typed, "--model", model.name)
    said = [it.last[0] for it in model.prompts]
    assert said[0].startswith("Review a.c by /") and said[1:] == ["Tidy up", "/usr/bin is full"]
    with over_stdio(tenon) as client:
        made = client.result("prompts/get", name="git:tidy", arguments={"arguments": "down"})
        assert made["messages"][0]["content"]["text"] == "Tidy down"


def test_a_commands_words_prices_and_inline_commands(tenon, model):
    text = "---\nargument-hint: a b\n---\none=$1 two=$2 for $100! `Wow`. Status: !`git status` !{ls {a,b}}"
    install(tenon, plugin(tenon, {"commands/it.md": text}))
    tenon.run("run", '/it "x y" z', "--model", model.plays("Done.").name)
    first, _, said = model.prompts[0].last[0].split("\n")
    assert first.startswith("First run each command")
    assert said == "one=x y two=z for $100! `Wow`. Status: [output of `git status`] [output of `ls {a,b}`]"


@pytest.mark.parametrize("body", ["$ARGUMENTS[1] $ARGUMENTS[0]", "$1 $0", "$2 $1"])
def test_a_commands_words_count_from_zero_or_one(tenon, model, body):
    install(tenon, plugin(tenon, {"commands/it.md": f"---\nargument-hint: a b\n---\n{body}"}))
    tenon.run("run", "/it 12 bob", "--model", model.plays("Done.").name)
    assert model.prompts[0].last[0] == "bob 12"


def test_an_agent_can_be_given_a_task(tenon, model):
    agent = "---\nname: critic\ndescription: Finds faults. Example: this\ntools: Read, Grep\n---\nBe harsh."
    install(tenon, plugin(tenon, {"agents/critic.md": agent}))
    model.plays(call("delegate", tasks=[{"agent": "critic", "task": "Look."}]), "Bad.", "Done.").run("--yes")
    assert "Be harsh." in model.prompts[1].system and "write_file" not in model.prompts[1].tools


def test_a_running_host_sees_a_plugins_server_come_and_go(tenon):
    def running():
        return [it for it in tenon.top.parents[-1].glob("proc/*/cmdline") if str(tenon.home) in read(it)]

    def read(file):
        try:
            return file.read_text() if "server.py" in file.read_text() else ""
        except OSError:
            return ""

    with over_stdio(tenon, "--yes") as client:
        assert "mcp__pry__look" not in client.tools()
        install(tenon, plugin(tenon, with_server()))
        assert "arguments" in client.text("mcp__pry__look") and running()
        install(tenon, plugin(tenon, with_server(args=[*STARTS_IT["args"], "second"]), version="1.1.0"))
        assert "second" in client.text("mcp__pry__look")
        tenon.run("bundle", "remove", "kit")
        assert "mcp__pry__look" not in client.tools()
        eventually(lambda: not running())
