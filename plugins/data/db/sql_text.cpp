#include "sql_text.hpp"

#include <charconv>
#include <utility>

#include "tenon/support/text.hpp"

namespace tenon::db {
namespace {

bool is_digit(char letter) {
  return letter >= '0' && letter <= '9';
}

bool is_word_letter(char letter) {
  return is_digit(letter) || letter == '_' || (letter & 0x80) != 0 ||
         ((letter | 0x20) >= 'a' && (letter | 0x20) <= 'z');
}

/// Gives words, parameters, quoted things and single signs, and skips white space and comments.
class Tokens {
 public:
  explicit Tokens(std::string_view sql) : rest_(sql) {}

  /// Empty at the end.
  std::string_view next() {
    while (const std::size_t size = gap_size()) take(size);
    return take(rest_.empty() ? 0 : token_size());
  }

 private:
  std::string_view take(std::size_t size) {
    const auto taken = rest_.substr(0, size);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class Test>
  std::size_t end_of_run(std::size_t at, Test test) const {
    while (at < rest_.size() && test(rest_[at])) ++at;
    return at;
  }

  std::size_t gap_size() const {
    if (rest_.starts_with("--")) return rest_.find_first_of("\r\n");
    if (!rest_.starts_with("/*"))
      return end_of_run(0, [](char it) { return it == ' ' || (it >= '\t' && it <= '\r'); });
    std::size_t at = 2;
    for (int depth = 1; depth > 0 && at < rest_.size(); ++at) {
      const auto pair = rest_.substr(at, 2);
      if (pair != "/*" && pair != "*/") continue;
      depth += pair == "/*" ? 1 : -1;
      ++at;
    }
    return at;
  }

  std::size_t quoted_size(std::size_t opening, bool backslashes) const {
    const char quote = rest_[opening];
    for (std::size_t at = opening + 1; at < rest_.size(); ++at) {
      const bool doubled = rest_[at] == quote && rest_.substr(at + 1).starts_with(quote);
      if (doubled || (backslashes && rest_[at] == '\\')) {
        ++at;
      } else if (rest_[at] == quote) {
        return at + 1;
      }
    }
    return rest_.size();
  }

  std::size_t token_size() const {
    if (rest_[0] == '\'' || rest_[0] == '"') return quoted_size(0, false);
    if (rest_.starts_with("E'") || rest_.starts_with("e'")) return quoted_size(1, true);
    if (is_word_letter(rest_[0]))
      return end_of_run(1, [](char it) { return is_word_letter(it) || it == '$'; });
    if (rest_[0] != '$') return 1;
    if (const std::size_t digits = end_of_run(1, is_digit); digits > 1) return digits;
    const auto tag = rest_.substr(0, end_of_run(1, is_word_letter) + 1);
    if (tag.size() < 2 || !tag.ends_with('$')) return 1;
    return std::min(rest_.find(tag, tag.size()), rest_.size()) + tag.size();
  }

  std::string_view rest_;
};

}  // namespace

Outline outline_of(std::string_view statement) {
  Outline outline;
  Tokens tokens(statement);
  for (auto token = tokens.next(); !token.empty(); token = tokens.next()) {
    if (token.size() > 1 && token[0] == '$' && is_digit(token[1])) {
      std::size_t number = 0;
      std::from_chars(token.data() + 1, token.data() + token.size(), number);
      outline.parameters.insert(number);
    } else if (outline.first_word.empty() && is_word_letter(token[0])) {
      outline.first_word = lower_case(token);
    } else if (token.size() == 9 && lower_case(token) == "returning") {
      outline.returning = true;
    }
  }
  return outline;
}

std::vector<std::string_view> statements_in(std::string_view script) {
  std::vector<std::string_view> statements;
  Tokens tokens(script);
  bool within = false;
  int depth = 0;
  for (auto token = tokens.next(); !token.empty(); token = tokens.next()) {
    depth += token == "(" ? 1 : 0;
    depth -= token == ")" ? 1 : 0;
    if (token == ";" && depth <= 0) {
      within = false;
    } else if (std::exchange(within, true)) {
      statements.back() = {statements.back().begin(), token.end()};
    } else {
      statements.push_back(token);
    }
  }
  return statements;
}

std::string with_sqlite_collation(std::string_view sql) {
  if (!contains(sql, "\"C\"")) return std::string(sql);
  std::string changed;
  const char* copied = sql.data();
  Tokens tokens(sql);
  for (std::string_view before, token = tokens.next(); !token.empty();
       before = std::exchange(token, tokens.next())) {
    if (token != "\"C\"" || lower_case(before) != "collate") continue;
    changed.append(copied, static_cast<std::size_t>(token.data() - copied)).append(" BINARY ");
    copied = token.data() + token.size();
  }
  return changed.append(copied, sql.data() + sql.size());
}

}  // namespace tenon::db
