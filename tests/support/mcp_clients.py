"""A plain MCP client for tests. It checks all that it receives against the protocol's schema."""

import itertools
import json
import queue
import subprocess
import threading
from contextlib import contextmanager

from mcp_schema import META, MODERN, check
from served import events_in

ACCEPT = {"action": "accept", "content": {}}


class Client:
    """`answers` maps a method that the server may ask for to its result, or to a function of its parameters."""

    def __init__(self, send, inbox, revision, answers=None):
        self.send, self.inbox, self.revision = send, inbox, revision
        self.answers = answers or {}
        self.capabilities = {method.partition("/")[0]: {} for method in self.answers}
        self.modern = revision == MODERN
        self.ids = itertools.count(1)
        self.methods, self.notes, self.asked = {}, [], []

    def greet(self):
        if self.modern:
            return self.result("server/discover")
        who = {"name": "test", "version": "1"}
        hello = self.result("initialize", protocolVersion=self.revision, capabilities=self.capabilities, clientInfo=who)
        self.notify("notifications/initialized")
        return hello

    def notify(self, method, **params):
        self.send({"jsonrpc": "2.0", "method": method, "params": params})

    def start(self, method, **params):
        if self.modern:
            own = {META + "protocolVersion": MODERN, META + "clientCapabilities": self.capabilities}
            params["_meta"] = {**own, **params.get("_meta", {})}
        number = next(self.ids)
        self.methods[number] = method
        self.send({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        return number

    def answer(self, request):
        self.asked.append(request)
        given = self.answers[request["method"]]
        return given(request["params"]) if callable(given) else given

    def receive(self):
        message = self.inbox.get(timeout=30)
        check(self.revision, message, "Server", self.methods.get(message.get("id")))
        if "method" in message and "id" in message:
            self.send({"jsonrpc": "2.0", "id": message["id"], "result": self.answer(message)})
        elif "method" in message:
            self.notes.append(message)
        return message

    def noted(self, method):
        """The parameters of the notifications so far."""
        return [note["params"] for note in self.notes if note["method"] == "notifications/" + method]

    def wait_for(self, method):
        while not self.noted(method):
            self.receive()
        return self.noted(method)[0]

    def once(self, method, **params):
        """The response to one request."""
        number = self.start(method, **params)
        while "method" in (message := self.receive()):
            pass
        assert message["id"] == number
        return message

    def request(self, method, **params):
        """The last response, after all rounds of questions."""
        response = self.once(method, **params)
        while (result := response.get("result", {})).get("resultType") == "input_required":
            given = {name: self.answer(request) for name, request in result["inputRequests"].items()}
            response = self.once(method, **params, inputResponses=given, requestState=result["requestState"])
        return response

    def result(self, method, **params):
        response = self.request(method, **params)
        assert "result" in response, response
        return response["result"]

    def call(self, name, /, **arguments):
        return self.result("tools/call", name=name, arguments=arguments)

    def text(self, name, /, **arguments):
        return "".join(block["text"] for block in self.call(name, **arguments)["content"])

    def tools(self):
        return {tool["name"]: tool for tool in self.result("tools/list")["tools"]}

    def listen(self, *uris):
        if not self.modern:
            return [self.result("resources/subscribe", uri=uri) for uri in uris]
        wanted = {"toolsListChanged": True, "promptsListChanged": True, "resourceSubscriptions": uris}
        self.start("subscriptions/listen", notifications=wanted)
        return self.wait_for("subscriptions/acknowledged")


class Remote(Client):
    """Over Streamable HTTP, to a Served."""

    def __init__(self, served, revision, answers=None, key=""):
        super().__init__(self.post, queue.Queue(), revision, answers)
        self.served, self.key, self.session = served, key, {}
        self.hello = self.greet()

    def headers(self, message):
        headers = {"Content-Type": "application/json", "MCP-Protocol-Version": self.revision, **self.session}
        if self.modern:
            headers["Mcp-Method"] = message["method"]
            if name := message["params"].get("name") or message["params"].get("uri"):
                headers["Mcp-Name"] = name
        return headers

    def open(self, message, **changes):
        return self.served.open("POST", "/mcp", message, key=self.key, **{**self.headers(message), **changes})

    def post(self, message):
        response = self.open(message)
        if session := response.headers["Mcp-Session-Id"]:
            self.session = {"Mcp-Session-Id": session}
        self.read(response)

    def read(self, response):
        if response.headers["Content-Type"] == "text/event-stream":
            threading.Thread(
                target=lambda: [self.inbox.put(it["data"]) for it in events_in(response)], daemon=True
            ).start()
        elif body := response.read():
            self.inbox.put(json.loads(body))

    def listen(self, *uris):
        if not self.modern:
            self.read(self.served.open("GET", "/mcp", key=self.key, **self.session))
        return super().listen(*uris)

    def message(self, method, **params):
        if self.modern:
            params["_meta"] = {
                META + "protocolVersion": MODERN,
                META + "clientCapabilities": {},
                META + "logLevel": "info",
            }
        return {"jsonrpc": "2.0", "id": 99, "method": method, "params": params}


@contextmanager
def over_stdio(tenon, *flags, revision=MODERN, answers=None):
    with tenon.start("mcp", "serve", *flags, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        inbox = queue.Queue()

        def send(message):
            process.stdin.write(json.dumps(message).encode() + b"\n")
            process.stdin.flush()

        reader = threading.Thread(target=lambda: [inbox.put(json.loads(line)) for line in process.stdout])
        reader.start()
        try:
            client = Client(send, inbox, revision, answers)
            client.process, client.hello = process, client.greet()
            yield client
            process.stdin.close()
            assert process.wait(60) == 0
        finally:
            process.kill()
            reader.join()
