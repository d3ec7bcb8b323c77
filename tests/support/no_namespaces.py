#!/usr/bin/python3
"""no_namespaces.py PROGRAM [ARGUMENT...]: becomes PROGRAM, without what Docker's default filter takes from Tenon.

ALSO_REFUSED names more system calls.
"""

import ctypes
import errno
import os
import shlex
import sys
from typing import Any

ALLOW, REFUSE = 0x7FFF0000, 0x00050000
MASKED_EQUAL = 7
NEW_USER_NAMESPACE = 0x10000000


class Comparison(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("how", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


def take_from(tenon: Any) -> None:
    """A test's Tenon starts in this way from now on. Where Landlock could not stand in, the test is skipped."""
    import pytest

    if not has_landlock():
        pytest.skip("it takes Linux 6.12 with Landlock")
    wrapper = tenon.top / "contained"
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, "-IS", __file__, str(tenon.program)])} "$@"\n')
    wrapper.chmod(0o755)
    tenon.program = wrapper


def has_landlock() -> bool:
    create_ruleset, ask_for_version = 444, 1
    return bool(ctypes.CDLL(None).syscall(create_ruleset, None, 0, ask_for_version) >= 6)


def load_filter() -> None:
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))

    def refuse(call: str, cause: int, *when: Comparison) -> None:
        number = seccomp.seccomp_syscall_resolve_name(call.encode())
        tests = (Comparison * len(when))(*when)
        assert seccomp.seccomp_rule_add_array(rules, REFUSE | cause, number, len(when), tests) == 0

    for call in ("unshare", "setns", "mount", "pivot_root", "pidfd_getfd", *os.environ.get("ALSO_REFUSED", "").split()):
        refuse(call, errno.EPERM)
    refuse("clone", errno.EPERM, Comparison(0, MASKED_EQUAL, NEW_USER_NAMESPACE, NEW_USER_NAMESPACE))
    refuse("clone3", errno.ENOSYS)
    assert seccomp.seccomp_load(rules) == 0


if __name__ == "__main__":
    load_filter()
    os.execvp(sys.argv[1], sys.argv[1:])
