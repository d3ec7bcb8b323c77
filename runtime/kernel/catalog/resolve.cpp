#include "kernel/catalog/resolve.hpp"

#include <queue>
#include <set>

#include "common/version.hpp"

namespace tenon::runtime {
namespace {

/// Versions with the ranges that they were found to be in. Most dependants of a module name the same range.
using Accepted = std::set<std::pair<std::string_view, std::string_view>>;

bool accepts(std::string_view range, std::string_view version, Accepted& accepted) {
  if (range.empty() || accepted.contains({version, range})) return true;
  const auto parsed = Version::parse(version);
  if (parsed && in_range(*parsed, range) != true) return false;
  accepted.emplace(version, range);
  return true;
}

void link_requirements(Module& module, std::span<Module* const> modules, Accepted& accepted) {
  for (const auto& [name, range, optional] : module.manifest().requirements) {
    Module* needed = module_named(modules, name);
    if (needed == nullptr) {
      if (optional) continue;
      const auto suggestion = suggest_module(modules, name);
      return module.rule_out(
          State::failed, concat("it requires '", name, "', which is not installed", suggestion),
          concat("Install '", name, "', or correct \"requires\" in the manifest of '", module.name, "'."));
    }
    if (!accepts(range, needed->manifest().version, accepted)) {
      if (optional) continue;
      return module.rule_out(State::failed,
                             concat("it requires ", name, '@', range, ", but ", name, ' ',
                                    needed->manifest().version, " is installed"),
                             concat("Install a version of '", name, "' in that range, or a version of '",
                                    module.name, "' that accepts this one."));
    }
    module.needs.push_back({needed, optional});
  }
}

/// Kahn's algorithm. While it runs, a module's rank is its place in name order.
class BootOrder {
 public:
  explicit BootOrder(std::span<Module* const> modules)
      : modules_(modules),
        waiting_(modules.size()),
        placed_(modules.size()),
        last_edge_(modules.size(), none) {
    for (std::size_t i = 0; i < modules.size(); ++i) modules[i]->rank = i;
    for (Module* module : modules) {
      waiting_[module->rank] = module->needs.size();
      if (module->needs.empty()) free_.push(module->rank);
      for (const Need& need : module->needs)
        edges_.push_back({module->rank, std::exchange(last_edge_[need.module->rank], edges_.size())});
    }
  }

  std::vector<Module*> take() {
    std::vector<Module*> order;
    order.reserve(modules_.size());
    while (order.size() < modules_.size()) {
      while (free_.empty()) break_cycle();
      const auto next = free_.top();
      free_.pop();
      if (placed_[next]) continue;
      placed_[next] = true;
      order.push_back(modules_[next]);
      for (auto edge = last_edge_[next]; edge != none; edge = edges_[edge].previous) {
        if (--waiting_[edges_[edge].dependant] == 0) free_.push(edges_[edge].dependant);
      }
    }
    for (std::size_t i = 0; i < order.size(); ++i) order[i]->rank = i;
    return order;
  }

 private:
  static constexpr auto none = SIZE_MAX;

  /// In the list of those that need one module.
  struct Edge {
    std::size_t dependant;
    std::size_t previous;
  };

  /// Requirements come before optional ones in `needs`, so a walk prefers them.
  auto first_unmet(Module& module) const {
    return std::ranges::find_if(module.needs, [&](const Need& need) { return !placed_[need.module->rank]; });
  }

  /// Every module left waits for another, so a walk from any of them comes round.
  std::vector<Module*> find_cycle() const {
    std::vector<Module*> path;
    std::vector<bool> seen(modules_.size());
    Module* step = modules_[std::ranges::find(std::as_const(placed_), false) - placed_.cbegin()];
    for (; !seen[step->rank]; step = first_unmet(*step)->module) {
      seen[step->rank] = true;
      path.push_back(step);
    }
    path.erase(path.begin(), std::ranges::find(path, step));
    std::ranges::rotate(path, std::ranges::min_element(path, {}, &Module::rank));
    return path;
  }

  void break_cycle() {
    const auto cycle = find_cycle();
    for (Module* module : cycle) {
      const auto need = first_unmet(*module);
      if (!need->optional) continue;
      std::size_t* link = &last_edge_[need->module->rank];
      while (edges_[*link].dependant != module->rank) link = &edges_[*link].previous;
      *link = edges_[*link].previous;
      module->needs.erase(need);
      if (--waiting_[module->rank] == 0) free_.push(module->rank);
      return;
    }
    std::string path;
    for (const Module* module : cycle) path += concat(module->name, " -> ");
    for (Module* module : cycle) {
      module->rule_out(State::failed, concat("its requirements form a cycle: ", path, cycle.front()->name),
                       "Take one of them out of \"requires\", or move what they share into another module.");
      free_.push(module->rank);
    }
  }

  std::span<Module* const> modules_;
  std::vector<std::size_t> waiting_;
  std::vector<bool> placed_;
  std::vector<std::size_t> last_edge_;
  std::vector<Edge> edges_;
  std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>> free_;
};

}  // namespace

Module* module_named(std::span<Module* const> modules, std::string_view name) {
  const auto found = std::ranges::lower_bound(modules, name, {}, &Module::name);
  return found != modules.end() && (*found)->name == name ? *found : nullptr;
}

std::string suggest_module(std::span<Module* const> modules, std::string_view name) {
  std::vector<std::string_view> names;
  for (const Module* module : modules) {
    if (!module->is_host()) names.push_back(module->name);
  }
  const auto best = nearest(name, names);
  return best.empty() ? best : concat(" (did you mean '", best, "'?)");
}

std::vector<Module*> resolve(std::span<Module* const> modules) {
  Accepted accepted;
  for (Module* module : modules) {
    if (module->usable()) link_requirements(*module, modules, accepted);
  }
  auto order = BootOrder(modules).take();
  for (Module* module : order) module->follow_needs();
  return order;
}

}  // namespace tenon::runtime
