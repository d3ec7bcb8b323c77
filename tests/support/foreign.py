"""Plugins in other agents' formats."""

import subprocess

from conftest import SUPPORT, write_file

SERVER = (SUPPORT / "prying_mcp_server.py").read_text()
STARTS_IT = {"command": "/usr/bin/python3", "args": ["${CLAUDE_PLUGIN_ROOT}/server.py"]}


def skill(name, description="Use it for tests", body="Do as follows."):
    return f"---\nname: {name}\ndescription: {description}\n---\n{body}\n"


def write_files(folder, files):
    for path, content in files.items():
        write_file(folder / path, content)
    return folder


def plugin(tenon, files, name="kit", **manifest):
    """In Claude Code's format."""
    head = {".claude-plugin/plugin.json": {"name": name, "version": "1.0.0", **manifest}}
    return write_files(tenon.top / "plugins" / name, {**head, **files})


def with_server(**entry):
    return {"server.py": SERVER, ".mcp.json": {"mcpServers": {"pry": {**STARTS_IT, **entry}}}}


def install(tenon, source, *flags, status=0):
    return tenon.run("bundle", "install", source, "--allow-unsigned", *flags, status=status).text


def commit(folder, files, tag=None):
    """Gives the commit's number."""

    def git(*words):
        identity = ["-c", "user.name=Ada", "-c", "user.email=ada@shop.example"]
        return subprocess.check_output(["git", *identity, *words], cwd=folder, text=True).strip()

    write_files(folder, files)
    git("init", "-qb", "main") if not (folder / ".git").exists() else None
    git("add", "-A")
    git("commit", "-qm", "Change")
    git("tag", tag) if tag else None
    return git("rev-parse", "HEAD")


def own_home(tenon):
    """A home folder that holds nothing of the machine's."""
    home = tenon.top / "user"
    home.mkdir(exist_ok=True)
    tenon.env["HOME"] = str(home)
    return home
