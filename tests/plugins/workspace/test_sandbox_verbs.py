"""`tenon` inside the sandbox."""

import json

import pytest
from conftest import write_file
from sandbox_driver import sh


@pytest.fixture(autouse=True)
def modules(tenon):
    tenon.fixture("probe")
    tenon.fixture("sandbox_driver")


def test_a_verb_is_an_ordinary_command(tenon):
    data = bytes(range(256)) * 4096
    assert sh(tenon, "tenon copy | tenon copy", stdin=data).stdout == data
    assert sh(tenon, "tenon probe agent | tr a-z A-Z").out == "RAN\n"
    assert json.loads(sh(tenon, "echo '{\"a\": 1}' | tenon --json probe echo --input -").out) == {"a": 1}
    assert sh(tenon, "tenon probe flags --n x; echo $?; tenon nothing; echo $?").out == "2\n2\n"


def test_a_verb_that_does_not_read_leaves_stdin_to_the_next_command(tenon):
    assert sh(tenon, "while read -r n; do tenon probe agent; done", stdin="1\n2\n3\n").out == "ran\n" * 3


def test_many_verbs_run_at_once(tenon):
    done = sh(tenon, "for i in {1..40}; do echo $i | tenon copy > /tmp/$i & done; wait; cat /tmp/{1..40}")
    assert done.out.split() == [str(number) for number in range(1, 41)]


def test_a_verb_that_is_left_waiting_does_not_hold_the_call(tenon):
    assert sh(tenon, "sleep 90 | tenon copy & tenon probe agent").out == "ran\n"


@pytest.mark.parametrize(
    "words",
    [
        "trust",
        "agents-md --write",
        "probe staff",
        "sh -c true",
        "tool call probe_echo",
        "--yes probe change",
        "probe change --yes",
        "--config tenon.json probe agent",
        "probe agent --config=tenon.json",
        "-C / probe agent",
        "--profile minimal probe agent",
    ],
)
def test_staff_verbs_and_host_flags_are_refused(tenon, words):
    tenon.write("tenon.json", {"sandbox": {"network": True}})
    done = tenon.run("--yes", "sh", "-c", f"tenon --json {words}", status=1)
    assert done.json["error"]["code"] == "forbidden"
    assert not (tenon.root / "AGENTS.md").exists()


def test_help_lists_only_what_an_agent_may_run(tenon):
    listed = sh(tenon, "tenon --help").out
    assert "probe agent" in listed
    assert "probe staff" not in listed


def test_typing_sh_approves_nothing_beneath_it(tenon):
    assert sh(tenon, "tenon --json probe change", status=1).json["error"]["code"] == "approval_required"
    assert tenon.run("--yes", "sh", "-c", "tenon probe change").out == "ran\n"


def test_an_input_file_is_read_inside(tenon):
    outside = write_file(tenon.top / "outside.json", {"text": "the-secret"})
    assert sh(tenon, "echo '{\"n\": 3}' > /tmp/in; tenon --json probe flags --input @/tmp/in").json["n"] == 3
    assert "the-secret" not in sh(tenon, f"tenon probe flags --input @{outside}", status=1).text


def test_a_path_argument_passes_the_jail(tenon):
    tenon.settings({"workspace": {"hidden": [".env"]}})
    tenon.write("sub/file", "")
    (tenon.root / "near").symlink_to("sub/file")
    (tenon.root / "far").symlink_to(tenon.top)
    assert sh(tenon, "cd sub; tenon --json probe flags --file file").json["file"] == f"{tenon.root}/sub/file"
    assert sh(tenon, "tenon --json probe flags --file near").json["file"] == f"{tenon.root}/near"
    for path in ("../beside", "/etc/passwd", ".env", "far", "far/x"):
        assert sh(tenon, f"tenon --json probe flags --file {path}", status=1).json["error"]["code"] == "forbidden"


class TestTheBuiltin:
    def test_it_starts_no_process_and_leaves_no_trace(self, tenon):
        script = "tenon probe agent; type -t tenon; echo ${BASH_ENV-unset}; ls /proc/self/fd | wc -l"
        assert sh(tenon, script).out.split() == ["ran", "builtin", "unset", "4"]

    def test_the_program_serves_other_callers(self, tenon):
        assert sh(tenon, "env tenon probe agent; echo x | xargs -I{} tenon probe agent").out == "ran\n" * 2

    def test_one_verb_follows_another_whatever_each_did_with_stdin(self, tenon):
        script = "for i in {1..50}; do tenon copy <<<$i; tenon nothing 2>/dev/null; echo $?; tenon probe agent; done"
        assert sh(tenon, script).out.split() == [word for i in range(1, 51) for word in (str(i), "2", "ran")]

    def test_subshells_do_not_share_its_connection(self, tenon):
        script = """tenon probe agent
            for i in {1..8}; do (for _ in {1..20}; do tenon copy <<<$i; done | sort -u) & done
            wait; tenon probe agent"""
        assert sorted(sh(tenon, script).out.split()) == [*"12345678", "ran", "ran"]

    def test_a_script_may_close_or_reuse_any_descriptor(self, tenon):
        script = """tenon probe agent; for n in $(ls /proc/$$/fd); do ((n < 3)) || eval "exec $n>&-"; done
            tenon probe agent; exec 9>/tmp/a 200>/tmp/b; tenon probe agent; echo mine >&200; cat /tmp/a /tmp/b"""
        assert sh(tenon, script).out.split() == ["ran", "ran", "ran", "mine"]

    def test_a_closed_pipe_ends_the_verb_and_not_the_shell(self, tenon):
        script = "exec 5> >(:); wait $!; tenon probe agent >&5; echo $?; tenon probe agent"
        done = sh(tenon, script)
        assert (done.out, done.err) == ("141\nran\n", "")

    def test_another_tenon_on_path_wins(self, tenon):
        tenon.write("own/tenon", "#!/bin/sh\necho own\n").chmod(0o755)
        script = "PATH=own:$PATH tenon probe agent; tenon probe agent; PATH=own:$PATH; tenon x | cat; tenon x"
        assert sh(tenon, script).out.split() == ["own", "ran", "own", "own"]
