"""The SMTP adapter, against mailpit. Python's own parser reads each mail too."""

import email
import email.policy
import json
import subprocess
from contextlib import ExitStack

import pytest
from app import add_app, use
from servers import mailpit


@pytest.fixture
def start(tenon):
    def server_with(*options, scheme="smtp", **more):
        server = stack.enter_context(mailpit(*options))
        mail = {"adapter": "smtp", "url": f"{scheme}://127.0.0.1:{server.smtp_port}", "from": "help@shop.test", **more}
        tenon.settings({"channels": {"mail": mail}})
        return server

    with ExitStack() as stack:
        yield server_with


def send(tenon, *more, to="ada@example.test", text="Hi", **options):
    return tenon.json("channel", "send", "mail", *more, "--", to, stdin=text, **options)


def parsed(mail):
    message = email.message_from_bytes(mail["raw"], policy=email.policy.strict)
    assert mail["raw"].isascii() and max(map(len, mail["raw"].partition(b"\r\nFrom: ")[2].split(b"\r\n"))) <= 78
    return message


def test_texts_stay_texts_in_headers_and_in_the_body(tenon, start):
    name = 'Shop, "Inc." <boss@shop.test>'
    server = start(fromName=name)
    subjects = [
        "Plain",
        "Hi\r\nBcc: eve@example.test\r\n\r\nBody",
        "=?UTF-8?B?RmFrZQ==?=",
        "Grüße 😀 " * 30 + "!",
        "x" * 200,
    ]
    text = ".\n.\r\nQUIT\n..dots\nlone\rreturn =41 trailing \n" + "é" * 2000 + "\n\nFrom the end"
    for subject in subjects:
        assert send(tenon, "--subject", subject, text=text)["state"] == "sent"
    for subject, mail in zip(subjects, server.mails(), strict=True):
        message = parsed(mail)
        assert mail["Subject"] == message["Subject"] == subject.replace("\r\n", "  ")
        assert (mail["From"], mail["Bcc"]) == ({"Name": name, "Address": "help@shop.test"}, [])
        assert [it["Address"] for it in mail["To"]] == ["ada@example.test"]
        assert message.get_content().replace("\r\n", "\n") == text.replace("\r\n", "\n")
        assert message["Date"].datetime


def test_a_reply_with_html_names_the_mail_that_it_answers(tenon, start):
    server = start()
    add_app(tenon, "channels", network=True)
    for earlier in ("<1@example.test>", "x>\r\nBcc: <eve@example.test"):
        message = {"to": "ada@example.test", "text": "Hi\n", "html": "<p>Hi</p>", "inReplyTo": earlier}
        sent = use(tenon, "channels.send", {"channel": "mail", "message": message})
    first, second = server.mails()
    assert (first["Text"], first["HTML"], second["MessageID"]) == ("Hi\r\n", "<p>Hi</p>", f"{sent['id']}@shop.test")
    assert (parsed(first)["In-Reply-To"], parsed(second)["In-Reply-To"], second["Bcc"]) == (
        "<1@example.test>",
        None,
        [],
    )


def test_an_address_is_exactly_one(tenon, start):
    server = start()
    for to in (
        "a@b.test\r\nRCPT TO:<eve@b.test>",
        "a@b.test, eve@b.test",
        "A <a@b.test>",
        "a",
        "a@b.test> NOTIFY=x",
        "é@b",
    ):
        assert "not a mail address" in send(tenon, to=to, status=2)["error"]["message"]
    assert server.mails() == []


def test_a_4xx_is_retryable_and_a_5xx_is_not(tenon, start):
    start("--enable-chaos", "--chaos-triggers=Recipient:451:100")
    assert (queued := send(tenon))["state"] == "queued" and "451" in queued["remark"]
    start("--smtp-allowed-recipients=@shop.test$")
    assert "550" in send(tenon, status=1)["error"]["message"]
    assert [it["state"] for it in tenon.json("channel", "log", "mail")] == ["failed", "queued"]


@pytest.mark.parametrize(("scheme", "option"), [("smtp", "--smtp-require-starttls"), ("smtps", "--smtp-require-tls")])
def test_it_signs_in_over_verified_tls(tenon, start, scheme, option):
    pem = tenon.top / "server.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -keyout -"
    pem.write_bytes(subprocess.check_output(request.split(), stderr=subprocess.DEVNULL))
    files = [
        f"--smtp-tls-cert={pem}",
        f"--smtp-tls-key={pem}",
        f"--smtp-auth-file={tenon.write('users', 'help:s3cr3t')}",
    ]
    server = start(option, *files, scheme=scheme, username="help", tls="required")
    tenon.env["SMTP_PASSWORD"] = "s3cr3t"
    assert "SSL_CERT_FILE" in send(tenon, status=1)["error"]["hint"]
    tenon.env["SSL_CERT_FILE"] = str(pem)
    refused = send(tenon, status=1, env={"SMTP_PASSWORD": "wr0ng"})["error"]
    assert refused["code"] == "unauthorized" and "wr0ng" not in json.dumps(refused)
    assert (send(tenon)["state"], len(server.mails())) == ("sent", 1)


def test_it_sends_nothing_where_tls_is_required_and_not_offered(tenon, start):
    server = start(tls="required")
    assert "no TLS" in send(tenon, status=1)["error"]["message"] and server.mails() == []
