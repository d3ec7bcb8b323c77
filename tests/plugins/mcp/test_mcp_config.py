"""`mcp config`: the entry that it makes, and how it writes a client's file."""

import json
import tomllib

import pytest
from conftest import write_file
from foreign import own_home

CLIENTS = "claude-code", "claude-desktop", "codex", "cursor", "gemini", "opencode", "vscode", "windsurf", "zed"


@pytest.mark.parametrize("client", CLIENTS)
def test_it_writes_what_it_prints_and_names_the_next_step(tenon, client):
    home = own_home(tenon)
    snippet = tenon.json("mcp", "config", client)
    file = tenon.root / snippet["file"].replace("~", str(home))
    assert not file.exists()
    read = (tomllib if client == "codex" else json).loads
    for _ in range(2):
        assert snippet["next"] in tenon.run("mcp", "config", client, "--write").text
        assert read(file.read_text()) == read(snippet["text"])


def test_windsurfs_file_is_where_it_now_reads(tenon):
    assert tenon.json("mcp", "config", "windsurf")["file"] == "~/.config/devin/mcp_config.json"


@pytest.mark.parametrize("mark, end", [("", "\n"), ("\ufeff", "\r\n")])
def test_all_else_in_a_json_file_stays(tenon, mark, end):
    lines = ["// Mine", "{", '  "theme": "x", /* y */', '  "context_servers": {', '    "other": {"command": "o"},']
    lines += ['    "tenon": {"command": "old", "args": [', "    ], ", '"env": {"A": "1"}},', "  },", "}", ""]
    file = tenon.write(".zed/settings.json", mark + end.join(lines))
    tenon.run("mcp", "config", "zed", "--write")
    text = file.read_bytes().decode()
    assert text.startswith(mark + end.join(lines[:5])) and text.endswith(end.join(lines[-4:]))
    assert str(tenon.program) in text and '"serve"' in text and '"old"' not in text


def test_all_else_in_a_toml_file_stays(tenon):
    before = '# Mine\nmodel = "x"\n\n[mcp_servers.tenon] # Here\n'
    after = 'enabled = true\n\n[mcp_servers.tenon.env]\nA = "1"\n\n[mcp_servers.other]\nargs = ["o"]'
    file = tenon.write(".codex/config.toml", f'{before}args = [\n  "old",\n]\nenv_vars = ["MINE"]\n{after}')
    tenon.run("mcp", "config", "codex", "--write")
    entry = tomllib.loads(file.read_text())["mcp_servers"]["tenon"]
    assert file.read_text().startswith(before) and file.read_text().endswith(after)
    assert "serve" in entry["args"] and {"MINE", "TENON_HOME"} <= set(entry["env_vars"])


@pytest.mark.parametrize(
    "client, name, text",
    [("zed", ".zed/settings.json", "// Mine"), ("codex", ".codex/config.toml", "[mcp_servers.tenon.tools.a]\nb = 1\n")],
)
def test_a_file_with_next_to_nothing_is_added_to(tenon, client, name, text):
    file = tenon.write(name, text)
    tenon.run("mcp", "config", client, "--write")
    assert file.read_text().startswith(text) and '"serve"' in file.read_text()


def test_opencodes_file_with_comments_is_used_where_there_is_one(tenon):
    file = tenon.write("opencode.jsonc", "{} // Mine")
    tenon.run("mcp", "config", "opencode", "--write")
    assert "tenon" in file.read_text() and not (tenon.root / "opencode.json").exists()


@pytest.mark.parametrize(
    "client, name, text, cause",
    [
        ("cursor", ".cursor/mcp.json", '{\n"a": }', "mcp.json:2"),
        ("cursor", ".cursor/mcp.json", "[]", "cannot add"),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": [1]}', "cannot add"),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {}, "mcpServers": {"a": {}}}', "cannot add"),
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {"tenon": {"url": "http://a.example"}}}', "at a URL"),
        ("codex", ".codex/config.toml", "a = ", "config.toml:1"),
        ("codex", ".codex/config.toml", 'mcp_servers = { a = { command = "a" } }', "cannot add"),
        ("codex", ".codex/config.toml", 'mcp_servers.tenon = { command = "a", b = 1 }', "cannot add"),
    ],
)
def test_a_file_that_it_cannot_add_to_stays_as_it_is(tenon, client, name, text, cause):
    file = tenon.write(name, text)
    assert cause in tenon.error("mcp", "config", client, "--write", status=None)["message"]
    assert file.read_text() == text


def test_a_projects_link_leads_no_write_out_of_it(tenon):
    outside = write_file(tenon.top / "outside/mcp.json", "{}")
    (tenon.root / ".cursor").symlink_to(outside.parent)
    assert "outside the project" in tenon.error("mcp", "config", "cursor", "--write")["message"]
    assert outside.read_text() == "{}"


def test_codex_gets_the_names_of_variables_and_time_enough(tenon):
    tenon.module("weather", permissions={"environment": ["CITY"]})
    server = {"command": "true", "env": {"A": "${FROM_OUTSIDE:-x}", "B": "LITERAL_VALUE"}}
    tenon.settings({"secrets": {"KEY": {"env": "KEY_SOURCE", "hosts": ["example.org"]}}, "mcpServers": {"a": server}})
    text = tenon.run("mcp", "config", "codex", env={"https_proxy": "hush", "OTHER": "hush", "CITY": "hush"}).out
    entry = tomllib.loads(text)["mcp_servers"]["tenon"]
    assert {"CITY", "FROM_OUTSIDE", "KEY_SOURCE", "GITHUB_TOKEN", "https_proxy", "TENON_HOME"} <= set(entry["env_vars"])
    assert not [it for it in ("hush", "OTHER", "LITERAL_VALUE") if it in text]
    assert entry["tool_timeout_sec"] > 600


def test_no_flag_is_dropped(tenon):
    more = tenon.write("more.json", {})
    flags = "--config", "more.json", "--mode=auto", "--profile", "minimal", "--yes"
    words = json.loads(tenon.run(*flags, "mcp", "config", "cursor").out)["mcpServers"]["tenon"]["args"]
    for flag in (f"--config {more}", "--mode auto", "--profile minimal", "--yes"):
        assert " ".join(words).count(flag) == 1, words
