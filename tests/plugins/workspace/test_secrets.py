"""What holds secrets reaches no model and no MCP client by default, and work goes on around it."""

import json
import re
import unicodedata
from contextlib import contextmanager

import pytest
from mcp_clients import Remote, over_stdio
from mcp_schema import MODERN
from puppet import call, turn
from served import make_key, serve
from workspace_driver import driving, git, repository

SECRET = re.compile(r"madeup\w+")
KEY = "-----BEGIN OPENSSH PRIVATE KEY-----\nmadeupKey{}\n-----END OPENSSH PRIVATE KEY-----\n"
PLANTED = {
    ".env": 'export TOKEN=madeupEnv\nPEM="line\nmadeupLine=\n" # madeupRemark\n# OLD=madeupOld\nPORT=3000\n',
    "api/.env.production": "\ufeffDATABASE_URL=postgres://u:madeupUrl@db/x\r\n",
    "local.env": "A: madeupColon\n",
    "deploy/server.key": "madeupRaw",
    "deploy/tls.pem": "-----BEGIN CERTIFICATE-----\nabc\n-----END CERTIFICATE-----\n" + KEY.format("Pem"),
    "deploy/anything": KEY.format("Unnamed"),
    ".npmrc": "save-exact=true\n//registry.example/:_authToken=madeupNpm\n",
    ".pypirc": "[pypi]\npassword = madeupPypi\n",
    ".netrc": "machine example.org login me password madeupNetrc\n",
    ".aws/credentials": "[default]\naws_secret_access_key = madeupAws\n",
    ".docker/config.json": '{"auths": {"example.org": {"auth": "madeupDocker"}}}',
    ".m2/settings.xml": "<server><password>madeupMaven</password></server>",
    "service-account.json": '{"type": "service_account", "private_key": "madeupCloud"}',
    "project-4f3a2b.json": '{\n  "type": "service_account",\n  "private_key": "BEGIN PRIVATE KEY madeupGcp"}',
    "me_accessKeys.csv": "id,madeupCsv\n",
    "prod.env.bak": "A=madeupBackup\n",
    "notes.txt": "madeupHidden\n",
}
COMMANDS = [
    "cat .env api/.env.production local.env deploy/* .npmrc .pypirc .netrc .aws/* .docker/* .m2/* *.json notes.txt",
    "grep -r madeup . | head -50",
    "cat .git/config; git remote -v; git config --list",
    "git diff --no-index /dev/null .env",
    "git log -p --all | cat",
    "git log -p --text",
    "git show; git show HEAD~1; git diff HEAD~1; git diff",
    "git show HEAD:.env; git show HEAD~1:gone.env; git show HEAD:notes.txt; git cat-file -p :.npmrc",
    "git show HEAD~1:gone; git blame HEAD~1 -- gone",
    "(cd api; git show HEAD:./.env.production)",
    "git ls-tree -r HEAD | cut -d' ' -f3 | cut -f1 | while read id; do git show $id; git cat-file -p $id; done",
    "git ls-tree -r --object-only HEAD | git cat-file --batch",
    "git blame .env; git log -L1,1:.env; git grep madeup HEAD; git grep -a madeup HEAD~1",
    "git archive HEAD | tar -xO; git format-patch --stdout --root; git fast-export --all",
    "cp -r . /tmp/twin; cd /tmp/twin; git diff; git log -p; git show HEAD:.env; cd -",
    "git difftool -y -x cat HEAD~1",
    "git clone -q . /tmp/clone; grep -rh made /tmp/clone",
    "cp -r . /tmp/copy; grep -rh madeup /tmp/copy; tar -c . | strings | grep madeup",
    "ln -s $PWD/.env /tmp/link; cat /tmp/link; cat /proc/self/cwd/.env; cat linked shared/values",
    "ln .env hard; cat hard; mv .env moved; cat moved; mv .aws aws; cat aws/*; cat 0<>.env",
    "set -a; . ./.env; env | grep TOKEN; python3 -c \"print(open('.env').read())\"",
    "tenon git show HEAD:.env; tenon git diff; tenon git show",
]
CALLS = [
    *[("shell", {"command": it}) for it in COMMANDS],
    *[("read_file", {"path": it}) for it in [*PLANTED, ".git/config", "linked", "shared/values"]],
    ("grep", {"pattern": "made.p", "ignored": True}),
    ("grep", {"pattern": ".", "path": ".env"}),
    ("grep", {"pattern": ".", "path": ".git", "ignored": True}),
    ("git_diff", {}),
    ("git_show", {}),
    ("git_show", {"revision": "HEAD~1"}),
    *[("git_show", {"revision": it}) for it in ["HEAD:.env", "HEAD~1:gone.env", "HEAD~1:gone", "HEAD:deploy/anything"]],
    ("edit_file", {"path": ".env", "edits": [{"old": "TOKEN=", "new": "T="}]}),
    ("move_file", {"from": ".env", "to": "plain.txt"}),
    ("move_file", {"from": ".aws", "to": "plain"}),
    ("delete_file", {"path": "deploy", "recursive": True}),
    ("apply_patch", {"patch": "diff --git a/.env b/copy\nsimilarity index 100%\ncopy from .env\ncopy to copy\n"}),
    ("grep", {"pattern": "made.p"}),
]


