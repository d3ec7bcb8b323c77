// A module's source, which for a script may be one file in place of a folder.
#pragma once

#include <filesystem>

#include "tenon/json.hpp"
#include "tenon/support/file.hpp"

namespace tenon {

/// From the project root.
inline constexpr const char* project_modules_folder = ".tenon/modules";

inline constexpr std::array script_endings{".py", ".ts", ".mts", ".js", ".mjs", ".cjs", ".sh"};

inline bool is_script_file(const std::filesystem::path& path) {
  std::error_code absent;
  return has(script_endings, path.extension().native()) && std::filesystem::is_regular_file(path, absent);
}

/// Whether an entry of a script's folder is left out of its build, as what a tool has put there.
inline bool is_by_product(const std::filesystem::path& path, bool at_top) {
  const std::string name = path.filename();
  std::error_code absent;
  return name.starts_with('.') || name.starts_with('#') || name.ends_with('~') || name == "node_modules" ||
         name == "__pycache__" || (at_top && has(std::array{"build", "dist", "target"}, name)) ||
         std::ranges::any_of(std::array{"CMakeCache.txt", "CACHEDIR.TAG", "pyvenv.cfg"},
                             [&](const char* mark) { return std::filesystem::exists(path / mark, absent); });
}

/// The JSON after `module.json:` in a comment of `#` or `//`, which may go on in the lines below. Its lines
/// keep their numbers.
inline Result<Json> inline_manifest(std::string_view script, std::string_view origin) {
  constexpr std::string_view label = "module.json:";
  std::string text;
  bool begun = false;
  for (const auto whole : split(script, '\n')) {
    auto line = trim(whole);
    const bool is_comment = line.starts_with('#') || line.starts_with("//");
    if (begun && !is_comment) break;
    line = trim(line.substr(std::min(line.size(), line.find_first_not_of("#/"))));
    if (is_comment && !begun && line.starts_with(label)) {
      begun = true;
      line.remove_prefix(label.size());
    }
    text += concat(begun ? line : "", '\n');
    // It ends where it is whole, since other comments may follow.
    constexpr std::size_t most_bytes = 64 << 10;
    if (begun && (text.size() > most_bytes || (line.ends_with('}') && parse_json(text, origin)))) break;
  }
  TENON_TRY(given, begun ? parse_json(text, origin) : Json::object());
  if (given.is_object()) return std::move(given);
  return fail(Code::validation, concat(origin, ": what follows '", label, "' is no JSON object"),
              "Put it between { and }.");
}

/// The text of the module.json of `source`. A single file has its name from its own, and the rest from a
/// comment.
inline Result<std::string> manifest_text(const std::filesystem::path& source) {
  if (!is_script_file(source)) return read_text(source / "module.json");
  TENON_TRY(script, read_text(source));
  TENON_TRY(manifest, inline_manifest(script, source.native()));
  std::string name = lower_case(source.stem().native());
  std::ranges::replace_if(name, [](char letter) { return letter == ' ' || letter == '.'; }, '-');
  manifest.emplace("name", name);
  manifest.emplace("version", "0.0.0");
  if (!manifest.contains("commands") && source.extension() == ".sh") {
    return fail(Code::validation, concat(source.native(), " does not say how it is called"),
                concat(R"(Add a comment such as # module.json: {"commands": [{"name": ")", name,
                       R"(", "command": ["bash", "./)", source.filename().native(), R"("]}]})"));
  }
  if (!manifest.contains("commands")) manifest["script"] = source.filename().native();
  return dump(manifest);
}

/// Where Tenon keeps what it has built of `source`, which is a path in a project's .tenon/modules, or that
/// folder itself.
inline std::filesystem::path built_copy_of(const std::filesystem::path& source,
                                           const std::filesystem::path& state_folder) {
  return state_folder / "built" / source.relative_path();
}

}  // namespace tenon
