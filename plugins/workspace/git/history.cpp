#include "history.hpp"

namespace tenon::git {

Result<std::vector<Commit>> read_commits(const Repository& repository, const Words& options,
                                         bool with_bodies) {
  constexpr std::size_t longest_line = 500;
  constexpr std::size_t longest_body = 16384;
  const std::string format = concat("--format=%H%x00%an%x00%ae%x00%aI%x00%s%x00", with_bodies ? "%b" : "");
  TENON_TRY(text, repository.read(Words{"log", "-z", "--no-notes", format} + options));
  std::vector<Commit> commits;
  for (std::string_view rest = text; !rest.empty();) {
    const auto next = [&](std::size_t most) {
      const auto whole = trim(take_until(rest, '\0'));
      return concat(utf8_prefix(whole, most), whole.size() > most ? "..." : "");
    };
    Commit& commit = commits.emplace_back();
    for (std::string* part : {&commit.id, &commit.author, &commit.email, &commit.date, &commit.subject})
      *part = next(longest_line);
    if (std::string body = next(longest_body); !body.empty()) commit.body = std::move(body);
  }
  return commits;
}

Result<Commit> read_commit(const Repository& repository, const std::string& revision) {
  TENON_CHECK(check_word(revision, "revision"));
  auto commits = contains(revision, "..")
                     ? std::vector<Commit>()
                     : read_commits(repository, {"--max-count=1", revision + "^{commit}", "--"}, true);
  if (commits && !commits->empty()) return std::move(commits->front());
  // This names the cause better.
  TENON_TRY(id, repository.resolve(revision));
  TENON_TRY(found, read_commits(repository, {"--max-count=1", id, "--"}, true));
  return std::move(found.at(0));
}

Result<std::string> resolve_range(const Repository& repository, const std::string& range) {
  const auto dots = range.find("..");
  if (dots == std::string::npos) return repository.resolve(range);
  const std::string between = range.compare(dots, 3, "...") == 0 ? "..." : "..";
  const auto side = [&](const std::string& text) { return repository.resolve(text.empty() ? "HEAD" : text); };
  TENON_TRY(first, side(range.substr(0, dots)));
  TENON_TRY(last, side(range.substr(dots + between.size())));
  return first + between + last;
}

Result<> check_paths_are_known(const Repository& repository, const Words& paths, const std::string& range) {
  for (const auto& path : paths) {
    std::error_code ignored;
    if (exists(symlink_status(repository.call().instance().root() / path, ignored))) continue;
    TENON_TRY(spec, repository.pathspecs({path}));
    TENON_TRY(listed, repository.read(Words{"ls-files", "--"} + spec));
    if (!listed.empty()) continue;
    Words search{"rev-list", "--max-count=1", "--all"};
    for (const auto id : split(range, '.')) {
      if (!id.empty()) search.emplace_back(id);
    }
    TENON_TRY(commit, repository.read(search + Words{"--"} + spec));
    if (!commit.empty()) continue;
    const std::string word = std::filesystem::path(path).filename();
    const bool count = word.starts_with('-') && word.find_first_not_of("0123456789", 1) == std::string::npos;
    return fail(Code::not_found, concat("no file is or was named ", path),
                count ? concat("A number of commits goes in `limit`: tenon git log -n ", word.substr(1))
                      : "Check the path. A commit or a branch goes in `revision` (-r).");
  }
  return {};
}

std::string short_id(const std::string& id) {
  return id.substr(0, 12);
}

}  // namespace tenon::git