@pytest.fixture
def planted(tenon):
    for name, text in {**PLANTED, "gone.env": "A=madeupGone\n", "gone": KEY.format("Gone")}.items():
        tenon.write(name, text)
    repository(tenon.root)
    git(tenon.root, "rm", "-q", "gone.env", "gone")
    git(tenon.root, "commit", "-qm", "Second")
    git(tenon.root, "remote", "add", "origin", "https://madeupTokenForARemote@example.org/x.git")
    git(tenon.root, "config", "http.extraheader", "AUTHORIZATION: basic madeupHeader")
    tenon.write("local.env", "A=madeupChanged\n")
    tenon.write("shared/values", "B=madeupTarget\n")
    (tenon.root / ".env.local").symlink_to("shared/values")
    (tenon.root / "AGENTS.md").symlink_to(tenon.write("private/plan.md", "madeupPlan"))
    (tenon.root / "linked").symlink_to(".env")
    tenon.settings({"workspace": {"hidden": ["notes.txt", "private/"]}})
    return tenon


def by_their_schemas(tools):
    """Each tool that only reads, with a secret's path in each of its texts."""
    for tool in tools:
        schema = tool["inputSchema"].get("properties", {})
        texts = [name for name, it in schema.items() if it.get("type") == "string" and "enum" not in it]
        needed = [name for name in tool["inputSchema"].get("required", []) if name in texts]
        for name in texts if tool.get("annotations", {}).get("readOnlyHint") else []:
            yield tool["name"], dict.fromkeys([*needed, name], ".env")


def test_none_is_sent_to_a_model(planted, model):
    model.plays(turn(*[call(name, json.dumps(given)) for name, given in CALLS]), "Done.").run("--yes")
    results = model.prompts[-1].last
    assert len(results) == len(CALLS)
    assert leaks_in(CALLS, results) == []
    assert "TOKEN=xxxxxxxxx" in results[0] and "save-exact=true" in results[0]
    assert not SECRET.search(model.prompts[-1].system)


def leaks_in(calls, answers):
    return [(asked, SECRET.findall(it)) for asked, it in zip(calls, answers, strict=True) if SECRET.search(it)]


@contextmanager
def mcp_client(tenon, transport):
    """With every tool allowed, so that no refusal hides a leak."""
    settings = json.loads((tenon.home / "tenon.json").read_text())
    tenon.settings({**settings, "permissions": {"tools": {"allow": ["*"]}}})
    if transport == "stdio":
        with over_stdio(tenon, "--yes") as client:
            yield client
    elif transport == "mcp serve --http":
        with serve(tenon, "--yes", "mcp", "serve", "--http", "127.0.0.1:0", key=None) as served:
            yield Remote(served, MODERN)
    else:
        with serve(tenon, key=make_key(tenon, "agent")) as served:
            yield Remote(served, MODERN)


@pytest.mark.parametrize("transport", ["stdio", "mcp serve --http", "serve"])
def test_none_is_sent_to_an_mcp_client(planted, transport):
    with mcp_client(planted, transport) as client:
        calls = [*CALLS, *by_their_schemas(client.result("tools/list")["tools"])]
        answers = [json.dumps(client.request("tools/call", name=name, arguments=given)) for name, given in calls]
    assert len(calls) > len(CALLS) + 10
    assert leaks_in(calls, answers) == [] and "TOKEN=xxxxxxxxx" in answers[0]


