"""Which hosts fetch_url asks about, and for how long a yes holds."""

import json

import pytest
from mcp_clients import ACCEPT, over_stdio
from mcp_schema import REVISIONS
from puppet import call, events_of, turn
from stand_in_web import stand_in


@pytest.fixture
def requests(tenon):
    return stand_in(tenon)


def get(url):
    return call("fetch_url", url=f"http://{url}")


def explain(tenon, url):
    return tenon.json("policy", "explain", "--url", url)


def approve(tenon, host, status):
    (waiting,) = tenon.json("approval", "list")
    assert waiting["details"]["always"] == f"fetches from {host}"
    return events_of(tenon.run("--json", "approval", "approve", waiting["id"], status=status))[-1]


def test_a_thread_is_asked_once_for_each_host(tenon, model, requests):
    model.plays(get("one.example/a"), get("ONE.example./b"), get("sub.one.example/c"), "Done.")
    assert model.run("--thread", "first", status=1)[-1]["status"] == "parked"
    assert requests() == []
    approve(tenon, "one.example", 1)
    assert len(requests()) == 2
    approve(tenon, "sub.one.example", 0)
    model.plays(get("one.example/d"), "Done.").run("--thread", "first")
    assert requests()[-1] == "one.example/d"
    assert model.plays(get("one.example/e"), "Done.").run("--thread", "other", status=1)[-1]["status"] == "parked"
    assert explain(tenon, "http://one.example/")["decision"] == "ask"


def test_calls_side_by_side_share_one_question(tenon, model, requests, terminal):
    model.plays(turn(get("one.example/a"), get("one.example/b"), get("one.example/c")), "Done.")
    person = terminal(*model.words())
    assert "tenon web allow one.example" in person.expect("Allow it?")
    person.type("y\n")
    assert person.end() == 0
    assert len(requests()) == 3


def test_a_redirect_to_another_host_asks_before_it_is_followed(tenon, model, requests):
    model.plays(get("one.example/to?http://two.example/secret"), "Done.").run(status=1)
    approve(tenon, "one.example", 1)
    assert not any(it.startswith("two") for it in requests())
    approve(tenon, "two.example", 0)
    assert "page of two.example" in model.prompts[-1].last[0]


def test_redirects_between_hosts_come_to_an_end(tenon, requests):
    way = "http://one.example/to?http://two.example/to?" * 5
    tenon.run("fetch", way + "http://one.example/")
    assert tenon.error("fetch", way + "http://one.example/to?http://two.example/")["code"] == "conflict"


def test_yes_is_not_remembered(tenon, model, requests):
    model.plays(get("one.example/"), "Done.").run("--thread", "t", "--yes")
    assert model.plays(get("one.example/"), "Done.").run("--thread", "t", status=1)[-1]["status"] == "parked"


@pytest.mark.parametrize("revision", [REVISIONS[0], REVISIONS[-1]])
def test_an_mcp_session_is_asked_once_and_a_no_is_not_kept(tenon, requests, revision):
    answers = iter([{"action": "decline"}, ACCEPT])
    with over_stdio(tenon, revision=revision, answers={"elicitation/create": lambda _: next(answers)}) as client:
        assert client.call("fetch_url", url="http://one.example/a")["isError"]
        for path in "bc":
            assert "page of one" in client.text("fetch_url", url=f"http://one.example/{path}")
    with over_stdio(tenon, revision=revision) as client:
        error = client.call("fetch_url", url="http://one.example/d")["_meta"]["tenon/error"]
        assert "tenon web allow one.example" in error["hint"]
    assert requests() == ["one.example/b", "one.example/c"]


def test_a_typed_fetch_is_its_own_approval_and_one_in_the_shell_is_not(tenon, requests):
    assert tenon.run("fetch", "http://one.example/to?http://two.example/").out == "page of two.example\n"
    assert "needs approval" in tenon.run("sh", "-c", "tenon fetch http://one.example/x", status=1).err
    assert "one.example/x" not in requests()


def test_a_denied_host_is_refused_also_after_a_redirect(tenon, requests):
    tenon.settings({"permissions": {"network": {"allow": ["two.example"]}, "fetch": {"decision": "allow"}}})
    tenon.write(
        "tenon.json", {"permissions": {"network": {"deny": ["Two.example", "*.one.example.", "one.example:81"]}}}
    )
    for url in ("two.example./", "sub.one.example/", "one.example:81/"):
        for start in ("", "http://one.example/to?"):
            assert "network.deny" in tenon.error("--yes", "fetch", f"{start}http://{url}")["message"]
    assert all(it.startswith("one.example/to") for it in requests())


def test_a_listed_public_name_gains_no_private_address(tenon, requests):
    tenon.settings({"permissions": {"network": {"allow": ["rebound.example", "127.0.0.1:8080"]}}})
    assert "a loopback address" in tenon.error("fetch", "http://rebound.example/")["message"]
    assert [explain(tenon, f"http://127.0.0.1:{it}/")["decision"] for it in (8080, 8081)] == ["allow", "deny"]


@pytest.mark.parametrize(
    "before",
    [
        None,
        "// mine\n",
        '{"permissions": {"shell": {}}} // mine',
        '{"permissions": {"network": null}} // mine',
        '{"permissions": {"network": {"allow": [ /* mine */ ]}}}',
        '{"permissions": {"network": {"allow": [\n"b.example" // mine\n]}}}',
    ],
)
def test_web_allow_lists_a_host_in_the_users_file(tenon, before):
    if before:
        tenon.settings(before)
    for _ in range(2):
        tenon.run("web", "allow", "One.example")
    said = explain(tenon, "https://one.example/")
    assert (said["decision"], said["origin"].partition(":")[0]) == ("allow", str(tenon.home / "tenon.json"))
    text = (tenon.home / "tenon.json").read_text()
    assert (text.count("one.example"), "mine" in text) == (1, bool(before))
    tenon.run("web", "forget", "ONE.example")
    assert [it["host"] for it in tenon.json("web", "hosts")] == ["b.example"] * ("b.example" in (before or ""))
    assert ("mine" in (tenon.home / "tenon.json").read_text()) == bool(before)


@pytest.mark.parametrize("gone", "abc")
def test_web_forget_takes_out_one_host_wherever_it_stands(tenon, gone):
    tenon.settings('{"permissions": {"network": {"allow": ["a", // 1\n"b" /* 2 */, "c" // 3\n]}}}')
    tenon.run("web", "forget", gone)
    assert [it["host"] for it in tenon.json("web", "hosts")] == [it for it in "abc" if it != gone]
    assert tenon.error("web", "forget", gone)["code"] == "not_found"


def test_neither_an_agent_nor_an_untrusted_file_lists_a_host(tenon):
    assert "staff only" in tenon.run("--yes", "sh", "-c", "tenon web allow one.example", status=1).err
    tenon.write("tenon.json", {"permissions": {"network": {"allow": ["one.example"]}, "fetch": {"decision": "allow"}}})
    assert explain(tenon, "https://one.example/")["decision"] == "ask"


@pytest.mark.parametrize("entry", ["https://one.example", "one.example/a", " one.example", "bücher.example", "*"])
def test_an_entry_that_could_match_nothing_is_refused(tenon, entry):
    assert "HOST:PORT" in tenon.error("web", "allow", entry, status=2)["message"]
    tenon.write("tenon.json", json.dumps({"permissions": {"network": {"deny": [entry]}}}))
    assert "permissions.network.deny[0]" in tenon.run("module", "list", status=2).err
