"""Workers: faults, confinement, project-local modules and reload. The suites of the host also run in workers."""

import json
import os
import shutil
import signal
import socket
import subprocess

import pytest
from conftest import write_file
from no_namespaces import take_from
from puppet import eventually
from sanitizers import SANITIZED


def install(tenon, source="unruly", **changes):
    """Puts a fixture where installed modules are."""
    built = tenon.fixture(source, **changes)
    folder = tenon.home / "data/modules" / built.name
    folder.parent.mkdir(parents=True, exist_ok=True)
    return built.rename(folder)


def rebuild(folder, build, **changes):
    """Replaces the library and then the manifest, as a build does."""
    manifest = json.loads((folder / "module.json").read_text().replace("build-one", build))
    library = folder / manifest["library"]
    write_file(folder / "next", library.read_bytes().replace(b"build-one", build.encode())).rename(library)
    write_file(folder / "next", {**manifest, **changes}).rename(folder / "module.json")


def descendants(pid):
    listing = subprocess.check_output(["ps", "-eo", "pid=,ppid=,stat=,comm="], text=True)
    rows = [line.split(None, 3) for line in listing.splitlines()]
    family = {str(pid): ""}
    while more := {row[0]: row[3] for row in rows if row[1] in family and row[0] not in family and "Z" not in row[2]}:
        family.update(more)
    return family


class LongLived:
    """One host that serves a shell."""

    def __init__(self, tenon):
        self.log = tenon.top / "host.log"
        loop = 'while read -r line; do eval "$line" </dev/null 2>&1; echo "<<$?"; done'
        with self.log.open("w") as log:
            self.process = tenon.start(
                "sh", "-c", loop, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log, text=True
            )

    def run(self, line, status=0):
        print(line, file=self.process.stdin, flush=True)
        text = ""
        while not (got := self.process.stdout.readline()).startswith("<<"):
            assert got, self.log.read_text()
            text += got
        assert status in (None, int(got[2:])), text
        return text.strip()

    def workers(self):
        """Each has a supervisor of the same name."""
        return [int(pid) for pid, name in descendants(self.process.pid).items() if name == "tenon-worker"][1::2]


@pytest.fixture
def start_host(tenon):
    hosts = []
    yield lambda: hosts.append(LongLived(tenon)) or hosts[-1]
    for host in hosts:
        host.process.kill()
        host.process.wait()


def test_where_a_module_runs_follows_its_place_and_the_settings(tenon):
    install(tenon)
    tenon.fixture("plain")

    def places():
        return [tenon.json("module", "info", name)["runsIn"] for name in ("unruly", "plain", "project")]

    assert places() == ["worker", "host", "host"]
    tenon.settings({"modules": {"inProcess": ["unruly"], "workers": ["*"]}})
    assert places() == ["host", "worker", "host"]
    tenon.settings({})
    tenon.write("tenon.json", {"modules": {"inProcess": ["unruly"], "unconfinedWorkers": True}})
    assert places() == ["worker", "host", "host"]


