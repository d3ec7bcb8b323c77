"""The systemd units in docs/deploying.md."""

import json
import re
import shlex
import shutil
import subprocess

import pytest
from conftest import SOURCE

PAGE = (SOURCE / "docs/deploying.md").read_text()
UNITS = dict(re.findall(r"`/etc/systemd/system/(\S+)`.*?```ini\n(.*?)```", PAGE, re.DOTALL))
NAMES = ["tenon-serve@.service", "tenon-worker@.service"]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
@pytest.mark.parametrize("name", NAMES)
def test_systemd_finds_no_fault(tenon, name):
    unit = tenon.write(name, UNITS[name].replace("ExecStart=tenon", f"ExecStart={tenon.program}"))
    checked = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert checked.returncode == 0 and "tenon" not in checked.stderr, checked.stderr


@pytest.mark.parametrize("name", NAMES)
def test_its_command_starts_and_ends_well_on_sigterm(tenon, name):
    _, *words = shlex.split(re.search("^ExecStart=(.*)", UNITS[name], re.MULTILINE)[1].replace("%i", "0"))
    with tenon.start("--json", *words, stdout=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["type"] in ("listening", "working")
            process.terminate()
            assert process.wait(30) == 0
        finally:
            process.kill()
