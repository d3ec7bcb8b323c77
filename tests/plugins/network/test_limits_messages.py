"""The limits on messages: their channels, signatures and languages."""

import pytest
from limits import capped, trips  # noqa: F401
from loopback import serving
from plugins.server.test_signatures import NEW


@pytest.fixture
def send(tenon):
    tenon.env["SECRET"] = NEW
    with serving() as server:
        server.routes["/"] = b""
        tenon.settings({"channels": {"c": {"adapter": "webhook", "secretEnv": "SECRET", "url": server.url}}})
        yield lambda to="ada", text="Hi": tenon.tries("channel", "send", "c", to, stdin=text)


@trips("A text that a channel sends")
def test_a_long_text_is_not_sent(send, limit):
    limit.holds(lambda size: send(text="x" * size))


@trips("A recipient or a conversation of a channel")
def test_a_long_recipient_is_refused(send, limit):
    limit.holds(lambda size: send(to="a" * size))


@trips("The id of a signed webhook")
def test_a_long_id_is_not_signed(tenon, limit):
    tenon.env["SECRET"] = NEW
    limit.holds(lambda size: tenon.tries("signature", "sign", "SECRET", "--id", "i" * size))


@trips("Languages in a list of preferences")
def test_late_preferences_are_ignored(tenon, limit):
    catalogs = [{"kind": "messages", "name": tag, "messages": {"key": tag}} for tag in ("en", "de")]
    tenon.module("shop", contributions=catalogs)
    lists = ("fr," * (count - 1) + "de" for count in (limit.value, limit.value + 1, 10_000))
    assert [tenon.json("i18n", "format", "shop", "key", "--locale", it) for it in lists] == ["de", "en", "en"]
