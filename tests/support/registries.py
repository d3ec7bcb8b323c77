"""Package registries for real clients, as routes of a loopback server. Each has the package `leaf`, and no upstream."""

import base64
import hashlib
import io
import json
import tarfile
import zipfile


def tar_of(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def zip_of(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return packed.getvalue()


def npm_routes(url, name="leaf", more_files=None, manifest=None):
    manifest = manifest or {"name": name, "version": "1.0.0"}
    files = {"package.json": json.dumps(manifest), "index.js": "console.log('from the registry')", **(more_files or {})}
    tarball = tar_of({f"package/{path}": text for path, text in files.items()})
    path = f"/{name}/-/{name}-1.0.0.tgz"
    dist = {"tarball": url + path, "integrity": "sha512-" + base64.b64encode(hashlib.sha512(tarball).digest()).decode()}
    document = {"name": name, "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": {**manifest, "dist": dist}}}
    return {f"/{name}": json.dumps(document).encode(), path: tarball}


def python_routes():
    wheel = "leaf-1.0.0-py3-none-any.whl"
    files = {
        "leaf.py": "print('from the registry')\n",
        "leaf-1.0.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: leaf\nVersion: 1.0.0\n",
        "leaf-1.0.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "leaf-1.0.0.dist-info/RECORD": "",
    }
    packed = zip_of(files)
    page = f'<!DOCTYPE html><a href="/{wheel}#sha256={hashlib.sha256(packed).hexdigest()}">{wheel}</a>'.encode()
    return {"/simple/leaf/": lambda it: it.reply(page, Content_Type="text/html"), f"/{wheel}": packed}


def cargo_routes(url):
    manifest = '[package]\nname = "leaf"\nversion = "1.0.0"\n'
    crate = tar_of({"leaf-1.0.0/Cargo.toml": manifest, "leaf-1.0.0/src/lib.rs": "// from the registry\n"})
    entry = {"name": "leaf", "vers": "1.0.0", "deps": [], "features": {}, "cksum": hashlib.sha256(crate).hexdigest()}
    return {
        "/config.json": json.dumps({"dl": url + "/crates"}).encode(),
        "/le/af/leaf": json.dumps({**entry, "yanked": False}).encode(),
        "/crates/leaf/1.0.0/download": crate,
    }


def go_routes():
    module = "module leaf.example/leaf\n"
    files = {"go.mod": module, "leaf.go": "package leaf // from the registry\n"}
    return {
        "/leaf.example/leaf/@v/v1.0.0.info": b'{"Version": "v1.0.0"}',
        "/leaf.example/leaf/@v/v1.0.0.mod": module.encode(),
        "/leaf.example/leaf/@v/v1.0.0.zip": zip_of({f"leaf.example/leaf@v1.0.0/{k}": v for k, v in files.items()}),
    }
