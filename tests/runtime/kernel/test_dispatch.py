"""The road of a call: audience and lane, validation, guards, approval and result hooks."""

import json
import os
import pty
import subprocess

import pytest
from sanitizers import with_asan_option

AGENT = {"caller": {"audience": "agent"}}


@pytest.fixture(autouse=True)
def probe(tenon):
    return tenon.fixture("probe")


def nest(tenon, name, status=0, **more):
    result = tenon.tool("probe_nest", {"name": name, **more}, status=status)
    return result["error"] if status else result


def as_agent(tenon, *words, status=0, flags=()):
    return tenon.run(*flags, "probe", "serve", "--input", json.dumps({"words": words}), status=status)


def change_manifest(folder, **changes):
    (folder / "module.json").write_text(json.dumps({**json.loads((folder / "module.json").read_text()), **changes}))


def test_a_global_flag_may_stand_between_a_verbs_words(tenon):
    assert tenon.run("probe", "--json", "flags", "--n", 1).json == {"n": 1}
    assert tenon.run("probe", "--json", "other").json == {"first": "other"}


def test_tools_are_listed_with_their_marks(tenon):
    tools = {tool["name"]: tool for tool in tenon.json("tool", "list")}
    assert tools["probe_echo"].items() >= {"readOnly": True, "idempotent": True, "audience": "internal"}.items()
    assert (
        tools["probe_reply"].items()
        >= {"audience": "customer", "lane": "conversation", "prompt": "Reply kindly."}.items()
    )
    assert tools["probe_change"]["needsApproval"]
    assert tools["probe_typed"]["outputSchema"]["required"] == ["id"]
    assert "probe_reply" not in tenon.run("tool", "list", "--lane", "standalone").out
    assert "probe_reply" not in tenon.run("tool", "list", "--coaching").out


def test_a_verbs_audience_is_enforced_at_the_call(tenon):
    assert tenon.error("probe", "agent")["code"] == "forbidden"
    assert nest(tenon, "probe agent", kind="verb", options=AGENT) == "ran"
    assert nest(tenon, "probe staff", kind="verb", options=AGENT, status=1)["code"] == "forbidden"
    assert "probe agent" not in tenon.run("--help").out
    assert "probe staff" not in as_agent(tenon, "--help").out


@pytest.mark.parametrize(
    ("tool", "caller"),
    [
        ("probe_reply", {"lane": "standalone"}),
        ("probe_reply", {"customerFacing": False}),
        ("probe_report", {"lane": "conversation"}),
    ],
)
def test_a_tools_lane_and_audience_are_enforced_at_the_call(tenon, tool, caller):
    assert nest(tenon, tool) == "ran"
    assert nest(tenon, tool, options={"caller": caller}, status=1)["code"] == "forbidden"


@pytest.mark.parametrize(
    ("narrow", "wide"),
    [
        ({"audience": "agent"}, {"audience": "staff"}),
        ({"audience": "agent"}, {"audience": "all"}),
        ({"lane": "standalone"}, {"lane": "both"}),
        ({"customerFacing": False}, {"customerFacing": True}),
        ({}, {"assumeYes": True}),
        ({}, {"identity": "root"}),
    ],
)
def test_rights_only_narrow(tenon, narrow, wide):
    inner = {"name": "probe_info", "options": {"caller": wide}}
    assert nest(tenon, "probe_nest", input=inner, options={"caller": narrow}, status=1)["code"] == "forbidden"


def test_asserting_an_identity_takes_a_permission(tenon, probe):
    change_manifest(probe, permissions={"assertIdentity": True, "kinds": ["gadget"]})
    assert nest(tenon, "probe_info", options={"caller": {"identity": "ann"}})["caller"]["identity"] == "ann"


def test_a_nested_call_keeps_caller_context_and_deadline(tenon):
    inner = {"name": "probe_info", "options": {"context": {"b": 2}, "timeoutMs": 9_000_000}}
    info = nest(tenon, "probe_nest", input=inner, options={**AGENT, "context": {"a": 1}, "timeoutMs": 60_000})
    assert (info["caller"]["audience"], info["context"]) == ("agent", {"a": 1, "b": 2})
    assert 0 < info["remainingMs"] <= 60_000
    assert len(info["traceId"]) == 32


