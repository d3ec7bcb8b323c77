"""The small projects that record.py runs, each with its command."""

import json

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


def spread(folder, files):
    return {f"{folder}/{path}": content for path, content in files.items()}


# Both members have the file, so only the task runner's words tell which one is at fault.
WORKSPACE = {
    "package.json": json.dumps(
        {"name": "top", "private": True, "workspaces": ["packages/*"], "packageManager": "npm@10.8.2"}
    ),
    "turbo.json": '{"tasks": {"types": {}}}',
    "lerna.json": '{"version": "1.0.0"}',
    "nx.json": "{}",
    "packages/a/package.json": '{"name": "@x/first", "version": "1.0.0", "scripts": {"types": "tsc --noEmit"}}',
    "packages/b/package.json": '{"name": "@x/second", "version": "1.0.0", "scripts": {"types": "tsc --noEmit"}}',
    **spread("packages/a", {**TYPESCRIPT, "src/a.ts": "export {};\n"}),
    **spread("packages/b", TYPESCRIPT),
}
YARN_WORKSPACE = {**WORKSPACE, "package.json": '{"name": "top", "private": true, "workspaces": ["packages/*"]}'}
MOCHA_TESTS = """describe('cart', () => {
  it('good', () => {});
  it.skip('later', () => {});
  it('sum', () => {
    require('assert').equal(2, 3);
  });
});
"""
AVA_TESTS = (
    "const test = require('ava');\ntest('good', t => t.pass());\ntest.skip('later', t => {});\n"
    "test('sum', t => {\n  t.is(2, 3);\n});\n"
)
JASMINE_TESTS = "it('good', () => {});\nxit('later', () => {});\nit('sum', () => {\n  expect(1 + 1).toBe(3);\n});\n"
DENO_TESTS = """Deno.test("good", () => {});
Deno.test.ignore("later", () => {});
Deno.test("sum", () => {
  throw new Error("2 is not 3");
});
"""
JAVA = "src/main/java/shop/Cart.java"
JAVA_TEST = "src/test/java/shop/CartTest.java"
JAVA_BROKEN = "package shop;\nclass Cart {\n  int n = missing;\n}\n"
JAVA_GOOD = "package shop;\npublic class CartTest {\n  @org.junit.Test public void good() {}\n}\n"
JAVA_TESTS = """package shop;
import org.junit.*;
public class CartTest {
  @Test public void good() {}
  @Ignore @Test public void later() {}
  @Test public void sum() {
    Assert.assertEquals(3, 2);
  }
}
"""
POM = """<project><modelVersion>4.0.0</modelVersion><groupId>x</groupId><artifactId>%s</artifactId><version>1</version>
<properties><maven.compiler.source>17</maven.compiler.source><maven.compiler.target>17</maven.compiler.target>
<project.build.sourceEncoding>UTF-8</project.build.sourceEncoding></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version></dependency>
</dependencies>%s</project>
"""
SUREFIRE = (
    "<build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><version>3.2.5</version></plugin>"
    "</plugins></build>"
)
MAVEN = {
    "pom.xml": POM % ("top", "<packaging>pom</packaging><modules><module>api</module><module>core</module></modules>"),
    "api/pom.xml": POM % ("api", SUREFIRE),
    "core/pom.xml": POM % ("core", SUREFIRE),
}
MVN = "mvn --no-transfer-progress test"
BUILD_GRADLE = "plugins { id 'java' }\nrepositories { mavenCentral() }\n"
BUILD_GRADLE += "dependencies { testImplementation 'junit:junit:4.13.2' }\n"
GRADLE = {
    "settings.gradle": "include 'api', 'core'\n",
    "api/build.gradle": BUILD_GRADLE,
    "core/build.gradle": BUILD_GRADLE,
}
GRADLE_TEST = "gradle --no-daemon test"
CSPROJ = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net10.0</TargetFramework>
<AssemblyName>Shop.TestAdapter</AssemblyName></PropertyGroup>%s</Project>
"""
# The test frameworks come from NuGet. This project is its own adapter, so the SDK's runner needs no download.
VSTEST = {
    "Shop.csproj": CSPROJ
    % """<PropertyGroup><IsTestProject>true</IsTestProject></PropertyGroup><ItemGroup>
<Reference Include="$(MSBuildExtensionsPath)Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" /></ItemGroup>
<PropertyGroup><GenerateRuntimeConfigurationFiles>true</GenerateRuntimeConfigurationFiles>
<GenerateDependencyFile>false</GenerateDependencyFile></PropertyGroup>
<ItemGroup><None Include="$(MSBuildExtensionsPath)testhost.dll;$(MSBuildExtensionsPath)Microsoft.TestPlatform.*.dll;
$(MSBuildExtensionsPath)Microsoft.VisualStudio.TestPlatform.Common.dll;$(MSBuildExtensionsPath)Newtonsoft.Json.dll"
Link="%(Filename)%(Extension)" CopyToOutputDirectory="Always" /></ItemGroup>""",
    "Adapter.cs": """using System; using System.Collections.Generic;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;
