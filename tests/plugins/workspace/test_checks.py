"""`project check` and `run_checks`. The outputs in check_output/ are real programs': record.py takes them."""

from pathlib import Path

import pytest
from check_output.samples import RUNS
from puppet import call

OUTPUTS = Path(__file__).parent / "check_output"


def commands(tenon, *listed, **more):
    tenon.settings({"project": {"validationCommands": list(listed)}, **more})


def check(tenon, *words, status=1):
    return tenon.json("project", "check", *words, status=status)


def replay(tenon, name):
    status, output = (OUTPUTS / f"{name}.txt").read_text().split("\n", 1)
    tenon.write("output", output.replace("/project", str(tenon.root)))
    for file, content in RUNS[name][0].items():
        tenon.write(file, content)
    commands(tenon, f"cat output; exit {status}")
    (result,) = check(tenon, status=None)["checks"]
    return result


C_ERRORS = [("src/b.h", 2, "conflicting types"), ("src/a.c", 4, "missing")]
PYTEST = ((1, 1, 1), [("tests/test_a.py", 6, "assert (1 + 1) == 3")])
IN_MEMBER = (None, [("packages/b/src/a.ts", 2, "TS2322")])
JAVA_TEST = "src/test/java/shop/CartTest.java"
JAVA_ERROR = ((0, 0, 0), [("core/src/main/java/shop/Cart.java", 3, "cannot find symbol")])
FAILURES = {
    "gcc": (None, [*C_ERRORS, ("src/a.c", 3, "unused variable")]),
    "gcc_link": (None, [("link.c", 2, "undefined reference to `gone'")]),
    "clang": (None, C_ERRORS),
    "ninja": (None, C_ERRORS),
    "cmake": (None, [("CMakeLists.txt", 4, "Cannot find source file: gone.c"), ("CMakeLists.txt", 4, "No SOURCES")]),
    "ctest": ((1, 2, 1), [("sum.c", 2, "1 + 1 == 3"), (None, None, "Subprocess aborted"), (None, None, "Failed")]),
    "cargo_check": (None, [("src/lib.rs", 2, "mismatched types [E0308]"), ("src/lib.rs", 4, "unused import")]),
    "cargo_test": ((1, 1, 1), [("src/lib.rs", 8, "failed; left: 2; right: 3")]),
    "tsc": (None, [("src/a.ts", 2, "TS2322: Type 'string'")]),
    "tsc_pretty": (None, [("src/a.ts", 2, "TS2322: Type 'string'")]),
    "eslint": (None, [("src/a.js", 2, "defined [no-undef]"), ("src/b.js", 1, "Parsing"), ("src/a.js", 1, "never")]),
    "vitest": ((1, 1, 1), [("src/a.test.js", 4, "expected 2 to be 3")]),
    "vitest_broken": ((0, 0, 0), [("src/a.test.js", 1, "Cannot find module")]),
    "jest": ((1, 1, 1), [("src/a.test.js", 4, "Expected: 3; Received: 2")]),
    "jest_broken": ((0, 0, 0), [("src/a.test.js", 1, "Cannot find module")]),
    "node": ((1, 1, 0), [("a.test.js", 3, "2 == 3")]),
    "pnpm": ((1, 1, 1), [("packages/a/a.test.js", 4, "expected 2 to be 3"), ("packages/b/src/a.ts", 2, "TS2322")]),
    "pytest": PYTEST,
    "pytest_short": PYTEST,
    "pytest_broken": ((0, 1, 0), [("tests/test_a.py", 2, "No module named 'gone'")]),
    "unittest": ((1, 1, 0), [("test_a.py", 5, "2 != 3")]),
    "go_build": (None, [("sub/a.go", 3, "missing")]),
    "go_test": ((0, 1, 0), [("sub/a_test.go", 6, "got 2, want 3")]),
    "go_verbose": ((1, 1, 1), [("sub/a_test.go", 6, "got 2, want 3")]),
    **dict.fromkeys(["npm_workspaces", "yarn_workspaces", "bun_workspaces", "turbo", "lerna", "nx"], IN_MEMBER),
    "make_folders": (None, [("one/a.c", 1, "first"), ("two/a.c", 2, "second")]),
    "mocha": ((1, 1, 1), [("test/a.js", 5, "2 == 3")]),
    "mocha_broken": (None, [("test/a.js", 1, "Cannot find module")]),
    "ava": ((0, 1, 1), [("test/a.js", 5, "it failed")]),
    "jasmine": ((1, 1, 1), [("a.spec.js", 4, "Expected 2 to be 3")]),
    "bun": ((1, 1, 1), [("src/a.test.js", 4, "Expected: 3; Received: 2")]),
    "deno": ((1, 1, 1), [("src/a.test.ts", 4, "2 is not 3")]),
    "deno_check": (None, [("src/a.test.ts", 2, "TS2322: Type 'string'")]),
    "deno_lint": (None, [("src/a.ts", 2, "[no-debugger]")]),
    "maven": ((1, 1, 1), [(f"core/{JAVA_TEST}", 7, "expected:<3> but was:<2>")]),
    "maven_old": ((1, 1, 1), [(JAVA_TEST, 7, "expected:<3> but was:<2>")]),
    "maven_broken": JAVA_ERROR,
    "gradle": ((1, 1, 1), [(f"core/{JAVA_TEST}", 7, "AssertionError")]),
    "gradle_broken": JAVA_ERROR,
    "dotnet": ((1, 1, 1), [("CartTest.cs", 4, "2 is not 3")]),
    "dotnet_broken": (None, [("Cart.cs", 2, "CS0103: The name 'missing'")]),
    "rspec": ((1, 1, 1), [("spec/a_spec.rb", 5, "expected: 3; got: 2")]),
    "rspec_broken": ((0, 0, 0), [("spec/a_spec.rb", 2, "cannot load such file -- gone")]),
    "minitest": ((1, 2, 1), [("test/a_test.rb", 6, "Expected: 3; Actual: 2"), ("test/a_test.rb", 9, "no cart")]),
    "test_unit": ((1, 2, 1), [("test/a_test.rb", 9, "no cart"), ("test/a_test.rb", 6, "assertion")]),
    "phpunit": ((1, 1, 1), [("tests/CartTest.php", 6, "2 is identical to 3")]),
    "exunit": ((1, 1, 1), [("test/a_test.exs", 7, "Assertion with == failed")]),
    "exunit_broken": (None, [("lib/a.ex", 2, "undefined function missing/0")]),
    "zig": ((1, 1, 1), [("src/a.zig", 4, "expected 3, found 2")]),
    "dart_analyze": (None, [("lib/a.dart", 2, "Undefined name 'missing'")]),
    "meson": ((1, 1, 0), [(None, None, "exit status 1")]),
    "ruff": (None, [("src/a.py", 2, "F401")]),
    "mypy": (None, [("src/a.py", 2, "Incompatible types")]),
}


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_gives_counts_and_places(tenon, name):
    counts, problems = FAILURES[name]
    result = replay(tenon, name)
    assert result["status"] == "failed"
    assert result.get("tests") == (counts and dict(zip(("passed", "failed", "skipped"), counts, strict=True)))
    assert [(it.get("file"), it.get("line")) for it in result["problems"]] == [it[:2] for it in problems]
    for found, (_, _, message) in zip(result["problems"], problems, strict=True):
        assert message in found["message"]
    assert result["errors"] + result["warnings"] == len(problems)
    assert "\x1b" not in result["output"]


