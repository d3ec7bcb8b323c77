"""The signatures module, beside Python's own HMAC."""

import base64
import hashlib
import hmac
import time

import pytest
from app import add_app, use

OLD, NEW = (f"whsec_{base64.b64encode(bytes([n]) * 32).decode()}" for n in (1, 2))


def signed(secret, body, name="msg_1", age=0):
    """The headers of the Standard Webhooks scheme."""
    stamp = str(int(time.time()) - age)
    mac = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), f"{name}.{stamp}.{body}".encode(), "sha256")
    return {"webhook-id": name, "webhook-timestamp": stamp, "webhook-signature": f"v1,{base64.b64encode(mac).decode()}"}


@pytest.fixture
def verify(tenon):
    add_app(tenon, "signatures")

    def call(headers, body="é\0body", secrets=(NEW, OLD), status=0, **more):
        wanted = {"secrets": secrets, "headers": headers, **more}
        return use(tenon, "signatures.verify", wanted, status, bytes=body)

    return call


def test_any_secret_of_a_rotation_passes(tenon, verify):
    assert [verify(signed(it, "é\0body")) for it in (NEW, OLD)] == [{"id": "msg_1", "secret": n} for n in (0, 1)]
    both = use(tenon, "signatures.sign", {"secrets": [NEW, OLD], "id": "a"}, bytes="é\0body")
    assert [verify(both, secrets=[it])["id"] for it in (NEW, OLD)] == ["a", "a"]


def test_whatever_was_changed_or_is_stale_is_refused(verify):
    good = signed(NEW, "é\0body")
    changes = [
        {"webhook-id": "msg_2"},
        {"webhook-timestamp": str(int(good["webhook-timestamp"]) + 1)},
        *({"webhook-timestamp": it} for it in ("", "soon", "9" * 30, str(-(2**63)))),
        *(
            {"webhook-signature": it}
            for it in ("", "v1,", good["webhook-signature"][:-2], "v2" + good["webhook-signature"][2:])
        ),
        signed(NEW, "another body"),
        signed(NEW, "é\0body", "a.b"),
        *(signed(NEW, "é\0body", age=age) for age in (400, -400)),
    ]
    for headers in [{}, *({**good, **change} for change in changes)]:
        assert verify(headers, status=1)["code"] == "unauthorized"
    assert verify(good, secrets=[OLD], status=1)["code"] == "unauthorized"
    assert verify(signed(NEW, "é\0body", age=400), toleranceSeconds=3600)["id"] == "msg_1"


def test_a_weak_secret_is_refused(verify):
    for secret in ("", "whsec_", "whsec_c2hvcnQ=", "not base 64 at all, though it is long enough"):
        assert "signature secret" in verify(signed(NEW, ""), "", [secret], status=2)["hint"]


def test_githubs_scheme_signs_the_body_alone(tenon, verify):
    headers = {"x-hub-signature-256": "sha256=" + hmac.new(b"any text", b"body", "sha256").hexdigest()}
    assert use(tenon, "signatures.sign", {"scheme": "github", "secrets": ["any text"]}, bytes="body") == headers
    assert verify(headers, "body", ["other", "any text"], scheme="github")["id"] == hashlib.sha256(b"body").hexdigest()
    assert verify(headers, "body!", ["any text"], status=1, scheme="github")["code"] == "unauthorized"
    assert verify(headers, "body", [""], status=2, scheme="github")["code"] == "validation"


def test_the_terminal_makes_a_secret_and_signs_with_it(tenon, verify):
    secret = tenon.run("signature", "secret").out.strip()
    lines = tenon.run("signature", "sign", "SECRET", "--id", "a", stdin="body", env={"SECRET": secret}).out.splitlines()
    assert verify(dict(line.split(": ") for line in lines), "body", [secret])["id"] == "a"
    assert "UNSET" in tenon.error("signature", "sign", "UNSET")["message"]
