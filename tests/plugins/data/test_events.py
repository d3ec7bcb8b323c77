"""Events between modules."""

import pytest
from clerk import BEGIN, COMMIT, Clerk, use


@pytest.fixture(params=["", "*"], ids=["in the host", "confined"])
def clerk(tenon, request):
    tenon.env["TENON_MODULES_WORKERS"] = request.param
    tenon.fixture("hearer")
    clerk = Clerk(tenon).install(requires=["db", "events"])
    tenon.run("db", "migrate")
    return clerk


def heard(tenon):
    return tenon.sql("SELECT * FROM hearer_heard ORDER BY who DESC")


def test_subscribers_hear_at_once_or_through_a_job_whatever_another_does(tenon, clerk):
    clerk.does(use("events.publish", name="clerk.noted", payload=1), use("events.publish", name="clerk.other"))
    assert heard(tenon) == [["prompt", "clerk.noted1"]]
    tenon.run("worker", "--until-idle")
    assert heard(tenon) == [["prompt", "clerk.noted1"], ["durable", "clerk.noted1"]]


def test_an_event_stands_or_falls_with_its_transaction(tenon, clerk):
    clerk.does(BEGIN, use("events.publish", name="clerk.noted", payload=1, transaction="open"))
    clerk.does(BEGIN, use("events.publish", name="clerk.noted", payload=2, transaction="open"), COMMIT)
    tenon.run("worker", "--until-idle")
    assert [what for _, what in heard(tenon)] == ["clerk.noted2"] * 2


def test_a_module_publishes_only_under_its_own_name(clerk):
    assert clerk.error(use("events.publish", name="billing.paid"))["code"] == "forbidden"
