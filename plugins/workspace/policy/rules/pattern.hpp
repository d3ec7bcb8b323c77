// A rule's pattern for one command, such as `git push *`.
#pragma once

#include "shell/syntax.hpp"

namespace tenon::policy {

enum class Match : std::uint8_t { no, maybe, yes };

class Pattern {
 public:
  /// An unquoted `*` in `words` is a wildcard.
  static Pattern with_wildcards(const Words& words);
  static Pattern exactly(const Words& words);

  /// For allowing: the command fits word by word, whatever its expansions give.
  bool covers(const Words& command) const;

  /// For a command that it covers: whether a word that starts with `*` is met by an option.
  bool has_option_at_wildcard(const Words& command) const;

  /// For denying and asking: the command does the same, though it may be spelt with a path, with options
  /// before its subcommand, or with its options in another order. `maybe` hangs on an expansion.
  Match catches(const Words& command) const;

  /// Whether the pattern itself says what the command has at `place`.
  bool spells_out(std::size_t place) const { return !open_ || place < globs_.size(); }
  std::size_t size() const { return globs_.size(); }

 private:
  Match catches_program(const Word& program) const;
  Match catches_in_order(const Words& command) const;
  bool catches_reordered(const Words& command) const;

  std::vector<std::string> globs_;  ///< For name_matches().
  std::vector<Word> words_;
  bool open_ = false;  ///< Any more arguments may follow.
};

}  // namespace tenon::policy
