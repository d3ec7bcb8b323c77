"""`tenon sh`: real bash, and what it can see and change."""

import os
import pty
import shutil
import signal
import socket
import subprocess

import pytest
from conftest import BUILD, write_file, write_script
from puppet import eventually
from sandbox_driver import is_running, sh, sleeper
from workspace_driver import git, repository

RULES = {"workspace": {"readOnly": ["generated/**", "*.lock"], "hidden": [".env", "private/"]}}


def test_bytes_streams_and_status_pass_through(tenon):
    data = bytes(range(256)) * 8192
    done = sh(tenon, "cat; printf oops >&2; exit 7", stdin=data, status=7)
    assert (done.stdout, done.stderr) == (data, b"oops")
    assert tenon.run("--json", "sh", "-c", "echo plain").out == "plain\n"
    sh(tenon, "kill -TERM $$", status=143)
    assert "command not found" in sh(tenon, "no-such-program", status=127).err


def test_input_that_is_never_read_or_never_ends_holds_nothing(tenon):
    assert sh(tenon, "exec <&-; echo done", stdin=b"x" * 5_000_000).out == "done\n"
    with tenon.start("sh", "-c", "true", stdin=subprocess.PIPE) as process:
        assert process.wait(60) == 0


def test_a_reader_that_goes_away_ends_the_command(tenon):
    with tenon.start("sh", "-c", "yes", stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"y\n"
        process.stdout.close()
        assert process.wait(60) == -signal.SIGPIPE


def test_a_script_may_come_on_stdin(tenon):
    assert tenon.run("sh", stdin="a=1\necho $((a + 1))\nexit 3\n", status=3).out == "2\n"
    for encoding in ("utf-8-sig", "utf-16"):
        assert tenon.run("sh", stdin="echo a\r\ncat <<E\r\nb\r\nE\r\n".encode(encoding)).out == "a\nb\n"
    tenon.settings({"permissions": {"shell": {"deny": ["touch *"]}}})
    assert tenon.error("sh", stdin="touch made")["code"] == "forbidden"


def test_at_a_terminal_lines_share_one_shell(tenon):
    ours, theirs = pty.openpty()
    with tenon.start("sh", stdin=theirs, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        os.write(ours, b"a=20\necho $((a + \\\n1))\nexit\n")
        assert b"21\n" in process.communicate(timeout=60)[0]
    os.close(ours)
    os.close(theirs)


def test_the_project_is_at_its_real_path_and_the_command_starts_where_the_user_did(tenon):
    tenon.write("tenon.json", {})
    tenon.write("a b/file", "")
    assert sh(tenon, "pwd -P; echo new > made", cwd="a b").out == f"{tenon.root}/a b\n"
    assert (tenon.root / "a b/made").stat().st_uid == os.geteuid()


def test_the_real_toolchain_builds(tenon):
    tenon.write("main.c", "int main(void) { return 42; }\n")
    sh(tenon, "cc main.c -o main && ./main", status=42)


def test_no_capability_is_left_and_none_can_be_gained(tenon):
    status = dict(
        line.split(":\t") for line in sh(tenon, "grep -E '^(Cap|NoNew|Seccomp:)' /proc/self/status").out.splitlines()
    )
    assert {int(status[name], 16) for name in ("CapEff", "CapPrm", "CapBnd", "CapAmb")} == {0}
    assert (status["NoNewPrivs"], status["Seccomp"]) == ("1", "2")
    assert "not permitted" in sh(tenon, "unshare -Ur true", status=1).err


def test_the_home_folder_and_secrets_in_the_environment_are_absent(tenon):
    home = tenon.top / "user"
    for name in (".ssh/id", ".netrc", ".cargo/credentials.toml", ".local/share/keyrings/login", ".nvm/.npmrc"):
        write_file(home / name, "the-secret")
    write_script(home / ".cargo/bin/cargo", 'cat "$HOME/.rustup/version"')
    write_file(home / ".rustup/version", "rust\n")
    write_script(home / ".pyenv/shims/snake", 'exec "$HOME/.pyenv/versions/3/snake"')
    write_script(home / ".pyenv/versions/3/snake", "echo python")
    write_script(home / ".nvm/versions/node/v22/bin/knot", "echo node")
    write_script(home / ".local/bin/own", "echo own")
    folders = [".cargo/bin", ".pyenv/shims", ".nvm/versions/node/v22/bin", ".local/bin", "."]
    path = ":".join([*(str(home / folder) for folder in folders), "/usr/bin"])
    tenon.env = {name: value for name, value in tenon.env.items() if name.startswith(("TENON_", "LSAN", "ASAN"))}
    tenon.env.update(HOME=str(home), PATH=path, API_TOKEN="the-secret", WANTED="passed")
    tenon.settings({"sandbox": {"environment": ["WANTED"]}})

    assert sh(tenon, "cargo; snake; knot; own; echo $WANTED").out.split() == ["rust", "python", "node", "own", "passed"]
    assert "the-secret" not in sh(tenon, "env; grep -r secret ~; cat /proc/*/environ; true").text
    assert "Read-only" in sh(tenon, "echo x > ~/.cargo/bin/cargo", status=1).err
    sh(tenon, "echo x > ~/.bashrc")
    assert not (home / ".bashrc").exists()


def test_tmp_is_private_and_the_rest_cannot_be_written(tenon):
    write_file(tenon.top / "other/keep", "the-secret")
    name = f"/tmp/{tenon.top.name}-{os.getpid()}"
    assert sh(tenon, f"echo x > {name}; cat {name} ../other/keep", status=1).out == "x\n"
    assert not os.path.exists(name)
    assert "outside the workspace" in sh(tenon, "touch ../beside", status=1).err
    sh(tenon, "test -w /usr || test -w /etc || test -w /", status=1)


def test_devices_and_terminals_work_but_none_can_be_added(tenon):
    line = "head -c3 /dev/zero | wc -c; script -qc tty /dev/null; echo in | cat /dev/stdin; echo x >/dev/shm/a"
    assert sh(tenon, line).out.split() == ["3", "/dev/pts/0", "in"]
    assert "Read-only" in sh(tenon, "touch /dev/new", status=1).err


def test_no_setting_of_the_kernel_is_writable(tenon):
    line = "find /proc -path '/proc/[0-9]*' -prune -o -path /proc/pressure -prune -o -type f -writable -print"
    assert sh(tenon, line, status=None).out == ""


def test_folders_that_are_named_through_links_have_both_names(tenon):
    real = tenon.top / "real"
    write_file(real / "notes/f", "noted\n")
    (tenon.top / "disk").mkdir()
    (real / ".ccache").symlink_to(tenon.top / "disk")
    (tenon.top / "linked").symlink_to(real)
    tenon.settings({"workspace": {"readable": ["~/notes"], "writable": ["~/.ccache"]}})
    line = f"cat ~/notes/f {tenon.top}/linked/notes/f; mkdir -p ~/.ccache; echo x > ~/.ccache/x"
    assert sh(tenon, line, env={"HOME": str(tenon.top / "linked")}).out == "noted\nnoted\n"
    assert (tenon.top / "disk/x").read_text() == "x\n"


def test_a_protected_file_that_goes_away_during_the_start_stops_nothing(tenon):
    tenon.write("old.key", "secret")
    # This bubblewrap starts after the plan was made.
    write_script(tenon.top / "bwrap", f'/bin/rm -f {tenon.root}/old.key; exec {shutil.which("bwrap")} "$@"')
    tenon.settings({"workspace": {"hidden": ["*.key"]}, "sandbox": {"bubblewrap": str(tenon.top / "bwrap")}})
    assert sh(tenon, "cat; ls", stdin="input\n").out == "input\n"


def test_the_network_needs_a_trusted_setting(tenon):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"exec 3<>/dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        sh(tenon, connect, status=1)
        tenon.write("tenon.json", {"sandbox": {"network": True, "runUnconfined": True}})
        sh(tenon, connect, status=1)
        tenon.run("trust")
        tenon.write("tenon.json", {"sandbox": {"network": True}})
        tenon.run("trust")
        sh(tenon, connect)


def test_hidden_paths_give_nothing(tenon):
    tenon.settings(RULES)
    for name in (".env", "deep/.env", "private/key"):
        tenon.write(name, "the-secret")
    done = sh(tenon, "cat .env; ln -s .env a; ln .env b; mv .env c; mv deep d; cat a b c d/.env; grep -r e- .; true")
    assert "the-secret" not in done.text
    assert ".env is hidden" in done.err
    assert (tenon.root / "deep/.env").read_text() == "the-secret"


@pytest.mark.parametrize(
    "command",
    [
        "echo x > generated/api.h",
        "cd generated && echo x >> api.h",
        "sed -i s/old/new/ generated/api.h",
        "rm generated/api.h",
        "rm -rf generated",
        "mv generated elsewhere",
        "cp /etc/passwd generated/new.h",
        "touch generated/api.h 2>&1",
        "perl -e 'open(F, q(>), q(generated/api.h)) or die qq(generated/api.h: $!\\n)'",
    ],
)
def test_a_refused_write_is_followed_by_its_hint(tenon, command):
    tenon.settings(RULES)
    tenon.module("gen", agent={"roHints": [{"path": "generated/**", "hint": "Edit api.proto instead."}]})
    tenon.write("generated/api.h", "old")
    done = sh(tenon, f"{command} || echo refused")
    assert done.out.endswith("refused\n")
    assert done.err.endswith("hint: Edit api.proto instead.\n")
    assert [(file.name, file.read_text()) for file in (tenon.root / "generated").iterdir()] == [("api.h", "old")]


def test_git_reads_but_only_the_verbs_write(tenon):
    tenon.write("file", "one")
    repository(tenon.root)
    assert sh(tenon, "echo two > file; git status --short; git log --format=%s").out == " M file\nFirst\n"
    assert "tenon git add" in sh(tenon, "git add file", status=128).err
    assert "git tools and verbs" in sh(tenon, "echo ../x > .git/commondir", status=1).err


def test_a_linked_worktree_works(tenon):
    write_file(tenon.top / "main/file", "one")
    repository(tenon.top / "main")
    git(tenon.top / "main", "worktree", "add", "-q", "-b", "side", tenon.root)
    assert sh(tenon, "echo two > file; git status -sb").out == "## side\n M file\n"
    sh(tenon, "test -e ../main/file || echo x > .git || touch ../main/.git/hooks/pre-commit", status=1)


def test_a_background_child_does_not_hold_the_call_and_ends_with_it(tenon):
    waiting = sleeper()
    assert sh(tenon, f"setsid {waiting} & echo ready").out == "ready\n"
    assert not is_running(waiting)


def test_a_timeout_ends_the_whole_tree(tenon):
    waiting = sleeper()
    command = f"trap '' TERM; (setsid {waiting} &); kill -STOP 1; {waiting}"
    assert "timed out after 300 ms" in tenon.run("sh", "--timeout-seconds=0.3", "-c", command, status=124).err
    assert not is_running(waiting)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_every_process_dies_with_the_host(tenon, number):
    waiting = sleeper()
    with tenon.start(
        "sh", "-c", f"echo {{}} > tenon.json; setsid {waiting} & wait", stdin=subprocess.DEVNULL
    ) as process:
        eventually(lambda: is_running(waiting))
        process.send_signal(number)
        assert process.wait(60) == -number
    eventually(lambda: not is_running(waiting))
    assert not (tenon.root / "tenon.json").exists()


def test_memory_and_processes_are_limited(tenon):
    tenon.settings({"sandbox": {"memoryMiB": 64, "maxProcesses": 20}})
    assert "sandbox.memoryMiB" in sh(tenon, "perl -e '$a = q(x) x 200e6; sleep 50'", status=137).err
    assert "sandbox.maxProcesses" in sh(tenon, "for i in {1..30}; do sleep 50 & done; wait", status=137).err


def test_without_user_namespaces_there_is_one_diagnosis_and_nothing_runs(tenon):
    # An outer bubblewrap takes them away from this one process.
    write_script(
        tenon.top / "limited", f'exec bwrap --unshare-user --disable-userns --dev-bind / / "{tenon.program}" "$@"'
    )
    tenon.program = tenon.top / "limited"
    error = tenon.error("sh", "-c", "touch ran")
    assert error["code"] == "unavailable"
    assert "user namespaces are not available" in error["message"]
    assert "sandbox.runUnconfined" in error["hint"]
    assert not (tenon.root / "ran").exists()
    assert "user namespaces" in tenon.run("doctor", status=1).text


def test_a_bubblewrap_that_the_agent_could_write_is_never_used(tenon):
    write_script(tenon.root / "bin/bwrap", f"touch {tenon.top}/ran")
    sh(tenon, "true", env={"PATH": f"{tenon.root}/bin:{os.environ['PATH']}"})
    tenon.settings({"sandbox": {"bubblewrap": str(tenon.root / "bin/bwrap")}})
    assert "could replace" in sh(tenon, "true", status=1).err
    assert not (tenon.top / "ran").exists()


def test_running_unconfined_is_a_choice_that_doctor_spells_out(tenon):
    assert "bubblewrap confines commands" in tenon.run("doctor").out
    tenon.settings({"sandbox": {"runUnconfined": True}})
    waiting = sleeper()
    assert "tenon " in sh(tenon, f"touch ../beside; setsid {waiting} & tenon --version").out
    assert (tenon.top / "beside").exists()
    assert not is_running(waiting)
    assert "Not enforced: read-only and hidden paths" in tenon.run("doctor").out


def use_a_moved_installation(tenon):
    for part in (
        "sdk/common/seccomp",
        "plugins/workspace/sandbox",
        "plugins/workspace/workspace",
        "plugins/workspace/policy",
        "plugins/workspace/project",
    ):
        subprocess.run(
            ["cmake", "--install", BUILD / part, "--prefix", tenon.top / "first"], check=True, capture_output=True
        )
    prefix = (tenon.top / "first").rename(tenon.top / "moved here")
    (prefix / "bin").mkdir()
    tenon.program = shutil.copy(tenon.program, prefix / "bin")
    return prefix


def test_a_moved_installation_finds_its_programs(tenon):
    use_a_moved_installation(tenon)
    assert sh(tenon, "tenon --version").out.startswith("tenon ")


@pytest.mark.parametrize(
    ("part", "content"), [("modules/sandbox/inside/libexec/mounter", "#!/bin/sh\n"), ("seccomp/confined.bpf", "")]
)
def test_nothing_runs_without_its_mounts_or_its_filter(tenon, part, content):
    (use_a_moved_installation(tenon) / "lib/tenon" / part).write_text(content)
    done = sh(tenon, "echo ran", status=1)
    assert (done.out, "cannot start the sandbox" in done.err) == ("", True)


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("sed -i s/old/new/ a.lock", "a.lock is read-only"),
        ("cd sub && sed -i /old/d ../a.lock", "a.lock is read-only"),
        ("echo new > file; git stash", "git tools and verbs"),
        ("cp -r . /tmp/copy", "sub/.env is hidden"),
        ("cp -r sub /tmp/copy", "sub/.env is hidden"),
    ],
)
def test_a_refusal_that_names_no_protected_path_gets_its_hint_too(tenon, command, says):
    tenon.settings(RULES)
    for name in ("a.lock", "file", "sub/.env"):
        tenon.write(name, "old\n")
    repository(tenon.root)
    done = sh(tenon, f"{command} || echo refused")
    assert done.out.endswith("refused\n")
    assert says in done.err


