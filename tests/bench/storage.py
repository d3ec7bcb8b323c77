"""The peak memory in which a 1 GiB object moves: on the local disk, by presigned URLs, and to a real S3 server."""

import filecmp
import json
import random
import sys
from collections.abc import Iterator
from urllib.parse import urlsplit

from measure import SOURCE, TENON, Bench, Figure, peak_bytes
from server import serving

sys.path.append(str(SOURCE / "tools/interop"))
from servers import S3_KEYS, seaweedfs


def figure(what: str, peak: float) -> Figure:
    return Figure(f"Peak memory for 1 GiB {what}", peak, "the limit", 100 * 2**20, 1, "bytes")


def run(bench: Bench) -> Iterator[Figure]:
    content, back = bench.folder / "content", bench.folder / "back"
    block = random.Random(1).randbytes(2**20 - 8)
    with content.open("wb") as file:
        file.writelines(number.to_bytes(8) + block for number in range(1024))

    def round_trip(settings: object, env: dict[str, str]) -> float:
        (bench.folder / "storage.json").write_text(json.dumps(settings))
        tenon = '/usr/bin/time -f %M -a -o peaks "$0" --config storage.json storage'
        script = f": > peaks; cat content | {tenon} put big && {tenon} get big > back && {tenon} delete big"
        bench.run(["sh", "-c", script, TENON], env=env)
        assert filecmp.cmp(content, back, shallow=False)
        back.unlink()
        return 1024.0 * max(map(int, (bench.folder / "peaks").read_text().split()))

    yield figure("put and got, on the local disk", round_trip({}, {}))
    with serving(bench) as server:
        for way, transfer in (("--upload", "--upload-file content"), ("--no-upload", "--output back")):
            url = server.url + urlsplit(bench.run([TENON, "storage", "url", "big", way]).strip()).path
            bench.run(["curl", "--silent", "--fail", "--noproxy", "*", *transfer.split(), url])
        assert filecmp.cmp(content, back, shallow=False)
        back.unlink()
        yield figure("up and down by presigned URLs, in `tenon serve`", peak_bytes(server.pid))
    with seaweedfs() as s3:
        peak = round_trip({"storage": {"s3": {"url": s3.new_prefix()}}}, {**S3_KEYS, "no_proxy": "*"})
    yield figure("put and got, in S3", peak)
