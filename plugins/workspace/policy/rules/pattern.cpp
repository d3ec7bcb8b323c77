#include "rules/pattern.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "shell/wrappers.hpp"
#include "tenon/support/glob.hpp"

namespace tenon::policy {
namespace {

/// In a rule that denies or asks.
constexpr std::string_view any_words = "**";

std::string glob_of(const Word& word, bool wildcards) {
  std::string glob;
  for (std::size_t i = 0; i < word.escaped.size(); ++i) {
    const bool quoted = word.escaped[i] == '\\';
    const char letter = word.escaped[quoted ? ++i : i];
    if (contains("?[\\", {&letter, 1}) || (letter == '*' && (quoted || !wildcards))) glob += '\\';
    glob += letter;
  }
  return glob;
}

Match compare(std::string_view glob, const Word& word) {
  if (name_matches(glob, word.text)) return Match::yes;
  if (word.literal()) return Match::no;
  const auto fixed = glob.substr(0, glob.find_first_of("*\\"));
  const bool compatible =
      fixed.starts_with(word.prefix()) || (fixed != glob && word.prefix().starts_with(fixed));
  if (!compatible) return Match::no;
  // `*.c` can only give names that it matches.
  const bool ruled_out = word.form == Form::glob && fixed == glob && !contains(word.escaped, "{") &&
                         !contains(word.escaped, "[") && !name_matches(word.escaped, glob);
  return ruled_out ? Match::no : Match::maybe;
}

bool looks_like_option(std::string_view text) {
  return text.size() > 1 && (text.front() == '-' || text.front() == '+');
}

bool is_letter_cluster(std::string_view text) {
  return text.size() > 1 && text.front() == '-' && std::ranges::all_of(text.substr(1), [](char letter) {
           return std::isalpha(static_cast<unsigned char>(letter)) != 0;
         });
}

/// Whether the word after `option` may be its value. Git's are known, since `git stash push` is no push.
bool may_take_value(std::string_view program, std::string_view option) {
  if (program != "git") return option.starts_with('-') && !contains(option, "=");
  return has(std::array{"-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env",
                        "--super-prefix", "--attr-source"},
             option);
}

}  // namespace

Pattern Pattern::with_wildcards(const Words& words) {
  Pattern pattern;
  pattern.words_ = words;
  pattern.open_ = words.back().escaped == "*";
  if (pattern.open_) pattern.words_.pop_back();
  for (const Word& word : pattern.words_) pattern.globs_.push_back(glob_of(word, true));
  return pattern;
}

Pattern Pattern::exactly(const Words& words) {
  Pattern pattern;
  pattern.words_ = words;
  for (const Word& word : words) pattern.globs_.push_back(glob_of(word, false));
  return pattern;
}

bool Pattern::covers(const Words& command) const {
  if (open_ ? command.size() < size() : command.size() != size()) return false;
  for (std::size_t i = 0; i < size(); ++i) {
    const Word& word = command[i];
    if (!(word.literal() ? name_matches(globs_[i], word.text)
                         : word.escaped == words_[i].escaped && word.form == words_[i].form)) {
      return false;
    }
  }
  return true;
}

bool Pattern::has_option_at_wildcard(const Words& command) const {
  for (std::size_t i = 0; i < size(); ++i) {
    if (globs_[i].starts_with('*') && command[i].text.starts_with('-')) return true;
  }
  return false;
}

Match Pattern::catches(const Words& command) const {
  if (globs_.empty()) return Match::yes;
  const Match program = catches_program(command[0]);
  if (program == Match::no) return Match::no;
  if (program == Match::maybe && command[0].form != Form::literal && command[0].form != Form::expanded)
    return program;
  const Match arguments = open_ && catches_reordered(command) ? Match::yes : catches_in_order(command);
  // `git -c alias.x=push x` runs what the alias says.
  const bool aliased =
      program_name(command[0].text) == "git" && std::ranges::any_of(command, [](const Word& word) {
        return lower_case(word.text).starts_with("alias.");
      });
  return std::min(program, aliased ? std::max(arguments, Match::maybe) : arguments);
}

Match Pattern::catches_program(const Word& program) const {
  const auto name = program_name(program.text);
  if (!contains(globs_[0], "/")) {
    if (name_matches(globs_[0], name)) return Match::yes;
    return program.literal() ? Match::no : Match::maybe;
  }
  const auto normal = [](const std::string& path) {
    return std::filesystem::path(path).lexically_normal().string();
  };
  if (name_matches(normal(globs_[0]), normal(program.text))) return Match::yes;
  // After a `cd`, another path may lead to the same file.
  return !program.literal() || name == program_name(globs_[0]) ? Match::maybe : Match::no;
}

Match Pattern::catches_in_order(const Words& command) const {
  const auto program = program_name(command[0].text);
  // best[n] is how well the words so far fit the pattern's first n. A word that is not literal may give
  // any number of words. Options may come before an operand of the pattern, and their values with them.
  std::vector<Match> best(size() + 1, Match::no);
  best[1] = Match::yes;
  const auto pass_gaps = [&] {
    for (std::size_t fitted = 1; fitted < size(); ++fitted) {
      if (globs_[fitted] == any_words) best[fitted + 1] = std::max(best[fitted + 1], best[fitted]);
    }
  };
  pass_gaps();
  for (std::size_t at = 1; at < command.size(); ++at) {
    const Word& word = command[at];
    const bool skippable = looks_like_option(word.prefix()) || may_take_value(program, command[at - 1].text);
    std::vector<Match> next(size() + 1, Match::no);
    for (std::size_t fitted = 1; fitted <= size(); ++fitted) {
      const auto reach = [&](std::size_t count, Match how) {
        next[count] = std::max(next[count], std::min(best[fitted], how));
      };
      if (fitted == size() ? open_
                           : globs_[fitted] == any_words || (skippable && !looks_like_option(globs_[fitted])))
        reach(fitted, Match::yes);
      if (word.form == Form::split) {
        for (std::size_t count = fitted; count <= size(); ++count) reach(count, Match::maybe);
      } else if (!word.literal() && (word.prefix().empty() || contains(word.escaped, "{"))) {
        reach(fitted, Match::maybe);
      }
      if (fitted < size()) reach(fitted + 1, compare(globs_[fitted], word));
      for (std::size_t count = fitted;
           word.form == Form::glob && count < size() && compare(globs_[count], word) != Match::no; ++count) {
        reach(count + 1, Match::maybe);
      }
    }
    best = std::move(next);
    pass_gaps();
  }
  return best.back();
}

bool Pattern::catches_reordered(const Words& command) const {
  const auto has_option = [&](std::string_view glob) {
    const auto any_word = [&](auto&& fits) { return std::any_of(command.begin() + 1, command.end(), fits); };
    if (any_word([&](const Word& word) {
          return name_matches(glob, word.text) || name_matches(concat(glob, "=*"), word.text);
        })) {
      return true;
    }
    return is_letter_cluster(glob) && std::ranges::all_of(glob.substr(1), [&](char letter) {
             return any_word([&](const Word& word) {
               return is_letter_cluster(word.text) && contains(word.text, {&letter, 1});
             });
           });
  };
  Pattern operands;
  operands.open_ = true;
  for (std::size_t i = 0; i < size(); ++i) {
    if (i == 0 || !globs_[i].starts_with('-')) {
      operands.globs_.push_back(globs_[i]);
    } else if (!has_option(globs_[i])) {
      return false;
    }
  }
  return operands.catches_in_order(command) == Match::yes;
}

}  // namespace tenon::policy
