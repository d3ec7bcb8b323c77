"""`tenon acp` against the protocol's own schema, and under acpx, which is built on the protocol's SDK."""

import json
import shlex

import jsonschema
import pytest
from acp_client import Editor
from peers import Peers
from test_acp import *  # noqa: F403
from test_acp import EDIT


@pytest.fixture(scope="module")
def peers():
    return Peers("editors")


@pytest.fixture(autouse=True)
def each_message_fits_the_schema(peers, monkeypatch):
    types = json.loads((peers.packages / "@agentclientprotocol/sdk/schema/v1/schema.json").read_text())["$defs"]
    wait = Editor.wait

    def check(value, method, is_response):
        (name,) = (
            name
            for name, it in types.items()
            if it.get("x-method") == method and name.endswith("Response") == is_response
        )
        jsonschema.Draft202012Validator({"$defs": types, "$ref": f"#/$defs/{name}"}).validate(value)

    def checked(editor, number):
        start = len(editor.heard)
        result = wait(editor, number)
        for message in editor.heard[start:]:
            if "method" in message:
                check(message["params"], message["method"], False)
            elif "result" in message:
                check(message["result"], editor.methods[message["id"]], True)
        return result

    monkeypatch.setattr(Editor, "wait", checked)


@pytest.mark.parametrize(("flag", "word"), [("--approve-all", "fig"), ("--deny-all", "pear")])
def test_acpx_drives_it(tenon, model, peers, flag, word):
    file = tenon.write("a.txt", "pear\n")
    model.plays(EDIT, "Done.")
    own = [f"{name}={value}" for name, value in tenon.env.items() if name.startswith("TENON_")]
    agent = shlex.join([str(tenon.program), "acp", "--model", model.name])
    done = peers.run(
        "env", *own, f"HOME={tenon.top}", "acpx", flag, "--agent", agent, "exec", "Fix it.", cwd=tenon.root
    )
    assert "edit_file a.txt" in done.stdout and "end_turn" in done.stdout, done.stdout + done.stderr
    assert word in file.read_text()
