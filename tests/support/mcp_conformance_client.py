"""mcp_conformance_client.py URL: the client that MCP's conformance suite runs. It uses `tenon` as a person would.

It mounts the server, lists its tools and calls each, at a terminal where every question gets Enter.
"""

import json
import os
import pty
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

CONTEXT = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
EXAMPLES = {"number": 2, "integer": 2, "string": "west", "boolean": True, "object": {}, "array": []}


def tenon(*words):
    """Its result, or None after a failure."""
    ours, theirs = pty.openpty()
    command = [os.environ["TENON_PROGRAM"], "--json", *words]
    with subprocess.Popen(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE) as process:
        os.close(theirs)
        with suppress(OSError):  # Linux ends a terminal's output with one.
            while shown := os.read(ours, 65536):
                sys.stderr.buffer.write(shown)
                if shown.endswith((b"] ", b"]: ")):
                    os.write(ours, b"\n")
        result = json.loads(process.stdout.read())
    os.close(ours)
    print(words, result)
    return result if process.returncode == 0 else None


def main(url):
    Path("home").mkdir()
    oauth = {"automatic": True}
    if os.environ["MCP_CONFORMANCE_SCENARIO"] == "auth/basic-cimd":
        # The scenario expects this address as the client's id. Nobody fetches it.
        oauth["clientMetadataUrl"] = "https://conformance-test.local/client-metadata.json"
    if "client_id" in CONTEXT:
        oauth |= {"clientId": CONTEXT["client_id"], "clientSecret": CONTEXT["client_secret"]}
    Path("home/tenon.json").write_text(json.dumps({"mcpServers": {"suite": {"url": url, "oauth": oauth}}}))
    os.environ["BROWSER"] = f"{sys.executable} {Path(__file__).with_name('browser.py')}"
    os.environ["TENON_HOME"] = str(Path("home").resolve())
    if tenon("mcp", "list")[0]["state"] != "ready":
        return 1
    if "toolCalls" in CONTEXT:
        # Some of these break the tool's own schema, which a mounted tool would refuse.
        calls = [("mcp", "call", "suite", it["name"], json.dumps(it["arguments"])) for it in CONTEXT["toolCalls"]]
    else:
        calls = []
        for tool in tenon("tool", "list"):
            schema = tool["inputSchema"]
            given = {
                name: EXAMPLES.get(schema["properties"][name].get("type"), "a") for name in schema.get("required", [])
            }
            if tool["module"] == "mcp-client":
                calls.append(("tool", "call", tool["name"], "--input", json.dumps(given)))
    # The suite judges by what it was sent. Some of its servers list a tool that they do not serve.
    for words in calls:
        tenon(*words)
    return 0


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    sys.exit(main(sys.argv[1]))
