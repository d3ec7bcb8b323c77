"""The storage module's contract on SeaweedFS, which checks each signature."""

import re

import pytest
from loopback import without_proxies
from plugins.data.test_storage import TestContract, get, keys, put, url_of, visit  # noqa: F401
from servers import S3_KEYS, seaweedfs


class Bucket:
    def __init__(self, server):
        self.server, self.url = server, server.new_prefix()

    def open_urls(self):
        """They lead to the bucket."""

    def blobs(self):
        """With the multipart uploads that are not over."""
        bucket, _, prefix = self.url.rpartition("/")
        listings = [self.server.ask("GET", f"{bucket}?{query}") for query in (f"prefix={prefix}%2F", "uploads=")]
        assert [it.returncode for it in listings] == [0, 0]
        return re.findall(f"<Key>{prefix}/(.*?)</Key>", "".join(it.stdout for it in listings))


@pytest.fixture(scope="module")
def s3():
    with seaweedfs() as server:
        yield server


@pytest.fixture
def store(tenon, s3):
    bucket = Bucket(s3)
    without_proxies(tenon).env.update(S3_KEYS)
    tenon.settings({"storage": {"s3": {"url": bucket.url}}})
    return bucket


@pytest.mark.usefixtures("store")
def test_a_wrong_key_is_named_and_not_shown(tenon):
    error = tenon.error("storage", "put", "k", env={"AWS_SECRET_ACCESS_KEY": "wr0ng"})
    assert "SignatureDoesNotMatch" in error["message"] and "AWS_SECRET_ACCESS_KEY" in error["hint"]
    assert "wr0ng" not in str(error)
    assert tenon.error("storage", "put", "k", env={"AWS_ACCESS_KEY_ID": ""})["code"] == "unauthorized"


def test_an_object_stays_where_it_was_put(tenon, store):
    put(tenon, "far", b"in S3")
    tenon.settings({})
    put(tenon, "near", b"on the disk")
    assert "storage.s3" in tenon.run("storage", "get", "far", status=1).err
    tenon.settings({"storage": {"s3": {"url": store.url}}})
    assert (get(tenon, "far"), get(tenon, "near")) == (b"in S3", b"on the disk")


@pytest.mark.usefixtures("store")
def test_an_upload_that_nobody_looked_at_outlasts_its_url(tenon):
    url_of(tenon, "never", "--upload")
    assert visit("PUT", url_of(tenon, "unseen", "--upload"), b"here").status == 200
    tenon.sql("UPDATE storage_uploads SET expires = 0")
    put(tenon, "other")
    assert tenon.sql("SELECT count(*) FROM storage_uploads") == [["0"]]
    assert (keys(tenon), get(tenon, "unseen")) == (["other", "unseen"], b"here")
