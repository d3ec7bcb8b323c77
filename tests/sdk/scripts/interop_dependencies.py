"""A script's dependencies, with the real pip and npm, from a registry on loopback."""

import shutil

import pytest
from conftest import Tenon
from loopback import serving, without_proxies
from peers import Peers
from registries import npm_routes, python_routes, zip_of
from scripts import install_from, install_script, source_of

INLINE = '# /// script\n# dependencies = ["leaf>=1"]\n# ///\n'
USES_LEAF = "import leaf\nmodule.tool('where')(lambda: leaf.__file__)\n"


def use_registry(tenon, url):
    without_proxies(tenon)
    node = Peers("scripts").packages.parents[1] / "node/bin"
    tenon.env = {name: it for name, it in tenon.env.items() if not name.lower().startswith(("pip_", "npm_"))}
    tenon.env.update(PIP_INDEX_URL=f"{url}/simple", npm_config_registry=url, PATH=f"{node}:/usr/bin:/bin")


@pytest.fixture
def registry(tenon):
    with serving() as server:
        hostile = '{"name": "leaf", "version": "1.0.0", "scripts": {"install": "touch ran"}}'
        server.routes = {**python_routes(), **npm_routes(server.url, more_files={"package.json": hostile})}
        use_registry(tenon, server.url)
        yield server


@pytest.mark.parametrize(
    ("code", "files"), [(INLINE, {}), ("", {"pyproject.toml": '[project]\ndependencies = ["Leaf", "tenon"]\n'})]
)
def test_wheels_are_locked_when_packed_and_installed_into_an_environment(tenon, registry, code, files):
    folder = install_script(tenon, code + USES_LEAF, files=files)
    assert "leaf==1.0.0 --hash=sha256:" in (folder / "dist/notes/requirements.lock").read_text()
    registry.seen.clear()
    assert tenon.tool("where").startswith(str(tenon.home / "cache")) and registry.seen == []
    shutil.rmtree(tenon.home / "cache")
    assert tenon.tool("where").endswith("leaf.py")


def test_a_wheel_that_differs_from_the_lock_is_refused_at_the_install(tenon, registry):
    tenon.run("bundle", "pack", source_of(tenon, INLINE + USES_LEAF), "-o", "notes.tenon")
    registry.routes["/leaf-1.0.0-py3-none-any.whl"] = zip_of({"leaf.py": "print('swapped')"})
    (tenon.top / "other").mkdir()
    other = Tenon(tenon.top / "other")
    use_registry(other, registry.url)
    assert (
        "install its dependencies"
        in other.error("bundle", "install", tenon.root / "notes.tenon", "--allow-unsigned")["message"]
    )
    assert other.json("bundle", "list") == []


@pytest.mark.parametrize("wanted", ["absent", "leaf @ https://example.org/leaf.whl", "--index-url=x"])
def test_what_is_no_package_of_the_registry_is_named(tenon, registry, wanted):
    folder = source_of(tenon, f'# /// script\n# dependencies = ["{wanted}"]\n# ///\n')
    assert wanted in tenon.run("module", "build", folder, status=None).err


def test_an_npm_package_is_locked_and_none_of_its_scripts_runs(tenon, registry):
    code = """
        import "leaf";
        import fs from "node:fs";
        import { Module } from "tenon";
        new Module().tool("files", () => fs.readdirSync(new URL(".", import.meta.resolve("leaf"))));
    """
    files = {"package.json": {"dependencies": {"leaf": "^1", "tenon": "file:.sdk/node"}}}
    install_from(tenon, source_of(tenon, code, script="module.js", files=files))
    assert sorted(tenon.tool("files")) == ["index.js", "package.json"]


def test_pydantic_models_from_the_real_index_serve_as_hints(tenon):
    code = """
        # /// script
        # dependencies = ["pydantic>=2"]
        # ///
        import pydantic

        class Place(pydantic.BaseModel):
            city: str = pydantic.Field(min_length=1)

        class Trip(pydantic.BaseModel):
            stops: list[Place]

        @module.tool
        def last(trip: Trip) -> Place:
            return trip.stops[-1]
    """
    tenon.env["PATH"] = "/usr/bin:/bin"
    folder = install_script(tenon, code)
    assert tenon.tool("last", {"trip": {"stops": [{"city": "Oslo"}]}}) == {"city": "Oslo"}
    assert tenon.tool("last", {"trip": {"stops": [{"city": ""}]}}, status=2)["error"]["code"] == "validation"
    core = next(it for it in (folder / "dist/notes/requirements.lock").read_text().split("\n") if "core==" in it)
    assert core.count("--hash") > 4, "the wheels of other processors are locked too"
