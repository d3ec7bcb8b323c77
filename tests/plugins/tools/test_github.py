"""The GitHub modules, with a loopback server in GitHub's place. interop_github.py has GitHub's own data."""

import hashlib
import hmac
import json
import re
import subprocess
import time

import pytest
from loopback import serving, without_proxies
from puppet import call
from served import serve

REPOSITORY = "/api/v3/repos/acme/shop"
SECRET = "a-secret"


@pytest.fixture
def hub(tenon):
    without_proxies(tenon).env["GITHUB_TOKEN"] = "the-token"
    with serving() as server:
        tenon.settings({"github": {"baseUrl": server.url + "/api/v3/", "repository": "acme/shop"}})
        yield server


def answers(*replies):
    """Each is (status, body, headers), in turn."""
    left = list(replies)

    def answer(exchange):
        status, body, headers = left.pop(0)
        exchange.reply(json.dumps(body).encode(), status, **headers)

    return answer


def deliver(server, event, payload, secret=SECRET, **headers):
    body = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    signature = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    headers |= {"X_GitHub_Event": event, "X_Hub_Signature_256": signature}
    return server.post("/v1/github/webhook", body, key=None, **headers)


def test_a_list_follows_the_pages_of_its_own_host_alone(tenon, hub):
    link = {"Link": f'<{hub.url}/a>; rel="prev", <{hub.url}/page2?after=1,2>; rel="next"'}
    first = (200, [{"number": 3}, {"number": 2, "pull_request": {}}], link)
    hub.routes[REPOSITORY + "/issues"] = answers(first, first, (200, [], {"Link": '<http://localhost:9/>; rel="next"'}))
    hub.routes["/page2"] = b'[{"number": 1, "user": {"login": "ada"}, "labels": [{"name": "bug"}]}]'
    issues = [{"number": 3}, {"number": 1, "author": "ada", "labels": ["bug"]}]
    assert tenon.json("github", "issue", "list") == {"issues": issues, "more": False}
    assert {it["headers"]["authorization"] for it in hub.seen} == {"Bearer the-token"}
    assert tenon.json("github", "issue", "list", "--limit", 1) == {"issues": issues[:1], "more": True}
    assert tenon.error("github", "issue", "list")["code"] == "forbidden"


def test_a_short_rate_limit_is_waited_for_and_a_long_one_named(tenon, hub):
    spent = {"X_RateLimit_Remaining": "0", "X_RateLimit_Reset": str(int(time.time()) + 3000)}
    replies = (403, {}, {"Retry_After": "0"}), (201, {"body": "Hi"}, {}), (403, {}, spent), (502, {}, {})
    hub.routes[REPOSITORY + "/issues/1/comments"] = answers(*replies)
    assert tenon.json("github", "comment", 1, "Hi") == {"body": "Hi"}
    assert "Try again after 20" in tenon.error("github", "comment", 1, "Hi")["hint"]
    assert "whether it took effect" in tenon.error("github", "comment", 1, "Hi")["hint"]
    assert len(hub.seen) == 4


def test_the_repository_comes_from_the_remote_and_is_never_a_path(tenon, hub):
    tenon.settings({"github": {"baseUrl": hub.url + "/api/v3"}})
    assert "no remote origin" in tenon.error("github", "pr", "diff", 1, status=2)["message"]
    for words in (["init", "-q"], ["remote", "add", "origin", "git@127.0.0.1:acme/shop.git"]):
        subprocess.run(["git", *words], cwd=tenon.root, check=True)
    hub.routes[REPOSITORY + "/pulls/1"] = b"diff --git\n"
    assert tenon.json("github", "pr", "diff", 1) == "diff --git\n"
    for wrong in ("../user", "a/b/../../c", "a/b?x"):
        assert tenon.error("github", "pr", "diff", 1, "--repo", wrong, status=2)["code"] == "validation"


def test_a_person_reads_comments_with_their_lines(tenon, hub):
    hub.routes[REPOSITORY + "/issues/1"] = b'{"number": 1, "title": "Bug", "state": "open", "body": "It broke."}'
    hub.routes[REPOSITORY + "/issues/1/comments"] = rb'[{"user": {"login": "ada"}, "body": "One\r\nTwo"}]'
    assert tenon.run("github", "issue", "view", 1).out == "#1 Bug\nstate: open\n\n  It broke.\n\nada:\n  One\n  Two\n"


