#include <algorithm>
#include <array>
#include <utility>

#include "shell/parser.hpp"
#include "tenon/support/text.hpp"

namespace tenon::policy {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view name_letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";

bool made_of(std::string_view text, std::string_view letters) {
  return !text.empty() && text.find_first_not_of(letters) == std::string_view::npos;
}

bool ends_word(char letter) {
  return letter == 0 || contains(" \t\n;&|()<>", {&letter, 1});
}

bool is_harmless_output(std::string_view op, const Word& target) {
  if (!target.literal()) return false;
  if (op == ">&" && (target.text == "-" || made_of(trim(target.text, "-"), digits))) return true;
  return has(std::array{"/dev/null", "/dev/stdout", "/dev/stderr"}, target.text);
}

/// Bash itself opens a connection for /dev/tcp/HOST/PORT and /dev/udp/HOST/PORT.
bool may_be_connection(const Word& source) {
  return std::ranges::any_of(std::array<std::string_view, 2>{"/dev/tcp/", "/dev/udp/"}, [&](auto folder) {
    return source.prefix().starts_with(folder) || (!source.literal() && folder.starts_with(source.prefix()));
  });
}

}  // namespace

char Parser::peek() {
  while (text_.substr(at_).starts_with("\\\n")) at_ += 2;
  return at_ < text_.size() ? text_[at_] : '\0';
}

bool Parser::take(std::string_view token) {
  const auto start = at_;
  for (const char letter : token) {
    if (peek() != letter) {
      at_ = start;
      return false;
    }
    ++at_;
  }
  return true;
}

bool Parser::sees(std::string_view token) {
  const auto start = at_;
  const bool found = take(token);
  at_ = start;
  return found;
}

void Parser::hazard(std::size_t start, std::string_view reason) {
  script_.hazards.push_back({std::string(trim(since(start))), reason});
}

void Parser::skip_blanks() {
  while (peek() == ' ' || peek() == '\t') ++at_;
  if (peek() == '#') at_ = std::min(text_.find('\n', at_), text_.size());
}

void Parser::skip_lines() {
  for (skip_blanks(); take("\n"); skip_blanks()) here_documents();
}

bool Parser::at_word() {
  skip_blanks();
  return !ends_word(peek()) || sees("<(") || sees(">(");
}

bool Parser::take_keyword(std::string_view keyword) {
  skip_blanks();
  const auto start = at_;
  if (take(keyword) && ends_word(peek()) && !sees("<(") && !sees(">(")) return true;
  at_ = start;
  return false;
}

bool Parser::at_list_end() {
  skip_lines();
  const auto start = at_;
  const bool ended = peek() == 0 || peek() == ')' || sees(";;") || sees(";&") ||
                     std::ranges::any_of(std::array{"then", "elif", "else", "fi", "do", "done", "esac", "}"},
                                         [&](const char* keyword) { return take_keyword(keyword); });
  at_ = start;
  return ended;
}

void Parser::whole_script() {
  require(!contains(text_, {"\0", 1}));
  list();
  require(peek() == 0 && pending_.empty());
}

std::size_t Parser::list() {
  const Level level(depth_);
  std::size_t count = 0;
  while (!at_list_end()) {
    ++count;
    for (pipeline(); take("&&") || take("||"); pipeline()) skip_lines();
    if (sees(";;") || sees(";&") || !(take(";") || take("&") || peek() == '\n')) break;
  }
  return count;
}

void Parser::list_until(std::string_view keyword) {
  require(list() > 0 && take_keyword(keyword));
}

void Parser::pipeline() {
  for (bool prefixed = true; prefixed;) {
    prefixed = take_keyword("!");
    if (take_keyword("time")) {
      prefixed = true;
      take_keyword("-p");
      take_keyword("--");
    }
  }
  for (command(); !sees("||") && (take("|&") || take("|")); command()) skip_lines();
}

void Parser::command() {
  const Level level(depth_);
  skip_blanks();
  const auto start = at_;
  if (take_keyword("function")) {
    require(at_word());
    word();
    function_body(start);
  } else if (take_keyword("coproc")) {
    hazard(start, hazards::variable);
    command();
  } else if (compound_command()) {
    while (redirection(std::nullopt)) {
    }
  } else {
    require(peek() != '\n' && !at_list_end());
    simple_command();
  }
  skip_blanks();
}

bool Parser::compound_command() {
  if (arithmetic()) {
    script_.commands.push_back({{Word::of("((")}});
  } else if (take("(")) {
    require(list() > 0 && take(")"));
  } else if (take_keyword("{")) {
    list_until("}");
  } else if (take_keyword("if")) {
    if_command();
  } else if (take_keyword("while") || take_keyword("until")) {
    list_until("do");
    list_until("done");
  } else if (take_keyword("for") || take_keyword("select")) {
    for_command();
  } else if (take_keyword("case")) {
    case_command();
  } else if (take_keyword("[[")) {
    conditional();
  } else {
    return false;
  }
  return true;
}

void Parser::if_command() {
  do {
    list_until("then");
    require(list() > 0);
  } while (take_keyword("elif"));
  if (take_keyword("else")) require(list() > 0);
  require(take_keyword("fi"));
}

void Parser::for_command() {
  skip_blanks();
  const auto start = at_;
  if (!arithmetic()) {
    require(at_word());
    // The variables that steer bash and other programs have capitals, but for a few with an underscore.
    if (!made_of(word().escaped, "abcdefghijklmnopqrstuvwxyz0123456789")) hazard(start, hazards::variable);
    skip_lines();
    if (take_keyword("in")) {
      while (at_word()) word();
    }
  }
  skip_blanks();
  take(";");
  skip_lines();
  const bool braced = take_keyword("{");
  require(braced || take_keyword("do"));
  list_until(braced ? "}" : "done");
}

