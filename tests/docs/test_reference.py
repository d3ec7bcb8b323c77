"""docs/reference is what the registry says."""

import os
import subprocess

from conftest import BUILD, SOURCE


def test_the_reference_has_not_drifted():
    environment = {**os.environ, "TENON_BUILD": str(BUILD)}
    checked = subprocess.run([SOURCE / "tools/docs", "--check"], capture_output=True, text=True, env=environment)
    assert checked.returncode == 0, checked.stderr
