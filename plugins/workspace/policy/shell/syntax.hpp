// What a bash command line runs, as far as its text tells.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::policy {

/// From the most certain to the least.
enum class Form : std::uint8_t {
  literal,   ///< Exactly its text.
  glob,      ///< File names or brace alternatives: any number of words that start with the known part.
  expanded,  ///< Like a glob, but made of variables or output.
  split,     ///< Any number of any words.
};

struct Word {
  std::string text;     ///< Without its quotes. Expansions stand as they were typed.
  std::string escaped;  ///< The same, with a backslash before each quoted character.
  Form form = Form::literal;
  std::size_t known = std::string::npos;  ///< How much of `text` is certain.

  std::string_view prefix() const { return std::string_view(text).substr(0, known); }
  bool literal() const { return form == Form::literal; }

  static Word of(std::string_view text) { return {std::string(text), std::string(text)}; }
  /// Stands for words that the command line does not show.
  static Word unknown() { return {"...", "...", Form::split, 0}; }
};

using Words = std::vector<Word>;

struct Command {
  Words words;                ///< Without assignments and redirections.
  std::optional<Word> input;  ///< A here-document or here-string.
};

/// Something that no rule can allow.
struct Hazard {
  std::string text;
  std::string_view reason;
};

struct Script {
  std::vector<Command> commands;  ///< All of them, however deeply they are nested.
  std::vector<Hazard> hazards;
};

namespace hazards {
inline constexpr std::string_view unparsed = "it does not parse";
inline constexpr std::string_view variable = "it sets a variable";
inline constexpr std::string_view redirection = "it redirects into a file";
inline constexpr std::string_view unknown_input = "it may read from the network";
inline constexpr std::string_view evaluation = "it evaluates a variable's content";
inline constexpr std::string_view function = "it defines a function";
inline constexpr std::string_view too_deep = "it is nested too deeply";
}  // namespace hazards

/// Text that does not parse gives a hazard, and whatever looks like a command in it.
Script parse_script(std::string_view text);

/// For people: the words, quoted where a shell would need it.
std::string spelling(const Words& words);

}  // namespace tenon::policy
