#include "stacks/cmake_presets.hpp"

#include <set>
#include <vector>

namespace tenon::project {
namespace {

std::string with_macro(std::string text, std::string_view macro, std::string_view value) {
  for (std::size_t at = 0; (at = text.find(macro, at)) != std::string::npos; at += value.size()) {
    text.replace(at, macro.size(), value);
  }
  return text;
}

/// Conditions on anything but the system's name count as unmet, since the answer must not vary by shell.
bool holds_on_linux(const Json& condition) {
  if (!condition.is_object()) return condition != false;
  const auto type = text_of(condition, "type");
  const auto side = [&](std::string_view key) {
    return with_macro(std::string(text_of(condition, key)), "${hostSystemName}", "Linux");
  };
  if (type == "const") return is_true(condition, "value");
  if (type == "equals" || type == "notEquals") return (side("lhs") == side("rhs")) == (type == "equals");
  if (type == "inList" || type == "notInList") {
    return has(member(condition, "list"), Json(side("string"))) == (type == "inList");
  }
  if (type == "not") return !holds_on_linux(member(condition, "condition"));
  const Json& parts = member(condition, "conditions");
  if (type == "anyOf") return std::ranges::any_of(parts, holds_on_linux);
  return type == "allOf" && std::ranges::all_of(parts, holds_on_linux);
}

/// The presets of one kind, from all files.
class PresetList {
 public:
  PresetList(const std::vector<Json>& files, std::string_view kind) {
    for (const auto& file : files) {
      for (const auto& preset : member(file, kind)) presets_.push_back(&preset);
    }
  }

  /// A field of `preset`, or of the first ancestor that sets it.
  const Json& field(const Json& preset, std::string_view key) const {
    std::vector<const Json*> pending{&preset};
    std::set<const Json*> seen;
    while (!pending.empty()) {
      const Json* next = pending.back();
      pending.pop_back();
      if (next->contains(key)) return member(*next, key);
      if (!seen.insert(next).second) continue;
      const auto depth = static_cast<std::ptrdiff_t>(pending.size());
      for (const auto& parent : member(*next, "inherits")) {
        const auto found = std::ranges::find_if(
            presets_, [&](const Json* other) { return member(*other, "name") == parent; });
        if (found != presets_.end()) pending.insert(pending.begin() + depth, *found);
      }
    }
    return member(preset, key);
  }

  std::string text(const Json& preset, std::string_view key) const {
    const Json& value = field(preset, key);
    return value.is_string() ? value.get<std::string>() : "";
  }

  std::vector<const Json*> usable() const {
    auto presets = presets_;
    std::erase_if(presets, [&](const Json* preset) {
      const auto name = text_of(*preset, "name");
      const auto generator = text(*preset, "generator");
      return name.empty() || name.starts_with('-') || is_true(*preset, "hidden") ||
             !holds_on_linux(field(*preset, "condition")) || generator.starts_with("Visual Studio") ||
             generator == "Xcode";
    });
    return presets;
  }

  /// The first usable build or test preset for a configure preset, or "".
  std::string name_for(std::string_view configure) const {
    for (const Json* preset : usable()) {
      if (text(*preset, "configurePreset") == configure &&
          !contains(dump(field(*preset, "targets")), "install")) {
        return std::string(text_of(*preset, "name"));
      }
    }
    return {};
  }

 private:
  std::vector<const Json*> presets_;
};

std::vector<Json> preset_files(Site& site) {
  constexpr std::size_t most_files = 32;
  std::vector<std::filesystem::path> names{"CMakePresets.json"};
  std::vector<Json> files;
  while (files.size() < std::min(names.size(), most_files)) {
    const auto name = names[files.size()];
    for (const auto& included : member(files.emplace_back(site.json(name.native())), "include")) {
      if (!included.is_string()) continue;
      const auto path = (name.parent_path() / included.get<std::string>()).lexically_normal();
      if (path.is_relative() && !path.native().starts_with("..") && !has(names, path)) names.push_back(path);
    }
  }
  return files;
}

std::string binary_folder(const std::string& declared, std::string_view preset) {
  auto folder = with_macro(with_macro(declared, "${sourceDir}/", ""), "${presetName}", preset);
  folder = with_macro(folder, "${hostSystemName}", "Linux");
  return contains(folder, "$") ? "" : folder;
}

}  // namespace

std::optional<PresetChain> choose_presets(Site& site) {
  const auto files = preset_files(site);
  const PresetList configure(files, "configurePresets");
  const PresetList build(files, "buildPresets");
  const PresetList test(files, "testPresets");
  std::optional<PresetChain> first;
  for (const Json* preset : configure.usable()) {
    const std::string name(text_of(*preset, "name"));
    PresetChain chain{name, build.name_for(name), test.name_for(name),
                      binary_folder(configure.text(*preset, "binaryDir"), name)};
    if (!chain.test.empty()) return chain;
    if (!first) first = std::move(chain);
  }
  return first;
}

}  // namespace tenon::project
