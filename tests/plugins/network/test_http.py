"""The http module, through its contract, against servers on the loopback address."""

import gzip
import json
import signal
import socket
import subprocess
import threading

import pytest
from bundles import install, pack
from loopback import serving, without_proxies

SECRET = "s3cr3t"


@pytest.fixture
def server(tenon):
    without_proxies(tenon).fixture("http_driver")
    with serving() as it:
        yield it


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def errand(url, **request):
    own = {key: request.pop(key) for key in ("body", "stopAt", "pauseMs") if key in request}
    return {"request": {"url": url, **request}, **own}


def errands(tenon, *rounds):
    return tenon.json("errands", "--input", "-", stdin=json.dumps({"rounds": rounds}))


def fetch(tenon, url, **request):
    return errands(tenon, [errand(url, **request)])[0]


def failure(tenon, url, code, **request):
    error = fetch(tenon, url, **request)["error"]
    assert error["code"] == code, error
    assert error["hint"]
    assert SECRET not in json.dumps(error)
    return error["message"] + " " + error["hint"]


def raw(answer, hang=False):
    def route(it):
        it.wfile.write(answer)
        it.close_connection = True
        if hang:
            it.hang()

    return route


def redirect(to, status=302):
    return lambda it: it.reply(b"moved", status, Location=to)


def test_a_request_arrives_as_given_and_any_status_is_a_result(tenon, server):
    server.routes["/a"] = lambda it: it.reply("café".encode(), 418, X_Reply="yes")
    body = "x\0y" * 700_000
    got = fetch(tenon, server.url + "/a?q=1", method="PUT", headers={"X-One": "1", "X-Empty": ""}, body=body)
    assert (got["status"], got["body"], got["headers"]["x-reply"]) == (418, "café", "yes")
    (seen,) = server.seen
    assert (seen["method"], seen["path"], seen["body"]) == ("PUT", "/a?q=1", body.encode())
    assert (seen["headers"]["x-one"], seen["headers"]["x-empty"]) == ("1", "")
    assert not {"content-type", "expect"} & set(seen["headers"])


def test_methods_without_a_body_are_framed_correctly(tenon, server):
    server.routes["/"] = b"text"
    got = errands(tenon, *([errand(server.url, method=method)] for method in ("HEAD", "POST", "DELETE")))
    assert [it["body"] for it in got] == ["", "text", "text"]
    assert [it["headers"].get("content-length") for it in server.seen] == [None, "0", None]


def test_interim_repeated_folded_and_trailing_headers_are_read(tenon, server):
    server.routes["/"] = raw(
        b"HTTP/1.1 103 Early Hints\r\nLink: early\r\n\r\n"
        b"HTTP/1.1 200 OK\r\nA: 1\r\na: 2\r\nSet-Cookie: x=1\r\nSet-Cookie: y=2\r\nLong: one\r\n two\r\n"
        b"Transfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n0\r\nLate: 1\r\n\r\n"
    )
    got = fetch(tenon, server.url, stream=True)
    wanted = {"a": "1, 2", "set-cookie": "x=1\ny=2", "long": "one two", "transfer-encoding": "chunked"}
    assert (got["first"]["status"], got["first"]["headers"], got["body"]) == (200, wanted, "hi")


def test_bad_requests_are_refused_before_anything_is_sent(tenon, server):
    bad = [
        errand(server.url, headers={"X-Key": f"{SECRET}\r\nX-Other: 1"}),
        errand(server.url, headers={"X-Key": f"{SECRET}\0"}),
        errand(server.url, headers={f"Authorization: {SECRET}": ""}),
        errand(server.url, headers={"Content-Length": "3"}),
        errand(server.url, method="GET / HTTP/1.1\r\n"),
        errand(server.url + f"/{SECRET}\r\nX: 1"),
        errand(server.url + "/a\0b"),
        errand(tenon.write("file.txt", "text").as_uri()),
        errand(server.url.replace("http", "ftp")),
        errand(server.url.removeprefix("http://")),
        errand(""),
    ]
    got = errands(tenon, bad)
    assert [it["error"]["code"] for it in got] == ["validation"] * len(bad)
    assert SECRET not in json.dumps(got)
    assert not server.seen


def test_a_stream_arrives_before_it_ends_and_its_receiver_can_stop_it(tenon, server):
    server.routes["/"] = raw(b"HTTP/1.1 200 OK\r\n\r\ndata: one\n\n", hang=True)
    got = fetch(tenon, server.url, stream=True, stopAt="one")
    assert (got["first"]["status"], got["body"], got["error"]["message"]) == (200, "data: one\n\n", "seen enough")


