#include "site.hpp"

#include <cstdlib>

#include "common/environment.hpp"
#include "common/git_borrowing.hpp"
#include "common/git_history.hpp"
#include "tenon/support/process.hpp"

namespace tenon::git {
namespace {

namespace fs = std::filesystem;

bool has_type(const fs::path& path, fs::file_type type) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored).type() == type;
}

/// As with the project root, the search never rises to a folder that holds all sorts of things. As in git,
/// it passes over another user's repository.
Result<std::string> find_top(const std::string& root) {
  std::error_code ignored;
  const fs::path home = fs::canonical(environment_variable("HOME"), ignored);
  struct stat project{};
  ::stat(root.c_str(), &project);
  for (fs::path folder = root; folder == root || (folder != home && folder != "/tmp" && folder != "/");) {
    struct stat marker{};
    if (::lstat((folder / ".git").c_str(), &marker) == 0 &&
        (folder == root || marker.st_uid == project.st_uid || marker.st_uid == ::geteuid())) {
      return folder.native();
    }
    if (folder == "/") break;
    folder = folder.parent_path();
  }
  return fail(Code::not_found, concat(root, " is not in a git repository"),
              "The user can make it one with `git init`.");
}

Result<std::string> ask_outside(const std::string& program, const std::string& top, const Words& words) {
  Launch launch{.arguments = Words{program, "--no-pager", "--git-dir=.git", "--work-tree=."} + words,
                .environment = git_settings_environment(),
                .folder = top};
  TENON_TRY(done, run_process(std::move(launch), {.timeout = std::chrono::seconds(20)}));
  if (done.status == 0) return std::move(done.out);
  return fail(Code::unavailable, concat("git cannot read the repository in ", top, ": ", trim(done.err)),
              "The user can see what is wrong with `git status`.");
}

Result<> locate_folders(Site& site, const std::string& program) {
  TENON_TRY(text, ask_outside(program, site.top,
                              {"rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir",
                               "--git-path", "hooks"}));
  const auto lines = split(text, '\n');
  if (lines.size() != 4) {
    return fail(Code::unavailable, "git did not tell where the repository is",
                "Use git 2.31 or newer, and a folder whose path has no line break.");
  }
  site.own_folder = lines[0];
  site.common_folder = lines[1];
  site.hooks_folder = lines[2];
  return {};
}

Result<> read_settings(Site& site, const std::string& program) {
  TENON_TRY(text, ask_outside(program, site.top, {"config", "--list", "--null", "--show-scope"}));
  const std::string home = environment_variable("HOME");
  const std::string chosen = environment_variable("XDG_CONFIG_HOME");
  const std::string own = chosen.empty() ? home + "/.config" : chosen;
  std::map<std::string, std::string> places{{"core.excludesfile", own + "/git/ignore"},
                                            {"core.attributesfile", own + "/git/attributes"},
                                            {"core.hookspath", ""}};
  for (std::string_view rest = text; !rest.empty();) {
    const auto scope = take_until(rest, '\0');
    auto value = take_until(rest, '\0');
    const bool bare = !contains(value, "\n");
    const std::string key(take_until(value, '\n'));
    if (bare) value = "true";
    site.includes_settings |= key.starts_with("include");
    if (has(carried_git_settings, key)) site.settings[key] = value;
    if (key == "commit.gpgsign")
      site.signs_commits = !has(Words{"false", "no", "off", "0", ""}, lower_case(value));
    if (key.starts_with("filter.") && !key.ends_with(".required") && !value.empty())
      site.filters.insert(key.substr(7, key.rfind('.') - 7));
    if (!places.contains(key)) continue;
    // What a repository's own settings name must not widen the sandbox.
    if (scope != "global" && scope != "system") value = {};
    places[key] = value.starts_with("~/") ? concat(home, value.substr(1)) : std::string(value);
  }
  for (const auto& [key, path] : places) {
    if (!path.starts_with('/')) continue;
    site.readable.push_back(path);
    if (key != "core.hookspath") site.settings[key] = path;
  }
  return {};
}

/// Empty where a change could go unnoticed, as one in the same second as the last could.
std::string stamps_of_settings(const Site& site, const fs::path& program) {
  if (site.includes_settings) return "";
  const std::string home = environment_variable("HOME");
  std::string stamps = program;
  for (const std::string& file :
       Words{site.top + "/.git", site.own_folder + "/commondir", site.own_folder + "/config.worktree",
             site.common_folder + "/config", home + "/.gitconfig", home + "/.config/git/config",
             environment_variable("XDG_CONFIG_HOME") + "/git/config",
             environment_variable("GIT_CONFIG_GLOBAL"), environment_variable("GIT_CONFIG_SYSTEM"),
             "/etc/gitconfig", program.parent_path().parent_path() / "etc/gitconfig"}) {
    struct stat found{};
    if (::stat(file.c_str(), &found) != 0 || !S_ISREG(found.st_mode)) found.st_ctim = {};
    if (found.st_ctim.tv_sec + 1 >= std::time(nullptr)) return "";
    stamps += concat(' ', found.st_ino, ':', found.st_ctim.tv_sec);
  }
  return stamps;
}

Result<Site> ask_about(const std::string& top, KnownSites& known) {
  TENON_TRY(program, find_git(top));
  const std::scoped_lock lock(known.mutex);
  auto& [stamps, last] = known.by_top[top];
  if (!stamps.empty() && stamps == stamps_of_settings(last, program)) return last;
  Site site{.top = top};
  const auto began = std::time(nullptr);
  TENON_CHECK(locate_folders(site, program));
  TENON_CHECK(read_settings(site, program));
  stamps = std::time(nullptr) - began <= 1 ? stamps_of_settings(site, program) : "";
  return last = std::move(site);
}

}  // namespace

Result<std::string> find_git(const std::string& top) {
  const std::string folders = "/usr/local/bin:/usr/bin:/bin:" + environment_variable("PATH");
  for (const auto folder : split(folders, ':')) {
    std::error_code fault;
    const auto found = is_at_or_below(folder, top) ? std::nullopt : find_program("git", folder);
    std::string real = found ? fs::canonical(*found, fault) : "";
    if (!real.empty() && !is_at_or_below(real, top)) return real;
  }
  return fail(Code::unavailable, "git is not installed", "Install git 2.31 or newer.");
}

Result<Site> find_site(const std::string& root, KnownSites& known) {
  TENON_TRY(top, find_top(root));
  TENON_TRY(site, ask_about(top, known));
  site.borrowed = borrowed_object_folders(site.common_folder);
  if (top == root) return std::move(site);
  if (is_at_or_below(site.hooks_folder, top)) site.readable.push_back(site.hooks_folder);
  for (fs::path folder = root; folder != top;) {
    folder = folder.parent_path();
    for (const char* name : {".gitignore", ".gitattributes"}) {
      if (has_type(folder / name, fs::file_type::regular)) site.readable.push_back(folder / name);
    }
  }
  return std::move(site);
}

}  // namespace tenon::git
