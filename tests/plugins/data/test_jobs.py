"""The jobs module's contract, and `tenon worker`. It runs on each kind of database."""

import json
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from clerk import BEGIN, COMMIT, NOTES, Clerk, sql, tried, use
from conftest import only_postgres, only_sqlite
from puppet import call, eventually, failure, turn
from served import serve

LOG = "CREATE TABLE log (place BIGINT, text TEXT)"
QUICK = {"leaseSeconds": 0.6, "pollSeconds": 0.05}


def log(text, **more):
    return sql(("INSERT INTO log SELECT count(*), $1 FROM log", text), locks=["log"], **more)


def effect(text):
    return log(text, transaction="job")


def order(*steps, name="clerk.transacted", later=None, **options):
    """A job that takes `steps`, and `later` in their place after its first attempt."""
    return use(
        "jobs.enqueue", name=name, payload={"steps": steps, **({} if later is None else {"later": later})}, **options
    )


def plain(*steps, **options):
    return order(*steps, name="clerk.plain", **options)


class Queue(Clerk):
    def add(self, *orders):
        ids = [it["id"] for it in self.does(*orders)]
        return ids if len(ids) > 1 else ids[0]

    def work(self, *more, **options):
        """Until nothing is due. Gives the events."""
        outcome = self.tenon.run("--json", "worker", "--until-idle", *more, **options)
        return [json.loads(line) for line in outcome.out.splitlines()]

    @contextmanager
    def worker(self, *more):
        with self.tenon.start("--json", "worker", *more, stdout=subprocess.PIPE) as process:
            try:
                assert json.loads(process.stdout.readline())["type"] == "working"
                yield process
            finally:
                process.kill()

    def show(self, job):
        return self.tenon.json("job", "show", job)

    def becomes(self, job, state):
        return eventually(lambda: (shown := self.show(job))["state"] == state and shown)

    def logged(self):
        return [row[0] for row in self.rows("SELECT text FROM log ORDER BY place")]


@pytest.fixture
def queue(tenon):
    tenon.settings({"jobs": QUICK})
    return Queue(tenon).install(LOG, requires=["db", "jobs"])


