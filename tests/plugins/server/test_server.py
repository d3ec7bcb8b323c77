"""The server's own work: routes, sign-in, provenance, limits and the drain."""

import http.client
import json
import random
import re
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from email.utils import format_datetime, parsedate_to_datetime

import pytest
from prometheus_client.parser import text_string_to_metric_families
from puppet import eventually
from served import events_in, make_key, serve


@pytest.fixture
def site(tenon):
    tenon.fixture("site")
    return tenon


@pytest.fixture
def server(site):
    with serve(site) as served:
        yield served


def limited(tenon, **limits):
    tenon.settings({"server": {"limits": limits}})
    return serve(tenon)


def await_note(tenon, name):
    eventually((tenon.root / name).exists)


def refuses_connections(server):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", server.port)) != 0


def test_a_route_gets_the_decoded_request_and_who_signed_in(server):
    seen = server.get("/show/a%20b/%C3%BC?q=1+2&empty", X_Note="hello").json
    assert (seen["params"], seen["query"]) == ({"first": "a b", "second": "ü"}, {"q": "1 2", "empty": ""})
    assert (seen["headers"]["x-note"], seen["peer"]) == ("hello", "127.0.0.1")
    assert "authorization" not in seen["headers"]
    assert (seen["caller"]["audience"], seen["caller"]["transport"]) == ("staff", "http")
    assert seen["caller"]["identity"]["id"] == "key:" + server.key.split("_")[1]


def test_the_most_exact_route_wins(server):
    assert server.get("/show/plain/x").json["params"] == {"second": "x"}
    assert server.get("/show/a/b/c").json["params"] == {"rest": "a/b/c"}
    assert (server.get("/nowhere").status, server.get("/unlisted").status) == (404, 404)
    wrong = server.get("/obey")
    assert (wrong.status, wrong.headers["allow"]) == (405, "POST")
    assert format_datetime(parsedate_to_datetime(wrong.headers["date"]), usegmt=True) == wrong.headers["date"]


@pytest.mark.parametrize("path", ["/show/../open", "/show/%2e%2e%2fx", "/show/%zz", "/show/%ff", "/open?a=1&a=2"])
def test_a_doubtful_target_is_refused(server, path):
    assert server.get(path).status == 400


def test_a_route_needs_a_key_unless_it_is_open(site, server):
    for key in (None, "nonsense", server.key[:-1] + "x"):
        refused = server.get("/show/x", key=key)
        assert (refused.status, refused.headers["www-authenticate"]) == (401, "Bearer")
        assert "auth key create" in refused.error["hint"]
    caller = server.get("/open").json["caller"]
    assert (caller["audience"], "identity" in caller) == ("agent", False)
    assert server.get("/health", key=None).json == {"status": "ok"}
    assert (server.get("/staff").status, server.get("/staff", key=make_key(site, "agent")).status) == (200, 403)


def test_health_follows_the_database_and_tells_only_the_log_why(site, server):
    file = site.home / "state/db.sqlite"
    kept = file.rename(site.top / "kept")
    file.mkdir()
    eventually(lambda: server.get("/health", key=None).status == 503)
    assert server.get("/health", key=None).json == {"status": "unavailable", "failing": ["database"]}
    file.rmdir()
    kept.rename(file)
    eventually(lambda: server.get("/health", key=None).status == 200)
    assert server.stop().count("the health check 'database' fails") == 1


def test_keys_are_stored_hashed_and_end_when_revoked_or_expired(site, server):
    made = site.json("auth", "key", "create", "robot")
    assert (made["role"], made["status"], made["expires"] > made["created"]) == ("agent", "active", True)
    assert server.get("/show/x", key=made["key"]).json["caller"]["identity"]["name"] == "robot"
    stored = b"".join(file.read_bytes() for file in site.home.rglob("db.sqlite*"))
    assert made["id"].encode() in stored
    assert made["key"][-64:].encode() not in stored + site.run("auth", "key", "list").stdout

    site.run("auth", "key", "revoke", made["id"])
    assert server.get("/show/x", key=made["key"]).error["message"] == "the key is revoked"
    brief = make_key(site, "staff", "--expires", "1s")
    eventually(lambda: server.get("/show/x", key=brief).status == 401)
    assert [key["status"] for key in site.json("auth", "key", "list")] == ["active", "revoked", "expired"]


