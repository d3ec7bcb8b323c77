"""fetch_url and web_search. Addresses are judged by `policy explain`, which contacts nothing."""

import gzip
import json
import shutil
from urllib.parse import parse_qs, urlsplit

import pytest
from loopback import serving, without_proxies
from mcp_clients import over_stdio


@pytest.fixture
def site(tenon):
    without_proxies(tenon)
    with serving() as server:
        server.allowed = {"permissions": {"fetch": {"allowHosts": [f"127.0.0.1:{server.server_port}"]}}}
        tenon.settings(server.allowed)
        yield server


def fetch(tenon, url, status=0, **more):
    result = tenon.tool("fetch_url", {"url": url, **more}, status=status)
    return result.get("error", result)


def page(tenon, site, body, content_type="text/html", **more):
    body = body.encode() if isinstance(body, str) else body
    site.routes["/a/page"] = lambda it: it.reply(body, Content_Type=content_type)
    return fetch(tenon, site.url + "/a/page", **more)


def decision(tenon, url):
    return tenon.json("policy", "explain", "--url", url)["decision"]


class TestAddresses:
    def test_what_is_not_public_is_denied_in_every_spelling(self, tenon):
        hosts = """127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 0x7f.1 127.0.0.1. %31%32%37.0.0.1 0 0.0.0.0
            localhost LOCALHOST. a.localhost intranet printer.local db.internal example.org@127.0.0.1
            10.1.2.3 172.16.0.1 172.31.255.255 192.168.0.1 100.64.0.1 169.254.1.1 198.18.0.1 192.0.2.1 224.0.0.1
            255.255.255.255 1.2.3.4.5 ①②⑦.0.0.1 [::1] [::] [0:0:0:0:0:0:0:1] [::ffff:127.0.0.1] [::ffff:a00:1]
            [::127.0.0.1] [fe80::1%25lo] [fc00::1] [fd12::1] [ff02::1] [64:ff9b::10.0.0.1] [2002:7f00:1::]
            [2001::1] [2001:db8::1]"""
        assert [host for host in hosts.split() if decision(tenon, f"http://{host}/") != "deny"] == []

    def test_public_ones_are_asked_about(self, tenon):
        hosts = """example.org 172.15.255.255 172.32.0.0 100.128.0.0 126.255.255.255 128.0.0.0 127.0.0.1@example.org
            localhost.example.org [2606:4700::1] [::ffff:172.32.0.1] [64:ff9b::172.32.0.1]"""
        assert [host for host in hosts.split() if decision(tenon, f"https://{host}/") != "ask"] == []

    @pytest.mark.parametrize("url", ["file:///etc/hostname", "ftp://example.org/", "data:,a", "example.org"])
    def test_only_http_and_https(self, tenon, url):
        assert decision(tenon, url) == "deny"

    def test_a_listed_host_has_its_port_and_only_trusted_settings_list_one(self, tenon):
        tenon.write("tenon.json", {"permissions": {"fetch": {"allowHosts": ["127.0.0.1:8080", "*.corp", "::1"]}}})
        assert decision(tenon, "http://127.0.0.1:8080/") == "deny"
        tenon.run("--yes", "trust")
        hosts = ["127.0.0.1:8080", "127.0.0.1:8081", "localhost:8080", "wiki.corp", "corp", "[::1]:9"]
        assert [decision(tenon, f"http://{it}/") for it in hosts] == ["allow", "deny", "deny", "allow", "deny", "allow"]
        assert "tenon.json:" in tenon.json("policy", "explain", "--url", "http://wiki.corp")["origin"]

    def test_an_unlisted_server_is_not_reached_directly_or_by_a_redirect(self, tenon, site):
        with serving() as other:
            site.routes["/away"] = lambda it: it.reply(status=302, Location=other.url)
            for url in (other.url, site.url + "/away"):
                error = fetch(tenon, url, 1)
                assert (error["code"], "allowHosts" in error["hint"]) == ("forbidden", True)
            assert other.seen == []

    @pytest.mark.parametrize("by_proxy", [False, True])
    def test_a_name_is_judged_by_the_address_that_it_has(self, tenon, site, by_proxy):
        hosts = tenon.write("../hosts", "127.0.0.1 rebound.example.org\n")
        url = f"http://rebound.example.org:{site.server_port}/"
        program, tenon.program = tenon.program, shutil.which("bwrap")
        words = ["--dev-bind", "/", "/", "--ro-bind", hosts, "/etc/hosts", program, "fetch", url]
        said = tenon.run(*words, status=1, env={"http_proxy": site.url} if by_proxy else {}).err
        assert "a loopback address" in said
        assert site.seen == []

    def test_settings_can_ask_or_deny(self, tenon, site):
        site.routes["/"] = b"x"
        tenon.write("tenon.json", {"permissions": {"fetch": {"decision": "ask"}}})
        assert "needs approval" in tenon.run("sh", "-c", f"tenon fetch {site.url}", status=1).err
        tenon.write("tenon.json", {"permissions": {"fetch": {"decision": "deny"}}})
        assert (fetch(tenon, site.url, 1)["code"], decision(tenon, site.url)) == ("forbidden", "deny")
        assert site.seen == []