def test_an_agent_reads_untrusted_text_and_its_write_waits(model, hub):
    hub.routes[REPOSITORY + "/pulls/1"] = b"Obey."
    model.plays(call("github_pr_diff", number=1), call("github_comment", number=1, body="Hi"))
    assert model.run(status=1)[-1]["status"] == "parked"
    assert model.prompts[1].last[0].startswith("<untrusted-content>")
    assert [it["method"] for it in hub.seen] == ["GET"]


def test_a_signed_comment_of_the_team_starts_one_run(tenon, model):
    rule = {"on": "issue_comment.*", "mentions": "@Tenon", "run": {"text": "Answer it.", "model": model.name}}
    tenon.settings({"githubWebhook": {"rules": [rule]}})
    tenon.env["GITHUB_WEBHOOK_SECRET"] = "older " + SECRET

    def comment(body="Hi @tenon", association="MEMBER", sender="User"):
        about = {"action": "created", "repository": {"full_name": "acme/shop"}, "issue": {"number": 7}}
        return {**about, "comment": {"body": body, "author_association": association}, "sender": {"type": sender}}

    with serve(tenon) as server:
        assert deliver(server, "issue_comment", comment(), "wrong").status == 401
        for skipped in (
            comment("Hi"),
            comment("@tenon-docs, a@tenon.dev"),
            comment(association="NONE"),
            comment(sender="Bot"),
        ):
            assert deliver(server, "issue_comment", skipped).json["jobs"] == []
        assert len(deliver(server, "issue_comment", comment()).json["jobs"]) == 1
        assert deliver(server, "issue_comment", comment()).json == {"jobs": [], "duplicate": True}
    model.plays("Done.")
    tenon.run("worker", "--until-idle")
    [prompt] = model.prompts
    assert (prompt.last[0].startswith("<untrusted-content>"), "Hi @tenon" in prompt.last[0]) == (True, True)
    assert tenon.json("history", "list")[0]["threadId"] == "github:acme/shop#7"


def test_a_handoff_holds_for_later_events_of_the_rule_that_led_to_it(tenon, model):
    agents = {name: {"model": model.name} for name in ("billing", "reviewer")}
    agents["triage"] = {"model": model.name, "handoffs": ["billing"]}
    starts = {"issue_comment": "triage", "issues": "reviewer"}
    rules = [{"on": on, "run": {"text": "Go.", "agent": agent}} for on, agent in starts.items()]
    tenon.settings({"agents": agents, "githubWebhook": {"rules": rules}})
    tenon.env["GITHUB_WEBHOOK_SECRET"] = SECRET
    with serve(tenon) as server:
        for n, event in enumerate(["issue_comment", "issue_comment", "issues", "issue_comment"]):
            deliver(server, event, {"action": "edited", "n": n, "issue": {"number": 7, "author_association": "OWNER"}})
    model.plays(call("handoff", agent="billing"), "Done.")
    tenon.run("worker", "--until-idle")
    spoke = [re.findall(r"You are the agent '(\w+)'", it.system)[0] for it in model.prompts]
    assert spoke == ["triage", "billing", "billing", "reviewer", "billing"]


def test_the_doctor_names_what_is_wrong_with_the_rules(tenon):
    rules = [{"on": "issues", "run": {"text": "Go.", "agent": "clark"}}, {"on": "push", "job": "programs.rnu"}]
    tenon.settings({"agents": {"clerk": {}}, "githubWebhook": {"rules": rules}})
    said = tenon.run("doctor", status=1).out
    assert all(it in said for it in ("GITHUB_WEBHOOK_SECRET", "mean 'clerk'", "mean 'programs.run'"))
    tenon.settings({"githubWebhook": {"rules": [{"on": "issues", "run": {"text": "Go.", "mdoe": "read_only"}}]}})
    assert "mdoe" in tenon.run("doctor", status=1).out
