"""Bundles for tests: packed by Tenon, or written here from docs/bundles.md alone."""

import gzip
import hashlib
import io
import json
import shutil
import tarfile

from conftest import BUILD, Tenon, write_file
from loopback import without_proxies


def source(tenon, name, version="1.0.0", files=None, **manifest):
    """The folder of a module that is only data, and tells AGENTS.md its version."""
    folder = tenon.top / "sources" / f"{name}-{version}"
    agent = {"agentsMd": [{"title": name, "text": f"{name} is {version}"}]}
    write_file(folder / "module.json", {"name": name, "version": version, "agent": agent, **manifest})
    for path, content in (files or {}).items():
        write_file(folder / path, content)
    return folder


def native(tenon, folder="plain", machine=None, **changes):
    """A built module in C. With `machine`, its library claims that ELF machine."""
    copy = tenon.top / "sources" / folder
    shutil.copytree(BUILD / "tests/modules/plain", copy)
    manifest = json.loads((copy / "module.json").read_text())
    if machine:
        library = (copy / manifest["library"]).read_bytes()
        write_file(copy / manifest["library"], library[:18] + machine.to_bytes(2, "little") + library[20:])
    write_file(copy / "module.json", {**manifest, **changes})
    return copy


def pack(tenon, *folders, flags=()):
    file = tenon.root / f"{folders[0].name}.tenon"
    tenon.run("bundle", "pack", *folders, "-o", file, *flags)
    return file


def install(tenon, *files, **options):
    return tenon.json("bundle", "install", *files, "--allow-unsigned", **options)


def installed(tenon):
    """The versions of the installed modules, as the host finds them."""
    shipped = {it.name for it in (BUILD / "lib/tenon/modules").iterdir()}
    rows = [it for it in tenon.json("module", "list") if it["name"] not in shipped]
    assert all(it["state"] == "ready" for it in rows), rows
    return {it["name"]: it["version"] for it in rows}


def on_disk(tenon):
    """Every file and link that holds installed bundles."""
    paths = [it for it in (tenon.home / "data").rglob("*") if it.is_symlink() or it.is_file()]
    return {it: it.readlink() if it.is_symlink() else it.read_bytes() for it in paths if it.name != "lock"}


def refusal(tenon, *words):
    """The message and hint of a `bundle` verb that must fail and change nothing."""
    before = on_disk(tenon)
    outcome = tenon.run("--json", "bundle", *words, status=None)
    assert outcome.status in (1, 2), outcome.text
    error = outcome.json["error"]
    assert error["code"] != "internal", error
    assert error["hint"], error
    assert on_disk(tenon) == before
    return error["message"] + " " + error["hint"]


def teammate(tenon):
    """Another user, with a copy of the project."""
    (tenon.top / "teammate").mkdir()
    other = without_proxies(Tenon(tenon.top / "teammate"))
    shutil.copytree(tenon.root, other.root, dirs_exist_ok=True)
    return other


def entries_of(file):
    with tarfile.open(file) as archive:
        return {it.name: archive.extractfile(it).read() for it in archive}


def compressed(content):
    """With the one gzip header that a bundle may have."""
    return b"\x1f\x8b\x08" + bytes(6) + b"\x03" + gzip.compress(content, 1, mtime=0)[10:]


def write_archive(file, entries):
    """Each entry is bytes, or the attributes of a TarInfo."""
    plain = io.BytesIO()
    with tarfile.open(fileobj=plain, mode="w") as archive:
        for name, content in entries.items():
            header = tarfile.TarInfo(name)
            for key, value in content.items() if isinstance(content, dict) else [("size", len(content))]:
                setattr(header, key, value)
            archive.addfile(header, None if isinstance(content, dict) else io.BytesIO(content))
    return write_file(file, compressed(plain.getvalue()))


def format_one(files=None, manifest=None, platform="any", **index):
    """The entries of a bundle in format 1, which every release must install."""
    manifest = {"name": "made", "version": "1.0.0", **(manifest or {})}
    files = {"module.json": json.dumps(manifest).encode(), **(files or {})}
    listed = [{"path": path, "size": len(it), "sha256": hashlib.sha256(it).hexdigest()} for path, it in files.items()]
    modules = [{"name": "made", "version": "1.0.0", "platform": platform, "files": listed}]
    text = json.dumps({"format": 1, "name": "made", "version": "1.0.0", "modules": modules, **index})
    return {"bundle.json": text.encode(), **{f"modules/made/{platform}/{path}": it for path, it in files.items()}}
