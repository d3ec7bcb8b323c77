#include "output/paths.hpp"

#include "tenon/support/text.hpp"

namespace tenon::checks {

Locator::Locator(const Project& project, std::string_view command) : project_(project) {
  constexpr std::size_t most_folders = 32;
  // Any word of the command may be a folder that it changes to, or a manifest in one.
  for (const auto word : split(command, ' ')) {
    const std::filesystem::path path(trim(word.substr(word.find('=') + 1), "'\"();"));
    const std::string folder = path.has_extension() ? path.parent_path() : path;
    if (named_in_command_.size() < most_folders && !has(named_in_command_, folder))
      named_in_command_.push_back(folder);
  }
}

std::string Locator::locate(const std::string& file, const std::string& folder,
                            const std::vector<std::string>& hints) {
  const auto [known, added] = located_.try_emplace(concat(file, '\n', folder, '\n', join(hints, "\n")));
  if (!added) return known->second;
  std::vector<std::string> folders;
  folders.reserve(hints.size() + 3);
  for (const auto& hint : hints) folders.push_back(from_root(std::filesystem::path(folder) / hint));
  folders.insert(folders.end(), {from_root(folder), project_.folder, ""});
  return known->second = search(file, folders);
}

std::string Locator::search(const std::string& file, const std::vector<std::string>& folders) {
  for (const auto* list : {&folders, &std::as_const(named_in_command_)}) {
    for (const auto& folder : *list) {
      auto path = from_root(std::filesystem::path(folder) / file);
      if (!path.starts_with('/') && project_.has_file(path)) return path;
    }
  }
  const auto path = from_root(file);
  if (path.starts_with('/')) return file;
  return file.starts_with('/') ? path : only_file_ending_in(path, folders).value_or(path);
}

/// Java's tests print only a file's name or package, and a script may have changed folders without a word.
std::optional<std::string> Locator::only_file_ending_in(const std::string& ending,
                                                        const std::vector<std::string>& folders) {
  const auto last_name = [](const std::string& path) { return path.substr(path.rfind('/') + 1); };
  if (!files_) {
    files_.emplace();
    for (const auto& path : project_.list_files()) files_->emplace(last_name(path), path);
  }
  const auto [first, last] = files_->equal_range(last_name(ending));
  const std::string tail = '/' + ending;
  for (const auto& folder : folders) {
    const std::string head = folder.empty() ? "" : folder + '/';
    const auto fits = [&](const auto& entry) {
      return entry.second.ends_with(tail) && entry.second.starts_with(head);
    };
    if (std::count_if(first, last, fits) == 1) return std::find_if(first, last, fits)->second;
  }
  return std::nullopt;
}

std::string Locator::from_root(const std::filesystem::path& path) const {
  const auto whole = (project_.root / path).lexically_normal();
  const auto relative = whole.lexically_relative(project_.root);
  if (relative.empty() || *relative.begin() == "..") return whole;
  return relative == "." ? "" : std::string(trim(relative.native(), "/"));
}

}  // namespace tenon::checks