def test_services_are_reachable_only_along_requires(tenon, probe):
    tenon.settings({"modules": {"instances": {"second": "probe"}}})
    assert nest(tenon, "probe.echo", kind="service", input={"a": 1}) == {"a": 1}
    assert '"second" to "requires"' in nest(tenon, "second.echo", kind="service", status=1)["hint"]
    assert nest(tenon, "project.profile", kind="service", status=1)["code"] == "forbidden"
    change_manifest(probe, optional=["project"])
    assert nest(tenon, "project.profile", kind="service")["kind"] == "unknown"


def test_a_new_kind_is_for_the_module_that_consumes_it(tenon, probe):
    plain = {"kind": "gadget", "name": "plain", "colour": "red"}
    tenon.module("extra", contributions=[plain], permissions={"kinds": ["gadget"]})
    listed = nest(tenon, "host.contributions", kind="service", input={"kind": "gadget"})
    assert [(item["module"], item.get("colour")) for item in listed] == [("extra", "red"), ("probe", None)]
    assert nest(tenon, "echo", kind="gadget", input={"a": 1}) == {"a": 1}
    change_manifest(probe, consumes=[])
    assert nest(tenon, "echo", kind="gadget", status=1)["code"] == "forbidden"


def test_faults_of_input_handler_and_result_are_errors(tenon):
    assert "name: expected a string" in tenon.tool("probe_nest", {"name": 7}, status=2)["error"]["message"]
    assert "probe_echo" in tenon.tool("probe_ecoh", status=1)["error"]["hint"]
    assert "boom" in tenon.tool("probe_throw", status=1)["error"]["message"]
    assert "output schema" in tenon.tool("probe_typed", {"di": 1}, status=1)["error"]["message"]
    assert tenon.tool("probe_bytes") == "a\ufffd"


def test_a_call_ends_exactly_once(tenon):
    tenon.fixture("plain")
    assert tenon.run("--json", "tool", "call", "plain_echo", "--input", '{"a":1}').text == '{"a":1}\n'


def test_a_typed_call_is_its_own_approval_but_not_an_agents_beneath_it(tenon):
    assert tenon.json("probe", "change") == tenon.tool("probe_change") == "ran"
    assert nest(tenon, "probe_change", options=AGENT, status=1)["code"] == "approval_required"
    assert as_agent(tenon, "probe", "change", flags=["--yes"]).out == "ran\n"


@pytest.mark.parametrize(("answer", "status"), [(b"y\n", 0), (b"n\n", 1), (b"\n", 1), (b"\x04", 1)])
def test_a_person_at_the_terminal_is_asked(tenon, answer, status):
    ours, theirs = pty.openpty()
    words = json.dumps({"words": ["probe", "change"]})
    with tenon.start(
        "probe", "serve", "--input", words, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE
    ) as process:
        shown = b""
        while b"[y/N]" not in shown:
            shown += os.read(ours, 4096)
        os.write(ours, answer)
        assert process.stdout.read() == (b"" if status else b"ran\n")
    os.close(ours)
    os.close(theirs)
    assert process.returncode == status
    assert b"probe change" in shown


@pytest.mark.parametrize(
    "words",
    [
        "trust",
        "agents-md --write",
        "tool call probe_echo",
        "--yes probe change",
        "probe change --yes",
        "-C / probe flags",
        "--config x probe flags",
        "probe flags --file x",
    ],
)
def test_a_served_command_line_has_only_an_agents_rights(tenon, words):
    assert as_agent(tenon, "--json", *words.split(), status=1).json["error"]["code"] == "forbidden"


def test_a_served_command_line_reads_files_through_its_caller(tenon):
    tenon.write("in.json", {"text": "outside"})
    assert as_agent(tenon, "probe", "flags", "--input", "@in.json", "--json").json == {"text": "inside in.json"}


