"""run_code. interop_code.py runs the same contract in Podman."""

import copy
import subprocess

import pytest
from loopback import serving, without_proxies
from puppet import call
from served import make_key, serve

LIMITS = {"memoryMiB": 64, "maxProcesses": 20}


def run(tenon, code, status=0, language="sh", **more):
    return tenon.tool("run_code", {"language": language, "code": code, **more}, status=status)


class Contract:
    """What every backend does."""

    def test_it_gives_output_and_status_and_the_code_is_on_no_command_line(self, backend):
        ran = run(backend, "cat /proc/[0-9]*/cmdline; echo é >&2; exit 3 # marked", 3)
        assert (ran["status"], ran["stderr"]) == (3, "é\n")
        assert "eval" in ran["stdout"]
        assert "marked" not in ran["stdout"]

    def test_a_command_that_reads_does_not_swallow_the_code(self, backend):
        assert run(backend, "read x\necho one\ncat\necho two")["stdout"] == "one\ntwo\n"

    def test_it_sees_no_project_no_secret_and_no_earlier_run(self, backend):
        file = backend.write("secret", "hunter2")
        backend.env["SOME_KEY"] = "hunter2"
        run(backend, "echo hunter2 > /tmp/left")
        assert "hunter2" not in run(backend, f"env; cat {file} /tmp/left; tenon diff {file} --new ''; true")["stdout"]

    def test_it_has_no_network(self, backend):
        with serving() as server:
            knock = f"printf 'GET / HTTP/1.0\\r\\n\\r\\n' | busybox nc -w 5 127.0.0.1 {server.server_port}"
            run(backend, knock, 1)
            assert server.seen == []
            subprocess.run(knock, shell=True, check=True, capture_output=True)
            assert server.seen

    def test_time_memory_and_processes_are_limited(self, backend):
        assert run(backend, "sleep 60 & sleep 60", 124, timeoutSeconds=1.5)["timedOut"]
        assert "memory" in run(backend, 'v=x; while :; do v="$v$v"; done', 137)["note"]
        many = run(backend, "for n in $(seq 60); do sleep 3 & done; wait; echo all", None)
        assert many["status"] != 0
        assert "all" not in many["stdout"]


class TestBubblewrap(Contract):
    @pytest.fixture
    def backend(self, tenon):
        tenon.settings({"code": LIMITS, "sandbox": {"network": True}})
        return tenon


class TestHosted(Contract):
    @pytest.fixture
    def backend(self, tenon):
        far = copy.copy(without_proxies(tenon))
        far.home = tenon.top / "far"
        far.env = {**tenon.env, "TENON_HOME": str(far.home)}
        far.settings({"code": {**LIMITS, "serve": True, "languages": {"echo": {"command": ["cat"]}}}})
        with serve(far, key=make_key(far, "agent")) as server:
            tenon.settings({"code": {"backend": "hosted", "hosted": {"url": server.url}}})
            tenon.env["TENON_CODE_API_KEY"] = server.key
            yield tenon

    def test_the_languages_are_the_servers(self, backend):
        assert run(backend, "hello", language="echo")["stdout"] == "hello"
        assert "bash, echo" in run(backend, "x", 2, "cobol")["error"]["hint"]

    def test_a_wrong_key_is_named(self, backend):
        backend.env["TENON_CODE_API_KEY"] = "wrong"
        assert "TENON_CODE_API_KEY" in run(backend, "true", 1)["error"]["hint"]


def test_a_server_runs_no_code_unless_told(tenon):
    with serve(tenon) as server:
        assert server.post("/v1/code", {"language": "sh", "code": "true"}).status == 403


def test_languages(tenon):
    assert tenon.run("code", "run", "python", stdin="print(2 ** 70)").out == f"{2**70}\n"
    assert "bash, javascript" in run(tenon, "x", 2, "cobol")["error"]["hint"]


def test_it_runs_unasked_unless_a_rule_asks(tenon, model):
    snippet = call("run_code", language="sh", code="echo $((6 * 7))")
    model.plays(snippet, "Done.").run()
    assert "42" in model.prompts[-1].last[0]
    tenon.settings({"permissions": {"tools": {"ask": ["run_code"]}}})
    assert model.plays(snippet).run(status=1)[-1]["status"] == "parked"


def test_an_engine_that_does_not_work_is_not_taken_for_a_missing_image(tenon):
    engine = tenon.write("../bin/docker", "#!/bin/sh\necho 'Cannot connect to the Docker daemon' >&2; exit 125\n")
    engine.chmod(0o755)
    tenon.env["PATH"] = str(engine.parent.resolve())
    tenon.settings({"code": {"backend": "docker"}})
    error = run(tenon, "true", 1)["error"]
    assert ("Cannot connect" in error["message"], "pull" in error["hint"]) == (True, False)
