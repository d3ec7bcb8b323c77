"""The shell rules, through `policy explain`. Where it allows a command line, real bash is the witness."""

import random
import subprocess

import pytest

RULES = {"allow": ["ls *", "wc *", "echo *", "cat *"], "deny": ["git push *", "rm -rf *"]}


def shell_rules(tenon, **rules):
    tenon.settings({"permissions": {"shell": rules}})


def explain(tenon, command):
    return tenon.json("policy", "explain", f"--command={command}")


def decisions(tenon, commands):
    return {command: explain(tenon, command)["decision"] for command in commands}


def expect(tenon, decision, *commands):
    assert decisions(tenon, commands) == dict.fromkeys(commands, decision)


def test_the_defaults_allow_checks_and_read_only_git(tenon):
    expect(
        tenon,
        "allow",
        *(f"{manager} run repo:{word}" for manager in ("npm", "pnpm", "yarn", "bun") for word in ("check", "doctor")),
        "npm run health",
        "yarn run verify-all",
        "bun run validate",
        "cargo check",
        "cargo test --workspace -- --nocapture",
        "cargo fmt --check",
        "cargo fmt --all -- --check",
        "cargo clippy -- -D warnings",
        "git status --short",
        "git --no-pager log --oneline -5 HEAD@{1}",
        "git diff --stat -- *.c",
        "git diff --output-indicator-new=x src/*.c",
        "git branch",
        "git branch -a",
        "git stash list",
        "git branch --list 'f*'",
        "git branch -a --contains HEAD --sort=-committerdate",
        "git tag -l 'v1.*'",
        "git config --get user.name",
        "git remote get-url origin",
        "cargo check 2>&1 >/dev/null && git status",
    )


def test_the_defaults_stop_at_what_writes_or_runs_something_else(tenon):
    expect(
        tenon,
        "ask",
        "npm run deploy -- --no-check",
        "npm run --check deploy",
        "npm run lint:fix",
        "npm install check",
        "cargo fmt",
        "cargo clippy --fix",
        "cargo test --config target.x.runner=y",
        "git diff --output=src/a.c",
        "git log --outp src/a.c",
        "git diff $OPTIONS",
        "git diff *",
        "git grep -nOtouch x",
        "git branch -D main",
        "git branch new",
        "git tag v1",
        "npm run --check",
        "git branch --list --no-list new",
        "git branch --merged main -d old",
        "git branch --list $MORE",
        "git tag -l -d v1",
        "git config user.name x",
        "git config --get --file other a.b",
        "git -C sub status",
        "git stash",
        "git -c core.pager=x log",
        "./git status",
        "ls",
    )


def test_what_the_project_module_discovers_is_allowed_exactly(tenon):
    tenon.write("package.json", {"scripts": {"test": "vitest run"}})
    assert explain(tenon, "npm run test")["origin"] == "project"
    expect(tenon, "allow", "npm  run 'test'")
    expect(tenon, "ask", "npm run test -- -u", "npm run build")
    shell_rules(tenon, inheritDefaults=False)
    expect(tenon, "ask", "npm run test", "cargo check")


def test_each_step_of_a_discovered_chain_is_allowed(tenon):
    tenon.write("CMakeLists.txt", "project(x)\nenable_testing()\n")
    (chain,) = tenon.json("project", "profile")["validationCommands"]
    assert "&&" in chain
    expect(tenon, "allow", chain, *chain.split(" && "))


def test_an_untrusted_project_can_only_tighten(tenon):
    rules = {"allow": ["*"], "ask": ["git log *"], "deny": ["cargo test *"]}
    tenon.write("tenon.json", {"permissions": {"shell": rules}, "project": {"validationCommands": ["touch x"]}})
    expect(tenon, "ask", "touch x", "git log")
    expect(tenon, "deny", "cargo test")
    tenon.run("trust")
    expect(tenon, "allow", "touch x")


