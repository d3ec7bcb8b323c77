"""The limits on what comes from other agents: skills, instructions, settings and plugins."""

import json

import pytest
from foreign import install, own_home, plugin, skill
from limits import capped, sparse, trips  # noqa: F401

COMMAND = {"name": "flood", "command": ["head", "-c", "100000000", "/dev/zero"]}


@pytest.fixture(autouse=True)
def home(tenon):
    own_home(tenon)


def padded(value, size):
    return json.dumps(value).ljust(size)


@trips("A skill's file")
def test_a_skills_file(tenon, limit):
    tenon.write(".agents/skills/it/SKILL.md", skill("it"))

    def attempt(size):
        sparse(tenon.root / ".agents/skills/it/notes.txt", size, b"x" * min(size, limit.value))
        return tenon.calls("skill", name="it", file="notes.txt")

    limit.holds(attempt, far=16 << 30)
    sparse(tenon.root / ".agents/skills/it/SKILL.md")
    limit.refused(tenon.calls("skill", name="it")["error"])


@trips("A skill's description")
def test_a_skills_description(tenon, limit):
    tenon.write(".agents/skills/it/SKILL.md", skill("it", "x" * 2 * limit.value))
    assert [len(it["description"]) for it in tenon.json("skill", "list")] == [limit.value]


@trips("Entries of a folder of skills")
def test_a_crowded_folder_of_skills(tenon, limit):
    for number in range(limit.value + 5):
        tenon.write(f".agents/skills/s{number}/SKILL.md", skill(f"s{number}"))
    assert len(tenon.json("skill", "list")) == limit.value


@trips("Depth of `@file` imports")
def test_imports_within_imports(tenon, limit):
    for number in range(limit.value + 3):
        tenon.write(f"{number}.md" if number else "AGENTS.md", f"Rule {number}. @{number + 1}.md\n")
    assert tenon.run("agents-md").out.count("Rule ") == limit.value + 1


@trips("Files of instructions, with their imports")
def test_many_imports(tenon, limit):
    names = [tenon.write(f"r/{n}.md", "Rule.").relative_to(tenon.root) for n in range(2 * limit.value)]
    tenon.write("AGENTS.md", "Rule. " + " ".join(f"@{it}" for it in names))
    assert tenon.run("agents-md").out.count("Rule.") == limit.value


@trips("An imported file")
def test_a_large_import(tenon, limit):
    tenon.write("AGENTS.md", "Mine. @big.md\n")
    sparse(tenon.root / "big.md", start=b"Theirs.")
    shown = tenon.run("agents-md")
    assert "Mine." in shown.out and "Theirs." not in shown.out and limit.is_named_in(shown.err)


@trips("Another agent's settings, such as `.mcp.json`")
def test_large_settings_of_another_agent(tenon, limit):
    sparse(tenon.root / ".mcp.json")
    assert limit.is_named_in(tenon.run("doctor", status=None).out)


@trips("A plugin's manifest, or another file that describes it")
def test_a_plugins_manifest(tenon, limit):
    def attempt(size):
        files = {".claude-plugin/plugin.json": padded({"name": "kit"}, size), "skills/it/SKILL.md": skill("it")}
        return tenon.tries("bundle", "install", plugin(tenon, files), "--allow-unsigned")

    limit.holds(attempt)


@trips("A marketplace's file")
def test_a_marketplace(tenon, limit):
    file = sparse(tenon.top / "market/marketplace.json")
    limit.refused(tenon.tries("bundle", "source", "add", "shop", file)["error"])


@trips("What a module's command prints")
def test_a_command_that_prints_without_end(tenon, limit):
    tenon.write("../flood/module.json", {"name": "flood", "version": "1.0.0", "commands": [COMMAND]})
    tenon.run("bundle", "install", "../flood", "--allow-unsigned")
    limit.refused(tenon.tries("flood")["error"])


def with_hook(tenon, event, command):
    hooks = {event: [{"hooks": [{"type": "command", "command": command}]}]}
    install(tenon, plugin(tenon, {"hooks/hooks.json": {"hooks": hooks}}))


@trips("What a plugin's hook says")
def test_a_hook_that_says_much(tenon, limit):
    with_hook(tenon, "PreToolUse", "head -c 40000000 /dev/zero | tr '\\0' '~' >&2; exit 2")
    said = tenon.calls("grep", pattern="x")["error"]["message"]
    assert said.count("~") == limit.value and "~..." in said


@trips("Its whole answer as JSON")
def test_a_refusal_that_is_cut_still_refuses(tenon, limit):
    reason = f"head -c {limit.value} /dev/zero | tr '\\0' x"
    with_hook(tenon, "PreToolUse", f"""printf '{{"decision": "block", "reason": "'; {reason}; echo '"}}'""")
    assert limit.is_named_in(tenon.calls("grep", pattern="x")["error"]["message"])


@trips("A file of secrets that is masked")
def test_a_large_file_of_secrets(tenon, limit):
    tenon.write(".env", "KEY=the-real-value\n".ljust(limit.value, "#"))
    assert tenon.run("sh", "-c", "head -c 4 .env").out == "KEY="
    tenon.write(".env", "KEY=the-real-value\n".ljust(limit.value + 1, "#"))
    assert tenon.run("sh", "-c", "cat .env").out == ""
    assert limit.is_named_in(tenon.calls("read_file", path=".env")["error"]["hint"])


@trips("Objections of hooks to a run's end")
def test_a_hook_that_never_lets_a_run_end(tenon, model, limit):
    with_hook(tenon, "Stop", "echo Go on. >&2; exit 2")
    assert model.plays("Done.").run()[-1]["status"] == "completed" and len(model.prompts) == limit.value + 1


@trips("A message from an editor")
def test_a_long_message_from_an_editor(tenon, limit):
    hello = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"protocolVersion": 1}}
    lines = f"{json.dumps(hello | {'more': 'x' * limit.value})}\n{json.dumps(hello)}\n"
    refusal, answer = map(json.loads, tenon.run("acp", stdin=lines.encode()).out.splitlines())
    assert limit.is_named_in(refusal["error"]["message"]) and answer["result"]["protocolVersion"] == 1
