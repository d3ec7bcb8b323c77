"""The limits on bundles."""

from bundles import format_one, install, pack, source, write_archive
from limits import capped, sparse, trips  # noqa: F401


def refusal_of(tenon, entries):
    return tenon.tries("bundle", "install", write_archive(tenon.top / "it.tenon", entries), "--allow-unsigned")["error"]


@trips("A bundle, unpacked")
def test_a_large_bundle_is_neither_packed_nor_unpacked(tenon, limit):
    folder = source(tenon, "big")
    for size in limit.value, 16 << 30:
        sparse(folder / "data", size)
        limit.refused(tenon.tries("bundle", "pack", folder)["error"])
    entries = format_one({"a": b"x"})
    entries["bundle.json"] = entries["bundle.json"].replace(b'"size": 1,', b'"size": %d,' % limit.value)
    limit.refused(refusal_of(tenon, entries))


@trips("Files in a bundle")
def test_a_bundle_of_many_files_is_refused(tenon, limit):
    index = format_one({str(it): b"" for it in range(limit.value)})["bundle.json"]
    limit.refused(refusal_of(tenon, {"bundle.json": index}))


@trips("A bundle's index")
def test_a_large_index_is_refused(tenon, limit):
    entries = format_one()
    limit.refused(refusal_of(tenon, {**entries, "bundle.json": entries["bundle.json"].ljust(limit.value + 1)}))


@trips("A manifest in a bundle")
def test_a_large_manifest_is_refused(tenon, limit):
    limit.refused(refusal_of(tenon, format_one(manifest={"description": "x" * limit.value})))


@trips("Generations kept for `bundle rollback`")
def test_old_generations_are_dropped(tenon, limit):
    for number in range(limit.value + 2):
        install(tenon, pack(tenon, source(tenon, "notes", f"1.0.{number}")))
    assert len(tenon.json("bundle", "history")) == 1 + limit.value  # With the empty one before the first.


@trips("A path in a bundle")
def test_a_long_path_is_refused(tenon, limit):
    limit.refused(refusal_of(tenon, format_one({("d/" * (limit.value // 2)) + "f": b"x"})))
