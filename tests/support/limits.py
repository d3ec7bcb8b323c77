"""The rows of docs/limits.md, and a Tenon under that page's memory cap."""

import json
import os
import re
import subprocess
from dataclasses import dataclass

import pytest
from conftest import BUILD, SOURCE, Tenon
from loopback import without_proxies
from sanitizers import SANITIZED

PAGE = (SOURCE / "docs/limits.md").read_text()
UNITS = {"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}
FAR = 100_000


def amount(text):
    number, _, unit = text.partition(" ")
    return int(number.replace(",", "")) * (UNITS[unit] if unit else 1)


CAP = amount(re.search(r"\*\*(.+)\*\* of heap", PAGE)[1])


@dataclass
class Limit:
    name: str
    written: str
    setting: str
    beyond: str

    @property
    def value(self):
        return amount(self.written)

    def is_named_in(self, text):
        spellings = "|".join([self.written, self.written.replace(",", ""), str(self.value), f"{self.value:,}"])
        return bool(re.search(rf"(?<![\d,])({spellings})(?!,?\d)", text)) and self.setting in text

    def refused(self, error):
        """Asserts that the error is the row's, and names the value, the setting and a fix."""
        assert f"`{error['code']}`" in self.beyond and error["hint"], error
        assert self.is_named_in(f"{error['message']} {error['hint']}"), error

    def holds(self, attempt, far=None):
        """`attempt` takes a size, and gives a result or {"error": ...}."""
        within = attempt(self.value)
        assert not (isinstance(within, dict) and "error" in within), str(within)[:2000]
        for size in [self.value + 1, *([far] if far else [])]:
            self.refused(attempt(size)["error"])

    def set_to(self, value):
        """The settings that change it."""
        for key in reversed(self.setting.split(".")):
            value = {key: value}
        return value


def read_rows():
    for table in re.findall(r"(?:^\|.*\n)+", PAGE, re.MULTILINE):
        head, _, *lines = ([cell.strip() for cell in line.split("|")[1:-1]] for line in table.splitlines())
        for row in (dict(zip(head, line, strict=True)) for line in lines):
            yield Limit(row["Limit"], row["Value"], row.get("Setting", "").strip("`"), row["Beyond it"])


ROWS = list(read_rows())


def trips(name):
    """Marks the one case of a row, which it gets as `limit`."""
    (row,) = (it for it in ROWS if it.name == name)
    return pytest.mark.parametrize("limit", [row], ids=[row.written])


class Capped(Tenon):
    """Its children inherit the cap, each for itself."""

    cap = CAP
    stack = 8 << 20

    def start(self, *words, cwd=None, env=None, **options):
        if SANITIZED:  # It maps terabytes.
            return super().start(*words, cwd=cwd, env=env, **options)
        capping = ["prlimit", f"--data={self.cap}", f"--stack={self.stack}"]
        return subprocess.Popen(
            [*capping, self.program, *map(str, words)],
            cwd=self.root / (cwd or ""),
            env={**self.env, **(env or {})},
            **options,
        )

    def tries(self, *words, **options):
        """The result, or {"error": ...}."""
        outcome = self.run("--json", *words, status=None, **options)
        assert outcome.status >= 0, outcome.text[-2000:]
        return outcome.json

    def calls(self, name, /, **value):
        return self.tries("tool", "call", name, "--input", "-", stdin=json.dumps(value))

    def flooded(self, *words):
        """The error that an endless standard input gives."""
        with open("/dev/zero") as zeros, self.start("--json", *words, stdin=zeros, stdout=subprocess.PIPE) as process:
            try:
                return json.loads(process.communicate(timeout=60)[0])["error"]
            finally:
                process.kill()


def sparse(path, size=16 << 30, start=b""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(start)
    os.truncate(path, size)
    return path


def endless(start, piece):
    """A route of loopback.py that sends until its client hangs up."""

    def route(exchange):
        exchange.wfile.write(start)
        while True:
            exchange.wfile.write(piece * (1 + (1 << 16) // len(piece)))

    return route


def add_exceed(tenon):
    """Adds the tool of limits_module.c, as the module `plain`."""
    tool = {"kind": "tool", "name": "exceed", "handler": True}
    library = next(tenon.fixture("plain", code={"contributions": [tool]}).glob("*.so"))
    source = SOURCE / "tests/support/limits_module.c"
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{BUILD}/include", source, "-o", library], check=True)


@pytest.fixture(name="tenon")
def capped(tmp_path):
    return without_proxies(Capped(tmp_path.resolve()))
