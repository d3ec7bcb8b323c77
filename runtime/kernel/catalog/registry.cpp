#include "kernel/catalog/registry.hpp"

namespace tenon::runtime {
namespace {

bool has_one_owner(std::string_view kind) {
  return kind == "tool" || kind == "verb" || kind == "service";
}

}  // namespace

bool may_use(const Caller& caller, const Contribution& contribution) {
  return (contribution.audience == Audience::all || contribution.audience == caller.audience) &&
         (contribution.lane == Lane::both || caller.lane == Lane::both || contribution.lane == caller.lane) &&
         (!contribution.customer_facing || caller.customer_facing);
}

bool Viewer::is_offered(const Entry& entry, std::string_view kind) const {
  return offer.is_null() || entry.module->is_host() || !has(member(offer, "kinds"), Json(kind)) ||
         has(member(offer, "modules"), Json(entry.module->name)) ||
         (is_true(offer, "own") && !entry.is_built_in());
}

std::string public_name(const Module& module, std::string_view kind, std::string_view name) {
  const auto original = module.manifest().name;
  if (module.name == original || !has_one_owner(kind)) return std::string(name);
  const char separator = kind == "verb" ? ' ' : kind == "tool" ? '_' : '.';
  const auto spell = [&](std::string_view word) {
    std::string spelt(word);
    if (kind == "tool") std::ranges::replace(spelt, '-', '_');
    return spelt;
  };
  if (name == spell(original) || name.starts_with(spell(original) + separator)) {
    return concat(spell(module.name), name.substr(original.size()));
  }
  return concat(spell(module.name), separator, name);
}

void Registry::enter_all(std::span<Module* const> boot_order) {
  std::size_t count = 0;
  for (const Module* module : boot_order) count += module->manifest().contributions.size();
  owners_.reserve(count);

  const auto standing = [](const Module* module) {
    return module->is_host() ? 0 : module->is_shipped() ? 1 : 2 + static_cast<int>(module->owner);
  };
  for (const int turn : {0, 1, 2, 3, 4}) {
    for (Module* module : boot_order) {
      if (standing(module) == turn) enter(*module);
    }
  }
  for (Module* module : boot_order) module->follow_needs();
}

void Registry::enter(Module& module) {
  module.follow_needs();
  std::vector<const Entry*> contested;
  std::size_t place = 0;
  for (const auto& contribution : module.manifest().contributions) {
    const Entry& entry = append(module, contribution, place++);
    if (!has_one_owner(entry.kind()) || entry.is_displaced()) continue;
    const bool taken = !owners_.insert(&entry).second;
    if (taken) contested.push_back(&entry);
    if (!module.usable()) continue;
    const auto free = taken ? check_free(entry.kind(), entry.name, module)
                            : check_first_words(entry.kind(), entry.name, module);
    if (!free) module.rule_out(State::failed, free.error().message, free.error().hint);
  }
  for (const Entry* entry : contested) claim(*entry);
}

Entry& Registry::append(Module& module, const Contribution& contribution, std::size_t place) {
  std::string_view name = contribution.name;
  if (module.name != module.manifest().name)
    name = texts_.emplace_back(public_name(module, contribution.kind, name));
  return entries_.emplace_back(Entry{&contribution, &module, name,
                                     static_cast<std::uint32_t>(entries_.size()),
                                     static_cast<std::uint32_t>(place)});
}

/// The longest name wins at the command line, so `bundle remove x` would take a shipped verb's arguments.
Result<> Registry::check_first_words(std::string_view kind, std::string_view name,
                                     const Module& claimant) const {
  for (auto end = name.find(' '); kind == "verb" && !claimant.is_shipped() && end != std::string_view::npos;
       end = name.find(' ', end + 1)) {
    const auto shorter = owners_.find(Key(kind, name.substr(0, end)));
    if (shorter == owners_.end() || !(*shorter)->module->is_shipped() || !(*shorter)->module->usable())
      continue;
    return fail(Code::conflict,
                concat("its verb '", name, "' starts with Tenon's own verb '", name.substr(0, end), "'"),
                concat("Rename it in '", claimant.name, "'."));
  }
  return {};
}

Result<> Registry::check_free(std::string_view kind, std::string_view name, const Module& claimant) const {
  TENON_CHECK(check_first_words(kind, name, claimant));
  const auto found = has_one_owner(kind) ? owners_.find(Key(kind, name)) : owners_.end();
  if (found == owners_.end() || !(*found)->module->usable() || (*found)->module == &claimant) return {};
  const Module& owner = *(*found)->module;
  return fail(Code::conflict,
              concat("its ", kind, " '", name, "' is already declared by ",
                     owner.is_host() ? "the host" : concat("module '", owner.name, "'")),
              concat("Rename it in '", claimant.name, "', or switch ",
                     owner.is_host() ? "that module" : "one of the two", " off with modules.disabled."));
}

void Registry::claim(const Entry& entry) {
  if (!has_one_owner(entry.kind()) || entry.is_displaced()) return;
  const auto [place, added] = owners_.insert(&entry);
  if (added || !entry.module->usable()) return;
  owners_.erase(place);
  owners_.insert(&entry);
}

Result<> Registry::check_added(const Module& module, const Manifest& manifest,
                               const Json& descriptors) const {
  if (descriptors.empty()) return {};
  // The SDK has formed a shipped module's, which may be hundreds. Their names may still be anybody's.
  TENON_CHECK(module.is_shipped() ? check_contributions(items_of(descriptors))
                                  : check_descriptors(descriptors));
  for (const Json& descriptor : descriptors) {
    const auto kind = text_of(descriptor, "kind");
    const auto name = text_of(descriptor, "name");
    if (!lists(manifest.dynamic, kind)) {
      return fail(Code::forbidden,
                  concat("it added a ", kind, " at boot, which its manifest does not announce"),
                  concat("List \"", kind, "\" under \"dynamic\" in its manifest."));
    }
    const auto same = [&](const Contribution& it) { return it.kind == kind && it.name == name; };
    if (has_one_owner(kind) && std::ranges::any_of(manifest.contributions, same)) {
      return fail(Code::conflict, concat("its ", kind, " '", name, "' is already declared in its manifest"),
                  "Rename one of the two.");
    }
    TENON_CHECK(check_free(kind, public_name(module, kind, name), module));
  }
  return {};
}

void Registry::append_added(Module& module, Json descriptors) {
  for (Json& descriptor : descriptors) {
    const Json& kept = added_descriptors_.emplace_back(std::move(descriptor));
    Entry& entry = append(module, added_contributions_.emplace_back(summarise(kept, texts_.emplace_back())));
    entry.added = &kept;
    claim(entry);
  }
}

Result<> Registry::add(Module& module, Json descriptors) {
  const std::scoped_lock lock(mutex_);
  TENON_CHECK(check_added(module, module.manifest(), descriptors));
  append_added(module, std::move(descriptors));
  if (module.state() == State::booted) ++revision_;
  return {};
}

Result<> Registry::replace(Module& module, std::unique_ptr<Revision>& fresh, const Json& descriptors) {
  const Manifest& manifest = fresh->installed.manifest;
  const std::scoped_lock lock(mutex_);
  TENON_CHECK(check_added(module, manifest, descriptors));
  for (const auto& it : manifest.contributions)
    TENON_CHECK(check_free(it.kind, public_name(module, it.kind, it.name), module));
  withdraw(module);
  module.revise(std::move(fresh));
  for (const auto& it : manifest.contributions)
    claim(append(module, it, entries_.size() - module.first_entry));
  append_added(module, descriptors);
  return {};
}

void Registry::withdraw(Module& module) {
  erase_if(owners_, [&](const Entry* entry) { return entry->module == &module; });
  module.first_entry = static_cast<std::uint32_t>(entries_.size());
  ++revision_;
}

void Registry::exchange(std::span<Module* const> leaving, std::span<Module* const> coming) {
  const std::scoped_lock lock(mutex_);
  for (Module* module : leaving) withdraw(*module);
  enter_all(coming);
  ++revision_;
}

const Entry* Registry::find(std::string_view kind, std::string_view name, std::string_view module) const {
  const auto wanted = [&](const Entry* entry) { return module.empty() || entry->module->name == module; };
  if (has_one_owner(kind)) {
    const std::shared_lock lock(mutex_);
    const auto found = owners_.find(Key(kind, name));
    return found != owners_.end() && wanted(*found) ? *found : nullptr;
  }
  const Entry* second_best = nullptr;
  for (const Entry* entry : all(kind)) {
    if (entry->name != name || !wanted(entry)) continue;
    if (entry->module->usable() && entry->contribution->handler) return entry;
    second_best = entry;
  }
  return second_best;
}

std::vector<const Entry*> Registry::all(std::string_view kind) const {
  std::vector<const Entry*> found;
  const std::shared_lock lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.kind() == kind && entry.is_current() && !entry.is_displaced()) found.push_back(&entry);
  }
  std::ranges::sort(found, {},
                    [](const Entry* entry) { return std::pair(entry->module->rank, entry->number); });
  return found;
}

