#include "git_settings.hpp"

#include <ctime>

#include "common/git_history.hpp"
#include "frames.hpp"
#include "paths.hpp"

namespace tenon::sandbox {
namespace {

std::string users_git_folder() {
  const auto chosen = variable("XDG_CONFIG_HOME");
  return chosen.empty() ? concat(variable("HOME"), "/.config/git") : concat(chosen, "/git");
}

/// Empty if the user has no settings.
std::string stamp_of_settings() {
  std::string stamps;
  for (const std::string& file : {concat(variable("HOME"), "/.gitconfig"), users_git_folder() + "/config",
                                  std::string(variable("GIT_CONFIG_GLOBAL"))}) {
    if (struct stat status{}; ::stat(file.c_str(), &status) == 0)
      stamps +=
          concat(file, ' ', status.st_ino, ' ', status.st_ctim.tv_sec, ' ', status.st_ctim.tv_nsec, '\n');
  }
  return stamps;
}

/// Keys and values in turn. Git itself decides which includes hold for the project.
std::vector<std::string> ask_for_settings(const std::string& root) {
  const std::string listed =
      ask_git(work_tree_around(root).value_or(root), {"config", "--list", "--null", "--show-scope"}, {},
              git_settings_environment())
          .value_or("");
  std::vector<std::string> settings;
  const auto items = split(listed, '\0');
  for (std::size_t i = 1; i < items.size(); i += 2) {
    const auto end = items[i].find('\n');
    const auto key = items[i].substr(0, end);
    if (items[i - 1] != "global" ||
        !(has(carried_git_settings, key) || key == "core.excludesfile" || key == "core.attributesfile"))
      continue;
    settings.emplace_back(key);
    settings.emplace_back(end == std::string_view::npos ? "true" : items[i].substr(end + 1));
  }
  return settings;
}

/// Starting git would slow each command. A change to an included file shows in no stamp, hence the age.
std::vector<std::string> remembered_settings(const Instance& instance) {
  constexpr std::time_t most_seconds = 60;
  const std::string stamp = stamp_of_settings();
  if (stamp.empty()) return {};
  const auto memo =
      instance.cache_folder() / concat("git-settings-", std::hash<std::string>()(instance.root()));
  struct stat status{};
  if (::stat(memo.c_str(), &status) == 0 && std::abs(std::time(nullptr) - status.st_mtime) <= most_seconds) {
    if (auto known = unpack(read_file(memo).value_or("")); !known.empty() && known.back() == stamp) {
      known.pop_back();
      return known;
    }
  }
  auto settings = ask_for_settings(instance.root());
  std::ignore = replace_file(memo, pack(settings) + pack({stamp}), {.mode = 0600, .durable = false});
  return settings;
}

std::string setting_text(std::string_view key, std::string_view value) {
  std::string text = concat('[', key.substr(0, key.find('.')), "]\n", key.substr(key.find('.') + 1), " = \"");
  for (const char letter : value) {
    if (letter == '"' || letter == '\\' || letter == '\n') text += '\\';
    text += letter == '\n' ? 'n' : letter;
  }
  return text + "\"\n";
}

}  // namespace

Variables users_git_files(const Instance& instance, const std::vector<std::string>& writable) {
  constexpr std::size_t largest_list = std::size_t{1} << 20;
  const std::string inside = home_folder() + "/.config/git/";
  Variables sources{{"ignore", users_git_folder() + "/ignore"},
                    {"attributes", users_git_folder() + "/attributes"}};
  Variables files;
  const auto settings = remembered_settings(instance);
  for (std::size_t i = 1; i < settings.size(); i += 2) {
    const std::string& value = settings[i];
    if (has(carried_git_settings, settings[i - 1])) {
      files[inside + "config"] += setting_text(settings[i - 1], value);
    } else {
      sources[settings[i - 1] == "core.excludesfile" ? "ignore" : "attributes"] =
          value.starts_with("~/") ? concat(variable("HOME"), value.substr(1)) : value;
    }
  }
  for (const auto& [name, source] : sources) {
    const auto real = resolve_outside(source, writable);
    if (auto content = real ? read_file(*real, largest_list).value_or("") : ""; !content.empty())
      files[inside + name] = std::move(content);
  }
  return files;
}

}  // namespace tenon::sandbox
