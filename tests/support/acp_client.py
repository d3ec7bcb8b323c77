"""An editor that speaks the Agent Client Protocol."""

import json
import subprocess
from contextlib import contextmanager


class Editor:
    """`choose` gives the result for each of the agent's requests. `heard` is all that the agent has sent."""

    def __init__(self, process, root):
        self.process, self.root, self.heard, self.methods = process, root, [], {}
        self.choose = lambda _: {"outcome": {"outcome": "selected", "optionId": "once"}}

    def send(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def start(self, method, **params):
        self.methods[number := len(self.methods)] = method
        self.send(id=number, method=method, params=params)
        return number

    def wait(self, number):
        while True:
            self.heard.append(message := json.loads(self.process.stdout.readline()))
            if "method" not in message and message["id"] == number:
                return message.get("result", message)
            if "method" in message and "id" in message and (result := self.choose(message["params"])):
                self.send(id=message["id"], result=result)

    def ask(self, method, **params):
        return self.wait(self.start(method, **params))

    def new(self, **more):
        self.session = self.ask("session/new", **{"cwd": str(self.root), "mcpServers": [], **more})["sessionId"]
        return self.session

    def say(self, text, *more):
        return self.ask("session/prompt", sessionId=self.session, prompt=[{"type": "text", "text": text}, *more])

    def updates(self, sort):
        updates = [it["params"]["update"] for it in self.heard if it.get("method") == "session/update"]
        return [it for it in updates if it["sessionUpdate"] == sort]

    def text(self, sort="agent_message_chunk"):
        return "".join(it["content"]["text"] for it in self.updates(sort))


@contextmanager
def editing(tenon, *flags, **capabilities):
    """Tenon starts outside the project, as under most editors."""
    with tenon.start("acp", *flags, cwd="..", stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        editor = Editor(process, tenon.root)
        try:
            assert editor.ask("initialize", protocolVersion=1, clientCapabilities=capabilities)["protocolVersion"] == 1
            yield editor
            process.stdin.close()
            assert process.wait(30) == 0
        finally:
            process.kill()
