"""An author's first build and a rebuild, beside compiling a file that only uses nlohmann_json."""

import shlex
from collections.abc import Iterator

from measure import TENON, Bench, Figure

PLAIN = """#include <nlohmann/json.hpp>
std::string hello(const std::string& input) {
  return nlohmann::json("Hello, " + nlohmann::json::parse(input).at("name").get<std::string>() + "!").dump();
}
"""


def run(bench: Bench) -> Iterator[Figure]:
    uncached = {"CXX": "g++", "CCACHE_DISABLE": "1"}
    bench.run([TENON, "module", "new", "weather", "--lang", "cpp"])
    bench.run([TENON, "module", "build", "weather"], env=uncached)
    (bench.folder / "plain.cpp").write_text(PLAIN)
    # The same optimisation as the module's. The rebuild also links, describes and fills dist.
    baseline = ["g++", "-std=c++20", "-O2", "-DNDEBUG", "-fPIC", "-c", "plain.cpp"]
    first = f"rm -rf weather/build weather/dist && exec {shlex.quote(str(TENON))} module build weather"
    base, ours = bench.medians(baseline, ["sh", "-c", first], runs=5, env=uncached)
    yield Figure("The first `module build`, C++ template", ours, "compiling a use of nlohmann_json", base, 2.5)
    edit = f"sed -i 's/Hello, /&o/' weather/module.cpp && exec {shlex.quote(str(TENON))} module build weather"
    base, ours = bench.medians(baseline, ["sh", "-c", edit], runs=10, env=uncached)
    greeting = bench.run([TENON, "weather", "hello", "X"], env={"TENON_MODULE_PATH": "weather/dist"})
    assert "oooo" in greeting
    yield Figure("`module build` after an edit, C++ template", ours, "compiling a use of nlohmann_json", base, 1.5)
