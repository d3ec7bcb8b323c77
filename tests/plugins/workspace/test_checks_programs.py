"""Checks whose program is not installed."""

import pytest
from conftest import write_file, write_script

CASE = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(1, %d)\n"
UV = {"uv.lock": "", "pyproject.toml": "[tool.pytest.ini_options]\n"}


@pytest.fixture(autouse=True)
def without_managers(tenon):
    """Whatever this machine has, these act as a shell does without them. Debian's Python has pytest."""
    for name in ("uv", "poetry", "pnpm", "deno"):
        write_script(tenon.root / ".bin" / name, f"echo 'bash: line 1: {name}: command not found'; exit 127")
    tenon.env["PATH"] = f"{tenon.root}/.bin:/usr/bin:/bin"


def check(tenon, files, status):
    for name, content in files.items():
        tenon.write(name, content)
    return tenon.json("project", "check", status=status)


@pytest.mark.parametrize(("number", "status"), [(1, "passed"), (2, "failed")])
def test_the_tests_run_another_way_where_the_manager_is_missing(tenon, number, status):
    files = {**UV, "src/shop.py": "", "tests/test_a.py": "import shop\n" + CASE % number}
    (result,) = check(tenon, files, number - 1)["checks"]
    assert (result["status"], result["command"]) == (status, "PYTHONPATH=src python3 -m pytest")
    assert result["insteadOf"] == "uv run pytest" and "missingProgram" not in result
    assert "since uv is not installed" in tenon.run("project", "check", status=None).out


def test_the_projects_environment_goes_first_and_unittest_stands_in_for_pytest(tenon):
    write_script(tenon.root / ".venv/bin/python", 'exec /usr/bin/python3 -S "$@"')
    (result,) = check(tenon, {**UV, "tests/test_a.py": CASE % 1}, 0)["checks"]
    assert result["command"] == ".venv/bin/python -m unittest discover -s tests"


def test_another_way_that_lacks_the_dependencies_is_no_failure_of_the_code(tenon):
    report = check(tenon, {**UV, "tests/test_a.py": "import not_installed\n" + CASE % 1}, 1)
    (result,) = report["checks"]
    assert (report["status"], result["command"], result["missingProgram"]) == ("nothing_ran", "uv run pytest", "uv")
    assert "not_installed" in result["notes"][0] and "pipx install uv" in result["notes"][-1]


def test_a_target_that_only_wraps_the_tests_runs_without_its_manager(tenon):
    files = {**UV, "tests/test_a.py": CASE % 1, "Makefile": "test:\n\tuv sync\n\tuv run pytest -x\n"}
    assert [it["insteadOf"] for it in check(tenon, files, 0)["checks"]] == ["uv run pytest", "make test"]
    report = check(tenon, {"Makefile": "test:\n\tuv run pytest\n\t./more-tests\n"}, 1)
    assert (report["status"], report["checks"][1]["missingProgram"]) == ("nothing_ran", "uv")


def test_npm_runs_the_members_scripts_where_pnpm_is_missing(tenon):
    # All that is asked of npm here is to run a package's script.
    write_script(tenon.root / ".bin/npm", """exec sh -c "$(sed -n 's/.*"test": "\\(.*\\)"/\\1/p' package.json)" """)
    files = {
        "package.json": {"scripts": {"test": "pnpm -r test"}},
        "pnpm-workspace.yaml": "packages: [a, b]",
        **{f"{name}/package.json": {"scripts": {"test": "touch ran"}} for name in "ab"},
    }
    (result,) = check(tenon, files, 0)["checks"]
    assert result["command"] == "(cd a && npm run test) && (cd b && npm run test)"
    assert (tenon.root / "b/ran").exists()


def test_the_installed_maven_stands_in_for_a_wrapper_that_cannot_download(tenon):
    write_script(tenon.root / "mvnw", "echo 'wget: Failed to fetch https://x.test/apache-maven-3.9.9-bin.zip'; exit 1")
    write_script(tenon.root / ".bin/mvn", "echo '[INFO] Tests run: 1, Failures: 0, Errors: 0, Skipped: 0'")
    assert check(tenon, {"pom.xml": ""}, 0)["checks"][0]["command"] == "mvn test"


def test_the_tests_of_one_part_do_not_make_up_for_a_part_that_cannot_run(tenon):
    report = check(tenon, {"test_a.py": CASE % 1, "web/deno.json": {}}, 1)
    assert [report["status"], *(it["status"] for it in report["checks"])] == ["nothing_ran", "passed", "nothing_ran"]
    assert "deno is not installed" in tenon.run("project", "check", status=1).out