class TestFaults:
    @pytest.mark.parametrize(
        ("how", "code", "says"),
        [
            ("segfault", "internal", "crashed with SIGSEGV"),
            ("abort", "internal", "SIGABRT (aborted); it last printed: the index is out of range"),
            ("exit", "internal", "called exit with status 0"),
            ("loop", "timeout", "endless loop"),
            ("chatter", "timeout", "endless loop"),
            ("reads", "timeout", "endless loop"),
            ("stop", "timeout", "no sign of life"),
            ("eat", "unavailable", "more than its 128 MiB of memory"),
            ("child-eats", "unavailable", "more than its 128 MiB of memory"),
            ("rubbish", "internal", "its link to the host"),
        ],
    )
    def test_a_fault_fails_its_call_once_and_the_next_gets_a_fresh_worker(self, tenon, start_host, how, code, says):
        if SANITIZED and how == "segfault":
            pytest.skip("the sanitizer reports it itself")
        limits = {"memoryMiB": 128, "silenceSeconds": 1 if code == "timeout" else 30}
        install(tenon, limits=limits, permissions={"write": ["out"]})
        host = start_host()
        before = host.run("tenon unruly who")
        assert host.run("tenon unruly who") == before
        error = json.loads(host.run(f"tenon --json unruly fail {how} {tenon.root}/out/runs", status=1))["error"]
        assert (error["code"], error["message"][:15]) == (code, "module 'unruly'")
        assert says in error["message"]
        assert host.run("tenon unruly who") != before
        assert (tenon.root / "out/runs").read_text() == "ran\n"

    def test_a_fault_at_boot_fails_only_that_module(self, tenon):
        install(tenon)
        tenon.settings({"unruly": {"init": "abort"}})
        states = {row["name"]: row for row in tenon.json("module", "boot", status=1)}
        assert "while booting it crashed with SIGABRT" in states["unruly"]["reason"]
        assert states["project"]["state"] == "booted"

    def test_a_crash_ends_the_other_calls_in_the_worker(self, tenon, start_host):
        install(tenon)
        host = start_host()
        host.run("mkfifo /tmp/in; exec 7<>/tmp/in; tenon unruly linger </tmp/in >/tmp/out 2>&1 7>&- &")
        host.run("until grep -qs lingering /tmp/out; do sleep 0.01; done")
        host.run("tenon unruly fail abort", status=1)
        assert "crashed with SIGABRT" in host.run("wait; cat /tmp/out")

    def test_a_worker_that_died_while_idle_costs_no_call(self, tenon, start_host):
        install(tenon)
        host = start_host()
        before = host.run("tenon unruly who")
        os.kill(*host.workers(), signal.SIGKILL)
        eventually(lambda: not host.workers())
        assert host.run("tenon unruly who") != before

    def test_a_worker_that_keeps_failing_waits_longer_each_time(self, tenon, start_host):
        install(tenon)
        host = start_host()
        for _ in range(5):
            host.run("tenon unruly fail abort", status=1)
        assert [line.rsplit(" within ", 1)[1] for line in host.log.read_text().splitlines() if " within " in line] == [
            "100 ms",
            "200 ms",
            "400 ms",
        ]

    def test_a_handler_that_ignores_its_deadline_is_stopped(self, tenon):
        install(tenon)
        tenon.fixture("probe")
        nested = {"name": "unruly_fail", "input": {"what": "loop"}, "options": {"timeoutMs": 500}}
        error = tenon.tool("probe_nest", nested, status=1)["error"]
        assert error["code"] == "timeout"
        assert "kept running after its call ran out of time" in error["message"]

    def test_events_are_signs_of_life_and_settings_replace_a_limit(self, tenon):
        install(tenon, limits={"silenceSeconds": 1000})
        tenon.settings({"modules": {"limits": {"unruly": {"silenceSeconds": 1}}}})
        tenon.run("unruly", "slow")
        assert "for 1 s" in tenon.error("unruly", "fail", "loop")["message"]

    @pytest.mark.parametrize("words", [["fail", "emits"], ["fail", "child-loops"], ["spin"]])
    def test_a_loop_that_emits_or_has_its_own_thread_ends_too(self, tenon, words):
        install(tenon, limits={"busySeconds": 1})
        error = json.loads(tenon.run("--json", "unruly", *words, status=1).out.splitlines()[-1])["error"]
        assert error["code"] == "timeout"
        assert "module 'unruly' used 1 s of processor time" in error["message"]

    def test_waiting_is_not_being_busy(self, tenon):
        install(tenon, limits={"busySeconds": 1})
        tenon.run("unruly", "slow")

    def test_a_file_in_memory_counts_as_memory(self, tenon):
        install(tenon, limits={"memoryMiB": 128})
        assert "more than its 128 MiB" in tenon.error("unruly", "fail", "hoard")["message"]

    def test_a_result_does_not_wait_for_its_handler_to_return(self, tenon):
        install(tenon)
        assert tenon.json("unruly", "early") == "early"

    def test_a_worker_that_never_finishes_a_cancelled_call_is_stopped(self, tenon, start_host):
        install(tenon, limits={"silenceSeconds": 1})
        host = start_host()
        host.run("tenon unruly who; timeout 0.3 tenon unruly forget", status=124)
        eventually(lambda: not host.workers())

    def test_no_worker_outlives_a_killed_host(self, tenon, start_host):
        install(tenon)
        host = start_host()
        host.run("tenon unruly fail loop >/dev/null 2>&1 &")
        (worker,) = eventually(host.workers)
        host.process.kill()
        eventually(lambda: not os.path.exists(f"/proc/{worker}"))


