"""What is confined, and what is refused, for a process that may not make user namespaces."""

import json
import os
import socket
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, write_file
from foreign import install, own_home, plugin, with_server
from loopback import new_certificate, serving, without_proxies
from no_namespaces import take_from
from puppet import eventually
from scripts import install_script

TRIER = """
    import ctypes, errno, fcntl, os, resource, shutil, socket, subprocess, tempfile, urllib.request
    from pathlib import Path

    @module.action("attempt")
    def attempt(expressions: list[str]) -> list[str]:
        "Gives each one's value, or the name of its error"
        def outcome(expression):
            try:
                return str(eval(expression))
            except OSError as error:
                return errno.errorcode.get(error.errno, str(error))
        return [outcome(it) for it in expressions]
"""
REFUSALS = {"EACCES", "EPERM", "EROFS", "ENOENT", "EXDEV", "ENOTTY", "ENOTSUP", "EOPNOTSUPP", "EAFNOSUPPORT"}
REFUSALS |= {"ECONNREFUSED", "ENETUNREACH", "EPROTONOSUPPORT"}


@pytest.fixture(autouse=True)
def diary(tenon):
    take_from(tenon)
    without_proxies(tenon)
    return write_file(own_home(tenon) / "diary.txt", "the user's diary")


def outcomes(tenon, *expressions):
    return tenon.tool("attempt", {"expressions": expressions})


def not_refused(tenon, *expressions):
    pairs = zip(expressions, outcomes(tenon, *expressions), strict=True)
    return {expression: outcome for expression, outcome in pairs if outcome not in REFUSALS}


def facts_of(file):
    status = file.stat()
    return file.read_bytes(), status.st_mode, status.st_mtime_ns, status.st_ctime_ns


def changes_to(file):
    path = repr(str(file))
    return [
        f"open({path}, 'a')",
        f"os.open({path}, os.O_RDONLY | os.O_TRUNC)",
        f"os.open({path}, os.O_ACCMODE)",
        f"os.open({path} + '.new', os.O_RDONLY | os.O_CREAT)",
        f"os.truncate({path}, 0)",
        f"os.chmod({path}, 0o777)",
        f"os.fchmod(os.open({path}, os.O_RDONLY), 0o777)",
        f"os.chmod('/proc/self/fd/%d' % os.open({path}, os.O_PATH), 0o777)",
        f"open('/proc/self/fd/%d' % os.open({path}, os.O_PATH), 'a')",
        f"os.utime({path}, (0, 0))",
        f"os.setxattr({path}, 'user.mark', b'x')",
        f"fcntl.ioctl(os.open({path}, os.O_RDONLY), 0x40086602, bytes(8))",  # FS_IOC_SETFLAGS
        f"os.link({path}, tempfile.mktemp())",
        f"os.rename({path}, tempfile.mktemp())",
        f"os.unlink({path})",
    ]


def test_without_permissions_a_module_reads_and_changes_none_of_the_users_files(tenon, diary):
    install_script(tenon, TRIER)
    files = [diary, tenon.write("notes.txt", "notes"), tenon.settings({})]
    before = [facts_of(it) for it in files]
    for file in files:
        path = repr(str(file))
        reads = [f"open({path})", f"os.listdir({str(file.parent)!r})", f"open('/proc/self/root' + {path})"]
        reads.append(f"open('/proc/self/fd/%d' % os.open({path}, os.O_PATH))")
        reads.append(f"os.symlink({path}, link := tempfile.mktemp()) or open(link)")
        assert not_refused(tenon, *reads, *changes_to(file)) == {}
    assert [facts_of(it) for it in files] == before
    assert sorted(it.name for it in diary.parent.iterdir()) == ["diary.txt"]


def test_it_has_its_own_folders_and_the_systems_programs_and_its_scratch_folder_ends_with_it(tenon):
    install_script(tenon, TRIER)
    kept = tenon.home / "state/modules/notes/copy"
    said = outcomes(
        tenon,
        "tempfile.gettempdir()",
        f"shutil.copy2('/usr/bin/true', {str(kept)!r}) and subprocess.call({str(kept)!r})",
        "subprocess.check_output('echo a > $TMPDIR/a; cat $TMPDIR/a > /dev/stdout', shell=True, text=True)",
        "[line for line in open('/proc/self/status') if line.startswith('CapEff')][0].split()[1].strip('0')",
    )
    assert said[1:] == ["0", "a\n", ""]
    assert kept.stat().st_mtime == Path("/usr/bin/true").stat().st_mtime
    eventually(lambda: not Path(said[0]).exists())


