#include "kernel/catalog/catalog.hpp"

#include "common/names.hpp"
#include "common/worker_rules.hpp"
#include "kernel/catalog/guards.hpp"
#include "kernel/catalog/library_file.hpp"
#include "kernel/catalog/resolve.hpp"

namespace tenon::runtime {
namespace {

bool waits_for_configuration(const Module& module, const Selection& selection) {
  const auto& manifest = module.manifest();
  return (!manifest.enabling_setting.empty() || !manifest.enabling_variables.empty() ||
          !manifest.enabling_kind.empty() || !manifest.enabling_paths.empty()) &&
         !selection.is_configured(module);
}

void switch_off_unwanted(Module& module, const Selection& selection) {
  const auto& manifest = module.manifest();
  const auto add_it = concat("Add \"", module.name, "\" to modules.enabled.");
  if (waits_for_configuration(module, selection)) {
    const bool both = !manifest.enabling_setting.empty() && !manifest.enabling_variables.empty();
    const auto what = concat(manifest.enabling_setting, both ? " or " : "",
                             join(split(manifest.enabling_variables, '\n'), " or "));
    module.rule_out(State::disabled,
                    concat("it needs ", what.empty() ? concat("a ", manifest.enabling_kind) : what),
                    what.empty() ? "It is on once there is one." : concat("Set ", what, '.'));
  } else if (selection.profile.empty()) {
    module.rule_out(State::disabled, "it is off by default", add_it);
  } else {
    module.rule_out(State::disabled, concat("it is not in the profile '", selection.profile, "'"), add_it);
  }
}

/// A third party's module cannot put itself into a profile.
bool left_out_by_profile(const Module& module, const Selection& selection) {
  return !selection.profile.empty() && !(module.manifest().in_every_profile && module.is_shipped());
}

bool runs_in_worker(const Module& module, const Selection& selection) {
  const auto named = [&](const auto& names) {
    return !names.empty() &&
           (names.contains(std::string(module.name)) || names.contains(std::string(module.manifest().name)));
  };
  if (module.is_host()) return false;
  if (named(selection.workers)) return true;
  if (module.provenance == Provenance::shipped || named(selection.in_process)) return false;
  return module.provenance != Provenance::named ||
         (!selection.workers.empty() && selection.workers.contains("*"));
}

/// Sorts in the modules from number `sorted` on, each after an earlier one of its name.
void merge_by_name(std::vector<Module*>& modules, std::size_t sorted) {
  const auto before = [](const Module* a, const Module* b) { return a->name < b->name; };
  const auto middle = modules.begin() + static_cast<std::ptrdiff_t>(sorted);
  if (!std::is_sorted(middle, modules.end(), before)) {
    std::ranges::sort(middle, modules.end(), {},
                      [](const Module* it) { return std::pair(it->name, it->installed.load()); });
  }
  std::vector<Module*> merged(modules.size());
  std::merge(modules.begin(), middle, middle, modules.end(), merged.begin(), before);
  modules = std::move(merged);
}

}  // namespace

Catalog::Catalog(const std::vector<ModuleFolder>& folders, const std::filesystem::path& cache_folder,
                 const Installed& own, std::map<std::string, std::string> instances, Checking checking)
    : instances_(std::move(instances)) {
  add(own.manifest.name, own, Provenance::shipped, Owner::user);
  for (const auto& folder : folders) folders_.emplace_back(folder, cache_folder, checking);
  for (std::size_t i = 0; i < folders.size(); ++i) {
    const auto earlier = by_name_.size();
    if (folders[i].owner == Owner::user) {
      for (const Installed& installed : folders_[i].modules())
        add(installed.manifest.name, installed, folders[i].provenance, Owner::user);
    } else {
      add_from_project(folders, i);
    }
    merge_by_name(by_name_, earlier);
  }
  settle_namesakes();
  add_instances();
  for (Module* module : by_name_) {
    const auto& manifest = module->manifest();
    if (manifest.fault.empty()) continue;
    faults_.emplace_back(
        module, Error{Code::validation, std::string(manifest.fault), std::string(manifest.fault_hint)});
  }
}

void Catalog::add_from_project(const std::vector<ModuleFolder>& folders, std::size_t place) {
  const ModuleFolder& folder = folders[place];
  std::vector<const Installed*> own;
  for (const Installed& installed : folders_[place].modules()) own.push_back(&installed);
  std::vector<const Installed*> senior;
  for (std::size_t i = 0; i < folders.size(); ++i) {
    const bool outranks = folders[i].owner < folder.owner || (folders[i].owner == folder.owner && i > place);
    if (!outranks || folders[i].provenance == Provenance::shipped ||
        folders[i].provenance == Provenance::project)
      continue;
    for (const Installed& installed : folders_[i].modules()) senior.push_back(&installed);
  }
  const auto kept = guards_among(senior);
  const auto guards = folder.owner == Owner::outer_project ? guards_among(own) : std::set<std::string_view>();
  for (const Installed* installed : own) {
    const auto name = installed->manifest.name;
    if (folder.owner == Owner::outer_project && !guards.contains(name)) continue;
    const auto source = folder.sources.empty() ? folder.sources : folder.sources / installed->subfolder;
    if (!source.empty() && ::access(source.c_str(), F_OK) != 0) continue;
    if (!kept.contains(name)) {
      add(name, *installed, folder.provenance, folder.owner).built_from = source;
      continue;
    }
    const auto other = std::ranges::find(senior, name, [](const Installed* it) { return it->manifest.name; });
    std::error_code ignored;
    if (!std::filesystem::equivalent(installed->folder(), (*other)->folder(), ignored))
      hidden_.push_back(installed);
  }
}

Module& Catalog::add(std::string_view name, const Installed& installed, Provenance provenance, Owner owner) {
  Module& module = modules_.emplace_back();
  module.name = name;
  module.installed = &installed;
  module.provenance = provenance;
  module.owner = owner;
  by_name_.push_back(&module);
  return module;
}

void Catalog::settle_namesakes() {
  Module* first = nullptr;
  std::erase_if(by_name_, [&](Module* module) {
    if (first == nullptr || first->name != module->name || first->is_host()) {
      first = module;
      return false;
    }
    if (first->installed.load()->parent != module->installed.load()->parent) {
      // That a project holds its own version of a bundle is no mistake.
      if ((first->owner == Owner::user || module->provenance != Provenance::installed) &&
          first->built_from != module->folder())
        hidden_.push_back(module->installed);
      if (module->provenance == Provenance::shipped) replacing_.push_back(first);
      return true;
    }
    const Error twice{Code::conflict,
                      concat("two modules are named '", module->name, "': ", first->folder().native(),
                             " and ", module->folder().native()),
                      "Remove or rename one of the two."};
    faults_.emplace_back(first, twice);
    faults_.emplace_back(module, twice);
    return false;
  });
}

void Catalog::add_instances() {
  for (const auto& [name, original] : instances_) {
    const Module* module = module_named(by_name_, original);
    if (module == nullptr || module->is_host()) {
      warnings_.push_back(concat("modules.instances names '", original, "', which is not installed",
                                 suggest_module(by_name_, original)));
    } else if (!is_plain_name(name) || module_named(by_name_, name) != nullptr) {
      warnings_.push_back(
          concat("modules.instances cannot use the name '", name, "'. Choose a free, lower-case one."));
    } else {
      add(name, *module->installed, module->provenance, module->owner).built_from = module->built_from;
      const auto added = by_name_.end() - 1;
      std::rotate(std::ranges::lower_bound(by_name_.begin(), added, name, {}, &Module::name), added,
                  by_name_.end());
    }
  }
}

void Catalog::select(const Selection& selection) {
  for (const auto* names :
       {&selection.disabled, &selection.enabled, &selection.workers, &selection.in_process}) {
    for (const auto& [name, where] : *names) {
      if (module_named(by_name_, name) != nullptr || (name == "*" && names == &selection.workers)) continue;
      warnings_.push_back(concat(where, ": no module is named '", name, "'", suggest_module(by_name_, name)));
    }
  }

  for (const Module* it : replacing_) {
    if (selection.enabled.contains(std::string(it->name))) continue;
    warnings_.push_back(concat(it->folder().native(), " hides Tenon's own module '", it->name,
                               "'. Rename it, or if you mean that, add it to modules.enabled."));
  }

  // Until resolve() sets it, a rank of 1 marks a module that is wanted.
  std::vector<Module*> wanted;
  const auto want = [&](Module* module) {
    if (module != nullptr && module->usable() && std::exchange(module->rank, 1) == 0)
      wanted.push_back(module);
  };
  bool all_wanted = true;
  for (Module* module : by_name_) {
    const auto named = [&](const auto& names) {
      return names.empty() ? names.end() : names.find(std::string(module->name));
    };
    module->confined = runs_in_worker(*module, selection);
    const auto off = named(selection.disabled);
    if (off != selection.disabled.end() && !module->is_host()) {
      module->rule_out(State::disabled, concat("it is switched off in ", off->second),
                       concat("Take '", module->name, "' out of ", off->second, '.'));
    } else if (auto trusted =
                   module->provenance == Provenance::project ? selection.check_trust(*module) : Result<>();
               !trusted) {
      module->rule_out(State::disabled, trusted.error().message, trusted.error().hint);
    } else if (module->is_host() || named(selection.enabled) != selection.enabled.end() ||
               (!left_out_by_profile(*module, selection) && module->manifest().enabled &&
                !waits_for_configuration(*module, selection))) {
      want(module);
    } else {
      all_wanted = false;
    }
  }
  while (!all_wanted && !wanted.empty()) {
    const Module* module = wanted.back();
    wanted.pop_back();
    for (const auto& requirement : module->manifest().requirements) {
      Module* needed = requirement.optional ? nullptr : module_named(by_name_, requirement.name);
      if (needed != nullptr && !waits_for_configuration(*needed, selection)) want(needed);
    }
  }
  for (Module* module : by_name_) {
    if (module->rank == 0) switch_off_unwanted(*module, selection);
  }
  for (auto& [module, fault] : std::exchange(faults_, {}))
    module->rule_out(State::failed, fault.message, fault.hint);
  for (Module* module : by_name_) {
    if (!module->confined || !module->usable() || module->manifest().may_be_confined) continue;
    if (const auto allowed = module->document().and_then(check_kinds); !allowed)
      module->rule_out(State::failed, allowed.error().message, allowed.error().hint);
  }
  lists_.front().boot_order = resolve(by_name_);
}

void Catalog::replace_lists(std::vector<Module*> boot_order) {
  Lists& fresh = lists_.emplace_front(Lists{boot_order, std::move(boot_order)});
  const auto place = [&](const Module* it) { return std::ranges::find(fresh.boot_order, it); };
  const auto before = [&](auto a, auto b) {
    return a->name != b->name ? a->name < b->name : place(a) < place(b);
  };
  std::ranges::sort(fresh.by_name, before);
  current_ = &fresh;
}

void Catalog::check_libraries() const {
  for (Module* module : boot_order()) {
    if (module->state() != State::ready || !module->follow_needs() || module->manifest().library.empty())
      continue;
    const Installed& installed = *module->installed;
    const auto path = library_path(installed);
    if (Stamp::at(AT_FDCWD, path.c_str()) == installed.sound_library) continue;
    if (const auto sound = check_library_file(path); !sound)
      module->rule_out(State::failed, sound.error().message, sound.error().hint);
  }
}

}  // namespace tenon::runtime