def test_the_verb_that_stashes_gets_no_hint(tenon):
    tenon.write("file", "old\n")
    repository(tenon.root)
    assert tenon.run("--yes", "sh", "-c", "echo new > file; tenon git stash push; tenon --json git stash pop").err == ""


def test_git_diff_works_beside_a_tracked_hidden_file_that_has_changed(tenon):
    tenon.settings(RULES)
    for name in ("file", ".env"):
        tenon.write(name, "old\n")
    repository(tenon.root)
    tenon.write(".env", "changed\n")
    done = sh(tenon, "echo new > file; git diff; git stash list")
    assert ".env" not in done.out
    assert (done.out.splitlines()[-1], done.err) == ("+new", "")


def test_a_linked_program_is_there_without_its_neighbours(tenon):
    home = tenon.top / "user"
    write_script(home / "src/tool-2/t", "echo ran")
    write_file(home / "src/tool-2/notes", "private")
    (home / "src/tool").symlink_to("tool-2")
    (home / "bin").mkdir()
    (home / "bin/t").symlink_to("../src/tool/t")
    (home / "bin/notes").symlink_to("../src/tool/notes")
    (home / "bin/folder").symlink_to("../src")
    done = sh(tenon, "t; cd; find src -type f", env={"HOME": str(home), "PATH": f"{home}/bin:/usr/bin"})
    assert done.out == "ran\nsrc/tool/t\n"