std::vector<const Entry*> Registry::usable(std::string_view kind, const Viewer& viewer) const {
  auto found = all(kind);
  std::erase_if(found, [&](const Entry* entry) {
    return !entry->module->usable() || !may_use(viewer.caller, *entry->contribution) ||
           !viewer.is_offered(*entry);
  });
  return found;
}

std::vector<const Entry*> Registry::of_module(const Module& module) const {
  std::vector<const Entry*> found;
  const std::shared_lock lock(mutex_);
  for (const Entry& entry : entries_) {
    if (entry.module == &module && entry.is_current()) found.push_back(&entry);
  }
  return found;
}

Result<Json> Registry::descriptor(const Entry& entry) const {
  const Module& module = *entry.module;
  Json descriptor;
  if (entry.added != nullptr) {
    descriptor = *entry.added;
  } else if (module.is_host()) {
    descriptor = describe_own_(entry.place);
  } else if (entry.kind() == "hook") {
    // Routes keep a hook's entry across reloads.
    descriptor = parse_json(entry.contribution->detail).value_or(Json());
  } else {
    TENON_TRY(recorded, module.descriptor(entry.place));
    descriptor = std::move(recorded);
  }
  if (text_of(descriptor, "kind") != entry.kind() ||
      text_of(descriptor, "name") != entry.contribution->name) {
    return fail(Code::unavailable,
                concat("the manifest of module '", module.name, "' changed while Tenon ran"),
                "Start Tenon again.");
  }
  descriptor["name"] = entry.name;
  descriptor["module"] = module.name;
  if (const auto twin = text_of(descriptor, "twin"); !twin.empty()) {
    descriptor["twin"] = public_name(module, entry.kind() == "verb" ? "tool" : "verb", twin);
  }
  return descriptor;
}

}  // namespace tenon::runtime
