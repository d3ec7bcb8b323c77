"""An error's `detail`: who fills it, and that it reaches the caller by every door."""

import json

import pytest
from conftest import Tenon
from loopback import without_proxies
from sandbox_driver import sh
from served import serve


def at(field):
    return {"reason": "invalid_value", "field": field}


@pytest.fixture(params=[({"name": "Ada", "times": 9}, "/times"), ({"name": "me"}, "/name")], ids=["schema", "handler"])
def wrong(request, tenon):
    """An input that `doors greet` refuses, and the detail of that refusal."""
    tenon.fixture("doors")
    return request.param[0], at(request.param[1])


def greet(given):
    return ["doors", "greet", "--input", json.dumps(given)]


@pytest.mark.parametrize("env", [{}, {"TENON_MODULES_WORKERS": "doors"}], ids=["host", "worker"])
def test_it_is_in_the_json_of_a_command(tenon, wrong, env):
    given, detail = wrong
    assert tenon.error(*greet(given), status=2, env=env)["detail"] == detail


def test_it_reaches_a_command_in_the_sandbox(tenon, wrong):
    given, detail = wrong
    tenon.fixture("sandbox_driver")
    done = sh(tenon, "tenon --json doors greet --input - || true", stdin=json.dumps(given))
    assert json.loads(done.out)["error"]["detail"] == detail


def test_it_reaches_the_clients_of_a_server(tenon, wrong, tmp_path_factory):
    given, detail = wrong
    laptop = without_proxies(Tenon(tmp_path_factory.mktemp("laptop").resolve()))
    with serve(tenon) as server:
        assert server.post("/v1/verbs/doors/greet", given).error["detail"] == detail
        laptop.env.update(TENON_REMOTE=server.url, TENON_API_KEY=server.key)
        assert laptop.error(*greet(given), status=2)["detail"] == detail
        described = server.get("/openapi.json").json["components"]["responses"]["Error"]["content"]
    error = described["application/json"]["schema"]["properties"]["error"]
    assert error["properties"]["detail"]["properties"].keys() == {*detail, "otherFields"}


@pytest.mark.parametrize(
    ("tool", "given", "field"),
    [
        ("datetime", {"zone": "Mars/Olympus"}, "/zone"),
        ("datetime", {"toZone": "Mars/Olympus"}, "/toZone"),
        ("datetime", {"time": "2030-02-30"}, "/time"),
        ("datetime", {"until": "soon"}, "/until"),
        ("datetime", {"add": "a while"}, "/add"),
        ("grep", {"pattern": "("}, "/pattern"),
    ],
)
def test_a_tool_names_the_field_that_it_refuses(tenon, tool, given, field):
    assert tenon.tool(tool, given, status=2)["error"]["detail"] == at(field)


@pytest.mark.parametrize(
    ("words", "field"),
    [
        (["61 * * * *"], "/cron"),
        (["@daily", "--time-zone", "Mars/Olympus"], "/timeZone"),
        (["@daily", "--after", "soon"], "/after"),
    ],
)
def test_a_schedule_names_the_field_that_it_refuses(tenon, words, field):
    assert tenon.error("schedule", "preview", *words, status=2)["detail"] == at(field)