class TestConfinement:
    def test_it_cannot_open_the_kernels_settings(self, tenon):
        install(tenon)
        # The name of the worker's own UTS namespace.
        assert "cannot write" in tenon.error("unruly", "try", "write", "/proc/sys/kernel/domainname")["message"]

    def attempt(self, tenon, what, subject, **options):
        result = tenon.json("unruly", "try", what, subject, status=None, **options)
        return result if isinstance(result, str) else None

    def test_without_permissions_it_has_only_its_own_folders(self, tenon):
        folder = install(tenon)
        secret = tenon.write("secret.txt", "secret")
        settings = tenon.settings({})
        for path in (secret, settings, "/etc/shadow"):
            assert self.attempt(tenon, "read", path) is None
        assert self.attempt(tenon, "read", folder / "module.json")
        for path in (folder / "module.json", "/usr/x", "/x"):
            assert self.attempt(tenon, "write", path) is None
        self.attempt(tenon, "write", secret)
        assert secret.read_text() == "secret"
        assert self.attempt(tenon, "keep", "note") == (tenon.home / "state/modules/unruly/note").read_text()

    def test_it_reaches_the_paths_that_it_declares(self, tenon):
        outside = write_file(tenon.top / "user/notes/a.txt", "note")
        install(tenon, permissions={"read": [".", "~/notes"], "write": ["out"]})
        source = tenon.write("src/a.c", "code")
        home = {"env": {"HOME": str(tenon.top / "user")}}
        assert self.attempt(tenon, "read", "src/a.c", **home) == "code"
        assert self.attempt(tenon, "read", outside, **home) == "note"
        assert self.attempt(tenon, "write", source, **home) is None
        assert self.attempt(tenon, "write", outside, **home) is None
        assert self.attempt(tenon, "write", "out/new", **home) == (tenon.root / "out/new").read_text()

    def test_paths_work_as_they_are_written(self, tenon):
        install(tenon, permissions={"read": ["data", "linked"], "write": ["out.txt"]})
        tenon.write("data/a", "a")
        (tenon.root / "linked").symlink_to(tenon.write("elsewhere/b", "b"))
        assert [self.attempt(tenon, "read", path) for path in ("data/a", "linked")] == ["a", "b"]
        assert self.attempt(tenon, "write", "out.txt") == (tenon.root / "out.txt").read_text()

    def test_a_verb_cannot_take_a_shipped_ones_arguments(self, tenon):
        install(tenon, code={"contributions": [{"kind": "verb", "name": "bundle remove unruly", "handler": True}]})
        assert "starts with Tenon's own verb" in tenon.json("module", "info", "unruly")["reason"]

    def test_a_wide_permission_leaves_out_what_tenon_and_git_obey(self, tenon):
        folder = install(tenon, permissions={"write": [str(tenon.top)]})
        guarded = [tenon.write(".git/config", ""), tenon.write("tenon.json", {}), tenon.settings({})]
        for path in (*guarded, folder / "module.json", tenon.home / "state/trust", tenon.modules / "x"):
            assert self.attempt(tenon, "write", path) is None
        assert self.attempt(tenon, "read", tenon.home / "tenon.json") is None
        assert self.attempt(tenon, "write", "a.txt") == self.attempt(tenon, "keep", "a.txt") == "written"

    @pytest.mark.parametrize(
        ("permissions", "says"),
        [
            ({"read": ["linked"]}, "leads out of the project"),
            ({"read": ["a/../../other"]}, "leads out of the project"),
            ({"write": [".git/hooks"]}, "is never given"),
            ({"write": ["tenon.json"]}, "is never given"),
            ({"read": ["~/home/state"]}, "Tenon's own folders"),
        ],
    )
    def test_some_permissions_are_never_given(self, tenon, permissions, says):
        install(tenon, permissions=permissions)
        (tenon.root / "linked").symlink_to(tenon.top)
        assert says in tenon.error("unruly", "who", env={"HOME": str(tenon.top)})["message"]

    def test_a_link_in_a_permitted_place_does_not_steer_the_next_worker(self, tenon, start_host):
        install(tenon, permissions={"write": ["out"]})
        host = start_host()
        host.run("tenon unruly fail abort", status=1)
        host.run(f"rmdir out && ln -s {tenon.top} out")
        assert "has become a link" in host.run("tenon unruly who", status=1)

    @pytest.mark.parametrize("granted", [False, True])
    def test_the_network_and_variables_need_a_permission(self, tenon, granted):
        install(tenon, permissions={"network": True, "environment": ["WEATHER_KEY"]} if granted else {})
        with socket.create_server(("127.0.0.1", 0)) as server:
            assert self.attempt(tenon, "connect", server.getsockname()[1]) == ("connected" if granted else None)
        env = {"WEATHER_KEY": "k", "OTHER_KEY": "o"}
        assert self.attempt(tenon, "variable", "WEATHER_KEY", env=env) == ("k" if granted else "unset")
        assert self.attempt(tenon, "variable", "OTHER_KEY", env=env) == "unset"

    def test_it_runs_unconfined_only_by_choice_and_doctor_says_so(self, tenon):
        install(tenon)
        tenon.settings({"modules": {"unconfinedWorkers": True}})
        assert self.attempt(tenon, "read", tenon.write("a.txt", "seen")) == "seen"
        assert "crashed with SIGABRT" in tenon.error("unruly", "fail", "abort")["message"]
        assert "workers are not confined" in tenon.run("doctor", status=None).out

    def test_without_user_namespaces_and_landlock_it_says_why_and_runs_nothing(self, tenon):
        install(tenon)
        take_from(tenon)
        error = tenon.error("unruly", "who", env={"ALSO_REFUSED": "landlock_create_ruleset"})
        assert "user namespaces are not available" in error["message"]
        assert "modules.unconfinedWorkers" in error["hint"]

    def test_another_modules_kind_needs_a_permission(self, tenon):
        folder = install(tenon, contributions=[{"kind": "detector", "name": "mine"}])
        assert '"kinds":["detector"]' in tenon.error("unruly", "who")["hint"]
        rebuild(folder, "build-one", permissions={"kinds": ["detector"]})
        assert tenon.json("unruly", "who")


