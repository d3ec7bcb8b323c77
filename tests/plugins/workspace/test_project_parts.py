"""Discovery in projects of several parts, and in each stack."""

import pytest

CRATE = '[package]\nname = "x"\nversion = "0.1.0"\nedition = "2021"\n'
CASE = "import unittest\nclass T(unittest.TestCase):\n    def test_it(self): pass\n"
DOTNET = "dotnet build && dotnet test --no-build"
UNITTEST = "python3 -m unittest discover -s"


def package(name=None, workspaces=None, **scripts):
    return {"name": name, "workspaces": workspaces or [], "scripts": scripts}


def profile(tenon, files):
    for name, content in files.items():
        tenon.write(name, content)
    return tenon.json("project", "profile")


MEMBERS = {"packages/a/package.json": package("a", test="mocha"), "packages/b/package.json": package("b", test="mocha")}
LAYOUTS = {
    "a Cargo workspace with a root package": (
        {"Cargo.toml": CRATE + '[workspace]\nmembers = ["tools/*"]', "tools/gen/Cargo.toml": CRATE},
        ["cargo check --workspace"],
    ),
    "a member with Rust tests": (
        {"Cargo.toml": '[workspace]\nmembers = ["a"]', "a/Cargo.toml": CRATE, "a/src/deep/mod.rs": "#[test]"},
        ["cargo test --workspace"],
    ),
    "a crate that the workspace excludes": (
        {"Cargo.toml": '[workspace]\nexclude = ["wasm"]', "wasm/Cargo.toml": CRATE},
        ["cargo check --workspace", "cd wasm && cargo check"],
    ),
    "tests of three languages beside two linters": (
        {
            "package.json": package(lint="x", typecheck="x"),
            "go.mod": "",
            "pytest.ini": "",
            "Cargo.toml": CRATE,
            "tests/a.rs": "",
        },
        ["cargo test", "go test ./...", "python3 -m pytest", "npm run typecheck", "npm run lint"],
    ),
    "nested Go modules": (
        {"go.mod": "", "tools/gen/go.mod": "", "examples/a/go.mod": ""},
        ["go test ./...", "cd tools/gen && go test ./..."],
    ),
    "a module that go.work leaves out": (
        {"go.work": "use ./a", "a/go.mod": "", "b/go.mod": ""},
        ["go test ./a/...", "cd b && GOWORK=off go test ./..."],
    ),
    "sibling folders": (
        {"client/package.json": package(test="x"), "client/yarn.lock": "", "server/pom.xml": "", "docs/Gemfile": ""},
        ["cd client && yarn run test", "cd server && mvn test"],
    ),
    "siblings further down": (
        {"code/api/go.mod": "", "-x/go.mod": ""},
        ["cd ./-x && go test ./...", "cd code/api && go test ./..."],
    ),
    "a sibling that the root's script runs": (
        {
            "package.json": package(test="npm test --prefix client"),
            "client/package.json": package(test="x"),
            "server/package.json": package(test="x"),
        },
        ["npm run test", "cd server && npm run test"],
    ),
    "a sibling that Make runs": (
        {
            "Makefile": "test:\n\tcd api && go test -race ./...\n",
            "api/go.mod": "",
            "web/package.json": package(test="x"),
        },
        ["make test", "cd web && npm run test"],
    ),
    "workspaces without a root script": (
        {"package.json": package(workspaces=["packages/*", "!packages/b"]), **MEMBERS},
        ["cd packages/a && npm run test"],
    ),
    "a pnpm workspace": (
        {
            "pnpm-workspace.yaml": "packages:\r\n  # all\r\n  - 'tools/**'\r\nx:\r\n  - y",
            "tools/a/b/package.json": package(test="x"),
        },
        ["cd tools/a/b && pnpm run test"],
    ),
    "a workspace in a sibling": (
        {"web/pnpm-workspace.yaml": "packages: [a, 'b']", "web/b/package.json": package(test="x")},
        ["cd web/b && pnpm run test"],
    ),
    "a root script for all members": (
        {"package.json": package(workspaces=["packages/*"], test="turbo run test"), **MEMBERS},
        ["npm run test"],
    ),
    "a root script for one member": (
        {"package.json": package(workspaces=["packages/*"], test="npm test -w a"), **MEMBERS},
        ["npm run test", "cd packages/b && npm run test"],
    ),
    "a root runner that finds the members' tests": (
        {"package.json": package(workspaces=["a"], test="vitest run"), "a/package.json": package(test="vitest")},
        ["npm run test"],
    ),
    "Nx projects": (
        {"package.json": {}, "nx.json": {}, "libs/a/project.json": {"targets": {"test": {}}}},
        ["node_modules/.bin/nx run-many -t test"],
    ),
    "a uv workspace": (
        {"pyproject.toml": '[tool.uv.workspace]\nmembers = ["py/*"]', "py/a/pyproject.toml": "[tool.pytest]"},
        ["cd py/a && uv run pytest"],
    ),
    "a sibling whose manifest is broken": (
        {"api/go.mod": "", "web/package.json": '{"scripts": {"test": "x",}}'},
        ["cd api && go test ./...", "cd web && npm run"],
    ),
    "Maven modules": ({"pom.xml": "<module>a</module>", "a/pom.xml": ""}, ["mvn test"]),
    "Gradle projects": ({"settings.gradle": "include 'a'", "a/build.gradle": ""}, ["gradle test"]),
    "unittest folders that are no packages": (
        {
            "tests/test_a.py": CASE,
            "tests/tax/test_b.py": CASE,
            "tests/pay/__init__.py": "",
            "tests/pay/test_c.py": CASE,
        },
        [f"{UNITTEST} tests", f"{UNITTEST} tests/tax"],
    ),
    "unittest files under another pattern": (
        {"setup.py": "", "shop/__init__.py": "", "shop/a_test.py": "from . import a\n" + CASE},
        [f"{UNITTEST} shop -t . -p '*_test.py'"],
    ),
    "a Django test folder that is no package": (
        {"manage.py": "", "shop/__init__.py": "", "shop/tests.py": CASE, "tests/test_a.py": CASE},
        ["python3 -m manage test", "python3 -m manage test tests"],
    ),
    "a sibling with only a Makefile": (
        {"engine/Makefile": "test:\n\t./t\n", "web/package.json": package(test="x")},
        ["cd engine && make test", "cd web && npm run test"],
    ),
    "a pytest file among unittest files": (
        {"setup.py": "", "tests/test_a.py": CASE, "tests/test_b.py": "def test_b(): ..."},
        ["python3 -m pytest"],
    ),
    "Deno's tasks": (
        {"deno.jsonc": '// ,}\n{"tasks": {"test": {"command": "deno test"}, "lint": "deno lint --fix",},}'},
        ["deno task test"],
    ),
    "a Deno workspace": ({"deno.json": {"workspace": ["a"]}, "a/deno.json": {}}, ["deno test --allow-all"]),
    "Bun without a script": ({"package.json": {}, "bun.lock": "", "src/a.test.ts": ""}, ["bun test"]),
    "a .NET solution": ({"Shop.sln": "", "Api/Api.csproj": ""}, [DOTNET]),
    "a .NET solution beside a project": (
        {"A.sln": "", "A.csproj": ""},
        ["dotnet build ./A.sln && dotnet test ./A.sln --no-build"],
    ),
    ".NET projects without a solution": (
        {"src/Api/Api.csproj": "", "tests/Unit/Unit.csproj": "Microsoft.NET.Test.Sdk"},
        [f"cd tests/Unit && {DOTNET}", "cd src/Api && dotnet build"],
    ),
    "RSpec": ({"Gemfile": "", "spec/a_spec.rb": ""}, ["bundle exec rspec"]),
    "Rails": ({"Gemfile": "", "bin/rails": "", "test/a.rb": ""}, ["bundle exec rails test"]),
    "Composer's script": (
        {"composer.json": {"scripts": {"test": ["@php vendor/bin/phpunit"], "lint": "@tidy", "tidy": "phpcbf"}}},
        ["composer run-script test"],
    ),
    "PHPUnit": ({"composer.json": {}, "phpunit.xml.dist": ""}, ["vendor/bin/phpunit"]),
    "an Elixir umbrella": ({"mix.exs": 'apps_path: "apps"', "apps/a/mix.exs": ""}, ["mix test"]),
    "Swift": ({"Package.swift": ".testTarget()"}, ["swift test"]),
    "Flutter": (
        {"pubspec.yaml": "sdk: flutter", "test/a.dart": "", "android/build.gradle": ""},
        ["flutter test", "flutter analyze --no-fatal-infos"],
    ),
    "Zig": ({"build.zig": 'b.step("test", "")'}, ["zig build test --summary all"]),
    "a C library with manifests for its users": (
        {"CMakeLists.txt": "", "build.zig": "", "Package.swift": "", "a.sln": "a.vcxproj"},
        ["cmake -S . -B build && cmake --build build"],
    ),
    "sbt": ({"build.sbt": ""}, ["sbt test"]),
    "Cabal": ({"a.cabal": ""}, ["cabal test all"]),
    "Bazel": ({"MODULE.bazel": ""}, ["bazel test //..."]),
    "just": ({"justfile": "x := 'a'\ntest: tidy\n  ./t\ntidy:\n  black .\ncheck *args:\n  ./t\n"}, ["just check"]),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_part_gets_its_commands(tenon, name):
    files, wanted = LAYOUTS[name]
    assert profile(tenon, files)["validationCommands"] == wanted


@pytest.mark.parametrize(
    "body",
    [
        "npm run lint --workspace site",
        "npm -w @x/site run lint",
        "npm run lint --workspaces --if-present",
        "npm --prefix site run lint",
        "cd site && npm run lint",
        "(cd api && npm run lint) && (cd site && npm run lint)",
        "for d in api site; do (cd $d && npm run lint); done",
        "pnpm -r lint",
        "pnpm --filter '@x/*' run lint",
        "pnpm -C site lint",
        "yarn workspace @x/site lint",
        "yarn workspaces foreach -A run lint",
        "bun run --filter '*' lint",
        "turbo run lint",
        "turbo run types",
        "lerna run lint",
        "nx run-many --targets=build,lint",
        "nx run site:lint",
        "make -C site",
        'concurrently "npm run lint -w api" "npm run lint -w site"',
    ],
)
def test_a_script_that_reaches_a_members_fixer_is_left_out(tenon, body):
    found = profile(
        tenon,
        {
            "package.json": package(workspaces=["api", "site"], lint=body),
            "turbo.json": {"tasks": {"types": {"dependsOn": ["^lint"]}}},
            "api/package.json": package("@x/api", lint="eslint ."),
            "site/package.json": package("@x/site", lint="eslint . --fix"),
            "site/Makefile": "all:\n\tnpm run lint\n",
        },
    )
    assert found["validationCommands"] == ["cd api && npm run lint"]
    assert "package.json: script 'lint' is left out: it fixes files (--fix in lint of site)" in found["evidence"]


@pytest.mark.parametrize("body", ["npm run lint -w api", "pnpm --filter ./api lint", "turbo run lint --filter=api"])
def test_a_script_that_reaches_only_other_members_is_kept(tenon, body):
    files = {"api/package.json": package("api", lint="eslint ."), "site/package.json": package(lint="eslint --fix")}
    found = profile(tenon, {"package.json": package(workspaces=["api", "site"], lint=body), **files})
    assert found["validationCommands"] == ["npm run lint"]


def test_a_cap_that_is_set_counts_for_the_whole_project_and_names_the_tests_that_it_drops(tenon):
    tenon.settings({"project": {"maxValidationCommands": 1}})
    found = profile(tenon, {"package.json": package(lint="x"), "Makefile": "test:\n\t./t\n", "api/go.mod": ""})
    assert found["validationCommands"] == ["make test"]
    assert found["unchecked"] == ["project.maxValidationCommands (1) leaves out cd api && go test ./..."]


def test_tests_that_would_fix_files_are_named_as_not_checked(tenon):
    profile(tenon, {"a/package.json": package(test="jest -u"), "Makefile": "test:\n\ttest -d a\n"})
    assert "Not checked: a/package.json: script 'test' is left out" in tenon.run("project", "check").out


FAILING = "import unittest\nclass T(unittest.TestCase):\n    def test_vat(self):\n        self.fail()\n"


@pytest.mark.parametrize(
    ("files", "says"),
    [
        ({"tests/test_a.py": CASE, "tests/tax/test_b.py": FAILING}, "tests/tax/test_b.py:4: test_vat"),
        ({"package.json": package(lint="x", typecheck="x"), "tests/test_a.py": FAILING}, "tests/test_a.py:4"),
        (
            {"test_a.py": CASE, "setup.py": "", "server/setup.py": "", "server/test_a.py": FAILING},
            "server/test_a.py:4: test_vat",
        ),
        (
            {
                "Cargo.toml": CRATE + '[workspace]\nmembers = ["gen"]',
                "src/lib.rs": "",
                "gen/Cargo.toml": CRATE.replace("x", "gen"),
                "gen/src/lib.rs": 'pub fn count() -> u8 { "seven" }',
            },
            "gen/src/lib.rs:1",
        ),
    ],
)
def test_a_fault_in_any_part_fails_the_check(tenon, files, says):
    profile(tenon, files)
    out = tenon.run("project", "check", status=1).out
    assert says in out and "Status: failed" in out
