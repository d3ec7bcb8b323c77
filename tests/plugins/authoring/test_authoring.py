"""`module new`, `module build` and `module dev`, straight from the build tree."""

import json
import os
import shutil
import signal
import subprocess

import pytest
from sanitizers import SANITIZED

pytestmark = pytest.mark.skipif(bool(SANITIZED), reason="an author's module has no sanitizer")

ODD_NAME = 'Zoë "世界" \\ /\n\t\x00\x1f\x7f🙂 \\u0041 %s'


def start(tenon, name="weather", lang="c"):
    tenon.run("module", "new", name, "--lang", lang)
    tenon.env["TENON_MODULE_PATH"] = str(tenon.root / name / "dist")
    return tenon.root / name


def edit(file, old, new):
    text = file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))


def snapshot(folder):
    return {file: (file.stat().st_ino, file.read_bytes()) for file in folder.rglob("*") if file.is_file()}


def only_programs(tenon, *names):
    """An environment whose PATH has just these."""
    folder = tenon.top / "programs"
    folder.mkdir()
    for name in names:
        (folder / name).symlink_to(shutil.which(name, path="/usr/bin:/bin") or shutil.which(name))
    return {"PATH": str(folder), "HOME": str(tenon.top)}


@pytest.mark.parametrize(("lang", "path"), [("c", None), ("rust", None), ("rust", "/usr/bin:/bin")])
def test_a_template_carries_any_string_and_its_test_can_fail(tenon, lang, path):
    if path:
        tenon.env["PATH"] = path
    tenon.env["CARGO_NET_OFFLINE"] = "true"
    tenon.root = tenon.root.rename(tenon.top / "my prøject")
    folder = start(tenon, "my-mod", lang)
    assert tenon.json("module", "build", "my-mod", "--test", timeout=300)["folder"] == str(folder / "dist/my-mod")
    for ascii_only in (True, False):
        text = json.dumps({"name": ODD_NAME}, ensure_ascii=ascii_only)
        assert tenon.json("tool", "call", "my-mod_hello", "--input", text) == f"Hello, {ODD_NAME}!"
    assert tenon.error("my-mod", "hello", "--name=", status=2)["code"] == "validation"

    edit(
        folder / ("module.c" if lang == "c" else "src/lib.rs"),
        '"Hello, "' if lang == "c" else "Hello, {",
        '"Bye, "' if lang == "c" else "Bye, {",
    )
    assert "the tests failed" in tenon.error("module", "build", "my-mod", "--test", timeout=300)["message"]
    assert tenon.run("my-mod", "hello", "Ada").out == "Hello, Ada!\n"


def test_a_panic_in_rust_fails_only_its_call(tenon):
    edit(
        start(tenon, lang="rust") / "src/lib.rs",
        "    if input.name",
        '    assert!(input.name != "x", "boom");\n    if input.name',
    )
    tenon.run("module", "build", "weather", timeout=300)
    error = tenon.error("weather", "hello", "x")
    assert (error["code"], error["message"]) == ("internal", "it panicked: boom")


@pytest.mark.parametrize("name", ["test", "off", "a" * 58])
def test_a_name_that_means_something_to_cmake_builds(tenon, name):
    start(tenon, name)
    tenon.run("module", "build", "--test", cwd=name)
    tenon.run("module", "check", cwd=name)
    assert tenon.run(name, "hello", "--name", "X").out == "Hello, X!\n"


@pytest.mark.parametrize("name", ["Weather", "9lives", "a b", "../up", "a" * 59, "é", "", "host", "help", "git"])
def test_a_bad_name_makes_nothing(tenon, name):
    error = tenon.error("module", "new", name, status=None)
    assert f"'{name}'" in error["message"]
    assert not any(tenon.root.iterdir())


def test_new_fills_an_empty_folder_and_keeps_any_other(tenon):
    (tenon.root / "empty").mkdir()
    assert "module.cpp" in tenon.json("module", "new", "empty")["files"]
    tenon.write("full/mine.txt", "mine")
    tenon.write("file", "mine")
    before = snapshot(tenon.root)
    for name in ("full", "file"):
        assert tenon.error("module", "new", name)["code"] == "conflict"
    assert snapshot(tenon.root) == before


def test_the_verbs_are_for_staff(tenon):
    for verb in ("new x", "build", "check", "dev"):
        assert "for staff only" in tenon.run("sh", "-c", f"tenon module {verb}", status=1).text


def test_a_build_replaces_files_by_rename_and_the_manifest_last(tenon):
    folder = start(tenon)
    asset = tenon.write("weather/assets/old/cities.txt", "Oslo")
    tenon.run("module", "build", "weather")
    dist = folder / "dist/weather"
    assert (dist / "assets/old/cities.txt").read_text() == "Oslo"
    with (dist / "libweather.so").open("rb") as library, (dist / "module.json").open("rb") as manifest:
        before = snapshot(dist)
        asset.unlink()
        edit(folder / "module.c", '"Hello, "', '"Welcome, "')
        tenon.run("module", "build", "weather")
        assert library.read() == before[dist / "libweather.so"][1]
        assert os.fstat(library.fileno()).st_nlink == os.fstat(manifest.fileno()).st_nlink == 0
    assert (dist / "module.json").stat().st_ctime_ns >= (dist / "libweather.so").stat().st_ctime_ns
    assert sorted(file.name for file in dist.parent.rglob("*")) == ["libweather.so", "module.json", "weather"]
    assert tenon.run("weather", "hello", "Ada").out == "Welcome, Ada!\n"


