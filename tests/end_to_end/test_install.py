"""An installed tree, moved elsewhere, is all that an author needs."""

import os
import re
import subprocess

import pytest
from conftest import BUILD, SOURCE


@pytest.mark.skipif(bool(os.environ.get("TENON_SANITIZE")), reason="an author's module is not built with sanitizers")
def test_the_guides_module_builds_against_a_moved_installation(tenon):
    subprocess.run(["cmake", "--install", BUILD, "--prefix", tenon.top / "first"], check=True, capture_output=True)
    prefix = (tenon.top / "first").rename(tenon.top / "moved here")
    tenon.program = prefix / "bin/tenon"
    assert tenon.json("project", "profile")["kind"] == "unknown"
    assert (prefix / "share/tenon/schemas/module.schema.json").is_file()

    guide = (SOURCE / "docs/writing-modules.md").read_text()
    for name, content in re.findall(r"^`([\w.]+)`:\n\n```\w+\n(.*?)^```", guide, re.MULTILINE | re.DOTALL):
        tenon.write(name, content)
    for command in (["-G", "Ninja", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}"], ["--build", "build"]):
        subprocess.run(["cmake", *command], cwd=tenon.root, check=True)
    tenon.env["TENON_MODULE_PATH"] = str(tenon.root / "build/modules")
    assert tenon.run("hello", "Ada", "--times", "2").out == "Hello, Ada!\nHello, Ada!\n"
    assert tenon.tool("hello", {"name": "Ada"}) == "Hello, Ada!\n"

    library = tenon.root / "build/modules/greeter/libgreeter.so"
    exports = subprocess.check_output(["nm", "-D", "--defined-only", "--format=just-symbols", library], text=True)
    assert exports.split() == ["tenon_module_entry"]