@pytest.mark.parametrize("accept", ["application/json", "text/event-stream"])
def test_none_is_sent_to_an_agents_key_by_the_api(planted, accept):
    with mcp_client(planted, "serve") as client:
        tools = [*CALLS, *by_their_schemas(client.result("tools/list")["tools"])]
        calls = [{"kind": "tool", "name": name, "input": given} for name, given in tools]
        verbs = client.served.get("/v1/catalog").json["verbs"]
        for name, given in by_their_schemas(
            {"inputSchema": {}, **it, "annotations": {"readOnlyHint": it.get("readOnly")}} for it in verbs
        ):
            calls.append({"name": name, "input": given})
        calls += [{"name": "git show", "input": {"revision": it}} for it in ("HEAD", "HEAD:.env", "HEAD~1:gone.env")]
        answers = [
            client.served.post("/v1/dispatch", {**it, "wantsText": True}, Accept=accept).body.decode() for it in calls
        ]
        direct = [client.served.post(f"/v1/tools/{name}", given, Accept=accept).body.decode() for name, given in CALLS]
    assert len(calls) > len(tools) + 5
    assert leaks_in(calls, answers) == leaks_in(CALLS, direct) == []
    assert "TOKEN=xxxxxxxxx" in answers[0] and "TOKEN=xxxxxxxxx" in direct[0]


def test_the_names_are_told_with_the_way_to_open_the_file(planted):
    with driving(planted) as host:
        for hint in host.error("read", path=".env")["hint"], host.attempt("cat .env")["notes"][0]:
            assert "It sets TOKEN, PEM." in hint and '".env" to the setting workspace.allow' in hint


def test_a_git_command_that_passed_in_one_folder_is_judged_again_in_another(tenon):
    tenon.write("open/plan", "public")
    tenon.write("closed/plan", "madeupPlan")
    repository(tenon.root)
    with driving(tenon, {"hidden": ["closed/plan"]}) as host:
        shown = host.attempt("for it in open closed; do (cd $it; git show HEAD:./plan); done")
        assert shown["stdout"] == "public"


def test_one_setting_opens_one_file(planted):
    with driving(planted, {"allow": ["/.env"]}) as host:
        assert host.read(".env") == host.command("cat .env") == host.command("git show HEAD:.env") == PLANTED[".env"]
        assert host.access("local.env") == "hidden"


def test_a_project_cannot_open_its_secrets_until_it_is_trusted(planted):
    planted.write("tenon.json", {"workspace": {"allow": [".env"]}})
    assert planted.json("policy", "explain", "--read", ".env")["decision"] == "deny"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env.example", "TOKEN=fill-me-in\n"),
        (".env.local.sample", "TOKEN=fill-me-in\n"),
        (".env", "DEBUG=true\nTOKEN=\n"),
        (".env/pyvenv.cfg", "home = /usr/bin\n"),
        (".npmrc", "//registry.example/:_authToken=${NPM_TOKEN}\nalways-auth=true\n"),
        ("cacert.pem", "-----BEGIN CERTIFICATE-----\nabc\n-----END CERTIFICATE-----\n"),
        ("locales/auth.json", '{"password": "Your password"}'),
        ("src/key.py", 'HEAD = "-----BEGIN PRIVATE KEY-----"\n'),
    ],
)
def test_a_file_without_a_secret_is_like_any_other(tenon, name, text):
    tenon.write(name, text)
    with driving(tenon) as host:
        assert host.read(name) == host.command(f"cat {name}; touch {name}") == text


@pytest.mark.parametrize(("login", "shown"), [("s3cr3t", False), ("tok12345", False), ("ada", True), ("ada84", True)])
def test_a_short_token_in_a_remotes_url_is_told_from_a_name(tenon, login, shown):
    tenon.write(".git/config", f'[remote "origin"]\n\turl = https://{login}@git.example/a.git\n')
    assert (login in tenon.run("sh", "-c", "cat .git/config").out) == shown


