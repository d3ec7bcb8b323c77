"""The tool `shell` and the service `sandbox.run`."""

import re
import subprocess
from pathlib import Path

import pytest
from conftest import SOURCE
from puppet import call, eventually
from sandbox_driver import is_running, live_host, sleeper
from workspace_driver import repository


@pytest.fixture
def host(tenon):
    rules = {"readOnly": ["*.lock"], "hidden": [".env"]}
    tenon.settings({"workspace": rules, "sandbox": {"keptOutputBytes": 1000, "maxOutputMiB": 1}})
    with live_host(tenon) as live:
        yield live


def test_the_tool_needs_approval_and_is_untrusted(tenon):
    (tool,) = [tool for tool in tenon.json("tool", "list") if tool["name"] == "shell"]
    assert tool["needsApproval"]
    assert tool["untrusted"]
    result = tenon.tool("shell", {"command": "echo out; echo err >&2; exit 3"}, status=3)
    assert (result["stdout"], result["stderr"], result["status"]) == ("out\n", "err\n", 3)
    assert tenon.tool("shell", {"command": "a\0b"}, status=2)["error"]["code"] == "validation"


STATE = (
    "mkdir -p 'a b'; cd 'a b'; plain=$'1\\n2'; export shared=3; declare -A map=([k]=4); f() { echo 5; }; echo 6 > ~/x"
)
SHOWN = 'echo "${PWD##*/}" $plain $(printenv shared) ${map[k]} $(f) $(<~/x)'


def test_the_shell_keeps_its_folder_variables_functions_and_home(host):
    host.out(STATE)
    assert host.out(SHOWN) == "a b 1 2 3 4 5 6\n"


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("exit 4", 4),
        ("set -e; false; echo unreached", 1),
        ("set -u; echo $unset_name", None),
        ("echo 'unclosed", 2),
        ("if then", 2),
        ("cat <<END", 0),
        ("exec true", 0),
        ("exec >/dev/null 2>&1 <&-", 0),
        ("kill -KILL $$", 137),
        ("kill -KILL -1; kill -KILL 0", 137),
        ("set -x; break", 0),
        ("read line; cat", 0),
        ("trap 'echo bye' EXIT; IFS=x; PATH=$PATH:/nowhere; unset IFS", 0),
        ("rm -rf /run/tenon/*", None),
    ],
)
def test_no_command_breaks_the_shell(host, command, status):
    host.out(STATE)
    assert status in (None, host.shell(command, timeoutSeconds=20)["status"])
    assert host.out(SHOWN) == "a b 1 2 3 4 5 6\n"
    assert host.out("tenon --version").startswith("tenon ")


@pytest.mark.parametrize(
    "state",
    [
        "set -a; plain=1",
        "set -o posix; f() { :; }",
        "shopt -s extglob\nf() { case x in @(a|b)) ;; esac; }\nshopt -u extglob",
        "set +B; shopt -s expand_aliases; alias a='echo b'",
    ],
)
def test_options_and_aliases_outlast_an_exit(host, state):
    shown = "set +o; shopt -p; alias; declare -f; env | grep -c __tenon; true"
    host.out(state)
    before = host.out(shown)
    assert before.endswith("0\n")
    host.shell("exit")
    assert host.out(shown) == before


def test_a_timeout_ends_every_process_and_keeps_the_state(host):
    waiting = sleeper()
    host.out(STATE)
    result = host.shell(f"setsid {waiting} & while :; do :; done", timeoutSeconds=0.3)
    assert (result["status"], result["timedOut"]) == (124, True)
    assert not is_running(waiting)
    assert host.out(SHOWN) == "a b 1 2 3 4 5 6\n"


def test_a_cancelled_command_is_ended_and_settled(tenon, host):
    host.out("true")
    outcome = host.order("tool", "shell", {"command": "touch a.lock; sleep 90"}, options={"timeoutMs": 500})
    assert outcome["error"]["code"] == "timeout"
    assert not (tenon.root / "a.lock").exists()
    assert host.out("echo on") == "on\n"


def test_a_background_child_lives_between_commands_and_dies_with_the_host(host):
    waiting = sleeper()
    assert host.out(f"{waiting} & echo started") == "started\n"
    eventually(lambda: is_running(waiting))
    assert host.out("jobs -p | wc -l") == "1\n"
    host.process.kill()
    eventually(lambda: not is_running(waiting))


def test_a_session_has_a_shell_of_its_own_that_ends_with_it(host):
    waiting = sleeper()
    host.out("name=default; touch /tmp/default")
    outcome = host.order("verb", "own-session", {"command": f"{waiting} & echo ${{name-none}} /tmp/def*"})
    assert outcome["result"]["stdout"] == "none /tmp/def*\n"
    assert not is_running(waiting)
    assert host.out("echo $name") == "default\n"


def test_a_background_childs_write_is_refused_and_reported(tenon, host):
    host.out("(until test -e go; do sleep 0.01; done; touch late.lock; touch done) &")
    tenon.write("go", "")
    eventually((tenon.root / "done").exists)
    assert "late.lock" in "".join(host.shell("true")["notes"])
    assert not (tenon.root / "late.lock").exists()


