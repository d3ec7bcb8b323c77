"""Real package managers in the sandbox, through the broker, against registries on loopback."""

import os
import shlex
import shutil
import subprocess

import pytest
from conda import programs
from conftest import write_file, write_script
from loopback import new_certificate, serving, without_proxies
from peers import Peers
from puppet import call
from registries import cargo_routes, go_routes, npm_routes, python_routes
from sandbox_driver import sh


@pytest.fixture(scope="module")
def path():
    clients = programs("package-managers", "python=3.12", "pip", "uv", "go-nocgo")
    return os.pathsep.join([str(clients), Peers("shell").env["PATH"]])


@pytest.fixture
def registry(tenon, path):
    """It has a name and TLS. The user's own machine knows both."""
    both, public = new_certificate(tenon.top, "DNS:registry.example")
    trusted = write_file(tenon.top / "certificates/own.crt", public.read_text())
    hosts = write_file(tenon.top / "hosts", "127.0.0.1 localhost registry.example\n")
    words = ["bwrap", "--dev-bind", "/", "/", "--ro-bind", hosts, "/etc/hosts", tenon.program]
    tenon.program = write_script(tenon.top / "bin/tenon", f'exec {shlex.join(map(str, words))} "$@"')
    rustup = os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup"))
    tenon.env = {k: v for k, v in without_proxies(tenon).env.items() if k.startswith("TENON_")}
    tenon.env.update(
        PATH=path, HOME=str(tenon.top / "user"), RUSTUP_HOME=rustup, SSL_CERT_FILE=str(trusted), KEY="k" * 20
    )
    # With a secret for the host, the broker ends TLS, so each client must take the sandbox's authority.
    tenon.settings({"secrets": {"TOKEN": {"env": "KEY", "hosts": ["registry.example"]}}})
    with serving(both) as it:
        it.url = f"https://registry.example:{it.server_port}"
        yield it


def npm(tenon, registry):
    registry.routes.update(npm_routes(registry.url))
    write_file(tenon.top / "user/.npmrc", f"registry={registry.url}/\n")
    tenon.write("package.json", {"dependencies": {"leaf": "1.0.0"}})
    return "npm install --no-audit && node -e 'require(\"leaf\")'", "rm -r node_modules; npm ci --offline --no-audit"


def pip(tenon, registry):
    registry.routes.update(python_routes())
    write_file(tenon.top / "user/.config/pip/pip.conf", f"[global]\nindex-url = {registry.url}/simple\n")
    tenon.write("requirements.txt", "leaf\n")
    return (
        "pip install --disable-pip-version-check --target /tmp/lib -r requirements.txt && python /tmp/lib/leaf.py",
        None,
    )


def uv(tenon, registry):
    registry.routes.update(python_routes())
    write_file(tenon.top / "user/.config/uv/uv.toml", f'[[index]]\nurl = "{registry.url}/simple"\ndefault = true\n')
    tenon.write("pyproject.toml", '[project]\nname = "a"\nversion = "1"\ndependencies = ["leaf"]\n')
    return "uv sync && .venv/bin/python -m leaf", "rm -r .venv; uv sync --offline"


def cargo(tenon, registry):
    registry.routes.update(cargo_routes(registry.url))
    mirror = f'[source.crates-io]\nreplace-with = "own"\n[source.own]\nregistry = "sparse+{registry.url}/"\n'
    write_file(tenon.top / "user/.cargo/config.toml", mirror + '[registries.x]\ntoken = "s3cret"\n')
    write_file(tenon.top / "user/.cargo/registry/CACHEDIR.TAG", "the user's own\n")
    tenon.write("Cargo.toml", '[package]\nname = "a"\nversion = "1.0.0"\n[dependencies]\nleaf = "1"\n')
    tenon.write("src/lib.rs", "")
    return (
        "cargo fetch && ! grep s3cret ~/.cargo/* && cat ~/.cargo/registry/src/*/leaf*/src/lib.rs",
        "cargo fetch --offline",
    )


def go(tenon, registry):
    registry.routes.update(go_routes())
    write_file(tenon.top / "user/.config/go/env", f"GOPROXY={registry.url}\nGOSUMDB=off\n")
    tenon.write("go.mod", "module a\ngo 1.21\nrequire leaf.example/leaf v1.0.0\n")
    return "go mod download && cat ~/go/pkg/mod/leaf.example/*/leaf.go", "GOPROXY=off go mod download"


@pytest.mark.parametrize("manager", [npm, pip, uv, cargo, go])
def test_an_agent_installs_dependencies_after_one_question_and_they_are_kept(tenon, model, registry, terminal, manager):
    install, again = manager(tenon, registry)
    before = sorted((tenon.top / "user").rglob("*"))
    person = terminal(*model.plays(call("shell", command=install), "Done.").words("--mode", "auto", "--no-validate"))
    assert f"the registry that your {manager.__name__} is set to use" in person.expect("Allow it?")
    person.type("y\n")
    assert person.end() == 0
    assert "from the registry" in model.prompts[-1].last[0]
    assert sorted((tenon.top / "user").rglob("*")) == before
    if again:
        asked = len(registry.seen)
        sh(tenon, again)
        assert len(registry.seen) == asked


def test_pnpm_keeps_its_store_out_of_the_project(tenon, registry):
    npm(tenon, registry)
    shutil.copytree(Peers("shell").packages / "pnpm", tenon.root / "pnpm")
    install = "node pnpm/bin/pnpm.cjs install"
    assert "from the registry" in tenon.run("--yes", "sh", "-c", f"{install} && node -e 'require(\"leaf\")'").out
    assert {it.name for it in tenon.root.iterdir()} == {"node_modules", "package.json", "pnpm", "pnpm-lock.yaml"}
    tenon.run("--yes", "sh", "-c", f"rm -r node_modules; {install} --offline")


def test_npm_that_is_refused_ends_at_once_with_the_way_to_allow_it(tenon, registry):
    npm(tenon, registry)
    result = tenon.json("tool", "call", "shell", "--input", '{"command": "npm install"}', status=None)
    assert f"tenon web allow registry.example:{registry.server_port}" in "".join(result["notes"])
    assert (result["timedOut"], registry.seen) == (False, [])


def test_git_clones_with_a_token_that_it_never_holds(tenon, registry):
    origin = write_file(tenon.top / "origin/README", "from the server\n").parent
    commit = "git -c user.name=a -c user.email=a@example.com commit -qm a"
    script = f"git init -q && git add . && {commit} && git update-server-info"
    subprocess.run(script, shell=True, cwd=origin, check=True)
    for file in filter(os.path.isfile, (origin / ".git").rglob("*")):
        registry.routes[f"/{file.relative_to(origin)}"] = file.read_bytes()
    clone = f'git -c http.extraHeader="Authorization: Bearer $TOKEN" clone -q {registry.url}/.git /tmp/copy'
    tenon.env["npm_config_registry"] = registry.url
    assert tenon.run("--yes", "sh", "-c", f"{clone} && cat /tmp/copy/README").out == "from the server\n"
    assert {it["headers"]["authorization"] for it in registry.seen} == {"Bearer " + "k" * 20}
