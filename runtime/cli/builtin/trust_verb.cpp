#include "cli/builtin/contributions.hpp"
#include "cli/builtin/grants.hpp"
#include "common/module_permissions.hpp"

namespace tenon::runtime {
namespace {

struct TrustInput {
  bool revoke = false;
  static constexpr auto fields = tenon::fields(field("revoke", &TrustInput::revoke, "Stop trusting them"));
};

struct Belongings {
  std::vector<const Layer*> layers;
  std::vector<const Module*> modules;
  std::vector<std::string> files;
};

/// To revoke in a subfolder must not take away the guards of the project around it.
Belongings belongings_of(const Kernel& kernel, bool with_outer_guards) {
  Belongings all;
  for (const Layer& layer : kernel.settings.layers()) {
    if (layer.scope != Scope::project) continue;
    all.layers.push_back(&layer);
    all.files.push_back(layer.file);
  }
  for (const Module* module : kernel.catalog.by_name()) {
    if (module->provenance != Provenance::project || has(all.files, module->folder().native())) continue;
    if (module->owner == Owner::outer_project && !with_outer_guards) continue;
    all.modules.push_back(module);
    all.files.push_back(module->folder());
  }
  return all;
}

std::string grants_text(const std::vector<Grant>& grants) {
  std::string text;
  std::string_view source;
  for (const Grant& it : grants) {
    if (std::exchange(source, it.source) != it.source) text += concat(one_line(it.source), " allows:\n");
    text += concat("  - ", it.text, it.is_new ? " (NEW)\n" : "\n");
  }
  return text;
}

/// Gives whether a person saw the list. Where nobody can be asked, a command that was typed is its own
/// approval, as any other is.
Result<bool> ask_to_trust(const std::vector<Grant>& grants, const Call& call) {
  if (grants.empty() || call.info().caller.assume_yes) return false;
  host::Approval approval{"it lets this project do more", Json{{"preview", grants_text(grants)}}, true};
  const auto answer = call.use(host::approve, approval);
  if (answer || answer.error().code != Code::approval_required) return answer.map([] { return true; });
  approval.even_if_typed = false;
  return call.use(host::approve, approval).map([] { return false; });
}

Result<std::vector<Grant>> give_all(const Belongings& all, const TrustStore& store, Call& call) {
  const Kernel& kernel = kernel_of(call);
  const auto shape = Settings::shape(kernel.catalog);
  const auto current = kernel.settings.all(kernel.catalog);
  std::vector<Grant> grants;
  std::vector<ModuleSnapshot> snapshots;
  std::string text;
  for (const Layer* layer : all.layers) {
    TENON_CHECK(kernel.settings.check_as_trusted(*layer, kernel.catalog));
    std::ranges::move(grants_of(*layer, shape, current.sources, store), std::back_inserter(grants));
    text += concat("Trusting ", layer->file.native(), " until its content changes.\n");
  }
  for (const Module* module : all.modules) {
    TENON_TRY(snapshot, ModuleSnapshot::take(module->folder()));
    std::ranges::move(grants_of(snapshot, store), std::back_inserter(grants));
    snapshots.push_back(std::move(snapshot));
    const Json permissions = member(module->document().value_or(Json()), "permissions");
    text += concat("Trusting module '", module->name, "' until its files change. Its permissions: ",
                   permissions.empty() ? "none" : printable(dump(permissions)), '\n');
  }
  TENON_TRY(seen, ask_to_trust(grants, call));
  for (const Layer* layer : all.layers) TENON_CHECK(store.give(layer->file, layer->text));
  for (const ModuleSnapshot& snapshot : snapshots) TENON_CHECK(give_trust(store, snapshot));
  call.attach(seen ? text : grants_text(grants) + text);
  return grants;
}

Result<> revoke_all(const Belongings& all, const TrustStore& store, Call& call) {
  std::string text;
  for (const Layer* layer : all.layers) {
    TENON_CHECK(store.revoke(layer->file));
    text += concat("No longer trusting ", layer->file.native(), ".\n");
  }
  for (const Module* module : all.modules) {
    TENON_CHECK(revoke_trust(store, module->folder()));
    text += concat("No longer trusting module '", module->name, "'.\n");
  }
  call.attach(std::move(text));
  return {};
}

Result<Json> trust_project(const TrustInput& input, Call& call) {
  const Kernel& kernel = kernel_of(call);
  const TrustStore store(kernel.places.state);
  const auto all = belongings_of(kernel, !input.revoke);
  if (all.files.empty()) {
    return fail(Code::not_found,
                concat("no ", settings_file_name, " is at or above ", kernel.places.start.native()),
                "Create one with `tenon init`.");
  }
  Json result{{"files", all.files}, {"trusted", !input.revoke}, {"allows", Json::array()}};
  if (input.revoke) return revoke_all(all, store, call).map([&] { return result; });
  TENON_TRY(grants, give_all(all, store, call));
  result["allows"] = encode(grants);
  return result;
}

}  // namespace

void add_trust_verb(tenon::Module& module) {
  module
      .verb("trust", "Show what the project's settings and modules would allow, and let them apply in full",
            trust_project)
      .set(shows_warnings_mark, true);
}

}  // namespace tenon::runtime
