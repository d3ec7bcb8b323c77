"""Packing, and what an install makes of archives that are cut, altered or hostile."""

import gzip
import hashlib
import json
import os
import random
import shutil
import subprocess
import tarfile

import pytest
from bundles import compressed, entries_of, format_one, install, installed, native, pack, refusal, source, write_archive
from conftest import write_file

OTHER_MACHINE = 22  # s390, which these tests never run on in little-endian form.


def refused_archive(tenon, entries):
    return refusal(tenon, "install", write_archive(tenon.top / "made.tenon", entries), "--allow-unsigned")


def test_a_packed_module_runs_once_installed(tenon):
    file = pack(tenon, native(tenon), source(tenon, "notes", requires=["plain@^1"]))
    shutil.rmtree(tenon.top / "sources")
    (report,) = install(tenon, file)["bundles"]
    assert (report["name"], report["action"]) == ("notes", "installed")
    assert tenon.tool("plain_echo", {"a": 1}) == {"a": 1}
    assert "notes is 1.0.0" in tenon.run("agents-md").out


def test_packing_is_reproducible(tenon):
    files = {"z.txt": "z", "deep/" + "é" * 100 + "/a b.txt": "a", "empty": "", "run.sh": "#!/bin/sh"}
    one, two = source(tenon, "one", files=files), source(tenon, "two")
    (one / "run.sh").chmod(0o755)
    tenon.run("bundle", "keygen")
    first = pack(tenon, one, two, flags=["--sign"]).read_bytes()

    moved = shutil.copytree(one, tenon.top / "elsewhere")
    os.utime(moved / "z.txt", (1, 1))
    (moved / "z.txt").chmod(0o600)
    write_file(moved / ".git/config", "hidden")
    for _ in range(2):
        tenon.run("bundle", "pack", two, moved, "-o", moved / "out", env={"TZ": "Asia/Tokyo", "LC_ALL": "C"})
    tenon.run("bundle", "sign", moved / "out")
    assert (moved / "out").read_bytes() == first
    assert first[4:8] == bytes(4)

    tenon.run("bundle", "install", moved / "out")
    folder = tenon.home / "data/installed/one"
    assert {path: (folder / path).read_text() for path in files} == files
    assert [bool((folder / name).stat().st_mode & 0o100) for name in ("run.sh", "z.txt")] == [True, False]


def test_a_source_folder_stands_for_its_build(tenon):
    built = native(tenon)
    manifest = json.loads((built / "module.json").read_text())
    written = {key: value for key, value in manifest.items() if key not in ("library", "code")}
    folder = tenon.write("src/module.json", written).parent
    tenon.write("src/CMakeLists.txt", "")
    assert "tenon module build" in refusal(tenon, "pack", folder)

    shutil.copytree(built, folder / "dist/plain")
    assert tenon.json("bundle", "pack", "src")["file"] == str(tenon.root / "plain-1.0.0.tenon")
    assert (tenon.root / "plain-1.0.0.tenon").read_bytes() == pack(tenon, built).read_bytes()

    tenon.write("src/module.json", {**written, "version": "1.1.0"})
    assert "older than its module.json" in refusal(tenon, "pack", folder)


def test_pack_refuses_what_could_not_be_installed_or_must_stay_private(tenon):
    assert "no module.json" in refusal(tenon, "pack", tenon.root)
    assert "permisions" in refusal(tenon, "pack", source(tenon, "typo", permisions={}))
    assert "no version range" in refusal(tenon, "pack", source(tenon, "range", requires=["a@latest"]))
    assert "is missing" in refusal(tenon, "pack", native(tenon, library="libgone.so"))
    assert "twice" in refusal(tenon, "pack", source(tenon, "same"), source(tenon, "same", "2.0.0"))
    assert "no name for a bundle" in refusal(tenon, "pack", source(tenon, "fine"), "--name", "../x")

    keyed = source(tenon, "keyed")
    tenon.run("bundle", "keygen", "-o", keyed / "mine")
    assert "private key" in refusal(tenon, "pack", keyed)
    piped = source(tenon, "piped")
    os.mkfifo(piped / "pipe")
    assert "not a regular file" in refusal(tenon, "pack", piped)

    linked = source(tenon, "linked", files={"real": "text"})
    (linked / "alias").symlink_to("real")
    assert entries_of(pack(tenon, linked))["modules/linked/any/alias"] == b"text"
    (linked / "out").symlink_to(tenon.write("outside", "text"))
    assert "leaves its folder" in refusal(tenon, "pack", linked)