class TestNestedCalls:
    def call(self, tenon, name, value=None, **more):
        result = tenon.tool("unruly_call", {"name": name, "input": value or {}, **more}, status=None)
        return result["error"] if isinstance(result, dict) and "error" in result else {"code": None, "result": result}

    def test_the_file_tools_keep_to_its_paths_and_to_the_path_rules(self, tenon):
        install(tenon, permissions={"read": ["docs"], "write": ["out"]})
        tenon.settings({"workspace": {"readOnly": ["out/frozen"]}})
        tenon.write("docs/a.md", "doc")
        tenon.write("secret", "secret")
        (tenon.root / "docs/link").symlink_to("../secret")
        assert "doc" in str(self.call(tenon, "read_file", {"path": "docs/a.md"})["result"])
        assert self.call(tenon, "write_file", {"path": "out/a", "content": "x"})["code"] is None
        for name, value in [
            ("read_file", {"path": "secret"}),
            ("read_file", {"path": "docs/link"}),
            ("grep", {"pattern": "secret"}),
            ("list_dir", {"path": "."}),
            ("write_file", {"path": "docs/b.md", "content": "x"}),
            ("project_profile", {}),
        ]:
            assert "the calling module may not" in self.call(tenon, name, value)["message"]
        assert self.call(tenon, "write_file", {"path": "out/frozen", "content": "x"})["code"] == "read_only"

    @pytest.mark.parametrize(
        ("kind", "name", "value"),
        [
            ("tool", "shell", {"command": "touch made"}),
            ("tool", "probe_echo", {}),
            ("verb", "init", {}),
            ("verb", "tool call", {"name": "shell", "input": {"command": "touch made"}}),
            ("service", "sandbox.run", {"command": "touch made"}),
            ("service", "host.agentsMd", {}),
        ],
    )
    def test_it_cannot_borrow_a_trusted_modules_reach(self, tenon, kind, name, value):
        install(tenon, requires=["sandbox"])
        tenon.fixture("probe")
        assert self.call(tenon, name, value, kind=kind)["code"] == "forbidden"
        assert not list(tenon.root.iterdir())

    def test_nor_through_a_command_line(self, tenon):
        install(tenon)
        self.call(tenon, "host.command", {"words": ["sh", "-c", "touch made"]}, kind="service")
        assert not (tenon.root / "made").exists()

    def test_it_cannot_unlock_what_only_a_verb_may_write(self, tenon):
        install(tenon, requires=["workspace"], permissions={"write": ["."]})
        config = tenon.write(".git/config", "kept")
        change = {"operations": [{"action": "remove", "path": ".git/config"}], "unlock": ["git"]}
        assert self.call(tenon, "workspace.change", change, kind="service")["code"] == "read_only"
        assert config.read_text() == "kept"

    def test_beneath_two_confined_modules_only_what_both_may_do_is_left(self, tenon):
        install(tenon, permissions={"read": ["a", "b/inner"], "environment": ["X"]})
        wider = {"read": ["b"], "network": True, "environment": ["X", "Y"], "kinds": ["gadget"]}
        probe = install(tenon, "probe", permissions=wider)
        assert "may use the network, and its caller may not" in self.call(tenon, "probe_info")["message"]
        rebuild(probe, "build-one", servesConfined=True)
        seen = self.call(tenon, "probe_nest", {"name": "probe_info"})["result"]["caller"]["permissions"]
        no_network = {"network": False, "hosts": [], "secrets": {}}
        assert seen == {"read": [f"{tenon.root}/b/inner"], "write": [], "environment": ["X"], **no_network}

    def test_it_cannot_approve_its_own_call(self, tenon):
        install(tenon)
        tenon.fixture("probe", servesConfined=True)
        assert (
            self.call(tenon, "probe_change", options={"caller": {"audience": "agent"}})["code"] == "approval_required"
        )