def test_what_the_user_creates_or_replaces_between_commands_is_covered(tenon, host):
    tenon.write(".env", "old-secret")
    host.out(STATE)
    tenon.write("saved", "new-secret").rename(tenon.root / ".env")
    tenon.write("users.lock", "kept")
    result = host.shell("cat ../.env; echo x > ../users.lock")
    assert "secret" not in result["stdout"]
    assert "users.lock is read-only" in "".join(result["notes"])
    assert (tenon.root / "users.lock").read_text() == "kept"
    assert host.out(SHOWN) == "a b 1 2 3 4 5 6\n"


def test_long_output_keeps_both_ends_and_endless_output_is_stopped(host):
    result = host.shell("seq 100000")
    assert result["truncated"]
    assert result["stdout"].startswith("1\n2\n")
    assert result["stdout"].endswith("99999\n100000\n")
    assert len(result["stdout"]) < 1100
    assert "sandbox.maxOutputMiB" in "".join(host.shell("yes")["notes"])
    assert host.out(r"printf 'a\xffb'") == "a\ufffdb"


def test_calls_at_once_take_turns(host):
    order = {"kind": "tool", "name": "shell", "input": {"command": "echo $((++count))"}}
    assert sorted(int(outcome["result"]["stdout"]) for outcome in host.together(*[order] * 16)) == [*range(1, 17)]


def test_a_verb_may_use_the_shell_that_waits_for_it(host):
    assert '"stdout":"inner\\n"' in host.out("tenon --json again --command 'echo inner'")


def test_the_service_runs_a_program_with_its_words_as_they_are(tenon, host):
    tenon.write("sub/file", "")
    script = 'cat; echo "$1" $NAME *; echo err >&2; exit 5'
    outcome = host.run("in ", arguments=["sh", "-c", script, "sh", "$(x)"], folder="sub", environment={"NAME": "set"})
    assert (outcome["bytes"], outcome["result"]["stdoutSize"]) == ("in $(x) set file\nerr\n", 17)
    assert outcome["result"]["status"] == 5
    assert host.run(command="echo 1; echo 2 >&2; echo 3", mergeOutput=True)["bytes"] == "1\n2\n3\n"
    assert host.run(arguments=["no-such-program"])["result"]["status"] == 127
    assert host.run(command="sleep 90", timeoutMs=100)["result"]["timedOut"]
    for wrong in ({}, {"command": "true", "arguments": ["true"]}, {"command": "true", "environment": {"a=b": ""}}):
        assert host.run(**wrong)["error"]["code"] == "validation"


def test_only_a_program_that_can_start_no_other_may_write_git(tenon, host):
    repository(tenon.root)
    assert host.run(arguments=["touch", ".git/mark"])["result"]["status"] == 1
    assert host.run(arguments=["sh", "-c", "touch .git/mark; true"], verbWrites=True)["result"]["status"] != 0
    assert host.run(arguments=["touch", ".git/config"], verbWrites=True)["result"]["status"] == 1
    assert not (tenon.root / ".git/mark").exists()
    assert host.run(arguments=["touch", ".git/mark"], verbWrites=True)["result"]["status"] == 0


@pytest.mark.parametrize("mess", ["mv ~/n ~/old; echo x > ~/n", "chmod 000 ~/n ~"])
def test_what_a_command_leaves_in_its_home_does_not_stop_a_restart(tenon, mess):
    tenon.env["HOME"] = str(tenon.top)
    tenon.write("../n/d/f", "shown\n")
    tenon.settings({"workspace": {"readable": ["~/n/d"]}})
    with live_host(tenon) as live:
        live.out(mess)
        bubblewrap = subprocess.check_output(["pgrep", "-P", str(live.process.pid), "bwrap"], text=True).strip()
        subprocess.run(["pkill", "-KILL", "-P", bubblewrap], check=True)
        eventually(lambda: ") Z" in Path(f"/proc/{bubblewrap}/stat").read_text())
        assert live.out("cat ~/n/d/f") == "shown\n"


@pytest.mark.parametrize(
    ("before", "command"),
    [
        ("ls", "ls ${v:=set} || :"),
        ("ls", "ls missing || export v=set"),
        ("ls", "ls && v=set"),
        ("ls", "ls\nv=set"),
        ("ls; ls() { v=set; }", "ls"),
        ("shopt -s lastpipe", "echo set | read v"),
        ("ls; shopt -s expand_aliases; alias ls=v=set", "ls"),
        ("echo v=set > vars", "source ./vars"),
        ("v=set", "ls"),
    ],
)
def test_each_way_to_set_a_variable_is_kept_across_a_crash(host, before, command):
    host.out(before)
    host.shell(command)
    host.shell("kill -KILL $$")
    assert host.out("echo $v") == "set\n"


def test_a_models_shell_call_takes_the_road_that_the_architecture_page_shows(tenon, model):
    model.plays(call("shell", command="true"), call("shell", command="ls | head"), "done")
    log = tenon.run(*model.words(), env={"TENON_LOG": "debug"}).err.partition("> shell ls")[2]
    taken = [it for it in re.findall(r"handles the \w+ '(.*)'", log) if it != "host.revision"]
    picture = (SOURCE / "docs/architecture.md").read_text().partition("## A model's shell call")[2].split("```")[1]
    assert taken[: taken.index("audit") + 1] == re.findall(r"^ *\d+\. \S+ '(.*)'", picture, re.MULTILINE)
