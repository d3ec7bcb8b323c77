// Commits, and the ranges that callers write.
#pragma once

#include "repository.hpp"

namespace tenon::git {

struct Commit {
  std::string id;
  std::string author;
  std::string email;
  std::string date;
  std::string subject;
  std::optional<std::string> body;
  static constexpr auto fields =
      tenon::fields(field("id", &Commit::id), field("author", &Commit::author),
                    field("email", &Commit::email), field("date", &Commit::date, "ISO 8601"),
                    field("subject", &Commit::subject), field("body", &Commit::body));
};

/// `options` go to `git log`.
Result<std::vector<Commit>> read_commits(const Repository& repository, const Words& options,
                                         bool with_bodies);

/// The commit that a caller's text stands for, with its body.
Result<Commit> read_commit(const Repository& repository, const std::string& revision);

/// A revision, `A..B` or `A...B`, with ids in place of the names. A side that is left out is HEAD.
Result<std::string> resolve_range(const Repository& repository, const std::string& range);

/// Fails for a path that neither the disk nor git knows, since it is likely to be a commit or an option.
/// `range` is resolved, or empty.
Result<> check_paths_are_known(const Repository& repository, const Words& paths, const std::string& range);

std::string short_id(const std::string& id);

}  // namespace tenon::git
