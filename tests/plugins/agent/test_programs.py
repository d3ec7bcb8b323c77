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
    tenon.fixture("probe")
    actions = act("{{input.n}}"), {"tool": "read_file", "input": {"path": "later"}}, {"tool": "probe_info", "input": {}}
    declare(step("s", *actions), offer=True, inputSchema=schema, requires=["program-tools"])
    model.plays(call("program_p", n="one"), "Done.").run()
    assert model.noted() == ["one"]
    [failed] = tenon.json("program", "runs")
    tenon.write("later", "")
    assert tenon.json("program", "resume", failed["id"])["output"]["caller"]["audience"] == "agent"
    assert run(tenon, {"n": "two"})["output"]["caller"]["audience"] == "staff"
    assert tenon.error("program", "run", "p", status=2)["code"] == "validation"


def test_it_does_not_begin_what_its_caller_could_not_finish(model, declare):
    staff_only = {"verb": "kv set", "input": {"key": "k", "value": "v"}}
    declare(step("s", act("first"), staff_only), offer=True, requires=["program-tools"])
    model.plays(call("program_p"), "Done.").run()
    assert "no verb 'kv set' that this caller may use" in model.prompts[-1].last[0]
    assert model.noted() == []


def ask_user(question, **more):
    return {"tool": "ask_user", "input": {"question": question, "options": ["red", "blue"]}, **more}


def test_a_question_parks_it_until_it_is_answered(tenon, model, declare):
    declare(step("s", act("before"), ask_user("Which?", mayFail=True, once=True), act("{{value.answer}}")))
    parked = as_job(tenon)
    assert (parked["status"], "Which?" in parked["reason"]) == ("parked", True)
    assert f"program answer {parked['id']}" in parked["hint"]
    assert "program answer" in tenon.error("program", "approve", parked["id"], status=2)["hint"]
    assert tenon.json("program", "resume", parked["id"], status=1) == parked
    tenon.run("program", "answer", parked["id"], "2")
    assert model.noted() == ["before", "blue"]


def test_each_question_gets_its_own_answer_and_an_answer_approves_nothing(tenon, declare):
    declare(step("a", ask_user("Which?"), parallel=True), step("b", ask_user("Which?", approval="Ask?"), parallel=True))
    name = run(tenon, status=1)["id"]
    assert "no question" in tenon.error("program", "answer", name, "yes", "--action", "b.1", status=2)["message"]
    tenon.run("program", "approve", name, status=1)
    assert "a.1, b.1" in tenon.error("program", "answer", name, "1", status=2)["message"]
    tenon.run("program", "answer", name, "1", "--action", "b.1", status=1)
    output = tenon.json("program", "answer", name, "green")["output"]
    assert (output["a"]["answer"], output["b"]["answer"]) == ("green", "red")


def test_a_terminal_is_asked_only_what_has_no_answer_yet(tenon, model, declare, terminal):
    declare(step("s", ask_user("First?"), act("{{value.answer}}"), ask_user("Second?")))
    session = terminal("program", "answer", run(tenon, status=1)["id"], "1")
    session.expect("Second?")
    session.expect("Your answer")
    session.type("green\n")
    session.expect('"answer": "green"')
    assert model.noted() == ["red"]


def test_an_agents_question_is_named_as_one(tenon, model, declare):
    declare(step("s", {"task": "Do it.", "model": model.name}))
    model.plays(call("ask_user", question="Which?"))
    assert "approval answer" in run(tenon, status=1)["hint"]


def test_a_verb_reads_the_output_before_it(tenon, declare):
    lines = {"verb": "json query", "input": {"query": ".results[0]"}}
    total = {"verb": "json query", "input": {"query": "add", "slurp": True}, "stdin": "1 {{value.results.0}}"}
    declare(step("s", {"verb": "json query", "input": {"query": ".n"}}, lines, total))
    assert run(tenon, {"n": 2})["output"] == {"results": [3]}
    declare(step("s", {"verb": "code run", "input": {"language": "sh"}}))
    assert run(tenon, "echo hello")["output"]["stdout"] == "hello\n"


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
        ([step("s", act("a"), {"tool": "read_fiel", "when": {"input.x": 1}})], "Did you mean 'read_file'?"),
        ([step("s", act("a")), step("t", {"verb": "json qeury"})], "Did you mean 'json query'?"),
        ([step("s", act("a"), {"task": "Go.", "agent": "clark"})], "no agent 'clark'"),
        ([step("s", act("a"), {"ask": "Why?", "model": "antropic:x"})], "no provider is named 'antropic'"),
        ([step("s", act("a", agent="clerk"))], "but no task"),
    ],
)
def test_a_malformed_program_is_named_before_anything_runs(tenon, model, declare, steps, says):
    declare(*steps)
    assert says in tenon.json("program", "list")[0]["problem"]
    assert says in tenon.error("program", "run", "p", status=2)["message"]
    assert model.noted() == []


def test_the_doctor_names_each_action_at_fault(tenon, declare):
    declare(step("s", {"tool": "read_fiel"}, {"verb": "clac"}))
    [found] = [it["message"] for it in tenon.json("doctor", status=1) if it["status"] == "failed"]
    assert ("action s.1" in found, "action s.2" in found) == (True, True)


def test_a_program_declared_in_cpp(tenon):
    tenon.fixture("planner")
    assert run(tenon, {"n": 2})["output"]["value"] == "9"
