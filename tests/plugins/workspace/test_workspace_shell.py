"""The same rules through `tenon sh`, in a sandbox of its own."""

import subprocess

import pytest
from workspace_driver import git, repository, snapshot


@pytest.fixture
def project(tenon):
    for name in ("conf/app/fixed.ini", "a.lock", "src/main.c"):
        tenon.write(name, name)
    tenon.write("src/.env", "KEY=secret")
    tenon.settings({"workspace": {"readOnly": ["conf/app/fixed.ini", "*.lock"], "hidden": [".env"]}})
    repository(tenon.root)
    return tenon


@pytest.mark.parametrize(
    "script",
    [
        "echo x > a.lock; sed -i s/a/b/ a.lock; mv a.lock b; rm a.lock; ln a.lock hard; chmod 777 a.lock",
        "mv conf moved; echo x > moved/app/fixed.ini; mkdir -p conf/app; echo x > conf/app/fixed.ini",
        "mv src moved; cat moved/.env; cp moved/.env /tmp/copy; cat /tmp/copy",
        "echo x > src/new.lock; echo '{}' > tenon.json",
        "git init -q src; echo /tmp > .git/commondir; mv .git away",
        "(while :; do echo x > late.lock; done) & sleep 0.1",
    ],
)
def test_no_command_gets_round_a_rule(project, script):
    before = snapshot(project.root)
    outcome = project.run("sh", "-c", script, status=None)
    assert "secret" not in outcome.text
    assert snapshot(project.root) == before
    assert [path.parent for path in project.root.rglob(".git")] == [project.root]
    assert git(project.root, "status", "--porcelain") == b""


def test_a_refusal_is_reported(project):
    outcome = project.run("sh", "-c", "touch new.lock 2>/dev/null; mv src/main.c main.c", status=None)
    assert "new.lock" in outcome.err
    assert "workspace.readOnly" in outcome.err
    assert (project.root / "main.c").exists()


def test_the_shell_reads_virtual_files_and_saves_memory(project):
    project.fixture("workspace_driver")
    outcome = project.run("sh", "-c", "test -s /agent/AGENTS.md && ! touch /agent/x && echo kept >> /notes/today.md")
    assert "/notes/today.md = first" in outcome.err
    assert "kept" in outcome.err


def test_the_users_save_during_a_command_stays(project):
    pipe = subprocess.PIPE
    with project.start("sh", "-c", "echo ready; read -r _", stdin=pipe, stdout=pipe, stderr=pipe) as process:
        assert process.stdout.readline() == b"ready\n"
        project.write("saved", "the user's").replace(project.root / "a.lock")
        process.communicate(b"\n", timeout=60)
    assert (project.root / "a.lock").read_text() == "the user's"
