"""Logging in to an MCP server. The official suite's scenarios are in interop_mcp_client.py."""

import base64
import hashlib
import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest
from conftest import SUPPORT
from loopback import serving, without_proxies


def reply_json(exchange, value, status=200, **headers):
    exchange.reply(json.dumps(value).encode(), status, Content_Type="application/json", **headers)


class Guarded:
    """An MCP server with the tools `read` and `write`, and its authorization server, on one port."""

    def __init__(self, server):
        self.server, self.url = server, server.url
        self.lifetime, self.withheld = 3600, set()
        self.asked, self.grants, self.access, self.refresh = [], [], {}, {}
        self.answer = {"code": "the code", "iss": self.url}
        self.resource = {"resource": self.url + "/mcp", "authorization_servers": [self.url]}
        self.issuer = {
            "issuer": self.url,
            **{f"{name}_endpoint": f"{self.url}/{name}" for name in ("authorization", "token", "registration")},
            "code_challenge_methods_supported": ["S256"],
        }
        server.routes = {
            "/mcp": self.mcp,
            "/about": lambda it: reply_json(it, self.resource),
            "/.well-known/oauth-authorization-server": lambda it: reply_json(it, self.issuer),
            "/registration": lambda it: reply_json(it, {"client_id": "the client"}, 201),
            "/authorization": self.authorize,
            "/token": self.token,
        }

    def authorize(self, exchange):
        self.asked.append(query := dict(parse_qsl(urlsplit(exchange.path).query)))
        answer = urlencode({"state": query["state"], **self.answer})
        exchange.reply(status=302, Location=f"{query['redirect_uri']}?{answer}")

    def token(self, exchange):
        self.grants.append(grant := dict(parse_qsl(exchange.body.decode())))
        if grant["grant_type"] == "refresh_token":
            scopes = self.refresh.pop(grant["refresh_token"], None)
        else:
            digest = base64.urlsafe_b64encode(hashlib.sha256(grant["code_verifier"].encode()).digest()).rstrip(b"=")
            proven = (digest.decode(), grant["code"]) == (self.asked[-1]["code_challenge"], "the code")
            scopes = set(self.asked[-1]["scope"].split()) - self.withheld if proven else None
        if scopes is None or grant["resource"] != self.resource["resource"]:
            return reply_json(exchange, {"error": "invalid_grant"}, 400)
        tokens = {name: f"{name}-{len(self.grants)}" for name in ("access_token", "refresh_token")}
        self.access[tokens["access_token"]] = self.refresh[tokens["refresh_token"]] = scopes
        return reply_json(exchange, {**tokens, "token_type": "bearer", "expires_in": self.lifetime})

    def mcp(self, exchange):
        message = json.loads(exchange.body or "{}")
        scopes = self.access.get(exchange.headers.get("Authorization", "").removeprefix("Bearer "))
        needed = message.get("params", {}).get("name", "read")
        if scopes is None or needed not in scopes:
            error = "" if scopes is None else "error=insufficient_scope, "
            challenge = f'Basic realm="a, \\"b\\"", scope="no", Bearer {error}scope="{needed}"'
            challenge += f', resource_metadata="{self.url}/about"'
            return reply_json(exchange, {}, 401 if scopes is None else 403, WWW_Authenticate=challenge)
        result = {
            "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}},
            "tools/list": {"tools": [{"name": name, "inputSchema": {"type": "object"}} for name in ("read", "write")]},
            "tools/call": {"content": [{"type": "text", "text": "done"}]},
        }[message["method"]]
        return reply_json(exchange, {"jsonrpc": "2.0", "id": message["id"], "result": result})


@pytest.fixture
def guarded(tenon):
    without_proxies(tenon)
    tenon.env["BROWSER"] = f"{sys.executable} {SUPPORT / 'browser.py'}"
    with serving() as server:
        tenon.settings({"mcpServers": {"it": {"url": server.url + "/mcp"}}})
        yield Guarded(server)


def use(tenon, tool="read", **options):
    return tenon.run("mcp", "call", "it", tool, **options)


def test_a_login_is_asked_for_and_then_lasts(tenon, guarded):
    assert "tenon mcp login it" in use(tenon, status=1).err
    assert guarded.asked == []
    logged_in = tenon.run("mcp", "login", "it")
    assert (logged_in.out, "/authorization?" in logged_in.err) == (f"Logged in at {guarded.url}, for read.\n", True)
    assert tenon.run("mcp", "it", "read").out == "done\n"
    assert len(guarded.grants) == 1
    for file in (tenon.home / "state/modules/oauth").iterdir():
        assert file.stat().st_mode & 0o777 == 0o600


def test_an_account_that_cannot_be_read_is_not_replaced(tenon, guarded):
    tenon.run("mcp", "login", "it")
    (file,) = (tenon.home / "state/modules/oauth").glob("*.json")
    account = json.loads(file.read_text())
    file.write_text(json.dumps({**account, "later": 1}))
    use(tenon)
    file.write_text(later := json.dumps({**account, "tokens": [account["tokens"]]}))
    assert file.name in tenon.error("mcp", "login", "it")["message"]
    use(tenon, status=1)
    assert (file.read_text(), len(guarded.grants)) == (later, 1)


