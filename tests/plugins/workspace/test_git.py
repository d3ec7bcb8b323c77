"""The git tools and verbs, on real repositories."""

import subprocess

import pytest
from conftest import write_file, write_script
from sandbox_driver import live_host, sh
from workspace_driver import git, repository

READING = ["git_status", "git_diff", "git_log", "git_show"]


@pytest.fixture(autouse=True)
def user(tenon):
    """The user's home folder, with their name in its git settings."""
    home = tenon.top / "user"
    write_file(home / ".gitconfig", "[user]\nname = Ada Lovelace\nemail = ada@example.com\n")
    tenon.env = {name: value for name, value in tenon.env.items() if not name.startswith(("GIT_", "XDG_", "EMAIL"))}
    tenon.env.update(HOME=str(home), GIT_CONFIG_NOSYSTEM="1")
    return home


@pytest.fixture
def root(tenon):
    for name in ("a.txt", "b.txt", "src/c.txt"):
        tenon.write(name, f"{name}\n")
    repository(tenon.root)
    git(tenon.root, "branch", "-M", "main")
    return tenon.root


def says(folder, *words):
    return git(folder, *words, text=True).strip()


def refusal(tenon, name, /, status=1, **value):
    return tenon.tool(name, value, status=status)["error"]


def test_status_sorts_the_changes(tenon, root):
    assert tenon.tool("git_status")["clean"]
    git(root, "mv", "a.txt", "new name.txt")
    tenon.write("b.txt", "changed\n")
    tenon.write("fresh/żó\nłw", "")
    (root / "src/c.txt").unlink()
    status = tenon.tool("git_status")
    assert (status["branch"], status["commit"]) == ("main", says(root, "rev-parse", "HEAD"))
    assert status["staged"] == [{"path": "new name.txt", "change": "renamed", "from": "a.txt"}]
    assert status["unstaged"] == [{"path": "b.txt", "change": "modified"}, {"path": "src/c.txt", "change": "deleted"}]
    assert status["untracked"] == ["fresh/"]
    assert tenon.tool("git_status", {"paths": ["fresh/żó\nłw"]})["untracked"] == ["fresh/żó\nłw"]
    assert "modified b.txt" in tenon.run("git", "status").out


def test_diff_gives_gits_own_patch(tenon, root):
    tenon.write("a.txt", "one\ntwo\n")
    tenon.write("b.txt", b"\0\1")
    assert tenon.run("git", "diff").stdout == git(root, "diff")
    assert tenon.tool("git_diff")["files"] == [
        {"path": "a.txt", "added": 2, "deleted": 1, "binary": False},
        {"path": "b.txt", "added": 0, "deleted": 0, "binary": True},
    ]
    assert tenon.tool("git_diff", {"staged": True})["files"] == []
    git(root, "commit", "-qam", "Second")
    assert tenon.run("git", "diff", "-r", "HEAD~1..", "a.txt").stdout == git(root, "diff", "HEAD~1", "a.txt")
    assert "revision" in tenon.error("git", "diff", "HEAD~1")["hint"]


def test_output_is_bounded(tenon, root):
    tenon.write("a.txt", "line\n" * 100_000)
    for number in range(600):
        tenon.write(f"{number}.new", "")
    patch = tenon.tool("git_diff")
    assert (patch["truncated"], patch["files"][0]["added"]) == (True, 100_000)
    assert len(patch["patch"]) <= 65536
    assert patch["patch"].endswith("\n+line\n")
    status = tenon.tool("git_status")
    assert (status["truncated"], len(status["untracked"])) == (True, 500)


def test_log_and_show(tenon, root):
    git(root, "switch", "-qc", "side")
    tenon.write("a.txt", "side\n")
    git(root, "commit", "-qam", "Change a (.*)\n\nFor a reason.")
    git(root, "switch", "-q", "main")
    git(root, "merge", "-q", "--no-ff", "-m", "Merge", "side")

    def subjects(**value):
        return [commit["subject"] for commit in tenon.tool("git_log", value)["commits"]]

    assert sorted(subjects()) == ["Change a (.*)", "First", "Merge"]
    assert subjects(paths=["b.txt"]) == ["First"]
    assert subjects(grep="(.*)") == subjects(revision="main^..side") == ["Change a (.*)"]
    assert tenon.tool("git_log", {"limit": 1})["more"]
    assert tenon.tool("git_show", {"revision": "side"})["commit"]["body"] == "For a reason."
    assert "+side\n" in tenon.tool("git_show")["changes"]["patch"]
    assert len(tenon.tool("git_show", {"revision": "main^"})["changes"]["files"]) == 3
    assert tenon.run("git", "show", "main^:src/c.txt").out == "src/c.txt\n"
    for revision in ("nothing", "HEAD:src", "HEAD:.", "HEAD:missing"):
        assert refusal(tenon, "git_show", revision=revision)["code"] == "not_found"


