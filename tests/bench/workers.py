"""The cost of a worker: a call into it, and its start."""

import json
from collections.abc import Iterator

from host import PROGRAMS, call_times
from measure import TENON, Bench, Figure


def run(bench: Bench) -> Iterator[Figure]:
    times = call_times(bench, {"TENON_MODULES_WORKERS": "*"})
    yield Figure(
        "A validated call into a worker", times["validated_call"], "a socketpair round trip", times["round_trip"], 2
    )

    settings = bench.folder / "in-worker.json"
    settings.write_text(json.dumps({"modules": {"workers": ["*"]}}))
    call = [
        "tool",
        "call",
        "benchMMMM_count",
        "--input",
        json.dumps({"path": "a", "edits": [{"old": "a", "new": "b"}]}),
    ]
    bare = ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "/bin/true"]
    base, in_host, in_worker = bench.medians(
        bare,
        [TENON, *call],
        [TENON, "--config", settings, *call],
        runs=300,
        env={"TENON_MODULE_PATH": str(PROGRAMS / "modules")},
    )
    yield Figure("What a worker's start and end add to a command", in_worker - in_host, "bare bubblewrap", base, 2)
