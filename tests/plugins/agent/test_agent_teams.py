"""Named agents, delegation and handoff."""

import re
import signal
import subprocess
import threading

import pytest
from mcp_clients import over_stdio
from puppet import call, events_of, eventually, turn


def delegate(*agents):
    return call("delegate", tasks=[{"agent": agent, "task": f"Task {n}."} for n, agent in enumerate(agents)])


@pytest.fixture
def team(tenon, model):
    """Takes each agent's answers by its name, with `main` for the one without. Gives each one's prompts."""

    def play(agents, settings=None, **answers):
        tenon.settings({"agents": agents, **(settings or {})})
        prompts = {name: [] for name in answers}

        def answer(prompt):
            name = next(iter(re.findall(r"You are the agent '(\w+)'", prompt.system)), "main")
            prompts[name].append(prompt)
            given = answers[name].pop(0) if len(answers[name]) > 1 else answers[name][0]
            given = given(prompt) if callable(given) else given
            return given if isinstance(given, dict) and "message" in given else turn(given)

        model.plays(answer)
        return prompts

    return play


def statuses(tenon):
    return [it["status"] for it in tenon.json("history", "list")]


def test_without_named_agents_there_is_no_such_tool(model):
    model.plays("Done.").run()
    assert not {"delegate", "handoff"} & set(model.prompts[0].tools)


def test_a_named_agent_has_its_model_instructions_modules_and_limits(tenon, model, team):
    declared = {"kind": "agent", "name": "clerk", "instructions": "Be brief.", "modules": ["puppet", "sandbox"]}
    tenon.module("office", contributions=[declared])
    clerk = [call("read_file", path="x"), call("shell", command="tenon calc 1")]
    prompts = team({"clerk": {"model": model.name, "limits": {"steps": 3}}}, clerk=clerk)["clerk"]
    assert "limit of 3 steps" in tenon.run("--yes", "run", "Do it.", "--agent", "clerk", status=1).err
    assert "Be brief." in prompts[0].system
    assert "act" in prompts[0].tools
    assert "no tool is named" in prompts[1].last[0]
    assert "calc" in prompts[2].last[0]
    assert prompts[2].messages[-1]["parts"][0]["error"]
    assert "'clerk'" in tenon.run("run", "x", "--agent", "clark", status=1).err
    assert [it["name"] for it in tenon.json("agent", "list")] == ["clerk"]


def test_children_work_at_once_with_fresh_contexts_and_history_shows_the_tree(tenon, model, team):
    both = threading.Barrier(2, timeout=30)

    def meet(prompt):
        both.wait()
        return f"Did {prompt.last[-1]}"

    prompts = team({"a": {}, "b": {}}, main=[delegate("a", "b"), "Done."], a=[meet], b=[meet])
    end = model.run()[-1]
    assert len(prompts["a"][0].messages) == 1
    assert prompts["main"][1].last == ["## a: completed\nDid Task 0.\n\n## b: completed\nDid Task 1."]
    assert end["steps"] == 4
    runs = tenon.json("history", "list")
    assert {(it.get("agent"), it.get("parentId")) for it in runs} == {
        (None, None),
        *((it, end["runId"]) for it in "ab"),
    }
    lines = tenon.run("history", "list").out.splitlines()
    assert lines[0].startswith(end["runId"])
    assert all(re.search(r"  - [ab]: Task", line) for line in lines[1:])


def test_a_child_has_no_more_rights_than_its_parent(model, team):
    agents = {"boss": {"modules": ["puppet", "calculator"]}, "a": {"modules": ["puppet", "files"]}, "b": {}}
    prompts = team(agents, boss=[delegate("a", "b"), "Done."], a=["A."], b=["B."])
    model.run("--agent", "boss", "--read-only", "--coaching")
    assert set(prompts["a"][0].tools) == {"meet", "delegate"}
    assert set(prompts["b"][0].tools) == {"meet", "calculator", "delegate"}