def test_add_and_commit_from_the_sandbox_with_the_users_name(tenon, root):
    command = "cd src; echo new > d; ln -s c.txt link; rm ../b.txt; "
    command += "tenon git add d link ../b.txt && tenon git commit -m '#1 Do it'"
    assert "Committed" in tenon.run("--yes", "sh", "-c", command).out
    assert (
        says(root, "log", "-1", "--format=%an <%ae> %cn %s") == "Ada Lovelace <ada@example.com> Ada Lovelace #1 Do it"
    )
    assert says(root, "show", "--format=", "--name-status") == "D\tb.txt\nA\tsrc/d\nA\tsrc/link"
    assert says(root, "status", "--short") == ""
    git(root, "fsck", "--strict")


def test_only_what_changes_something_needs_approval(tenon, root):
    sh(tenon, "set -e; for verb in status diff log show branch 'add -A'; do tenon git $verb; done")
    tenon.write("a.txt", "changed")
    for words in ("commit -a -m x", "branch new", "branch main --switch", "branch main -d"):
        assert sh(tenon, f"tenon --json git {words}", status=1).json["error"]["code"] == "approval_required"
    assert all(tool["untrusted"] for tool in tenon.json("tool", "list") if tool["name"].startswith("git_"))


def test_the_users_conditional_settings_and_ignore_list_count(tenon, root, user):
    write_file(user / "work", "[user]\nemail = work@example.com\n")
    write_file(user / ".gitconfig", f'[user]\nname = A\nemail = a@b\n[includeIf "gitdir:{root}/"]\npath = work\n')
    write_file(user / ".config/git/ignore", "*.swp\n")
    tenon.write("a.swp", "")
    tenon.write("new", "")
    assert tenon.tool("git_add", {"all": True})["paths"] == ["new"]
    assert tenon.tool("git_commit", {"message": "New"})["commit"]["email"] == "work@example.com"


def test_add_and_commit_say_what_is_wrong(tenon, root, user):
    tenon.write(".gitignore", "build/\n")
    tenon.write("build/out", "")
    assert "ignored" in refusal(tenon, "git_add", paths=["build/out"])["message"]
    assert refusal(tenon, "git_add", paths=["missing"])["code"] == "not_found"
    assert refusal(tenon, "git_add", paths=["../other"])["code"] == "forbidden"
    assert refusal(tenon, "git_add", status=2)["code"] == "validation"
    assert "nothing is staged" in refusal(tenon, "git_commit", message="x")["message"]
    assert tenon.tool("git_add", {"paths": ["."]})["paths"] == [".gitignore"]
    write_file(user / ".gitconfig", "[user]\nuseConfigOnly = true\n")
    assert "user.name" in refusal(tenon, "git_commit", message="x")["hint"]
    assert tenon.tool("git_add", {"all": True, "unstage": True})["paths"] == [".gitignore"]
    assert says(root, "status", "--short") == "?? .gitignore"


def test_a_file_and_a_folder_may_swap_places(tenon, root):
    (root / "src/c.txt").unlink()
    (root / "src").rmdir()
    (root / "a.txt").unlink()
    tenon.write("src", "now a file")
    tenon.write("a.txt/inner", "now a folder")
    tenon.run("git", "add", "-A")
    assert says(root, "ls-files").split() == ["a.txt/inner", "b.txt", "src"]


def test_a_conflict_is_shown_and_then_resolved(tenon, root):
    for branch in ("one", "two"):
        git(root, "switch", "-qc", branch, "main")
        tenon.write("a.txt", branch)
        git(root, "commit", "-qam", branch)
    with pytest.raises(subprocess.CalledProcessError):
        git(root, "merge", "one")
    assert tenon.tool("git_status")["conflicted"] == ["a.txt"]
    assert "<<<<<<<" in tenon.tool("git_diff")["patch"]
    assert "in conflict" in refusal(tenon, "git_commit", message="Merge", all=True)["message"]
    tenon.write("a.txt", "two")
    tenon.run("git", "add", "a.txt")
    tenon.run("git", "commit", "-m", "Merge")
    assert len(says(root, "log", "-1", "--format=%p").split()) == 2


