"""The queue on a real PostgreSQL with its default settings: beside pg-boss, and while everything crashes."""

import json
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

from measure import BUILD, HERE, SOURCE, TENON, Bench, Figure

sys.path.append(str(SOURCE / "tools/interop"))
from postgres import Postgres, running

ROUNDS = 3
WORKERS = 3


def wait_until(condition: Callable[[], bool], pause: float) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        if time.monotonic() > deadline:
            raise RuntimeError("the jobs were not done within five minutes")
        time.sleep(pause)


class Site:
    """Tenon with the module tally, on a new database."""

    def __init__(self, bench: Bench, server: Postgres, **settings: float) -> None:
        self.bench, self.server, self.url = bench, server, server.new_database()
        modules = bench.folder / "modules"
        shutil.copytree(BUILD / "tests/modules/tally", modules / "tally", dirs_exist_ok=True)
        self.env = {**bench.env, "TENON_MODULE_PATH": str(modules)}
        self.settings = bench.folder / "jobs.json"
        self.settings.write_text(json.dumps({"database": {"url": self.url}, "jobs": settings}))

    def start(self, *words: str) -> subprocess.Popen[bytes]:
        command: list[str | Path] = [TENON, "--json", "--config", self.settings, *words]
        return subprocess.Popen(command, cwd=self.bench.folder, env=self.env, stdout=subprocess.DEVNULL)

    def run(self, *words: str, processes: int = 1) -> None:
        if any([process.wait() for process in [self.start(*words) for _ in range(processes)]]):
            raise RuntimeError(f"`tenon {' '.join(words)}` failed")

    def numbers(self, query: str) -> list[int]:
        return [int(it) for it in self.server.sql(self.url, query)[0]]

    def done(self) -> int:
        return self.numbers("SELECT count(*) FROM jobs_queue WHERE state = 'done'")[0]

    def check(self, count: int, effects: int) -> None:
        marks = self.numbers("SELECT count(*), count(DISTINCT number) FROM tally_marks")
        if self.done() != count or marks != [effects, effects]:
            raise RuntimeError(f"of {count} jobs {self.done()} are done, with {marks[0]} effects of {marks[1]} jobs")


def storm(bench: Bench, server: Postgres, count: int, kills: int, seed: int) -> tuple[float, int]:
    """Kills a worker at random points of the work, and crashes PostgreSQL at the middle one. It raises unless each job
    had its effect exactly once. Gives the seconds, and how many jobs were claimed more than once."""
    chance = random.Random(seed)
    site = Site(bench, server, leaseSeconds=2, pollSeconds=0.2)
    site.run("db", "migrate")
    site.run("tally", "fill", "tally.write", str(count), "--pause-ms", "20")
    began = time.perf_counter()
    workers = [site.start("worker") for _ in range(WORKERS)]

    def reached(point: int) -> Callable[[], bool]:
        return lambda: site.done() >= point

    try:
        for number, point in enumerate(sorted(chance.sample(range(1, count * 9 // 10), kills))):
            wait_until(reached(point), 0.02)
            if number == kills // 2:
                server.stop()
                server.start()
            victim = chance.randrange(WORKERS)
            workers[victim].kill()
            workers[victim].wait()
            workers[victim] = site.start("worker")
        wait_until(reached(count), 0.1)
        took = time.perf_counter() - began
    finally:
        for worker in workers:
            worker.kill()
            worker.wait()
    site.check(count, count)
    return took, site.numbers("SELECT count(*) FROM jobs_queue WHERE attempts > 1")[0]


def tenon_time(bench: Bench, server: Postgres, job: str, count: int) -> float:
    """Seconds a job, from before the workers start to after they have ended."""
    site = Site(bench, server)
    site.run("db", "migrate")
    site.run("tally", "fill", job, str(count))
    server.sql(site.url, "ANALYZE jobs_queue")
    server.administer("CHECKPOINT")
    began = time.perf_counter()
    site.run("worker", "--until-idle", processes=WORKERS)
    took = time.perf_counter() - began
    site.check(count, count if job == "tally.write" else 0)
    return took / count


def boss_time(bench: Bench, server: Postgres, style: str, count: int, batch: int, loops: int) -> float:
    """Seconds a job, from when its workers are up and connected to the last completion."""
    top = Path(subprocess.check_output([SOURCE / "tools/interop/install", "jobs"], text=True).strip())
    script = Path(shutil.copy(HERE / "drivers/pg_boss.mjs", bench.folder))
    if not (bench.folder / "node_modules").exists():
        (bench.folder / "node_modules").symlink_to(top / "jobs/node_modules")
    url = server.new_database()
    options = json.dumps({"count": count, "style": style, "batchSize": batch, "localConcurrency": loops})
    node: list[str | Path] = [top / "node/bin/node", script]
    bench.run([*node, "fill", url, options])
    server.sql(url, "ANALYZE pgboss.job")
    server.administer("CHECKPOINT")
    with ExitStack() as stack:
        pipe = subprocess.PIPE
        workers = [
            stack.enter_context(subprocess.Popen([*node, "work", url, options], stdin=pipe, stdout=pipe, bufsize=0))
            for _ in range(WORKERS)
        ]
        for worker in workers:
            assert worker.stdout and worker.stdout.readline() == b"ready\n"
        began = time.time()
        for worker in workers:
            assert worker.stdin and worker.stdin.write(b"go\n")
        left = "SELECT 1 FROM pgboss.job WHERE name = 'tally' AND state < 'completed' LIMIT 1"
        wait_until(lambda: not server.sql(url, left), 1)
    last = "SELECT extract(epoch FROM max(completed_on)), count(*) FROM pgboss.job WHERE name = 'tally'"
    [[ended, done], [marks]] = server.sql(url, f"{last} AND state = 'completed'", "SELECT count(*) FROM marks")
    if (int(done), int(marks)) != (count, 0 if style == "empty" else count):
        raise RuntimeError(f"pg-boss did {done} of {count} jobs, with {marks} effects")
    return (float(ended) - began) / count


def run(bench: Bench) -> Iterator[Figure]:
    with running(durable=True) as server:

        def compare(job: str, count: int, style: str, tunings: list[tuple[int, int]]) -> tuple[float, float]:
            """The medians. pg-boss gets the batch size and the loops a process that suit it best."""
            best = min(tunings, key=lambda it: boss_time(bench, server, style, count, *it))
            times = [
                (tenon_time(bench, server, job, count), boss_time(bench, server, style, count, *best))
                for _ in range(ROUNDS)
            ]
            return statistics.median(it[0] for it in times), statistics.median(it[1] for it in times)

        ours, theirs = compare("tally.empty", 50_000, "empty", [(100, 4), (500, 2), (2000, 1)])
        yield Figure("An empty job, of 50,000 on three workers", ours, "pg-boss, in batches", theirs, 1)
        ours, theirs = compare("tally.write", 10_000, "each", [(20, 8), (100, 8), (100, 3)])
        what = "A job that commits a row with its completion, of 10,000"
        yield Figure(what, ours, "pg-boss, a transaction a job", theirs, 1)
        together = statistics.median(boss_time(bench, server, "together", 10_000, 500, 2) for _ in range(ROUNDS))
        yield Figure("The same", ours, "pg-boss, a transaction for 500 jobs", together, None)

        calm, _ = storm(bench, server, 10_000, 0, seed=1)
        rough, again = storm(bench, server, 10_000, 20, seed=1)
        what = (
            f"10,000 jobs with 20 kills and a crash of PostgreSQL: none lost, each effect once, {again} claimed again"
        )
        yield Figure(what, rough, "without them", calm, None)
