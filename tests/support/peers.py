"""Other people's programs, for the tests named interop_*.py. tools/interop pins them."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from conftest import SOURCE


class Peers:
    """One set of npm packages, installed if it is missing."""

    def __init__(self, name):
        top = Path(subprocess.check_output([SOURCE / "tools/interop/install", name], text=True).strip())
        self.packages = top / name / "node_modules"
        path = os.pathsep.join([str(top / "node/bin"), str(self.packages / ".bin"), os.environ["PATH"]])
        self.env = {"PATH": path, "DO_NOT_TRACK": "1", "NO_COLOR": "1"}

    def run(self, *command, cwd):
        return subprocess.run(command, cwd=cwd, env=self.env, capture_output=True, text=True, timeout=600)

    @contextmanager
    def running(self, *command, cwd):
        """Its stdout is a pipe of text."""
        with subprocess.Popen(command, cwd=cwd, env=self.env, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield process
            finally:
                process.kill()