void Parser::case_command() {
  require(at_word());
  word();
  skip_lines();
  require(take_keyword("in"));
  for (skip_lines(); !take_keyword("esac"); skip_lines()) {
    take("(");
    do {
      require(at_word());
      word();
      skip_blanks();
    } while (take("|"));
    require(take(")"));
    list();
    if (!take(";;&") && !take(";;") && !take(";&")) return require(take_keyword("esac"));
  }
}

void Parser::conditional() {
  const auto start = at_;
  Command test{{Word::of("[[")}};
  bool evaluates = false;
  for (skip_lines(); !take_keyword("]]"); skip_lines()) {
    if (at_word()) {
      test.words.push_back(word());
      evaluates |= has(std::array{"-v", "-eq", "-ne", "-lt", "-le", "-gt", "-ge"}, test.words.back().text);
    } else {
      require(peek() != 0 && peek() != ';');
      test.words.push_back(Word::of(text_.substr(at_++, 1)));
    }
  }
  if (evaluates) hazard(start, hazards::evaluation);
  script_.commands.push_back(std::move(test));
}

void Parser::function_body(std::size_t start) {
  skip_blanks();
  if (take("(")) {
    skip_blanks();
    require(take(")"));
  }
  hazard(start, hazards::function);
  skip_lines();
  command();
}

void Parser::simple_command() {
  const auto start = at_;
  // Substitutions in its words add commands too, so it is known by its number.
  const auto number = script_.commands.size();
  script_.commands.emplace_back();
  for (;;) {
    if (redirection(number)) continue;
    if (!at_word()) break;
    const Words& so_far = script_.commands[number].words;
    if (so_far.empty() && assignment()) continue;
    Word next = word();
    // An array among a builtin's arguments: declare -a list=(a b).
    if (next.escaped.ends_with('=') && take("(")) {
      for (skip_lines(); !take(")"); skip_lines()) word();
      hazard(start, hazards::variable);
    }
    script_.commands[number].words.push_back(std::move(next));
  }
  if (peek() == '(' && script_.commands[number].words.size() == 1) {
    script_.commands[number].words.clear();
    return function_body(start);
  }
  require(at_ > start);
}

bool Parser::assignment() {
  const auto start = at_;
  const auto next_in = [&](std::string_view letters) {
    return letters.find(peek()) != std::string_view::npos;
  };
  if (next_in(digits)) return false;
  while (next_in(name_letters)) ++at_;
  const bool named = !since(start).empty();
  // Here alone bash reads blanks between brackets as part of a word.
  require(!named || peek() != '[');
  const bool assigns = named && (take("=") || take("+="));
  at_ = start;
  if (!assigns) return false;
  if (word().escaped.ends_with('=') && take("(")) {
    for (skip_lines(); !take(")"); skip_lines()) word();
  }
  hazard(start, hazards::variable);
  return true;
}

bool Parser::redirection(std::optional<std::size_t> owner) {
  skip_blanks();
  const auto start = at_;
  const bool sets_variable = take("{");
  while ((sets_variable ? name_letters : digits).find(peek()) != std::string_view::npos) ++at_;
  const bool numbered = at_ > start;
  static constexpr std::array<std::string_view, 12> operators{"<<<", "<<-", "<<", "<&", "<>",  "<",
                                                              ">>",  ">&",  ">|", ">",  "&>>", "&>"};
  const auto* op = operators.end();
  if ((!sets_variable || take("}")) && !sees("<(") && !sees(">(") && !(numbered && peek() == '&')) {
    op = std::ranges::find_if(operators, [&](std::string_view token) { return take(token); });
  }
  if (op == operators.end()) {
    at_ = start;
    return false;
  }
  require(at_word());
  // After `>&` and `<&` a dash is a token of its own, and what follows it is the next word.
  Word target = op->ends_with('&') && take("-") ? Word::of("-") : word();
  if (sets_variable) hazard(start, hazards::variable);
  if (*op == "<<<") {
    if (owner) script_.commands[*owner].input = std::move(target);
  } else if (op->starts_with("<<")) {
    const auto typed = since(start);
    require(!target.text.empty() && typed.find_first_of("$`(\n") == std::string_view::npos);
    const bool quoted = typed.find_first_of("'\"\\") != std::string_view::npos;
    pending_.push_back({target.text, quoted, *op == "<<-", owner});
  } else if (*op == "<" || *op == "<&") {
    if (may_be_connection(target)) hazard(start, hazards::unknown_input);
  } else if (!is_harmless_output(*op, target)) {
    hazard(start, hazards::redirection);
  }
  return true;
}

void Parser::here_documents() {
  for (const HereDocument& document : std::exchange(pending_, {})) {
    std::string body;
    for (;;) {
      require(at_ < text_.size());
      std::string line;
      while (at_ < text_.size() && (document.quoted ? text_[at_] : peek()) != '\n' && at_ < text_.size()) {
        if (!document.quoted && text_[at_] == '\\' && at_ + 1 < text_.size()) line += text_[at_++];
        line += text_[at_++];
      }
      at_ = std::min(at_ + 1, text_.size());
      if (line == document.delimiter) break;
      if (document.strips_tabs) line.erase(0, line.find_first_not_of('\t'));
      if (line == document.delimiter) break;
      // Within $(...), bash also ends the document at a line such as "EOF)".
      require(!line.starts_with(document.delimiter) || !contains(line, ")"));
      body += line + '\n';
    }
    Word content = Word::of(document.quoted ? body : "");
    if (!document.quoted) Parser(body, script_, depth_).double_quoted(content, '\0');
    if (document.command) script_.commands[*document.command].input = std::move(content);
  }
}

}  // namespace tenon::policy