def test_listed_paths_keep_the_path_rules(tenon, diary):
    install_script(tenon, TRIER, permissions={"read": ["."], "write": ["."]})
    tenon.settings({"workspace": {"hidden": ["private.txt"]}})
    tenon.write(".env", "TOKEN=the-projects-secret\n")
    tenon.write("private.txt", "private")
    tenon.write("notes.txt", "notes")
    (tenon.root / "out").symlink_to(diary)
    guarded = [tenon.write(".git/config", ""), tenon.write(".vscode/tasks.json", "{}"), diary]
    before = [facts_of(it) for it in guarded]
    said = outcomes(
        tenon,
        "open('notes.txt').read()",
        "Path('new').write_text('x')",
        "os.chmod('new', 0o700)",
        "open('.env').read()",
    )
    assert said[:3] == ["notes", "1", "None"] and "TOKEN" in said[3] and "the-projects-secret" not in said[3]
    assert (tenon.root / "new").stat().st_mode & 0o777 == 0o700
    changes = [it for file in guarded for it in changes_to(file) if "'.new'" not in it]
    assert not_refused(tenon, "open('private.txt')", "open('out')", "open('.git/hook', 'w')", *changes) == {}
    assert [facts_of(it) for it in guarded] == before


def test_a_path_that_it_may_read_cannot_be_changed_and_a_wide_one_leaves_out_tenons_own(tenon, diary):
    install_script(tenon, TRIER, permissions={"read": [str(tenon.top)]})
    before = facts_of(diary)
    assert outcomes(tenon, f"open({str(diary)!r}).read()") == ["the user's diary"]
    assert not_refused(tenon, f"open({str(tenon.settings({}))!r})", *changes_to(diary)) == {}
    assert facts_of(diary) == before


def test_it_cannot_reach_the_users_other_processes(tenon):
    install_script(tenon, TRIER)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        reaches = [
            f"os.kill({other.pid}, 15)",
            "os.kill(os.getppid(), 0) or os.kill(int(open(f'/proc/{os.getppid()}/stat').read().split()[3]), 0)",
            f"open('/proc/{other.pid}/environ')",
            f"open('/proc/{other.pid}/cmdline')",
            f"open('/proc/{other.pid}/fd/0')",
            f"resource.prlimit({other.pid}, resource.RLIMIT_NOFILE, (1, 1))",
            f"os.setpriority(os.PRIO_PROCESS, {other.pid}, 19)",
            f"os.sched_setaffinity({other.pid}, [0])",
            "os.listdir('/proc')",
            "open('/proc/self/net/tcp')",
        ]
        assert not_refused(tenon, *reaches) == {}
        assert other.poll() is None


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="it has that machine's number for seccomp")
def test_it_can_never_put_a_listener_of_its_own_in_the_gates_place(tenon):
    install_script(tenon, TRIER)
    asks = "ctypes.CDLL(None, use_errno=True).syscall(317, 1, {}, None) and errno.errorcode[ctypes.get_errno()]"
    assert outcomes(tenon, asks.format(8), asks.format(0)) == ["EPERM", "EFAULT"]


def test_what_it_leaves_running_ends_with_it(tenon):
    install_script(tenon, TRIER)
    (left,) = outcomes(tenon, "subprocess.Popen(['sleep', '600'], start_new_session=True).pid")
    eventually(lambda: not os.path.exists(f"/proc/{left}"))


def test_it_reaches_its_listed_hosts_and_nothing_else(tenon):
    path = str(tenon.top / "s")
    with serving() as listed, serving() as other, socket.create_server(path, family=socket.AF_UNIX):
        listed.routes["/"] = other.routes["/"] = b"reached"
        install_script(tenon, TRIER, permissions={"network": [f"127.0.0.1:{listed.server_port}"]})
        through_proxy = "subprocess.run(['curl', '-sf', '--noproxy', '', {!r}], capture_output=True).stdout.decode()"
        fetches = [f"urllib.request.urlopen({listed.url!r}).read().decode()"]
        fetches += [through_proxy.format(it.url) for it in (listed, other)]
        assert outcomes(tenon, *fetches) == ["reached", "reached", ""]
        address = ("127.0.0.1", other.server_port)
        ways = [
            f"socket.create_connection({address})",
            f"socket.create_connection(('127.0.0.2', {listed.server_port}))",
            f"socket.socket().sendto(b'x', socket.MSG_FASTOPEN, {address})",
            f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {address})",
            f"socket.socket(proto=socket.IPPROTO_MPTCP).connect({address})",
            f"socket.socket(socket.AF_UNIX).connect({path!r})",
            "socket.socket().bind(('127.0.0.1', 0))",
        ]
        assert not_refused(tenon, *ways) == {}
        assert other.seen == []


