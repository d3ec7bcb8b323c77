"""Programs."""

import json
import subprocess

import pytest
from puppet import call, eventually


def act(name, **more):
    return {"tool": "act", "input": {"name": name, **more.pop("input", {})}, **more}


def step(name, *actions, **more):
    return {"name": name, "actions": list(actions), **more}


@pytest.fixture
def declare(tenon, model):
    def declared(*steps, requires=(), **more):
        program = {"kind": "program", "name": "p", "steps": list(steps), **more}
        tenon.module("office", requires=list(requires), contributions=[program])

    return declared


def run(tenon, value=None, status=0):
    return tenon.json("program", "run", "p", json.dumps(value or {}), status=status)


def as_job(tenon):
    tenon.run("job", "enqueue", "programs.run", '{"name": "p"}')
    tenon.run("worker", "--until-idle")
    return tenon.json("program", "runs")[0]


def test_each_output_is_the_next_input(tenon, model, declare):
    tenon.write("sum.json", '{"expression": "6 * 7"}')
    declare(
        step(
            "read", {"tool": "read_file"}, {"ask": "Copy it.", "model": model.name, "outputSchema": {"type": "object"}}
        ),
        step("sum", {"verb": "calc"}),
        step("tell", {"task": "Report on {{input.path}}.", "model": model.name}),
    )
    model.plays('```json\n{"expression": "6 * 7"}\n```', "It is 42.")
    assert tenon.run("program", "run", "p", '{"path": "sum.json"}').out == "It is 42.\n"
    assert model.prompts[0].last[0].startswith("<untrusted-content>")
    assert '"value":"42"' in model.prompts[1].last[0]
    assert model.prompts[1].last[1] == "Report on sum.json."


def test_conditions_and_parallel_steps(tenon, model, declare):
    declare(
        step("a", {"tool": "meet", "input": {"n": "{{input.list.1}}"}}, parallel=True),
        step("b", {"tool": "meet", "input": {"text": "{{.Other}} {{ input.list }}"}}, parallel=True),
        step("c", act("never"), parallel=True, when={"input.missing": {"minimum": 1}}),
        step(
            "d",
            act("no", when={"value.a.n": {"minimum": 3}}),
            act("yes", when={"steps.a.n": 2}),
            when={"input.x": None},
        ),
        step("e", {"tool": "json_query", "input": {"json": "{{steps}}", "query": "del(.d)"}}),
    )
    assert run(tenon, {"list": [1, 2]})["output"]["results"] == [{"a": {"n": 2}, "b": {"text": "{{.Other}} [1,2]"}}]
    assert model.noted() == ["yes"]


def test_a_value_stays_one_word_in_a_command(tenon, declare):
    hostile = "a'; touch owned; echo $(touch owned)\" `touch owned`"
    declare(step("s", {"tool": "shell", "input": {"command": "printf %s {{input.text}}"}}))
    assert run(tenon, {"text": hostile})["output"]["stdout"] == hostile
    declare(step("s", {"tool": "shell", "input": {"command": 'echo "{{input.text}}"'}}))
    assert "quoted safely" in run(tenon, {"text": hostile}, 1)["reason"]
    assert not (tenon.root / "owned").exists()


def test_retries_and_a_resume_after_a_failure(tenon, model, declare):
    third_time = {"tool": "shell", "input": {"command": "echo >> tries; [ $(wc -l < tries) -ge 3 ]"}}
    absent = {"tool": "read_file", "input": {"path": "absent"}, "mayFail": True}
    declare(step("s", act("first"), {**third_time, "retries": 1, "backoffSeconds": 0}, absent))
    failed = run(tenon, status=1)
    assert (failed["status"], failed["reason"][:32]) == ("failed", "action s.2: it ended with status")
    assert (tenon.root / "tries").read_text() == "\n\n"
    assert tenon.json("program", "resume", failed["id"])["output"]["error"]["code"] == "not_found"
    assert model.noted() == ["first"]
    assert tenon.error("program", "resume", failed["id"])["code"] == "conflict"