@pytest.mark.parametrize(
    ("file", "old", "new", "part"),
    [
        ("module.c", "free(self);", "free(self)", "module.c:"),
        ("module.c", "free(self);", "void absent(void); absent();", "undefined reference to `absent'"),
        ("module.c", '"type": "string"', '"type": "text"', "inputSchema"),
        ("module.c", "(void)setup;", "#error stop", "#error stop"),
        ("module.json", '"0.1.0"', '"first"', "'first' is no version"),
        ("module.json", '"0.1.0",', '"0.1.0"', "module.json:4"),
        ("module.json", '"weather"', '"../weather"', "no name for a module"),
        ("CMakeLists.txt", "module.c)", "gone.c)", "Cannot find source file"),
    ],
)
def test_a_failed_build_names_the_fault_and_leaves_dist_alone(tenon, file, old, new, part):
    folder = start(tenon)
    tenon.run("module", "build", "weather")
    before = snapshot(folder / "dist")
    edit(folder / file, old, new)
    assert part in tenon.error("module", "build", "weather", status=None)["message"]
    assert snapshot(folder / "dist") == before


def test_a_moved_folder_builds_again(tenon):
    folder = start(tenon)
    tenon.run("module", "build", "weather")
    moved = folder.rename(tenon.root / "moved away")
    assert tenon.json("module", "build", moved)["folder"] == str(moved / "dist/weather")


def test_check_builds_a_source_folder_that_has_changed(tenon):
    folder = start(tenon)
    assert tenon.json("module", "check", "weather")["folder"] == str(folder / "dist/weather")
    assert tenon.run("module", "check", "weather", env=only_programs(tenon)).err == ""
    edit(folder / "module.c", "free(self);", "(void)self; abort();")
    assert "FAILED   shutdown" in tenon.run("module", "check", "weather", status=1).out


def test_c_needs_nothing_of_cpp_and_make_will_do(tenon):
    start(tenon)
    env = {**only_programs(tenon, "cmake", "make", "cc", "as", "ld"), "CXX": "/nonexistent"}
    tenon.run("module", "build", "weather", env=env)
    assert "Makefile" in os.listdir(tenon.root / "weather/build/tenon")
    assert "nlohmann" not in (tenon.root / "weather/build/tenon/CMakeCache.txt").read_text()


@pytest.mark.parametrize(
    ("lang", "programs", "variables", "cause"),
    [
        ("cpp", [], {}, "cmake is not installed"),
        ("cpp", ["cmake"], {}, "neither ninja nor make is installed"),
        ("cpp", ["cmake", "ninja"], {"CXX": "absent++"}, "the compiler that CXX names does not exist"),
        ("cpp", ["cmake", "ninja"], {}, "no C++ compiler is installed"),
        ("c", ["cmake", "ninja"], {}, "no C compiler is installed"),
        ("rust", [], {}, "cargo is not installed"),
        ("rust", ["cargo"], {}, "rustc is not installed"),
        ("rust", ["cargo", "rustc"], {}, "Rust links with a C compiler, and none is installed"),
    ],
)
def test_a_missing_tool_is_named_with_its_package(tenon, lang, programs, variables, cause):
    start(tenon, lang=lang)
    env = {**only_programs(tenon, *programs), "CC": "", "CXX": "", **variables}
    error = tenon.error("module", "build", "weather", env=env)
    assert error["message"] == cause
    assert "apt install" in error["hint"]


def test_a_folder_that_is_no_source_says_what_it_is(tenon):
    assert tenon.error("module", "build", "absent")["code"] == "not_found"
    assert "holds no module.json" in tenon.error("module", "check")["message"]
    tenon.write("notes/module.json", {"name": "notes", "version": "1.0.0"})
    assert json.loads((tenon.root / tenon.json("module", "build", "notes")["folder"] / "module.json").read_text())
    tenon.write("notes/module.c", "")
    for verb in ("build", "check"):
        assert "no CMakeLists.txt" in tenon.error("module", verb, "notes", status=2)["message"]
    start(tenon)
    tenon.run("module", "build", "weather")
    assert "is a built module" in tenon.error("module", "build", "weather/dist/weather", status=2)["message"]


def test_dev_rebuilds_on_each_change_and_outlives_a_failure(tenon):
    source = start(tenon) / "module.c"
    with tenon.start("--json", "module", "dev", "weather", stdout=subprocess.PIPE) as dev:
        try:
            events = (json.loads(line) for line in dev.stdout)
            assert [next(events)["type"], next(events)["type"]] == ["watching", "built"]
            edit(source, '"Hello, "', "oops")
            assert "oops" in next(events)["error"]["message"]
            assert tenon.run("weather", "hello", "Ada").out == "Hello, Ada!\n"
            tenon.write("saved.c", source.read_text().replace("oops", '"Welcome, "')).rename(source)
            assert next(events)["type"] == "built"
            assert tenon.run("weather", "hello", "Ada").out == "Welcome, Ada!\n"
            dev.send_signal(signal.SIGTERM)
            assert list(events) == []
            assert dev.wait() == 0
        finally:
            dev.kill()


def test_a_running_host_takes_up_a_new_build(tenon):
    source = start(tenon) / "module.c"
    tenon.run("module", "build", "weather")
    script = "while read -r name; do tenon weather hello $name </dev/null; done"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with tenon.start("sh", "-c", script, env={"TENON_MODULES_WORKERS": "weather"}, **pipes) as host:
        host.stdin.write(b"Ada\n")
        assert host.stdout.readline() == b"Hello, Ada!\n"
        edit(source, '"Hello, "', '"Welcome, "')
        tenon.run("module", "build", "weather")
        assert host.communicate(b"Grace\n", 60)[0] == b"Welcome, Grace!\n"