def test_the_key_verbs_explain_bad_input(tenon):
    assert re.fullmatch(r"tenon_\w{77}\n", tenon.run("auth", "key", "create", "--expires", "never").out)
    for lifetime in ("0d", "-1d", "soon", "5", "99999999d"):
        assert "90d" in tenon.error("auth", "key", "create", f"--expires={lifetime}", status=2)["hint"]
    assert tenon.error("auth", "key", "revoke", "nobody")["code"] == "not_found"


def test_another_adapter_signs_callers_in_and_a_broken_one_refuses(server):
    assert server.get("/staff", key=None, X_Badge="staff").json["caller"]["identity"]["id"] == "badge:staff"
    for badge in ("throw", "all"):
        assert server.get("/show/x", key=None, X_Badge=badge).status == 500


def test_without_an_adapter_nobody_signs_in(tenon):
    key = make_key(tenon)
    tenon.settings({"modules": {"disabled": ["auth", "console"]}})
    with serve(tenon, key=key) as server:
        assert "No module signs" in server.get("/metrics").error["hint"]


def test_middleware_adds_to_a_request_or_ends_it(server):
    for path in ("/screened/x", "/%73creened/x"):
        passed = server.get(path)
        assert (passed.headers["x-screened"], passed.json["context"]) == ("yes", {"tenant": "north"})
    assert server.get("/screened/x?refuse").status == 403
    diverted = server.get("/screened/x?divert")
    assert (diverted.status, diverted.headers["location"], diverted.body) == (302, "/elsewhere", b"diverted")
    assert server.get("/screened/x?divert", key=None).status == 401
    assert "x-screened" not in server.get("/show/x?refuse").headers


def test_a_confined_module_s_routes_work_from_its_worker(tenon):
    tenon.fixture("site", requires=[], permissions={"write": ["."], "kinds": ["route", "middleware", "authAdapter"]})
    tenon.env["TENON_MODULES_WORKERS"] = "site"
    with serve(tenon) as server:
        assert server.get("/screened/x").json["context"] == {"tenant": "north"}
        assert len(server.post("/obey", {"head": {}, "parts": 20}).body) == 20 * 65536
        with server.socket(server.head("GET /wait/go HTTP/1.1")):
            await_note(tenon, "go.waiting")
        await_note(tenon, "go.cancelled")


def test_host_and_origin_are_checked(site):
    site.settings({"server": {"allowedHosts": ["Tenon.test"], "allowedOrigins": ["https://app.test"]}})
    with serve(site) as server:
        for host in ("localhost", f"[::1]:{server.port}", "tenon.test:443"):
            assert server.get("/health", Host=host, Origin=f"http://{host}").status == 200
        for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test"):
            assert "allowedHosts" in server.get("/health", Host=host).error["hint"]
        for origin in ("https://other.test", "null", "", "http://127.0.0.1:1", "http://app.test"):
            assert server.get("/health", Origin=origin).status == 403
        for hosts in (b"", b"Host: localhost\r\nHost: localhost\r\n"):
            assert server.raw(b"GET /health HTTP/1.1\r\nConnection: close\r\n%s\r\n" % hosts).split()[1] == b"400"

        asked = server.ask(
            "OPTIONS", "/show", key=None, Origin="https://app.test", Access_Control_Request_Headers="authorization"
        )
        assert (asked.status, asked.headers["access-control-allow-headers"]) == (204, "authorization")
        allowed = server.post("/show", Origin="https://app.test")
        assert allowed.headers["access-control-allow-origin"] == "https://app.test"


