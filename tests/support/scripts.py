"""Modules whose code is a script."""

import json
import textwrap

from conftest import write_file

HEAD = "from tenon import *\nmodule = Module()\n"


def source_of(tenon, code, name="notes", script="module.py", files=None, **manifest):
    folder = tenon.top / "sources" / name
    write_file(folder / "module.json", {"name": name, "version": "1.0.0", "script": script, **manifest})
    write_file(folder / script, (HEAD if script.endswith(".py") else "") + textwrap.dedent(code))
    for path, content in (files or {}).items():
        write_file(folder / path, content)
    return folder


def install_from(tenon, folder, status=0):
    """Packs and installs it, so that it runs confined."""
    file = tenon.top / f"{folder.name}.tenon"
    tenon.run("bundle", "pack", folder, "-o", file, timeout=600)
    return tenon.json("--yes", "bundle", "install", file, "--allow-unsigned", status=status)


def install_script(tenon, code, **more):
    folder = source_of(tenon, code, **more)
    install_from(tenon, folder)
    return folder


def descriptor(folder, kind, name):
    manifest = json.loads((folder / "dist" / folder.name / "module.json").read_text())
    return next(it for it in manifest["code"]["contributions"] if (it["kind"], it["name"]) == (kind, name))