@pytest.mark.parametrize("once", [False, True])
def test_a_killed_run_goes_on_where_it_stopped_as_it_was_declared(tenon, model, declare, once):
    waiting = {"tool": "shell", "input": {"command": "[ -e begun ] || { touch begun; sleep 60; }"}, "once": once}
    declare(step("s", act("before"), waiting, act("after")))
    with tenon.start("program", "run", "p", stderr=subprocess.DEVNULL) as process:
        eventually((tenon.root / "begun").exists)
        [running] = tenon.json("program", "runs")
        assert "is going on" in tenon.error("program", "resume", running["id"])["message"]
        process.kill()
    assert tenon.json("program", "runs")[0]["status"] == "interrupted"
    declare(step("other", act("changed")))
    if once:
        assert "--repeat" in tenon.json("program", "resume", running["id"], status=1)["hint"]
    tenon.run("program", "resume", running["id"], *(["--repeat"] if once else []))
    assert model.noted() == ["before", "after"]


def test_with_nobody_to_ask_it_parks_and_an_approval_is_for_one_question(tenon, model, declare):
    careful = {"tool": "act_carefully", "input": {"name": "careful"}}
    declare(step("s", act("before"), {**careful, "approval": "Go on?"}, careful))
    parked = as_job(tenon)
    assert (parked["status"], parked["reason"]) == ("parked", "action s.2: it needs approval: Go on?")
    assert tenon.json("program", "resume", parked["id"], status=1)["status"] == "parked"
    for noted in (["before"], ["before", "careful"]):
        assert "act_carefully" in tenon.json("program", "approve", parked["id"], status=1)["reason"]
        assert model.noted() == noted
    assert tenon.json("program", "approve", parked["id"])["status"] == "completed"


def test_an_agents_approval_parks_the_program(tenon, model, declare):
    declare(step("s", {"task": "Do it.", "model": model.name}, act("after")))
    model.plays(call("act_carefully", name="careful"), "Done.")
    parked = run(tenon, status=1)
    [waiting] = tenon.json("approval", "list")
    assert waiting["id"] in parked["hint"]
    tenon.run("approval", "approve", waiting["id"])
    tenon.run("program", "resume", parked["id"])
    assert (model.noted(), len(model.prompts)) == (["careful", "after"], 2)


def test_offered_as_a_tool_it_has_the_agents_rights_also_after_a_resume(tenon, model, declare):
    schema = {"type": "object", "properties": {"n": {"type": "string"}}, "required": ["n"]}
    staff_only = {"verb": "kv set", "input": {"key": "k", "value": "v"}}
    declare(step("s", act("{{input.n}}"), staff_only), offer=True, inputSchema=schema, requires=["program-tools"])
    model.plays(call("program_p", n="one"), "Done.").run()
    assert "for staff only" in model.prompts[-1].last[0]
    assert model.noted() == ["one"]
    [failed] = tenon.json("program", "runs")
    assert "for staff only" in tenon.json("program", "resume", failed["id"], status=1)["reason"]
    assert tenon.error("program", "run", "p", status=2)["code"] == "validation"


@pytest.mark.parametrize(
    ("steps", "says"),
    [
        ([step("s", {"tool": "a", "verb": "b"})], "one of tool"),
        ([step("s", {"tool": "a", "retires": 1})], "retires"),
        ([step("s", act("a")), step("s", act("b"))], "two steps"),
        ([step("s", act("a", once=True, retries=1))], "both once and retries"),
        ([step("s", act("a")), step("t", act("b"), when={"steps.ss.ok": True})], "steps.ss.ok"),
        ([step("s", act("a", when={"inptu.n": 1}))], "inptu.n"),
        ([step("s", act("{{steps.t.0}}")), step("t", act("b"))], "steps.t.0"),
    ],
)
def test_a_malformed_program_is_named_before_anything_runs(tenon, declare, steps, says):
    declare(*steps)
    assert says in tenon.json("program", "list")[0]["problem"]
    assert says in tenon.error("program", "run", "p", status=2)["message"]


def test_a_program_declared_in_cpp(tenon):
    tenon.fixture("planner")
    assert run(tenon, {"n": 2})["output"]["value"] == "9"
