"""`tenon --remote`: a machine without the server's modules uses them."""

import os
import pty
import random
import signal
import subprocess

import pytest
from conftest import Tenon
from loopback import serving, without_proxies
from puppet import call, eventually
from served import make_key, serve


@pytest.fixture
def server(tenon):
    tenon.fixture("probe")
    tenon.fixture("doors")
    with serve(tenon) as served:
        yield served


@pytest.fixture
def laptop(tmp_path_factory):
    return without_proxies(Tenon(tmp_path_factory.mktemp("laptop").resolve()))


@pytest.fixture
def remote(laptop, server):
    laptop.env.update(TENON_REMOTE=server.url, TENON_API_KEY=server.key)
    return laptop


@pytest.mark.parametrize(
    "line",
    [
        "--help",
        "doors --help",
        "probe flags --help",
        "sh --help",
        "doors greet Ada --times 2",
        "--json doors greet Ada",
        "doors greet nobody",
        "--json doors greet Ada --times 9",
        "doors greet --tmies 2",
        "doors gret",
        "probe flags a b c -n 3 --no-force --port 1 --port 2 --box.width 4",
        'probe value --input {"value":[1],"status":3}',
        "probe change",
        "tool call probe_change",
        "tool list",
        "--json project profile",
        "module info bundle",
        "agents-md",
        "sh -c pwd;false",
        "completion bash",
        "--complete doors g",
        "--complete probe flags --lane s",
        "--complete tool call probe_e",
    ],
)
def test_a_command_line_does_what_it_does_on_the_server(tenon, remote, line):
    there, here = (machine.run(*line.split(), status=None) for machine in (tenon, remote))
    assert there.text
    assert (here.status, here.out, here.err) == (there.status, there.out, there.err)


def test_the_flag_names_the_server_and_local_modules_do_not_matter(tenon, laptop, server):
    tenon.write("only-there.txt", "hello\n")
    laptop.fixture("probe")
    laptop.settings({"modules": {"disabled": ["files", "project"], "enabled": ["probe"]}})
    laptop.env["TENON_API_KEY"] = server.key
    flag = ("--remote", server.url + "/")
    assert "hello" in str(laptop.json(*flag, "tool", "call", "read_file", "--input", '{"path": "only-there.txt"}'))
    assert laptop.json(*flag, "project", "profile")["root"] == str(tenon.root)
    assert laptop.json("probe", "setup", *flag)["root"] == str(tenon.root)
    assert laptop.json("doors", "greet", "Ada", *flag) == {"text": "Hello, Ada!"}
    assert laptop.json(*flag, "probe", "flags", "--file", "a.txt") == {"file": str(tenon.root / "a.txt")}
    assert "no verb is named" in laptop.error(*flag, "files", "nonsense", status=2)["message"]


def test_an_agent_s_key_gives_an_agent_s_verbs(tenon, remote):
    remote.env["TENON_API_KEY"] = make_key(tenon, "agent")
    assert remote.json("doors", "agent", "Ada") == {"text": "Hello, Ada!"}
    assert remote.error("doors", "staff", "Ada", status=2)["code"] == "not_found"
    assert remote.error("--yes", "probe", "change")["code"] == "approval_required"


def test_stdin_and_stdout_carry_any_bytes(remote):
    sent = random.Random(6).randbytes(1_000_000)
    assert remote.run("probe", "cat", stdin=sent).stdout == sent
    assert remote.run("sh", "-c", "tr a-z A-Z", stdin="abc").out == "ABC"


