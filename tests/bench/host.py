"""Start-up, eager boot and the cost of a call."""

import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

from measure import BUILD, SOURCE, TENON, Bench, Figure

PROGRAMS = BUILD / "bench"
EMPTY = "an empty C++ program"


def install_copies(folder: Path, count: int) -> list[Path]:
    """Native modules with names of their own, each requiring one before it."""
    built = PROGRAMS / "modules/bench"
    manifest = (built / "module.json").read_text()
    library_name = json.loads(manifest)["library"]
    library = (built / library_name).read_bytes()
    libraries = []
    for number in range(count):
        name = f"bench{number:04}"
        module = folder / name
        module.mkdir(parents=True)
        needs = [f"bench{number // 2:04}@^1.0"] if number else []
        described = json.loads(manifest.replace("benchMMMM", name))
        listed = described["code"]["contributions"]
        listed[:] = [it for it in listed if not it["name"].endswith(" hello")]
        (module / "module.json").write_text(json.dumps({**described, "name": name, "requires": needs}, indent=2))
        (module / library_name).write_bytes(library.replace(b"benchMMMM", name.encode()))
        libraries.append(module / library_name)
    time.sleep(0.1)  # The index does not rely on the stamp of a file that was written this instant.
    return libraries


def call_times(bench: Bench, env: dict[str, str]) -> dict[str, float]:
    options = ["--benchmark_format=json", "--benchmark_repetitions=9", "--benchmark_min_time=0.1"]
    command = [PROGRAMS / "bench_call", *options, "--benchmark_enable_random_interleaving"]
    report = bench.run([str(word) for word in command], env={"TENON_MODULE_PATH": str(PROGRAMS / "modules"), **env})
    times: dict[str, list[float]] = {}
    for result in json.loads(report)["benchmarks"]:
        if result.get("error_occurred"):
            raise RuntimeError(result["error_message"])
        if result["run_type"] == "iteration":
            times.setdefault(result["run_name"], []).append(result["real_time"] * 1e-9)
    return {name: statistics.median(values) for name, values in times.items()}


def run(bench: Bench) -> Iterator[Figure]:
    empty = [PROGRAMS / "bench_empty"]
    base, ours = bench.medians(empty, [TENON, "project", "profile"], runs=1000, cwd=SOURCE)
    yield Figure("`project profile`", ours, EMPTY, base, 4)

    install_copies(bench.folder / "hundred", 100)
    for word, target in (("agents-md", 5.5), ("--help", 3.75)):
        base, ours = bench.medians(empty, [TENON, word], runs=1000, env={"TENON_MODULE_PATH": "hundred"})
        yield Figure(f"`{word}`, 100 more modules", ours, EMPTY, base, target)

    libraries = install_copies(bench.folder / "modules", 1000)
    many = {"TENON_MODULE_PATH": str(bench.folder / "modules")}
    installed = bench.folder / "other-home/data/installed"
    installed.parent.mkdir(parents=True)
    installed.symlink_to(bench.folder / "modules")
    for where, env in (("installed", {"TENON_HOME": str(installed.parents[1])}), ("in `TENON_MODULE_PATH`", many)):
        base, ours = bench.medians(empty, [TENON, "project", "profile"], runs=1000, cwd=SOURCE, env=env)
        yield Figure(f"`project profile`, 1,000 more modules {where}", ours, EMPTY, base, 6)

    base, ours = bench.medians([PROGRAMS / "bench_dlopen", *libraries], [TENON, "module", "boot"], runs=20, env=many)
    yield Figure("`module boot`, 1,000 more libraries", ours, "a `dlopen` loop over them", base, 1.5)

    times = call_times(bench, {})
    yield Figure(
        "A validated in-process call", times["validated_call"], "nlohmann parse and dump", times["parse_and_dump"], 3
    )
