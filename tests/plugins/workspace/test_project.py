"""The project module through the host. Its rules have their own tests in tests/plugins/workspace/project."""

import pytest

CARGO = '[package]\nname = "x"\nversion = "0.1.0"\n'


def test_a_mixed_desktop_repository_is_profiled_and_goes_into_agents_md(tenon):
    tenon.write("package.json", {"scripts": {"repo:check": "npm run desktop:build && npm run bridge:doctor"}})
    tenon.write("Cargo.toml", CARGO)
    tenon.write("apps/desktop/package.json", {})
    tenon.write("apps/desktop/src-tauri/tauri.conf.json", {})
    tenon.write("bridges/chat/Cargo.toml", CARGO)
    lines = (
        "Project profile: tauri; workspace: mixed; stacks: node, rust, tauri, desktop, bridge, monorepo\n"
        "Validation commands: npm run repo:check\n"
    )
    assert tenon.run("project", "profile").out.startswith(lines)
    assert lines in tenon.run("agents-md").out


def test_a_monorepo_is_found_from_inside(tenon):
    tenon.write("package.json", {"scripts": {"test": "x"}, "workspaces": ["apps/*"], "packageManager": "bun@1.2.0"})
    tenon.write("apps/ui/package.json", {})
    wanted = {"root": str(tenon.root), "workspace": "monorepo", "validationCommands": ["bun run test"]}
    assert tenon.json("project", "profile", cwd="apps/ui").items() >= wanted.items()


def test_an_untrusted_file_sets_commands_that_are_marked_so(tenon):
    tenon.write("tenon.json", {"project": {"validationCommands": ["make check"]}})
    assert (
        tenon.tool("project_profile").items()
        >= {"validationCommands": ["make check"], "commandsUntrusted": True}.items()
    )
    tenon.run("trust")
    assert tenon.tool("project_profile")["commandsUntrusted"] is False


def test_another_module_adds_a_detector(tenon):
    detector = {
        "kind": "detector",
        "name": "zig",
        "markers": ["build.zig"],
        "stack": "zig",
        "commands": ["zig build test"],
    }
    tenon.module("zig", contributions=[detector])
    tenon.write("build.zig", "")
    assert (
        tenon.json("project", "profile").items()
        >= {"stacks": ["zig"], "validationCommands": ["zig build test"]}.items()
    )


TAURI = {"src-tauri/tauri.conf.json": "{}", "src-tauri/Cargo.toml": ""}


@pytest.mark.parametrize(
    ("files", "start", "wanted"),
    [
        ({"package.json": "{}", **TAURI}, "src-tauri", {"kind": "tauri"}),
        ({"turbo.json": "{}", "apps/web/package.json": "{}"}, "apps/web", {"workspace": "monorepo"}),
        (
            {"package.json": '{"workspaces": ["clients/*"]}', **{f"clients/pc/{k}": v for k, v in TAURI.items()}},
            "",
            {"kind": "tauri"},
        ),
        ({"package.json": b'{"author": "Jos\xe9", "scripts": {"test": "jest"}}'}, "", ["npm run test"]),
        ({"uv.lock": "", "tests/unit/test_a.py": ""}, "", ["uv run pytest"]),
        ({"setup.py": "", "pkg/tests/test_a.py": ""}, "", ["python3 -m pytest"]),
        ({"requirements.txt": "", "latest.py": ""}, "", []),
        ({"manage.py": "", "requirements/dev.txt": "pytest-django"}, "", ["python3 -m pytest"]),
        (
            {"pyproject.toml": '[build-system]\nbuild-backend = "poetry.core.masonry.api"'},
            "",
            {"packageManager": "poetry"},
        ),
        ({"Makefile": "all: build install\nbuild:\n\tcc a.c\ninstall:\n\tcp a /usr/bin\n"}, "", []),
        ({"Makefile": "all: clean build\nbuild:\n\tcc a.c\nclean:\n\trm a\n"}, "", ["make"]),
    ],
)
def test_layouts_as_people_have_them(tenon, files, start, wanted):
    for name, content in files.items():
        tenon.write(name, content)
    wanted = wanted if isinstance(wanted, dict) else {"validationCommands": wanted}
    assert tenon.json("project", "profile", cwd=start).items() >= wanted.items()
