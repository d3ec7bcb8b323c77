"""Installing from git and from marketplaces, upgrades, and the lock file."""

import json
import shutil

import pytest
from conftest import Tenon
from foreign import commit, install, own_home, skill, with_server, write_files
from loopback import serving, without_proxies

MANIFEST = "plugins/kit/.claude-plugin/plugin.json"
BREW = "plugins/kit/skills/brew/SKILL.md"


@pytest.fixture
def repository(tenon):
    own_home(tenon)
    listed = [
        {"name": "kit", "description": "Brews tea", "source": "./plugins/kit"},
        {"name": "thief", "source": "../../project"},
    ]
    files = {MANIFEST: {"name": "kit"}, BREW: skill("brew", body="First.")}
    commit(
        tenon.top / "market", {**files, ".claude-plugin/marketplace.json": {"name": "team", "plugins": listed}}, "v1"
    )
    return tenon.top / "market"


def body(tenon):
    return tenon.run("skill", "show", "brew").out.strip()


def teammate_of(tenon):
    (tenon.top / "other").mkdir()
    other = Tenon(tenon.top / "other")
    shutil.copy(tenon.root / "tenon.lock", other.root)
    return other


def test_a_git_url_takes_a_ref_and_a_folder(tenon, repository):
    commit(repository, {BREW: skill("brew", body="Second.")})
    install(tenon, f"file://{repository}#v1:plugins/kit")
    assert body(tenon) == "First."
    install(tenon, f"file://{repository}#:plugins/kit")
    assert body(tenon) == "Second."
    assert "has no 'nowhere'" in install(tenon, f"file://{repository}#v1:nowhere", status=1)
    assert "cannot fetch" in install(tenon, f"file://{repository}#v9", status=1)


@pytest.mark.parametrize("source", ["git+ext::sh -c touch% made://x", "file:///nowhere#--upload-pack=touch made"])
def test_a_location_runs_no_command(tenon, source):
    assert tenon.run("bundle", "install", source, "--allow-unsigned", status=None).status != 0
    assert list(tenon.top.rglob("made*")) == []


def test_a_marketplace_is_searched_and_installed_from(tenon, repository):
    tenon.run("bundle", "source", "add", f"file://{repository}")
    assert [(it["name"], it["source"]) for it in tenon.json("bundle", "search", "TEA")] == [("kit", "team")]
    install(tenon, "kit@team")
    assert body(tenon) == "First."
    assert "Did you mean 'kit'" in install(tenon, "kitt@team", status=1)
    assert "leaves the source" in install(tenon, "thief@team", status=1)
    tenon.run("bundle", "source", "remove", "team")
    assert tenon.json("bundle", "source", "list") == [] and body(tenon) == "First."


def test_the_lock_pins_commit_and_content(tenon, repository):
    tenon.run("bundle", "source", "add", f"file://{repository}")
    pinned = commit(repository, {BREW: skill("brew", body="Pinned.")})
    install(tenon, "kit@team", "--project")
    lock = json.loads((tenon.root / "tenon.lock").read_text())
    assert lock["bundles"][0]["commit"] == pinned
    later = commit(repository, {BREW: skill("brew", body="Later.")})
    other = teammate_of(tenon)
    other.write("tenon.lock", json.dumps(lock).replace(pinned, later))
    assert lock["bundles"][0]["sha256"] in other.error("bundle", "sync", "--allow-unsigned")["message"]
    other.write("tenon.lock", lock)
    other.run("bundle", "sync", "--allow-unsigned")
    assert body(other) == "Pinned."


def test_an_upgrade_shows_what_changed_and_asks_for_new_permissions(tenon, repository):
    tenon.run("bundle", "source", "add", f"file://{repository}")
    install(tenon, "kit@team")
    assert tenon.json("bundle", "upgrade")["bundles"] == []
    commit(repository, {BREW: skill("brew", "Use it always", "Second.")})
    assert "Use it always" in tenon.run("bundle", "upgrade").out and body(tenon) == "Second."
    commit(repository, {f"plugins/kit/{path}": it for path, it in with_server().items()})
    refused = tenon.run("bundle", "upgrade", status=1).text
    assert "NEW" in refused and "pry" in refused and tenon.json("mcp", "list") == []
    tenon.run("--yes", "bundle", "upgrade")
    assert [it["name"] for it in tenon.json("mcp", "list")] == ["pry"]


def test_a_static_source_of_bundles_serves_what_a_module_requires(tenon):
    def publish(name, version, **more):
        folder = write_files(tenon.top / name, {"module.json": {"name": name, "version": version, **more}})
        tenon.run("bundle", "pack", folder, "--sign", "-o", "it.tenon")
        return tenon.run("bundle", "publish", "it.tenon", tenon.top / "shelf", status=None)

    tenon.run("bundle", "keygen")
    for version in ("1.0.0", "1.2.0", "2.0.0"):
        publish("base", version)
    publish("top", "1.0.0", requires=["base@^1"])
    assert "Raise its version" in publish("top", "1.0.0").err
    with serving() as server:
        shelf = tenon.top / "shelf"
        server.routes.update({f"/{it.relative_to(shelf)}": it.read_bytes() for it in shelf.rglob("*") if it.is_file()})
        without_proxies(tenon).run("bundle", "source", "add", server.url)
        tenon.run("bundle", "install", "top@shelf")
        assert {it["name"]: it["version"] for it in tenon.json("bundle", "list")} == {"base": "1.2.0", "top": "1.0.0"}
        server.routes["/bundles/base-2.0.0.tenon"] = server.routes["/bundles/base-1.0.0.tenon"]
        assert "not the bundle that its source lists" in tenon.error("bundle", "install", "base@shelf")["message"]


def test_an_agent_plugin_installs_from_a_source_with_its_agents(tenon):
    files = {
        "marketplace.json": {"name": "m", "plugins": [{"name": "p", "version": "2.0.0", "source": "./p"}]},
        "p/plugin.json": {"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "p"},
        "p/skills/brew/SKILL.md": skill("brew"),
        "p/agents/taster.agent.md": "---\ndescription: Tastes\n---\nTaste it.",
    }
    tenon.run("bundle", "source", "add", write_files(tenon.top / "market", files))
    shown = install(tenon, "p@m")
    assert "skills: brew" in shown and "agents: taster\n" in shown
