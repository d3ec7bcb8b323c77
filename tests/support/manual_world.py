"""manual_world.py TOP: runs TOP/page.sh in a sample project, with stand-ins for all that the manual names elsewhere.

manual.py starts it in a network namespace. One server plays every host: on its usual port for a local service, and as
the end of each proxy tunnel for an https address.
"""

import json
import os
import re
import ssl
import subprocess
import sys
import threading
from pathlib import Path

from loopback import Exchange, Server
from model_apis import PATHS, events, sse

HOSTS = ["api.anthropic.com", "chat.example", "example.org", "tracker.example"]
PROXY, OLLAMA, COLLECTOR = 3128, 11434, 4318
PROJECT = {
    "README.md": "# Shop\n",
    "NOTES.md": "Nothing is new.\n",
    "Makefile": "test:\n\tsh tests/sum.sh\n",
    "src/sum.sh": "# TODO: take any number of terms\necho $(($1 + $2))\n",
    "tests/sum.sh": 'test "$(sh src/sum.sh 1 2)" = 3\n',
}
NPM = """#!/bin/sh
echo '{"dependencies": {"server": "1"}}' >package.json && install -D "$(dirname "$0")/server" node_modules/.bin/server
"""


def model(api):
    """Replies in a conversation, writes a Markdown file when it is told to, and is then done."""

    def answer(exchange):
        request = json.loads(exchange.body)
        tools = {it.get("function", it)["name"] for it in request.get("tools", [])}
        last = json.dumps(request["messages"][-1])
        calls = []
        if "tool_result" not in last and request["messages"][-1]["role"] != "tool":
            if "channel_reply" in tools:
                calls = [("channel_reply", json.dumps({"text": "We are looking into it."}))]
            elif (file := re.search(r"Write (?:an? )?(\w+\.md)", last)) and "write_file" in tools:
                calls = [("write_file", json.dumps({"path": file[1], "content": "By a stand-in.\n"}))]
        exchange.reply(sse(*events(api, ["Done."], calls)), Content_Type="text/event-stream")

    return answer


def tracker(exchange):
    request = json.loads(exchange.body or "{}")
    results = {
        "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}},
        "tools/list": {"tools": [{"name": "search", "inputSchema": {"type": "object"}}]},
    }
    answer = {"jsonrpc": "2.0", "id": request["id"], "result": results[request["method"]]}
    exchange.reply(json.dumps(answer).encode(), Content_Type="application/json")


ROUTES = {
    **{PATHS[api]: model(api) for api in ("anthropic", "openai-chat")},
    "/": lambda it: it.reply(b"<h1>Example Domain</h1>", Content_Type="text/html"),
    "/hooks/tenon": b"",
    "/mcp": tracker,
    "/v1/traces": b"{}",
}


def serve(certificate, key):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)

    class Everyone(Exchange):
        def do_CONNECT(self):
            self.send_response(200)
            self.end_headers()
            Exchange(context.wrap_socket(self.connection, server_side=True), self.client_address, self.server)
            self.close_connection = True

    for port in (PROXY, OLLAMA, COLLECTOR):
        server = Server(("127.0.0.1", port), Everyone)
        server.routes, server.seen = ROUTES, []
        threading.Thread(target=server.serve_forever, daemon=True).start()


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def main(top):
    assert os.getpid() == 2, "only manual.py starts this, in namespaces of its own"
    project = top / "home/shop"
    for name, text in PROJECT.items():
        write(project / name, text)
    write(top / "home/.gitconfig", "[user]\nname = Ada\nemail = ada@shop.example\n")
    subprocess.run("git init -qb main && git add . && git commit -qm Start", shell=True, cwd=project, check=True)

    certificate, key = top / "certificate.pem", top / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=stand-in -addext"
    names = "subjectAltName=" + ",".join(f"DNS:{it}" for it in HOSTS)
    subprocess.run([*request.split(), names, "-out", certificate, "-keyout", key], check=True, capture_output=True)
    serve(certificate, key)
    # fetch_url wants a public address before it asks the proxy for a tunnel. No route leads to it.
    with (top / "hosts").open("a") as hosts:
        print("93.184.215.14 example.org", file=hosts)

    tool = {"name": "read_text_file", "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}}}
    server = Path(__file__).with_name("scripted_mcp_server.py").read_text()
    arguments = f"import sys; sys.argv[1:] = {['/dev/null', json.dumps({'tools': [tool]})]!r}"
    write(top / "bin/server", f"#!/usr/bin/python3\n{arguments}\n{server}").chmod(0o755)
    write(top / "bin/npx", "#!/bin/sh\nexit 1\n").chmod(0o755)
    write(top / "bin/npm", NPM).chmod(0o755)

    os.environ.update(
        PATH=f"{top}/bin:{os.environ['PATH']}",
        https_proxy=f"http://127.0.0.1:{PROXY}",
        SSL_CERT_FILE=str(certificate),
        ANTHROPIC_API_KEY="the-key-of-a-stand-in",
        TRACKER_KEY="the-key-of-another",
    )
    return subprocess.call(["bash", top / "page.sh"], cwd=project)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
