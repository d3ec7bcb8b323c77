#include "kernel/catalog/resolve.hpp"

#include <deque>
#include <random>
#include <set>

#include "support/catch.hpp"

namespace {

using namespace tenon::runtime;

/// Modules a, b, c, ... with random requirements, and now and then a cycle.
struct RandomGraph {
  static constexpr std::string_view letters = "abcdefghijkl";

  RandomGraph(unsigned seed, bool cycles) {
    std::mt19937 random(seed);
    std::string shuffled(letters);
    std::ranges::shuffle(shuffled, random);
    for (std::size_t i = 0; i < letters.size(); ++i) {
      Manifest& manifest = installed.emplace_back(Installed{"folder"}).manifest;
      manifest.name = letters.substr(i, 1);
      for (std::size_t j = 0; j < letters.size(); ++j) {
        if (random() % (shuffled[j] < shuffled[i] ? 4 : 40) != 0 || (!cycles && shuffled[j] >= shuffled[i]))
          continue;
        manifest.requirements.push_back({letters.substr(j, 1), "", cycles && random() % 3 == 0});
      }
      std::ranges::sort(manifest.requirements, {}, &Requirement::optional);
      Module& module = modules.emplace_back();
      module.name = manifest.name;
      module.installed = &installed.back();
      by_name.push_back(&module);
    }
  }

  /// Whether a walk along hard requirements from `name` can go on for ever.
  bool reaches_cycle(std::string_view name, std::set<std::string_view> path = {}) const {
    if (!path.insert(name).second) return true;
    return std::ranges::any_of(
        module_named(by_name, name)->manifest().requirements,
        [&](const Requirement& it) { return !it.optional && reaches_cycle(it.name, path); });
  }

  std::deque<Installed> installed;
  std::deque<Module> modules;
  std::vector<Module*> by_name;
};

TEST_CASE("the next to boot is always the first by name whose requirements have") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const RandomGraph graph(seed, false);
    std::set<std::string_view> booted;
    for (const Module* next : resolve(graph.by_name)) {
      const auto expected = std::ranges::find_if(graph.by_name, [&](const Module* module) {
        return !booted.contains(module->name) &&
               std::ranges::all_of(module->manifest().requirements,
                                   [&](const auto& it) { return booted.contains(it.name); });
      });
      CAPTURE(seed);
      REQUIRE(next == *expected);
      booted.insert(next->name);
    }
    REQUIRE(booted.size() == graph.by_name.size());
  }
}

TEST_CASE("exactly the modules that require their way into a cycle are ruled out") {
  for (unsigned seed = 0; seed < 500; ++seed) {
    const RandomGraph graph(seed, true);
    CAPTURE(seed);
    REQUIRE(resolve(graph.by_name).size() == graph.by_name.size());
    for (const Module* module : graph.by_name) {
      REQUIRE(module->usable() == !graph.reaches_cycle(module->name));
      for (const Need& need : module->needs) REQUIRE((!module->usable() || need.module->rank < module->rank));
    }
  }
}

}  // namespace
