// Keeps the rules where mounts cannot: a mount protects an entry that exists, wherever its folder goes.
#pragma once

#include <string>
#include <vector>

#include "watch/survey.hpp"

namespace tenon::workspace {

/// Who may have made the changes that a check finds.
struct Suspicion {
  bool agent = false;               ///< A sandbox was running.
  Owners unlock;                    ///< What it was allowed to write.
  std::vector<std::string> vetted;  ///< What a tool has just changed, under the rules.

  bool vets(std::string_view path) const;
};

class Guard {
 public:
  Guard(const Layout& layout, bool contents);

  /// Undoes what an agent did against the rules, and gives the changes that remain.
  Result<Deltas> check(const Suspicion& suspicion);
  /// What was undone, each with its rule's own hint.
  std::vector<Reversal> take_reversals() { return std::exchange(reversals_, {}); }

  const Tree& tree() const { return tree_; }
  const Survey& survey() const { return survey_; }
  const std::string& signature() const { return signature_; }

 private:
  using Departures = std::multimap<std::uint64_t, const Deltas::value_type*>;  // By inode.

  Result<> return_parents(const Suspicion& suspicion);
  Result<> restore_links(const Suspicion& suspicion);
  Result<> remove_intruders(const Suspicion& suspicion);
  std::optional<std::string> locate(const Stamp& folder) const;
  Result<> put_back(const std::string& from, const std::string& to, const Ruling& ruling);
  Result<> clear_way(const std::string& path, const Ruling& ruling);
  bool is_same(const Stamp& before, const Stamp& now) const;
  /// Moves back what the project held before and now lies at or below `real`. True if that is all of it.
  bool return_contents(const std::string& real, const Reversal& cause, const std::string& vacated,
                       const Departures& departures);
  Result<> quarantine(const std::string& path, const std::string& cause, const Ruling& ruling);
  bool survey_is_stale() const;

  const Layout& layout_;
  Tree tree_;
  Survey survey_;
  std::string signature_;
  std::vector<std::string> links_;
  std::vector<Reversal> reversals_;
  std::int64_t checked_at_ = 0;
};

}  // namespace tenon::workspace
