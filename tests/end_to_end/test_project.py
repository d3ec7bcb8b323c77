"""The project module through the host. Its rules have their own tests in tests/plugins/project."""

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
