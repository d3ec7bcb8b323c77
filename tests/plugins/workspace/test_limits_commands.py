"""The limits on commands, checks and code in the sandbox."""

import re

from limits import FAR, capped, trips  # noqa: F401
from puppet import call, turn

# Pages of a shared mapping count as a process's memory, and not towards the cap that it inherits.
HOARD = "import mmap, time\nm = mmap.mmap(-1, {0})\nfor at in range(0, {0}, 4096): m[at] = 1\ntime.sleep(50)"
CROWD = (
    "import threading, time\nthreading.stack_size(32768)\n"
    "for _ in range({0}): threading.Thread(target=time.sleep, args=[50]).start()"
)


def notes_on(tenon, python):
    return " ".join(tenon.calls("shell", command=f"/usr/bin/python3 <<'END'\n{python}\nEND")["notes"])


def check(tenon, command):
    tenon.settings({"project": {"validationCommands": [f"{command}; false"]}})
    return tenon.calls("run_checks")["checks"][0]


@trips("Each stream from `shell`")
def test_long_output_loses_its_middle(tenon, limit):
    for size in limit.value, limit.value + 1, 100 << 20:
        done = tenon.calls("shell", command=f"head -c {size} /dev/zero")
        assert (done["stdout"].count("\0"), done["truncated"]) == (limit.value, size > limit.value)


@trips("Captured output of a command")
def test_endless_output_is_stopped(tenon, limit):
    assert limit.is_named_in(" ".join(tenon.calls("shell", command="yes")["notes"]))


@trips("Processes and threads in a sandbox")
def test_a_crowd_in_the_sandbox_is_killed(tenon, limit):
    assert limit.is_named_in(notes_on(tenon, CROWD.format(limit.value + 1)))


@trips("Memory of a sandbox")
def test_a_hoard_in_the_sandbox_is_killed(tenon, limit):
    tenon.settings(limit.set_to(64))  # No test should fill the machine.
    notes = notes_on(tenon, HOARD.format(80 << 20))
    assert "64 MiB" in notes and limit.setting in notes


@trips("Arguments of a verb in the sandbox")
def test_long_arguments_are_refused(tenon, limit):
    words = f"$(head -c {limit.value} /dev/zero | tr '\\0' x | fold -bw 100000)"
    done = tenon.calls("shell", command=f"tenon calc {words}")
    assert done["status"] != 0 and limit.is_named_in(done["stderr"]), done


@trips("Subshells within one another, in a command that the policy judges")
def test_a_deep_command_asks(tenon, limit):
    tenon.settings({"permissions": {"shell": {"allow": ["ls"]}}})
    commands = ["( " * depth + "ls" + " )" * depth for depth in (limit.value, limit.value + 1, FAR // 4)]
    assert [tenon.json("policy", "explain", f"--command={it}")["decision"] for it in commands] == [
        "allow",
        "ask",
        "ask",
    ]


@trips("Problems from one check")
def test_many_problems_are_counted(tenon, limit):
    done = check(tenon, f"seq {FAR} | sed 's/.*/a.c:&:1: error: bad/'")
    assert (len(done["problems"]), done["errors"]) == (limit.value, FAR)


@trips("A problem's message")
def test_a_long_problem_is_cut(tenon, limit):
    whole = "x" * limit.value
    done = check(tenon, f"echo a.c:1:1: error: {whole}; echo a.c:2:1: error: {whole}x")
    assert [it["message"] for it in done["problems"]] == [whole, whole + "..."]


@trips("A failed check's output")
def test_the_output_of_a_check_is_cut(tenon, limit):
    output = check(tenon, f"head -c {FAR} /dev/zero | tr '\\0' Z")["output"]
    assert output.count("Z") == limit.value and output.strip("Z")


@trips("Each stream from `run_code`")
def test_the_output_of_code_is_cut(tenon, limit):
    for size in limit.value, limit.value + 1, 100 << 20:
        done = tenon.calls("run_code", language="bash", code=f"head -c {size} /dev/zero | tr '\\0' Z")
        assert (done["stdout"].count("Z"), done["truncated"]) == (limit.value, size > limit.value)


@trips("Processes and threads of `run_code`")
def test_a_crowd_of_code_is_killed(tenon, limit):
    assert limit.is_named_in(tenon.calls("run_code", language="python", code=CROWD.format(limit.value + 1))["note"])


@trips("Memory of `run_code`")
def test_a_hoard_of_code_is_killed(tenon, limit):
    assert limit.is_named_in(tenon.calls("run_code", language="python", code=HOARD.format(limit.value))["note"])


@trips("Verbs that run at once in a sandbox")
def test_one_verb_too_many_is_refused(tenon, limit):
    tenon.stack = 256 << 10  # Each has a thread.
    # Each waits for its input, which ends once one has failed.
    script = f"""mkfifo /tmp/input; exec 3<>/tmp/input
        for _ in $(seq {limit.value + 1}); do tenon json query . </tmp/input 3>&- & done; wait -n"""
    assert limit.is_named_in(tenon.calls("shell", command=script)["stderr"])


@trips("Each stream from `shell`, in a run")
def test_a_run_keeps_more_of_long_output(model, limit):
    def count(prompt):
        file = re.search(r"All of it is in (/tmp/[\w/.-]*\w)", prompt.last[0])[1]
        return turn(call("shell", command=f"tr -cd Z < {file} | wc -c"))

    model.plays(call("shell", command=f"head -c {2 * limit.value} /dev/zero | tr '\\0' Z"), count, "Done.").run("--yes")
    assert str(limit.value) in model.prompts[2].last[0]


@trips("Each stream from `sandbox.run`")
def test_a_module_gets_long_output_cut(tenon, limit):
    tenon.fixture("app", requires=["db", "sandbox"])
    for size in limit.value, limit.value + 1, 100 << 20:
        done = tenon.calls("use", service="sandbox.run", input={"command": f"head -c {size} /dev/zero"})
        assert (done["truncated"], 0 <= done["stdoutSize"] - limit.value < 100) == (size > limit.value, True)


@trips("Wrappers within one another, such as `nice` and `env`")
def test_a_command_in_many_wrappers_asks(tenon, limit):
    tenon.settings({"permissions": {"shell": {"allow": ["ls", "nice *"]}}})
    rulings = [
        tenon.json("policy", "explain", f"--command={'nice ' * it}ls") for it in (limit.value - 1, limit.value, 9999)
    ]
    assert [it["decision"] for it in rulings] == ["allow", "ask", "ask"]


@trips("Parts from `policy explain`")
def test_parts_that_are_not_listed_still_count(tenon, limit):
    tenon.settings({"permissions": {"shell": {"allow": ["ls"], "deny": ["date"]}}})
    ruling = tenon.json("policy", "explain", f"--command={'ls; ' * limit.value}date")
    assert (len(ruling["parts"]), ruling["decision"]) == (limit.value, "deny")
