"""The limits on a module in a worker."""

import pytest
from limits import add_exceed, capped, trips  # noqa: F401


@pytest.fixture
def exceed(tenon):
    add_exceed(tenon)
    tenon.env["TENON_MODULES_WORKERS"] = "plain"
    return lambda what, count: tenon.calls("exceed", what=what, count=count)["error"]


@trips("Memory of a worker")
def test_a_worker_is_stopped_at_its_memory(tenon, limit):
    tenon.fixture("unruly")
    tenon.env["TENON_MODULES_WORKERS"] = "unruly"
    limit.refused(tenon.tries("unruly", "fail", "hoard")["error"])


@trips("Processes and threads of a worker")
def test_a_crowd_in_a_worker_is_stopped(exceed, limit):
    limit.refused(exceed("threads", limit.value))


@trips("A worker's threads in calls at once")
def test_too_many_calling_threads_stop_their_worker(tenon, exceed, limit):
    tenon.fixture("flow")
    tenon.env["TENON_MODULES_WORKERS"] += ",flow"
    tenon.stack = 512 << 10  # The host has a thread for each.
    limit.refused(exceed("calls", limit.value + 1))


@trips("One input or result of a worker")
def test_a_large_result_is_refused(exceed, limit):
    for size in limit.value + 1, 16 << 30:
        limit.refused(exceed("result", size))


@trips("One event of a worker")
def test_a_large_event_stops_its_worker(exceed, limit):
    limit.refused(exceed("event", limit.value + 1))