def test_each_machine_installs_its_own_platform(tenon):
    foreign = native(tenon, "foreign", machine=OTHER_MACHINE)
    file = pack(tenon, foreign, source(tenon, "notes"))
    assert "wrong platform" in refusal(tenon, "install", file, "--allow-unsigned")

    both = pack(tenon, foreign, native(tenon))
    assert len({it["platform"] for it in tenon.json("bundle", "verify", both)[0]["modules"]}) == 2
    install(tenon, both)
    assert tenon.tool("plain_echo", {"a": 1}) == {"a": 1}


def test_a_library_must_be_what_the_index_says(tenon):
    here = tenon.json("bundle", "verify", pack(tenon, native(tenon)))[0]["modules"][0]["platform"]
    (library,) = native(tenon, "foreign", machine=OTHER_MACHINE).glob("*.so")
    for platform in (here, "any"):
        entries = format_one({"lib.so": library.read_bytes()}, {"library": "lib.so"}, platform)
        assert "wrong platform" in refused_archive(tenon, entries)
    assert "not a shared library" in refused_archive(tenon, format_one({"lib.so": b"x"}, {"library": "lib.so"}, here))


def test_no_bundle_verb_loads_a_library(tenon):
    folder = native(tenon)
    file = tenon.root / "it.tenon"
    verbs = [["keygen"], ["pack", folder, "-o", file], ["sign", file], ["verify", file], ["install", file], ["list"]]
    for words in verbs:
        loaded = tenon.run("bundle", *words, env={"LD_DEBUG": "files"}).err
        assert "libbundle.so" in loaded
        assert "fixture_plain" not in loaded
        assert "libcurl" not in loaded


def test_a_cut_or_altered_archive_is_refused_wherever_the_harm_is(tenon):
    install(tenon, pack(tenon, source(tenon, "notes")))
    seeded = random.Random(4)
    whole = pack(tenon, source(tenon, "notes", "2.0.0", files={"data": seeded.randbytes(200_000)})).read_bytes()
    size = len(whole)
    places = [
        *range(10),
        *seeded.sample(range(20, 400), 12),
        *seeded.sample(range(400, size - 20), 12),
        size - 8,
        size - 1,
    ]
    harmed = [whole[:at] for at in places]
    harmed += [whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :] for at in places]
    for content in [*harmed, whole + b"more", whole + whole, compressed(b"no tar" * 200), b"<html>"]:
        file = write_file(tenon.top / "harmed.tenon", content)
        assert "harmed.tenon" in refusal(tenon, "install", file, "--allow-unsigned")
    assert installed(tenon) == {"notes": "1.0.0"}


def test_repacked_content_must_match_the_index_and_the_index_its_signature(tenon):
    tenon.run("bundle", "keygen")
    entries = entries_of(pack(tenon, source(tenon, "notes", files={"a": "one"}), flags=["--sign"]))
    path = "modules/notes/any/a"
    assert "does not match its hash" in refused_archive(tenon, {**entries, path: b"two"})
    assert "does not list" in refused_archive(tenon, {**entries, path + "b": b"two"})
    assert "is missing" in refused_archive(tenon, {name: it for name, it in entries.items() if name != path})

    old, new = (hashlib.sha256(it).hexdigest().encode() for it in (b"one", b"two"))
    forged = {**entries, path: b"two", "bundle.json": entries["bundle.json"].replace(old, new)}
    assert "signature does not match" in refused_archive(tenon, forged)
    for verb in ("verify", "sign"):
        assert "signature does not match" in refusal(tenon, verb, tenon.top / "made.tenon")

    tenon.run("bundle", "install", write_archive(tenon.top / "same.tenon", entries))
    assert installed(tenon) == {"notes": "1.0.0"}


def test_no_path_leaves_its_folder(tenon):
    target = tenon.top / "escaped"
    for path in ("../escaped", "../" * 7 + "escaped", "a/../../escaped", str(target), "a//b", "./a", "a\nb"):
        assert "leaves its folder" in refused_archive(tenon, format_one({path: b"x"}))
        assert "leaves its folder" in refused_archive(tenon, {**format_one(), path: b"x"})
        assert "leaves its folder" in refused_archive(tenon, format_one(manifest={"library": "../" + path}))
    assert "leaves its folder" in refused_archive(tenon, format_one(manifest={"library": str(target)}))
    for key in ("name", "platform"):
        entries = format_one()
        index = json.loads(entries["bundle.json"])
        index["modules"][0][key] = "../escaped"
        assert "is no " in refused_archive(tenon, {**entries, "bundle.json": json.dumps(index).encode()})
    assert "a file and a folder" in refused_archive(tenon, format_one({"a": b"", "a/b": b""}))
    assert not list(tenon.top.rglob("escaped"))


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.LNKTYPE, tarfile.FIFOTYPE])
def test_an_archive_holds_no_link_or_device(tenon, kind):
    outside = tenon.write("outside", "mine")
    entries = {**format_one({"a": b""}), "modules/made/any/a": {"type": kind, "linkname": str(outside)}}
    assert "is a link or a device" in refused_archive(tenon, entries)
    assert outside.read_text() == "mine"