def test_the_size_limit_counts_after_decompression(tenon, server):
    server.routes["/"] = lambda it: it.reply(gzip.compress(b"a" * 100_000), Content_Encoding="gzip")
    assert fetch(tenon, server.url, maxBytes=100_000)["body"] == "a" * 100_000
    for stream in (False, True):
        assert "larger than 99999" in failure(tenon, server.url, "validation", maxBytes=99_999, stream=stream)
    assert fetch(tenon, server.url, maxBytes=1000, decompress=False)["body"].startswith("\x1f")

    server.routes["/"] = lambda it: it.reply(gzip.compress(bytes(65 << 20), 1), Content_Encoding="gzip")
    assert f"larger than {64 << 20}" in failure(tenon, server.url, "validation")


@pytest.mark.parametrize(
    ("answer", "code", "cause"),
    [
        (b"", "unavailable", "ended before"),
        (b"HTTP/1.1 200 OK\r\nA: 1\r\n", "unavailable", "ended before"),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nshort", "unavailable", "ended before"),
        (b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nhi\r\n", "unavailable", "ended before"),
        (b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\nplain text", "unavailable", "decompressed"),
        (b"220 mail is ready\r\n", "unavailable", "not HTTP"),
        (b"HTTP/1.1 200 OK\r\n" + b"A: %s\r\n" % (b"a" * 1000) * 280, "validation", "headers"),
    ],
    ids=["nothing", "cut head", "cut body", "cut chunks", "false encoding", "other protocol", "huge head"],
)
def test_a_broken_response_is_an_error(tenon, server, answer, code, cause):
    server.routes["/"] = raw(answer)
    assert cause in failure(tenon, server.url, code, stream=True)


@pytest.mark.usefixtures("server")
def test_an_error_shows_the_origin_and_no_credentials(tenon, closed_port):
    said = failure(tenon, f"http://me:{SECRET}@127.0.0.1:{closed_port}/{SECRET}?key={SECRET}", "unavailable")
    assert f"http://127.0.0.1:{closed_port}" in said
    assert "cannot connect" in said


@pytest.mark.parametrize(("status", "method"), [(301, "GET"), (302, "GET"), (303, "GET"), (307, "POST"), (308, "POST")])
def test_a_redirect_keeps_or_drops_the_body_by_its_status(tenon, server, status, method):
    server.routes.update({"/d/a": redirect("b c", status), "/d/b%20c": b"there"})
    got = fetch(tenon, server.url + "/d/a", method="POST", body="sent", headers={"Content-Type": "a/b"}, stream=True)
    assert (got["first"]["status"], got["url"], got["body"]) == (200, server.url + "/d/b%20c", "there")
    last = server.seen[-1]
    kept = (b"sent", "a/b") if method == "POST" else (b"", None)
    assert (last["method"], last["body"], last["headers"].get("content-type")) == (method, *kept)


@pytest.mark.parametrize("in_url", [False, True])
def test_credentials_do_not_follow_a_redirect_to_another_origin(tenon, server, in_url):
    headers = {"X-Api-Key": SECRET, "Cookie": SECRET, "Accept": "a/b"} | ({} if in_url else {"Authorization": SECRET})
    url = server.url.replace("//", f"//me:{SECRET}@") if in_url else server.url
    with serving() as other:
        server.routes.update({"/": redirect("/same"), "/same": redirect(other.url.removeprefix("http:") + "/")})
        other.routes["/"] = b"done"
        got = fetch(tenon, url, headers=headers)
    assert got["body"] == "done"
    assert {"x-api-key", "cookie", "authorization"} <= set(server.seen[1]["headers"])
    assert set(other.seen[0]["headers"]) == {"host", "user-agent", "accept", "accept-encoding"}
    assert other.seen[0]["headers"]["accept"] == "a/b"


def test_redirects_are_limited_and_stay_on_http(tenon, server):
    server.routes.update({"/": redirect("/"), "/file": redirect(tenon.write("file.txt", SECRET).as_uri())})
    assert "more than 3" in failure(tenon, server.url, "conflict", maxRedirects=3)
    assert len(server.seen) == 4
    got = fetch(tenon, server.url, maxRedirects=0)
    assert (got["status"], got["body"]) == (302, "moved")
    assert "neither http" in failure(tenon, server.url + "/file", "forbidden")


def test_each_timeout_names_itself(tenon, server):
    server.routes["/"] = raw(b"HTTP/1.1 200 OK\r\n\r\nsome", hang=True)
    assert "silent for 50 ms" in failure(tenon, server.url, "timeout", stallTimeoutMs=50)
    assert "more than 50 ms" in failure(tenon, server.url, "timeout", timeoutMs=50)
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"https://127.0.0.1:{mute.getsockname()[1]}"
        assert "connecting" in failure(tenon, url, "timeout", connectTimeoutMs=50)


def test_a_slow_receiver_is_no_stall(tenon, server):
    server.routes["/"] = b"a" * 3_000_000
    got = fetch(tenon, server.url, stream=True, stallTimeoutMs=1500, pauseMs=1600)
    assert ("error" in got, len(got["body"])) == (False, 3_000_000)


def test_a_cancellation_ends_a_request_that_waits(tenon, server):
    arrived = threading.Event()
    server.routes["/"] = lambda it: (arrived.set(), it.hang())
    order = json.dumps({"rounds": [[errand(server.url)]]})
    with tenon.start("--json", "errands", "--input", order, stdout=subprocess.PIPE) as process:
        assert arrived.wait(60)
        process.send_signal(signal.SIGINT)
        assert json.loads(process.communicate(timeout=30)[0])[0]["error"]["code"] == "cancelled"


def test_requests_run_at_once_and_connections_are_reused(tenon, server):
    together = threading.Barrier(8)
    server.routes["/"] = lambda it: (together.wait(30), it.reply(b"met"))
    got = errands(tenon, *[[errand(server.url)] * 8] * 3)
    assert [it["body"] for it in got] == ["met"] * 24
    assert len({it["port"] for it in server.seen}) == 8


def test_the_environments_proxy_is_used_and_its_password_never_shown(tenon, server, closed_port):
    server.routes["/"] = b"direct"
    with serving() as proxy:
        proxy.routes[server.url + "/"] = b"by proxy"
        proxy.routes[server.url.removeprefix("http://")] = lambda it: it.reply(status=407)
        tenon.env["http_proxy"] = tenon.env["HTTPS_PROXY"] = proxy.url.replace("//", f"//me:{SECRET}@")
        assert fetch(tenon, server.url)["body"] == "by proxy"
        assert "proxy answered 407" in failure(tenon, server.url.replace("http", "https"), "unauthorized")
    for broken in (f"http://me:{SECRET}@127.0.0.1:{closed_port}", f"http://me:{SECRET}@127.0.0.1:x"):
        tenon.env["http_proxy"] = broken
        assert "http_proxy" in failure(tenon, server.url, "unavailable")
    tenon.env["no_proxy"] = "127.0.0.1"
    assert fetch(tenon, server.url)["body"] == "direct"


def test_a_certificate_is_verified_and_tls_is_not_given_up(tenon, server):
    pem = tenon.top / "server.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    pem.write_bytes(subprocess.check_output([*request.split(), "-keyout", "-"], stderr=subprocess.DEVNULL))
    with serving(pem) as secure:
        secure.routes.update({"/": b"private", "/down": redirect(server.url)})
        assert "SSL_CERT_FILE" in failure(tenon, secure.url, "forbidden")
        tenon.env["SSL_CERT_FILE"] = str(pem)
        assert fetch(tenon, secure.url)["body"] == "private"
        assert "without TLS" in failure(tenon, secure.url + "/down", "forbidden")
    assert not server.seen


def test_libcurl_is_not_loaded_before_the_first_request(tenon, server):
    def loads_libcurl(*rounds):
        order = json.dumps({"rounds": rounds})
        return "libcurl.so.4" in tenon.run("errands", "--input", order, env={"LD_DEBUG": "files"}).err

    assert not loads_libcurl()
    assert loads_libcurl([errand(server.url)])


@pytest.mark.parametrize("network", [False, True])
def test_an_installed_module_needs_the_permission_for_the_network(tenon, network):
    folder = without_proxies(tenon).fixture("http_driver", permissions={"network": network})
    install(tenon, pack(tenon, folder.rename(tenon.top / "built")))
    with serving() as server:
        server.routes["/"] = b"text"
        got = fetch(tenon, server.url, stream=True)
    assert (got["body"], len(server.seen)) == (("text", 1) if network else ("", 0))
    assert network or "may not use the network" in got["error"]["message"]


def test_a_body_can_be_streamed(tenon, server):
    def take_chunks(it):
        while size := int(it.rfile.readline(), 16):
            chunks.append(it.rfile.read(size + 2)[:-2])
        it.rfile.readline()
        it.reply()

    body, chunks = bytes(range(256)) * 4000, []
    server.routes.update({"/": b"", "/chunks": take_chunks, "/moved": lambda it: it.reply(status=307, Location="/")})
    words = ("upload", "--method", "POST", "--url")
    assert tenon.json(*words, server.url, "--body-bytes", len(body), stdin=body)["status"] == 200
    assert (server.seen[0]["method"], server.seen[0]["body"]) == ("POST", body)
    tenon.run(*words, f"{server.url}/chunks", stdin=body)
    assert b"".join(chunks) == body
    for size in (2, 4):
        assert (
            "does not have" in tenon.error(*words, server.url, "--body-bytes", size, stdin="abc", status=2)["message"]
        )
    assert tenon.error(*words, f"{server.url}/moved", "--body-bytes", 1, stdin="a")["code"] == "conflict"
