"""The limits of the broker and of secrets."""

import pytest
from limits import capped, trips  # noqa: F401
from loopback import serving, without_proxies
from sandbox_driver import sh


@pytest.fixture
def server(tenon):
    with serving() as it:
        it.routes["/"] = b"hello"
        it.named = f"one.localhost:{it.server_port}"
        without_proxies(tenon).settings({"permissions": {"network": {"allow": [it.named]}}})
        yield it


def python(tenon, script):
    tenon.write("client.py", f"import resource, select, socket\nBROKER = '127.0.0.1', 61080\n{script}")
    return sh(tenon, "/usr/bin/python3 client.py").out


@trips("The headers of a message that the [broker](network.md) reads")
def test_long_headers_are_refused(tenon, limit, server):
    def answer(size):
        head = f"GET http://{server.named}/ HTTP/1.0\r\n" + f"X: {'a' * 4091}\r\n" * (size // 4096) + "\r\n"
        tenon.write("request", head)
        sending = "it = socket.create_connection(BROKER); it.sendall(open('request', 'rb').read())"
        return python(tenon, f"{sending}; print(it.makefile().read())")

    assert answer(limit.value - 4096).endswith("hello\n")
    refused = answer(limit.value + 32768)
    assert " 400 " in refused and limit.is_named_in(refused) and len(server.seen) == 1


@trips("Connections of one sandbox at once")
def test_a_further_connection_waits(tenon, limit, server):
    tenon.cap = "unlimited"  # Each connection has a thread.
    script = f"""
resource.setrlimit(resource.RLIMIT_NOFILE, ({limit.value + 100},) * 2)
*held, last = [socket.create_connection(BROKER) for _ in range({limit.value + 1})]
last.sendall(b"GET http://{server.named}/ HTTP/1.0\\r\\n\\r\\n")
waiting = select.poll()
waiting.register(last, select.POLLIN)
print(len(waiting.poll(500)))
held[0].close()
print(last.makefile().read()[-5:])"""
    assert python(tenon, script) == "0\nhello\n"


@trips("The value of a secret")
def test_a_long_value_is_refused(tenon, limit):
    limit.holds(lambda size: tenon.tries("secret", "set", "KEY", "--host", "api.example", stdin="k" * size), 1 << 20)
