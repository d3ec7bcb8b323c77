"""What a burst of work takes is given back, though lighter work goes on."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from clerk import BEGIN, COMMIT, NOTES, Clerk, sql
from mcp_clients import over_stdio
from puppet import eventually
from served import serve

BURST = 40


def threads_of(process):
    return len(os.listdir(f"/proc/{process.pid}/task"))


def connections_of(process):
    """Each connection to SQLite has the log open."""
    count = 0
    for link in Path(f"/proc/{process.pid}/fd").iterdir():
        with suppress(FileNotFoundError):
            count += link.readlink().name == "db.sqlite-wal"
    return count


def falls_to(most, count, light_work):
    assert count() > most

    def fallen():
        light_work()
        return count() <= most

    eventually(fallen)


def test_the_threads_of_handlers_end(tenon):
    tenon.fixture("site")
    with serve(tenon) as server, ThreadPoolExecutor(BURST) as pool:

        def request():
            assert server.get("/show/x").status == 200

        request()
        before = threads_of(server.process)
        waiting = [pool.submit(server.get, f"/wait/n{n}") for n in range(BURST)]
        eventually(lambda: len(list(tenon.root.glob("n*.waiting"))) == BURST)
        for n in range(BURST):
            tenon.write(f"n{n}", "")
        assert {it.result().body for it in waiting} == {b"waited"}
        falls_to(before + BURST // 4, lambda: threads_of(server.process), request)


def test_the_threads_of_mcp_requests_end_and_come_again(tenon):
    tenon.fixture("mcp_fixture")
    with over_stdio(tenon, revision="2025-11-25") as client:

        def burst():
            for _ in range(BURST):
                client.start("tools/call", name="wait_for_cancellation", arguments={})
            eventually(lambda: threads_of(client.process) > BURST)
            for number in client.methods:
                client.notify("notifications/cancelled", requestId=number)

        client.text("test_simple_text")
        before = threads_of(client.process)
        burst()
        falls_to(before + BURST // 4, lambda: threads_of(client.process), lambda: client.text("test_simple_text"))
        burst()


def test_connections_to_the_database_are_closed(tenon):
    tenon.settings({"database": {"busySeconds": 120}})
    clerk = Clerk(tenon).install(NOTES)
    with serve(tenon) as server, ThreadPoolExecutor(12) as pool:

        def does(*steps):
            assert server.post("/v1/tools/clerk", {"steps": steps}).status == 200

        does(sql("SELECT * FROM notes"))
        steps = [BEGIN, sql("DELETE FROM notes", transaction="open"), {"await": "over"}, COMMIT]
        writers = [pool.submit(does, *steps) for _ in range(12)]
        eventually(lambda: connections_of(server.process) >= 12)
        clerk.release("over")
        for writer in writers:
            writer.result()
        falls_to(4, lambda: connections_of(server.process), lambda: does(sql("SELECT * FROM notes")))
