#include "repository.hpp"

#include <cstdlib>

#include "common/git_history.hpp"
#include "tenon/contracts/workspace.hpp"
#include "tenon/support/open_exact.hpp"

namespace tenon::git {
namespace {

constexpr std::uint32_t largest_listing = 60U << 20;

/// The sandbox would refuse to start these programs. Switched off, git does its work without them.
std::map<std::string, std::string> settings_without_programs(const Site& site) {
  std::map<std::string, std::string> settings{
      {"core.hookspath", "/dev/null"},     {"core.fsmonitor", ""},
      {"maintenance.auto", "false"},       {"gc.auto", "0"},
      {"commit.gpgsign", "false"},         {"log.showsignature", "false"},
      {"submodule.recurse", "false"},      {"diff.ignoresubmodules", "dirty"},
      {"status.submodulesummary", "false"}};
  for (const auto& filter : site.filters) {
    for (const char* step : {".clean", ".smudge", ".process"}) settings[concat("filter.", filter, step)] = "";
    settings[concat("filter.", filter, ".required")] = "false";
  }
  return settings;
}

void add_settings(std::map<std::string, std::string>& environment,
                  const std::map<std::string, std::string>& settings) {
  std::size_t count = 0;
  for (const auto& [key, value] : settings) {
    environment[concat("GIT_CONFIG_KEY_", count)] = key;
    environment[concat("GIT_CONFIG_VALUE_", count++)] = value;
  }
  environment["GIT_CONFIG_COUNT"] = std::to_string(count);
}

Error failure_of(const Words& words, const sandbox::Outcome& outcome) {
  const std::string said = outcome.err + join(outcome.notes, "");
  Error error{Code::conflict, concat("git ", words.front(), " failed: ", trim(utf8_prefix(said, 4000))),
              "See the state of the repository with git_status or git_branch."};
  if (outcome.timed_out) return {Code::timeout, error.message, "Name fewer paths, or a shorter range."};
  if (contains(said, ".lock': File exists"))
    error.hint = "Another git is at work. Try again, or tell the user.";
  if (contains(said, "tell me who you are")) {
    error.message = "git does not know the user's name and e-mail address";
    error.hint = "The user sets them with `git config --global user.name NAME`, and the same for user.email.";
  }
  return error;
}

Result<std::string> whole_output(const Words& words, Result<sandbox::Outcome> outcome) {
  TENON_CHECK(outcome);
  if (outcome->status != 0) return fail(failure_of(words, *outcome));
  if (!outcome->truncated) return std::move(outcome->out);
  return fail(Code::validation, concat("git ", words.front(), " prints more than 60 MiB"),
              "Name fewer paths or commits.");
}

}  // namespace

Result<> check_word(std::string_view word, std::string_view what) {
  if (!word.empty() && !word.starts_with('-') &&
      word.find_first_of(std::string_view("\0\n:", 3)) == std::string_view::npos)
    return {};
  return fail(Code::validation, concat('\'', printable(word), "' is not a ", what),
              concat("A ", what, " does not start with a dash, and holds no colon."));
}

Result<Repository> Repository::open(const Call& call) {
  Repository repository;
  repository.call_ = &call;
  repository.root_ = call.instance().root();
  TENON_TRY(area, call.use(workspace::search_area));
  for (const auto& pattern : area.hidden) repository.hidden_.emplace_back(pattern);
  for (const auto& pattern : area.opened) repository.opened_.emplace_back(pattern);
  TENON_TRY(site, find_site(repository.root_, call.state<KnownSites>()));
  if (site.top != repository.root_) repository.prefix_ = repository.root_.substr(site.top.size() + 1) + '/';
  repository.is_out_of_view_ = !repository.prefix_.empty();
  repository.site_ = std::move(site);
  return repository;
}

Result<std::optional<Repository>> Repository::submodule(const std::string& name) const {
  const std::string top = concat(site_.top, '/', name);
  if (!is_utf8(name) || !shows(name) || !open_exact(top + "/.git", O_PATH)) return std::nullopt;
  TENON_TRY(site, find_site(top, call_->state<KnownSites>()));
  // Only what lies in the repository above is beyond an agent's reach, and may widen the sandbox.
  const bool is_absorbed = is_at_or_below(site.common_folder, site_.common_folder);
  if (!is_absorbed && !is_at_or_below(site.common_folder, top)) return std::nullopt;
  if (!is_absorbed) site.borrowed.clear();
  Repository inner = *this;
  inner.site_ = std::move(site);
  inner.prefix_.clear();
  inner.place_ = path_of(name) + '/';
  inner.is_out_of_view_ = is_out_of_view_ && is_absorbed;
  inner.past_keys_.reset();
  return inner;
}

Repository Repository::with_scratch_index(std::string file) const {
  Repository other = *this;
  other.index_file_ = std::move(file);
  other.site_.settings.insert(
      {{"user.name", "git stash"}, {"user.email", "git@stash"}, {"core.splitindex", "false"}});
  return other;
}

sandbox::Command Repository::command_for(Words arguments, bool writes) const {
  sandbox::Command command{.arguments = std::move(arguments), .folder = site_.top, .verb_writes = writes};
  // The workspace shows a repository at the root. One above it is out of an agent's reach, so its word
  // counts.
  if (is_out_of_view_)
    (writes ? command.writable : command.readable) = {site_.common_folder, site_.own_folder};
  command.readable = command.readable + site_.readable + site_.borrowed;
  command.environment = {{"GIT_DIR", site_.own_folder}, {"GIT_WORK_TREE", site_.top}};
  if (!index_file_.empty()) command.environment["GIT_INDEX_FILE"] = index_file_;
  for (const char* name : {"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE", "GIT_COMMITTER_NAME",
                           "GIT_COMMITTER_EMAIL", "GIT_COMMITTER_DATE", "EMAIL"}) {
    if (const char* value = std::getenv(name)) command.environment[name] = value;
  }
  return command;
}

Result<sandbox::Outcome> Repository::run_git(const Words& words, std::string_view input, bool writes,
                                             std::uint32_t limit) const {
  auto command = command_for(Words{"git", "--no-pager", "--no-optional-locks"} + words, writes);
  command.sees_secrets = true;
  command.output_bytes = limit;
  auto settings = settings_without_programs(site_);
  settings.insert(site_.settings.begin(), site_.settings.end());
  // Following a file would lead to its earlier names, which may be hidden.
  settings.insert({{"log.follow", "false"},
                   {"log.showroot", "true"},
                   {"core.quotepath", "false"},
                   {"i18n.logoutputencoding", "UTF-8"},
                   {"color.ui", "false"}});
  add_settings(command.environment, settings);
  command.environment.insert({{"GIT_CONFIG_NOSYSTEM", "1"}, {"GIT_CONFIG_GLOBAL", "/dev/null"}});
  // Huge pages win back some of what the filter on git's system calls costs in a large repository.
  command.environment["GLIBC_TUNABLES"] = "glibc.malloc.hugetlb=1";
  return sandbox::run(*call_, command, input);
}

Result<std::string> Repository::read(const Words& words, std::string_view input) const {
  return whole_output(words, run_git(words, input, false, largest_listing));
}

Result<std::string> Repository::change(const Words& words, std::string_view input) const {
  const std::scoped_lock turn(call_->state<WriteTurn>().mutex);
  return whole_output(words, run_git(words, input, true, largest_listing));
}

Result<std::pair<std::string, bool>> Repository::read_start(const Words& words, std::uint32_t limit) const {
  // The sandbox keeps both ends of a stream, and stops a program that writes without end.
  TENON_TRY(outcome, run_git(words, {}, false, std::max(2 * limit, 8192U)));
  if (outcome.status != 0 && (!outcome.truncated || outcome.timed_out))
    return fail(failure_of(words, outcome));
  if (outcome.out.size() <= limit) return std::pair(std::move(outcome.out), true);
  return std::pair(outcome.out.substr(0, limit), false);
}

Result<sandbox::Outcome> Repository::run_script(std::string_view script, const Words& arguments,
                                                std::string_view input) const {
  auto command = command_for(Words{"bash", "--norc", "-c", std::string(script), "bash"} + arguments, false);
  add_settings(command.environment, site_.settings);
  return sandbox::run(*call_, command, input);
}

Result<std::optional<std::string>> Repository::find_commit(const std::string& revision) const {
  TENON_CHECK(check_word(revision, "revision"));
  const Words words{"rev-parse", "--quiet", "--verify", "--end-of-options", revision + "^{commit}"};
  TENON_TRY(outcome, run_git(words, {}, false, 8192));
  if (outcome.status > 1) return fail(failure_of(words, outcome));
  if (outcome.status == 1 && revision == "HEAD" && read({"rev-parse", "--quiet", "--verify", "HEAD"})) {
    return fail(Code::unavailable, "the current commit is missing from the repository's objects",
                "The user can see what is wrong with `git fsck`. A shared clone needs the repository that it "
                "was made from.");
  }
  if (outcome.status == 1 || outcome.out.starts_with('^')) return std::nullopt;
  return std::string(trim(outcome.out));
}

Result<std::string> Repository::resolve(const std::string& revision) const {
  TENON_TRY(found, find_commit(revision));
  if (found) return *found;
  if (revision == "HEAD")
    return fail(Code::not_found, "the branch has no commit yet", "Make one with git_commit.");
  return fail(Code::not_found, concat("no commit is named '", revision, '\''),
              "git_log and git_branch list the commits and the branches.");
}

Result<std::string> Repository::name_of(const std::string& path) const {
  if (path.empty() || path.find('\0') != std::string::npos)
    return fail(Code::validation, "a path is empty or holds a NUL byte",
                "Give a path from the project root.");
  // Git means a link itself, and a path need not exist any more, so nothing is looked up.
  std::string whole = (std::filesystem::path(root_) / path).lexically_normal();
  if (whole.ends_with('/')) whole.pop_back();
  if (!is_at_or_below(whole, root_))
    return fail(Code::forbidden, concat(path, " is outside the project"),
                "Give a path from the project root.");
  if (!is_at_or_below(whole, site_.top)) {
    return fail(Code::validation, concat(path, " is outside the submodule ", place_),
                "Name the files of one repository at a time.");
  }
  std::string name = whole == site_.top ? "." : whole.substr(site_.top.size() + 1);
  if (!is_hidden(name)) return name;
  return fail(Code::forbidden, concat(path, " is hidden"),
              "Work without it, or ask the user: see the settings workspace.hidden and workspace.allow.");
}

Result<Words> Repository::pathspecs(const Words& paths) const {
  Words specs;
  for (const auto& path : paths.empty() ? Words{"./" + place_} : paths) {
    TENON_TRY(name, name_of(path));
    specs.push_back(":(literal)" + name);
  }
  return specs;
}

bool Repository::is_hidden(std::string_view name) const {
  const std::string whole = concat(site_.top, '/', name);
  if (std::ranges::any_of(hidden_, [&](const Glob& glob) { return glob.matches(whole); })) return true;
  if (!is_utf8(whole) || !is_at_or_below(whole, root_)) return false;
  if (!secret_form_of(whole) &&
      !starts_as_a_private_key(open_exact(whole, O_RDONLY | O_NONBLOCK | O_NOCTTY).get()))
    return false;
  const auto decision = call_->use(workspace::decide, {whole});
  return !decision || decision->access == workspace::Access::hidden;
}

bool Repository::has_held_a_key(std::string_view name) const {
  if (!may_be_a_key(name)) return false;
  if (!past_keys_) {
    const auto memory =
        call_->instance().cache_folder() / concat("keys-", std::hash<std::string>()(site_.top));
    past_keys_.emplace(committed_keys(site_.top, memory));
  }
  return !*past_keys_ || (*past_keys_)->contains(std::string(name));
}

bool Repository::conceals(std::string_view name) const {
  const std::string whole = concat(site_.top, '/', name);
  return is_hidden(name) ||
         ((secret_form_of(whole) || has_held_a_key(name)) &&
          std::ranges::none_of(opened_, [&](const Glob& glob) { return glob.matches(whole); }));
}

}  // namespace tenon::git