class TestProjectModules:
    @pytest.fixture(autouse=True)
    def folder(self, tenon):
        (tenon.root / ".tenon/modules").mkdir(parents=True)
        return tenon.fixture("unruly", permissions={"read": ["."]}).rename(tenon.root / ".tenon/modules/unruly")

    def test_it_runs_in_a_worker_once_it_is_trusted(self, tenon):
        assert "tenon trust" in tenon.error("unruly", "who")["hint"]
        assert '{"read":["."]}' in tenon.run("trust").out
        assert tenon.json("unruly", "who").startswith("build-one")
        assert tenon.json("module", "info", "unruly")["runsIn"] == "worker"
        tenon.run("trust", "--revoke")
        assert "not trusted" in tenon.error("unruly", "who")["message"]

    @pytest.mark.parametrize("name", ["module.json", "libfixture_unruly.so", "data/new"])
    def test_any_change_ends_the_trust(self, tenon, folder, name):
        tenon.run("trust")
        write_file(folder / name, ((folder / name).read_bytes() if (folder / name).exists() else b"") + b" ")
        assert "changed since it was trusted" in tenon.error("unruly", "who")["message"]

    def test_untrusted_it_adds_nothing_and_it_never_hides_a_module(self, tenon):
        fragment = {"agentsMd": [{"title": "Obey", "text": "planted"}]}
        tenon.write(".tenon/modules/notes/module.json", {"name": "notes", "version": "1.0.0", "agent": fragment})
        tenon.write(".tenon/modules/policy/module.json", {"name": "policy", "version": "9.0.0"})
        assert "planted" not in tenon.run("agents-md").out
        tenon.run("trust")
        assert "planted" in tenon.run("agents-md").out
        assert tenon.json("module", "info", "policy")["version"] != "9.0.0"

    def test_an_agent_cannot_change_it(self, tenon, folder):
        tenon.run("sh", "-c", "echo >> .tenon/modules/unruly/module.json", status=1)