def test_arguments_are_never_options_or_patterns(tenon, root):
    for name in ("--force", ":(glob)*", "*", "other"):
        tenon.write(name, "x")
    assert sorted(tenon.tool("git_add", {"paths": ["--force", ":(glob)*", "*"]})["paths"]) == [
        "*",
        "--force",
        ":(glob)*",
    ]
    assert tenon.tool("git_commit", {"message": "--amend"})["commit"]["subject"] == "--amend"
    for name in ("git_diff", "git_log", "git_show"):
        assert refusal(tenon, name, status=2, revision="--output=made")["code"] == "validation"
    assert refusal(tenon, "git_diff", status=2, revision="HEAD..--output=made")["code"] == "validation"
    for value in ({"name": "-D"}, {"name": "x", "start": "--force"}, {"name": "@{-1}", "switch": True}):
        assert refusal(tenon, "git_branch", status=2, **value)["code"] == "validation"
    assert says(root, "status", "--short") == "?? other"


def test_branches_are_created_switched_and_deleted(tenon, root):
    assert tenon.tool("git_branch", {"name": "side", "switch": True})["current"] == "side"
    tenon.write("a.txt", "side\n")
    tenon.run("git", "commit", "-a", "-m", "Side")
    tenon.run("git", "branch", "main", "--switch")
    assert (root / "a.txt").read_text() == "a.txt\n"
    assert "not fully merged" in refusal(tenon, "git_branch", name="side", delete=True)["message"]
    assert refusal(tenon, "git_branch", name="side")["code"] == "conflict"
    tenon.run("git", "branch", "spare", "side^")
    assert {branch["name"] for branch in tenon.tool("git_branch")["branches"]} == {"main", "side", "spare"}
    assert "spare" not in tenon.run("git", "branch", "-d", "spare").out
    assert not list((root / ".git").glob("*.lock"))


@pytest.mark.parametrize(("rule", "code"), [("readOnly", "read_only"), ("hidden", "forbidden")])
def test_a_switch_that_would_change_a_protected_file_changes_nothing(tenon, root, rule, code):
    git(root, "branch", "old")
    tenon.write("a.txt", "new")
    tenon.write("b.txt", "new")
    git(root, "commit", "-qam", "Second")
    tenon.settings({"workspace": {rule: ["b.txt"]}})
    assert refusal(tenon, "git_branch", name="old", switch=True)["code"] == code
    assert says(root, "status", "-sb") == "## main"


def test_hidden_paths_never_show_and_are_never_staged(tenon, root):
    hidden = [".env", "src/.env", "vault/key", "vault/deep/key"]
    for step in ("first", "second"):
        for name in [*hidden, "a.txt"]:
            tenon.write(name, f"{step}\n" if name == "a.txt" else f"the-secret {step}\n")
        repository(root)
    git(root, "mv", "b.txt", "vault/b.txt")
    git(root, "commit", "-qm", "Hide")
    tenon.write("new/deeper/.env", "the-secret")
    tenon.write("new/open", "")
    tenon.write("a.txt", "third\n")
    tenon.settings({"workspace": {"hidden": [".env", "vault/"]}})

    calls = [(name, {}) for name in READING]
    calls += [("git_show", {"revision": f"HEAD~{back}"}) for back in (1, 2)]
    calls += [("git_diff", {"revision": revision}) for revision in ("HEAD~3", "HEAD~3..HEAD")]
    calls += [("git_diff", {"revision": "HEAD~3", "staged": True}), ("git_add", {"all": True})]
    for name, value in calls:
        shown = str(tenon.tool(name, value))
        assert not any(word in shown for word in ("the-secret", ".env", "vault")), (name, value)
    for revision in ("HEAD:.env", "HEAD:src/../vault/key"):
        assert refusal(tenon, "git_show", revision=revision)["code"] == "forbidden"
    assert refusal(tenon, "git_show", revision=says(root, "rev-parse", "HEAD:.env"))["code"] == "not_found"
    tenon.run("git", "commit", "-a", "-m", "Third")
    assert says(root, "show", "--format=", "--name-only").split() == ["a.txt", "new/open"]

    tenon.write(".env", "the-secret third")
    git(root, "add", ".env")
    assert tenon.tool("git_diff", {"staged": True})["files"] == []
    assert refusal(tenon, "git_commit", message="x")["code"] == "forbidden"


