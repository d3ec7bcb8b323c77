"""The gate: a command's calls are judged before they act, and otherwise behave as they do outside."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from puppet import eventually
from sandbox_driver import sh
from workspace_driver import driving, repository, snapshot

HERE = Path(__file__).parent
RULES = {
    "readOnly": ["generated/**", "*.lock", "conf/app/fixed.ini", "later/fixed.ini"],
    "hidden": [".env", "private/"],
}


@pytest.fixture
def host(tenon):
    for name in ("generated/api.h", "a.lock", "conf/app/fixed.ini", "src/main.c", "plain/file"):
        tenon.write(name, name)
    for name in (".env", "src/.env", "private/key"):
        tenon.write(name, "secret")
    with driving(tenon, RULES) as driver:
        yield driver


def test_the_project_is_mounted_read_only_and_nothing_is_made_in_it(tenon, host):
    before = snapshot(tenon.root)
    assert (host.mounts()[str(tenon.root)], host.mounts()["/tmp"]) == ("gated", "writable")
    assert " ro," in host.command(f"grep ' {tenon.root} ' /proc/self/mountinfo")
    assert snapshot(tenon.root) == before


def test_a_sandbox_without_a_gate_gets_no_plan_where_something_is_hidden(host):
    assert host.error("mounts", sandbox="own")["code"] == "forbidden"


@pytest.mark.parametrize(
    "script",
    [
        "echo x > b.lock",
        "echo x > plain/tenon.json",
        "echo x > plain/.env",
        "mkdir plain/.git",
        "mkdir new.lock",
        "mkfifo new.lock",
        "echo x >> a.lock",
        "rm a.lock",
        "chmod 777 a.lock",
        "touch a.lock",
        "ln a.lock twin",
        "ln .env twin",
        "ln plain/file b.lock",
        "ln -s plain/file b.lock",
        "ln -s plain later",
        "mv plain/file b.lock",
        "mv plain/file a.lock",
        "mv plain new.lock",
        "mv conf moved",
        "mv src moved",
        "ln -s $PWD/generated /tmp/way; echo x > /tmp/way/new.h",
        "cd plain; echo x > ../generated/../a.lock",
        "exec 5<a.lock; echo x > /proc/self/fd/5",
        "python3 -c 'import os; os.truncate(\"a.lock\", 0)'",
        "python3 -c 'import os; os.fchmod(os.open(\"a.lock\", 0), 0)'",
        'python3 -c \'import os; os.setxattr("a.lock", "user.a", b"1")\'',
        "python3 -c 'import socket; socket.socket(socket.AF_UNIX).bind(\"b.lock\")'",
    ],
)
def test_a_write_to_a_protected_path_never_lands_and_is_reported(tenon, host, script):
    before = snapshot(tenon.root)
    result = host.attempt(f"({script}) 2>/dev/null")
    assert result["status"] != 0
    assert "(rule '" in result["notes"][0] and "\nhint: " in result["notes"][0]
    assert snapshot(tenon.root) == before


def test_a_folder_cannot_carry_a_file_to_a_protected_path(tenon, host):
    assert host.attempt("mkdir mine; touch mine/fixed.ini; mv mine later")["status"] == 1
    assert host.attempt("chmod 300 mine; mv mine later")["status"] == 1
    assert not (tenon.root / "later").exists()


def test_a_protected_link_and_its_target_stay(tenon):
    tenon.write("real", "x")
    (tenon.root / "a.lock").symlink_to("real")
    before = snapshot(tenon.root)
    with driving(tenon, RULES) as host:
        host.attempt("ln -sfn other a.lock; rm a.lock; echo y > real; echo y > a.lock")
    assert snapshot(tenon.root) == before


def test_ordinary_work_gets_no_note(tenon, host):
    repository(tenon.root)
    host.command("mv plain other; mkdir -p a/b .git; mv other a/b; touch conf/app/other.ini; rm -rf a b.lock")
    host.command("git status -s -- conf; test -w conf; ! test -w a.lock")


def test_what_the_user_makes_while_a_process_runs_is_protected_at_once(tenon, host):
    work = "until test -e go; do sleep 0.01; done; set +e; cat new/.env > seen; rm user.lock; touch done"
    host.command(f"({work}) &")
    for name in ("new/.env", "user.lock", "go"):
        tenon.write(name, "secret")
    eventually((tenon.root / "done").exists)
    assert ((tenon.root / "seen").read_text(), (tenon.root / "user.lock").read_text()) == ("", "secret")


@pytest.mark.parametrize(
    "script",
    [
        "cat .env src/.env private/key",
        "cat < src/../.env",
        "cat 0<> .env",
        "ln -s $PWD/src /tmp/way; cat /tmp/way/.env",
        "cat /proc/self/root$PWD/.env /proc/$$/cwd/.env",
        "cd private; cat key ./key",
        'python3 -c \'import os; n = os.open(".env", os.O_PATH); print(open(f"/proc/self/fd/{n}").read())\'',
        "python3 -c 'import os; print(os.read(os.open(\".env\", os.O_CREAT), 9))'",
    ],
)
def test_a_hidden_file_gives_nothing(host, script):
    result = host.attempt(script)
    assert "secret" not in result["stdout"] + result["stderr"]
    assert "is hidden" in result["notes"][0]


def test_a_hidden_folder_is_empty_and_its_programs_do_not_run(tenon, host):
    shutil.copy("/bin/echo", tenon.root / "private")
    assert "private/" not in host.command("ls private; find .")
    assert host.attempt("private/echo ran")["status"] == 126


def test_the_gate_gives_nothing_of_the_supervisor_or_of_the_users_terminal(tenon, terminal):
    tenon.settings({"workspace": RULES})
    line = "for f in /dev/tty /proc/1/{environ,mem,fd,root/etc/passwd}; do (: < $f) && echo opened-$f; done"
    shown = terminal("sh", "-c", f"{line}; script -qec ': < /dev/tty && echo own-$((1+1))' /dev/null").expect("own-2")
    assert "opened-/" not in shown


@pytest.mark.parametrize(
    ("way", "allowed", "forbidden"),
    [
        ("write", "/tmp/a.lock", "./././a.lock"),
        ("write", "plain/file", "tenon.json"),
        ("read", "/etc/passwd", ".///////.env"),
        ("read", "src/main.c", "src///.env"),
    ],
)
def test_a_thread_that_changes_the_path_meanwhile_gains_nothing(tenon, host, way, allowed, forbidden):
    subprocess.run(["cc", "-pthread", HERE / "racer.c", "-o", tenon.root / "racer"], check=True)
    assert int(host.attempt(f"./racer {way} {allowed} {forbidden}")["stdout"]) > 0
    assert (tenon.root / "a.lock").read_text() == "a.lock"
    assert not (tenon.root / "tenon.json").exists()


def test_nothing_is_written_once_the_host_is_gone(tenon):
    loop = "touch began; while :; do echo {} > tenon.json; mkdir .git; done 2>/dev/null"
    for _ in range(10):
        with tenon.start("sh", "-c", loop, stdin=subprocess.DEVNULL) as process:
            eventually((tenon.root / "began").exists)
            process.kill()
        (tenon.root / "began").unlink()
    assert os.listdir(tenon.root) == []


@pytest.mark.parametrize("rules", [{}, {"hidden": [".env"]}], ids=["nothing hidden", "something hidden"])
def test_calls_behave_as_they_do_outside_and_can_be_undone(tenon, rules):
    script = (HERE / "file_calls.py").read_text()
    (tenon.top / "outside").mkdir()
    outside = subprocess.check_output([sys.executable, "-c", script], cwd=tenon.top / "outside", text=True)
    with driving(tenon, rules) as host:
        host.call("open", keep="run-1")
        inside = host.ask("sandbox.run", arguments=[sys.executable, "-c", script])["bytes"]
        assert inside.splitlines() == outside.splitlines()
        host.call("undo", id="run-1")
    assert os.listdir(tenon.root) == []


def test_threads_that_make_the_same_folders_never_meet_the_read_only_mount(host):
    script = """