class TestEnqueueing:
    def test_a_job_exists_only_if_its_transaction_commits(self, tenon, queue):
        queue.does(BEGIN, order(effect("dropped"), transaction="open"))
        job = queue.does(BEGIN, order(effect("'kept\0"), {"nanoid": 3}, transaction="open"), COMMIT)[1]["id"]
        assert [(it["id"], it["state"]) for it in tenon.json("job", "list")] == [(job, "waiting")]
        queue.work()
        shown = queue.show(job)
        assert (queue.logged(), shown["state"], shown["attempts"], len(shown["result"][1])) == (
            ["'kept\0"],
            "done",
            1,
            3,
        )

    def test_higher_priorities_go_first_and_equal_ones_in_order(self, queue):
        queue.add(*[order(effect(f"{it}{n}"), priority=it) for n in range(3) for it in (0, 5, -1)])
        queue.work("--concurrency", "1")
        assert queue.logged() == [f"{it}{n}" for it in (5, 0, -1) for n in range(3)]

    def test_a_delayed_job_waits_for_its_time(self, queue):
        late, soon = queue.add(order(effect("late"), delaySeconds=3600), order(effect("soon"), delaySeconds=0.2))
        with queue.worker():
            queue.becomes(soon, "done")
        assert (queue.show(late)["state"], queue.logged()) == ("waiting", ["soon"])

    def test_a_singleton_key_admits_one_job_until_that_ends(self, queue):
        with ThreadPoolExecutor(6) as pool:
            added = list(pool.map(lambda _: queue.does(order(effect("x"), singleton="k'"))[0], range(6)))
        assert len({it["id"] for it in added}) == 1 and sum(it["created"] for it in added) == 1
        assert queue.does(plain(singleton="k'"))[0]["created"]
        queue.work()
        assert queue.logged() == ["x"] and queue.does(order(singleton="k'"))[0]["created"]

    def test_jobs_with_a_serial_key_take_turns_also_over_a_retry(self, queue):
        steps = [plain(log(f"{n}<"), log(f"{n}>"), serial="s", priority=n) for n in range(1, 6)]
        *_, last = queue.add(plain({"fail": "unavailable"}, later=[log("0")], serial="s"), *steps)
        with queue.worker(), queue.worker():
            queue.becomes(last, "done")
        assert queue.logged() == ["0", *(f"{n}{end}" for n in range(1, 6) for end in "<>")]

    def test_a_list_shows_no_error_of_a_job_that_succeeded_later(self, tenon, queue):
        job = queue.add(plain({"fail": "unavailable"}, later=[]))
        with queue.worker():
            assert queue.becomes(job, "done")["attempts"] == 2
        assert [it.get("error") for it in tenon.json("job", "list") if it["id"] == job] == [None]

    def test_a_large_payload_arrives_whole(self, queue):
        queue.add(order(effect("é" * 500_000)))
        queue.work()
        assert queue.logged() == ["é" * 500_000]

    def test_what_is_wrong_is_refused_at_once(self, tenon, queue):
        assert "clerk.plain" in tenon.error("job", "enqueue", "clerk.plan")["hint"]
        misfit = tenon.error("job", "enqueue", "clerk.plain", '{"steps": 1}', status=2)
        assert ("payload" in misfit["message"], misfit["detail"]["field"]) == (True, "/payload/steps")
        assert "payload" in tenon.error("job", "enqueue", "clerk.plain", "{", status=2)["message"]
        assert queue.error(order(serial="k" * 1025))["code"] == "validation"
        assert tenon.error("worker", "--only", "nothing")["code"] == "not_found"
        assert tenon.json("job", "list") == []

    def test_a_job_has_no_more_rights_than_whoever_enqueued_it(self, queue):
        narrowed = {"audience": "agent", "lane": "conversation", "customerFacing": False}
        job = queue.add({**order({"info": True}), "options": {"caller": narrowed}})
        queue.work()
        assert queue.show(job)["result"] == [{**narrowed, "transport": "job", "assumeYes": False}]

    def test_a_confined_module_has_its_own_jobs_and_no_others(self, tenon, queue):
        other = tenon.json("job", "enqueue", "agent-jobs.run", '{"text": "x"}', "--delay-seconds", "999")["id"]
        queue.confine()
        queue.add(order(effect("confined")), order(effect("lost"), {"fail": "validation"}))
        queue.work()
        assert queue.logged() == ["confined"]
        theirs = {"name": "agent-jobs.run", "payload": {"text": "x"}}
        assert queue.error(use("jobs.enqueue", **theirs))["code"] == "forbidden"
        assert queue.error(use("jobs.schedule", **theirs, key="k", cron="@daily"))["code"] == "forbidden"
        assert queue.error(use("jobs.schedule", **theirs, key="k"))["code"] == "forbidden"
        assert queue.error(use("jobs.cancel", id=other))["code"] == "not_found"