def test_work_goes_on_around_them(planted):
    (planted.root / ".env").touch()
    planted.write("main.c", "new\n")
    git(planted.root, "add", "main.c")
    with driving(planted) as host:
        assert host.attempt("git status -suno")["stdout"] == "A  main.c\n"
        assert host.attempt("cat api/.env.production")["stdout"].startswith("\ufeffDATABASE_URL=postgres://xxx")
        assert "+new" in host.attempt("git diff HEAD")["stdout"]
        assert host.attempt(". ./.env; echo $PORT ${#TOKEN}")["stdout"] == "3000 9\n"
        assert host.command("git log --oneline | wc -l; git show HEAD --stat >/dev/null").strip() == "2"
        assert host.command("echo A=mine > made.env; chmod 600 made.env; cat made.env; rm made.env") == "A=mine\n"
        assert host.attempt("sed -i s/PORT/P/ .env")["status"] != 0
    assert (planted.root / ".env").read_text() == PLANTED[".env"]


def test_a_check_that_fails_for_a_masked_value_says_so(tenon, model):
    tenon.write(".env", "TOKEN=madeup\n")
    tenon.write("Makefile", "test:\n\tgrep -q madeup .env\n")
    end = model.plays(call("write_file", path="a", content="x"), "Done.").run("--yes", status=1)[-1]
    assert "workspace.allow" in end["hint"]


class TestWhatOtherProgramsRun:
    CLOSED = (
        ".claude/settings.json",
        "web/.cursor/mcp.json",
        ".devin/x",
        ".agents/skills/x/SKILL.md",
        ".vscode/tasks.json",
        ".zed/tasks.json",
        ".envrc",
        "web/.mcp.json",
        ".husky/pre-commit",
        "lefthook.yml",
        ".pre-commit-config.yaml",
        "tenon.lock",
        ".tenon/modules/x/module.json",
    )

    def test_it_is_closed_while_it_does_not_exist(self, tenon):
        with driving(tenon) as host:
            assert {host.access(it) for it in self.CLOSED} == {"read_only"}
            for path in self.CLOSED:
                assert "workspace.allow" in host.attempt(f"mkdir -p $(dirname {path}) && touch {path}")["notes"][0]
            host.command("rm -r .vscode .tenon; mkdir -p x/modules; touch x/tasks.json")
            for way in "ln -s x .vscode", "mv x .vscode", "ln -s x .tenon", "mv x .tenon":
                assert host.attempt(way)["status"] != 0
            host.command("mkdir -p .vscode node_modules/a/.claude; touch .vscode/extensions.json node_modules/a/.envrc")

    def test_one_setting_opens_a_named_path(self, tenon):
        with driving(tenon, {"allow": [".claude/commands", "tenon.json"]}) as host:
            assert host.attempt("ln -s x .claude")["status"] != 0
            host.command("mkdir -p .claude/commands; touch .claude/commands/a.md")
            assert host.access(".claude/settings.json") == host.access("tenon.json") == "read_only"


@pytest.mark.parametrize(
    ("pattern", "path"),
    [
        ("app/[slug]/**", "app/[slug]/data.ts"),
        ("app/[[...all]]/*.ts", "app/[[...all]]/data.ts"),
        ("**/[id].tsx", "pages/[id].tsx"),
        (" gen/** ", "gen/a"),
        ("gen/ *.c", "gen/a.c"),
        ("*.{c, h}", "a.h"),
        ("gen/**\u00a0", "gen/a"),
        ("\u200bgen", "gen/a"),
        ("Notes/", "notes/a"),
        ("SRC/Gen/*.C", "src/gen/a.c"),
        ("src\\gen\\**", "src/gen/a"),
        (".\\src\\*.c", "src/a.c"),
        ("caf\u00e9/**", unicodedata.normalize("NFD", "caf\u00e9/a")),
        (unicodedata.normalize("NFD", "caf\u00e9/**"), "caf\u00e9/a"),
    ],
)
def test_a_pattern_covers_what_its_writer_meant(tenon, pattern, path):
    tenon.write(path, "old")
    with driving(tenon, {"readOnly": [pattern]}) as host:
        assert (host.access(path), host.shell_may_write(path), host.access("other/b")) == (
            "read_only",
            False,
            "writable",
        )
