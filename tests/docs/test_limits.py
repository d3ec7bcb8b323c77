"""docs/limits.md and its cases, in *_limits_*.py, stay in step, and the memory cap is real."""

import importlib
import re
from collections import Counter
from pathlib import Path

from limits import CAP, ROWS, capped  # noqa: F401
from sanitizers import needs_a_memory_limit


def test_each_row_has_exactly_one_case():
    tests = Path(__file__).parents[1]
    tripped = Counter()
    for file in tests.rglob("*_limits_*.py"):
        members = vars(importlib.import_module(".".join(file.relative_to(tests).with_suffix("").parts)))
        assert "capped" in members, file
        for case in (it for name, it in members.items() if name.startswith("test_")):
            (mark,) = (it for it in case.pytestmark if it.name == "parametrize")
            tripped.update(row.name for row in mark.args[1])
    assert tripped == Counter({row.name for row in ROWS}) == Counter(row.name for row in ROWS)


@needs_a_memory_limit
def test_the_cap_stops_a_call_that_more_memory_lets_pass(tenon):
    tenon.fixture("probe")
    words = ("--json", "probe", "value", "--input", "-")
    text = '{"text": "' + "x" * (63 << 20) + '"}'
    assert "ran out of memory" in tenon.run(*words, stdin=text, status=1).json["error"]["message"]
    tenon.cap = 4 * CAP
    tenon.run(*words, stdin=text)


@needs_a_memory_limit
def test_a_command_in_the_sandbox_inherits_the_cap(tenon):
    assert re.search(rf"Max data size +{CAP} +{CAP} ", tenon.run("sh", "-c", "cat /proc/self/limits").out)
