// Answers git, in a sandbox, when it opens the files that tell it what it may print. It belongs to the gate's
// thread.
#pragma once

#include "gate/listener.hpp"
#include "gate/requester.hpp"
#include "gate/rulebook.hpp"
#include "rules/repository.hpp"

namespace tenon::workspace {

class GitGuard {
 public:
  explicit GitGuard(Rulebook& rules) : rules_(rules) {}

  /// `file` is what `path` led to, if anything. Nothing for any other file, or any other program.
  std::optional<Answer> answer(const Descriptor& file, const std::string& path, unsigned flags,
                               const Requester& requester);

 private:
  std::optional<Repository> repository_of(const std::string& own, const std::string& folder,
                                          const Requester& requester) const;
  void read_index(const Repository& repository, const Rules& hiding);

  Rulebook& rules_;
  /// Of the repository that git used last.
  std::optional<Stamp> index_;
  Rules tracked_keys_;
  std::optional<Rules> past_keys_;
  /// Its index, in which the masked and hidden files count as unchanged. Empty if it has none.
  std::string quiet_index_;
  /// The last repository, folder, command line and process that passed.
  std::tuple<std::string, std::string, std::vector<std::string>, pid_t> allowed_;
};

}  // namespace tenon::workspace
