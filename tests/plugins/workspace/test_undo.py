"""`history undo`, `redo`, `diff` and `prune`, and the checks that a run starts: the user's work is never lost."""

import ctypes
import os
import signal
import stat
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import write_script
from puppet import call, events_of, eventually, turn
from workspace_driver import git, repository, snapshot

LIBC, RENAME_NOREPLACE = ctypes.CDLL(None), 1
WAIT = "touch ready; until test -e go; do sleep 0.01; done; rm ready"


def shell(command):
    return call("shell", command=command)


def texts(tenon):
    return {name: it if isinstance(it, str) else it[1].decode() for name, it in snapshot(tenon.root).items() if it}


def meanwhile(tenon, model, act, *flags):
    """Runs the model, whose command waits until `act` is done."""
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(model.run, "--yes", *flags, status=None)
        eventually((tenon.root / "ready").exists)
        act()
        tenon.write("go", "")
        end = running.result()[-1]
    (tenon.root / "go").unlink()
    return end


@pytest.fixture
def project(tenon):
    for name in ("README.md", "main.c", "data/a.csv"):
        tenon.write(name, f"{name}\n")
    tenon.write(".gitignore", "data/\nbuild/\n")
    repository(tenon.root)
    return tenon


@pytest.mark.parametrize("flags", [[], ["--rollback", "--max-repairs", 0]])
def test_what_the_user_does_during_a_command_stays(project, model, flags):
    project.write("Makefile", "test:\n\t! grep bad main.c\n")
    expected = {**texts(project), "README.md": "edited", "mine.txt": "new"}
    model.plays(shell(f"echo bad > main.c; {WAIT}"), "Done.")
    end = meanwhile(
        project, model, lambda: (project.write("README.md", "edited"), project.write("mine.txt", "new")), *flags
    )
    if not flags:
        assert end["changed"] == [{"path": "main.c", "effect": "changed"}]
        project.run("history", "undo")
    assert texts(project) == expected


@pytest.mark.parametrize("command", ["echo run > data/large", "truncate -s 1 data/large"])
@pytest.mark.parametrize("renames", [False, True])
def test_what_the_user_saves_while_a_file_is_copied_is_not_lost(project, model, command, renames):
    large = project.root / "data/large"
    large.write_bytes(b"o" * (100 << 20))
    saved = project.write("../saved", "mine")
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(model.plays(shell(command), "Done.").run, "--yes", "--no-validate")
        while not running.done() and not any(project.home.glob("**/undo/*/files/*")):
            pass
        with open(large, "r+") as file:
            saved.rename(large) if renames else file.write("mine")
        running.result()
    project.run("history", "undo", "--partial", status=None)
    kept = [large, *project.home.glob("**/undo/*/files/*")]
    assert any(it.read_bytes().startswith(b"mine") for it in kept)


@pytest.mark.parametrize("first", ["true", "rm race/*"])
def test_a_file_that_the_user_makes_as_a_command_makes_it_is_not_lost(project, model, first):
    """A pipe brings both to each name at the same moment."""
    count = 300
    (project.root / "race").mkdir()
    for number in range(count):
        project.write(f"../saved/{number}", f"mine {number}")
        if first != "true":
            project.write(f"race/{number}", "old")
    os.mkfifo(project.root / "go")
    loop = f"exec 3< go; for n in $(seq 0 {count - 1}); do read -u 3; echo run > race/$n; done"
    won = set()
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(model.plays(shell(f"{first}; {loop}"), "Done.").run, "--yes", "--no-validate")
        with open(project.root / "go", "w", buffering=1) as go:
            for number in range(count):
                go.write("\n")
                later = time.perf_counter() + number * 1e-6
                while time.perf_counter() < later:
                    pass
                names = (
                    os.fsencode(it) for it in (project.root / f"../saved/{number}", project.root / f"race/{number}")
                )
                if LIBC.renameat2(0, next(names), 0, next(names), RENAME_NOREPLACE) == 0:
                    won.add(f"mine {number}")
                time.sleep(0.002)
        running.result()
    kept = [*project.root.glob("race/*"), *project.home.glob("**/undo/*/files/*")]
    assert won - {it.read_text() for it in kept} == set()


