// What every call to one contribution needs, worked out on the first.
#pragma once

#include <chrono>
#include <deque>
#include <optional>

#include "kernel/catalog/registry.hpp"
#include "kernel/settings/settings.hpp"
#include "schema/schema.hpp"
#include "tenon/contracts/hook.hpp"

namespace tenon::runtime {

struct Hook {
  const Entry* entry = nullptr;
  HookMatch match;
  bool guard = true;
  bool required = false;
  std::chrono::milliseconds timeout{};
};

struct Route {
  Json descriptor;
  std::optional<schema::Schema> input;
  std::optional<schema::Schema> output;
  bool needs_approval = false;
  /// What the setting permissions.tools says of it.
  Verdict listed;
  bool drains = false;
  /// It is a tool or a verb, and its input may hold a path.
  bool takes_paths = false;
  /// In boot order. They include the hooks of modules that are on but cannot boot.
  std::vector<const Hook*> guards;
  std::vector<const Hook*> result_hooks;
  std::uint64_t revision = 0;
  /// In an entry's first route: the one with the hooks of the latest revision, if that is another.
  mutable const Route* latest = nullptr;
};

class Routes {
 public:
  Result<const Route*> of(const Registry& registry, const SettingsView& settings, const Entry& entry);

 private:
  std::mutex mutex_;
  /// For each revision of the registry in which there was a call.
  std::map<std::uint64_t, std::vector<Hook>> hooks_;
  std::deque<Route> routes_;
};

}  // namespace tenon::runtime