def test_a_step_up_keeps_the_scopes_so_far(tenon, guarded):
    tenon.run("mcp", "login", "it")
    assert "needs a login with the scope 'write'" in use(tenon, "write", status=1).err
    use(tenon)
    assert tenon.json("mcp", "login", "it")["scope"] == "read write"
    use(tenon, "write")


def test_a_scope_that_is_withheld_is_not_asked_for_again_and_again(tenon, guarded):
    tenon.settings({"mcpServers": {"it": {"url": guarded.url + "/mcp", "oauth": {"automatic": True}}}})
    guarded.withheld = {"write"}
    for _ in range(2):
        assert "was not enough" in use(tenon, "write", status=1).err
    assert [asked["scope"] for asked in guarded.asked] == ["read", "read write"]


def test_an_expired_token_is_renewed_once_however_many_processes_need_it(tenon, guarded):
    guarded.lifetime = 0
    tenon.run("mcp", "login", "it")
    guarded.lifetime = 3600
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: use(tenon), range(6)))
    assert [grant["grant_type"] for grant in guarded.grants] == ["authorization_code", "refresh_token"]


def test_a_refused_token_is_renewed_until_that_is_refused_too(tenon, guarded):
    tenon.run("mcp", "login", "it")
    guarded.access.clear()
    use(tenon)
    guarded.access.clear()
    guarded.server.routes["/token"] = lambda it: it.reply(status=503)
    assert "gave no token: status 503" in use(tenon, status=1).err
    guarded.server.routes["/token"] = guarded.token
    use(tenon)
    guarded.access.clear()
    guarded.refresh.clear()
    assert "tenon mcp login it" in use(tenon, status=1).err


def test_a_token_goes_only_to_its_own_server(tenon, guarded):
    tenon.run("mcp", "login", "it")
    with serving() as other:
        tenon.settings({"mcpServers": {"it": {"url": other.url + "/mcp"}}})
        use(tenon, status=1)
        assert other.seen
        assert not any("authorization" in request["headers"] for request in other.seen)


@pytest.mark.parametrize(
    ("part", "change", "cause"),
    [
        ("resource", {"resource": "http://127.0.0.1:PORT/mc"}, "asks for a token for"),
        ("resource", {"authorization_servers": []}, "names no authorization server"),
        ("issuer", {"issuer": "http://127.0.0.1:PORT/other"}, "claims to be"),
        ("issuer", {"code_challenge_methods_supported": ["plain"]}, "PKCE"),
        ("issuer", {"authorization_endpoint": "file:///nowhere"}, "not safe"),
        ("issuer", {"token_endpoint": "http://[::ffff:127.0.0.1]:PORT/token"}, "not safe"),
        ("issuer", {"token_endpoint": 5}, "token_endpoint"),
        ("issuer", {"registration_endpoint": None}, "only clients that it knows"),
        ("answer", {"iss": "http://127.0.0.1:PORT/other"}, "not marked"),
        ("answer", {"error": "access_denied"}, "refused the login: access_denied"),
    ],
)
def test_a_doubtful_login_ends_before_any_token_is_asked_for(tenon, guarded, part, change, cause):
    getattr(guarded, part).update(json.loads(json.dumps(change).replace("PORT", str(guarded.server.server_port))))
    assert cause in tenon.error("mcp", "login", "it")["message"]
    assert guarded.grants == []


def test_a_configured_client_is_not_shown_to_another_issuer(tenon, guarded):
    client = {"clientId": "mine", "clientSecret": "${THE_SECRET}"}
    tenon.settings({"mcpServers": {"it": {"url": guarded.url + "/mcp", "oauth": client}}})
    tenon.env["THE_SECRET"] = "a:b"
    tenon.run("mcp", "login", "it")
    assert guarded.server.seen[-1]["headers"]["authorization"] == "Basic " + base64.b64encode(b"mine:a%3Ab").decode()
    with serving() as server:
        other = Guarded(server)
        guarded.resource["authorization_servers"] = [other.url]
        assert "mcpServers.it.oauth.issuer" in tenon.error("mcp", "login", "it")["hint"]
        assert other.asked == other.grants == []


def test_only_the_right_state_ends_a_login_and_ctrl_c_ends_the_wait(tenon, guarded):
    with tenon.start("mcp", "login", "it", env={"BROWSER": ""}, stderr=subprocess.PIPE, text=True) as process:
        query = dict(parse_qsl(urlsplit(process.stderr.readline().split()[-1]).query))
        with pytest.raises(HTTPError, match="403"):
            build_opener(ProxyHandler({})).open(query["redirect_uri"] + "?code=x&state=wrong")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == -signal.SIGINT
    assert guarded.grants == []


def test_what_cannot_be_logged_in_to_says_why(tenon, guarded):
    servers = {"local": {"command": "true"}, "odd": {"url": guarded.url, "oauth": {"scopes": "a"}}}
    tenon.settings({"mcpServers": {name: {**entry, "disabled": True} for name, entry in servers.items()}})
    assert "'local'" in tenon.error("mcp", "login", "locl")["hint"]
    assert "local program" in tenon.error("mcp", "login", "local", status=2)["message"]
    assert "mcpServers.odd.oauth.scopes" in tenon.error("mcp", "login", "odd", status=2)["message"]