def test_no_setting_attribute_or_submodule_runs_a_program(tenon, root):
    trap = write_script(root / "trap", f"touch {root}/ran {tenon.top}/ran; cat")
    write_file(root / "inner/file", "one")
    write_file(root / "inner/.gitattributes", "* filter=own")
    repository(root / "inner")
    tenon.write(".gitattributes", "*.txt diff=own merge=own\n*.kept filter=own\n")
    tenon.write("data.kept", "one")
    git(root, "-c", "advice.addEmbeddedRepo=false", "add", "-A")
    git(root, "commit", "-qm", "Second")
    git(root, "branch", "old")
    keys = "core.fsmonitor core.pager core.editor core.sshCommand core.alternateRefsCommand diff.external gpg.program"
    keys += " diff.own.textconv diff.own.command filter.own.clean filter.own.smudge filter.own.process pager.log"
    for folder in (root, root / "inner"):
        for key in keys.split():
            git(folder, "config", key, trap)
        for key in ("commit.gpgSign", "log.showSignature", "filter.own.required", "submodule.recurse"):
            git(folder, "config", key, "true")
    for key, value in (("diff.submodule", "diff"), ("gc.auto", "1"), ("core.worktree", tenon.top)):
        git(root, "config", key, value)
    for hook in ("post-commit", "post-checkout", "post-index-change", "reference-transaction", "pre-auto-gc"):
        (root / ".git/hooks" / hook).symlink_to(trap)
    write_script(root / "bin/git", f"exec {trap}")
    tenon.env["PATH"] = f"{root}/bin:{tenon.env['PATH']}"
    for name in ("a.txt", "data.kept", "inner/file"):
        tenon.write(name, "two")

    for name in READING:
        tenon.tool(name)
    assert "filter 'own'" in refusal(tenon, "git_add", all=True)["message"]
    tenon.run("git", "add", "a.txt", "inner")
    assert len(tenon.tool("git_commit", {"message": "Third"})["notes"]) == 2
    tenon.run("git", "branch", "old", "--switch")
    assert (root / "a.txt").read_text() == "a.txt\n"
    assert not (root / "ran").exists()
    # Before git prints in a sandbox, the gate asks git on the host about the history.
    tenon.run("sh", "-c", "/usr/bin/git log -1 --text; /usr/bin/git cat-file --batch </dev/null", status=None)
    assert not (tenon.top / "ran").exists()


def test_a_hook_can_refuse_a_commit_but_cannot_write_the_repository(tenon, root):
    git(root, "config", "core.hooksPath", "hooks")
    write_script(root / "hooks/pre-commit", "./check")
    planted = [root / ".git/hooks/post-merge", root / ".git/refs/heads/planted", tenon.top / "planted"]
    write_script(root / "check", f"touch {' '.join(map(str, planted))}; git diff --cached --name-only; exit 3")
    tenon.write("a.txt", "new")
    message = refusal(tenon, "git_commit", message="Second", all=True)["message"]
    assert "a.txt" in message
    assert "pre-commit ended with status 3" in message
    assert not any(path.exists() for path in planted)
    assert says(root, "log", "--format=%s") == "First"
    tenon.run("git", "commit", "--no-verify", "-m", "Second")


def test_hooks_may_format_files_and_amend_the_message(tenon, root):
    write_script(root / ".git/hooks/pre-commit", "echo formatted > a.txt; git add a.txt")
    write_script(root / ".git/hooks/commit-msg", 'printf "\\nChange-Id: 1\\n" >> "$1"')
    tenon.write("a.txt", "rough")
    assert tenon.tool("git_commit", {"message": "Second", "all": True})["commit"]["body"] == "Change-Id: 1"
    assert says(root, "show", "HEAD:a.txt") == "formatted"

    write_script(root / ".git/hooks/pre-commit", "git rm -q --cached secret")
    tenon.write("secret", "")
    tenon.run("git", "add", "secret")
    assert "a hook staged" in refusal(tenon, "git_commit", message="Third")["message"]