@pytest.mark.parametrize(("permissions", "outcome"), [({}, "ECONNREFUSED"), ({"network": True}, "None")])
def test_the_whole_network_takes_its_permission(tenon, permissions, outcome):
    install_script(tenon, TRIER, permissions=permissions)
    with socket.create_server(("127.0.0.1", 0)) as server:
        assert outcomes(tenon, f"socket.socket().connect({server.getsockname()})") == [outcome]


def test_a_secret_becomes_its_value_only_on_the_way_to_its_host(tenon):
    both, public = new_certificate(tenon.top, "DNS:api.localhost")
    tenon.env.update(SSL_CERT_FILE=str(public), OUTSIDE="the-value-of-the-key")
    tenon.settings({"secrets": {"KEY": {"env": "OUTSIDE", "hosts": ["api.localhost"]}}})
    install_script(tenon, TRIER, permissions={"secrets": {"KEY": {"hosts": ["api.localhost"]}}})
    with serving(both) as server:
        server.routes["/"] = b"reached"
        command = f"""curl -sS --noproxy '' -H "K: $KEY" https://api.localhost:{server.server_port}"""
        said = outcomes(tenon, f"subprocess.getoutput({command!r})", "os.environ['KEY']")
    assert said == ["reached", "tenon-secret-KEY-stand-in"]
    assert server.seen[0]["headers"]["k"] == "the-value-of-the-key"


def test_a_script_is_confined_as_it_is_built_too(tenon, diary):
    before = facts_of(diary)
    checks = f"""
    assert attempt(["open('{diary}')"]) == ["EACCES"]
    attempt({changes_to(diary)!r})
"""
    install_script(tenon, TRIER + checks)
    assert facts_of(diary) == before


def test_a_plugins_server_has_its_listed_paths_and_hosts(tenon, diary):
    def tries(tool, **arguments):
        return tenon.run("mcp", "pry", tool, "--input", json.dumps(arguments), status=None).text

    tenon.settings({"permissions": {"mcp": {"allow": ["*"]}}})
    tenon.write(".env", "TOKEN=the-projects-secret\n")
    notes = tenon.write("notes.txt", "notes")
    install(tenon, plugin(tenon, with_server()))
    assert "failed" in tries("read", parts=list(str(notes)))
    with serving() as listed, serving() as other:
        listed.routes["/"] = other.routes["/"] = b"reached"
        tenon.run("mcp", "allow", "pry", "--write", ".", "--host", listed.url.removeprefix("http://"))
        assert tries("fetch", url=listed.url) == "reached\n"
        assert "failed" in tries("fetch", url=other.url) and other.seen == []
    assert "wrote" in tries("write", path=str(notes)) and notes.read_text() == "changed"
    assert "TOKEN" in (masked := tries("read", path=str(tenon.root / ".env"))) and "the-projects-secret" not in masked
    for tool, file in (("read", diary), ("read", tenon.home / "tenon.json"), ("write", tenon.root / "tenon.json")):
        assert "failed" in tries(tool, parts=list(str(file)))
    home = json.loads(tries("look"))["env"]["HOME"]
    assert home != str(diary.parent) and "wrote" in tries("write", parts=list(f"{home}/own"))


def test_the_shell_is_refused_and_doctor_says_what_confines_a_worker(tenon):
    assert "user namespaces are not available" in tenon.error("sh", "-c", "touch ran")["message"]
    assert not (tenon.root / "ran").exists()
    assert "Landlock and seccomp confine workers" in tenon.run("doctor", status=1).out


@pytest.mark.parametrize(
    ("mark", "covered", "says"),
    [
        ("/.dockerenv", [], "`docker run --security-opt seccomp=unconfined`"),
        ("/.dockerenv", ["/proc/sys"], "seccomp=unconfined --security-opt systempaths=unconfined`"),
        ("/run/.containerenv", ["/proc/sys"], "`podman run --security-opt unmask=ALL`"),
        ("/none", [], "RestrictNamespaces"),
    ],
)
def test_a_refusal_names_the_options_that_this_container_lacks(tenon, mark, covered, says):
    shown = [it for it in ("/usr", "/etc", "/bin", "/lib", "/lib64", SOURCE, BUILD) if os.path.exists(it)]
    words = ["bwrap", "--dev", "/dev", "--bind", "/proc", "/proc", "--bind", tenon.top, tenon.top, "--dir", mark]
    words += [word for it in (*shown, *covered) for word in ("--ro-bind", it, it)]
    env = {name: value for name, value in tenon.env.items() if not name.startswith("KUBERNETES")}
    done = subprocess.run(
        [*words, tenon.program, "sh", "-c", "true"], cwd=tenon.root, env=env, capture_output=True, text=True
    )
    assert says in done.stderr
