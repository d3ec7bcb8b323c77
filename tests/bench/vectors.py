"""An embedded search of 100,000 vectors, as a call to `tenon serve`, beside one pass over that memory."""

import json
import random
import statistics
import subprocess
import time
from collections.abc import Iterator

from host import PROGRAMS
from measure import TENON, Bench, Figure
from server import serving

COUNT, DIMENSIONS = 100_000, 384
NUMBERS = [str(number) for number in range(-128, 128)]


def run(bench: Bench) -> Iterator[Figure]:
    dice = random.Random(1)

    def vector() -> str:
        return f"[{','.join(map(NUMBERS.__getitem__, dice.randbytes(DIMENSIONS)))}]"

    lines = (f'{{"id": "v{n}", "vector": {vector()}, "metadata": {{"group": {n % 100}}}}}\n' for n in range(COUNT))
    adding = [str(TENON), "vectors", "add", "c"]
    subprocess.run(adding, input="".join(lines), text=True, env=bench.env, stdout=subprocess.DEVNULL, check=True)

    with serving(bench) as server:

        def search(conditions: str) -> float:
            wanted = {"collection": "c", "vector": vector(), "filter": conditions}
            began = time.perf_counter()
            answer = server.ask("/v1/verbs/vectors/search", wanted)
            taken = time.perf_counter() - began
            assert len(json.loads(answer)["result"]) == 10
            return taken

        first = search("{}")
        passes, plain, filtered = [], [], []
        for _ in range(5):
            passes.append(float(bench.run([PROGRAMS / "bench_pass", str(COUNT * DIMENSIONS * 4)])))
            plain += [search("{}") for _ in range(20)]
            filtered += [search('{"group": 7}') for _ in range(20)]
    one_pass = ("one pass over that memory", statistics.median(passes))
    yield Figure("A search of 100,000 vectors of 384 dimensions", statistics.median(plain), *one_pass, 3)
    yield Figure("The same, with a filter that 1% pass", statistics.median(filtered), *one_pass, 3)
    yield Figure("A process's first such search, which loads them", first, *one_pass, None)