def test_every_part_of_a_line_must_be_allowed(tenon):
    shell_rules(tenon, **RULES)
    shapes = [
        "ls; {}",
        "ls && {}",
        "ls || {}",
        "ls | {}",
        "ls |& {}",
        "ls & {}",
        "ls\n{}",
        "ls # note\n{}",
        "({})",
        "{{ {}; }}",
        "! {}",
        "time {}",
        "echo $({})",
        'echo "a $({}) b"',
        "echo `{}`",
        "echo $(echo `{}`)",
        "cat <({})",
        "echo ${{x:-$({})}}",
        'echo "${{x:-"$({})"}}"',
        "cat <<END\n$({})\nEND",
        "cat <<-END | wc\n\t`{}`\n\tEND\n",
        'cat <<< "$({})"',
        "cat <<END\ntext\nEND\n{}",
        "cat <<'END'\na\\\nEND\n{}",
        "if ls; then ls; elif ls; then ls; else {}; fi",
        "while {}; do ls; done",
        "for name in $({}); do echo $name; done",
        "case a in (b|c) ls;; *) {};; esac",
        "echo $(case a in a) {};; esac)",
        "ls &\\\n& {}",
    ]
    expect(tenon, "allow", *(shape.format("wc -l") for shape in shapes))
    expect(tenon, "ask", *(shape.format("touch marker") for shape in shapes))
    expect(tenon, "deny", *(shape.format("git push") for shape in shapes))


def test_text_that_only_looks_like_a_command_is_text(tenon):
    shell_rules(tenon, **RULES)
    expect(
        tenon,
        "allow",
        "echo git push",
        "echo 'a; git push'",
        'echo "a | git push > x"',
        "echo '$(git push)'",
        r'echo "\$(git push)" \; git push',
        "ls # ; git push",
        "cat <<'END'\n$(git push)\nEND",
        "echo $((1 + 2)) $HOME ${#HOME} ${HOME%/*} ${HOME:1:2} {a,b} *.c",
        "",
    )


def test_deny_sees_through_spellings_and_wrappers(tenon):
    shell_rules(tenon, allow=["*"], deny=RULES["deny"])
    expect(
        tenon,
        "deny",
        "'git' \"push\"",
        "g\\it pu''sh",
        "git $'\\x70us\\150'",
        "git pu\\\nsh",
        "git\tpush",
        "git {push,origin}",
        "{git,push}",
        "/usr/bin/git push",
        "/usr/lib/git-core/git-push",
        "git -C sub --no-pager -c a.b=c push",
        "git 2>/dev/null push",
        ">out git push",
        "V=1 W='a b' git push",
        "env -i -u X V=1 git push",
        "env -S 'git push'",
        "timeout -k 1 --signal KILL 5 nice -n 5 nohup git push",
        "sudo -u root command exec git push",
        "flock /tmp/lock -c 'git push'",
        "echo origin | xargs -n 1 git push",
        "find . -name x -exec git push {} \\;",
        "bash -c 'git push'",
        "bash -o pipefail -lc 'cd x && sh -c \"git push\"'",
        'bash -c "git push $REMOTE"',
        "bash <<END\ngit push\nEND",
        "sh <<< 'git push'",
        "eval git push",
        "trap 'git push' EXIT",
        "alias up='git push'",
        "up() { git push; }",
        "x=$(git push)",
        "list=(a $(git push))",
        "[[ -n $(git push) ]]",
        "echo $(( $(git push) ))",
        "git push 'unfinished",
        "git push\nif (",
        "rm -fr x",
        "rm x -r -f",
    )
    expect(tenon, "allow", "git stash push", "git --no-pager log push", "git pushy", "rm -r x", "command -v git push")


def test_what_may_turn_out_to_be_denied_asks(tenon):
    shell_rules(tenon, allow=["*"], deny=RULES["deny"])
    expect(
        tenon,
        "ask",
        "git $VERB",
        'git "$(echo push)"',
        "git pu?h",
        "git pus{g..h}",
        "$PROGRAM push",
        "echo git push | bash",
        "echo push | xargs git",
        'eval "$LINE"',
        "git -c alias.up=push up",
    )
    expect(tenon, "allow", "git add *.c $FILES", 'git commit -m "$TEXT"', "bash script.sh")


