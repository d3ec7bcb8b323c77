// What a repository's history holds, asked of git on the host.
#pragma once

#include <cstdlib>
#include <map>
#include <set>

#include "common/secret_files.hpp"
#include "tenon/support/file.hpp"
#include "tenon/support/process.hpp"

namespace tenon {

/// Those of the user's settings that git gets in a sandbox. None names a program or holds a secret.
inline constexpr std::array<std::string_view, 16> carried_git_settings{
    "user.name",       "user.email",     "user.useconfigonly",  "author.name",
    "author.email",    "committer.name", "committer.email",     "core.autocrlf",
    "core.eol",        "core.safecrlf",  "core.filemode",       "core.symlinks",
    "core.ignorecase", "diff.algorithm", "i18n.commitencoding", "init.defaultbranch"};

/// The variables by which git finds the user's settings.
inline std::vector<std::string> git_settings_environment() {
  std::vector<std::string> environment;
  for (const char* name :
       {"HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM"}) {
    if (const char* value = std::getenv(name)) environment.push_back(concat(name, '=', value));
  }
  return environment;
}

/// The nearest folder that has a `.git`, from `root` upwards.
inline std::optional<std::string> work_tree_around(const std::string& root) {
  for (std::filesystem::path folder = root;; folder = folder.parent_path()) {
    if (::access((folder / ".git").c_str(), F_OK) == 0) return folder;
    if (!folder.has_relative_path()) return std::nullopt;
  }
}

/// Only the system's own git will do outside a sandbox.
inline std::optional<std::string> ask_git(const std::string& work_tree, const std::vector<std::string>& words,
                                          std::string_view input = {},
                                          std::vector<std::string> environment = {}) {
  const auto git = find_program("git", "/usr/local/bin:/usr/bin:/bin");
  if (!git) return std::nullopt;
  // The repository's settings may name programs, which an agent can have written.
  Launch launch{.arguments = {*git, "--no-pager", "--git-dir=.git"},
                .environment = std::move(environment),
                .folder = work_tree};
  for (const char* setting : {"protocol.allow=never", "core.fsmonitor=false", "core.hooksPath=/dev/null",
                              "log.showSignature=false", "log.follow=false"})
    launch.arguments.insert(launch.arguments.end(), {"-c", setting});
  launch.arguments.insert(launch.arguments.end(), words.begin(), words.end());
  auto done = run_process(std::move(launch), {.input = input, .timeout = std::chrono::seconds(20)});
  return done && done->status == 0 ? std::optional(std::move(done->out)) : std::nullopt;
}

/// Adds the name of each file that started as a private key in one of `revisions`.
inline bool add_keys_of(const std::string& work_tree, const std::string& revisions,
                        std::set<std::string>& names) {
  constexpr std::uint64_t largest_key = 16 << 10;
  const auto log =
      ask_git(work_tree,
              {"log", "--max-count=10000", "--root", "--raw", "-z", "--no-abbrev", "--no-renames",
               "--diff-filter=AMT", "--format=", "--ignore-submodules", "--ignore-missing", "--stdin"},
              revisions);
  if (!log) return false;
  std::multimap<std::string_view, std::string_view> blobs;
  std::string wanted;
  // ":MODE MODE OLD NEW STATUS", and then the name.
  const auto items = split(*log, '\0');
  for (std::size_t i = 1; i < items.size(); i += 2) {
    const auto words = split(trim(items[i - 1]), ' ');
    if (words.size() != 5 || !words[1].starts_with("100") || !may_be_a_key(items[i])) continue;
    if (!blobs.contains(words[3])) wanted += concat(words[3], '\n');
    blobs.emplace(words[3], items[i]);
  }
  if (blobs.empty()) return true;
  // In a partial clone git fails on a blob that it would have to fetch, and then cannot print it either.
  const std::string sizes =
      ask_git(work_tree, {"cat-file", "--batch-check", "--buffer"}, wanted).value_or("");
  wanted.clear();
  for (const auto line : split(sizes, '\n')) {
    const auto words = split(line, ' ');
    if (words.size() == 3 && std::stoull(std::string(words[2])) <= largest_key)
      wanted += concat(words[0], '\n');
  }
  const auto contents = ask_git(work_tree, {"cat-file", "--batch", "--buffer"}, wanted);
  // "ID blob SIZE", the content, and a line end.
  for (std::string_view rest = contents ? std::string_view(*contents) : ""; contains(rest, "\n");) {
    const auto words = split(rest.substr(0, rest.find('\n')), ' ');
    if (words.size() != 3) break;
    rest.remove_prefix(rest.find('\n') + 1);
    const auto content = rest.substr(0, std::stoull(std::string(words[2])));
    rest.remove_prefix(std::min(rest.size(), content.size() + 1));
    if (!starts_as_a_private_key(content)) continue;
    for (auto [blob, end] = blobs.equal_range(words[0]); blob != end; ++blob) names.emplace(blob->second);
  }
  return contents.has_value();
}

/// The names under which a private key was committed, or nothing if git cannot tell. The file `memory` keeps
/// what is known, so that each commit is read once.
inline std::optional<std::set<std::string>> committed_keys(const std::string& work_tree,
                                                           const std::filesystem::path& memory) {
  const auto tips = ask_git(work_tree, {"rev-list", "--no-walk", "--all", "--reflog"});
  if (!tips) return std::nullopt;
  const std::string known = read_file(memory).value_or("");
  const auto items = split(known, '\0');
  const std::string_view read = items.empty() ? "" : items.front();
  std::set<std::string> names(items.begin() + (items.empty() ? 0 : 1), items.end());
  if (tips->empty() || *tips == read) return names;
  std::string revisions = *tips;
  for (const auto tip : split(read, '\n')) revisions += tip.empty() ? "" : concat('^', tip, '\n');
  if (!add_keys_of(work_tree, revisions, names)) return std::nullopt;
  std::string text = *tips;
  for (const std::string& name : names) text += concat('\0', name);
  std::ignore = replace_file(memory, text, {.mode = 0600, .durable = false});
  return names;
}

}  // namespace tenon