def test_each_error_code_has_its_status(server):
    statuses = {
        **{"validation": 400, "unauthorized": 401, "forbidden": 403, "not_found": 404, "conflict": 409},
        **{"read_only": 423, "approval_required": 428, "cancelled": 499, "internal": 500, "db_busy": 503},
        **{"unavailable": 503, "timeout": 504},
    }
    for code, status in statuses.items():
        answer = server.post("/obey", {"error": code})
        assert (answer.status, answer.error) == (status, {"code": code, "message": "as ordered", "hint": "Order less."})
    assert server.post("/obey", b'{"a": ').status == 400


def test_a_route_cannot_break_the_framing(server):
    for result in ({"headers": {"x-a": "1\r\nx-b: 2"}}, {"headers": {"a b": "1"}}, {"status": 101}, "text"):
        answer = server.post("/obey", {"result": result})
        assert (answer.status, "module 'site'" in answer.error["message"]) == (500, True)
    answer = server.post("/obey", {"result": {"headers": {"Content-Length": "1", "Set-Cookie": "a=1\nb=2"}}})
    assert (answer.body, answer.headers.get_all("set-cookie")) == (b"obeyed", ["a=1", "b=2"])


def test_starting_the_server_approves_no_request(server):
    assert server.post("/obey", {"ask": True}).error["code"] == "approval_required"


def test_one_connection_serves_requests_in_order(server):
    said = server.raw(
        server.head("HEAD /health HTTP/1.1")
        + server.head("POST /show HTTP/1.1", "Transfer-Encoding: chunked")
        + b"3\r\nabc\r\n2\r\nde\r\n0\r\n\r\n"
        + server.head("GET /health HTTP/1.0")
    )
    assert re.findall(rb'HTTP/1.\d 200|"size":5|"ok"', said) == [
        *(b"HTTP/1.1 200", b"HTTP/1.1 200", b'"size":5', b"HTTP/1.0 200", b'"ok"')
    ]


@pytest.mark.parametrize(
    "lines", [["Content-Length: 1", "Transfer-Encoding: chunked"], ["Transfer-Encoding: gzip"], ["Content-Length: -1"]]
)
def test_a_body_of_doubtful_length_ends_the_connection(server, lines):
    said = server.raw(server.head("POST /show HTTP/1.1", *lines) + server.head("GET /health HTTP/1.1"))
    assert re.findall(rb"HTTP/1.1 \d+", said) == [b"HTTP/1.1 400"]


def test_rubbish_gets_an_answer_and_the_server_goes_on(server):
    assert b"not valid HTTP" in server.raw(b"\x16\x03\x01 hello\r\n\r\n")
    assert server.get("/health").status == 200


def test_bodies_and_headers_have_limits(site):
    with limited(site, bodyBytes=200_000, headerBytes=2000) as server:
        assert server.post("/show", bytes(200_000)).json["size"] == 200_000
        assert "server.limits.bodyBytes" in server.post("/show", bytes(200_001)).error["hint"]
        assert server.post("/show", iter([bytes(100_000)] * 3)).status == 413
        assert (server.post("/small", bytes(10)).status, server.post("/small", bytes(11)).status) == (200, 413)
        assert server.get("/health", X_Big="x" * 2000).status == 431
        assert server.get("/health", **{f"X{n}": "x" * 100 for n in range(40)}).status == 431


def test_a_large_body_is_asked_for_only_after_sign_in(server):
    head = server.head("POST /show HTTP/1.1", "Content-Length: 3", "Expect: 100-continue", "Connection: close")
    with server.socket(head) as opened, opened.makefile("rb") as said:
        assert said.readline() == b"HTTP/1.1 100 Continue\r\n"
        opened.sendall(b"abc")
        assert b'"size":3' in said.read()
    assert server.raw(b"POST /show HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999\r\n\r\n").split()[1] == b"401"


