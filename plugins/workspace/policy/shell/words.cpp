#include <algorithm>
#include <charconv>
#include <utility>

#include "shell/parser.hpp"
#include "tenon/support/text.hpp"

namespace tenon::policy {
namespace {

constexpr std::string_view variable_letters =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";
constexpr std::string_view special_parameters = "@*#?-$!";

bool is_one_of(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

void add_quoted(Word& word, std::string_view text) {
  word.text += text;
  for (const char letter : text) word.escaped += {'\\', letter};
}

/// From `place` on, the word's text is not what the command will get.
void doubt(Word& word, Form form, std::size_t place) {
  word.form = std::max(word.form, form);
  word.known = std::min(word.known, place);
}

void add_expansion(Word& word, std::string_view typed, bool quoted) {
  // Even in quotes, "$@" and "${list[@]}" give several words.
  doubt(word, quoted && !contains(typed, "@") ? Form::expanded : Form::split, word.text.size());
  add_quoted(word, typed);
}

/// Bash evaluates a variable that it meets in arithmetic, and with that any $(...) in its content.
bool is_constant(std::string_view expression) {
  return expression.find_first_not_of("0123456789+-*/%()<>=!&|^~?:, \t") == std::string_view::npos;
}

/// The character that the escape at the start of `rest` stands for in $'...', which is dropped from it.
std::optional<unsigned> take_ansi_escape(std::string_view& rest) {
  const char kind = rest.front();
  if (const auto place = std::string_view("abeEfnrtv\\'\"?").find(kind); place != std::string_view::npos) {
    rest.remove_prefix(1);
    return std::string_view("\a\b\033\033\f\n\r\t\v\\'\"?")[place];
  }
  const bool octal = kind >= '0' && kind <= '7';
  if (!octal && !is_one_of(kind, "xuU")) return std::nullopt;
  const auto number = octal ? rest.substr(0, 3) : rest.substr(1, kind == 'x' ? 2 : (kind == 'u' ? 4 : 8));
  unsigned value = 0;
  const auto [end, error] =
      std::from_chars(number.data(), number.data() + number.size(), value, octal ? 8 : 16);
  if (error != std::errc() || value == 0 || value > (is_one_of(kind, "uU") ? 127U : 255U))
    return std::nullopt;
  rest.remove_prefix(end - rest.data());
  return value;
}

}  // namespace

Word Parser::word() {
  const Level level(depth_);
  require(at_word());
  Word word;
  std::size_t bracket = std::string::npos;
  std::size_t brace = std::string::npos;
  for (;;) {
    const char letter = peek();
    const auto start = at_;
    if (take("<(") || take(">(")) {
      substitution();
      doubt(word, Form::expanded, word.text.size() + 1);
      add_quoted(word, since(start));
      continue;
    }
    if (letter == 0 || is_one_of(letter, " \t\n;&|()<>")) return word;
    ++at_;
    if (letter == '\\') {
      require(at_ < text_.size());
      add_quoted(word, text_.substr(at_++, 1));
    } else if (letter == '\'') {
      single_quoted(word);
    } else if (letter == '"') {
      double_quoted(word, '"');
    } else if (letter == '$') {
      dollar(word, false);
    } else if (letter == '`') {
      backquoted(word, false);
    } else {
      if (letter == '[') bracket = std::min(bracket, word.text.size());
      if (letter == '{') brace = std::min(brace, word.text.size());
      if (letter == '*' || letter == '?') doubt(word, Form::glob, word.text.size());
      if (letter == ']' && bracket != std::string::npos) doubt(word, Form::glob, bracket);
      if (letter == '}' && brace != std::string::npos) {
        const auto inside = std::string_view(word.text).substr(brace);
        if (contains(inside, ",") || contains(inside, "..")) doubt(word, Form::glob, brace);
      }
      word.text += letter;
      word.escaped += letter;
    }
  }
}

void Parser::single_quoted(Word& word) {
  const auto end = text_.find('\'', at_);
  require(end != std::string_view::npos);
  add_quoted(word, text_.substr(at_, end - at_));
  at_ = end + 1;
}

void Parser::ansi_quoted(Word& word) {
  const auto start = at_;
  while (at_ < text_.size() && text_[at_] != '\'') at_ += text_[at_] == '\\' ? 2 : 1;
  require(at_ < text_.size());
  std::string_view rest = since(start);
  ++at_;
  while (!rest.empty()) {
    char letter = rest.front();
    rest.remove_prefix(1);
    if (letter == '\\') {
      const auto value = rest.empty() ? std::nullopt : take_ansi_escape(rest);
      if (!value) doubt(word, Form::expanded, word.text.size());
      letter = static_cast<char>(value.value_or('\\'));
    }
    add_quoted(word, {&letter, 1});
  }
}

/// A here-document's body reads like a string that nothing closes.
void Parser::double_quoted(Word& word, char closer) {
  const Level level(depth_);
  for (char letter = peek(); letter != closer; letter = peek()) {
    require(letter != 0);
    ++at_;
    if (letter == '$') {
      dollar(word, true);
    } else if (letter == '`') {
      backquoted(word, closer != 0);
    } else if (letter == '\\' && at_ < text_.size() &&
               (is_one_of(text_[at_], "$`\\") || text_[at_] == closer)) {
      add_quoted(word, text_.substr(at_++, 1));
    } else {
      add_quoted(word, {&letter, 1});
    }
  }
  if (closer != 0) ++at_;
}

void Parser::dollar(Word& word, bool quoted) {
  const auto start = at_ - 1;
  if (!quoted && take("'")) return ansi_quoted(word);
  if (!quoted && take("\"")) return double_quoted(word, '"');
  require(peek() != '[');  // The obsolete arithmetic.
  if (take("{")) {
    parameter(quoted);
  } else if (sees("(")) {
    if (!arithmetic() && take("(")) substitution();
  } else if (is_one_of(peek(), special_parameters)) {
    ++at_;
  } else if (is_one_of(peek(), variable_letters)) {
    while (is_one_of(peek(), variable_letters)) ++at_;
  } else {
    return add_quoted(word, "$");
  }
  add_expansion(word, since(start), quoted);
}

void Parser::parameter(bool quoted) {
  const Level level(depth_);
  const auto start = at_ - 2;
  const bool indirect = !sees("!}") && take("!");
  if (!sees("#}")) take("#");
  const auto name = at_;
  while (is_one_of(peek(), variable_letters)) ++at_;
  if (at_ == name) {
    require(is_one_of(peek(), special_parameters) && !sees("$(") && !sees("${"));
    ++at_;
  }
  if (!take("[@]")) take("[*]");
  const auto modifier = at_;
  const bool assigns = sees("=") || sees(":=");
  const bool plain = sees(":-") || sees(":+") || sees(":?") || is_one_of(peek(), "}-+?#%/^,");
  Word ignored;
  for (char letter = peek(); letter != '}'; letter = peek()) {
    // What a single quote means in here depends on the operator, the version and the mode of bash.
    require(letter != 0 && !(quoted && letter == '\'') && !sees("<(") && !sees(">("));
    ++at_;
    if (letter == '\\') at_ = std::min(at_ + 1, text_.size());
    if (letter == '\'') single_quoted(ignored);
    if (letter == '"') double_quoted(ignored, '"');
    if (letter == '$') dollar(ignored, quoted);
    if (letter == '`') backquoted(ignored, quoted);
  }
  const bool evaluates = indirect || !(plain || assigns || is_constant(since(modifier)));
  ++at_;
  if (assigns) hazard(start, hazards::variable);
  if (evaluates) hazard(start, hazards::evaluation);
}

void Parser::backquoted(Word& word, bool quoted) {
  const auto start = at_ - 1;
  std::string inner;
  for (char letter = peek(); letter != '`'; letter = peek()) {
    require(letter != 0);
    ++at_;
    if (letter == '\\' && at_ < text_.size()) {
      // Whether a backslash before a double quote stays depends on what surrounds the backquotes.
      require(text_[at_] != '"');
      if (is_one_of(text_[at_], "$`\\")) letter = text_[at_++];
    }
    inner += letter;
  }
  ++at_;
  Parser(inner, script_, depth_).whole_script();
  add_expansion(word, since(start), quoted);
}

void Parser::substitution() {
  auto outer = std::exchange(pending_, {});
  list();
  require(take(")") && pending_.empty());
  pending_ = std::move(outer);
}

/// Takes ((...)), unless those are two subshells.
bool Parser::arithmetic() {
  const auto start = at_;
  if (!take("((")) return false;
  const auto inside = at_;
  for (int open = 1; open > 0 && at_ < text_.size(); ++at_) {
    open += text_[at_] == '(' ? 1 : (text_[at_] == ')' ? -1 : 0);
  }
  const auto expression = since(inside);
  // Quotes could hide a parenthesis from the count above.
  require(expression.find_first_of("'\"\\`") == std::string_view::npos);
  if (!take(")")) {
    require(expression.find_first_of("#<") == std::string_view::npos);
    at_ = start;
    return false;
  }
  if (is_constant(expression)) return true;
  hazard(start, hazards::evaluation);
  Word ignored;
  Parser(expression, script_, depth_).double_quoted(ignored, '\0');
  return true;
}

}  // namespace tenon::policy
