#include "change/change.hpp"
#include "verbs/verbs.hpp"

namespace tenon::bundle {
namespace {

struct RemoveInput {
  std::vector<std::string> names;
  bool project = false;
  static constexpr auto fields =
      tenon::fields(field("name", &RemoveInput::names, "An installed bundle. Several are removed together")
                        .positional()
                        .not_empty(),
                    field("project", &RemoveInput::project,
                          "From this project and its tenon.lock, though you have one of that name too"));
};

Error no_such_bundle(const Bundles& bundles, const std::string& name) {
  std::vector<std::string_view> names;
  for (const Installed& bundle : bundles) {
    names.emplace_back(bundle.name);
    if (!bundle.holds(name)) continue;
    return {Code::conflict,
            concat("module '", name, "' is part of the bundle '", bundle.name, "', which requires it"),
            concat("Run `tenon bundle remove ", bundle.name, "`, or add the module to modules.disabled.")};
  }
  return {Code::not_found, concat("no bundle named '", name, "' is installed"),
          did_you_mean(name, names, "`tenon bundle list` shows what is.")};
}

/// The user's set, unless only the project's holds what is named.
Scope scope_of(const RemoveInput& input, const Instance& instance) {
  const auto holds_any = [&](Scope scope) {
    return std::ranges::any_of(
        Store(instance, scope).current().value_or(Generation{}).bundles, [&](const Installed& it) {
          return std::ranges::any_of(input.names,
                                     [&](const auto& name) { return it.name == name || it.holds(name); });
        });
  };
  return input.project || (!holds_any(Scope::user) && holds_any(Scope::project)) ? Scope::project
                                                                                 : Scope::user;
}

Result<Change> remove_bundles(const RemoveInput& input, Call& call) {
  TENON_TRY(transaction, Transaction::begin(call, scope_of(input, call.instance())));
  TENON_TRY(before, transaction->current());
  TENON_TRY(lock,
            transaction->scope() == Scope::project ? LockFile::of_project(call.instance()) : LockFile{});
  bool locked = false;
  for (const auto& name : input.names) {
    if (lock.drop(name)) {
      locked = true;
    } else if (bundle_named(before.bundles, name) == nullptr) {
      return fail(no_such_bundle(before.bundles, name));
    }
  }
  Step step{before.bundles};
  if (locked) step.lock = std::move(lock);
  std::erase_if(step.after, [&](const Installed& bundle) { return has(input.names, bundle.name); });
  return make_change(call, *transaction, before, std::move(step));
}

}  // namespace

void add_remove(Module& module) {
  module.verb("bundle remove", "Remove installed bundles", remove_bundles).render(change_text);
}

}  // namespace tenon::bundle
