"""The storage module. interop_storage.py runs `TestContract` again on a real S3 server."""

import hashlib
import http.client
import json
import random
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import urlsplit

import pytest
from app import add_app, use
from loopback import serving, without_proxies
from puppet import eventually
from served import Answer, serve

LARGE = random.Random(7).randbytes(17 << 20)
KEYS = [
    "../../escape",
    "/",
    "/etc/passwd",
    ".",
    "..",
    "a",
    "a/",
    "a//b",
    "a/b",
    "x' OR 1;--",
    "50%2F +?#&",
    "é😀\n\t\\",
]


class Local:
    def __init__(self, tenon, stack):
        self.tenon, self.stack = tenon, stack

    def open_urls(self):
        self.tenon.settings({"storage": {"publicUrl": self.stack.enter_context(serve(self.tenon, key=None)).url}})

    def blobs(self):
        return [file for file in (self.tenon.home / "state/modules/storage").rglob("*") if file.is_file()]


@pytest.fixture
def store(tenon):
    with ExitStack() as stack:
        yield Local(tenon, stack)


def put(tenon, key, content=b"", *more):
    return tenon.json("storage", "put", *more, "--", key, stdin=content)


def get(tenon, key, *more):
    return tenon.run("storage", "get", *more, "--", key).stdout


def keys(tenon, *more):
    return [it["key"] for it in tenon.json("storage", "list", *more)["objects"]]


def url_of(tenon, key, *more):
    return tenon.json("storage", "url", *more, "--", key)["url"]


def visit(method, url, body=None, **headers):
    parts = urlsplit(url)
    with closing(http.client.HTTPConnection(parts.netloc, timeout=60)) as connection:
        connection.request(method, url.partition(parts.netloc)[2], body, headers)
        response = connection.getresponse()
        return Answer(response.status, response.headers, response.read())


