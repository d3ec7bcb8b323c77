#include "cli/builtin/locked_bundles.hpp"

#include "common/project_bundles.hpp"

namespace tenon::runtime {
namespace {

/// The rows of a lock file, or of an installed set.
Result<Json> bundles_in(const std::filesystem::path& file) {
  TENON_TRY(text, read_file(file));
  TENON_TRY(document, parse_json(text, file.native()));
  if (member(document, "bundles").is_array()) return std::move(document["bundles"]);
  return fail(Code::validation, concat(file.native(), " has no list of bundles"));
}

/// The project's own set comes before the user's.
std::vector<Json> bundles_installed_for(const std::filesystem::path& root,
                                        const std::filesystem::path& data) {
  std::vector<Json> installed;
  const auto add = [&](const std::filesystem::path& link) {
    for (const Json& bundle : bundles_in(link / generation_file).value_or(Json::array()))
      installed.push_back(bundle);
  };
  if (const auto own = ProjectBundles::of(root, data); own.root() == root.native()) add(own.link());
  add(data / "installed");
  return installed;
}

}  // namespace

Result<> LockedBundles::check_project(const std::filesystem::path& root) const {
  const auto file = root / lock_file_name;
  if (::access(file.c_str(), F_OK) != 0) return {};
  const auto pinned = bundles_in(file);
  if (!pinned) {
    return fail(Code::unavailable,
                concat("no agent may work until the lock file can be read: ", pinned.error().message),
                "Repair it, or write it again with `tenon bundle lock`.");
  }
  const auto installed = bundles_installed_for(root, places_.data);
  const auto is_known = [&](const Json& module) {
    const auto known = catalog_.by_name();
    return std::ranges::find(known, text_of(module, "name"), &Module::name) != known.end();
  };
  std::vector<std::string> lacking;
  bool came_late = false;
  for (const Json& pin : *pinned) {
    if (!is_true(pin, "guards")) continue;
    const auto used = std::ranges::find(installed, text_of(pin, "name"),
                                        [](const Json& it) { return text_of(it, "name"); });
    if (used == installed.end() || text_of(*used, "sha256") != text_of(pin, "sha256")) {
      lacking.push_back(printable(concat(text_of(pin, "name"), ' ', text_of(pin, "version"))));
    } else if (root == places_.root) {
      came_late |= !std::ranges::all_of(member(*used, "modules"), is_known);
    }
  }
  if (!lacking.empty()) {
    return fail(Code::unavailable,
                concat("no agent may work without the guards that ", file.native(),
                       " lists. These bundles hold some, and are not installed: ", join(lacking, ", ")),
                concat("Run `tenon bundle sync`", root == places_.root ? "" : " in that folder",
                       ". To do without a bundle, take it out of that file."));
  }
  if (!came_late) return {};
  return fail(
      Code::unavailable,
      concat("this Tenon has not taken up the bundles in ", file.native(), ", so it lacks their guards"),
      "Try again. If that does not help, start it again.");
}

Result<> LockedBundles::check() {
  Result<> checked;
  for (const auto& root : places_.upward()) {
    if (checked && is_within(places_.root, root)) checked = check_project(root);
  }
  passed_ = checked.has_value();
  return checked;
}

}  // namespace tenon::runtime