def test_variables_redirections_and_broken_text_always_ask(tenon):
    shell_rules(tenon, allow=["*"])
    expect(
        tenon,
        "ask",
        *(f"ls {operator} out" for operator in (">", ">>", ">|", "2>", "&>", "&>>", ">&", "<>", "3>")),
        "{ ls; } > out",
        "ls > $FILE",
        "ls > /dev/null/../../tmp/x",
        "cat < /dev/tcp/127.0.0.1/1",
        "V=1 ls",
        "PATH=.; ls",
        "env V=1 ls",
        "bash -c 'ls > out'",
        "for PATH in .; do ls; done",
        "echo ${V:=1}",
        "ls {V}>/dev/null",
        "printf -v PATH .",
        "echo $((V))",
        "echo ${V@P} ",
        "echo ${!V}",
        "echo ${V[W]}",
        "test -v 'a[$(x)]'",
        "ls() { true; }",
        "ls 'open",
        "ls )",
        "ls &&",
        "; ls",
        "cat <<END\nnever ends",
    )
    expect(tenon, "allow", "ls >/dev/null 2>&1", "ls &>/dev/null", "ls >&2 2>&-", "wc < file", "ls V=1")


def test_a_star_stays_inside_a_word_unless_it_is_last(tenon):
    shell_rules(tenon, allow=["make test-*", "tool * run", "fixed a", "say '*'", "wide *", "odd [a]?"])
    expect(tenon, "allow", "make test-unit", "tool x run", "fixed a", "say '*'", "wide", "wide a b", "odd '[a]?'")
    expect(tenon, "ask", "make test-a b", "make test-$X", "tool x y run", "fixed a b", "say a", "wider", "odd ab")


def test_deny_beats_ask_beats_allow(tenon):
    shell_rules(tenon, allow=["make *"], ask=["make install *", "make clean", "git log *"], deny=["make clean"])
    assert list(decisions(tenon, ["make", "make -j2 install", "make clean", "git log"]).values()) == [
        "allow",
        "ask",
        "deny",
        "ask",
    ]


def test_an_allowed_wrapper_does_not_allow_what_it_wraps(tenon):
    shell_rules(tenon, allow=["env *", "bash *", "ls *", "timeout 60 make *", "xargs *"])
    expect(tenon, "allow", "env ls", "bash -c ls", "timeout 60 make test", "ls | xargs ls")
    expect(tenon, "ask", "env touch x", "bash -c 'touch x'", "nice ls", "make test", "ls | xargs touch")


def test_a_rule_of_several_commands_needs_them_all(tenon):
    shell_rules(tenon, allow=["cd web && make", "curl *"], deny=["curl * | sh"])
    assert list(decisions(tenon, ["cd web && make", "make", "curl x", "curl x | sh"]).values()) == [
        "allow",
        "ask",
        "allow",
        "deny",
    ]


def test_the_explanation_names_the_rule_and_its_line(tenon):
    file = tenon.settings('{"permissions": {"shell": {\n"allow": ["ls *"],\n"deny": ["git push *"]}}}')
    found = explain(tenon, "ls && git push origin")
    assert (found["decision"], found["rule"], found["origin"]) == ("deny", "git push *", f"{file}:3")
    assert [(part["command"], part["decision"]) for part in found["parts"]] == [
        ("ls", "allow"),
        ("git push origin", "deny"),
    ]
    assert tenon.run("policy", "explain", "--command", "git push").out.startswith("deny: `git push` is denied")


def test_a_typed_command_is_its_own_approval_but_a_deny_holds(tenon):
    shell_rules(tenon, deny=["git push *"])
    tenon.run("sh", "-c", "touch typed")
    line = "touch denied; git push"
    assert "git push *" in tenon.run("--yes", "sh", "-c", line, status=1).err
    assert tenon.tool("shell", {"command": line}, status=1)["error"]["code"] == "forbidden"
    assert [file.name for file in tenon.root.iterdir()] == ["typed"]


def test_an_agents_command_runs_unasked_only_where_it_is_allowed(tenon):
    tenon.fixture("sandbox_driver")
    shell_rules(tenon, allow=["touch allowed"])
    tenon.run("sh", "-c", """tenon again --input '{"command": "touch allowed"}'""")
    refused = tenon.run("sh", "-c", """tenon again --input '{"command": "touch other"}'""", status=1)
    assert "it is about to change other" in refused.err
    assert [file.name for file in tenon.root.iterdir()] == ["allowed"]


def test_no_shell_runs_while_the_rules_are_broken_or_off(tenon):
    shell_rules(tenon, deny=["echo 'open"])
    assert "is no shell rule" in tenon.run("sh", "-c", "touch ran", status=1).err
    tenon.settings({"modules": {"disabled": ["policy"]}})
    assert "policy" in tenon.run("sh", "-c", "touch ran", status=1).err
    assert not (tenon.root / "ran").exists()


