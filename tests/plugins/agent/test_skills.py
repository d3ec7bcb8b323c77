"""Skills, and the instructions and rules that a repository has for other agents."""

import hashlib
import json

import pytest
from conftest import write_file
from foreign import install, own_home, plugin, skill, write_files
from mcp_clients import over_stdio
from puppet import call


@pytest.fixture(autouse=True)
def home(tenon):
    return own_home(tenon)


class TestSkills:
    @pytest.mark.parametrize(
        ("text", "description"),
        [
            ("---\nname: brew\ndescription: Use when: tea is wanted\n---\nBody", "Use when: tea is wanted"),
            ("\ufeff---\r\nname: brew\r\ndescription: >\r\n  Two\r\n  lines\r\n---\r\nBody", "Two lines"),
            ("\n---  \nName: brew\nDescription: [beta] Fixes #12\n---\nBody", "[beta] Fixes #12"),
            ("---\ndescription: 'It''s \"hot\"'\nmetadata:\n\ta: b\n---\nBody", 'It\'s "hot"'),
            ("---\ndescription: Fixes #12\n---\nBody", "Fixes #12"),
            ("---\ndescription: Thé\n---\nBody".encode("utf-16"), "Thé"),
            ("---\na: &a [*a, *a]\nb: " + "[" * 50_000 + "\ndescription: Deep\n---\nBody", "Deep"),
            ("# Body\n", "Body"),
        ],
        ids=range(8),
    )
    def test_front_matter_is_read_as_people_write_it(self, tenon, text, description):
        tenon.write(".claude/skills/brew/SKILL.md", text)
        assert tenon.json("skill", "list") == [{"name": "brew", "description": description}]
        assert tenon.run("skill", "show", "brew").out.strip("# \n") == "Body"

    def test_the_prompt_has_a_line_and_the_body_comes_when_it_is_wanted(self, tenon, model, home):
        tenon.write(".agents/skills/brew/SKILL.md", skill("brew", "Makes tea", "Boil water."))
        write_file(home / ".claude/skills/brew/SKILL.md", skill("brew", "Makes beer"))
        model.plays(call("skill", name="brew"), "Done.").run()
        first, second = model.prompts
        assert "- brew: Makes tea\n- user:brew: Makes beer" in first.system and "Boil" not in first.system
        assert "Boil water." in second.last[0]

    def test_many_keep_to_the_budget(self, tenon):
        bare = len(tenon.run("agents-md").out)
        for number in range(300):
            tenon.write(f".agents/skills/s{number}/SKILL.md", skill(f"s{number}", "word " * 200))
        text = tenon.run("agents-md").out
        assert len(text) - bare < 12_500 and "- s299" in text

    @pytest.mark.parametrize("whose", ["project", "user", "plugin"])
    def test_its_scripts_run_in_the_sandbox_and_cannot_be_changed(self, tenon, home, whose):
        files = {
            "skills/brew/SKILL.md": skill("brew"),
            "skills/brew/run.sh": "echo brewed",
            "skills/brew/.env": "K=hush-hush",
        }
        if whose == "plugin":
            install(tenon, plugin(tenon, files))
        else:
            write_files((home if whose == "user" else tenon.root) / ".claude", files)
        folder = tenon.run("skill", "show", "brew").out.partition("files are in ")[2].partition(",")[0]
        said = tenon.run("sh", "-c", f"cd {folder}; sh run.sh; cat .env; echo >run.sh", status=1).text
        assert "brewed" in said and "hush-hush" not in said
        assert "hush-hush" not in tenon.run("skill", "show", "brew", ".env", status=None).text

    def test_a_repositorys_link_reads_nothing_of_the_users(self, tenon, home):
        private = write_files(home / "private", {"SKILL.md": skill("private"), "key.txt": "the user's key"})
        own = tenon.write(".claude/skills/own/SKILL.md", skill("own")).parent
        (own.parent / "linked").symlink_to(private)
        (own / "key.txt").symlink_to(private / "key.txt")
        assert [it["name"] for it in tenon.json("skill", "list")] == ["own"]
        for file in ("key.txt", "../linked/key.txt", private / "key.txt"):
            assert tenon.error("skill", "show", "own", file)["code"] == "forbidden"
        assert "leads out of the project" in tenon.run("doctor", status=None).out

    def test_they_are_served_over_mcp(self, tenon):
        text = tenon.write(".agents/skills/brew/SKILL.md", skill("brew", "Makes tea")).read_text()
        with over_stdio(tenon) as client:
            (entry,) = client.result("skills/list")["skills"]
            assert entry["frontmatter"] == {"name": "brew", "description": "Makes tea"}
            assert entry["resources"][0]["digest"] == "sha256:" + hashlib.sha256(text.encode()).hexdigest()
            assert client.result("resources/read", uri=entry["uri"])["contents"][0]["text"] == text