class TestFailures:
    def test_a_failed_attempt_is_rolled_back_and_tried_again_with_its_checkpoint(self, queue):
        saved = use("jobs.checkpoint", id="id", lease="lease", progress={"page": 2})
        job = queue.add(order(saved, effect("first"), {"fail": "unavailable"}, later=[effect("second")]))
        with queue.worker():
            shown = queue.becomes(job, "done")
        assert (queue.logged(), shown["attempts"], shown["progress"]) == (["second"], 2, {"page": 2})
        assert queue.error(use("jobs.checkpoint", id=job, lease="old", progress=1))["code"] == "conflict"

    def test_the_back_off_doubles_up_to_an_hour(self, tenon, queue):
        queue.add(order({"fail": "internal"}, name="clerk.patient"))
        for full in (1000, 2000, 3600):
            [[before]] = queue.rows("SELECT tenon_now()")
            queue.work()
            [[due, after]] = queue.rows("SELECT due, tenon_now() FROM jobs_queue")
            assert before + full * 500 <= due <= after + full * 1000
            tenon.sql("UPDATE jobs_queue SET due = 0")

    def test_a_dead_letter_stays_until_it_is_retried_or_discarded(self, tenon, queue):
        tenon.settings({"jobs": {**QUICK, "keepDays": 0}})
        spent = queue.add(order({"fail": "unavailable"}, maxAttempts=2))
        wrong = queue.add(order(sql("SELECT * FROM later")))
        done = queue.add(order())
        with queue.worker():
            assert queue.becomes(spent, "dead")["attempts"] == 2
            assert "later" in queue.becomes(wrong, "dead")["error"] and queue.show(wrong)["attempts"] == 1
            eventually(lambda: "error" in tenon.json("job", "show", done, status=None))
        assert [it["id"] for it in tenon.json("job", "list", "--state", "dead")] == [wrong, spent]
        assert [it["dead"] for it in tenon.json("job", "stats") if it["name"] == "clerk.transacted"] == [2]

        tenon.settings({"jobs": QUICK})
        queue.rows("CREATE TABLE later (a TEXT)")
        assert tenon.json("job", "retry", wrong) == {"jobs": 1}
        queue.work()
        assert queue.show(wrong)["state"] == "done" and tenon.error("job", "retry", wrong)["code"] == "conflict"
        assert tenon.json("job", "discard", "--name", "clerk.transacted") == {"jobs": 1}
        assert tenon.error("job", "show", spent)["code"] == "not_found"

    def test_one_that_needs_an_approval_is_a_dead_letter(self, queue, model):
        job = queue.add(plain({**use("act_carefully", name="x"), "kind": "tool"}))
        queue.work()
        assert queue.becomes(job, "dead")["error"].startswith("approval_required") and model.noted() == []

    def test_an_attempt_has_a_time_limit(self, queue):
        job = queue.add(order({"await": "never"}, name="clerk.patient", maxAttempts=1))
        assert queue.work()[-1]["type"] == "jobDead" and queue.show(job)["error"].startswith("timeout")

    def test_a_job_that_kills_its_worker_ends_dead_and_takes_no_other_along(self, tenon, queue):
        quick = [order(effect("x"), maxAttempts=2) for _ in range(20)]
        poison = queue.add(*quick, order({"kill": True}, maxAttempts=2), *quick)[20]
        for _ in range(3):
            queue.work("--concurrency", "1", status=-signal.SIGKILL)
            tenon.sql("UPDATE jobs_queue SET lease_until = 0")
        queue.work()
        assert "worker was lost" in queue.becomes(poison, "dead")["error"] and len(queue.logged()) == 40


