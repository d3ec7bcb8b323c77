// git_log
#include "actions.hpp"
#include "history.hpp"
#include "submodules.hpp"

namespace tenon::git {
namespace {

struct LogInput {
  Words paths;
  std::optional<std::string> revision;
  std::uint32_t limit = 20;
  std::uint32_t skip = 0;
  std::optional<std::string> grep;
  std::optional<std::string> author;
  static constexpr auto fields = tenon::fields(
      field("paths", &LogInput::paths, "Only commits that change these").positional().path().defaulted(),
      field("revision", &LogInput::revision, "Where to start, or A..B; HEAD by default").short_flag('r'),
      field("limit", &LogInput::limit, "The most commits").range(1, 1000).short_flag('n').defaulted(),
      field("skip", &LogInput::skip, "How many to pass over first").at_most(1e9).defaulted(),
      field("grep", &LogInput::grep, "Text in the message, in any case"),
      field("author", &LogInput::author, "Text in the author's name or address"));
};

struct Log {
  std::vector<Commit> commits;
  bool more = false;
  static constexpr auto fields =
      tenon::fields(field("commits", &Log::commits, "Newest first"),
                    field("more", &Log::more, "Whether `skip` would show older ones"));
};

Result<Log> give_log(const LogInput& input, Call& call) {
  TENON_TRY(repository, open_for(call, input.paths));
  TENON_TRY(specs, repository.pathspecs(input.paths));
  // With a pathspec, git leaves out merges and empty commits.
  if (input.paths.empty() && repository.prefix().empty()) specs.clear();
  TENON_TRY(start, input.revision ? resolve_range(repository, *input.revision) : std::string("HEAD"));
  Words options{concat("--max-count=", input.limit + 1), concat("--skip=", input.skip), "--fixed-strings",
                "--regexp-ignore-case"};
  if (input.grep) options.push_back("--grep=" + *input.grep);
  if (input.author) options.push_back("--author=" + *input.author);
  auto found = read_commits(repository, options + Words{start, "--"} + specs, false);
  if (!found && !input.revision) {
    TENON_TRY(head, repository.find_commit("HEAD"));
    if (!head) return Log{};
  }
  TENON_TRY(commits, std::move(found));
  TENON_CHECK(check_paths_are_known(repository, input.paths, start));
  const bool more = commits.size() > input.limit;
  if (more) commits.pop_back();
  return Log{std::move(commits), more};
}

std::string log_text(const Log& log) {
  std::string text = log.commits.empty() ? "No commits.\n" : "";
  for (const Commit& commit : log.commits)
    text += concat(short_id(commit.id), ' ', commit.date.substr(0, 10), ' ', commit.author, ": ",
                   commit.subject, '\n');
  return printable(text) + (log.more ? "[older commits are left out: skip shows them]\n" : "");
}

}  // namespace

void add_log(Module& module) {
  module.action("git log", "List commits", give_log)
      .audience(Audience::all)
      .read_only()
      .idempotent()
      .untrusted()
      .render(log_text)
      .set("rendersForModels", true);
}

}  // namespace tenon::git