CROWD = """
import errno, os
from concurrent.futures import ThreadPoolExecutor

def work(me):
    for number in range(400):
        folder = f"crowd/{number % 7}"
        os.makedirs(folder, exist_ok=True)
        name = f"{folder}/{me}-{number}"
        with open(name, "x") as file:
            file.write(name)
        with open("main.c", "a") as file:
            file.write("+")
        assert open(name).read() == name
        os.rename(name, name + ".txt") if number % 2 else os.remove(name)
        try:
            open(f"{folder}/.mcp.json", "w")
        except OSError as error:
            assert error.errno == errno.EROFS
    return len(os.sched_getaffinity(0))

with ThreadPoolExecutor(8) as pool:
    assert set(pool.map(work, range(8))) == {len(os.sched_getaffinity(0))}
"""


def test_a_crowd_of_threads_is_judged_and_undone_like_one(project, model):
    project.write("crowd.py", CROWD)
    before = snapshot(project.root)
    model.plays(shell("/usr/bin/python3 crowd.py && touch finished"), "Done.")
    end = model.run("--yes", "--no-validate")[-1]
    made = {f"crowd/{number % 7}/{me}-{number}.txt" for me in range(8) for number in range(1, 400, 2)}
    assert {it["path"] for it in end["changed"]} == made | {"main.c", "finished"}
    assert all(it[: -len(".txt")] == (project.root / it).read_text() for it in made)
    assert (project.root / "main.c").read_text() == "main.c\n" + "+" * 3200
    project.run("history", "undo")
    assert snapshot(project.root) == before


def test_undoing_one_of_many_runs_at_once_takes_its_files_alone(project):
    def run(number):
        line = (
            f"echo x > {number}a; until test $(ls | grep -c '^[0-9]*a$') = 20; do sleep 0.05; done; echo x > {number}b"
        )
        script = project.write(
            f"../{number}.json", [{"calls": [{"name": "shell", "input": {"command": line}}]}, {"text": "."}]
        )
        return events_of(project.run("--yes", "--json", "run", "task", "--model", f"script:{script}"))[-1]["runId"]

    with ThreadPoolExecutor(20) as pool:
        runs = list(pool.map(run, range(20)))
    before = texts(project)
    project.run("history", "undo", runs[7])
    assert before.keys() - texts(project).keys() == {"7a", "7b"}


def test_ignored_and_large_files_come_back(project, model):
    project.write("large", os.urandom(70 << 20))
    before = snapshot(project.root)
    end = model.plays(shell("rm -r data large"), "Done.").run("--yes")[-1]
    assert [it["path"] for it in end["changed"]] == ["data/a.csv", "large"] and "buildOutput" not in end
    project.run("history", "undo")
    assert snapshot(project.root) == before


class TestBothChangedOneFile:
    @pytest.fixture(autouse=True)
    def shared(self, project, model):
        model.plays(shell(f"echo run > main.c; echo run > README.md; {WAIT}"), "Done.")
        meanwhile(project, model, lambda: project.write("README.md", "mine"))

    def pair(self, project):
        return texts(project)["main.c"], texts(project)["README.md"]

    def test_undo_says_so_and_changes_nothing(self, project):
        error = project.error("history", "undo")
        assert error["message"].endswith(": README.md") and "--partial" in error["hint"]
        assert self.pair(project) == ("run\n", "mine")

    def test_the_rest_can_be_undone_and_then_that_file_too(self, project):
        assert "left README.md" in project.run("history", "undo", "--partial", status=1).out
        assert self.pair(project) == ("main.c\n", "mine")
        project.run("history", "undo", project.json("history", "list")[0]["id"], "--force")
        assert self.pair(project) == ("main.c\n", "README.md\n")
        project.run("history", "redo")
        assert self.pair(project) == ("run\n", "mine")

    @pytest.mark.parametrize(("answer", "main"), [("y", "main.c\n"), ("", "run\n")])
    def test_a_terminal_offers_the_rest(self, project, terminal, answer, main):
        screen = terminal("history", "undo")
        assert "would leave README.md" in screen.expect("Undo the rest? [y/N]")
        screen.type(f"{answer}\n")
        assert (screen.end(), self.pair(project)) == (1, (main, "mine"))

    def test_the_diff_says_so(self, project):
        assert "# Someone else has changed README.md too" in project.run("history", "diff").out


