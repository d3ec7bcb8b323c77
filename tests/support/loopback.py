"""An HTTP server on 127.0.0.1 that a test scripts."""

import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):  # Many tests have the client hang up.
            super().handle()

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(
            {
                "method": self.command,
                "path": self.path,
                "headers": {name.lower(): value for name, value in self.headers.items()},
                "body": self.body,
                "port": self.client_address[1],
            }
        )
        route = self.server.routes.get(self.path.partition("?")[0], lambda it: it.reply(status=404))
        route(self) if callable(route) else self.reply(route)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = do_CONNECT = serve

    def reply(self, body=b"", status=200, **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def hang(self):
        """Says no more until the client hangs up."""
        self.rfile.read()
        self.close_connection = True

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    """`routes` maps a path to a body, or to a function of the Exchange. `seen` lists the requests."""

    request_queue_size = 1024


@contextmanager
def serving(certificate=None):
    with Server(("127.0.0.1", 0), Exchange) as server:
        server.routes, server.seen = {}, []
        server.url = f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def new_certificate(folder, *names):
    """A file with a key and a certificate that signs itself, and one with the certificate alone."""
    key, public, both = (folder / name for name in ("key.pem", "public.pem", "both.pem"))
    words = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-subj",
        "/CN=t",
    ]
    words += ["-addext", f"subjectAltName={','.join(names)}", "-keyout", key, "-out", public]
    subprocess.run(words, check=True, capture_output=True)
    both.write_text(key.read_text() + public.read_text())
    return both, public


def without_proxies(tenon):
    tenon.env = {name: value for name, value in tenon.env.items() if not name.lower().endswith("_proxy")}
    return tenon