@pytest.mark.usefixtures("store")
class TestContract:
    @pytest.mark.parametrize("size", [0, 1, 65536, 8 << 20, len(LARGE)])
    def test_content_of_any_size_comes_back(self, tenon, size):
        stored = put(tenon, "k", LARGE[:size])
        assert (stored["size"], stored["sha256"]) == (size, hashlib.sha256(LARGE[:size]).hexdigest())
        assert get(tenon, "k") == LARGE[:size]
        assert get(tenon, "k", "--offset", 3, "--length", 9 << 20) == LARGE[:size][3 : 3 + (9 << 20)]

    def test_an_object_has_a_row_and_its_successor_frees_its_bytes(self, tenon, store):
        tenon.write("logo.png", b"old")
        tenon.run("storage", "put", "logo", "logo.png", "--type", "image/png", "--meta", "by=Zoë=Z", "--meta", "n=")
        row = tenon.json("storage", "stat", "logo")
        assert (row["size"], row["contentType"], row["metadata"]) == (3, "image/png", {"by": "Zoë=Z", "n": ""})
        assert put(tenon, "logo", b"newer")["metadata"] == {}
        assert (get(tenon, "logo"), len(store.blobs())) == (b"newer", 1)
        tenon.run("storage", "delete", "logo")
        assert (tenon.error("storage", "stat", "logo")["code"], store.blobs()) == ("not_found", [])
        assert "no object" in tenon.run("storage", "get", "logo", status=1).err

    def test_keys_stay_text_and_are_listed_in_pages(self, tenon, store):
        for key in [*KEYS, "B", "k" * 1024]:
            put(tenon, key, key)
        assert [get(tenon, key).decode() for key in KEYS] == KEYS
        listed, page = [], {"next": ""}
        while "next" in page:
            page = tenon.json("storage", "list", "--limit", 7, "--after", page["next"])
            listed.append([it["key"] for it in page["objects"]])
        assert [*listed[0], *listed[1]] == sorted([*KEYS, "B", "k" * 1024], key=str.encode) and len(listed) == 2
        assert (keys(tenon, "a/"), keys(tenon, "%")) == (["a/", "a//b", "a/b"], [])
        assert len(store.blobs()) == len(KEYS) + 2 and not list(tenon.top.rglob("escape"))

    def test_a_put_that_fails_leaves_the_old_object_and_nothing_else(self, tenon, store):
        put(tenon, "k", b"old")
        for content, size in ((b"abc", 2), (b"abc", 4), (LARGE, len(LARGE) + 1)):
            assert tenon.error("storage", "put", "k", "--size", size, stdin=content, status=2)["code"] == "validation"
        assert (get(tenon, "k"), len(store.blobs())) == (b"old", 1)

    def test_writers_and_readers_of_one_key_see_only_whole_objects(self, tenon, store):
        def take_turn(number):
            put(tenon, "k", bytes([number]) * 300_000)
            seen = get(tenon, "k")
            assert seen == seen[:1] * 300_000

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(take_turn, range(12)))
        assert len(store.blobs()) == 1

    def test_a_confined_module_streams_within_its_own_space(self, tenon, store):
        add_app(tenon, "storage")
        put(tenon, "k", b"staff")
        order = json.dumps({"key": "k", "head": "head"})
        assert tenon.run("app", "store", "--input", order, stdin=LARGE).stdout == b"head" + LARGE
        assert use(tenon, "storage.stat", {"key": "k", "space": ""}, status=1)["code"] == "forbidden"
        assert (get(tenon, "k"), get(tenon, "k", "--space", "app", "--length", 4)) == (b"staff", b"head")
        assert use(tenon, "storage.delete", {"key": "k"}, end="roll back")
        assert [it["key"] for it in use(tenon, "storage.list")["objects"]] == ["k"]
        assert use(tenon, "storage.delete", {"key": "k"}, end="commit")
        assert use(tenon, "storage.stat", {"key": "k"}) is None
        put(tenon, "k", b"again")
        assert len(store.blobs()) == 1

    def test_a_presigned_url_downloads_one_object_as_it_was(self, tenon, store):
        store.open_urls()
        put(tenon, 'a/"é\n.html', LARGE, "--type", "text/html")
        url = url_of(tenon, 'a/"é\n.html')
        answer = visit("GET", url)
        assert (answer.body, answer.headers["content-type"]) == (LARGE, "text/html")
        assert answer.headers["content-disposition"] == "attachment; filename*=UTF-8''%22%C3%A9%0A.html"
        for wanted, part in (("5-9", LARGE[5:10]), ("-4", LARGE[-4:]), (f"{len(LARGE) - 2}-", LARGE[-2:])):
            assert ((answer := visit("GET", url, Range=f"bytes={wanted}")).status, answer.body) == (206, part)
        assert visit("GET", url, Range=f"bytes={len(LARGE) + 5}-").status == 416
        assert (visit("PUT", url, b"mine").status, visit("GET", url[:-1] + "01"[url[-1] == "0"]).status) == (403, 403)
        put(tenon, 'a/"é\n.html', b"")
        assert visit("GET", url).status == 404
        assert visit("GET", url_of(tenon, 'a/"é\n.html')).body == b""

    def test_a_presigned_url_uploads_one_object(self, tenon, store):
        store.open_urls()
        put(tenon, "../up", b"old")
        url = url_of(tenon, "../up", "--upload", "--type", "image/png", "--meta", "by=me")
        other = url_of(tenon, "sized", "--upload", "--size", 3)
        assert (get(tenon, "../up"), keys(tenon), visit("GET", url).status) == (b"old", ["../up"], 403)
        for content in (LARGE, b"second"):
            assert visit("PUT", url, content).status == 200
            assert get(tenon, "../up") == content
        row = tenon.json("storage", "stat", "../up")
        assert (row["size"], row["contentType"], row["metadata"]) == (6, "image/png", {"by": "me"})
        assert (visit("PUT", other, b"four").status, visit("PUT", other, b"abc").status) == (403, 200)
        assert keys(tenon) == ["../up", "sized"]
        tenon.run("storage", "delete", "../up")
        assert (keys(tenon), len(store.blobs())) == (["sized"], 1)

    def test_a_deletion_in_a_transaction_sees_an_upload(self, tenon, store):
        store.open_urls()
        add_app(tenon, "storage")
        assert visit("PUT", use(tenon, "storage.presign", {"key": "k", "method": "PUT"})["url"], b"up").status == 200
        assert [use(tenon, "storage.delete", {"key": "k"}, end=end) for end in ("roll back", "commit")] == [True] * 2
        assert use(tenon, "storage.stat", {"key": "k"}) is None

    @pytest.mark.parametrize("writer_ends_too", [False, True])
    def test_an_interrupted_put_leaves_nothing(self, tenon, store, writer_ends_too):
        with tenon.start("storage", "put", "k", stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            process.stdin.write(LARGE)
            eventually(store.blobs)
            process.send_signal(signal.SIGINT)
            if writer_ends_too:
                process.stdin.raw.close()
            assert process.wait(60) != 0
        assert (keys(tenon), store.blobs()) == ([], [])

    def test_presigned_urls_expire(self, tenon, store):
        store.open_urls()
        put(tenon, "k", b"old")
        upload, download = (url_of(tenon, "k", "--expires-seconds", 1, *more) for more in (["--upload"], []))
        eventually(lambda: visit("GET", download).status == 403)
        assert (visit("PUT", upload, b"late").status, get(tenon, "k")) == (403, b"old")


@pytest.mark.parametrize(
    "wrong",
    [{"key": ""}, {"key": "a\0"}, {"key": "k" * 1025}, {"contentType": "a/b\r\nX: y"}, {"metadata": {"a": "v" * 5000}}],
    ids=range(5),
)
def test_what_is_over_a_limit_is_refused(tenon, wrong):
    add_app(tenon, "storage")
    assert use(tenon, "storage.put", {"key": "k", **wrong}, status=2)["hint"]


def test_a_full_disk_is_a_clear_error_and_loses_nothing(tenon):
    disk = tenon.top / "disk"
    disk.mkdir()
    tenon.settings({"storage": {"folder": str(disk)}})
    script = """echo kept | $0 storage put k >&2
        head -c 2000000 /dev/zero | $0 --json storage put k
        head -c 900000 /dev/zero | $0 storage put fits >&2 && $0 storage get k"""
    small = ["bwrap", "--dev-bind", "/", "/", "--size", "1048576", "--tmpfs", disk]
    done = subprocess.run(
        [*small, "sh", "-c", script, tenon.program], env=tenon.env, cwd=tenon.root, capture_output=True
    )
    assert done.stdout.endswith(b"\nkept\n"), done.stderr
    error = json.loads(done.stdout.removesuffix(b"kept\n"))["error"]
    assert (error["code"], error["hint"]) == ("unavailable", "Free some disk space.")


def test_what_a_killed_put_leaves_is_no_object_and_is_swept(tenon, store):
    with tenon.start("storage", "put", "k", stdin=subprocess.PIPE) as process:
        process.stdin.write(LARGE)
        process.kill()
    assert (keys(tenon), len(store.blobs())) == ([], 1)
    put(tenon, "other")
    assert len(store.blobs()) == 2
    tenon.sql("UPDATE storage_loose SET due = due - 86400000")
    tenon.run("storage", "delete", "other")
    assert store.blobs() == []


def test_an_upload_that_is_cut_is_no_object(tenon, store):
    store.open_urls()
    url = urlsplit(url_of(tenon, "k", "--upload"))
    with closing(http.client.HTTPConnection(url.netloc)) as connection:
        connection.request("PUT", url.path, b"half", {"Content-Length": "8"})
        eventually(store.blobs)
    eventually(lambda: not store.blobs())
    assert keys(tenon) == []


def test_damaged_or_missing_content_is_an_error(tenon, store):
    put(tenon, "k", b"right")
    for damage in (b"wrong", b"ri"):
        store.blobs()[0].write_bytes(damage)
        assert "not what was stored" in tenon.run("storage", "get", "k", status=1).err
    store.blobs()[0].unlink()
    assert "storage.folder" in tenon.run("storage", "get", "k", status=1).err


class TestFaultsOfS3:
    @pytest.fixture
    def bucket(self, tenon):
        class Routes(dict):
            def get(self, *_):
                return lambda it: server.answers.pop(0)(it)

        without_proxies(tenon).env.update(AWS_ACCESS_KEY_ID="id", AWS_SECRET_ACCESS_KEY="key", AWS_SESSION_TOKEN="pass")
        with serving() as server:
            server.routes = Routes()
            tenon.settings({"storage": {"s3": {"url": f"{server.url}/bucket"}}})
            yield server

    @staticmethod
    def says(body=b"", status=200, **headers):
        return lambda it: it.reply(body, status, **headers)

    def test_a_request_is_tried_again_and_a_cut_download_goes_on(self, tenon, bucket):
        def cut(it):
            it.reply(b"abc", 206, Content_Length=6)
            it.close_connection = True

        bucket.answers = [self.says(status=503), self.says(), cut, self.says(b"def", 206)]
        put(tenon, "k", b"abcdef")
        assert get(tenon, "k") == b"abcdef"
        assert [it["headers"].get("range") for it in bucket.seen] == [None, None, "bytes=0-5", "bytes=3-5"]
        assert bucket.seen[0]["headers"]["x-amz-security-token"] == "pass"

    def test_an_upload_whose_end_fails_after_its_200_is_aborted(self, tenon, bucket):
        full = self.says(b"  <?xml version='1.0'?><Error><Code>Full</Code><Message>no &lt;room&gt;</Message></Error>")
        begun = self.says(b"<R><UploadId>u&amp;1</UploadId></R>")
        bucket.answers = [begun, *[self.says(ETag='"e"')] * 3, *[full] * 4, *[self.says(status=204)] * 2]
        assert "Full: no <room>" in tenon.error("storage", "put", "k", stdin=LARGE)["message"]
        assert [(it["method"], it["path"].partition("?")[2]) for it in bucket.seen[-2:]] == [
            *(("DELETE", "uploadId=u%261"), ("DELETE", ""))
        ]
        assert keys(tenon) == []
