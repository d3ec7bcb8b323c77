"""The broker, beside a sandbox whose network is open, and beside sandbox-runtime."""

import importlib
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measure import SOURCE, TENON, Bench, Command, Figure, install_peers, peak_bytes

sys.path.append(str(SOURCE / "tests/support"))

OPEN = "a sandbox whose network is open"
PACKAGES = 300


def serve_file(path: Path, size: int) -> Any:
    with path.open("wb") as file:
        file.truncate(size)

    def send(exchange: Any) -> None:
        exchange.reply(Content_Length=size)
        with path.open("rb") as file:
            exchange.connection.sendfile(file)

    return send


def peak_of(bench: Bench, command: Command) -> float:
    """Of the host, once the command has printed a line."""
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=bench.folder / "app", env=bench.env, stdin=pipe, stdout=pipe) as process:
        assert process.stdout is not None
        process.stdout.readline()
        return peak_bytes(process.pid)


def run(bench: Bench) -> Iterator[Figure]:
    loopback, registries = map(importlib.import_module, ("loopback", "registries"))
    peers = install_peers("sandbox")
    bench.env = {name: value for name, value in bench.env.items() if not name.lower().endswith("_proxy")}
    bench.env["PATH"] = f"{peers}/node/bin{os.pathsep}{bench.env['PATH']}"
    app = bench.folder / "app"
    app.mkdir()
    with loopback.serving() as server:
        listed = f"127.0.0.1:{server.server_port}"
        settings = {
            "brokered": {"permissions": {"network": {"allow": [listed]}}},
            "open": {"sandbox": {"network": True}},
            "srt": {
                "network": {"allowedDomains": ["127.0.0.1"], "deniedDomains": []},
                "filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": []},
            },
        }
        for name, values in settings.items():
            (bench.folder / f"{name}.json").write_text(json.dumps(values))

        def within(name: str, line: str) -> Command:
            return [TENON, "--config", bench.folder / f"{name}.json", "sh", "-c", line]

        def compare(what: str, line: str, runs: int, target: float | None) -> Figure:
            base, ours = bench.medians(within("open", line), within("brokered", line), runs=runs, cwd=app)
            return Figure(what, ours, OPEN, base, target)

        yield compare("`sh -c true`, ready for the broker", "true", 200, None)

        server.routes.update({"/small": b"x", "/large": serve_file(bench.folder / "large", 1 << 30)})
        curl = f"curl -sSf -o /dev/null --noproxy '' --proxytunnel {server.url}"
        srt: Command = [peers / "sandbox/node_modules/.bin/srt", "-s", bench.folder / "srt.json", "-c", f"{curl}/small"]
        base, ours = bench.medians(srt, within("brokered", f"{curl}/small"), runs=20, cwd=app)
        yield Figure("A sandbox's first request", ours, "sandbox-runtime", base, 0.1)

        yield compare("A download of 1 GiB", f"{curl}/large", 10, 1.3)
        small, large = (peak_of(bench, within("brokered", f"{curl}/{it}; echo; cat")) for it in ("small", "large"))
        yield Figure("Peak memory in that download", large, "for one byte", small, 1.1, "bytes")

        files = {f"lib/{number}.js": f"exports.n = {number};\n" * 50 for number in range(10)}
        for number in range(PACKAGES):
            server.routes.update(registries.npm_routes(server.url, f"leaf{number}", files))
        (app / "package.json").write_text(json.dumps({"dependencies": {f"leaf{n}": "1.0.0" for n in range(PACKAGES)}}))
        options = (
            f"--registry {server.url} --cache /tmp/cache --no-audit --no-fund --no-package-lock --no-update-notifier"
        )
        yield compare(f"`npm install` of {PACKAGES} packages", f"rm -rf node_modules; npm install {options}", 10, 1.3)
