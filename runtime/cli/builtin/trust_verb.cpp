#include "cli/builtin/contributions.hpp"
#include "cli/builtin/grants.hpp"
#include "common/module_permissions.hpp"
#include "common/script_sources.hpp"

namespace tenon::runtime {
namespace {

struct TrustInput {
  bool revoke = false;
  std::optional<std::string> edited;
  static constexpr auto fields = tenon::fields(field("revoke", &TrustInput::revoke, "Stop trusting them"),
                                               field("edited", &TrustInput::edited,
                                                     "Only this file or folder in .tenon/modules, which you "
                                                     "have edited. It asks only about new permissions")
                                                   .path());
};

struct Belongings {
  std::vector<const Layer*> layers;
  /// The sources of modules.
  std::vector<std::string> modules;

  std::vector<std::string> files() const {
    std::vector<std::string> all;
    all.reserve(layers.size() + modules.size());
    for (const Layer* layer : layers) all.push_back(layer->file);
    all.insert(all.end(), modules.begin(), modules.end());
    return all;
  }
};

/// To revoke in a subfolder must not take away the guards of the project around it.
Result<Belongings> belongings_of(const Kernel& kernel, const TrustInput& input) {
  Belongings all;
  if (const auto own = kernel.places.root / project_modules_folder; input.edited) {
    const auto source = (std::filesystem::path(*input.edited) / "").lexically_normal().parent_path();
    if (source.parent_path() == own) return Belongings{{}, {source}};
    return fail_at("/edited", concat(source.native(), " is not in ", own.native()), "Name a module there.");
  }
  for (const Layer& layer : kernel.settings.layers()) {
    if (layer.scope == Scope::project ||
        (layer.scope == Scope::foreign && layer.values.contains("mcpServers")))
      all.layers.push_back(&layer);
  }
  for (const Module* module : kernel.catalog.by_name()) {
    if (module->provenance != Provenance::project || has(all.modules, module->source().native())) continue;
    if (module->owner != Owner::outer_project || !input.revoke) all.modules.push_back(module->source());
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

/// A module that cannot be read or built holds up nothing else. The first such is the error.
Result<std::vector<Grant>> give_all(const Belongings& all, bool is_edit, const TrustStore& store,
                                    Call& call) {
  const Kernel& kernel = kernel_of(call);
  const auto shape = Settings::shape(kernel.catalog);
  const auto current = kernel.settings.all(kernel.catalog);
  std::vector<Grant> grants;
  std::vector<ModuleSnapshot> snapshots;
  std::string text;
  Result<> outcome;
  const auto note_failure = [&](const std::string& source, Error error) {
    error.message = concat(source, " is not trusted: ", error.message);
    outcome ? void(outcome = fail(std::move(error))) : call.log_warning(error.message);
  };
  for (const Layer* layer : all.layers) {
    TENON_CHECK(kernel.settings.check_as_trusted(*layer, kernel.catalog));
    std::ranges::move(grants_of(*layer, shape, current.sources, store), std::back_inserter(grants));
    text += concat("Trusting ", layer->file.native(), " until its content changes.\n");
  }
  for (const std::string& source : all.modules) {
    auto snapshot = ModuleSnapshot::take(source);
    if (!snapshot) note_failure(source, snapshot.error());
    if (!snapshot) continue;
    auto own = grants_of(*snapshot, store);
    if (!is_edit || std::ranges::count_if(own, &Grant::is_new) > 1)
      std::ranges::move(own, std::back_inserter(grants));
    const Json manifest = parsed_leniently(snapshot->manifest);
    const Json& permissions = member(manifest, "permissions");
    text += concat("Trusting module '", one_line(text_of(manifest, "name")),
                   "' until its files change. Its permissions: ",
                   permissions.empty() ? "none" : printable(dump(permissions)), '\n');
    snapshots.push_back(std::move(*snapshot));
  }
  TENON_TRY(seen, ask_to_trust(grants, call));
  for (const Layer* layer : all.layers) TENON_CHECK(store.give(layer->file, layer->text));
  for (const ModuleSnapshot& snapshot : snapshots) {
    if (const auto given = snapshot.give_trust(kernel.places.state, call); !given)
      note_failure(snapshot.source, given.error());
  }
  if (!outcome && !seen) call.print_error(grants_text(grants));
  TENON_CHECK(outcome);
  call.attach(seen ? text : grants_text(grants) + text);
  return grants;
}

Result<> revoke_all(const Belongings& all, const TrustStore& store, Call& call) {
  std::string text;
  for (const Layer* layer : all.layers) {
    TENON_CHECK(store.revoke(layer->file));
    text += concat("No longer trusting ", layer->file.native(), ".\n");
  }
  for (const std::filesystem::path source : all.modules) {
    TENON_CHECK(revoke_trust(store, source));
    const Json manifest = parsed_leniently(manifest_text(source).value_or(""));
    text += concat("No longer trusting module '", one_line(text_of(manifest, "name", source.stem().native())),
                   "'.\n");
  }
  call.attach(std::move(text));
  return {};
}

Result<Json> trust_project(const TrustInput& input, Call& call) {
  const Kernel& kernel = kernel_of(call);
  const TrustStore store(kernel.places.state);
  TENON_TRY(all, belongings_of(kernel, input));
  if (all.files().empty()) {
    return fail(Code::not_found,
                concat("no ", settings_file_name, " is at or above ", kernel.places.start.native()),
                "Create one with `tenon init`.");
  }
  Json result{{"files", all.files()}, {"trusted", !input.revoke}, {"allows", Json::array()}};
  if (input.revoke) return revoke_all(all, store, call).map([&] { return result; });
  TENON_TRY(grants, give_all(all, input.edited.has_value(), store, call));
  result["allows"] = encode(grants);
  return result;
}

}  // namespace

void add_trust_verb(tenon::Module& module) {
  module
      .verb("trust", "Show what the project's settings and modules would allow, and let them apply in full",
            trust_project)
      .set(shows_warnings_mark, true)
      .set(interruptible_mark, true);
}

}  // namespace tenon::runtime