class TestWorkers:
    def test_a_notice_wakes_an_idle_worker(self, tenon, queue):
        tenon.settings({"jobs": {"pollSeconds": 3600}})
        with queue.worker():
            for _ in range(3):
                queue.becomes(queue.add(order()), "done")

    def test_heartbeats_keep_a_long_job_from_others(self, queue):
        job = queue.add(plain({"mark": "started"}, {"await": "go"}))
        with queue.worker(), queue.worker():
            queue.reached("started")
            # It comes due after the first lease would have run out three times.
            queue.becomes(queue.add(order(delaySeconds=2)), "done")
            queue.release("go")
            assert queue.becomes(job, "done")["attempts"] == 1

    def test_a_killed_workers_job_goes_to_another_with_one_effect(self, queue):
        job = queue.add(order(effect("first"), {"mark": "started"}, {"await": "never"}, later=[effect("second")]))
        with queue.worker():
            queue.reached("started")
        with queue.worker():
            queue.becomes(job, "done")
        assert queue.logged() == ["second"]

    def test_a_worker_that_lost_its_lease_cannot_commit(self, tenon, queue):
        tenon.settings({"jobs": {**QUICK, "leaseSeconds": 3600}})
        job = queue.add(order({"mark": "started"}, {"await": "go"}, effect("late"), later=[effect("second")]))
        with queue.worker() as first:
            queue.reached("started")
            tenon.sql("UPDATE jobs_queue SET lease_until = 0")
            queue.work()
            queue.release("go")
            assert "lease" in json.loads(first.stdout.readline())["error"]["message"]
        assert (queue.logged(), queue.show(job)["state"]) == (["second"], "done")

    def test_cancelling_reaches_a_job_that_waits_or_runs(self, tenon, queue):
        tenon.settings({"jobs": {"leaseSeconds": 3600}})
        running, waiting = queue.add(
            order({"mark": "started"}, {"await": "never"}), order(effect("x"), delaySeconds=999)
        )
        with queue.worker() as worker:
            queue.reached("started")
            for job in (running, waiting):
                tenon.run("job", "cancel", job)
            assert json.loads(worker.stdout.readline())["error"]["code"] == "cancelled"
        assert [it["state"] for it in tenon.json("job", "list")] == ["cancelled"] * 2
        assert tenon.error("job", "cancel", running)["code"] == "conflict"

    def test_a_stop_lets_running_jobs_end_and_hands_back_those_that_do_not(self, tenon, queue):
        tenon.settings({"jobs": {"drainSeconds": 2}})
        ending = queue.add(order({"mark": "a"}, {"await": "go"}, effect("ended")))
        endless = queue.add(plain({"mark": "b"}, {"await": "never"}, later=[], maxAttempts=1))
        with queue.worker() as worker:
            queue.reached("a")
            queue.reached("b")
            worker.terminate()
            queue.release("go")
            assert worker.wait(30) == 0
        assert [queue.show(it)["state"] for it in (ending, endless)] == ["done", "waiting"]
        queue.work()
        assert queue.show(endless)["state"] == "done"

    def test_jobs_that_were_claimed_ahead_do_not_wait_behind_a_slow_one(self, queue):
        quick = [plain() for _ in range(20)]
        *_, last = queue.add(*quick, plain({"mark": "started"}, {"await": "never"}), *quick)
        with queue.worker("--concurrency", "1"):
            queue.reached("started")
            with queue.worker():
                assert queue.becomes(last, "done")["attempts"] == 1

    def test_three_share_the_queue_and_run_each_job_once(self, tenon, queue):
        tenon.settings({})
        tenon.fixture("tally")
        tenon.run("tally", "fill", "tally.write", 300)
        tenon.run("tally", "fill", "tally.empty", 1500)
        untouched = queue.add(order())
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda _: queue.work("--only", "tally.write", "--only", "tally.empty"), range(3)))
        assert queue.rows("SELECT count(*), count(DISTINCT number) FROM tally_marks") == [[300, 300]]
        assert queue.rows("SELECT count(*) FROM jobs_queue WHERE state = 'done' AND attempts = 1") == [[1800]]
        assert queue.show(untouched)["state"] == "waiting"

    def test_a_module_with_tables_routes_and_jobs_runs_on_several_servers_and_workers(self, tenon, queue):
        tenon.settings({})
        tenon.fixture("tally")
        with serve(tenon) as one, serve(tenon, key=one.key) as two, queue.worker(), queue.worker():
            with ThreadPoolExecutor(8) as pool:
                answers = list(pool.map(lambda n: (one, two)[n % 2].post(f"/marks/{n}").json, range(100)))
            eventually(lambda: len(tenon.json("job", "list", "--state", "done", "--limit", "999")) == 100)
        assert queue.rows("SELECT number FROM tally_marks ORDER BY 1") == [[n] for n in range(100)]
        [[caller]] = queue.rows(("SELECT caller FROM jobs_queue WHERE id = $1", answers[0]["id"]))
        assert tenon.json("auth", "key", "list")[0]["id"] in caller

    @only_postgres
    def test_one_that_is_cut_off_stops_its_jobs_and_goes_on_later(self, queue, postgres):
        job = queue.add(order(effect("first"), {"mark": "started"}, {"await": "never"}, later=[effect("second")]))
        with queue.worker() as worker:
            queue.reached("started")
            postgres.stop()
            try:
                assert "jobFailed" in (json.loads(line)["type"] for line in worker.stdout)
            finally:
                postgres.start()
            queue.becomes(job, "done")
        assert queue.logged() == ["second"]


class TestSchedules:
    def test_a_declared_one_fires_once_however_many_times_and_workers(self, tenon, queue):
        queue.work()
        [listed] = tenon.json("schedule", "list")
        assert (listed["name"], listed["next"][4:]) == ("clerk.yearly", "-12-31T23:00:00Z")
        tenon.sql("UPDATE jobs_schedules SET due = 0")
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(lambda _: queue.work(), range(3)))
        assert [(it["name"], it["state"]) for it in tenon.json("job", "list")] == [("clerk.yearly", "done")]
        assert tenon.json("schedule", "list") == [listed]

    def test_one_can_be_set_and_removed_while_workers_run(self, tenon, queue):
        with queue.worker():
            tenon.run("schedule", "set", "clerk.transacted", "* * * * * *", json.dumps({"steps": [effect("tick")]}))
            eventually(lambda: len(queue.logged()) >= 2)
            tenon.run("schedule", "remove", "clerk.transacted")
        assert [it["name"] for it in tenon.json("schedule", "list")] == ["clerk.yearly"]
        assert tenon.error("schedule", "remove", "clerk.transacted")["code"] == "not_found"
        assert queue.does(tried(use("jobs.schedule", name="clerk.plain", key="k", cron="x")))[0]["error"]


