"""The limits on what is read for a project's profile."""

from limits import FAR, capped, sparse, trips  # noqa: F401


def finds_up_to(tenon, last, word, plant):
    """`plant` gives a file for a place, which shows the word in the profile up to the place `last`."""
    for place in last + 1, last:
        tenon.write(*plant(place))
        assert (word in str(tenon.calls("project_profile"))) == (place == last)


def fill(tenon, pattern, count):
    for place in range(1, count + 1):
        (tenon.root / pattern.format(place)).mkdir(parents=True)


@trips("A project's manifest, such as package.json")
def test_a_large_manifest_is_not_read(tenon, limit):
    for size in limit.value + 1, 16 << 30:
        sparse(tenon.root / "package.json", size)
        assert limit.is_named_in(str(tenon.calls("project_profile")["evidence"]))


@trips("Dots in a project's TOML file")
def test_toml_that_could_nest_without_end_is_not_read(tenon, limit):
    for count in limit.value, limit.value + 1, FAR:
        tenon.write("Cargo.toml", "[" + "a." * count + "a]\n")
        assert bool(limit.is_named_in(str(tenon.calls("project_profile")["evidence"]))) == (count > limit.value)


@trips("Folders with a manifest, below the root")
def test_late_members_are_not_checked_and_the_report_says_so(tenon, limit):
    tenon.write("package.json", {"workspaces": ["packages/*"], "scripts": {"lint": "npm run lint --workspaces"}})
    for place in range(limit.value):
        tenon.write(f"packages/{place:03}/package.json", {"scripts": {"test": "jest"}})
    profile = tenon.calls("project_profile")
    assert (len(profile["validationCommands"]), profile["unchecked"]) == (limit.value + 1, [])
    assert f"and {limit.value + 1 - 12} more" in tenon.run("agents-md").out
    tenon.write("packages/late/package.json", {"scripts": {"test": "jest", "lint": "eslint --fix"}})
    profile = tenon.calls("project_profile")
    assert len(profile["validationCommands"]) == limit.value and limit.is_named_in(str(profile["unchecked"]))


@trips("Folders without a manifest, in one step of the search for those")
def test_a_late_folder_is_not_found(tenon, limit):
    fill(tenon, "{:03}", limit.value)
    tenon.write("server/go.mod", "")
    finds_up_to(tenon, limit.value, "cargo check", lambda place: (f"{place:03}/Cargo.toml", ""))
    assert "cd server && go test ./..." in tenon.calls("project_profile")["validationCommands"]


@trips("Folders in the search for Python tests")
def test_pytest_takes_over_where_the_tests_have_too_many_folders(tenon, limit):
    tenon.write("tests/test_a.py", "class A(unittest.TestCase): ...")
    fill(tenon, "tests/{:03}", limit.value - 1)
    assert "unittest" in tenon.calls("project_profile")["validationCommands"][0]
    fill(tenon, "tests/late{}", 1)
    assert tenon.calls("project_profile")["validationCommands"] == ["python3 -m pytest"]


@trips("Rust sources read for a sign of tests")
def test_a_crate_with_more_sources_is_taken_to_have_tests(tenon, limit):
    tenon.write("Cargo.toml", "")
    for place in range(limit.value):
        tenon.write(f"src/{place}.rs", "")
    assert tenon.calls("project_profile")["validationCommands"] == ["cargo check"]
    tenon.write("src/late.rs", "")
    assert tenon.calls("project_profile")["validationCommands"] == ["cargo test"]


@trips("Files of CMake presets")
def test_late_presets_are_not_read(tenon, limit):
    tenon.write("CMakeLists.txt", "project(a)")
    tenon.write("CMakePresets.json", {"version": 4, "include": [f"{n}.json" for n in range(2, limit.value + 2)]})
    presets = {"version": 4, "configurePresets": [{"name": "planted", "binaryDir": "out"}]}
    finds_up_to(tenon, limit.value, "planted", lambda place: (f"{place}.json", presets))


@trips("Discovered checks of one stack in one folder, unless they are tests")
def test_further_checks_are_left_out(tenon, limit):
    tenon.write("package.json", {"scripts": {"typecheck": "tsc", "lint": "eslint .", "test": "jest"}})
    profile = tenon.calls("project_profile")
    assert len(profile["validationCommands"]) == limit.value and limit.is_named_in(str(profile["evidence"]))
