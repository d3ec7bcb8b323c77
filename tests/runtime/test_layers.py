"""The build refuses an include that points the wrong way, and the kernel stays small."""

import subprocess

import pytest
from conftest import SOURCE, write_file


def check(source):
    script = SOURCE / "tools/cmake/Layers.cmake"
    return subprocess.run(["cmake", f"-DSOURCE={source}", "-P", script], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("file", "line", "allowed"),
    [
        ("runtime/cli/help.cpp", '"kernel/catalog/registry.hpp"', True),
        ("runtime/kernel/dispatch/hooks.cpp", '"kernel/boot/booter.hpp"', True),
        ("runtime/kernel/boot/booter.cpp", '"kernel/dispatch/dispatcher.hpp"', False),
        ("runtime/kernel/boot/booter.cpp", '"kernel/kernel.hpp"', False),
        ("runtime/kernel/kernel.cpp", "<worker/proxy.hpp>", False),
        ("runtime/worker/plan.cpp", '"../cli/render.hpp"', False),
        ("runtime/schema/value.cpp", '"kernel/log.hpp"', False),
        ("sdk/include/tenon/support/text.hpp", '"common/version.hpp"', False),
    ],
)
def test_includes_point_one_way(tmp_path, file, line, allowed):
    write_file(tmp_path / file, f"#include {line}\n")
    done = check(tmp_path)
    assert (done.returncode == 0, file in done.stderr) == (allowed, not allowed)


def test_the_kernel_can_be_read_alone():
    assert sum(len(it.read_text().splitlines()) for it in (SOURCE / "runtime/kernel").rglob("*.?pp")) <= 6500