def test_a_route_can_take_its_body_as_a_stream(server):
    body = random.Random(1).randbytes(9 << 20)
    connection = server.connect()
    for sent, expected in ((body, body), (b"", b""), (iter([b"a", body[:200_000], b"z"]), b"a%bz" % body[:200_000])):
        assert server.ask("PUT", "/echo", sent, connection=connection).body == expected
        assert connection.sock
    assert server.ask("PUT", "/echo", iter([body, b"!"])).status == 413
    assert server.raw(server.head("PUT /echo HTTP/1.1", "Content-Length: 9999999")).split()[1] == b"413"


def test_a_streamed_body_is_asked_for_only_when_its_route_reads(server):
    lines = ("Content-Length: 3", "Expect: 100-continue")
    assert server.raw(server.head("PUT /echo?refuse HTTP/1.1", *lines)).split()[1] == b"403"
    with server.socket(server.head("PUT /echo HTTP/1.1", *lines, "Connection: close")) as opened:
        assert opened.recv(100) == b"HTTP/1.1 100 Continue\r\n\r\n"
        opened.sendall(b"abc")
        assert opened.makefile("rb").read().endswith(b"\r\n\r\nabc")


def test_a_streamed_body_that_is_cut_is_an_error_and_not_an_end(site, server):
    with server.socket(server.head("PUT /echo HTTP/1.1", "Content-Length: 9", "Expect: 100-continue")) as opened:
        opened.recv(100)
        opened.sendall(b"abc")
    await_note(site, "cut")


def test_an_idle_client_is_dropped_but_not_one_that_waits_for_a_handler(site):
    with limited(site, idleSeconds=0.5) as server, ThreadPoolExecutor() as pool:
        waiting = pool.submit(server.get, "/wait/go")
        await_note(site, "go.waiting")
        for sent in (b"", b"GET /hea", server.head("POST /show HTTP/1.1", "Content-Length: 5") + b"ab"):
            assert server.raw(sent) == b""
        site.write("go", "")
        assert waiting.result().body == b"waited"


def test_connections_have_a_limit(site):
    with limited(site, connections=2) as server:
        with server.open("GET", "/subscribe"), server.open("GET", "/subscribe"):
            assert "server.limits.connections" in server.get("/health").error["hint"]
        eventually(lambda: server.get("/health").status == 200)


def test_each_caller_has_a_rate_of_its_own(site):
    with limited(site, requestsPerSecond=0.001, burst=2) as server:
        assert [server.get("/show/x", key="wrong").status for _ in range(3)] == [401, 401, 429]
        assert [server.get("/show/x").status for _ in range(3)] == [200, 200, 429]
        assert int(server.get("/show/x").headers["retry-after"]) > 100
        assert server.get("/show/x", key=make_key(site)).status == 200


def test_slow_handlers_hold_up_no_other_request(site, server):
    with ThreadPoolExecutor(40) as pool:
        waiting = [pool.submit(server.get, f"/wait/n{n}") for n in range(40)]
        for n in range(40):
            await_note(site, f"n{n}.waiting")
        assert server.get("/show/x").status == 200
        for n in range(40):
            site.write(f"n{n}", "")
        assert {it.result().body for it in waiting} == {b"waited"}


def test_a_client_that_leaves_cancels_its_call_even_when_all_handlers_are_busy(site):
    with limited(site, handlers=1) as server:
        with server.socket(server.head("GET /wait/go HTTP/1.1")):
            await_note(site, "go.waiting")
        await_note(site, "go.cancelled")
        server.open("GET", "/subscribe").close()
        await_note(site, "unsubscribed")


def test_health_and_metrics_are_answered_while_all_handlers_are_busy(site):
    with limited(site, handlers=1) as server, server.socket(server.head("GET /wait/go HTTP/1.1")):
        await_note(site, "go.waiting")
        assert [server.get(path).status for path in ("/health", "/metrics")] == [200, 200]


def test_a_stream_arrives_whole_or_visibly_cut(server):
    body = server.post("/obey", {"head": {}, "parts": 200}).body
    assert body == b"".join(bytes([97 + n % 26]) * 65536 for n in range(200))
    with pytest.raises(http.client.IncompleteRead):
        server.post("/obey", {"head": {}, "parts": 1, "error": "unavailable"})


