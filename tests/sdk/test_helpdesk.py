"""sdk/examples/helpdesk, built against an installed tree and installed as a bundle. A script plays the model."""

import json
import re
import shutil
import subprocess

from loopback import serving, without_proxies
from puppet import call, eventually, turn
from sdk.test_install import prefix, pytestmark  # noqa: F401
from served import serve

ADA = "ada@shop.example"


def install(tenon, prefix):  # noqa: F811
    tenon.program = prefix / "bin/tenon"
    source = shutil.copytree(prefix / "share/tenon/examples/helpdesk", tenon.top / "helpdesk")
    tenon.run("module", "build", source, timeout=600)
    tenon.run("bundle", "pack", source, "-o", tenon.top / "helpdesk.tenon")
    tenon.run("bundle", "install", tenon.top / "helpdesk.tenon", "--allow-unsigned")
    return json.loads((source / "tenon.json").read_text())


def profile_in(prompt):
    return re.search(r"/contacts/\w+/profile.md", json.dumps(prompt.messages))[0]


def approve_the_next(tenon, name, status):
    [waiting] = tenon.json("approval", "list")
    assert waiting["name"] == name
    tenon.run("approval", "approve", waiting["id"], status=status)


def test_from_a_webhook_to_an_approved_reply_and_then_coaching_and_a_schedule(tenon, model, prefix):  # noqa: F811
    settings = install(without_proxies(tenon), prefix)
    tenon.env["SUPPORT_SECRET"] = tenon.run("signature", "secret").out.strip()
    model.plays(
        call("shell", command="ls /contacts/*/profile.md"),
        lambda prompt: turn(call("read_file", path=profile_in(prompt))),
        lambda prompt: turn(call("write_file", path=profile_in(prompt), content="Name: Ada")),
        call("shell", command="tenon contact update --name Ada --language de && tenon ticket open 'Lost parcel'"),
        call("write_file", path="/memory/notes.md", content="Lost a parcel.\n"),
        call("channel_reply", text="Das tut uns leid."),
        "Replied.",
    )
    with serving() as chat:
        chat.routes["/replies"] = b""
        settings["channels"]["support"]["url"] = chat.url + "/replies"
        tenon.settings({**settings, "model": model.name})
        body = json.dumps({"type": "message.received", "data": {"from": ADA, "text": "Mein Paket ist weg."}})
        headers = tenon.json("signature", "sign", "SUPPORT_SECRET", stdin=body)
        with serve(tenon) as server:
            assert server.post("/v1/channels/support", body, key=None).status == 401
            assert server.post("/v1/channels/support", body, key=None, **headers).status == 202
        tenon.run("worker", "--until-idle")
        approve_the_next(tenon, "write_file", 1)
        assert chat.seen == []
        approve_the_next(tenon, "channel_reply", 0)
        [reply] = chat.seen
    sent = json.loads(reply["body"])["data"]
    assert (sent["to"], sent["text"]) == (ADA, "Das tut uns leid.")
    read, refused, ran = (prompt.last[0] for prompt in model.prompts[2:5])
    assert f"Address: {ADA}" in read
    assert "tenon contact update" in refused
    assert "TICKET-0001 angelegt. Sie haben 1 Anfrage" in ran
    assert "ticket_list" not in model.prompts[0].tools
    assert tenon.json("audit", "changes", "contact")[0]["new"] == {"name": "Ada", "language": "de"}

    model.plays(call("shell", command="cat /memory/notes.md /contacts/*/profile.md"), "Noted.")
    thread = ["--thread", f"channel:support:{ADA}", "--lane", "conversation", "--context", json.dumps({"contact": ADA})]
    assert tenon.run("run", "Give the ticket's number.", "--coaching", *thread).out == "Noted.\n"
    assert "channel_reply" not in model.prompts[-1].tools
    assert re.search(r"Lost a parcel.*Name: Ada", model.prompts[-1].last[0], re.DOTALL)

    model.plays(call("ticket_list"), "One ticket.")
    tenon.run(
        "schedule", "set", "agent-jobs.run", "* * * * * *", '{"text": "Sum up.", "agent": "digest"}', "--key", "d"
    )
    with tenon.start("worker", stderr=subprocess.DEVNULL) as worker:
        try:
            [digest] = eventually(lambda: [it for it in model.prompts if "Lost parcel" in it.last[0]][-1:])
        finally:
            worker.terminate()
    assert digest.tools == ["ticket_list"]