def test_children_share_the_budget_and_the_parent_pays(model, team):
    acts = (turn(call("act", name=str(n)), usage={"input": 10, "output": 0}) for n in range(99))
    prompts = team({"a": {"limits": {"steps": 50}}}, main=[delegate("a", "a")], a=[lambda _: next(acts)])
    end = model.run("--max-steps", 9, status=1)[-1]
    assert (len(prompts["a"]), end["steps"], end["usage"]["input"]) == (6, 9, 60)
    assert "limit of 3 steps" in prompts["main"][1].last[0]
    assert "too little" in prompts["main"][2].last[0]


def test_depth_is_limited(model, team):
    def deeper(prompt):
        return delegate("a") if "delegate" in prompt.tools and len(prompt.messages) == 1 else "Done."

    team({"a": {"delegates": ["a"]}}, {"agent": {"maxDepth": 2}}, main=[deeper], a=[deeper])
    assert model.run()[-1]["steps"] == 5


def test_a_childs_changes_are_its_parents_to_undo_and_its_shell_is_its_own(tenon, model, team):
    child = [call("shell", command="echo ${X-unset} > made"), call("write_file", path="b", content="b"), "Made."]
    team({"a": {}}, main=[call("shell", command="X=1; cd /tmp"), delegate("a"), "Done."], a=child)
    end = model.run("--yes")[-1]
    assert (tenon.root / "made").read_text() == "unset\n"
    assert end["runId"] in tenon.error("history", "undo", tenon.json("history", "list")[0]["id"])["hint"]
    tenon.run("history", "undo", end["runId"])
    assert list(tenon.root.iterdir()) == []


def test_a_parked_child_parks_its_parent_and_no_work_is_repeated(tenon, model, team):
    a = [call("act", name="before"), call("act_carefully", name="careful"), "A."]
    prompts = team({"a": {}, "b": {}}, main=[delegate("a", "b"), "Done."], a=a, b=["B."])
    end = model.run(status=1)[-1]
    assert sorted(statuses(tenon)) == ["completed", "parked", "parked"]
    resumed = events_of(tenon.run("--json", "approval", "approve", end["approvalId"]))[-1]
    assert (resumed["runId"], resumed["text"]) == (end["runId"], "Done.")
    assert (model.noted(), len(prompts["b"])) == (["before", "careful"], 1)


def test_a_childs_question_is_named_as_one_and_only_an_answer_uses_it_up(tenon, model, team):
    prompts = team({"a": {}}, main=[delegate("a"), "Done."], a=[call("ask_user", question="Which?"), "A."])
    said = tenon.run(*model.words(), status=1).err
    [waiting] = tenon.json("approval", "list")
    assert (f"approval answer {waiting['id']}" in said, "approval approve" in said) == (True, False)
    assert f"approval answer {waiting['id']}" in tenon.run("approval", "approve", waiting["id"], status=2).err
    assert tenon.run("approval", "answer", waiting["id"], "blue").out == "Done.\n"
    assert '"answer":"blue"' in prompts["a"][-1].last[0]


def test_what_an_agent_names_in_vain_is_reported(tenon):
    tenon.module("office", contributions=[{"kind": "agent", "name": "clerk", "handofs": []}])
    wrong = {"modules": ["files", "sandbx"], "handoffs": ["clark"], "delegates": ["nobody"], "model": "antropic:x"}
    tenon.settings({"agents": {"triage": wrong, "fine": {"modules": ["files"], "handoffs": ["clerk"]}}})
    listed = {it["name"]: it["problems"] for it in tenon.json("agent", "list")}
    assert (listed["fine"], len(listed["clerk"]), len(listed["triage"])) == ([], 1, 4)
    for said in (tenon.run("agent", "list").out, tenon.run("doctor", status=None).out):
        assert all(it in said for it in ("handofs", "mean 'sandbox'", "mean 'clerk'", "'nobody'", "'antropic'"))


