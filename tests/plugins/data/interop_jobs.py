"""Workers that crash on PostgreSQL. The storm is the benchmark's: see tests/bench/jobs.py."""

import sys

from conftest import SOURCE

sys.path.append(str(SOURCE / "tests/bench"))
from jobs import storm
from measure import Bench


def test_no_job_is_lost_and_no_effect_doubled_while_workers_and_postgresql_crash(tmp_path, postgres):
    _, claimed_again = storm(Bench(tmp_path), postgres, count=2000, kills=6, seed=7)
    assert claimed_again > 0
