"""How many questions three ordinary tasks take, on real repositories.

TENON_TEST_REPOSITORIES names a folder with clones of expressjs/express, after `npm install`, of DaveGamble/cJSON, and
of pallets/itsdangerous, with its tests' packages in `.venv`. The clones are copied, and stay as they are.
"""

import os
import subprocess
from pathlib import Path

import pytest
from puppet import call, events_of
from workspace_driver import git

CLONES = os.environ.get("TENON_TEST_REPOSITORIES")
pytestmark = pytest.mark.skipif(not CLONES, reason="TENON_TEST_REPOSITORIES is not set")


def shell(command):
    return call("shell", command=f"set -o pipefail; {command}")


SIZE = "CJSON_PUBLIC(int) cJSON_GetArraySize(const cJSON *array)"
EMPTY = "CJSON_PUBLIC(cJSON_bool) cJSON_IsEmpty(const cJSON *item)"
PYTEST = ".venv/bin/python -m pytest -q"
TASKS = {
    "express": [
        shell("ls; cat package.json; git log --oneline -50 | tail -3"),
        shell("grep -rn normalizeType lib | sort; node -e 'console.log(require(\"./lib/utils\").normalizeType(`js`))'"),
        call("edit_file", path="lib/utils.js", edits=[{"old": "mime.lookup(type)", "new": "mime.lookup(type.trim())"}]),
        shell("npm test 2>&1 | tail -5"),
        shell("git diff"),
        call("git_add", paths=["lib/utils.js"]),
        call("git_commit", message="Trim a type before it is looked up"),
    ],
    "cJSON": [
        shell("ls tests; grep -n cJSON_GetArraySize cJSON.[ch]"),
        call(
            "apply_patch",
            patch=f"*** Begin Patch\n*** Update File: cJSON.h\n@@\n {SIZE};\n+{EMPTY};\n*** Update File: cJSON.c\n@@\n"
            f"+{EMPTY}\n+{{\n+    return cJSON_GetArraySize(item) == 0;\n+}}\n {SIZE}\n*** End Patch\n",
        ),
        shell("cmake --build build -j2 2>&1 | tail -3 && ctest --test-dir build | tail -3"),
        shell("ctest --test-dir build -R misc | tail"),
        shell("cc -c cJSON.c -o /tmp/c.o && nm /tmp/c.o | grep IsEmpty"),
    ],
    "itsdangerous": [
        shell("grep -rn --include=*.py int_to_bytes src tests; cat pyproject.toml"),
        shell(f"{PYTEST} | tail -3"),
        shell(r"git grep -lw int_to_bytes | xargs sed -i 's/\bint_to_bytes\b/pack_int/g'"),
        shell(f"{PYTEST} | tail -20"),
        shell(f"{PYTEST} -x | tail -5; git status --short"),
    ],
}


@pytest.mark.parametrize(
    ("name", "mode", "questions"),
    [
        ("express", "ask", ["edit_file", "git_commit"]),
        ("cJSON", "ask", ["apply_patch", "shell"]),
        ("itsdangerous", "ask", ["shell"]),
        ("express", "auto", ["git_commit"]),
        ("cJSON", "auto", []),
        ("itsdangerous", "auto", []),
    ],
)
def test_a_task_asks_only_for_its_changes(tenon, model, name, mode, questions):
    subprocess.run(["cp", "-a", f"{Path(CLONES) / name}/.", tenon.root], check=True)
    git(tenon.root, "config", "user.name", "T")
    git(tenon.root, "config", "user.email", "t@example.com")
    # A virtual environment names its own place.
    for file in [*tenon.root.glob(".venv/bin/*"), *tenon.root.glob(".venv/lib/*/site-packages/*.pth")]:
        if file.is_file() and not file.is_symlink():
            file.write_bytes(file.read_bytes().replace(bytes(Path(CLONES) / name), bytes(tenon.root)))
    if name == "cJSON":
        subprocess.run(
            "rm -rf build; cmake -B build && cmake --build build -j2", shell=True, cwd=tenon.root, check=True
        )
    tenon.settings({"permissions": {"mode": mode}})
    end = model.plays(*TASKS[name], "Done.").run(status=None)[-1]
    asked = []
    while end["status"] == "parked":
        (waiting,) = tenon.json("approval", "list")
        asked.append(waiting["name"])
        end = events_of(tenon.run("--json", "approval", "approve", waiting["id"], status=None))[-1]
    results = [part for it in model.prompts[-1].messages for part in it["parts"] if part["type"] == "result"]
    assert [it["text"] for it in results if it.get("error")] == []
    assert (end["status"], asked) == ("completed", questions)
