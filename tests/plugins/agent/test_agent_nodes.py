"""Runs on two machines that share a database. Each has a home of its own, so neither sees the other's locks."""

import copy
import json
import signal
import subprocess
import threading

import pytest
from puppet import call, events_of, eventually, turn
from served import events_in, serve


@pytest.fixture
def far(tenon):
    url = tenon.url if tenon.dialect == "postgres" else f"sqlite:{tenon.top}/shared.sqlite"
    other = copy.copy(tenon)
    other.home = tenon.top / "far"
    other.env = {**tenon.env, "TENON_HOME": str(other.home)}
    # Every machine needs the same settings files.
    shared = tenon.write("../shared.json", {"database": {"url": url}, "agent": {"leaseSeconds": 2}})
    (tenon.home / "tenon.json").unlink(missing_ok=True)
    for node in (tenon, other):
        start = type(node).start.__get__(node)
        node.start = lambda *words, start=start, **options: start("--config", shared, *words, **options)
    return other


class Pause:
    """A step of the model's that waits."""

    def __init__(self, answer):
        self.answer, self.reached, self.over = answer, threading.Event(), threading.Event()

    def __call__(self, _):
        self.reached.set()
        self.over.wait(60)
        return turn(self.answer)


def latest(node):
    return node.json("history", "list")[0]


def test_a_live_owner_keeps_its_thread_past_the_lease_and_a_dead_one_loses_it(tenon, far, model):
    pause = Pause("Late.")
    model.plays(call("act", name="first"), pause, "Done.")
    with tenon.start(*model.words("--thread", "t"), stderr=subprocess.DEVNULL) as owner:
        assert pause.reached.wait(60)
        assert not pause.over.wait(2.5)
        run = latest(far)
        assert run["status"] == "running"
        for words in (("history", "resume", run["id"]), model.words("--thread", "t")):
            assert "is going on" in far.run(*words, status=1).err
        owner.kill()
    assert latest(tenon)["status"] == "interrupted"
    eventually(lambda: latest(far)["status"] == "interrupted")
    assert far.run("history", "resume", run["id"]).out == "Done.\n"
    assert model.noted() == ["first"]
    pause.over.set()


def test_an_owner_that_comes_back_writes_nothing_and_starts_no_call(tenon, far, model):
    pause, second = Pause(call("act", name="late")), Pause("Done.")
    model.plays(pause, second)
    with tenon.start(*model.words(), stderr=subprocess.PIPE) as old:
        assert pause.reached.wait(60)
        # Not within a write, whose lock would stop everyone on SQLite.
        while True:
            old.send_signal(signal.SIGSTOP)
            if far.run("kv", "set", "probe", "1", status=None).status == 0:
                break
            old.send_signal(signal.SIGCONT)
        pause.over.set()
        eventually(lambda: latest(far)["status"] == "interrupted")
        run = latest(far)["id"]
        with far.start("history", "resume", run, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as new:
            assert second.reached.wait(60)
            old.send_signal(signal.SIGCONT)
            assert b"has taken over" in old.communicate(timeout=60)[1]
            assert latest(tenon)["status"] == "running"
            second.over.set()
    assert (old.returncode, new.returncode, model.noted()) == (1, 0, [])
    types = [it["type"] for it in events_of(far.run("history", "export", run))]
    assert types == ["runStarted", "message", "runResumed", "message", "runFinished"]


def test_another_machine_streams_a_runs_events_and_decides_its_approval(tenon, far, model):
    model.plays(call("act_carefully", name="a"), "Done.")
    with serve(tenon) as here, serve(far) as there:
        accepted = here.post("/v1/runs", {"text": "Do it.", "model": model.name}).json
        with there.open("GET", accepted["events"]) as response:
            events = (it["data"] for it in events_in(response))
            parked = next(it for it in events if it["type"] == "runFinished")
            assert there.post(f"/v1/approvals/{parked['approvalId']}/approve").status == 202
            assert list(events)[-1]["status"] == "completed"
    assert model.noted() == ["a"]


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGTERM])
def test_a_worker_elsewhere_takes_over_the_run_of_a_server_that_ends(tenon, far, model, end):
    shared = tenon.top / "shared.json"
    shared.write_text(json.dumps({**json.loads(shared.read_text()), "server": {"limits": {"drainSeconds": 0.1}}}))
    pause = Pause("Late.")
    model.plays(call("act", name="first"), pause, "Done.")
    with serve(tenon) as here, serve(far) as there, far.start("worker", stderr=subprocess.DEVNULL) as worker:
        try:
            accepted = here.post("/v1/runs", {"text": "Do it.", "model": model.name}).json
            assert pause.reached.wait(60)
            with there.open("GET", accepted["events"]) as response:
                here.process.send_signal(end)
                here.process.wait(60)
                events = [it["data"] for it in events_in(response)]
        finally:
            worker.terminate()
            pause.over.set()
    assert (events[-1]["status"], events[-1]["text"], model.noted()) == ("completed", "Done.", ["first"])
    assert [it["seq"] for it in events] == list(range(1, len(events) + 1))