import os
from concurrent.futures import ThreadPoolExecutor
def early(n):
    try:
        os.mkdir(f'r{n // 2}' + '/inner' * (n % 2 == 0))
    except FileNotFoundError:
        pass
list(ThreadPoolExecutor(4).map(early, range(4000)))
"""
    assert host.call("sandbox.run", arguments=[sys.executable, "-c", script])["status"] == 0


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only for x86")
def test_a_32_bit_program_meets_the_same_gate(tenon, host):
    program = """
        static int call(int number, const void* a, int b, int c) {
          __asm__ volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory");
          return number;
        }
        void _start(void) {
          int status = (call(5, "made", 0101, 0644) < 0) + (call(5, ".env", 0, 0) != -13) +
                       (call(10, "a.lock", 0, 0) != -30);
          call(1, (void*)status, 0, 0);
        }"""
    build = ["cc", "-m32", "-nostdlib", "-static", "-fno-pie", "-xc", "-", "-o", tenon.root / "old"]
    subprocess.run(build, input=program, text=True, check=True)
    assert host.attempt("./old")["status"] == 0
    assert (tenon.root / "made").exists()


def test_under_root_a_command_is_still_held_to_the_permission_bits(tenon):
    tenon.write("kept", "old").chmod(0o444)
    assert "Permission denied" in sh(tenon, "echo x > kept", status=1).err


def test_each_new_file_gets_the_umask_of_that_moment(tenon):
    program = """
import os, threading
def make(number):
    os.close(os.open(f"made{number}", os.O_CREAT | os.O_WRONLY, 0o666))
for number in range(0, 0o100, 2):
    make(number + 1)
    sibling = threading.Thread(target=os.umask, args=[number])
    sibling.start()
    sibling.join()
    make(number)
"""
    tenon.run("--yes", "sh", "-c", f"/usr/bin/python3 {tenon.write('masks.py', program)}")
    assert all((tenon.root / f"made{it}").stat().st_mode & 0o777 == 0o666 & ~it for it in range(0, 0o100, 2))