def test_hints_chain_in_boot_order_and_the_first_answer_wins(tenon):
    tenon.module("early", agent={"roHints": [{"path": "gen/*.h", "hint": "early"}, {"path": "*.lock", "hint": "lock"}]})
    tenon.module("zlate", agent={"roHints": [{"path": "{gen,computed}/**", "hint": "late"}]})
    wanted = {
        "gen/a.h": "early",
        "gen/a.c": "late",
        "a/b.lock": "lock",
        "computed/x": "Regenerate computed/x.",
        "computed/x.skip": "late",
        "src/a.c": None,
    }
    assert {
        path: nest(tenon, "host.roHint", kind="service", input={"path": path}).get("hint") for path in wanted
    } == wanted


class TestHooks:
    @pytest.fixture(autouse=True)
    def guard(self, tenon):
        return tenon.fixture("guard")

    def test_a_deny_holds_against_a_typed_call_and_yes(self, tenon):
        tenon.settings({"guard": {"does": "deny"}})
        error = tenon.error("--yes", "tool", "call", "probe_echo")
        assert error == {"code": "forbidden", "message": "the guard saw probe_echo", "hint": "Do less."}
        assert tenon.json("probe", "staff") == "ran"

    def test_a_guard_on_a_tool_covers_its_verb_and_its_other_names(self, tenon):
        tenon.settings({"guard": {"does": "deny"}, "modules": {"instances": {"second": "probe"}}})
        for words in ("probe change", "second change", "tool call second_change"):
            assert tenon.error(*words.split())["code"] == "forbidden"

    def test_a_guard_can_ask_or_waive_the_approval(self, tenon):
        tenon.settings({"guard": {"does": "ask"}})
        assert nest(tenon, "probe_echo", options=AGENT, status=1)["code"] == "approval_required"
        tenon.settings({"guard": {"does": "allow"}})
        assert nest(tenon, "probe_change", options=AGENT) == "ran"

    @pytest.mark.parametrize(("does", "says"), [("throw", "guard bug"), ("hang", "no answer in 1500 ms")])
    def test_a_guard_that_throws_or_hangs_refuses(self, tenon, does, says):
        tenon.settings({"guard": {"does": does}})
        assert says in tenon.error("probe", "change", env=with_asan_option("detect_leaks=0"))["message"]

    @pytest.mark.parametrize(
        "fault",
        [{"library": "libgone.so"}, {"requires": ["absent"]}, {"version": "x"}, {"permissions": {}}, {"typo": 1}],
    )
    def test_a_guard_that_cannot_boot_refuses_only_what_it_guards(self, tenon, guard, fault):
        change_manifest(guard, **fault)
        assert "the guard 'gate' of module 'guard' failed" in tenon.error("probe", "change")["message"]
        assert tenon.json("probe", "staff") == "ran"
        assert tenon.json("probe", "change", env={"TENON_MODULES_DISABLED": "guard"}) == "ran"

    @pytest.mark.parametrize("fault", ["no code", "no JSON"])
    def test_a_guard_whose_manifest_cannot_say_what_it_guards_refuses_all(self, tenon, guard, fault):
        manifest = json.loads((guard / "module.json").read_text())
        del manifest["code"]
        (guard / "module.json").write_text(json.dumps(manifest) + ("," if fault == "no JSON" else ""))
        assert "of module 'guard' failed" in tenon.error("probe", "change")["message"]
        assert tenon.json("module", "list")

    def test_a_guard_does_not_guard_its_own_calls(self, tenon):
        tenon.settings({"guard": {"does": "nest"}})
        assert tenon.tool("probe_echo", {"a": 1}) == {"a": 1}

    def test_a_result_hook_sees_errors_and_may_replace_a_result(self, tenon):
        tenon.settings({"guard": {"result": "redact"}})
        assert tenon.tool("probe_echo", {"secret": 1}) == "redacted"
        assert "ended probe_throw with internal" in tenon.run("tool", "call", "probe_throw", status=1).err

    def test_only_a_required_result_hook_withholds_the_result_when_it_fails(self, tenon):
        tenon.settings({"guard": {"result": "throw"}})
        assert tenon.tool("probe_echo", {"a": 1}) == {"a": 1}
        assert "withheld" in tenon.tool("probe_report", status=1)["error"]["message"]