@only_sqlite
class TestCron:
    @pytest.mark.parametrize(
        ("cron", "zone", "after", "times"),
        [
            ("*/20 9-17/4 * * *", "UTC", "2030-01-01T09:20", ["01-01T09:40", "01-01T13:00"]),
            ("30 9 * * MON-fri", "Asia/Kolkata", "2030-01-04T04:00", ["01-07T04:00", "01-08T04:00"]),
            ("0 0 13 * 5", "UTC", "2030-01-10T00:00", ["01-11T00:00", "01-13T00:00", "01-18T00:00"]),
            ("0 0 */2 * sat-sun", "UTC", "2030-01-01T00:00", ["01-05T00:00", "01-13T00:00"]),
            ("0 0 31 * *", "UTC", "2030-01-31T00:00", ["03-31T00:00", "05-31T00:00"]),
            ("0 0 29 feb *", "UTC", "2032-01-01T00:00", ["02-29T00:00"]),
            ("@weekly", "UTC", "2030-01-01T00:00", ["01-06T00:00"]),
            # On 31 March Berlin's clocks skip from 2 to 3, and on 27 October they go from 3 back to 2.
            ("30 2 * * *", "Europe/Berlin", "2030-03-30T00:00", ["03-30T01:30", "03-31T01:00", "04-01T00:30"]),
            ("30 2 * * *", "Europe/Berlin", "2030-10-27T00:00", ["10-27T00:30", "10-28T01:30"]),
            ("30 2 * * *", "Europe/Berlin", "2030-10-27T01:10", ["10-28T01:30"]),
            ("30 * * * *", "Europe/Berlin", "2030-10-27T00:00", ["10-27T00:30", "10-27T01:30", "10-27T02:30"]),
            ("30 * * * *", "Europe/Berlin", "2030-03-31T00:00", ["03-31T00:30", "03-31T01:30"]),
            ("0 12 1 jan,jul *", "America/New_York", "2090-01-01T00:00", ["01-01T17:00", "07-01T16:00"]),
        ],
    )
    def test_it_keeps_to_the_zones_clocks(self, tenon, cron, zone, after, times):
        words = ["--time-zone", zone, "--after", f"{after}:00Z", "--count", len(times)]
        assert tenon.json("schedule", "preview", cron, *words) == [f"{after[:5]}{it}:00Z" for it in times]

    @pytest.mark.parametrize(
        ("cron", "zone", "says"),
        [
            ("* * * *", "UTC", "five fields"),
            ("60 * * * *", "UTC", "minute"),
            ("*/0 * * * *", "UTC", "minute"),
            ("0 5-1 * * *", "UTC", "hour"),
            ("0 0 1,, * *", "UTC", "day of the month"),
            ("0 0 * anf *", "UTC", "month"),
            ("0 0 30 2 *", "UTC", "no year"),
            ("@daily", "Mars/Olympus", "time zone"),
            ("@daily", "/etc/localtime", "time zone"),
        ],
    )
    def test_a_wrong_one_is_explained(self, tenon, cron, zone, says):
        assert says in tenon.error("schedule", "preview", cron, "--time-zone", zone, status=2)["message"]


