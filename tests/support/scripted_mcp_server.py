"""scripted_mcp_server.py LOG PLAN: an MCP server on stdio that behaves, or misbehaves, as the JSON in PLAN says.

It appends its process id, and then each message that it gets, to the file LOG.
"""

import json
import os
import signal
import subprocess
import sys
import time

log, plan = sys.argv[1], json.loads(sys.argv[2])
modern = plan.get("revision") == "2026-07-28"
NUMBERS = {"type": "object", "properties": {"a": {"type": "integer"}, "b": {"type": "integer"}}, "required": ["a", "b"]}
TOOLS = [
    {"name": "add", "description": "Adds", "inputSchema": NUMBERS, "annotations": {"readOnlyHint": True}},
    *({"name": name, "inputSchema": {"type": "object"}} for name in ("give", "ask", "env", "exit", "hang", "ignore")),
    *plan.get("tools", []),
]


def note(entry):
    with open(log, "a") as file:
        print(json.dumps(entry), file=file)


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def receive():
    if not (line := sys.stdin.readline()):
        time.sleep(600 if plan.get("stubborn") else 0)
        sys.exit()
    note(message := json.loads(line))
    return message


def text(value):
    return {"content": [{"type": "text", "text": json.dumps(value)}]}


def call(name, arguments, params):
    if name == "ask" and modern and "inputResponses" not in params:
        return {"resultType": "input_required", "inputRequests": {"it": arguments}, "requestState": "kept"}
    if name == "ask" and modern:
        return text(params["inputResponses"]["it"])
    if name == "ask":
        send(id="question", **arguments)
        return text(receive().get("result"))
    if name == "exit":
        sys.exit("out of luck")
    time.sleep(600 if name == "hang" else 0)
    if name == "add":
        send(method="notifications/progress", params={**params["_meta"], "progress": 1, "message": "adding"})
        return text(arguments["a"] + arguments["b"])
    return {"give": arguments, "env": text(dict(os.environ)), "ignore": None}.get(name, text(name))


def serve(method, params):
    if method == "server/discover" and modern:
        return {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
    if method == "initialize" and not modern:
        return {"protocolVersion": plan.get("revision", "2025-11-25"), "capabilities": {"tools": {}}}
    if method == "tools/list":
        at = 0 if plan.get("endless") else int(params.get("cursor", 0))
        return {"tools": TOOLS[at : at + 2], **({"nextCursor": str(at + 2)} if at + 2 < len(TOOLS) else {})}
    if method == "tools/call":
        return call(params["name"], params["arguments"], params)
    if plan.get("unknown") == "exit":
        sys.exit(1)
    return None if plan.get("unknown") == "ignore" else {}


note({"pid": os.getpid()})
if plan.get("stubborn"):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    note({"pid": subprocess.Popen(["sleep", "600"]).pid})
    daemon = subprocess.check_output(["sh", "-c", "sleep 600 >/dev/null & echo $!"], start_new_session=True)
    note({"pid": int(daemon)})
print(plan.get("banner", ""), flush=True)
while True:
    request = receive()
    if "id" in request and (result := serve(request["method"], request["params"])) is not None:
        send(id=request["id"], **({"result": result} if result else {"error": {"code": -32601, "message": "unknown"}}))
