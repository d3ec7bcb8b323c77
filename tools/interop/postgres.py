"""A real PostgreSQL with pgvector, from conda-forge, for tests and benchmarks. It listens on 127.0.0.1 alone."""

import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from conda import ROOT, programs

PACKAGES = ("postgresql=18.6", "pgvector=0.8.1")
PASSWORD = "s3cret-of-the-tests"


class Postgres:
    """Its databases belong to the role `tenon`, which has no special rights."""

    def __init__(self, folder: Path, settings: dict[str, str]) -> None:
        self.bin = programs("postgres", *PACKAGES)
        self.folder = folder
        self.data = folder / "data"
        self.wrapper: list[str] = []  # A command that the server is started under.
        self.numbers = itertools.count(1)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port: int = free.getsockname()[1]
        (folder / "password").write_text(PASSWORD)
        if ROOT:
            shutil.chown(folder, "nobody")
        # A collation that does not sort by bytes, as most servers have.
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en"]
        login = ["--username=postgres", "--auth=scram-sha-256", "--pwfile=password"]
        self.as_owner("initdb", "--no-sync", *locale, *login)
        own = {"listen_addresses": "127.0.0.1", "port": str(self.port), "unix_socket_directories": ""}
        with (self.data / "postgresql.conf").open("a") as file:
            file.writelines(f"{name} = '{value}'\n" for name, value in (own | settings).items())

    def as_owner(self, program: str, *words: str) -> None:
        user = pwd.getpwnam("nobody")
        done = subprocess.run(
            [*self.wrapper, self.bin / program, *words],
            cwd=self.folder,
            env={"PGDATA": str(self.data), "PATH": os.defpath},
            user=user.pw_uid if ROOT else None,
            group=user.pw_gid if ROOT else None,
            extra_groups=[] if ROOT else None,
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            log = self.folder / "log"
            raise RuntimeError(done.stderr + (log.read_text()[-2000:] if log.exists() else ""))

    def start(self) -> None:
        self.as_owner("pg_ctl", "start", "--log=log")

    def stop(self, mode: str = "immediate") -> None:
        """`immediate` is a crash: it writes nothing more, and recovers from its log at the next start."""
        self.as_owner("pg_ctl", "stop", f"--mode={mode}")

    def url(self, database: str, role: str = "tenon") -> str:
        return f"postgres://{role}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def sql(self, url: str, *statements: str) -> list[list[str]]:
        options = ["--no-psqlrc", "--quiet", "--no-align", "--tuples-only", "--field-separator-zero"]
        commands = [f"--command={statement}" for statement in statements]
        text = subprocess.check_output(
            [self.bin / "psql", *options, "--set=ON_ERROR_STOP=1", *commands, url], text=True
        )
        return [line.split("\0") for line in text.splitlines()]

    def administer(self, *statements: str) -> list[list[str]]:
        return self.sql(self.url("postgres", "postgres"), *statements)

    def new_database(self) -> str:
        """The URL of an empty one that has the extension `vector`. Only the latest two are kept."""
        number = next(self.numbers)
        # Files that have not reached the disk yet are much quicker to delete.
        drop = f"DROP DATABASE IF EXISTS test{number - 2} WITH (FORCE)"
        self.administer(*[drop] * (number > 2), f"CREATE DATABASE test{number} OWNER tenon")
        return self.url(f"test{number}")


@contextmanager
def running(durable: bool = False) -> Iterator[Postgres]:
    """With `durable` it has PostgreSQL's defaults. Without, it skips what only a power cut would show."""
    quick = {"fsync": "off", "full_page_writes": "off", "scram_iterations": "1"}
    with tempfile.TemporaryDirectory(prefix="tenon-postgres-") as folder:
        server = Postgres(Path(folder), {} if durable else quick)
        server.start()
        try:
            role = f"CREATE ROLE tenon LOGIN PASSWORD '{PASSWORD}'"
            server.sql(server.url("template1", "postgres"), "CREATE EXTENSION vector", role)
            yield server
        finally:
            if (server.data / "postmaster.pid").exists():
                server.stop()
