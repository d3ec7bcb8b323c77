// A recursive-descent reader of bash. grammar.cpp has its commands and words.cpp its words.
#pragma once

#include "shell/syntax.hpp"

namespace tenon::policy {

class Parser {
 public:
  /// Thrown at text that is not bash, or that bash's versions and options would read differently.
  struct Unparsed {};

  Parser(std::string_view text, Script& script, int depth = 0)
      : text_(text), script_(script), depth_(depth) {}

  void whole_script();

 private:
  /// Bounds the recursion while it lives.
  class Level {
   public:
    explicit Level(int& depth) : depth_(depth) { require(++depth_ <= 100); }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth_; }

   private:
    int& depth_;
  };

  struct HereDocument {
    std::string delimiter;
    bool quoted = false;
    bool strips_tabs = false;
    std::optional<std::size_t> command;
  };

  static void require(bool condition) {
    if (!condition) throw Unparsed{};
  }

  // Characters. Bash drops a backslash with its newline before it looks for tokens, and so do these.
  char peek();
  bool take(std::string_view token);
  bool sees(std::string_view token);
  std::string_view since(std::size_t start) const { return text_.substr(start, at_ - start); }
  void hazard(std::size_t start, std::string_view reason);

  // grammar.cpp
  void skip_blanks();
  void skip_lines();
  bool at_word();
  bool take_keyword(std::string_view keyword);
  bool at_list_end();
  std::size_t list();
  void list_until(std::string_view keyword);
  void pipeline();
  void command();
  bool compound_command();
  void if_command();
  void for_command();
  void case_command();
  void conditional();
  void function_body(std::size_t start);
  void simple_command();
  bool assignment();
  bool redirection(std::optional<std::size_t> owner);
  void here_documents();

  // words.cpp
  Word word();
  void single_quoted(Word& word);
  void ansi_quoted(Word& word);
  void double_quoted(Word& word, char closer);
  void dollar(Word& word, bool quoted);
  void parameter(bool quoted);
  void backquoted(Word& word, bool quoted);
  void substitution();
  bool arithmetic();

  std::string_view text_;
  std::size_t at_ = 0;
  Script& script_;
  int depth_;
  std::vector<HereDocument> pending_;
};

}  // namespace tenon::policy
