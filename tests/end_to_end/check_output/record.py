"""record.py [NAME...]: runs real programs on small projects, and saves what they print beside this file.

It needs gcc, clang-19, cmake, cargo, go, pytest and npm. Each file starts with the exit status, and the
project's folder stands in it as /project.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
NODE_PACKAGES = ["typescript@5.9.3", "eslint@9.39.1", "vitest@3.2.4", "jest@30.2.0", "pnpm@10.18.0"]

C = {
    "src/a.c": '#include "b.h"\nint main(void) {\n  int unused;\n  return missing;\n}\n',
    "src/b.h": "void f(int);\nvoid f(long);\n",
    "link.c": "int gone(void);\nint main(void) { return gone(); }\n",
}
CMAKE = "cmake_minimum_required(VERSION 3.20)\nproject(x C)\nenable_testing()\n"
CTEST = "cmake -S . -B build >/dev/null && cmake --build build >/dev/null && ctest --test-dir build --output-on-failure"
CTESTS = """add_executable(sum sum.c)
add_test(NAME good COMMAND true)
add_test(NAME sum COMMAND sum)
add_test(NAME "bad one" COMMAND false)
add_test(NAME off COMMAND true)
set_tests_properties(off PROPERTIES DISABLED ON)
"""
CARGO = {"Cargo.toml": '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n'}
RUST_TESTS = """#[test]
fn good() {}
#[test]
#[ignore]
fn later() {}
#[test]
fn sum() {
    assert_eq!(1 + 1, 3);
}
"""
TYPESCRIPT = {"tsconfig.json": '{"compilerOptions": {"types": []}}', "src/a.ts": "export {};\nconst n: number = 'x';\n"}
JS_TESTS = (
    "test('good', () => {});\ntest.skip('later', () => {});\ntest('sum', () => {\n  expect(1 + 1).toBe(3);\n});\n"
)
PYTEST = "/usr/bin/python3 -m pytest -p no:cacheprovider"
PYTHON_TESTS = """import pytest
def test_good(): pass
@pytest.mark.skip
def test_later(): pass
def test_sum():
    assert 1 + 1 == 3
"""
GO = {"go.mod": "module example.com/x\n\ngo 1.19\n", "x.go": "package x\n"}
GO_TESTS = """package sub
import "testing"
func TestGood(t *testing.T) { t.Log("fine") }
func TestLater(t *testing.T) { t.Skip() }
func TestSum(t *testing.T) {
	t.Errorf("got %d, want 3", 1+1)
}
"""
GO_GOOD = 'package sub\nimport "testing"\nfunc TestGood(t *testing.T) {}\n'
NODE_TESTS = """const { test } = require('node:test');
test('good', () => {});
test('sum', () => {
  require('assert').equal(2, 3);
});
"""
UNITTESTS = """import unittest
class T(unittest.TestCase):
    def test_good(self): pass
    def test_sum(self):
        self.assertEqual(2, 3)