[FileExtension(".dll"), DefaultExecutorUri("executor://shop"), ExtensionUri("executor://shop")]
public class Adapter : ITestDiscoverer, ITestExecutor {
  public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink k) {}
  public void RunTests(IEnumerable<TestCase> tests, IRunContext c, IFrameworkHandle h) {}
  public void Cancel() {}
  public void RunTests(IEnumerable<string> sources, IRunContext c, IFrameworkHandle h) {
    foreach (var source in sources) foreach (var method in typeof(CartTest).GetMethods()) {
      if (!method.IsStatic) continue;
      var result = new TestResult(new TestCase("CartTest." + method.Name, new Uri("executor://shop"), source));
      result.Outcome = method.Name == "Later" ? TestOutcome.Skipped : TestOutcome.Passed;
      try { method.Invoke(null, null); } catch (Exception e) {
        result.Outcome = TestOutcome.Failed;
        result.ErrorMessage = e.InnerException.Message;
        result.ErrorStackTrace = e.InnerException.StackTrace;
      }
      h.RecordResult(result);
    }
  }
}
""",
    "CartTest.cs": """public class CartTest {
  public static void Good() {}
  public static void Later() {}
  public static void Sum() { throw new System.Exception("2 is not 3"); }
}
""",
}
RSPEC_TESTS = (
    "describe 'cart' do\n  it('good') {}\n  xit('later') {}\n  it 'sum' do\n    expect(2).to eq(3)\n  end\nend\n"
)
RAKEFILE = "require 'rake/testtask'\nRake::TestTask.new { |t| t.pattern = 'test/*_test.rb' }\n"
MINITESTS = """require 'minitest/autorun'
class CartTest < Minitest::Test
  def test_good; end
  def test_later; skip; end
  def test_sum
    assert_equal 3, 2
  end
  def test_raises
    raise 'no cart'
  end
end
"""
TEST_UNIT = MINITESTS.replace("minitest/autorun", "test/unit").replace("Minitest::Test", "Test::Unit::TestCase")
PHP_TESTS = """<?php
class CartTest extends PHPUnit\\Framework\\TestCase {
  function testGood() { $this->assertTrue(true); }
  function testLater() { $this->markTestSkipped(); }
  function testSum() {
    $this->assertSame(3, 2);
  }
}
"""
MIX = {
    "mix.exs": 'defmodule X.MixProject do\n  use Mix.Project\n  def project, do: [app: :x, version: "0.1.0"]\nend\n',
    "test/test_helper.exs": "ExUnit.start()\n",
}
EXUNIT_TESTS = """defmodule CartTest do
  use ExUnit.Case
  test "good", do: :ok
  @tag :skip
  test "later", do: :ok
  test "sum" do
    assert 1 + 1 == 3
  end
