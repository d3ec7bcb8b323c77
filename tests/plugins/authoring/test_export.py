"""`bundle export`. interop_plugins.py gives its results to each format's own validator."""

import pytest
from workspace_driver import snapshot


@pytest.mark.parametrize("language", ["shell", "python"])
@pytest.mark.parametrize("form", ["agent-plugin", "claude", "mcpb"])
def test_an_export_leaves_the_installed_module_as_it_is(tenon, language, form):
    tenon.env["PATH"] = f"/usr/bin:{tenon.env['PATH']}"
    tenon.run("module", "new", "made", "--lang", language)
    tenon.run("bundle", "install", "made", "--allow-unsigned")
    before = snapshot(tenon.home / "data")
    tenon.run("bundle", "export", "made", "--format", form, "-o", "exported")
    assert (tenon.root / "exported").exists() and snapshot(tenon.home / "data") == before
