"""The limits on what modules store."""

import json

import pytest
from clerk import Clerk, sql, tried, use
from limits import FAR, capped, trips  # noqa: F401
from puppet import eventually


@pytest.fixture
def serves(tenon):
    """Calls a service as a module does."""
    tenon.fixture("app", requires=["db", "kv", "storage", "vectors"])
    return lambda service, /, **value: tenon.calls("use", service=service, input=value)


@pytest.fixture
def clerk(tenon):
    return Clerk(tenon).install(requires=["db", "jobs"])


def text_of(size):
    """A value whose JSON has this size."""
    return "x" * (size - 2)


def object_of(size):
    return {"a": text_of(size - len('{"a":}'))}


def notify(serves, channel="c", payload=""):
    return serves("db.execute", statements=[], notices=[{"channel": channel, "payload": payload}])


def upsert(serves, collection="c", **item):
    return serves("vectors.upsert", collection=collection, items=[{"id": "a", "vector": [1], **item}])


def enqueue(clerk, **more):
    return clerk.does(tried(use("jobs.enqueue", name="clerk.plain", **{"payload": {}, **more})))[0]


def job_after(clerk, *steps):
    job = enqueue(clerk, payload={"steps": steps})["id"]
    clerk.tenon.run("worker", "--until-idle")
    return clerk.tenon.json("job", "show", job)


def audited(tenon, value):
    tenon.calls("probe_typed", id=1, value=value)
    return next(it for it in tenon.json("audit", "list") if it["name"] == "probe_typed")["input"]


@trips("Rows from one batch of SQL")
def test_endless_rows_are_refused(serves, limit):
    for value in "printf('%1000s', '')", "1":
        query = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT {value} FROM n"
        limit.refused(serves("db.execute", statements=[{"sql": query}])["error"])


@trips("A notice's channel")
def test_a_long_channel_is_refused(serves, limit):
    limit.holds(lambda size: notify(serves, channel="c" * size))


@trips("A notice's payload")
def test_a_long_notice_is_refused(serves, limit):
    limit.holds(lambda size: notify(serves, payload="p" * size))


@trips("Unread notices of a subscription")
def test_unread_notices_are_dropped(clerk, limit):
    notices = [{"channel": "c", "payload": str(number)} for number in range(limit.value + 1)]
    listen = {**use("db.listen", channel="c"), "as": "it"}
    heard = clerk.does(listen, sql(notices=notices), use("db.wait", subscription="it", timeoutMs=30_000))[-1]
    assert (len(heard["payloads"]), heard["missed"]) == (limit.value, True)


@trips("Name of a journal's stream")
def test_a_long_stream_name_is_refused(serves, limit):
    limit.holds(lambda size: serves("db.append", stream="s" * size, type="t"))


@trips("Name of a space")
def test_a_long_space_is_refused(serves, limit):
    limit.holds(lambda size: serves("kv.set", key="k", value=1, space="s" * size))


@trips("A key in `kv`")
def test_a_long_key_is_refused(serves, limit):
    limit.holds(lambda size: serves("kv.set", key="k" * size, value=1))


@trips("A value in `kv`, as JSON")
def test_a_large_value_is_refused(serves, limit):
    limit.holds(lambda size: serves("kv.set", key="k", value=text_of(size)))


@trips("A job's payload, as JSON")
def test_a_large_payload_is_refused(clerk, limit):
    limit.refused(enqueue(clerk, payload={"steps": [text_of(limit.value + 1 - len('{"steps":[]}'))]})["error"])


@trips("A job's singleton or serial key")
def test_a_long_job_key_is_refused(clerk, limit):
    limit.holds(lambda size: enqueue(clerk, singleton="k" * size))
    limit.holds(lambda size: enqueue(clerk, serial="k" * size))


@trips("A job's checkpoint, as JSON")
def test_a_large_checkpoint_is_refused(clerk, limit):
    def save(size):
        return job_after(clerk, tried(use("jobs.checkpoint", id="id", lease="lease", progress=text_of(size))))

    limit.holds(lambda size: save(size)["result"][0])


