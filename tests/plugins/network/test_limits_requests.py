"""The limits on what other servers send."""

import gzip
import json
from types import SimpleNamespace

import pytest
from limits import FAR, capped, endless, trips  # noqa: F401
from loopback import serving
from plugins.network.test_oauth import Guarded

OK = b"HTTP/1.1 200 OK\r\n"
ISSUES = "/repos/acme/shop/issues"


@pytest.fixture
def site(tenon):
    tenon.fixture("http_driver")
    tenon.env["GITHUB_TOKEN"] = "the-token"
    with serving() as server:
        allowed = {"fetch": {"allowHosts": [f"127.0.0.1:{server.server_port}"]}}
        tenon.settings({"permissions": allowed, "github": {"baseUrl": server.url, "repository": "acme/shop"}})
        yield server


def fetch(tenon, site, body, content_type="text/plain", **headers):
    site.routes["/"] = body if callable(body) else lambda it: it.reply(body, Content_Type=content_type, **headers)
    return tenon.calls("fetch_url", url=site.url)


def request(tenon, url):
    """As a module makes it."""
    return tenon.json("errands", "--input", json.dumps({"rounds": [[{"request": {"url": url}}]]}))[0]


def pages_without_end(site, path, items):
    site.routes[path] = lambda it: it.reply(json.dumps(items).encode(), Link=f'<{site.url}{path}?page=2>; rel="next"')


@trips("A page for `fetch_url`, decompressed")
def test_a_large_page_is_refused(tenon, site, limit):
    limit.holds(lambda size: fetch(tenon, site, gzip.compress(b"a" * size, 1), Content_Encoding="gzip"))
    limit.refused(fetch(tenon, site, endless(OK + b"\r\n", b"a"))["error"])


@trips("Text from one `fetch_url`")
def test_a_long_page_comes_in_parts(tenon, site, limit):
    assert "nextOffset" not in fetch(tenon, site, b"a" * limit.value)
    page = fetch(tenon, site, b"a" * (limit.value + 1))
    assert len(page["content"]) == page["nextOffset"] == limit.value


@trips("An image from `fetch_url`")
def test_a_large_image_is_left_out(tenon, site, limit):
    fits, large = (fetch(tenon, site, b"\x89PNG\r\n\x1a\n".ljust(limit.value + it), "image/png") for it in (0, 1))
    assert "image" in fits and "image" not in large and limit.is_named_in(large["note"])


@trips("Depth of a page's HTML")
def test_deep_html_loses_its_markup(tenon, site, limit):
    pages = (b"<span>" * depth + b"<b>word</b>" for depth in (limit.value - 5, limit.value, FAR))
    assert [fetch(tenon, site, it, "text/html")["content"].strip() for it in pages] == ["**word**", "word", "word"]


@trips("A response's body, unless it is streamed")
def test_an_endless_body_is_refused(tenon, site, limit):
    site.routes["/"] = endless(OK + b"\r\n", b"a")
    limit.refused(request(tenon, site.url)["error"])


@trips("A response's headers")
def test_endless_headers_are_refused(tenon, site, limit):
    site.routes["/"] = endless(OK, b"More: " + b"a" * 1000 + b"\r\n")
    limit.refused(request(tenon, site.url)["error"])


@trips("Redirects")
def test_many_redirects_are_refused(tenon, site, limit):
    site.routes["/0"] = b"here"
    for number in range(limit.value + 1):
        site.routes[f"/{number + 1}"] = lambda it, to=f"/{number}": it.reply(status=302, Location=to)
    limit.holds(lambda count: request(tenon, f"{site.url}/{count}"))


@trips("Comments of a GitHub issue")
def test_many_comments_are_left_out(tenon, site, limit):
    site.routes[f"{ISSUES}/1"] = b'{"number": 1}'
    pages_without_end(site, f"{ISSUES}/1/comments", [{"body": "Hi"}] * 100)
    issue = tenon.calls("github_issue_view", number=1)
    assert len(issue["comments"]) == limit.value and limit.is_named_in(issue["note"])


@trips("Pages of a GitHub list")
def test_a_list_without_end_is_cut(tenon, site, limit):
    pages_without_end(site, ISSUES, [{"number": 1}])
    listed = tenon.calls("github_issue_list", limit=1000)
    assert (len(listed["issues"]), listed["more"]) == (limit.value, True)


@trips("A wait for GitHub's rate limit, in seconds")
def test_a_long_rate_limit_is_not_waited_for(tenon, site, limit):
    site.routes[ISSUES] = lambda it: it.reply(b"{}", 429, Retry_After=limit.value + 1)
    limit.refused(tenon.calls("github_issue_list")["error"])
    assert len(site.seen) == 1


@trips("Such waits for one request")
def test_a_lasting_rate_limit_ends_the_request(tenon, site, limit):
    site.routes[ISSUES] = lambda it: it.reply(b"{}", 429, Retry_After=0)
    assert f"`{tenon.calls('github_issue_list')['error']['code']}`" in limit.beyond
    assert len(site.seen) == 1 + limit.value


@trips("Memory for reading a page's HTML")
def test_a_page_that_multiplies_its_elements_is_refused(tenon, site, limit):
    # Each paragraph opens all the unclosed elements again. The cap comes before the limit, to the same effect.
    page = (
        "<p>"
        + "".join(f'<b id="{number}" title="{"x" * 50_000}">' for number in range(20))
        + "<p>x" * (limit.value // 500_000)
    )
    error = fetch(tenon, site, page.encode(), "text/html")["error"]
    assert f"`{error['code']}`" in limit.beyond and "cannot be read" in error["message"] and "`raw`" in error["hint"]


@trips("An answer from a search engine")
def test_an_endless_list_of_hits_is_refused(tenon, site, limit):
    tenon.settings({"search": {"searxng": {"url": site.url}}})
    site.routes["/search"] = endless(OK + b"\r\n", b"a")
    limit.refused(tenon.tries("web", "search", "words")["error"])


@trips("An answer from an OAuth server")
def test_endless_metadata_ends_a_login(tenon, site, limit):
    Guarded(site)
    site.routes["/about"] = endless(OK + b"\r\n", b"a")
    tenon.settings({"mcpServers": {"s": {"url": f"{site.url}/mcp"}}})
    limit.refused(tenon.tries("mcp", "login", "s")["error"])


@trips("Tries at a request to S3")
def test_a_bucket_that_stays_down_fails_the_call(tenon, site, limit):
    tenon.env.update(AWS_ACCESS_KEY_ID="the-id", AWS_SECRET_ACCESS_KEY="the-secret")
    tenon.settings({"storage": {"s3": {"url": f"{site.url}/bucket"}}})
    site.routes = SimpleNamespace(get=lambda *_: lambda it: it.reply(status=503))  # For any path.
    tenon.fixture("app", requires=["db", "storage"])
    assert f"`{tenon.calls('use', service='storage.put', input={'key': 'k'})['error']['code']}`" in limit.beyond
    assert [it["method"] for it in site.seen].count("PUT") == limit.value
