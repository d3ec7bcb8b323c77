"""record.py [NAME...]: runs real programs on small projects, and saves what they print beside this file.

The projects are in samples.py. It installs the Node programs with npm, and needs the others on PATH. Each file
starts with the exit status, and the project's folder stands in it as /project.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from samples import RUNS

HERE = Path(__file__).resolve().parent
NODE_PACKAGES = ["typescript@5.9.3", "eslint@9.39.1", "vitest@3.2.4", "jest@30.2.0", "pnpm@10.18.0"]
NODE_PACKAGES += ["mocha@11.8.0", "ava@6.4.1", "jasmine@5.13.0", "yarn@1.22.22", "turbo@2.11.18", "lerna@8.2.4"]


def record(name, top):
    files, command = RUNS[name]
    # Vitest leaves a folder with its own name out of stack traces.
    folder = Path(tempfile.mkdtemp(dir=top))
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(content)
    env = {**os.environ, "CI": "true", "RUST_BACKTRACE": "0", "PATH": f"{top}/node_modules/.bin:{os.environ['PATH']}"}
    env |= {"TOOLS": str(top), "TURBO_TELEMETRY_DISABLED": "1", "DOTNET_CLI_TELEMETRY_OPTOUT": "1"}
    done = subprocess.run(
        ["bash", "-c", f"exec 2>&1; {command}"], cwd=folder, env=env, input="", capture_output=True, text=True
    )
    output = done.stdout.replace(str(folder), "/project").replace(str(top), "/tools")
    (HERE / f"{name}.txt").write_text(f"{done.returncode}\n{output}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch).resolve()
        (top / "package.json").write_text(json.dumps({"private": True}))
        subprocess.run(["npm", "install", "--silent", *NODE_PACKAGES], cwd=top, check=True)
        for name in sys.argv[1:] or RUNS:
            record(name, top)