@trips("A job's result, as JSON")
def test_a_large_result_is_not_kept(clerk, limit):
    assert len(json.dumps(job_after(clerk, {"nanoid": limit.value - 4})["result"])) == limit.value
    job = job_after(clerk, {"nanoid": limit.value - 3})
    assert job["state"] == "done" and limit.is_named_in(job["result"])


@trips("An object's key")
def test_a_long_object_key_is_refused(serves, limit):
    limit.holds(lambda size: serves("storage.put", key="k" * size))


@trips("An object's content type")
def test_a_long_content_type_is_refused(serves, limit):
    limit.holds(lambda size: serves("storage.put", key="k", contentType="a/".ljust(size, "b")))


@trips("An object's metadata, as JSON")
def test_much_metadata_of_an_object_is_refused(serves, limit):
    limit.holds(lambda size: serves("storage.put", key="k", metadata=object_of(size)))


@trips("A presigned upload")
def test_a_large_upload_is_not_presigned(serves, limit):
    limit.holds(lambda size: serves("storage.presign", key="k", method="PUT", size=size))


@trips("Dimensions of a vector")
def test_a_long_vector_is_refused(serves, limit):
    limit.holds(lambda count: upsert(serves, vector=[1] * count), FAR)


@trips("A vector's id, or a collection's name")
def test_a_long_name_of_a_vector_is_refused(serves, limit):
    limit.holds(lambda size: upsert(serves, id="i" * size))
    limit.holds(lambda size: upsert(serves, collection="c" * size))


@trips("A vector's metadata, as JSON")
def test_much_metadata_of_a_vector_is_refused(serves, limit):
    limit.holds(lambda size: upsert(serves, metadata=object_of(size)))


@trips("Values in a filter")
def test_a_large_filter_is_refused(serves, limit):
    upsert(serves)
    limit.holds(
        lambda count: serves("vectors.search", collection="c", vector=[1], filter={"a": {"in": [1] * count}}), FAR
    )


@trips("A text in the audit log")
def test_a_long_text_is_audited_cut(tenon, limit):
    tenon.fixture("probe")
    whole = "x" * limit.value
    assert audited(tenon, [whole, whole + "x"])["value"] == [whole, f"{whole}... ({limit.value + 1} bytes)"]


@trips("An input in the audit log")
def test_a_large_input_is_audited_cut(tenon, limit):
    tenon.fixture("probe")
    kept = audited(tenon, [1] * FAR)
    assert (len(kept), kept[-3:]) == (limit.value + 3, "...")


@trips("A job's error")
def test_a_long_error_is_kept_cut(clerk, limit):
    assert len(job_after(clerk, sql(f"SELECT {'x' * limit.value}"))["error"]) == limit.value


@trips("A sequence's prefix, in characters")
def test_a_long_prefix_is_refused(tenon, limit):
    tenon.fixture("app", requires=["db", "sequences"])
    fits, long = (
        tenon.calls("use", service="sequences.next", input={"prefix": "é" * (limit.value + it)}) for it in (0, 1)
    )
    assert fits["number"] == 1 and f"{{1,{limit.value}}}" in long["error"]["message"]


@trips("A text in an audited change")
def test_a_long_text_of_a_change_is_kept_cut(tenon, limit):
    tenon.fixture("app", requires=["db", "audit"])
    whole = "x" * limit.value
    tenon.calls("use", service="audit.record", input={"type": "t", "key": "k", "new": [whole, whole + "x"]})
    (change,) = tenon.calls("use", service="audit.changes", input={})["changes"]
    assert change["new"] == [whole, f"{whole}... ({limit.value + 1} bytes)"]


@trips("Jobs that a worker runs at once")
def test_further_jobs_wait(tenon, clerk, limit):
    for number in range(limit.value + 1):
        enqueue(clerk, payload={"steps": [{"mark": f"began{number}"}, {"await": "go"}]})
    with tenon.start("worker", "--until-idle") as worker:
        try:
            eventually(lambda: len(list(tenon.top.glob("began*"))) >= limit.value)
            assert [it["state"] for it in tenon.json("job", "list")].count("running") == limit.value
        finally:
            clerk.release("go")
    assert (worker.returncode, len(list(tenon.top.glob("began*")))) == (0, limit.value + 1)