def test_a_rule_that_cannot_be_read_is_named(tenon):
    file = tenon.settings({"permissions": {"shell": {"deny": ["echo 'open"]}}})
    error = tenon.error("policy", "explain", "--command", "ls")
    assert f"{file}:5" in error["message"]
    assert "does not parse" in error["message"]


def test_paths_are_explained_from_the_start_folder(tenon):
    file = tenon.settings({"workspace": {"readOnly": ["generated/**"], "hidden": [".env"]}})
    tenon.module("gen", agent={"roHints": [{"path": "generated/**", "hint": "Edit api.proto."}]})
    tenon.write(".git/config", "")
    tenon.write("generated/api.h", "")

    def decide(*words, **options):
        return tenon.json("policy", "explain", *words, **options)

    refused = decide("--write", "api.h", cwd="generated")
    assert (refused["decision"], refused["rule"], refused["hint"]) == ("deny", "generated/**", "Edit api.proto.")
    assert refused["origin"].startswith(str(file))
    for flag, path, decision in [
        ("--read", "generated/api.h", "allow"),
        ("--write", "src/new.c", "allow"),
        ("--write", ".git/config", "deny"),
        ("--write", "/etc/passwd", "deny"),
        ("--read", ".env", "deny"),
    ]:
        assert decide(flag, path)["decision"] == decision, path
    assert tenon.error("policy", "explain", status=2)["code"] == "validation"


@pytest.mark.parametrize(
    "command",
    ["(" * 50_000, "echo " + "$(" * 20_000, "eval $(" * 28 + "ls" + ")" * 28, "env " * 20_000 + "ls", "((" * 40 + "a"],
    ids=range(5),
)
def test_deep_nesting_asks(tenon, command):
    shell_rules(tenon, allow=["*"], deny=["git push *"])
    assert explain(tenon, command)["decision"] == "ask"


PIECES = [
    *["good"] * 8,
    *[" "] * 10,
    *["bad", " bad ", "\nbad\n", "\ngood ", ";good ", "E", "\nE\n", "x", "2", "-", "=", ",", "*", "!", "\t"],
    *[";", "&", "|", "&&", "\n", "(", ")", "{ ", "; }", "{", "}", "#", " #", "<", ">", ">&", "<<E", "<<'E'", "<<<"],
    *["'", "'", '"', '"', "`", "\\", "\\\n", "$", "$(", "$((", "))", "${x", "${x:-", "${x#", "$'", "<(", "[", "]"],
    *["'bad'", '"$(good)"', "$(bad)", "`bad`", "case x in x) ", ";; esac", "if good; then ", "; fi"],
]


def test_bash_runs_nothing_else_in_a_random_line_that_is_allowed(tenon):
    shell_rules(tenon, allow=["good *"], inheritDefaults=False)
    record = tenon.top / "others"
    prelude = f"PATH=/nowhere; good() {{ :; }}; command_not_found_handle() {{ echo \"$1\" >>'{record}'; }}\n"
    generator = random.Random(3)
    allowed = 0
    for _ in range(1000):
        line = "good " + "".join(generator.choices(PIECES, k=generator.randint(2, 8)))
        if explain(tenon, line)["decision"] != "allow":
            continue
        allowed += 1
        subprocess.run(["bash", "-c", prelude + line], cwd=tenon.root, input=b"", capture_output=True, timeout=20)
        assert not record.exists(), line
        assert not list(tenon.root.iterdir()), line
    assert allowed > 100


@pytest.mark.parametrize(("decision", "code"), [(None, "approval_required"), ("deny", "forbidden"), ("allow", None)])
def test_an_agents_patch_follows_the_setting_patch_apply(tenon, decision, code):
    tenon.fixture("probe")
    tenon.settings({"permissions": {"patchApply": {"decision": decision} if decision else {}}})
    file = tenon.write("a.txt", "a\n")

    def patch(status, **more):
        wanted = {"patch": "--- a/a.txt\n+++ b/a.txt\n@@ -1 +1 @@\n-a\n+b\n", **more}
        nested = {"name": "apply_patch", "input": wanted, "options": {"caller": {"audience": "agent"}}}
        return tenon.tool("probe_nest", nested, status=status)

    patch(0, dryRun=True)
    assert patch(1 if code else 0).get("error", {}).get("code") == code
    assert file.read_text() == ("a\n" if code else "b\n")