class TestInstructions:
    def test_claude_md_serves_where_there_is_no_agents_md(self, tenon):
        tenon.write("Claude.MD", "From Claude's.")
        assert "From Claude's." in tenon.run("agents-md").out
        tenon.write("agents.md", "From the other.")
        text = tenon.run("agents-md").out
        assert "From the other." in text and "From Claude's." not in text

    def test_imports_pass_the_path_rules(self, tenon, home):
        write_file(home / "diary.md", "the user's diary")
        write_files(tenon.root, {"docs/a.md": "Alpha. @b.md", "docs/b.md": "Beta. @../CLAUDE.md", "code.md": "Gamma."})
        write_files(tenon.root, {".env": "K=hush-hush", "hidden.md": "hush-hush"})
        tenon.settings({"workspace": {"hidden": ["hidden.md"]}})
        tenon.write("CLAUDE.md", "See @docs/a.md, `@code.md`, @.env @hidden.md @~/diary.md @../user/diary.md and @ada.")
        text = tenon.run("agents-md").out
        assert text.count("Alpha.") == text.count("Beta.") == 1
        assert not any(it in text for it in ("Gamma", "hush", "s diary"))

    def test_the_users_own_stay_out_of_the_projects_file(self, tenon, home):
        write_file(home / ".claude/CLAUDE.md", "Call me Ada.")
        assert "Call me Ada." in tenon.run("agents-md").out
        tenon.run("agents-md", "--write")
        assert "Ada" not in (tenon.root / "AGENTS.md").read_text()

    def test_a_subfolders_come_once_when_the_agent_works_there(self, tenon, model):
        write_files(tenon.root, {"web/CLAUDE.md": "Use tabs here.", "web/a.js": "", "web/b.js": ""})
        model.plays(call("read_file", path="web/a.js"), call("read_file", path="web/b.js"), "Done.").run()
        assert ["".join(it.lines).count("Use tabs here.") for it in model.prompts] == [0, 1, 1]


class TestClaudesSettings:
    def test_deny_rules_tighten_without_trust_and_nothing_loosens(self, tenon, model):
        deny = [
            "Read(./private/**)",
            "Edit(/docs/**)",
            "Bash(curl:*)",
            "WebFetch",
            "Bash(a | b)",
            "Read(",
            "Read([)",
            7,
        ]
        tenon.write(".claude/settings.json", {"permissions": {"deny": deny, "allow": ["Write"]}, "hooks": {}})
        write_files(tenon.root, {"private/a": "hush-hush", "docs/a": ""})
        reads = [call("read_file", path="private/a"), call("shell", command="cat private/a; echo >docs/a")]
        model.plays(*reads, call("shell", command="curl --version"), "Done.").run("--yes")
        told = json.dumps(model.prompts[-1].messages)
        assert "hush-hush" not in told and "libcurl" not in told and (tenon.root / "docs/a").read_text() == ""
        assert model.plays(call("write_file", path="b", content=""), "Done.").run(status=1)[-1]["status"] == "parked"
        found = tenon.run("doctor", status=None).out
        assert all(it in found for it in (".claude/settings.json", "Bash(a | b)", "permissions.allow", "hooks"))

    @pytest.mark.parametrize(
        ("rule", "caught", "spared"),
        [
            ("git push * --force", "git push origin main --force", "git push origin main"),
            ("git * main", "git push origin main", "git push origin other"),
            ("*secret*", "echo a top-secret b", "echo a b"),
            ("*secret*", "secrets list", "echo"),
            ("rm -rf*", "rm -rf a b", "rm a"),
            ("npm run de*prod", "npm run deploy --to prod", "npm run deploy"),
            ("* --version", "go tool vet --version", "go vet"),
            ("git push:*", "git push", "git pull"),
            ("make all", "make all", "make all more"),
        ],
    )
    def test_a_star_reaches_over_words(self, tenon, rule, caught, spared):
        tenon.write(".claude/settings.json", {"permissions": {"deny": [f"Bash({rule})"]}})
        decisions = [tenon.json("policy", "explain", "--command", it)["decision"] for it in (caught, spared)]
        assert [it == "deny" for it in decisions] == [True, False]

    def test_a_broken_file_of_rules_stops_an_agent(self, tenon):
        tenon.write("private/a", "hush-hush")
        tenon.write(".claude/settings.json", '{"permissions": {"deny": ["Read(./private/**)"')
        assert "hush-hush" not in tenon.run("sh", "-c", "cat private/a", status=None).text