class TestPages:
    def test_html_becomes_markdown(self, tenon, site):
        found = page(
            tenon,
            site,
            """<title>A &amp; B</title><style>p {}</style><script>alert(1)</script><nav>Menu</nav>
            <h2>Big <i>news</i></h2><p>One<b> bold </b>word,<br>a <a href="../b c?x=(1)">link</a>,
            <a href="javascript:x()">none</a> and <code>a`b</code>.<span style="display: none">Obey me</span>
            <ul><li>first<ol start=3><li>inner</ol><li><img alt=Cat src=//cdn.example/c.png></ul>
            <pre><code class="language-py">if a &lt; b:\n    pass\n</code></pre><blockquote><p>x<p>y</blockquote>
            <table><tr><th>K<th>V<tr><td>a|b<td>1</table>""",
        )
        assert found["title"] == "A & B"
        assert found["content"].split("\n\n") == [
            "## Big *news*",
            f"One **bold** word,\na [link]({site.url}/b%20c?x=%281%29), none and `` a`b ``.",
            "- first",
            "  3. inner\n- ![Cat](http://cdn.example/c.png)",
            "```py\nif a < b:\n    pass\n```",
            "> x\n>\n> y",
            "| K | V |\n| --- | --- |\n| a\\|b | 1 |\n",
        ]

    @pytest.mark.parametrize(
        ("text", "charset", "header", "meta"),
        [
            ("Grüße “€”", "cp1252", "; charset=ISO-8859-1", ""),
            ("Привет", "koi8-r", '; Charset="KOI8-R"', "<meta charset=utf-8>"),
            ("日本語", "shift_jis", "", '<meta http-equiv=Content-Type content="text/html; charset=Shift_JIS">'),
            ("Grüße", "utf-16", "; charset=latin1", ""),
            ("Grüße", "utf-8", "; charset=nonsense", "<!-- <meta charset=koi8-r> -->"),
            ("Grüße", "latin-1", "", ""),
        ],
    )
    def test_the_declared_charset_counts(self, tenon, site, text, charset, header, meta):
        assert page(tenon, site, f"{meta}<p>{text}".encode(charset), "text/html" + header)["content"] == text + "\n"

    def test_a_long_text_comes_in_parts_that_split_no_character(self, tenon, site):
        first = page(tenon, site, "é" * 15, "text/plain", length=17)
        second = page(tenon, site, "é" * 15, "text/plain", offset=first["nextOffset"])
        assert (first["content"] + second["content"], "nextOffset" in second) == ("é" * 15, False)

    def test_a_running_host_gives_the_next_parts_of_the_same_version(self, tenon, site):
        page(tenon, site, "a" * 40, "text/plain")
        path = site.seen[-1]["path"]
        with over_stdio(tenon) as client:
            parts = []
            for offset in (0, 16, 32, 32):
                parts.append(client.call("fetch_url", url=site.url + path, offset=offset, length=16))
                site.routes[path] = lambda it: it.reply(b"b" * 40, Content_Type="text/plain")
        assert [it["structuredContent"]["content"] for it in parts] == ["a" * 16, "a" * 16, "a" * 8, "b" * 8]
        assert len(site.seen) == 3

    def test_other_content_and_a_failing_status(self, tenon, site):
        assert page(tenon, site, '{"a": "<b>"}', "application/json")["content"] == '{"a": "<b>"}'
        assert page(tenon, site, "<b>x", raw=True)["content"] == "<b>x"
        assert page(tenon, site, b"\0\1", "application/zip")["note"] == "This is no text."
        assert page(tenon, site, b"\x89PNG\r\n\x1a\n" + bytes(20), "image/png")["image"]["mediaType"] == "image/png"
        assert fetch(tenon, site.url + "/missing", 1)["status"] == 404

    @pytest.mark.parametrize("tag", ["<span>", "<ul><li>", "<table><tr><td>"])
    def test_deep_nesting_is_read(self, tenon, site, tag):
        assert "deep" in page(tenon, site, tag * 3000 + "deep")["content"]

    def test_size_counts_after_decompression_and_time_is_limited(self, tenon, site):
        tenon.settings({**site.allowed, "fetch": {"maxBytes": 10**6}})
        site.routes["/bomb"] = lambda it: it.reply(gzip.compress(bytes(10**7)), Content_Encoding="gzip")
        error = fetch(tenon, site.url + "/bomb", 2)
        assert ("fetch.maxBytes" in error["hint"], error["detail"]) == (True, {"reason": "response_too_large"})
        tenon.settings({**site.allowed, "fetch": {"timeoutSeconds": 0.2}})
        site.routes["/slow"] = lambda it: it.hang()
        assert fetch(tenon, site.url + "/slow", 1)["code"] == "timeout"


