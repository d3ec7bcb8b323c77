"""A sandbox or a worker reaches its own Unix sockets, and none that the user's programs serve."""

import os
import socket
import subprocess
import uuid
from contextlib import ExitStack, chdir
from pathlib import Path

import pytest
from runtime.worker.test_workers import install

CONNECT = "s = socket(AF_UNIX); s.connect({0!r})"
SERVE = "l = socket(AF_UNIX); l.bind({0!r}); l.listen(); " + CONNECT


@pytest.fixture
def users_socket():
    """Serves a socket outside the sandbox, and checks in the end whether anyone came."""
    with ExitStack() as stack:

        def check(server, reached):
            try:
                server.recv(1) if server.type == socket.SOCK_DGRAM else server.accept()[0].close()
            except BlockingIOError:
                assert not reached
            else:
                assert reached

        def serve(path, kind=socket.SOCK_STREAM, reached=False):
            server = stack.enter_context(socket.socket(socket.AF_UNIX, kind))
            if isinstance(path, Path):
                path.parent.mkdir(exist_ok=True)
                with chdir(path.parent):  # The whole path may be too long.
                    server.bind(path.name)
            else:
                server.bind(path)
            if kind != socket.SOCK_DGRAM:
                server.listen()
            server.setblocking(False)
            stack.callback(check, server, reached)
            return path

        yield serve


def python(tenon, code, status=0):
    tenon.write("try.py", f"from socket import *\nimport os\n{code}\n")
    return tenon.run("sh", "-c", "/usr/bin/python3 try.py", status=status)


class TestSandbox:
    @pytest.mark.parametrize("setting", ["readable", "writable"])
    def test_the_users_sockets_are_out_of_reach(self, tenon, users_socket, setting):
        tenon.settings({"workspace": {setting: [str(tenon.top / "shared")]}})
        users_socket(tenon.root / "app.sock")
        users_socket(tenon.top / "shared/app.sock")
        for code in (
            CONNECT.format("app.sock"),
            CONNECT.format("../shared/app.sock"),
            "os.symlink(os.path.abspath('app.sock'), '/tmp/link'); " + CONNECT.format("/tmp/link"),
            "os.dup2(os.open('app.sock', os.O_PATH), 9); " + CONNECT.format("/proc/self/fd/9"),
        ):
            said = python(tenon, code, status=1).err
            assert "PermissionError" in said and "socket of a program outside the sandbox" in said

    def test_no_datagram_reaches_one(self, tenon, users_socket):
        users_socket(tenon.root / "log.sock", socket.SOCK_DGRAM)
        for kind in ("SOCK_DGRAM", "SOCK_RAW"):
            python(tenon, f"socket(AF_UNIX, {kind}).sendto(b'x', 'log.sock')", status=1)
            python(tenon, f"a, b = socketpair(AF_UNIX, {kind}); a.sendto(b'x', 'log.sock')", status=None)

    def test_a_pair_for_datagrams_keeps_messages_apart(self, tenon):
        code = "a, b = socketpair(AF_UNIX, SOCK_DGRAM); a.send(b'1'); a.send(b'2'); print(b.recv(9), b.recv(9))"
        assert python(tenon, code).out == "b'1' b'2'\n"

    @pytest.mark.parametrize("name", ["own.sock", "/tmp/own.sock", "\0own"])
    def test_its_own_sockets_work(self, tenon, name):
        assert python(tenon, SERVE.format(name) + "; s.send(b'hi'); print(l.accept()[0].recv(9))").out == "b'hi'\n"

    def test_its_loopback_works_and_a_connection_that_waits_holds_up_nothing(self, tenon):
        code = """
import threading
l = socket(AF_UNIX); l.bind('/tmp/full'); l.listen(0)
for _ in range(3): threading.Thread(target=socket(AF_UNIX).connect, args=['/tmp/full'], daemon=True).start()
server = create_server(('127.0.0.1', 0))
for timeout in (None, 30): create_connection(server.getsockname(), timeout)
address = server.getsockname(); server.close()
print(os.strerror(socket().connect_ex(address)), file=open('made', 'w'), flush=True)
"""
        python(tenon, code)
        assert (tenon.root / "made").read_text() == "Connection refused\n"

    def test_with_the_network_only_its_own_abstract_sockets_work(self, tenon, users_socket):
        tenon.settings({"sandbox": {"network": True}})
        name = users_socket(f"\0tenon-test-{uuid.uuid4()}")
        python(tenon, CONNECT.format(name), status=1)
        python(tenon, f"try: socket(AF_UNIX).bind({name!r})\nexcept OSError: {CONNECT.format(name)}", status=1)
        python(tenon, SERVE.format(name + "-own"))

    def test_the_user_opens_one_by_its_own_path(self, tenon, users_socket):
        path = users_socket(tenon.top / "shared/app.sock", reached=True)
        tenon.settings({"workspace": {"writable": [str(path)]}})
        python(tenon, CONNECT.format("../shared/app.sock"))

    def test_a_thread_that_changes_the_address_meanwhile_gains_nothing(self, tenon, users_socket):
        users_socket(tenon.root / "b.sock")
        source = Path(__file__).with_name("socket_racer.c")
        subprocess.run(["cc", "-pthread", source, "-o", tenon.root / "racer"], check=True)
        assert int(tenon.run("sh", "-c", "./racer a.sock b.sock").out) > 0


class TestWorker:
    def works(self, tenon, what, path):
        return tenon.run("unruly", "try", what, os.path.relpath(path, tenon.root), status=None).status == 0

    @pytest.mark.parametrize("access", ["read", "write"])
    @pytest.mark.parametrize("folder", ["project", "shared"])
    def test_the_users_sockets_are_out_of_reach(self, tenon, users_socket, access, folder):
        path = users_socket(tenon.top / folder / "app.sock")
        install(tenon, permissions={access: [str(path.parent)]})
        assert tenon.json("unruly", "who") and not self.works(tenon, "dial", path)

    def test_it_reaches_its_own_and_one_that_its_manifest_names(self, tenon, users_socket):
        path = users_socket(tenon.top / "shared/app.sock", reached=True)
        install(tenon, permissions={"read": [str(path)], "write": ["out"]})
        assert self.works(tenon, "dial", path) and self.works(tenon, "serve", tenon.root / "out/own.sock")
        tenon.run("unruly", "try", "serve", "/tmp/own.sock")