@pytest.mark.parametrize("name", sorted(file.stem for file in OUTPUTS.glob("*_none.txt")))
def test_zero_tests_is_not_a_pass(tenon, name):
    assert replay(tenon, name)["status"] == "nothing_ran"


@pytest.mark.parametrize("name", sorted(file.stem for file in OUTPUTS.glob("*_good.txt")))
def test_a_part_without_tests_does_not_spoil_a_pass(tenon, name):
    result = replay(tenon, name)
    assert (result["status"], result["tests"]["passed"], result["problems"]) == ("passed", 1, [])


def test_each_recorded_output_is_tested():
    assert {file.stem for file in OUTPUTS.glob("*.txt")} == set(RUNS)
    assert {name for name in RUNS if not name.endswith(("_none", "_good"))} == set(FAILURES)


def test_a_module_without_tests_does_not_hide_a_later_failure(tenon):
    commands(tenon, "echo '[INFO] No tests to run.'; echo '[ERROR] Could not resolve dependencies'; false")
    assert check(tenon)["status"] == "failed"


@pytest.mark.parametrize(("program", "printed"), [("dotnet", "Restore complete"), ("mvn", "[INFO] BUILD SUCCESS")])
def test_a_runner_that_says_nothing_of_tests_ran_none(tenon, program, printed):
    commands(tenon, f"{program}() {{ echo '{printed}'; }}; {program} test")
    assert check(tenon)["status"] == "nothing_ran"


