"""Reads a page of the manual, and follows it as a new user would.

| On the page | The reader |
|---|---|
| A block after a paragraph that ends in `PATH`: | Saves it. Settings are added to those that the file has. |
| An `sh` block | Runs it. Each command must succeed. |
| A `console` block | Runs each `$ ` line, and compares what it prints if the page shows any. `...` is any text. |
| `# exits with N` after such a line | Expects that status |
| `<!-- not run: WHY. Covered by FILE. -->` before a block | Passes over it |

All commands of a page share one bash. That has only a loopback network, with the stand-ins of manual_world.py, and can
write only the test's folder.
"""

import json
import re
import shlex
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

FENCE = re.compile(r"^( *)```(.*)\n((?:.*\n)*?)\1```$", re.MULTILINE)
# They last until Ctrl-C, so a reader gives them a terminal of their own.
LASTING = re.compile(r"^(tenon (?:serve|module dev)\b[^#&\n]*)&? *(?:#.*)?$", re.MULTILINE)
PRELUDE = r"""
set -eo pipefail
another_terminal() {
  local log; log=$(mktemp)
  "$@" >"$log" 2>&1 &
  until grep -qiE 'listening|serving|built' "$log"; do kill -0 $! || { cat "$log"; return 1; }; sleep 0.02; done
}
"""


@dataclass
class Block:
    line: int
    language: str
    text: str
    before: str

    @property
    def file(self):
        named = re.search(r"`([\w~.][\w./-]*[./][\w.-]+)`:\Z", self.before)
        return named[1] if named and not self.is_commands else None

    @property
    def is_commands(self):
        return self.language in ("sh", "console")

    @property
    def excuse(self):
        found = re.search(r"<!-- not run: (.*) -->\Z", self.before)
        return found and found[1]

    @property
    def steps(self):
        """Pairs of commands and the output that is shown for them."""
        if self.language == "sh":
            return [(self.text, "")]
        assert self.text.startswith("$ "), f"line {self.line}: a console block starts with `$ `"
        return re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", self.text, re.MULTILINE)


def blocks_of(page):
    return [
        Block(page.count("\n", 0, it.start()) + 1, it[2], textwrap.dedent(it[3]), page[: it.start()].rstrip())
        for it in FENCE.finditer(page)
    ]


def inline_code_of(page):
    return [" ".join(it.split()) for it in re.findall(r"`([^`]+)`", FENCE.sub("", page))]


def fits(shown, printed):
    return bool(re.fullmatch(".*".join(map(re.escape, shown.rstrip().split("..."))), printed.rstrip(), re.DOTALL))


def merged(old, new):
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    return {**old, **{key: merged(old.get(key), value) for key, value in new.items()}}


def save(path, text):
    path = Path(path).expanduser()
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.name == "tenon.json" and path.exists():
        text = json.dumps(merged(json.loads(path.read_text()), json.loads(text)), indent=2)
    path.write_text(text)


def steps_of(page):
    """The line, the commands and the shown output of all that a reader does."""
    for block in blocks_of(page):
        if block.file:
            yield block.line, shlex.join([sys.executable, "-B", __file__, block.file, block.text]), ""
        elif block.is_commands and not block.excuse:
            yield from ((block.line, LASTING.sub(r"another_terminal \1", it), shown) for it, shown in block.steps)


def confined(top, prefix):
    here = Path(__file__).resolve().parent
    # bwrap covers parts of its /proc, and the kernel lets Tenon's sandbox mount one only while a whole one is in view.
    return [
        *("bwrap", "--unshare-net", "--unshare-pid", "--die-with-parent", "--ro-bind", "/", "/", "--dev", "/dev"),
        *("--proc", "/proc", "--tmpfs", "/tmp", "--bind", "/proc", "/tmp/whole-proc"),
        *("--ro-bind", here, here, "--ro-bind", prefix, prefix, "--bind", top, top),
        *("--ro-bind", top / "hosts", "/etc/hosts", sys.executable, "-B", here / "manual_world.py", top),
    ]


def follow(page, top, prefix, first=""):
    """Fails at the first step that does not go as the page says. `first` is what the page takes for granted."""
    steps = [(0, first or ":", ""), *steps_of(page)]
    script = PRELUDE
    for number, (_, commands, _) in enumerate(steps):
        if status := re.search(r"# exits with (\d+)\Z", commands):
            commands = f"status=0; {{ {commands}\n}} || status=$?; test $status = {status[1]}"
        script += f"{{ {commands}\n}} >{shlex.quote(str(top))}/{number}.out 2>&1\n"
    (top / "page.sh").write_text(f"{script}touch {shlex.quote(str(top))}/{len(steps)}.out\n")
    (top / "hosts").write_text("127.0.0.1 localhost\n")
    environment = {"PATH": f"{prefix}/bin:/usr/bin:/bin", "HOME": str(top / "home"), "LANG": "C.UTF-8"}
    done = subprocess.run(
        confined(top, prefix), env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600
    )
    assert (top / "0.out").exists(), done.stderr
    for number, (line, commands, shown) in enumerate(steps):
        printed = (top / f"{number}.out").read_text(errors="replace")
        story = f"line {line}:\n{commands}\nprinted:\n{printed}{done.stderr}"
        assert (top / f"{number + 1}.out").exists(), f"a command failed at {story}"
        assert not shown or fits(shown, printed), f"the page shows other output at {story}"


if __name__ == "__main__":
    save(*sys.argv[1:])