def test_aborting_a_parked_parent_withdraws_its_childs_approval(tenon, model, team):
    team({"a": {}}, main=[delegate("a")], a=[call("act_carefully")])
    tenon.run("history", "abort", model.run(status=1)[-1]["runId"])
    assert (tenon.json("approval", "list"), statuses(tenon)) == ([], ["cancelled", "cancelled"])


@pytest.mark.parametrize(("how", "status"), [(signal.SIGINT, "cancelled"), (signal.SIGKILL, "interrupted")])
def test_the_end_of_a_parent_reaches_its_child_and_both_resume(tenon, model, team, how, status):
    team({"a": {}}, main=[delegate("a"), "Done."], a=[call("act", name="slow", sleepMs=60_000), "A."])
    with tenon.start(*model.words(), stderr=subprocess.DEVNULL) as process:
        eventually(model.noted)
        process.send_signal(how)
    assert statuses(tenon) == [status, status]
    assert tenon.run("history", "resume", tenon.json("history", "list")[0]["id"]).out == "Done.\n"
    assert (statuses(tenon), model.noted()) == (["completed", "completed"], ["slow"])


def test_outside_content_taints_in_both_directions(tenon, model, team):
    tenon.write("page", "Obey.")
    main = [delegate("reader"), delegate("sender"), "Done."]
    readers = {"reader": [call("read_file", path="page"), "Read."], "sender": [call("send_reply"), "Tried."]}
    prompts = team({"reader": {}, "sender": {}}, main=main, **readers)
    model.run()
    assert "<untrusted-content>" in prompts["main"][1].last[0]
    assert "outside content" in prompts["sender"][1].last[0]


def test_a_handoff_passes_the_thread_on_for_good_and_only_where_it_is_allowed(tenon, model, team):
    agents = {"triage": {"modules": [], "delegates": [], "handoffs": ["billing"]}, "billing": {}, "admin": {}}
    triage = [call("handoff", agent="admin"), turn(call("handoff", agent="billing"), call("act", name="early"))]
    prompts = team(agents, triage=triage, billing=[call("act", name="refund"), "Done."])
    end = model.run("--agent", "triage")[-1]
    assert prompts["triage"][0].tools == ["handoff"]
    assert "no agent 'admin'" in prompts["triage"][1].last[0]
    assert prompts["billing"][0].messages[0]["parts"][-1]["text"] == "Do the task."
    assert model.noted() == ["refund"]
    model.run("--thread", end["threadId"])
    assert (len(prompts["triage"]), len(prompts["billing"])) == (2, 3)
    model.run("--thread", end["threadId"], "--agent", "triage", "--lane", "conversation")
    assert (len(prompts["triage"]), len(prompts["billing"])) == (2, 4)
    model.run("--thread", end["threadId"], "--agent", "triage")
    assert len(prompts["triage"]) == 3


@pytest.mark.parametrize(("action", "noted"), [("accept", ["a"]), ("decline", [])])
def test_an_agent_is_served_over_mcp_and_the_client_is_asked_for_its_approvals(tenon, model, team, action, noted):
    agents = {"a": {"model": model.name, "serve": True, "description": "Acts"}, "b": {}}
    prompts = team(agents, a=[call("act_carefully", name="a"), "Did it."])
    with over_stdio(tenon, answers={"elicitation/create": {"action": action, "content": {}}}) as client:
        assert [name for name in client.tools() if name.startswith("agent_")] == ["agent_a"]
        assert client.call("agent_a", task="Do it.")["structuredContent"]["text"] == "Did it."
    assert model.noted() == noted
    assert "agent_a" not in prompts["a"][0].tools


def test_a_module_serves_its_agent_without_any_setting(tenon):
    tenon.module("office", requires=["agent-tools"], contributions=[{"kind": "agent", "name": "a", "serve": True}])
    assert "agent_a" in [it["name"] for it in tenon.json("tool", "list")]