def test_undo_walks_back_through_the_runs_that_changed_something_and_redo_forward(project, model):
    states = [snapshot(project.root)]
    for line in ("echo 1 >> main.c; echo 1 >> data/a.csv", "echo 2 >> main.c; echo 2 >> data/a.csv; mv data moved"):
        model.plays(shell(line), "Done.").run("--yes")
        states.append(snapshot(project.root))
    model.plays(shell("ls"), "Done.").run("--yes")
    for verb, index in [("undo", 1), ("undo", 0), ("redo", 1), ("redo", 2), ("undo", 1)]:
        project.run("history", verb)
        assert snapshot(project.root) == states[index]
    assert [it["status"] for it in project.json("history", "list")] == ["completed", "undone", "completed"]
    project.run("history", "undo")
    assert project.error("history", "undo")["code"] == "not_found"


class TestWhatCannotBeKept:
    @pytest.fixture(autouse=True)
    def small_limit(self, project):
        project.write("data/large", "x" * (2 << 20))
        project.settings({"workspace": {"undoMiB": 1}, "permissions": {"shell": {"allow": ["tee *"]}}})

    def size(self, project):
        return (project.root / "data/large").stat().st_size

    def test_with_nobody_to_ask_it_does_not_happen(self, project, model):
        events = model.plays(shell("tee data/large"), "Done.").run()
        assert (
            "could not be undone"
            in next(it for it in events if it["type"] == "approvalRequested")["approval"]["reason"]
        )
        assert self.size(project) == 2 << 20

    @pytest.mark.parametrize(("answer", "size"), [("y", 0), ("n", 2 << 20)])
    def test_a_terminal_asks_and_the_commands_time_stands_still(self, project, model, terminal, answer, size):
        model.plays(call("shell", command="tee data/large", timeoutSeconds=1), "Done.")
        screen = terminal(*model.words())
        assert "data/large" in screen.expect("[y/N]")
        subprocess.run(["sleep", "1.5"], check=True)
        assert self.size(project) == 2 << 20
        screen.type(f"{answer}\n")
        assert (screen.end(), self.size(project)) == (0, size)
        assert ("[exit status 1]" if size else "[no output]") in model.prompts[-1].last[0]

    def test_an_undo_restores_the_rest_and_exits_with_1(self, project, model):
        model.plays(shell("tee data/large main.c"), "Done.").run("--yes")
        assert "cannot restore data/large" in project.run("history", "undo", status=1).out
        assert texts(project)["main.c"] == "main.c\n"

    def test_a_full_disk_asks_too_also_for_a_tool(self, project, model, terminal):
        (project.top / "small").mkdir()
        line = f'exec bwrap --dev-bind / / --size 30000000 --tmpfs {project.top}/small "{project.program}" "$@"'
        project.program = write_script(project.top / "cramped", line)
        model.plays(call("delete_file", path="data/large"), "Done.")
        project.env["TENON_HOME"] = str(project.top / "small")
        screen = terminal(*model.words())
        screen.expect("[y/N]")
        screen.type("y\n")
        assert "the disk has no room" in screen.expect("[y/N]")
        screen.type("n\n")
        assert (screen.end(), self.size(project)) == (0, 2 << 20)
        assert "history prune" in model.prompts[-1].last[0]