def test_the_unpacked_size_is_limited_whatever_the_archive_declares(tenon):
    big = source(tenon, "big", files={"zeros": bytes(1 << 20)})
    file = pack(tenon, big)
    tenon.settings({"bundle": {"maxUnpackedMiB": 1}})
    assert "limit of 1 MiB" in refusal(tenon, "install", file, "--allow-unsigned")
    assert "limit of 1 MiB" in refusal(tenon, "pack", big)

    bomb = bytes(40 << 20)
    honest = format_one({"a": b"x"})
    assert "more than the bundle declares" in refused_archive(tenon, {**honest, "modules/made/any/a": bomb})
    assert "larger than 8 MiB" in refused_archive(tenon, {"bundle.json": bomb})
    padded = gzip.decompress(write_archive(tenon.top / "padded.tenon", honest).read_bytes()) + bomb
    file = write_file(tenon.top / "padded.tenon", compressed(padded))
    assert "more than it declares" in refusal(tenon, "install", file, "--allow-unsigned")

    wrapping = honest["bundle.json"].replace(b'"size": 1,', b'"size": %d,' % (2**64 - 1))
    assert "limit of 1 MiB" in refused_archive(tenon, {**honest, "bundle.json": wrapping})
    assert "10000 files" in refused_archive(tenon, format_one({str(it): b"" for it in range(10_000)}))


def test_a_manifest_is_checked_at_install(tenon):
    assert "permissions" in refused_archive(tenon, format_one(manifest={"permissions": {"network": "yes"}}))
    assert "but the bundle says made" in refused_archive(tenon, format_one(manifest={"name": "other"}))
    assert "invalid JSON" in refused_archive(tenon, format_one({"module.json": b"{"}))
    hook = {"code": {"contributions": [{"kind": "hook", "name": "all", "stage": "guard"}]}}
    assert "its hook needs a permission" in refused_archive(tenon, format_one(manifest=hook))


def test_format_one_stays_readable_and_a_later_format_asks_for_an_upgrade(tenon):
    assert "Upgrade Tenon" in refused_archive(tenon, format_one(format=2))

    def openssl(*words):
        return subprocess.check_output(["openssl", *words], cwd=tenon.root)

    entries = format_one(addedLater=True)
    tenon.write("message", b"tenon bundle\n" + entries["bundle.json"])
    openssl("genpkey", "-algorithm", "ed25519", "-out", "key.pem")
    key = "ed25519:" + openssl("pkey", "-in", "key.pem", "-pubout", "-outform", "DER")[-32:].hex()
    made = openssl("pkeyutl", "-sign", "-inkey", "key.pem", "-rawin", "-in", "message").hex()
    signature = json.dumps({"format": 1, "key": key, "signature": made}).encode()
    file = write_archive(tenon.root / "made.tenon", {"bundle.json": None, "bundle.sig": signature, **entries})

    digest = hashlib.sha256(entries["bundle.json"]).hexdigest()
    pinned = {"name": "made", "version": "1.0.0", "sha256": digest, "signer": key, "source": file.name}
    tenon.write("tenon.lock", {"format": 1, "bundles": [pinned]})
    write_file(tenon.home / "trusted-keys.json", {"format": 1, "keys": [{"key": key}]})
    tenon.run("bundle", "sync")
    assert installed(tenon) == {"made": "1.0.0"}
    assert tenon.json("bundle", "sign", file, "--key", "key.pem")["signer"] == key


def test_an_installed_set_of_format_one_stays_readable(tenon):
    entries = format_one()
    digest = hashlib.sha256(entries["bundle.json"]).hexdigest()
    for name, content in entries.items():
        write_file(tenon.home / "data/bundles/store" / digest / name, content)
    modules = [{"name": "made", "version": "1.0.0", "platform": "any"}]
    bundle = {"name": "made", "version": "1.0.0", "sha256": digest, "source": "/made.tenon", "modules": modules}
    record = {"format": 1, "number": 1, "previous": 0, "bundles": [bundle]}
    file = write_file(tenon.home / "data/bundles/generations/1/.generation.json", record)
    (file.parent / "made").symlink_to(f"../../store/{digest}/modules/made/any")
    (tenon.home / "data/installed").symlink_to("bundles/generations/1")
    assert [it["sha256"] for it in tenon.json("bundle", "verify")] == [digest]

    write_file(file, {**record, "format": 2})
    assert "Upgrade Tenon" in refusal(tenon, "remove", "made")
    write_file(file, record)
    tenon.run("bundle", "remove", "made")
    assert installed(tenon) == {}
