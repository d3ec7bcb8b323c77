// The modules that one host knows, and which of them are on.
#pragma once

#include <deque>
#include <forward_list>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "kernel/catalog/module.hpp"

namespace tenon::runtime {

/// Which modules the user switched on and off. Each name maps to where that was said.
struct Selection {
  std::map<std::string, std::string> disabled;
  std::map<std::string, std::string> enabled;
  /// With a profile, only the enabled modules and what they require are on.
  std::string profile;
  /// The module whose verbs and tools take the place of the others', or empty.
  std::string stand_in;
  /// Whether the setting or the environment variable that switches the module on is set.
  std::function<bool(const Module&)> is_configured;
  /// Exceptions to where a module's provenance would have it run. "*" stands for all that are not shipped.
  std::map<std::string, std::string> workers;
  std::map<std::string, std::string> in_process;
  /// Why a module of the project's may not be used, if so.
  std::function<Result<>(const Module&)> check_trust;
};

class Catalog {
 public:
  /// An earlier folder's module hides a later one's of the same name, but a project's never hides a guard.
  /// `instances` maps further names to the modules that boot under them. `own` must outlive the catalog.
  Catalog(const std::vector<ModuleFolder>& folders, const std::filesystem::path& cache_folder,
          const Installed& own, std::map<std::string, std::string> instances, Checking checking);

  /// Whether every folder's index was up to date.
  bool confirm() { return std::ranges::all_of(folders_, &FolderIndex::confirm); }

  /// Switches modules on and off, and orders them. Call it once, before anything else is asked.
  void select(const Selection& selection);

  /// Rules out the modules whose library is gone, cut or not for this machine, without loading any. Listings
  /// do this first.
  void check_libraries() const;

  std::span<Module* const> by_name() const { return current_.load()->by_name; }
  std::span<Module* const> boot_order() const { return current_.load()->boot_order; }
  /// For a running host, from one thread at a time. The modules must outlive the catalog, and the lists that
  /// others have got stay valid.
  void replace_lists(std::vector<Module*> boot_order);
  const std::deque<FolderIndex>& folders() const { return folders_; }
  /// Those that another folder's module hides.
  const std::vector<const Installed*>& hidden() const { return hidden_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct Lists {
    std::vector<Module*> by_name;
    std::vector<Module*> boot_order;
  };

  Module& add(std::string_view name, const Installed& installed, Provenance provenance, Owner owner);
  void add_from_project(const std::vector<ModuleFolder>& folders, std::size_t place);
  void add_instances();
  void settle_namesakes();

  std::deque<FolderIndex> folders_;
  std::map<std::string, std::string> instances_;
  std::deque<Module> modules_;
  std::forward_list<Lists> lists_{1};
  std::atomic<const Lists*> current_ = &lists_.front();
  std::vector<Module*>& by_name_ = lists_.front().by_name;
  std::vector<const Module*> replacing_;  // Those that hide a shipped one.
  std::vector<const Installed*> hidden_;
  std::vector<std::pair<Module*, Error>> faults_;  // Applied in select(), so that "disabled" wins.
  std::vector<std::string> warnings_;
};

}  // namespace tenon::runtime
