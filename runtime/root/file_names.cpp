#include "root/file_names.hpp"

#include <dirent.h>

#include "tenon/support/file.hpp"

namespace tenon::runtime {
namespace {

/// So that a start costs no more in a huge folder.
constexpr std::size_t most_names_read = 2'000;

enum class Likeness : std::uint8_t { none, doubtful, plain };

/// A tenon.yml is as likely to be a workflow that runs Tenon.
Likeness likeness_of(std::string_view name) {
  const std::string lowered = lower_case(trim(name, " \t."));
  for (const std::string_view stem : {"tenon", "brass-agent", "brass_agent"}) {
    if (!lowered.starts_with(stem)) continue;
    const auto rest = std::string_view(lowered).substr(stem.size());
    if (has(std::array{".json", ".jsonc", ".json5", ".jsn", ".josn", ".json.txt", ".json.json"}, rest))
      return Likeness::plain;
    if (has(std::array{".yaml", ".yml", ".toml", "rc", "rc.json", ".config.json", ".config.jsonc",
                       ".settings.json", "-config.json", "-settings.json", ".local.json"},
            rest))
      return Likeness::doubtful;
  }
  return Likeness::none;
}

bool speaks_of_rules(const std::filesystem::path& file) {
  const auto text = read_text(file).value_or("");
  return (contains(text, "workspace") && (contains(text, "hidden") || contains(text, "readOnly"))) ||
         (contains(text, "permissions") && (contains(text, "deny") || contains(text, "\"ask\"")));
}

std::vector<std::pair<std::string, Likeness>> suspects_in(const std::filesystem::path& folder) {
  std::vector<std::pair<std::string, Likeness>> found;
  const auto consider = [&](std::string_view name) {
    if (name == ".tenon") {
      for (const char* inner : {"tenon.json", "settings.json", "config.json"})
        found.emplace_back(concat(name, '/', inner), Likeness::doubtful);
    } else if (const auto likeness = likeness_of(name); likeness != Likeness::none) {
      found.emplace_back(name, likeness);
    }
  };
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(::opendir(folder.c_str()), ::closedir);
  for (std::size_t count = 0; listing && count < most_names_read; ++count) {
    const dirent* entry = ::readdir(listing.get());
    if (entry == nullptr) return found;
    consider(entry->d_name);
  }
  for (const char* usual : {"Tenon.json", "TENON.json", "TENON.JSON", "tenon.JSON", "tenon.jsonc",
                            "tenon.json5", ".tenon.json", "brass-agent.json", ".tenon"})
    consider(usual);
  return found;
}

}  // namespace

bool is_present(const std::filesystem::path& file) {
  struct stat status{};
  return ::lstat(file.c_str(), &status) == 0;
}

Result<> check_no_near_miss(const std::filesystem::path& folder,
                            const std::vector<std::filesystem::path>& read) {
  for (const auto& [name, likeness] : suspects_in(folder)) {
    const auto file = folder / name;
    std::error_code ignored;
    const auto is_it = [&](const auto& other) { return std::filesystem::equivalent(file, other, ignored); };
    if (has(read, file) || !std::filesystem::is_regular_file(file, ignored) ||
        std::ranges::any_of(read, is_it))
      continue;
    if (likeness == Likeness::doubtful && !speaks_of_rules(file)) continue;
    const auto proper = folder / settings_file_name;
    return fail(
        Code::validation,
        concat(printable(file.native()), " is not read, since settings must be in ", settings_file_name),
        concat(is_present(proper) ? "Move its settings into " : "Rename it to ", proper.native(),
               ", which is JSON and may have comments. If it holds no settings, give it another name."));
  }
  return {};
}

}  // namespace tenon::runtime