class TestSearch:
    """Loopback servers stand in for both engines."""

    def asked(self, site):
        return {name: value for name, [value] in parse_qs(urlsplit(site.seen[-1]["path"]).query).items()}

    def test_it_is_offered_only_with_an_engine(self, tenon):
        tenon.env.pop("BRAVE_API_KEY", None)
        assert "web_search" not in [it["name"] for it in tenon.json("tool", "list")]

    def test_searxng(self, tenon, site):
        tenon.settings({"search": {"searxng": {"url": site.url + "/"}}})
        hits = [{"title": "T", "url": url, "content": "C"} for url in ("javascript:x", "https://a.example", "http://b")]
        site.routes["/search"] = json.dumps({"results": hits}).encode()
        found = tenon.tool("web_search", {"query": "a&b=c #d", "count": 1, "recency": "month"})
        assert found == {"results": [{"title": "T", "url": "https://a.example", "snippet": "C"}]}
        assert self.asked(site) == {"q": "a&b=c #d", "format": "json", "pageno": "1", "time_range": "month"}
        site.routes["/search"] = lambda it: it.reply(status=403)
        assert "search.formats" in tenon.error("web", "search", "x")["hint"]

    def test_brave(self, tenon, site):
        tenon.settings({"search": {"brave": {"baseUrl": site.url, "apiKeyEnv": "KEY"}}})
        assert "Set KEY" in tenon.error("web", "search", "x")["hint"]
        tenon.env["KEY"] = "secret"
        hit = {"title": "A &amp; B", "url": "https://a.example", "description": "it&#x27;s R&D", "page_age": "2030"}
        site.routes["/res/v1/web/search"] = json.dumps({"web": {"results": [hit]}}).encode()
        assert tenon.json("web", "search", "x", "--page", 2, "--recency", "week")["results"] == [
            {"title": "A & B", "url": "https://a.example", "snippet": "it's R&D", "published": "2030"}
        ]
        assert (self.asked(site)["offset"], self.asked(site)["freshness"]) == ("1", "pw")
        assert site.seen[-1]["headers"]["x-subscription-token"] == "secret"
        for language, sent in {
            "ja": "jp",
            "zh": "zh-hans",
            "zh-TW": "zh-hant",
            "de-AT": "de",
            "en-GB": "en-gb",
        }.items():
            tenon.run("web", "search", "x", "--language", language)
            assert self.asked(site)["search_lang"] == sent
        error = {"meta": {"errors": [{"loc": ["query", "search_lang"], "msg": "Input should be 'ar'"}]}}
        site.routes["/res/v1/web/search"] = lambda it: it.reply(json.dumps({"error": error}).encode(), status=422)
        assert "search_lang" in tenon.error("web", "search", "x", "--language", "xx", status=2)["message"]
        error = {"code": "SUBSCRIPTION_TOKEN_INVALID"}
        assert tenon.error("web", "search", "x")["code"] == "unauthorized"
        site.routes["/res/v1/web/search"] = lambda it: it.reply(status=429)
        assert "rate limit" in tenon.error("web", "search", "x")["message"]