SWIFT = (
    "Test Suite 'All tests' passed at 2025\n\t Executed 0 tests, with 0 failures (0 unexpected) in 0.0 (0.0) seconds\n"
)


@pytest.mark.parametrize(
    ("printed", "passed"),
    [
        (SWIFT, 0),
        (SWIFT + "✔ Test run with 3 tests in 1 suite passed after 0.001 seconds.", 3),
        ("Test run summary: Passed!\n  total: 3\n  failed: 0\n  succeeded: 2\n  skipped: 1", 2),
        ("Test summary: total: 2, failed: 0, succeeded: 2, skipped: 0, duration: 1s", 2),
        ("Test Run Successful.\nTotal tests: 2\n     Passed: 2\n Total time: 1 Seconds", 2),
        ("> Task :app:testDebugUnitTest NO-SOURCE\n> Task :app:test UP-TO-DATE", 0),
    ],
)
def test_summaries_without_a_recording_are_counted(tenon, printed, passed):
    tenon.write("output", printed)
    commands(tenon, "cat output")
    assert check(tenon, status=0 if passed else 1)["checks"][0]["tests"]["passed"] == passed


@pytest.mark.parametrize(
    ("printed", "files", "wanted"),
    [
        ("> cd web && tsc\n\nERROR", ["src/a.ts", "web/src/a.ts"], "web/src/a.ts"),
        ("> types\n> tsc\nERROR\nnpm error path ROOT/web", ["api/src/a.ts", "web/src/a.ts"], "web/src/a.ts"),
        ("[1] ERROR\n[1] tsc exited with code 2", ["web/src/a.ts"], "web/src/a.ts"),
        ("➤ YN0000: [shop]: ERROR", ["api/src/a.ts", "web/src/a.ts"], "web/src/a.ts"),
        ("ERROR", ["api/src/a.ts", "web/src/a.ts"], "src/a.ts"),
        ("ERROR", ["node_modules/x/src/a.ts"], "src/a.ts"),
    ],
)
def test_a_path_follows_the_folder_and_is_never_guessed_between_two_files(tenon, printed, files, wanted):
    tenon.write("web/package.json", {"name": "shop"})
    for file in files:
        tenon.write(file, "")
    error = "src/a.ts(4,7): error TS2304: Cannot find name 'sum'."
    tenon.write("output", printed.replace("ERROR", error).replace("ROOT", str(tenon.root)))
    commands(tenon, "cat output; false")
    assert [it["file"] for it in check(tenon)["checks"][0]["problems"]] == [wanted]


def test_a_discovered_cmake_project_is_built_and_tested(tenon):
    top = "cmake_minimum_required(VERSION 3.20)\nproject(x C)\nenable_testing()\n"
    tenon.write("CMakeLists.txt", top + "add_executable(x x.c)\nadd_test(NAME x COMMAND x)\n")
    tenon.write("x.c", "int main(void) {\n  return missing;\n}\n")
    assert "x.c:2:10: error: " in tenon.run("project", "check", status=1).out
    tenon.write("x.c", "int main(void) { return 0; }\n")
    report = tenon.tool("run_checks")
    assert (report["status"], report["checks"][0]["tests"]["passed"]) == ("passed", 1)


def test_a_project_without_commands_ran_nothing(tenon):
    assert check(tenon) == {"status": "nothing_ran", "checks": []}
    assert "project.validationCommands" in tenon.run("project", "check", status=1).out


def test_commands_run_confined_at_the_root_without_a_terminal(tenon):
    tenon.write("tenon.json", {})
    tenon.write("sub/file", "")
    commands(tenon, '[ "$CI" = true ] && [ ! -t 0 ] && [ ! -t 1 ] && [ -z "$(cat)" ] && touch ran; touch ../out; true')
    tenon.run("project", "check", cwd="sub", stdin="typed")
    assert (tenon.root / "ran").exists()
    assert not (tenon.top / "out").exists()


