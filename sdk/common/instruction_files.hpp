// A folder's instructions for agents: AGENTS.md, or else CLAUDE.md, with the files that it imports.
#pragma once

#include <functional>

#include "common/marked_block.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/paths.hpp"

namespace tenon::instructions {

namespace fs = std::filesystem;

/// In any case of letters. Only where the usual spellings are absent is the folder listed.
inline std::optional<fs::path> file_in(const fs::path& folder) {
  constexpr int most_entries = 2000;
  std::error_code fault;
  const auto is_there = [&](const fs::path& file) { return fs::exists(fs::symlink_status(file, fault)); };
  if (is_there(folder / "AGENTS.md")) return folder / "AGENTS.md";
  std::vector<fs::path> found;
  int count = 0;
  for (fs::directory_iterator it(folder, fault), end; !fault && it != end && ++count < most_entries;
       it.increment(fault)) {
    if (has(std::array{"agents.md", "claude.md"}, lower_case(it->path().filename().native())))
      found.push_back(*it);
  }
  for (const char* name : {"agents.md", "CLAUDE.md", ".claude/CLAUDE.md"}) {
    if ((found.empty() || count == most_entries) && is_there(folder / name)) found.push_back(folder / name);
  }
  if (found.empty()) return std::nullopt;
  return std::ranges::min(
      found, {}, [](const fs::path& it) { return std::pair(lower_case(it.filename().native()), it); });
}

/// The words that start with @, outside code.
inline std::vector<std::string_view> imports_in(std::string_view text) {
  std::vector<std::string_view> names;
  bool in_block = false;
  for (const auto line : split(text, '\n')) {
    if (trim(line).starts_with("```") || trim(line).starts_with("~~~")) in_block = !in_block;
    const auto spans = split(line, '`');
    for (std::size_t i = 0; !in_block && i < spans.size(); i += 2) {
      for (auto word : split(spans[i], ' ')) {
        word = trim(word, "\t\r(*");
        if (word.size() > 1 && word[0] == '@')
          names.push_back(word.substr(1, word.find_last_not_of(".,;:!?)*")));
      }
    }
  }
  return names;
}

/// For the user's own file, whose imports no project's path rules cover.
inline Result<> check_is_prose(const fs::path& file) {
  std::error_code fault;
  const auto ending = lower_case(fs::canonical(file, fault).extension().native());
  if (has(std::array{".md", ".mdc", ".markdown", ".txt", ".rst"}, ending)) return {};
  return fail(Code::forbidden, concat("the import ", file.native(), " is neither Markdown nor a .txt file"));
}

class Reader {
 public:
  /// Nothing outside `top` is read, so a repository cannot get the user's other files into a prompt. `check`
  /// has the last word on each file, and `warn` hears what is left out.
  Reader(fs::path top, std::function<Result<>(const fs::path&)> check,
         std::function<void(const std::string&)> warn)
      : top_(std::move(top)), check_(std::move(check)), warn_(std::move(warn)) {}

  /// A file comes only once, and after the one that imports it. It gives "" for one that is left out.
  std::string read(const fs::path& file, int depth = 0) {
    constexpr int deepest = 5;
    auto text = read_alone(file, depth > 0);
    if (!text && text.error().code != Code::not_found)
      warn_(concat(text.error().message, ", so it is left out"));
    std::string whole = text.value_or("");
    if (!text || depth == deepest) return whole;
    for (const auto name : imports_in(*text)) {
      const char* home = std::getenv("HOME");
      const auto path = name.starts_with("~/") && home != nullptr ? fs::path(home) / name.substr(2)
                                                                  : file.parent_path() / name;
      if (const auto inner = read(path.lexically_normal(), depth + 1); !trim(inner).empty())
        whole = concat(trim(whole, "\n"), "\n\n### @", name, "\n\n", inner);
    }
    return whole;
  }

 private:
  Result<std::string> read_alone(const fs::path& file, bool is_import) {
    constexpr std::size_t most_files = 200;
    constexpr std::size_t most_import_bytes = 1 << 20;
    std::error_code fault;
    const auto real = fs::canonical(file, fault);
    // Most such words are names of people and of packages.
    if (is_import && (fault || !fs::is_regular_file(real, fault))) return fail(Code::not_found, "no file");
    if (fault) return fail(system_error("read", file.native(), fault.value()));
    if (has(seen_, real) || seen_.size() == most_files) return fail(Code::not_found, "it is there already");
    if (is_import && !lies_in(real.native(), top_.native()))
      return fail(Code::forbidden, concat("the import ", file.native(), " is outside the project"));
    if (!is_import &&
        (!lies_in(real.native(), top_.native()) || lower_case(real.extension().native()) != ".md"))
      return fail(Code::forbidden,
                  concat(file.native(), " links to a file that is not Markdown inside the project"));
    TENON_CHECK(check_(file));
    seen_.push_back(real);
    return read_text(real, is_import ? most_import_bytes : default_read_limit)
        .map(as_utf8)
        .map(marked_block::without_block);
  }

  fs::path top_;
  std::function<Result<>(const fs::path&)> check_;
  std::function<void(const std::string&)> warn_;
  std::vector<fs::path> seen_;
};

}  // namespace tenon::instructions