class TestAgentRuns:
    @staticmethod
    def enqueue(model, text, *more, **task):
        payload = json.dumps({"text": text, "model": model.name, **task})
        return model.tenon.json("job", "enqueue", "agent-jobs.run", payload, *more)["id"]

    def test_the_runs_of_a_thread_take_turns(self, queue, model):
        model.plays(lambda prompt: turn(f"{len(prompt.messages)} so far"))
        jobs = [self.enqueue(model, it, "--serial", "t", thread="t", lane="conversation") for it in "abc"]
        queue.work()
        results = [queue.show(job)["result"] for job in jobs]
        assert [(it["threadId"], it["status"], it["text"]) for it in results] == [
            ("t", "completed", f"{n} so far") for n in (1, 3, 5)
        ]

    @pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
    def test_another_worker_resumes_the_same_run(self, tenon, queue, model, ending):
        tenon.settings({"jobs": {**QUICK, "drainSeconds": 0}})
        asked, over = threading.Event(), threading.Event()
        model.plays(call("act", name="once"), lambda _: asked.set() or over.wait(60), "Done.")
        job = self.enqueue(model, "Act.")
        with queue.worker() as first:
            assert asked.wait(60)
            first.send_signal(ending)
            first.wait(30)
        over.set()
        with queue.worker():
            result = queue.becomes(job, "done")["result"]
        assert [(it["id"], it["status"]) for it in tenon.json("history", "list")] == [(result["runId"], "completed")]
        assert model.noted() == ["once"]

    def test_a_run_that_had_ended_is_not_run_again(self, tenon, queue, model):
        job = self.enqueue(model.plays("Done."), "Hello.")
        queue.work()
        result = queue.show(job)["result"]
        tenon.sql("UPDATE jobs_queue SET state = 'waiting', ended = NULL, result = NULL")
        queue.work()
        assert queue.show(job)["result"] == result and len(model.prompts) == 1

    def test_a_failed_run_is_tried_again_and_one_that_needs_an_approval_is_parked(self, tenon, queue, model):
        job = self.enqueue(model.plays(failure("fatal"), call("act_carefully", name="x"), "Done."), "Act.")
        assert queue.work()[-1]["type"] == "jobFailed"
        tenon.sql("UPDATE jobs_queue SET due = 0")
        queue.work()
        assert queue.show(job)["result"]["status"] == "parked" and model.noted() == []
        tenon.run("approval", "approve", tenon.json("approval", "list")[0]["id"])
        assert model.noted() == ["x"]


def test_the_list_is_searched_and_paged_and_can_leave_out_internal_jobs(tenon):
    def add(name, payload):
        return tenon.json("job", "enqueue", name, json.dumps(payload, ensure_ascii=False))["id"]

    def listed(*flags):
        return [job["id"] for job in tenon.json("job", "list", *flags)]

    first, second = (add("agent-jobs.run", {"text": text}) for text in ("Übung a_1!", "Order ab1 of 5%"))
    internal = add("agent-jobs.watch", {"runId": "none"})
    assert listed() == [internal, second, first]
    assert listed("--hide-internal") == [second, first]
    assert listed("--before", internal, "--limit", "1", "--state", "waiting") == [second]
    found = {text: listed("--search", text) for text in ("Übung", "A_1!", "%", "watch", first)}
    assert found == {"Übung": [first], "A_1!": [first], "%": [second], "watch": [internal], first: [first]}


@only_sqlite
def test_a_frozen_worker_does_not_hold_up_a_command(tenon):
    tenon.settings({"jobs": {"leaseSeconds": 1}, "database": {"busySeconds": 2}})
    clerk = Clerk(tenon).install(NOTES)
    steps = [sql("INSERT INTO notes VALUES (1, 'a')", transaction="job"), {"mark": "written"}, {"await": "never"}]
    tenon.run("kv", "set", "a", "1")
    tenon.run("job", "enqueue", "clerk.transacted", json.dumps({"steps": steps}))
    with tenon.start("worker") as frozen:
        clerk.reached("written")
        frozen.send_signal(signal.SIGSTOP)
        try:
            assert "ended the worker" in tenon.run("kv", "set", "a", "2").err
        finally:
            frozen.kill()
    assert tenon.sql("SELECT id FROM notes") == []


def test_a_frozen_workers_transaction_does_not_hold_up_its_job(tenon):
    tenon.settings({"jobs": {"leaseSeconds": 1, "pollSeconds": 0.1}, "database": {"busySeconds": 1}})
    clerk = Clerk(tenon).install(NOTES)
    write = sql("INSERT INTO notes VALUES (1, 'a')", transaction="job")
    errand = {"steps": [write, {"mark": "written"}, {"await": "never"}], "later": [write]}
    tenon.run("job", "enqueue", "clerk.transacted", json.dumps(errand))
    with tenon.start("worker") as frozen:
        clerk.reached("written")
        frozen.send_signal(signal.SIGSTOP)
        with tenon.start("worker") as other:
            try:
                eventually(lambda: tenon.sql("SELECT id FROM notes") == [["1"]])
            finally:
                frozen.kill()
                other.terminate()