def test_a_rule_that_denies_the_other_way_holds(tenon):
    tenon.settings({"permissions": {"shell": {"deny": ["python3 *", "pytest"]}}})
    (result,) = check(tenon, {**UV, "tests/test_a.py": "def test_a(): pass"}, 1)["checks"]
    assert result["missingProgram"] == "uv" and "denied" in result["notes"][0]


@pytest.mark.parametrize(
    ("command", "missing", "status"),
    [
        ("no-such-program", "no-such-program", "nothing_ran"),
        ("sh -c no-such-program", "no-such-program", "nothing_ran"),
        ("env no-such-program", "no-such-program", "nothing_ran"),
        ("make absent", "no-such-program", "nothing_ran"),
        ("node_modules/.bin/jest", "jest", "nothing_ran"),
        ("python3 -S -m pytest", "pytest", "nothing_ran"),
        ("uv run pytest | cat", "uv", "nothing_ran"),
        ("./gone.sh", None, "failed"),
        ("make gone", None, "failed"),
        ("bash own.sh", None, "failed"),
        ("python3 -m gone", None, "failed"),
        ("no-such-program; echo wrong; false", None, "failed"),
        ("no-such-program; echo right", None, "passed"),
    ],
)
def test_a_missing_program_is_told_from_a_fault_of_the_project(tenon, command, missing, status):
    tenon.settings({"project": {"validationCommands": [command]}})
    files = {"Makefile": "absent:\n\tno-such-program\ngone:\n\t./gone\n", "own.sh": "misspelt_function\n"}
    (result,) = check(tenon, files, None)["checks"]
    assert (result.get("missingProgram"), result["status"]) == (missing, status)


def doctor_on_checks(tenon):
    return [it for it in tenon.json("doctor") if it["message"].startswith("checks: ")]


def test_the_doctor_names_each_missing_program_with_its_fix(tenon):
    assert doctor_on_checks(tenon) == []
    tenon.write("pytest.ini", "")
    assert [it["status"] for it in doctor_on_checks(tenon)] == ["ok"]
    write_script(tenon.root / ".venv/bin/python", "touch ran")
    tenon.write("web/package.json", {"scripts": {"test": "svelte-check && react-scripts test"}})
    write_script(tenon.root / "node_modules/.bin/svelte-check", "")
    write_script(tenon.root / ".bin/npm", "")
    python, node = doctor_on_checks(tenon)
    assert "pytest is not installed" in python["message"] and "tries `python3 -m pytest`" in python["message"]
    assert "react-scripts is not installed" in node["message"] and "npm install" in node["hint"]
    assert not (tenon.root / "ran").exists()
    tenon.settings({"project": {"validationCommands": ["no-such-program --all"]}})
    assert "no-such-program is not installed" in doctor_on_checks(tenon)[0]["message"]


def test_a_check_reads_what_its_tools_have_downloaded_and_not_their_credentials(tenon):
    home = tenon.top / "user"
    dist = ".gradle/wrapper/dists/gradle-9-bin/hash"
    for name in (
        ".nuget/packages/a",
        ".gradle/caches/modules-2/a",
        f"{dist}/gradle-9/a",
        f"{dist}/gradle-9-bin.zip.ok",
    ):
        write_file(home / name, "")
    for name in (".nuget/NuGet/NuGet.Config", ".gradle/gradle.properties", ".gem/credentials"):
        write_file(home / name, "the-secret")
    tenon.env["HOME"] = str(home)
    reads = f'cat ~/.nuget/packages/a "$GRADLE_RO_DEP_CACHE/modules-2/a" ~/{dist}/*/a ~/{dist}/*.ok'
    locks = f"touch ~/{dist}/lock && mkdir -p ~/.gradle/caches/modules-2/new"
    tenon.settings({"project": {"validationCommands": [reads, locks, "! grep -r secret ~"]}})
    check(tenon, {}, 0)
    assert not (home / dist / "lock").exists()


@pytest.mark.parametrize("folder", ["backend/api", "src/api", "backend/services/api"])
def test_a_package_below_a_likely_folder_is_checked(tenon, folder):
    for at in (".", folder):
        tenon.write(f"{at}/package.json", {"scripts": {"test": "node --test"}})
    assert tenon.json("project", "profile")["validationCommands"] == ["npm run test", f"cd {folder} && npm run test"]


def test_python_tests_beside_a_package_json_are_checked(tenon):
    tenon.write("package.json", {"scripts": {"test": "node --test"}})
    tenon.write("tests/test_a.py", "def test_it():\n    assert False\n")
    assert [it for it in tenon.json("project", "profile")["validationCommands"] if "pytest" in it]