def test_an_open_stdin_does_not_hold_a_finished_command(remote):
    with remote.start("sh", "-c", "echo hi", stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert (process.stdout.read(), process.wait(60)) == (b"hi\n", 0)


def test_ctrl_c_cancels_the_call_on_the_server(tenon, remote):
    with remote.start("doors", "wait", "--say", stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout.read(5) == b"\xffwait"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    eventually((tenon.root / "cancelled").exists)


def test_a_server_that_dies_midway_is_no_success(server, remote):
    pipe = subprocess.PIPE
    with remote.start("doors", "wait", "--say", stdout=pipe, stderr=pipe) as process:
        process.stdout.read(5)
        server.process.kill()
        server.process.wait()
        assert (b"before the result came" in process.stderr.read(), process.wait(60)) == (True, 1)


def test_a_run_s_approval_is_asked_at_the_local_terminal_or_parks_it(model, remote):
    model.plays(call("probe_change"), "Done.", call("probe_change"), "Done.", call("probe_change"), "Done.")
    assert "approval" in remote.run(*model.words(), status=1).err
    [waiting] = remote.json("approval", "list")
    assert "Done." in remote.run("approval", "approve", waiting["id"]).out
    assert "Done." in remote.run("--yes", *model.words()).out

    master, slave = pty.openpty()
    with remote.start(*model.words(), stdin=slave, stderr=slave, stdout=subprocess.DEVNULL) as process:
        os.close(slave)
        shown = b""
        while b"[y/N]" not in shown:
            shown += os.read(master, 4096)
        os.write(master, b"y\n")
        assert (process.wait(60), b"on the server, the tool 'probe_change'" in shown) == (0, True)
    os.close(master)
    assert "ran" in model.prompts[-1].last[0]


def test_help_and_completion_work_from_the_cache_while_the_server_is_away(tenon, server, remote):
    before = remote.run("doors", "greet", "--help").out
    [cached] = (remote.home / "cache/modules/remote").iterdir()
    written = cached.stat().st_ino
    remote.run("--help")
    assert (cached.stat().st_ino, server.key in cached.read_text()) == (written, False)

    server.stop()
    assert remote.run("doors", "greet", "--help").out == before
    assert "greet" in remote.run("--complete", "doors", "g").out
    assert remote.error("doors", "greet", "Ada")["code"] == "unavailable"

    tenon.settings({"probe": {"mounts": ["fresh"]}})
    tenon.fixture("probe", "newer", name="newer", dynamic=["verb", "tool"])
    tenon.env["TENON_MODULES_DISABLED"] = "probe"
    with serve(tenon, "serve", "--listen", f"127.0.0.1:{server.port}"):
        assert remote.json("fresh") == "ran"


def test_a_saved_context_keeps_its_key_to_itself(laptop, server):
    laptop.run("remote", "add", "office", server.url, stdin=server.key + "\n")
    [file] = (laptop.home / "state/modules/remotes").iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    assert laptop.json("remote", "list") == [{"name": "office", "url": server.url}]
    for name in ("office", server.url):
        assert laptop.run("--remote", name, "doors", "greet", "Ada").out == "Hello, Ada!\n"
    assert "office" in laptop.error("--remote", "ofice", "doctor", status=2)["hint"]
    assert "no key" in laptop.error("--remote", server.url + "/other", "doctor")["message"]
    laptop.run("--remote", "office", "remote", "remove", "office")
    assert laptop.json("remote", "list") == []


def test_a_typed_key_is_not_shown_and_no_agent_reads_a_saved_one(laptop, server):
    master, slave = pty.openpty()
    with laptop.start("remote", "add", "office", server.url, stdin=slave, stderr=slave, stdout=slave) as process:
        assert os.read(master, 100) == b"Key: "
        os.write(master, server.key.encode() + b"\n")
        assert process.wait(60) == 0
    shown = os.read(master, 4096).decode()
    for end in (master, slave):
        os.close(end)
    laptop.run("--remote", "office", "doors", "greet", "Ada")
    seen = laptop.run("sh", "-c", f"cat {laptop.home}/state/modules/remotes/*; env", env={"TENON_API_KEY": server.key})
    assert server.key not in shown + seen.text


def test_bad_input_gets_its_cause(laptop, server):
    for words, cause in [
        (("../x", server.url), "cannot name"),
        (("a", "ftp://x"), "URL"),
        (("a", server.url), "no key"),
    ]:
        stdin = "" if cause == "no key" else "key"
        assert cause in laptop.error("remote", "add", *words, stdin=stdin, status=2)["message"]
    assert laptop.error("--remote", "nowhere", "doctor", status=None)["message"] == "no remote is named 'nowhere'"
    laptop.env["TENON_API_KEY"] = "tenon_wrong"
    assert laptop.error("--remote", server.url, "doctor")["code"] == "unauthorized"
    assert "--profile" in laptop.error("--remote", server.url, "--profile", "minimal", "doctor", status=2)["hint"]
    with serving() as other:
        other.routes["/v1/catalog"] = lambda it: it.reply(status=302, Location=other.url + "/elsewhere")
        assert "did not answer as Tenon does" in laptop.error("--remote", other.url, "doctor")["message"]
        assert len(other.seen) == 1


def test_an_agent_in_the_sandbox_cannot_name_a_server(tenon, server):
    assert "only for a person" in tenon.run("sh", "-c", f"tenon --remote {server.url} doctor", status=1).err
