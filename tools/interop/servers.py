"""A real S3 server and a real mail server, from conda-forge, for tests and benchmarks. Both keep to 127.0.0.1."""

import itertools
import json
import os
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

from conda import programs

S3_KEYS = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "s3cret/of+the=tests"}


def free_ports(count: int) -> list[int]:
    held = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [it.getsockname()[1] for it in held]
    for it in held:
        it.close()
    return ports


@contextmanager
def running(command: Sequence[str | Path], folder: Path, is_ready: Callable[[], object]) -> Iterator[None]:
    log = folder / "log"
    with (
        log.open("w") as output,
        subprocess.Popen(
            command, cwd=folder, env={"HOME": str(folder)}, stdout=output, stderr=output, process_group=0
        ) as process,
    ):
        try:
            deadline = time.monotonic() + 120
            while not is_ready():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(log.read_text()[-3000:])
                time.sleep(0.1)
            yield
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


class S3:
    def __init__(self, port: int) -> None:
        self.url = f"http://127.0.0.1:{port}"
        self.numbers = itertools.count(1)

    def ask(self, method: str, url: str, *more: str) -> subprocess.CompletedProcess[str]:
        """A request that curl signs."""
        signing = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", ":".join(S3_KEYS.values())]
        words = ["curl", "-sf", "--noproxy", "*", *signing, "-H", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
        return subprocess.run([*words, "-X", method, *more, url], capture_output=True, text=True)

    def takes_objects(self) -> bool:
        self.ask("PUT", f"{self.url}/shared")
        return self.ask("PUT", f"{self.url}/shared/first", "--data", "x").returncode == 0

    def new_prefix(self) -> str:
        """For storage.s3.url. A new bucket would take volumes of its own."""
        return f"{self.url}/shared/p{next(self.numbers)}"


@contextmanager
def seaweedfs() -> Iterator[S3]:
    weed = programs("seaweedfs", "seaweedfs=4.18") / "weed"
    names = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = free_ports(len(names))
    with tempfile.TemporaryDirectory(prefix="tenon-s3-") as name:
        folder = Path(name)
        keys = dict(zip(("accessKey", "secretKey"), S3_KEYS.values(), strict=True))
        identity = {"name": "tester", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
        (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = (
            "-ip=127.0.0.1 -ip.bind=127.0.0.1 -dir=. -master.peers=none -master.telemetry=false "
            "-master.volumeSizeLimitMB=1024 -volume.max=50 -filer.localSocket=filer "
            "-s3 -s3.config=s3.json -s3.port.iceberg=0 -s3.localSocket=s3"
        )
        numbers = [f"-{name}={port}" for name, port in zip(names, ports, strict=True)]
        server = S3(ports[0])
        with running([weed, "server", *options.split(), *numbers], folder, server.takes_objects):
            yield server


@dataclass
class Mailpit:
    smtp_port: int
    http_port: int

    def get(self, path: str) -> bytes:
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{self.http_port}{path}") as response:
            return bytes(response.read())

    def is_ready(self) -> bool:
        try:
            self.get("/readyz")
            socket.create_connection(("127.0.0.1", self.smtp_port)).close()
        except OSError:
            return False
        return True

    def mails(self) -> list[Any]:
        """As mailpit reads them, the oldest first, each with its "raw" bytes."""
        paths = [f"/api/v1/message/{it['ID']}" for it in json.loads(self.get("/api/v1/messages"))["messages"]]
        return [{**json.loads(self.get(path)), "raw": self.get(f"{path}/raw")} for path in reversed(paths)]


@contextmanager
def mailpit(*options: str) -> Iterator[Mailpit]:
    program = programs("mailpit", "mailpit=1.30.1") / "mailpit"
    server = Mailpit(*free_ports(2))
    addresses = [f"--smtp=127.0.0.1:{server.smtp_port}", f"--listen=127.0.0.1:{server.http_port}"]
    quiet = ["--database=mail.db", "--disable-version-check", "--smtp-disable-rdns"]
    with (
        tempfile.TemporaryDirectory(prefix="tenon-mail-") as folder,
        running([program, *addresses, *quiet, *options], Path(folder), server.is_ready),
    ):
        yield server