end
"""
ZIG = {
    "build.zig": """pub fn build(b: *@import("std").Build) void {
    const root = b.createModule(.{ .root_source_file = b.path("src/a.zig"), .target = b.graph.host });
    b.step("test", "").dependOn(&b.addRunArtifact(b.addTest(.{ .root_module = root })).step);
}
"""
}
ZIG_TESTS = """test "good" {}
test "later" { return error.SkipZigTest; }
test "sum" {
    try @import("std").testing.expectEqual(3, 2);
}
"""
ZIG_TEST = "zig build test --summary all"
MESON = "project('x')\ntest('good', find_program('true'))\ntest('sum', find_program('false'))\n"

RUNS |= {
    "npm_workspaces": (WORKSPACE, "npm run types --workspaces"),
    "yarn_workspaces": (YARN_WORKSPACE, "yarn workspaces run types"),
    "bun_workspaces": (YARN_WORKSPACE, "bun run --filter '*' types"),
    "turbo": (WORKSPACE, "npm install --silent; turbo run types --continue"),
    "lerna": (WORKSPACE, "lerna run types --stream --no-bail"),
    "nx": (WORKSPACE, "npm install --silent; nx run-many -t types"),
    "make_folders": (
        {
            "Makefile": "test:\n\t-$(MAKE) -C one\n\t$(MAKE) -C two\n",
            **spread("one", {"Makefile": "a.o:\n", "a.c": "int n = first;\n"}),
            **spread("two", {"Makefile": "a.o:\n", "a.c": "\nint n = second;\n"}),
        },
        "make test",
    ),
    "mocha": ({"test/a.js": MOCHA_TESTS}, "mocha"),
    "mocha_broken": ({"test/a.js": "require('./gone.js');\n"}, "mocha"),
    "mocha_none": ({"test/a.js": ""}, "mocha"),
    "mocha_files_none": ({}, "mocha"),
    "ava": ({"package.json": "{}", "test/a.js": AVA_TESTS}, "ln -s $TOOLS/node_modules .; ava"),
    "ava_none": ({"package.json": "{}"}, "ava"),
    "jasmine": ({"a.spec.js": JASMINE_TESTS}, "jasmine a.spec.js"),
    "jasmine_none": ({}, "jasmine"),
    "bun": ({"src/a.test.js": JS_TESTS}, "bun test"),
    "bun_none": ({"src/a.test.js": ""}, "bun test"),
    "bun_files_none": ({}, "bun test"),
    "deno": ({"src/a.test.ts": DENO_TESTS}, "deno test"),
    "deno_check": ({"src/a.test.ts": TYPESCRIPT["src/a.ts"]}, "deno test"),
    "deno_lint": ({"src/a.ts": "export {};\ndebugger;\n"}, "deno lint"),
    "deno_none": ({"src/a.test.ts": ""}, "deno test"),
    "deno_files_none": ({"deno.json": "{}"}, "deno test"),
    "maven": ({**MAVEN, f"core/{JAVA_TEST}": JAVA_TESTS}, MVN),
    "maven_old": ({"pom.xml": POM % ("x", ""), JAVA_TEST: JAVA_TESTS}, MVN),
    "maven_broken": ({**MAVEN, f"core/{JAVA}": JAVA_BROKEN}, MVN),
    "maven_good": ({**MAVEN, f"core/{JAVA_TEST}": JAVA_GOOD}, MVN),
    "maven_none": (MAVEN, MVN),
    "maven_skipped_none": ({**MAVEN, f"core/{JAVA_TEST}": JAVA_GOOD}, MVN + " -DskipTests"),
    "maven_unmatched_none": ({"pom.xml": POM % ("x", SUREFIRE), "src/test/java/A.java": "class A {}"}, MVN),
    "gradle": ({**GRADLE, f"core/{JAVA_TEST}": JAVA_TESTS}, GRADLE_TEST),
    "gradle_broken": ({**GRADLE, f"core/{JAVA}": JAVA_BROKEN}, GRADLE_TEST),
    "gradle_good": ({**GRADLE, f"core/{JAVA_TEST}": JAVA_GOOD}, GRADLE_TEST),
    "gradle_none": (GRADLE, GRADLE_TEST),
    "dotnet": (VSTEST, "dotnet test"),
    "dotnet_broken": ({"Shop.csproj": CSPROJ % "", "Cart.cs": "class Cart {\n  int n = missing;\n}\n"}, "dotnet build"),
    "dotnet_none": ({**VSTEST, "CartTest.cs": "public class CartTest {}"}, "dotnet test"),
    "rspec": ({"spec/a_spec.rb": RSPEC_TESTS}, "rspec"),
    "rspec_broken": ({"spec/a_spec.rb": "\nrequire 'gone'\n"}, "rspec"),
    "rspec_none": ({}, "rspec"),
    "minitest": ({"Rakefile": RAKEFILE, "test/a_test.rb": MINITESTS}, "rake test TESTOPTS=--seed=1"),
    "minitest_none": ({"Rakefile": RAKEFILE, "test/a_test.rb": "require 'minitest/autorun'\n"}, "rake test"),
    "test_unit": ({"Rakefile": RAKEFILE, "test/a_test.rb": TEST_UNIT.replace("skip", "omit")}, "rake test"),
    "phpunit": ({"tests/CartTest.php": PHP_TESTS}, "phpunit tests"),
    "phpunit_good": ({"tests/CartTest.php": PHP_TESTS}, "phpunit --filter Good tests"),
    "phpunit_none": ({"tests/README": ""}, "phpunit tests"),
    "exunit": ({**MIX, "test/a_test.exs": EXUNIT_TESTS}, "mix test"),
    "exunit_broken": ({**MIX, "lib/a.ex": "defmodule A do\n  def f, do: missing()\nend\n"}, "mix test"),
    "exunit_none": (MIX, "mix test"),
    "zig": ({**ZIG, "src/a.zig": ZIG_TESTS}, ZIG_TEST),
    "zig_good": ({**ZIG, "src/a.zig": 'test "good" {}\n'}, ZIG_TEST),
    "zig_none": ({**ZIG, "src/a.zig": ""}, ZIG_TEST),
    "dart_analyze": ({"pubspec.yaml": "name: x\n", "lib/a.dart": "\nint n = missing;\n"}, "dart analyze"),
    "meson": ({"meson.build": MESON}, "meson setup b >/dev/null && meson test -C b"),
    "meson_none": ({"meson.build": "project('x')\n"}, "meson setup b >/dev/null && meson test -C b"),
    "ruff": ({"src/a.py": "\nimport os\n"}, "ruff check --no-fix"),
    "mypy": ({"src/a.py": "\nn: int = 'x'\n"}, "mypy ."),
}
