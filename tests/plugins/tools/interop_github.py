"""The GitHub modules against GitHub's OpenAPI description and its example payloads."""

import json
import re
from collections import UserDict
from urllib.parse import parse_qs, quote_plus, urlsplit

import jsonschema
import pytest
from peers import Peers
from plugins.tools.test_github import SECRET, deliver, hub  # noqa: F401
from served import serve


@pytest.fixture(scope="module")
def packages():
    return Peers("github").packages / "@octokit"


class Described(UserDict):
    """As a server's routes: checks each request against the description, and answers with its example."""

    def __init__(self, description):
        super().__init__()
        self.description, self.faults = description, []

    def resolved(self, value):
        while "$ref" in value:
            _, _, kind, name = value["$ref"].split("/")
            value = self.description["components"][kind][name]
        return value

    def get(self, *_):
        return self.answer

    def answer(self, exchange):
        try:
            exchange.reply(*self.example_for(exchange))
        except (AssertionError, LookupError, ValueError, jsonschema.ValidationError) as fault:
            self.faults.append((exchange.path, fault))
            exchange.reply(status=500)

    def example_for(self, exchange):
        address = urlsplit(exchange.path.removeprefix("/api/v3/repos/acme/shop"))
        path = re.sub(r"/(issue|pull)s/\d+", r"/\1s/{\1_number}", address.path)
        operation = self.description["paths"]["/repos/{owner}/{repo}" + path][exchange.command.lower()]
        known = {it["name"]: it["schema"] for it in map(self.resolved, operation["parameters"]) if it["in"] == "query"}
        for name, [value] in parse_qs(address.query).items():
            jsonschema.validate(int(value) if known[name]["type"] == "integer" else value, known[name])
        if exchange.command == "POST":
            schema = operation["requestBody"]["content"][exchange.headers["Content-Type"]]["schema"]
            jsonschema.Draft4Validator(schema).validate(body := json.loads(exchange.body))
            assert set(body) <= set(schema["properties"])
        status = min(operation["responses"])
        examples = operation["responses"][status]["content"]["application/json"]["examples"]
        example = self.resolved(next(iter(examples.values())))["value"]
        if "$ref" in example:
            example = self.resolved(example)["value"]
        return json.dumps(example).encode(), int(status)


def test_each_request_is_described_and_each_example_is_read(tenon, hub, packages):  # noqa: F811
    hub.routes = Described(json.loads((packages / "openapi/generated/api.github.com.json").read_text()))

    def github(*words):
        result = tenon.json("github", *words, status=None)
        assert hub.routes.faults == []
        return result

    summary = {"number", "title", "state", "author", "labels", "updated", "url"}
    assert "issues" in github("issue", "list", "--state", "all", "--labels", "a b")
    issue = github("issue", "view", 1)
    assert set(issue) >= {*summary, "body", "assignees"}
    assert set(issue["comments"][0]) >= {"author", "association", "body", "created", "url"}
    assert set(github("pr", "list")["pullRequests"][0]) >= summary
    pull = github("pr", "view", 1)
    assert set(pull) >= {*summary, "body", "head", "commit", "base", "merged", "mergeable", "changedFiles"}
    assert (pull["reviews"][0]["state"], "path" in pull["reviewComments"][0]) == ("APPROVED", True)
    assert set(github("issue", "create", "Title", "--labels", "bug")) >= summary
    assert "url" in github("comment", 1, "Hi")
    assert set(github("pr", "create", "Title", "--head", "topic")) >= summary
    comments = '[{"path": "a", "line": 1, "body": "Here"}]'
    assert "state" in github("pr", "review", 1, "No", "--event", "REQUEST_CHANGES", "--comments", comments)


def test_the_bridge_takes_each_example_payload(tenon, packages):
    rule = {"on": "*", "anyone": True, "run": {"text": "Look."}}
    tenon.settings({"githubWebhook": {"rules": [rule, {**rule, "on": "issues.opened", "anyone": False}]}})
    tenon.env["GITHUB_WEBHOOK_SECRET"] = SECRET
    events = json.loads((packages / "webhooks-examples/api.github.com/index.json").read_text())
    with serve(tenon) as server:
        counts = {}
        for event in events:
            for example in event["examples"]:
                answer = deliver(server, event["name"], example).json
                assert answer["jobs"] or answer["duplicate"]
                counts.setdefault((event["name"], example.get("action")), len(answer["jobs"]))
        form = b"payload=" + quote_plus('{"zen": "a & b"}').encode()
        assert deliver(server, "ping", form, Content_Type="application/x-www-form-urlencoded").json["jobs"]
    assert len(counts) > 100
    assert [name for name, count in counts.items() if count == 2] == [("issues", "opened")]