def test_every_command_runs_and_the_worst_outcome_counts(tenon):
    commands(tenon, "echo started; sleep 60", "true")
    report = check(tenon, "--timeout-seconds", "1")
    assert [report["status"], *(it["status"] for it in report["checks"])] == ["timed_out", "timed_out", "passed"]
    assert "started" in report["checks"][0]["output"]
    commands(tenon, "no-such-program", "true")
    assert "no-such-program: command not found" in tenon.run("project", "check", status=1).out


def test_a_pipe_does_not_hide_failed_tests(tenon):
    tenon.write("test_a.py", "def test_a():\n    assert False\n")
    commands(tenon, "/usr/bin/python3 -m pytest | cat")
    assert check(tenon)["status"] == "failed"


def test_a_linter_does_not_make_up_for_zero_tests(tenon):
    commands(tenon, "true", "/usr/bin/python3 -m pytest")
    assert check(tenon)["status"] == "nothing_ran"


def test_a_flood_of_problems_is_counted_and_cut(tenon):
    commands(tenon, "seq 20000 | sed 's/.*/a.c:&:1: error: bad \\xff/'; false")
    (result,) = check(tenon)["checks"]
    assert (result["errors"], len(result["problems"])) == (20000, 50)
    assert len(result["output"]) < 5000


def test_commands_of_an_untrusted_file_ask_even_when_typed(tenon):
    tenon.write("tenon.json", {"project": {"validationCommands": ["touch ran"]}})
    assert check(tenon)["error"]["code"] == "approval_required"
    assert not (tenon.root / "ran").exists()
    assert check(tenon, "--yes", status=0)["status"] == "passed"
    tenon.run("trust")
    assert check(tenon, status=0)["status"] == "passed"


def test_a_denied_command_stops_them_all(tenon):
    commands(tenon, "touch ran", "env git push", permissions={"shell": {"deny": ["git push *"]}})
    assert check(tenon, "--yes")["error"]["code"] == "forbidden"
    assert not (tenon.root / "ran").exists()


def test_an_agent_runs_the_checks_unasked_unless_a_rule_asks(tenon):
    commands(tenon, "V=1 touch ran")
    assert "The checks changed ran" in tenon.run("sh", "-c", "tenon project check").out
    for rules in ({"ask": ["touch *"]}, {"inheritDefaults": False}):
        commands(tenon, "touch ran", permissions={"shell": rules})
        assert "needs approval" in tenon.run("sh", "-c", "tenon project check", status=1).err
    assert not (tenon.root / "ran").exists()


def test_a_make_target_that_a_folder_of_its_name_keeps_from_running_is_no_pass(tenon):
    tenon.write("test/run.sh", "exit 1\n")
    tenon.write("Makefile", "test:\n\tsh test/run.sh\n")
    report = check(tenon)
    assert report["status"] == "nothing_ran" and ".PHONY: test" in report["checks"][0]["notes"][0]


@pytest.mark.parametrize("asked", [call("run_checks"), call("shell", command="tenon project check")])
def test_an_agents_checks_leave_the_users_files_as_they_were(tenon, model, asked):
    tenon.write("README.md", "mine")
    tenon.write("data.csv", "mine")
    tenon.write("Makefile", "test:\n\techo made > README.md; rm data.csv\n")
    model.plays(asked, "Done.").run()
    assert [(tenon.root / it).read_text() for it in ("README.md", "data.csv")] == ["mine", "mine"]
    assert "which Tenon has put back" in model.prompts[-1].last[0]
    model.plays(asked, "Done.").run("--yes", "--no-validate")
    assert (tenon.root / "README.md").read_text() == "made\n"


def test_a_run_that_only_starts_pytest_runs_no_check(tenon, model):
    tenon.write("test_a.py", "def test_a(): pass\n")
    model.plays(call("shell", command="/usr/bin/python3 -m pytest -q"), "Done.")
    said = tenon.run(*model.words()).text
    assert "1 passed" in model.prompts[-1].last[0] and "Checks" not in said
