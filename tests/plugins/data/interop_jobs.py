"""Workers that crash and freeze on PostgreSQL. The storm is the benchmark's: see tests/bench/jobs.py."""

import json
import signal
import sys

from clerk import NOTES, Clerk, sql
from conftest import SOURCE
from puppet import eventually

sys.path.append(str(SOURCE / "tests/bench"))
from jobs import storm
from measure import Bench


def test_no_job_is_lost_and_no_effect_doubled_while_workers_and_postgresql_crash(tmp_path, postgres):
    _, claimed_again = storm(Bench(tmp_path), postgres, count=2000, kills=6, seed=7)
    assert claimed_again > 0


def test_a_frozen_workers_transaction_does_not_hold_up_its_job(tenon, postgres):
    tenon.use_postgres(postgres)
    tenon.settings({"jobs": {"leaseSeconds": 1, "pollSeconds": 0.1}})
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