def test_changes_at_once_take_turns(tenon, root):
    for number in range(8):
        tenon.write(f"{number}.new", "")
    with live_host(tenon) as host:
        outcomes = host.together(
            *({"kind": "tool", "name": "git_add", "input": {"paths": [f"{n}.new"]}} for n in range(8))
        )
    assert [outcome.get("error") for outcome in outcomes] == [None] * 8
    assert len(says(root, "diff", "--cached", "--name-only").split()) == 8


def test_a_linked_worktree(tenon):
    write_file(tenon.top / "main/file", "one")
    repository(tenon.top / "main")
    write_script(tenon.top / "main/.git/hooks/pre-commit", "git diff --cached --name-only > seen")
    git(tenon.top / "main", "worktree", "add", "-q", "-b", "side", tenon.root)
    tenon.write("file", "two")
    tenon.run("git", "commit", "-a", "-m", "Second")
    assert says(tenon.top / "main", "show", "side:file") == "two"
    assert (tenon.root / "seen").read_text() == "file\n"


def test_a_project_in_a_subfolder_sees_and_changes_only_itself(tenon):
    top = tenon.root
    for name in ("app/tenon.json", "app/file", "beside/file"):
        tenon.write(name, "the-secret" if name.startswith("beside") else "{}")
    tenon.write(".gitignore", "*.log\n")
    repository(top)
    tenon.write("beside/file", "the-secret again")
    git(top, "commit", "-qam", "Beside")
    write_script(top / ".git/hooks/pre-commit", "git diff --cached --name-only > app/seen.log")
    tenon.root = top / "app"
    tenon.write("file", "changed\n")
    tenon.write("run.log", "")

    status = tenon.tool("git_status")
    assert (status["unstaged"], status["untracked"]) == ([{"path": "file", "change": "modified"}], [])
    assert tenon.run("git", "diff").out.startswith("diff --git a/file b/file\n")
    assert [commit["subject"] for commit in tenon.tool("git_log")["commits"]] == ["First"]
    for revision in ("HEAD", "HEAD^"):
        assert "the-secret" not in tenon.run("git", "show", revision).out
    assert refusal(tenon, "git_show", revision="HEAD:../beside/file")["code"] == "forbidden"
    assert tenon.run("git", "show", "HEAD:file").out == "{}"
    tenon.run("--yes", "sh", "-c", "tenon git add . && tenon git commit -m App")
    assert says(top, "show", "--format=", "--name-only") == (top / "app/seen.log").read_text().strip() == "app/file"
    assert says(top, "status", "--short") == ""


def test_an_unborn_branch(tenon):
    git(tenon.root, "init", "-q", "-b", "main")
    tenon.write("file", "one\n")
    status = tenon.tool("git_status")
    assert (status["branch"], status.get("commit"), status["untracked"]) == ("main", None, ["file"])
    assert tenon.tool("git_log")["commits"] == tenon.tool("git_branch")["branches"] == []
    assert "no commit yet" in refusal(tenon, "git_show")["message"]
    assert tenon.tool("git_branch", {"name": "trunk", "switch": True})["current"] == "trunk"
    for words in (["file"], ["file", "--unstage"], ["file"]):
        assert tenon.json("git", "add", *words)["count"] == 1
    assert "+one" in tenon.tool("git_diff", {"staged": True})["patch"]
    tenon.run("git", "commit", "-m", "First")
    assert says(tenon.root, "show", "trunk:file") == "one"


def test_no_repository_and_one_that_the_agent_laid_out(tenon):
    git(tenon.root, "init", "-q", "--bare")
    for name in [*READING, "git_branch"]:
        error = refusal(tenon, name)
        assert (error["code"], "git init" in error["hint"]) == ("not_found", True)


def test_a_commit_or_a_count_in_place_of_a_path_is_an_error(tenon, root):
    assert "-n 5" in tenon.error("git", "log", "-5")["hint"]
    for words in (["log", "main"], ["log", "HEAD", "src"], ["diff", "main", "src"], ["show", "HEAD", "main"]):
        assert "revision" in tenon.error("git", *words)["hint"]
    git(root, "rm", "-q", "a.txt")
    git(root, "commit", "-qm", "Remove")
    assert len(tenon.json("git", "log", "a.txt")["commits"]) == 2
    assert tenon.json("git", "log", "a.txt", "--grep", "nothing")["commits"] == []
