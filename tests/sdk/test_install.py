"""An installed tree, moved elsewhere, is all that an author needs."""

import json
import shlex
import shutil
import subprocess

import pytest
from conftest import BUILD, SOURCE
from sanitizers import SANITIZED

pytestmark = pytest.mark.skipif(bool(SANITIZED), reason="an author's code has no sanitizer")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    top = tmp_path_factory.mktemp("installed").resolve()
    subprocess.run(["cmake", "--install", BUILD, "--prefix", top / "first"], check=True, capture_output=True)
    return (top / "first").rename(top / "moved here")


@pytest.fixture
def tenon(tenon, prefix):
    tenon.program = prefix / "bin/tenon"
    tenon.env.update(PATH=f"{prefix}/bin:{tenon.env['PATH']}", PKG_CONFIG_PATH=str(prefix / "lib/pkgconfig"))
    del tenon.env["TENON_MODULE_PATH"]
    return tenon


def output_of(tenon, *command):
    return subprocess.check_output(command, cwd=tenon.root, env=tenon.env, text=True)


def pkg_config(tenon, *words):
    return shlex.split(output_of(tenon, "pkg-config", *words))


def test_nothing_that_an_author_builds_with_names_the_checkout(prefix):
    files = [file for part in ("lib/cmake", "lib/pkgconfig") for file in (prefix / part).rglob("*") if file.is_file()]
    assert len(files) > 5
    for file in files:
        assert str(SOURCE) not in file.read_text() and str(BUILD) not in file.read_text(), file
        assert file.read_text() == (BUILD / file.relative_to(prefix)).read_text()
    assert (prefix / "share/tenon/schemas/module.schema.json").is_file()


@pytest.mark.parametrize("lang", ["cpp", "c", "rust", "python", "shell"])
def test_the_whole_path_from_nothing_to_an_installed_bundle(tenon, lang):
    tenon.run("module", "new", "weather", "--lang", lang)
    tenon.run("module", "build", "weather", "--test", timeout=600)
    report = tenon.json("module", "check", "weather")
    unpassed = {it["name"]: it["status"] for it in report["checks"] if it["status"] != "passed" or it["findings"]}
    of_libraries = ("exports", "abi", "code", "cancellation") if lang in ("python", "shell") else ()
    assert unpassed == dict.fromkeys(of_libraries, "skipped")
    tenon.run("bundle", "pack", "weather", "-o", "weather.tenon")
    shutil.rmtree(tenon.root / "weather")
    tenon.run("bundle", "install", "weather.tenon", "--allow-unsigned")

    assert tenon.run("weather", "hello", "--name", "X").out == "Hello, X!\n"
    assert tenon.run("sh", "-c", "tenon weather hello --name X").out == "Hello, X!\n"
    assert tenon.tool("weather_hello", {"name": "Zoë"}) == "Hello, Zoë!"
    assert "Greet people with `tenon weather hello`." in tenon.run("agents-md").out
    refusal = tenon.tool("write_file", {"path": ".agents/greetings/ada.txt", "content": "Hi"}, status=1)["error"]
    assert "Run `tenon weather hello` instead." in refusal["hint"]


@pytest.mark.parametrize(
    ("compiler", "flags", "sign"),
    [
        ("clang++-19", "", "clang version"),
        ("clang++-19", "-stdlib=libc++", "libc++.so"),
        ("g++", "-D_GLIBCXX_USE_CXX11_ABI=0", "_ZNSs"),
    ],
)
def test_a_module_of_another_toolchain_loads(tenon, compiler, flags, sign):
    tenon.run("module", "new", "other")
    source = tenon.root / "other/module.cpp"
    throws = 'if (input.name == "trouble") throw std::runtime_error("thrown");\n  return "Hello'
    source.write_text(source.read_text().replace('return "Hello', throws))
    tenon.run("module", "build", "other", env={"CXX": compiler, "CXXFLAGS": flags}, timeout=400)
    assert sign.encode() in (tenon.root / "other/dist/other/libother.so").read_bytes()
    tenon.env["TENON_MODULE_PATH"] = "other/dist"
    assert tenon.run("other", "hello", "Zoë " * 20).out == f"Hello, {'Zoë ' * 20}!\n"
    assert "thrown" in tenon.error("other", "hello", "trouble")["message"]
    tenon.run("module", "check", "other")


def test_the_runtime_embeds_in_another_program(tenon, prefix):
    example = prefix / "share/tenon/examples/embedding"
    output_of(tenon, "cmake", "-G", "Ninja", "-S", example, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of(tenon, "cmake", "--build", "build")
    compiled = next((tenon.root / "build").rglob("main.cpp.o"))
    output_of(tenon, "c++", compiled, "-o", "by-hand", *pkg_config(tenon, "--libs", "tenon-runtime"))
    tenon.write("notes.txt", "embedded\n")
    for program in ("build/embedding", "./by-hand"):
        assert "read_file" in output_of(tenon, program).split()
        assert "embedded" in output_of(tenon, program, "read_file", json.dumps({"path": "notes.txt"}))
