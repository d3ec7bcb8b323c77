"""Each package and the fetched SDK, outside the checkout."""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from chromium import launched
from conda import programs
from conftest import BUILD, SOURCE, SUPPORT, write_file
from loopback import new_certificate, serving, without_proxies
from no_namespaces import has_landlock

sys.path.append(str(SOURCE / "tools/packaging"))
import elf

FIRST_STEPS = ["module: Hello, Ada!", "plugin: pong", "exported: Hello, Bo!"]
SANDBOXED_STEPS = ["sandbox: 42", "run: made", "console: <!doctype html>"]
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="debootstrap needs root")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, (done.stdout + done.stderr)[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    made = run(
        SOURCE / "tools/package", tmp_path_factory.mktemp("packages"), env={**os.environ, "TENON_BUILD": str(BUILD)}
    )
    kinds = {".deb": "deb", ".xz": "tarball", ".whl": "wheel", ".tgz": "npm", ".vsix": "extension"}
    return {kinds.get(Path(it).suffix): Path(it) for it in made.splitlines()}


@pytest.fixture(scope="module")
def unpacked(packages, tmp_path_factory):
    top = tmp_path_factory.mktemp("unpacked").resolve()
    with tarfile.open(packages["tarball"]) as archive:
        assert {(member.uid, member.mode & 0o7022) for member in archive} == {(0, 0)}
        archive.extractall(top)
    (folder,) = top.iterdir()
    return folder.rename(top / "Zoë's tools")


class System:
    """A minimal Debian. It runs scripts as a user who is not root."""

    def __init__(self, root, release):
        self.root, self.release = root, release

    def __call__(self, script):
        return run(SOURCE / "tools/clean-root", "--debian", self.release, self.root, f"set -euo pipefail; {script}")

    def install(self, *packages):
        self(f"sudo apt-get install -y -qq --no-install-recommends {' '.join(packages)}")

    def bring(self, path):
        """Gives its path inside."""
        run("cp", "-aH", path, self.root / "opt")
        run("chmod", "-R", "a+rX", self.root / "opt" / path.name)
        return f"/opt/{path.name}"

    def copy(self, root):
        run("cp", "-a", self.root, root)
        return System(root, self.release)

    def first_steps(self, prelude=":", words=""):
        return self(
            f"{prelude}; {words or 'bash {}'}".replace("{}", self.bring(SUPPORT / "first_steps.bash"))
        ).splitlines()


@contextmanager
def in_memory(folder):
    """On a disk, to remove a system takes longer than to test it."""
    run("mount", "-t", "tmpfs", "tmpfs", folder)
    try:
        yield folder
    finally:
        run("umount", "--lazy", folder)


@pytest.fixture(scope="module")
def roots(tmp_path_factory):
    with in_memory(tmp_path_factory.mktemp("roots")) as folder:
        yield folder


@pytest.fixture(scope="module")
def with_git(roots):
    """Gives a system of that release with git and nothing else, which must be left as it is."""

    @functools.cache
    def of(release):
        made = System(roots / release, release)
        made("sudo apt-get update -qq")
        made.install("git")
        return made

    return of


@pytest.fixture(params=["12", "13"])
def system(request, with_git, tmp_path):
    with in_memory(tmp_path):
        yield with_git(request.param).copy(tmp_path / "root")


@pytest.fixture(scope="module")
def debian(packages, with_git, roots):
    """Debian 12 with the .deb, and only what that depends on."""
    made = with_git("12").copy(roots / "with-deb")
    made.install(made.bring(packages["deb"]))
    return made


only_13 = pytest.mark.parametrize("system", ["13"], indirect=True)


def unpack_in(system, packages):
    """Gives the line that puts it on PATH. The system has no xz."""
    run("tar", "-xf", packages["tarball"], "-C", system.root / "opt")
    return f"export PATH=/opt/{packages['tarball'].name.removesuffix('.tar.xz')}/bin:$PATH"


@needs_root
def test_the_tarball_needs_only_glibc_bash_and_git(system, packages):
    on_path = unpack_in(system, packages)
    system("sudo rm -rf /usr/share/zoneinfo; if command -v bwrap rg; then exit 1; fi")
    assert system.first_steps(on_path) == FIRST_STEPS + SANDBOXED_STEPS


@needs_root
def test_the_wheel_runs_through_pipx_and_uvx_and_has_the_sdk(system, packages):
    wheel = system.bring(packages["wheel"])
    system.install("pipx")
    # pipx would otherwise fetch a pip of its own.
    system(f"python3 -m venv pip; PIP_NO_INDEX=1 PIPX_SHARED_LIBS=~/pip pipx install {wheel}")
    assert system.first_steps("PATH=~/.local/bin:$PATH") == FIRST_STEPS + SANDBOXED_STEPS
    system.bring(programs("package-managers", "python=3.12", "pip", "uv", "go-nocgo") / "uv")
    (code,) = re.findall(r"```python\n(.*?)```", (SOURCE / "README.md").read_text(), re.DOTALL)
    write_file(system.root / "opt/greeter.py", code)
    said = system(
        f"""tenon() {{ /opt/uv tool run --quiet --offline --from {wheel} tenon "$@"; }}
        tenon bundle install /opt/greeter.py --allow-unsigned >&2; tenon hello Ada
        /opt/uv run --quiet --offline --with {wheel} python -c 'import tenon; print(tenon.Module.__name__)'
        """
    )
    assert said == "Hello, Ada!\nModule\n"


@needs_root
def test_the_npm_package_runs_through_npx_and_has_the_sdk(system, packages):
    node = system.bring(Path(run(SOURCE / "tools/interop/install").strip()) / "node")
    package = system.bring(packages["npm"])
    prelude = f"export PATH=~/.local/bin:$PATH:{node}/bin npm_config_offline=true npm_config_audit=false"
    prelude += " OPENSSL_CONF=/dev/null"  # This Node names a file outside the system.
    system(f"{prelude}; npm install --global --prefix ~/.local {package}")
    assert system.first_steps(prelude) == FIRST_STEPS + SANDBOXED_STEPS
    said = system(
        f"""{prelude}; npx --yes --package {package} tenon calc '6 * 7'
        cd ~/.local/lib; node --input-type=module -e 'import * as sdk from "tenon"; console.log("Module" in sdk)'
        """
    )
    assert said == "42\ntrue\n"


@needs_root
def test_the_deb_brings_what_it_needs(system, packages):
    system.install(system.bring(packages["deb"]))
    assert system.first_steps() == FIRST_STEPS + SANDBOXED_STEPS
    assert "not found" not in system("find /usr/lib/tenon /usr/libexec/tenon -type f | xargs ldd 2>&1 || true")


@needs_root
@pytest.mark.skipif(not has_landlock(), reason="it takes Linux 6.12 with Landlock")
@only_13
def test_without_user_namespaces_a_package_runs_modules_and_plugins(system, packages):
    outer = "$(dirname $(command -v tenon))/../libexec/tenon/bwrap --unshare-user --disable-userns --dev-bind / /"
    assert system.first_steps(unpack_in(system, packages), f"{outer} bash {{}} without-namespaces") == FIRST_STEPS


@needs_root
@only_13
def test_the_apparmor_profile_compiles_and_comes_with_the_deb_or_by_the_command_that_doctor_prints(system, packages):
    profile = system.root / "etc/apparmor.d/tenon-bwrap"
    system.install("apparmor")
    # The kernel's setting is a file of the test's, and the namespaces are refused in another way.
    doctor = f"""{unpack_in(system, packages)}; own=$(dirname $(command -v tenon))/../libexec/tenon/bwrap
        mkdir -p kernel; cp /proc/sys/kernel/overflow?id kernel; chmod u+w kernel/*
        echo 1 >kernel/apparmor_restrict_unprivileged_userns
        restricted() {{ $own "$@" --dev-bind / / --ro-bind kernel /proc/sys/kernel tenon doctor || true; }}"""
    (command,) = set(re.findall(r"`(sudo .*?)`", system(f"{doctor}; restricted --unshare-user --disable-userns")))
    system(command)
    compile_it = "/usr/sbin/apparmor_parser --skip-kernel-load --skip-cache --kernel-features /etc/apparmor.d/abi/4.0"
    assert system(f"{compile_it} --names /etc/apparmor.d/tenon-bwrap").split() == ["tenon-bwrap", "tenon-sandboxed"]
    system(f"{compile_it} --Werror /etc/apparmor.d/tenon-bwrap; /usr/local/libexec/tenon/bwrap --version")
    assert (system.root / "usr/local/libexec/tenon/bwrap").stat().st_uid == 0
    system(f"{command} --remove")
    assert not profile.exists() and not (system.root / "usr/local/libexec/tenon/bwrap").exists()
    system.install(system.bring(packages["deb"]))
    assert profile.exists()
    system("sudo apt-get purge -y -qq tenon")
    assert not profile.exists()


@needs_root
@pytest.mark.parametrize("release", ["12", "13"])
def test_each_release_has_the_packages_of_the_quickstart(with_git, release):
    lines = [it.split("#")[0].strip() for it in (SOURCE / "tools/packages/build.txt").read_text().splitlines()]
    plan = with_git(release)(f"apt-get satisfy --simulate --no-install-recommends '{', '.join(lines)}'")
    assert re.search(r"Inst libboost1\.8\d-dev", plan)


def test_the_extension_is_packed_too(packages):
    with zipfile.ZipFile(packages["extension"]) as archive:
        assert {"extension/out/extension.js", "extension/out/licences.txt"} <= set(archive.namelist())


def test_a_system_without_apt_is_told_what_to_install(tmp_path):
    for name in ("bash", "dirname", "grep", "readlink"):
        (tmp_path / name).symlink_to(shutil.which(name))
    command = [SOURCE / "tools/packages/install", "build"]
    said = subprocess.run(command, env={"PATH": str(tmp_path)}, capture_output=True, text=True, check=True).stderr
    assert "  Boost 1.81 or newer\n" in said and "-dev" not in said


def test_the_tarball_is_at_most_40_mib_and_asks_the_system_for_no_more_than_glibc_2_35(packages, unpacked):
    assert packages["tarball"].stat().st_size <= 40 << 20
    carried = {it.name for it in (unpacked / "lib/tenon/libraries").iterdir()}
    files = elf.dynamic_files(unpacked)
    assert len(files) > 100
    needed = {name for file in files for name in elf.needed_by(file)}
    assert [it for it in needed - carried if not elf.GLIBC.fullmatch(it)] == []
    versions = set(re.findall(r"GLIBC_\S+", run("objdump", "--private-headers", *files)))
    assert [it for it in versions if not re.fullmatch(r"GLIBC_2\.(\d|[12]\d|3[0-5])(\.\d+)?", it)] == []


def test_what_is_carried_has_its_licence_and_its_source(unpacked):
    folder = unpacked / "share/doc/tenon/third-party"
    named = re.findall(r"^(\S+): \S+ \(= ", (folder / "SOURCES").read_text(), re.MULTILINE)
    assert {"bubblewrap", "ripgrep", "tzdata", "libsqlite3-0", "libgmp10"} < set(named)
    assert [it for it in named if not (folder / it).read_text()] == []
    assert (folder / "common-licenses/LGPL-3").is_file()


def test_the_tarball_finds_the_certificates_where_another_system_keeps_them(tenon, unpacked):
    both, public = new_certificate(tenon.top, "IP:127.0.0.1")
    env = {name: value for name, value in without_proxies(tenon).env.items() if not name.startswith("SSL_")}
    fedora = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", "/etc", "--ro-bind", public]
    fedora += ["/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", unpacked / "bin/tenon"]
    with serving(both) as server:
        server.routes["/"] = b"reached"
        tenon.settings({"permissions": {"network": {"allow": [server.url.removeprefix("https://")]}}})
        assert "reached" in run(*fedora, "--yes", "fetch", server.url, env=env, cwd=tenon.root)


def test_auditwheel_finds_the_wheel_fit_for_its_tag(packages):
    folder = programs("auditwheel", "python=3.12", "auditwheel=6.6.0")
    said = " ".join(run(folder / "auditwheel", "show", packages["wheel"]).split())
    assert f'consistent with the following platform tag: "{packages["wheel"].stem.split("-")[-1]}"' in said


def test_the_deb_names_who_made_it(packages):
    maintainer = run("dpkg-deb", "--field", packages["deb"], "Maintainer")
    assert re.fullmatch(r".+ <.+@.+>\n", maintainer) and "example" not in maintainer


def test_the_tarball_works_wherever_it_is_unpacked(tenon, unpacked):
    tenon.program = tenon.top / "link"
    tenon.program.symlink_to(unpacked / "bin/tenon")
    assert all(module["state"] in ("booted", "disabled") for module in tenon.json("module", "boot"))
    assert tenon.run("sh", "-c", "tenon calc '6 * 7'").out == "42\n"


@needs_root
def test_the_tarball_lists_what_it_needs_for_apt(with_git, unpacked):
    listed = (unpacked / "share/doc/tenon/dependencies").read_text().strip()
    assert "Inst ca-certificates" in with_git("13")(f"apt-get satisfy --simulate '{listed}'")


def test_no_file_names_the_checkout(unpacked):
    folders = re.compile(re.escape(bytes(SOURCE)) + rb"/(build|cmake|docs|manifests|plugins|runtime|sdk|tools)/")
    assert [file for file in unpacked.rglob("*") if file.is_file() and folders.search(file.read_bytes())] == []


def test_the_man_page_has_every_verb_and_no_warning(tenon, unpacked):
    command = ["man", "--warnings", "--local-file", unpacked / "share/man/man1/tenon.1.gz"]
    shown = subprocess.run(command, capture_output=True, text=True, env={"LC_ALL": "C.UTF-8", "MANWIDTH": "200"})
    assert shown.stderr == ""
    verbs = re.findall(r"^  ([a-z].*?)  ", tenon.run("--help").out, re.MULTILINE)
    assert len(verbs) > 100
    assert [verb for verb in verbs if f"tenon {verb}" not in shown.stdout] == []


@pytest.mark.parametrize(
    ("shell", "script"),
    [
        (
            "bash",
            '. "$SHARE/bash-completion/completions/tenon"; COMP_WORDS=(tenon doct); COMP_CWORD=1; '
            "_tenon; echo $COMPREPLY",
        ),
        (
            "zsh",
            "fpath=($SHARE/zsh/vendor-completions); autoload _tenon; _describe() { echo ${(P)2} }; "
            "words=(tenon doct); CURRENT=2; _tenon",
        ),
        ("fish", 'set fish_complete_path $SHARE/fish/vendor_completions.d; complete -C "tenon doct"'),
    ],
)
def test_each_shell_completes_from_the_installed_file(tenon, unpacked, shell, script):
    env = {
        **tenon.env,
        "PATH": f"{unpacked}/bin:{os.defpath}",
        "SHARE": str(unpacked / "share"),
        "HOME": str(tenon.top),
    }
    assert run(shell, "-c", script, env=env, cwd=tenon.root).startswith("doctor")


def test_the_manual_needs_no_network_and_each_page_that_llms_txt_lists_is_there(unpacked):
    site = unpacked / "share/doc/tenon/html"
    listed = re.findall(r"\]\((.*?)\)", (site / "llms.txt").read_text())
    assert len(listed) > len(list(SOURCE.glob("docs/**/*.md")))
    for name in listed:
        assert (site / name).read_text().count("# ") > 0
        assert not re.search(
            r'<(script|link|img)[^>]*(src|href)="(https?:)?//', (site / name).with_suffix(".html").read_text()
        )
    assert "A verb and a tool at once" in (site / "api/classtenon_1_1Module.html").read_text()
    assert "It is then a" in (site / "llms-full.txt").read_text()


def test_the_manual_can_be_searched_when_it_is_opened_as_a_file(unpacked):
    with launched() as (make_profile, _):
        page = make_profile().newPage()
        page.goto((unpacked / "share/doc/tenon/html/reference/verbs.html").as_uri())
        page.getByPlaceholder("Search").pressSequentially("seccomp")
        page.locator(".md-search-result a[href*='/html/sandbox.html']").first().click()
        page.getByRole("heading", name="What a command sees").waitFor()


def test_the_manual_shows_lists_and_pipes_as_they_are_meant(unpacked):
    site = unpacked / "share/doc/tenon/html"
    assert "<code>curl * | sh</code>" in (site / "policy.html").read_text()
    assert (site / "deploying.html").read_text().count("<ol>") == 1


@needs_root
def test_the_first_steps_of_deploying_work_with_the_deb(debian):
    steps = re.findall(r"```sh\n(.*?)```", (SOURCE / "docs/deploying.md").read_text(), re.DOTALL)[0]
    assert "me" in debian(f"shopt -s expand_aliases\n{steps}app auth key list").splitlines()[-1].split()


@needs_root
def test_the_debs_recommendations_are_enough_to_build_a_module_and_a_purge_leaves_nothing(debian):
    debian("sudo apt-get satisfy -y -qq --no-install-recommends \"$(dpkg-query -W -f '${Recommends}' tenon)\"")
    greeting = debian(
        """
        { tenon module new weather; tenon module build weather; tenon module check weather
          tenon bundle pack weather -o weather.tenon; tenon bundle install weather.tenon --allow-unsigned; } >&2
        tenon weather hello --name X
        """
    )
    assert greeting == "Hello, X!\n"
    assert debian("sudo apt-get purge -y -qq tenon >&2; sudo find /usr /etc -iname '*tenon*'") == ""


@needs_root
def test_the_script_that_installs_packages_shows_progress_to_a_user_with_sudo(debian):
    script = (SOURCE / "tools/packages/install").read_text()
    # The scripts of this package print, which fails if the report has taken their stdout.
    shown = debian(f"echo ccache >one.txt; cat >install <<'END'\n{script}END\nbash install one; ccache --version")
    assert "Installing ccache" in shown and "installed" in shown and "ccache version" in shown


def test_a_module_builds_with_the_sdk_from_a_git_url(tenon):
    (recipe,) = re.findall(r"```cmake\n(.*?)```", (SOURCE / "docs/installing.md").read_text(), re.DOTALL)
    (code,) = re.findall(r"```cpp\n(.*?)```", (SOURCE / "README.md").read_text(), re.DOTALL)
    tenon.write("CMakeLists.txt", recipe)
    tenon.write("module.cpp", code)
    write_file(tenon.root / "module.json", json.dumps({"name": "greeter", "version": "1.0.0"}))
    commit = run("git", "-C", SOURCE, "rev-parse", "HEAD").strip()
    run(
        "cmake",
        "-G",
        "Ninja",
        "-B",
        "build",
        f"-DTENON_URL={SOURCE.as_uri()}",
        f"-DTENON_COMMIT={commit}",
        cwd=tenon.root,
    )
    run("cmake", "--build", "build", cwd=tenon.root)
    tenon.env["TENON_MODULE_PATH"] = "build/modules"
    assert tenon.run("hello", "Ada").out == "Hello, Ada!\n"
    assert not list((tenon.root / "build").rglob("libworkspace.so"))
    run("cmake", "--install", "build", "--prefix", "installed", cwd=tenon.root)
    assert not (tenon.root / "installed").exists()
