"""Public hosts for tests. Tenon runs in a network of its own, where only a proxy answers, as each of them."""

import shlex
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import unquote

from loopback import Exchange, Server, without_proxies

PROXY = 3128
# fetch_url wants a public address before it asks the proxy for a tunnel. No route leads to it.
HOSTS = "93.184.215.14 one.example one.example. two.example sub.one.example\n127.0.0.1 rebound.example\n"


def stand_in(tenon):
    """Gives a function that lists the requests so far. Each host's /to?URL redirects to URL."""
    from conftest import write_file, write_script

    log = write_file(tenon.top / "requests", "")
    hosts = write_file(tenon.top / "hosts", HOSTS)
    words = ["bwrap", "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", "--ro-bind", hosts, "/etc/hosts"]
    words += [sys.executable, "-B", __file__, log, tenon.program]
    tenon.program = write_script(tenon.top / "bin/tenon", f'exec {shlex.join(map(str, words))} "$@"')
    without_proxies(tenon).env["http_proxy"] = f"http://127.0.0.1:{PROXY}"
    return lambda: log.read_text().split()


def main(log, *command):
    class Everyone(Exchange):
        def do_CONNECT(self):
            self.send_response(200)
            self.end_headers()
            self.close_connection = False

        def do_GET(self):
            with Path(log).open("a") as file:
                print(self.headers["Host"] + self.path, file=file)
            if self.path.startswith("/to?"):
                return self.reply(status=302, Location=unquote(self.path.partition("?")[2]))
            return self.reply(f"page of {self.headers['Host']}".encode(), Content_Type="text/plain")

    threading.Thread(target=Server(("127.0.0.1", PROXY), Everyone).serve_forever, daemon=True).start()
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
