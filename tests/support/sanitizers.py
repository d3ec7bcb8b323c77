"""Under a sanitizer, a report fails the test, also where nobody looks at that process's status or output."""

import atexit
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import pytest

SANITIZED = os.environ.get("TENON_SANITIZE", "")
REPORTS = Path(tempfile.mkdtemp(prefix="tenon-reports-")) if SANITIZED else None
needs_a_memory_limit = pytest.mark.skipif(bool(SANITIZED), reason="a sanitizer maps terabytes")

if REPORTS:
    REPORTS.chmod(0o1777)  # Some tests change their user.
    atexit.register(shutil.rmtree, REPORTS)
    log = f"log_path={REPORTS}/report"
    # UBSan ignores its log_path beside ASan, so it aborts, and ASan reports that.
    os.environ["ASAN_OPTIONS"] = f"{log}:handle_abort=1"
    os.environ["UBSAN_OPTIONS"] = f"{log}:abort_on_error=1"
    os.environ["TSAN_OPTIONS"] = f"{log}:second_deadlock_stack=1:atexit_sleep_ms=0"
    # TSan does not see glibc unmap a thread's stack, and takes a library that is then loaded there for that stack.
    os.environ["GLIBC_TUNABLES"] = f"glibc.pthread.stack_cache_size={1 << 40}"


def with_asan_option(option):
    return {"ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:{option}"}


@cache
def first_index(program):
    home = tempfile.mkdtemp(prefix="tenon-index-")
    atexit.register(shutil.rmtree, home)
    env = {**os.environ, "TENON_HOME": home}
    subprocess.run([program, "--help"], cwd=home, env=env, stdout=subprocess.DEVNULL, check=True)
    return Path(home, "cache/index")


def lend_index(program, home):
    """Indexing the shipped modules under a sanitizer takes longer than most tests, so a run does it once."""
    if SANITIZED:
        with suppress(OSError):
            shutil.copytree(first_index(program), home / "cache/index")


def take_reports():
    reports = []
    for file in REPORTS.iterdir() if REPORTS else []:
        reports.append(file.read_text(errors="replace"))
        file.unlink()
    return [it for it in reports if "SUMMARY: " in it]


def check_output(stderr):
    """A worker has no environment, so its report goes to the host's log."""
    assert not SANITIZED or not (b"Sanitizer: " in stderr or b": runtime error: " in stderr), stderr.decode(
        errors="replace"
    )


@pytest.fixture(autouse=True)
def no_sanitizer_report():
    yield
    if reports := take_reports():
        pytest.fail("\n".join(reports[:3]), pytrace=False)
