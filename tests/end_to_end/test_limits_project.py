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


@trips("Members of `apps/`, `packages/` or `bridges/`")
def test_late_members_add_no_stack(tenon, limit):
    fill(tenon, "packages/{:03}", limit.value)
    finds_up_to(tenon, limit.value, "a rust member", lambda place: (f"packages/{place:03}/Cargo.toml", ""))


@trips("Other folders of a monorepo, in the search for a Tauri app")
def test_a_late_app_is_not_found(tenon, limit):
    tenon.write("turbo.json", {})
    fill(tenon, "{:03}", limit.value)
    finds_up_to(tenon, limit.value, "tauri", lambda place: (f"{place:03}/src-tauri/tauri.conf.json", {}))


@trips("Folders in the search for Python tests")
def test_late_tests_are_not_found(tenon, limit):
    tenon.write("pyproject.toml", "")
    fill(tenon, "{:03}", limit.value)
    # The root comes first.
    finds_up_to(tenon, limit.value - 1, "pytest file", lambda place: (f"{place:03}/tests/test_a.py", ""))


@trips("Files of CMake presets")
def test_late_presets_are_not_read(tenon, limit):
    tenon.write("CMakeLists.txt", "project(a)")
    tenon.write("CMakePresets.json", {"version": 4, "include": [f"{n}.json" for n in range(2, limit.value + 2)]})
    presets = {"version": 4, "configurePresets": [{"name": "planted", "binaryDir": "out"}]}
    finds_up_to(tenon, limit.value, "planted", lambda place: (f"{place}.json", presets))


@trips("Discovered checks")
def test_further_checks_are_left_out(tenon, limit):
    tenon.write("package.json", {"scripts": {"typecheck": "tsc", "lint": "eslint .", "test": "jest"}})
    tenon.write("Cargo.toml", '[package]\nname = "a"')
    profile = tenon.calls("project_profile")
    assert len(profile["validationCommands"]) == limit.value and limit.is_named_in(str(profile["evidence"]))