class TestDiff:
    def test_it_has_the_shells_changes_applies_and_outlasts_later_edits(self, project, model):
        line = (
            "echo more >> main.c; mv README.md read.md; rm data/a.csv; mkdir build; echo x > build/a.o; ln -s main.c l"
        )
        end = model.plays(shell(line), call("write_file", path="new", content="tool\n"), "Done.").run("--yes")[-1]
        after = texts(project)
        project.write("main.c", "later")
        shown = project.run("history", "diff", end["runId"])
        assert shown.out == end["diff"] and "rename to read.md" in shown.out
        assert "build/" not in shown.out and "1 file (build/)" in shown.err
        project.run("history", "undo", "--force")
        assert project.run("history", "diff", end["runId"]).out == shown.out
        git(project.root, "apply", input=shown.stdout)
        assert {**texts(project), "build/a.o": "x\n"} == after

    @pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
    def test_a_run_that_was_stopped_has_one_too(self, project, model, number):
        model.plays(shell(f"echo more >> main.c; echo '{{}}' > tenon.json; {WAIT}"), "Done.")
        with project.start("--yes", *model.words(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            eventually((project.root / "ready").exists)
            process.send_signal(number)
        assert "+more\n" in project.run("history", "diff").out
        assert not (project.root / "tenon.json").exists()

    def test_a_mark_of_a_build_does_not_take_the_users_folder_out_of_sight(self, project, model):
        project.write("src/a.c", "old\n")
        end = model.plays(shell("touch src/CACHEDIR.TAG; echo new > src/a.c"), "Done.").run("--yes")[-1]
        assert "+new" in end["diff"]


def test_prune_frees_what_ended_and_killed_runs_kept_but_not_a_parked_one(project, model):
    for name in "abc":
        project.write(name, os.urandom(1 << 20))
    project.settings({"permissions": {"shell": {"allow": ["rm *"]}}})
    ended = model.plays(shell("rm a"), "Done.").run()[-1]
    model.plays(shell(f"rm b; {WAIT}"), "Done.")
    with project.start("--yes", *model.words(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        eventually((project.root / "ready").exists)
        assert project.json("history", "prune", "--dry-run")["runs"] == 1
        process.kill()
    parked = model.plays(shell("rm c"), call("write_file", path="d", content=""), "Done.").run(status=1)[-1]
    assert project.json("history", "prune", "--older-than", 1)["runs"] == 0
    assert project.run("history", "prune").out == "Freed 2 MiB of 2 runs.\n"
    assert sum(it.stat().st_size for it in project.home.rglob("undo/**/*") if it.is_file()) < 1.1 * (1 << 20)
    assert "pruned" in project.run("history", "undo", ended["runId"], status=1).out
    project.run("history", "undo", parked["runId"])
    assert (project.root / "c").exists()


class TestChecksThatARunStarts:
    def count_runs(self, project, recipe=""):
        """Each run of the checks adds a line to a file outside the project."""
        self.counter = project.write("../counted/runs", "")
        project.settings({"workspace": {"writable": [str(self.counter.parent)]}})
        project.write("Makefile", f"test:\n\techo x >> {self.counter}\n\t{recipe}\n")

    def runs(self):
        return len(self.counter.read_text().split())

    def test_they_leave_the_users_files_as_they_were(self, project, model):
        self.count_runs(
            project, "echo gone > README.md; rm data/a.csv; mv main.c x.c; mkdir -p build out; touch build/o out/o"
        )
        project.write("README.md", "not committed")
        before, time = texts(project), (project.root / "README.md").stat().st_mtime_ns
        model.plays(call("write_file", path="new", content="x"), "Done.")
        parked = model.run(status=1)[-1]
        assert (self.runs(), texts(project)) == (0, before)
        assert "which Tenon has put back" in project.run("approval", "approve", parked["approvalId"]).err
        assert (self.runs(), texts(project)) == (2, {**before, "new": "x", "build/o": ""})
        assert (project.root / "README.md").stat().st_mtime_ns == time

    @pytest.mark.parametrize("watchdog_too", [False, True])
    def test_they_do_so_when_tenon_is_killed(self, project, model, watchdog_too):
        self.count_runs(project, "echo gone > README.md; touch ready; sleep 600")
        before = texts(project)
        model.plays(call("write_file", path="new", content="x"), "Done.")
        with project.start("--yes", *model.words(), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            eventually((project.root / "ready").exists)
            if watchdog_too:
                subprocess.run(["pkill", "-KILL", "-P", str(process.pid), "-x", "tenon"], check=True)
            process.kill()
        if watchdog_too:
            project.tool("list_dir")
        eventually(lambda: not list(project.home.glob("state/modules/workspace/projects/*/trial")))
        assert texts(project) == before

    @pytest.mark.parametrize("line", ["git status", "cat main.c > /tmp/copy", "mkdir -p build; touch build/a.o"])
    def test_a_run_that_changes_none_of_the_users_files_runs_none(self, project, model, line):
        self.count_runs(project)
        model.plays(shell(line), "Done.").run("--yes")
        assert self.runs() == 0

    def test_the_baseline_is_from_before_a_commands_first_change(self, project, model):
        self.count_runs(project, "! grep bad main.c")
        end = model.plays(shell("echo bad > main.c"), "Done.").run("--yes", "--max-repairs", 0, status=1)[-1]
        assert (len(end["validation"]["newFailures"]), end["validation"]["oldFailures"]) == (1, [])

    def test_they_do_not_wait_for_a_lock_that_the_held_command_has(self, project, model):
        self.count_runs(project, "flock build/lock true")
        model.plays(shell("mkdir build; flock build/lock sh -c 'echo x > main.c'"), "Done.").run("--yes")
        assert self.runs() == 1

    def test_they_are_not_repeated_while_nothing_changes(self, project, model):
        self.count_runs(project, "sleep 0.2; ! grep bad main.c")
        model.plays(shell("echo good > main.c"), call("run_checks"), "Done.").run("--yes")
        assert self.runs() == 2
        end = model.plays(shell("echo bad > main.c"), "Done.").run("--yes", status=1)[-1]
        assert (self.runs(), end["status"]) == (3, "checks_failed")
        project.write("main.c", "the user's repair")
        model.plays(shell("echo x > other"), "Done.").run("--yes")
        assert self.runs() == 5

    def test_an_edit_by_the_user_after_the_models_own_check_is_checked(self, project, model):
        self.count_runs(project, "sleep 0.2; ! grep bad main.c")

        def done(_prompt):
            project.write("main.c", "bad")
            return turn("Done.")

        model.plays(shell("echo x > other"), call("run_checks"), done).run("--yes", "--max-repairs", 0, status=1)

    def test_an_edit_by_the_user_is_checked_where_the_files_could_not_be_compared(self, project, model):
        """A source that changes while the checks run gives them no digest."""
        project.write("Makefile", "test:\n\ttouch README.md; ! grep bad main.c\n")

        def done(_prompt):
            project.write("main.c", "bad")
            return turn("Done.")

        model.plays(shell("echo x > other"), call("run_checks"), done).run("--yes", "--max-repairs", 0, status=1)

    @pytest.mark.parametrize("change", ["echo bad > data/a.csv", "rm -r node_modules"])
    def test_a_change_to_ignored_files_outdates_the_last_report(self, project, model, change):
        project.write("node_modules/it/index.js", "")
        project.write("Makefile", "test:\n\ttest -e node_modules && ! grep bad data/a.csv\n")
        model.plays(shell("echo x > x"), "Done.").run("--yes")
        subprocess.run(change, shell=True, cwd=project.root, check=True)
        model.plays(shell("echo y > x"), "Done.").run("--yes", "--rollback", "--max-repairs", 0, status=1)
        assert (project.root / "x").read_text() == "y\n"

    def test_what_a_check_replaced_is_put_beside_a_file_that_the_user_changed_meanwhile(self, project, model):
        project.write("README.md", "not committed")
        project.write("Makefile", f"test:\n\ttest -e x || (echo made > README.md; {WAIT}; echo again > README.md)\n")
        model.plays(call("write_file", path="x", content=""), "Done.")
        meanwhile(project, model, lambda: project.write("README.md", "mine"))
        project.run("history", "prune")
        kept = [texts(project)[f"README.md.{when}-check"] for when in ("before", "during")]
        assert kept == ["not committed", "mine"]

    @pytest.mark.parametrize(
        ("missing", "file", "status"),
        [
            ("cd data && no-such-runner test", "data/new", "checks_failed"),
            ("cd data && no-such-runner test", "new", "completed"),
            ("deno test", "new.ts", "checks_failed"),
            ("deno test", "new.py", "completed"),
        ],
    )
    def test_only_a_check_of_the_same_part_stands_in_for_one_that_cannot_run(
        self, project, model, missing, file, status
    ):
        project.env["PATH"] = "/usr/bin:/bin"
        project.write("test_it.py", "import unittest\nclass It(unittest.TestCase):\n  def test(self): pass\n")
        project.settings({"project": {"validationCommands": [missing, "python3 -B -m unittest"]}})
        model.plays(call("write_file", path=file, content=""), "Done.")
        assert "not all ran" in project.run("--yes", *model.words(), status=None).err
        assert project.json("history", "list")[0]["status"] == status

    @pytest.mark.parametrize(
        ("commands", "status"),
        [(["no-such-linter", "test -e new"], "completed"), (["true", "no-such-runner test"], "checks_failed")],
    )
    def test_a_missing_program_is_named_and_fails_the_run_only_if_nothing_else_tests(
        self, project, model, commands, status
    ):
        project.settings({"project": {"validationCommands": commands}})
        model.plays(call("write_file", path="new", content="x"), "Done.")
        assert "is not installed" in project.run("--yes", *model.words(), status=None).err
        assert (project.json("history", "list")[0]["status"], len(model.prompts)) == (status, 2)

    @pytest.mark.parametrize("ignored", [False, True])
    def test_a_cmake_build_is_one_line_and_blocks_no_undo(self, tenon, model, ignored):
        lists = "cmake_minimum_required(VERSION 3.20)\nproject(p C)\nenable_testing()\nadd_executable(p main.c)\n"
        tenon.write("CMakeLists.txt", f"{lists}add_test(NAME p COMMAND p)\n")
        tenon.write("main.c", "int main(void) { return 0; }\n")
        tenon.write(".gitignore", "build/\n" if ignored else "")
        build = "cmake -B build && cmake --build build && ctest --test-dir build"
        for line in (
            f"echo // one >> main.c; {build}",
            f"rm -r build; echo // two >> main.c; {build}",
            "echo >> main.c",
        ):
            said = tenon.run("--yes", *model.plays(shell(line), "Done.").words(), timeout=300).err
            assert "Files:\n  changed main.c\n" in said and ("\nBuild output: " in said) == ("cmake" in line)
        for _ in range(3):
            assert "restored main.c" in tenon.run("history", "undo").out
        assert (tenon.root / "main.c").read_text() == "int main(void) { return 0; }\n"
        assert tenon.json("project", "check")["status"] == "passed"


@pytest.mark.parametrize("command", ["rmdir empty", "chmod 500 empty", "chmod 0 empty", "mkdir -p new/deep"])
def test_a_run_that_changes_only_folders_is_undone_and_redone(project, model, command):
    def folders():
        return {it: it.stat().st_mode for it in project.root.glob("*") if it.is_dir()}

    (project.root / "empty").mkdir()
    model.plays(shell("echo more >> main.c"), "Done.").run("--yes")
    before = folders()
    model.plays(shell(command), "Done.").run("--yes")
    after = folders()
    assert "No file" not in project.run("history", "undo").out
    assert (folders(), texts(project)["main.c"]) == (before, "main.c\nmore\n")
    project.run("history", "redo")
    assert folders() == after


class TestFilesThatOthersUse:
    def test_a_check_leaves_a_log_that_the_users_program_has_open(self, project, model):
        project.write("Makefile", "test:\n\techo check >> data/a.csv\n")
        with (project.root / "data/a.csv").open("a", buffering=1) as log:
            model.plays(shell("echo x > x"), "Done.").run("--yes")
            log.write("later\n")
        assert (project.root / "data/a.csv").read_text().endswith("later\n")
        assert os.listdir(project.root / "data") == ["a.csv"]

    def test_a_check_puts_a_file_back_as_the_same_file(self, project, model):
        project.write("Makefile", "test:\n\techo check | tee -a README.md >> main.c\n")
        (project.root / "twin").hardlink_to(project.root / "main.c")
        with (project.root / "README.md").open() as opened:
            model.plays(shell("echo x > x"), "Done.").run("--yes")
            assert opened.read() == "README.md\n"
        assert (project.root / "twin").samefile(project.root / "main.c")
        assert (project.root / "main.c").read_text() == "main.c\n"

    def test_an_undo_stops_at_a_line_that_the_user_added_while_the_file_was_open(self, project, model):
        def append():
            with (project.root / "data/a.csv").open("a") as file:
                file.write("mine\n")

        meanwhile(project, model.plays(shell(f"(echo run; {WAIT}) >> data/a.csv"), "Done."), append)
        assert "data/a.csv" in project.error("history", "undo")["message"]


def test_a_new_mode_does_not_reach_a_files_other_names(project, model):
    (project.root / "twin").hardlink_to(project.root / "main.c")
    before = snapshot(project.root)
    model.plays(shell("chmod +x twin"), "Done.").run("--yes")
    assert snapshot(project.root)["main.c"] == before["main.c"]
    project.run("history", "undo")
    assert snapshot(project.root) == before


def test_an_overwrite_with_the_same_size_and_time_is_undone(project, model):
    other = project.write("data/b.csv", "data/b.csv\n")
    os.utime(project.root / "data/a.csv", ns=(0, other.stat().st_mtime_ns))
    model.plays(shell("cp -p data/b.csv data/a.csv"), "Done.").run("--yes")
    project.run("history", "undo")
    assert (project.root / "data/a.csv").read_text() == "data/a.csv\n"


def test_what_the_baseline_built_does_not_pass_for_a_source_that_is_moved_into_place(project, model):
    project.write("Makefile", "test: build/app\n\t! grep bad build/app\nbuild/app: main.c\n\tinstall -D main.c $@\n")
    model.plays(shell("echo bad > /tmp/m; sleep 0.02; mv /tmp/m main.c"), "Done.")
    assert model.run("--yes", "--max-repairs", 0, status=1)[-1]["status"] == "checks_failed"


@pytest.mark.parametrize(
    ("check", "command"),
    [
        ("echo t > data/log", "(echo a; echo x > new; echo b) > data/log; grep -c . data/log | grep 2"),
        ("rm -r data; mkdir data", "cd data; echo x > ../new; echo y > y"),
        ("flock README.md true", "flock README.md sh -c 'echo x > new'"),
    ],
)
def test_no_baseline_disturbs_the_command_that_waits_for_it(project, model, check, command):
    project.write("Makefile", f"test:\n\t{check}\n")
    before = texts(project)
    model.plays(shell(f"set -e; {command}"), "Done.").run("--yes")
    assert "[exit status" not in model.prompts[1].last[0] and (project.root / "new").exists()
    project.run("history", "undo")
    assert texts(project) == before


@pytest.mark.parametrize("version", [2, 3, 4])
def test_a_tracked_file_is_no_build_output(project, model, version):
    for name in ("build/run.sh", "src/CMakeCache.txt", "src/a.c"):
        project.write(name, "old")
    git(project.root, "add", "-f", "build/run.sh", "src/a.c")
    git(project.root, "update-index", "--skip-worktree" if version == 3 else "--no-skip-worktree", "README.md")
    git(project.root, "update-index", "--index-version", version)
    end = model.plays(shell("echo new | tee build/run.sh build/a.o src/a.c src/b.c"), "Done.").run("--yes")[-1]
    assert [it["path"] for it in end["changed"] if not it.get("buildOutput")] == ["build/run.sh", "src/a.c", "src/b.c"]


def test_a_build_clones_what_it_depends_on(project):
    assert project.run("sh", "-c", "git clone -q . build/_deps/x-src; ls build/_deps/x-src").out.startswith("README")


def test_a_socket_has_the_name_that_it_was_given(project):
    code = "import socket; s = socket.socket(socket.AF_UNIX); s.bind('data/s'); print(s.getsockname())"
    assert project.run("sh", "-c", f'python3 -c "{code}"').out == "data/s\n"


@pytest.mark.parametrize("command", ["rm pipe", "rm pipe; echo x > pipe", "mv pipe moved", "chmod 777 pipe"])
def test_a_named_pipe_comes_back(project, model, command):
    os.mkfifo(project.root / "pipe", 0o640)

    def modes():
        return {it.name: it.lstat().st_mode for it in project.root.iterdir()}

    before = modes()
    model.plays(shell(command), "Done.").run("--yes")
    after = modes()
    project.run("history", "undo")
    assert modes() == before != after
    project.run("history", "redo")
    assert modes() == after


def test_an_undo_says_that_a_socket_does_not_come_back(project, model):
    os.mknod(project.root / "socket", stat.S_IFSOCK | 0o600)
    model.plays(shell("rm socket main.c"), "Done.").run("--yes")
    assert "socket" in project.run("history", "undo", status=1).text and (project.root / "main.c").exists()


@pytest.mark.parametrize(
    "code",
    [
        "removexattr('main.c', 'user.note')",
        "setxattr('data/a.csv', 'user.note', b'run'); setxattr('README.md', 'user.new', b'')",
        "setxattr('main.c', 'user.new', b'run'); truncate('main.c', 2)",
        "truncate('main.c', 2); setxattr('main.c', 'user.new', b'run'); chmod('main.c', 0o400)",
        "rename('data/a.csv', 'b.csv'); removexattr('b.csv', 'user.note')",
        "removexattr('data', 'user.note'); unlink('main.c')",
        "unlink('data/a.csv'); rmdir('data')",
    ],
)
def test_extended_attributes_come_back(project, model, code):
    for name in ("main.c", "data", "data/a.csv"):
        os.setxattr(project.root / name, "user.note", b"mine \0" + name.encode())

    def state():
        files = snapshot(project.root)
        paths = [project.root / it for it in files]
        return files, {it: {name: os.getxattr(it, name) for name in os.listxattr(it)} for it in paths}

    before = state()
    model.plays(shell(f'python3 -c "from os import *; {code}"'), "Done.").run("--yes")
    after = state()
    project.run("history", "undo")
    assert state() == before != after
    project.run("history", "redo")
    assert state() == after


def test_a_redo_tells_the_users_files_from_build_output_as_the_run_did(project, model):
    work = shell("rm data/a.csv; echo x > data/made"), call("write_file", path="build/notes", content="x")
    changed = model.plays(*work, "Done.").run("--yes")[-1]["changed"]

    def output_among(files):
        return {it["path"]: it.get("buildOutput", False) for it in files}

    assert output_among(changed) == {"data/a.csv": False, "build/notes": False, "data/made": True}
    for verb in "undo", "redo", "undo":
        assert output_among(project.json("history", verb)["restored"]) == output_among(changed)


def test_the_diff_of_a_run_that_only_built_is_empty(project, model):
    model.plays(shell("mkdir build; touch build/a"), "Done.").run("--yes")
    assert project.run("history", "diff").out == ""