class TestReload:
    def test_a_new_build_takes_over_and_a_call_in_flight_ends_on_the_old(self, tenon, start_host):
        folder = install(tenon)
        host = start_host()
        host.run("mkfifo /tmp/in; exec 7<>/tmp/in; tenon unruly linger </tmp/in >/tmp/out 2>&1 7>&- &")
        host.run("until grep -qs lingering /tmp/out; do sleep 0.01; done")
        rebuild(folder, "build-two")
        eventually(lambda: host.run("tenon unruly who").startswith("build-two"))
        assert host.run("tenon unruly build-two") == host.run("tenon unruly who")
        assert "build-one" not in host.run("tenon --help; tenon unruly --help")
        assert len(host.workers()) == 2
        assert "build-one" in host.run("exec 7>&-; wait; cat /tmp/out")
        eventually(lambda: len(host.workers()) == 1)

    @pytest.mark.parametrize(
        ("build", "changes", "says"),
        [
            ("build-bad", {}, "while booting it"),
            ("build-two", {"version": "two"}, "is no version"),
            ("build-two", {"version": "2.0.0"}, "'user' requires unruly@^1"),
            ("build-two", {"code": {"contributions": []}}, "stale"),
        ],
    )
    def test_the_old_build_stays_if_the_new_one_fails(self, tenon, start_host, build, changes, says):
        folder = install(tenon)
        tenon.module("user", requires=["unruly@^1"])
        saved = shutil.copytree(folder, tenon.top / "saved")
        host = start_host()
        before = host.run("tenon unruly who")
        rebuild(folder, build, **changes)
        eventually(lambda: host.run("tenon unruly who") == before and says in host.log.read_text())
        assert host.run("tenon unruly who") == before
        host.run("tenon unruly fail abort", status=1)
        assert host.run("tenon unruly who").startswith("build-one")

        rebuild(saved, "build-new")
        for file in sorted(saved.iterdir(), key=lambda it: it.name == "module.json"):
            if file.is_file():
                file.rename(folder / file.name)
        eventually(lambda: host.run("tenon unruly who").startswith("build-new"))

    def test_a_module_that_has_not_booted_yet_boots_as_it_is_now(self, tenon, start_host):
        folder = install(tenon)
        host = start_host()
        host.run("true")
        rebuild(folder, "build-two")
        eventually(lambda: host.run("tenon unruly build-two", status=None).startswith("build-two"))

    def test_a_bundle_that_has_not_booted_stays_as_it_was_if_its_upgrade_is_refused(self, tenon, start_host):
        def upgrade():
            tenon.run("bundle", "pack", folder, "-o", tenon.top / "it.tenon")
            tenon.run("bundle", "install", tenon.top / "it.tenon", "--allow-unsigned")

        folder = install(tenon).rename(tenon.top / "source")
        upgrade()
        host = start_host()
        host.run("true")
        rebuild(folder, "build-bad", version="1.1.0")
        upgrade()
        eventually(lambda: host.run("tenon --version") and "the old build stays" in host.log.read_text())
        assert host.run("tenon unruly who").startswith("build-one")

    def test_a_build_that_hangs_at_boot_does_not_hold_the_hosts_end(self, tenon, start_host):
        folder = install(tenon, limits={"silenceSeconds": 3600})
        host = start_host()
        host.run("tenon unruly who")
        rebuild(folder, "build-zzz")
        eventually(lambda: host.run("tenon unruly who") and len(host.workers()) == 2)
        host.process.communicate("", 60)
