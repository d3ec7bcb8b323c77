"""The .deb, the tarball and the fetched SDK, each outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import tarfile

import pytest
from chromium import launched
from conftest import BUILD, SOURCE, write_file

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
    deb, tarball = made.splitlines()
    return {"tarball": tarball, "deb": deb}


@pytest.fixture(scope="module")
def unpacked(packages, tmp_path_factory):
    top = tmp_path_factory.mktemp("unpacked").resolve()
    with tarfile.open(packages["tarball"]) as archive:
        assert {(member.uid, member.mode & 0o7022) for member in archive} == {(0, 0)}
        archive.extractall(top)
    (folder,) = top.iterdir()
    return folder.rename(top / "Zoë's tools")


@pytest.fixture(scope="module")
def debian(packages, tmp_path_factory):
    """Runs a script in a minimal Debian 12 that has the package, and only what that depends on."""
    root = tmp_path_factory.mktemp("debian") / "root"

    def inside(script):
        return run(SOURCE / "tools/clean-root", root, f"set -euo pipefail; {script}")

    inside("sudo apt-get update -qq")
    shutil.copy(packages["deb"], root / "opt/tenon.deb")
    inside("sudo apt-get install -y -qq --no-install-recommends /opt/tenon.deb")
    yield inside
    shutil.rmtree(root)


def test_the_tarball_works_wherever_it_is_unpacked(tenon, unpacked):
    tenon.program = tenon.top / "link"
    tenon.program.symlink_to(unpacked / "bin/tenon")
    assert all(module["state"] in ("booted", "disabled") for module in tenon.json("module", "boot"))
    assert tenon.run("sh", "-c", "tenon calc '6 * 7'").out == "42\n"


def test_the_tarball_lists_what_the_deb_depends_on(packages, unpacked):
    listed = (unpacked / "share/doc/tenon/dependencies").read_text()
    assert listed == run("dpkg-deb", "--field", packages["deb"], "Depends") and "libsqlite3" in listed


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
def test_the_debs_dependencies_are_enough_for_every_module(debian):
    report = debian(
        """
        git init -q shop; cd shop; echo needle > a.txt
        tenon module boot >&2
        tenon doctor >&2
        tenon sh -c 'tenon git status' | grep -c a.txt
        tenon --json tool call grep --input '{"pattern": "needle"}' | grep -c a.txt
        tenon datetime --time 2030-07-01T12:00:00Z --to-zone Asia/Tokyo | grep -c 21:00
        tenon schedule preview '0 9 * * *' --time-zone Asia/Tokyo --count 1 | grep -c T00:00
        tenon kv set colour blue >&2; tenon kv get colour | grep -c blue
        echo '{"a": 1}' | tenon json query .a
        """
    )
    assert report.split() == ["1"] * 6
    assert "not found" not in debian("find /usr/lib/tenon /usr/libexec/tenon -type f | xargs ldd 2>&1 || true")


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
