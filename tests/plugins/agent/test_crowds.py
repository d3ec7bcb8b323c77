"""Many agents in one project, and kills at random points: nothing is lost, and nothing is done twice."""

import os
import random
import signal
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from loopback import serving, without_proxies
from puppet import events_of
from scripts import install_script
from served import serve
from workspace_driver import repository

AGENTS = 20


def script_of(tenon, name, *calls):
    steps = [{"calls": [{"name": tool, "input": value}]} for tool, value in calls]
    return f"script:{tenon.write(f'../{name}.json', [*steps, {'text': 'Done.'}])}"


def test_twenty_agents_edit_one_file_and_draw_from_one_sequence(tenon):
    shared = tenon.write("shared.txt", "".join(f"slot {n}.\n" for n in range(AGENTS)))
    repository(tenon.root)

    def run(n):
        edit = {"path": "shared.txt", "edits": [{"old": f"slot {n}.", "new": f"slot {n}, by {n}."}]}
        model = script_of(
            tenon,
            n,
            ("edit_file", edit),
            ("shell", {"command": f"echo {n} >> log.txt"}),
            ("write_file", {"path": f"own/{n}.txt", "content": str(n)}),
        )
        events = events_of(tenon.run("--yes", "--json", "run", "task", "--model", model, timeout=300))
        return events, tenon.json("sequence", "next", "N", timeout=300)["value"]

    with ThreadPoolExecutor(AGENTS) as pool:
        runs, numbers = zip(*pool.map(run, range(AGENTS)), strict=True)
    assert [it for events in runs for it in events if it["type"] == "callFinished" and it["parts"][0]["error"]] == []
    assert shared.read_text() == "".join(f"slot {n}, by {n}.\n" for n in range(AGENTS))
    assert sorted(map(int, (tenon.root / "log.txt").read_text().split())) == list(range(AGENTS))
    assert len(set(numbers)) == len(list((tenon.root / "own").iterdir())) == AGENTS
    assert [it["status"] for it in tenon.json("history", "list", "--limit", 100)] == ["completed"] * AGENTS


def test_a_request_through_a_broker_that_is_killed_is_never_sent_twice(tenon):
    """The broker is a part of the host."""
    chance, kills = random.Random(3), 0
    with serving() as server:
        server.routes["/"] = b"taken"
        host = f"shop.localhost:{server.server_port}"
        without_proxies(tenon).settings({"permissions": {"network": {"allow": [host]}}})
        orders = [("shell", {"command": f"curl -sS --noproxy 127.0.0.1 -d {n} http://{host}/"}) for n in range(40)]
        words = ["run", "task", "--model", script_of(tenon, "orders", *orders)]
        while True:
            with tenon.start("--json", "--yes", *words, stdout=subprocess.PIPE) as process:
                process.stdout.readline()
                with suppress(subprocess.TimeoutExpired):
                    process.communicate(timeout=chance.uniform(0, 0.08) * (1 + kills / 10))
                process.kill()
            kills += process.returncode == -signal.SIGKILL
            (run,) = tenon.json("history", "list")
            if run["status"] == "completed":
                break
            words = ["history", "resume", run["id"]]
    sent = Counter(int(it["body"]) for it in server.seen if it["body"])
    events = events_of(tenon.run("history", "export", run["id"]))
    results = [it["parts"][0]["text"] for it in events if it["type"] == "callFinished"]
    assert kills > 0 and max(sent.values()) == 1 and len(results) == len(orders)
    assert all(n in sent if it.startswith("taken") else it.startswith("interrupted") for n, it in enumerate(results))


LEDGER = """
import time
from tenon import db
module.migration(1, "CREATE TABLE notes_all (number BIGINT)")

@module.action("book")
def book(number: int, call: Call) -> int:
    call.use(db.execute("INSERT INTO notes_all VALUES ($1)", [number]))
    time.sleep(0.005)
    return number
"""


def interpreters_below(pid):
    children = [int(it) for task in Path(f"/proc/{pid}/task").glob("*/children") for it in task.read_text().split()]
    own = [pid] if Path(f"/proc/{pid}/comm").read_text().startswith("python") else []
    return own + [it for child in children for it in interpreters_below(child)]


def test_a_script_that_is_killed_starts_again_and_no_call_is_repeated(tenon):
    tenon.env["PATH"] = f"/usr/bin:{tenon.env['PATH']}"
    install_script(tenon, LEDGER, requires=["db"], permissions={"kinds": ["migration"]})
    chance = random.Random(7)
    with serve(tenon) as server, ThreadPoolExecutor(4) as pool:

        def book(number):
            return server.post("/v1/dispatch", {"name": "book", "input": {"number": number}}).json

        answers = []
        for _ in range(8):
            # A module that keeps crashing gets a pause.
            while "error" in (answer := book(len(answers))):
                assert answer["error"]["code"] == "unavailable", answer
                answers.append(answer)
                time.sleep(0.05)
            answers.append(answer)
            running = pool.map(book, range(len(answers), len(answers) + 12))
            time.sleep(chance.uniform(0, 0.015))
            with suppress(FileNotFoundError, ProcessLookupError):
                for pid in interpreters_below(server.process.pid):
                    os.kill(pid, signal.SIGKILL)
            answers += running
    rows = Counter(int(number) for (number,) in tenon.sql("SELECT number FROM notes_all"))
    assert max(rows.values()) == 1 and all(it["result"] in rows for it in answers if "error" not in it)
    assert any("SIGKILL" in it["error"]["message"] for it in answers if "error" in it)