def test_open_streams_hold_no_handler(site):
    with limited(site, handlers=1) as server, ExitStack() as streams:
        opened = [streams.enter_context(server.open("GET", "/subscribe")) for _ in range(50)]
        assert "tenon_http_streams 50\n" in server.get("/metrics").body.decode()
        server.post("/publish", b"two\nlines")
        for stream in opened:
            assert next(events_in(stream)) == {"event": "news", "id": "1", "data": "two\nlines"}


def test_a_subscriber_that_does_not_read_holds_up_nobody(server):
    with server.open("GET", "/subscribe") as stuck:
        for _ in range(30):
            assert server.post("/publish", b"x" * 1_000_000).status == 204
        with pytest.raises(http.client.IncompleteRead):
            stuck.read()


def test_sigterm_finishes_running_calls_and_ends_the_rest(site, server):
    with ThreadPoolExecutor() as pool, server.open("GET", "/subscribe") as stream, server.socket() as idle:
        waiting = pool.submit(server.get, "/wait/go")
        assert server.get("/wait/later?early").status == 202
        await_note(site, "go.waiting")
        server.process.send_signal(signal.SIGTERM)
        eventually(lambda: refuses_connections(server))
        assert (stream.read(), idle.recv(1)) == (b"", b"")
        site.write("go", "")
        assert (waiting.result().body, waiting.result().headers["connection"]) == (b"waited", "close")
    site.write("later", "")
    assert (server.process.wait(60), server.log.read_text()) == (0, "")
    assert (site.root / "later.done").exists()


def test_a_drain_has_an_end(site):
    with limited(site, drainSeconds=0.1) as server, server.socket(server.head("GET /wait/go HTTP/1.1")):
        await_note(site, "go.waiting")
        server.get("/wait/later?early")
        assert "drainSeconds" in server.stop()
    assert {"go.cancelled", "later.cancelled"} <= {file.name for file in site.root.iterdir()}


def test_metrics_count_by_route_and_need_a_key(server):
    assert server.get("/metrics", key=None).status == 401
    for path in ("/show/a", "/show/b", "/no%22where"):
        server.get(path)
    samples = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(server.get("/metrics").body.decode())
        for sample in family.samples
    }
    assert samples["tenon_http_requests_total", "GET /show/{rest...}", "200"] == 2
    assert samples["tenon_http_requests_total", "", "404"] == 1
    assert samples["tenon_http_response_seconds_bucket", "GET /show/{rest...}", "+Inf"] == 2


def test_a_module_serves_its_own_routes_without_keys_only_on_loopback(site):
    def listening(address, *modules):
        return "site", "listen", "--input", json.dumps({"address": address, "modules": modules, "anonymous": True})

    with serve(site, *listening("127.0.0.1:0", "site"), key=None) as server:
        assert server.get("/unlisted").json["caller"]["audience"] == "agent"
        assert (server.get("/staff").status, server.get("/health").status) == (403, 404)
    # This spelling does not count as loopback.
    assert site.error(*listening("[::ffff:127.0.0.1]:0", "site"))["code"] == "forbidden"
    assert "must name its modules" in site.error(*listening("127.0.0.1:0"), status=2)["message"]


def test_a_server_that_cannot_start_says_why(site, server):
    for address in ("7420", "127.0.0.1", "127.0.0.1:99999", ":80"):
        assert "HOST:PORT" in site.error("serve", "--listen", address, status=2)["hint"]
    assert site.error("serve", "--listen", f"127.0.0.1:{server.port}")["code"] == "conflict"
    for route, cause in (
        ("GET /health", "is also one of module"),
        ("health", "wrong name"),
        ("GET /{a...}/b", "wrong"),
    ):
        site.settings({"site": {"routes": [route]}})
        assert cause in site.error("serve", "--listen", "127.0.0.1:0", status=None)["message"]