"""

RUNS = {
    "gcc": (C, "gcc -Wall -fdiagnostics-color=always -c src/a.c"),
    "gcc_link": (C, "gcc -g link.c"),
    "clang": (C, "clang-19 -Wall -c src/a.c"),
    "cmake": ({"CMakeLists.txt": CMAKE + "add_executable(x gone.c)\n"}, CTEST),
    "ninja": (
        {**C, "CMakeLists.txt": CMAKE + "add_executable(x src/a.c)\n"},
        "cmake -GNinja -B b >/dev/null; ninja -C b",
    ),
    "ctest": (
        {"CMakeLists.txt": CMAKE + CTESTS, "sum.c": "#include <assert.h>\nint main(void) { assert(1 + 1 == 3); }\n"},
        CTEST,
    ),
    "ctest_none": ({"CMakeLists.txt": CMAKE}, CTEST),
    "cargo_check": ({**CARGO, "src/lib.rs": 'pub fn f() -> u8 {\n    "x"\n}\nuse std::fmt;\n'}, "cargo check"),
    "cargo_test": ({**CARGO, "src/lib.rs": RUST_TESTS}, "cargo test"),
    "cargo_good": ({**CARGO, "src/lib.rs": "#[test]\nfn good() {}\n"}, "cargo test"),
    "cargo_none": ({**CARGO, "src/lib.rs": ""}, "cargo test"),
    "tsc": (TYPESCRIPT, "tsc --noEmit"),
    "tsc_pretty": (TYPESCRIPT, "tsc --noEmit --pretty"),
    "pnpm": (
        {
            "package.json": "{}",
            "pnpm-workspace.yaml": "packages: ['packages/*']\n",
            "packages/a/package.json": '{"name": "a", "scripts": {"test": "vitest run --globals"}}',
            "packages/a/a.test.js": JS_TESTS,
            "packages/b/package.json": '{"name": "b", "scripts": {"test": "tsc --noEmit"}}',
            **{f"packages/b/{path}": content for path, content in TYPESCRIPT.items()},
        },
        "pnpm -r --no-bail run test",
    ),
    "eslint": (
        {
            "eslint.config.js": "module.exports = [{rules: {'no-undef': 'error', 'no-unused-vars': 'warn'}}];",
            "src/a.js": "const unused = 1;\nmissing();\n",
            "src/b.js": "const = ;\n",
        },
        "eslint src",
    ),
    "vitest": ({"src/a.test.js": JS_TESTS}, "vitest run --globals"),
    "vitest_broken": ({"src/a.test.js": "import './gone.js';\n"}, "vitest run --globals"),
    "vitest_none": ({}, "vitest run"),
    "jest": ({"package.json": "{}", "src/a.test.js": JS_TESTS}, "jest"),
    "jest_broken": ({"package.json": "{}", "src/a.test.js": "require('./gone.js');\n"}, "jest"),
    "jest_none": ({"package.json": "{}"}, "jest --passWithNoTests"),
    "node": ({"a.test.js": NODE_TESTS}, "node --test"),
    "node_none": ({}, "node --test"),
    "pytest": ({"tests/test_a.py": PYTHON_TESTS}, PYTEST),
    "pytest_short": ({"tests/test_a.py": PYTHON_TESTS}, PYTEST + " -q --tb=short"),
    "pytest_broken": ({"tests/test_a.py": "\nimport gone\n"}, PYTEST),
    "pytest_none": ({}, PYTEST),
    "unittest": ({"test_a.py": UNITTESTS}, "/usr/bin/python3 -m unittest"),
    "unittest_none": ({}, "/usr/bin/python3 -m unittest"),
    "go_build": ({**GO, "sub/a.go": "package sub\n\nvar n = missing\n"}, "go vet ./..."),
    "go_test": ({**GO, "sub/a_test.go": GO_TESTS}, "go test ./..."),
    "go_verbose": ({**GO, "sub/a_test.go": GO_TESTS}, "go test -v ./..."),
    "go_good": ({**GO, "sub/a_test.go": GO_GOOD}, "go test ./..."),
    "go_none": (GO, "go test ./..."),
}


def record(name, top):
    files, command = RUNS[name]
    # Vitest leaves a folder with its own name out of stack traces.
    folder = Path(tempfile.mkdtemp(dir=top))
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content)
    env = {**os.environ, "CI": "true", "RUST_BACKTRACE": "0", "PATH": f"{top}/node_modules/.bin:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-c", f"exec 2>&1; {command}"], cwd=folder, env=env, input="", capture_output=True, text=True
    )
    output = done.stdout.replace(str(folder), "/project").replace(str(top), "/tools")
    (HERE / f"{name}.txt").write_text(f"{done.returncode}\n{output}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch).resolve()
        (top / "package.json").write_text(json.dumps({"private": True}))
        subprocess.run(["npm", "install", "--silent", *NODE_PACKAGES], cwd=top, check=True)
        for name in sys.argv[1:] or RUNS:
            record(name, top)
