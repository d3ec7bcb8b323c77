// How an item of a manifest's "commands" turns its input into a program's arguments. No I/O.
//
// In a word, {NAME} stands for that property of the input. A word that lacks a value is left out, and so is
// the whole of a list of words in which one does.
#pragma once

#include <optional>
#include <ranges>

#include "common/descriptors.hpp"

namespace tenon {
namespace detail {

struct Placeholder {
  std::size_t begin;
  std::size_t end;
  std::string name;
};

/// Braces around anything but a property's name are only text, as in a filter for jq.
inline std::optional<Placeholder> find_placeholder(std::string_view word, const Json& command,
                                                   std::size_t from = 0) {
  const Json& properties = member(member(command, "inputSchema"), "properties");
  for (auto open = word.find('{', from); open != std::string_view::npos; open = word.find('{', open + 1)) {
    const auto close = word.find('}', open);
    if (close == std::string_view::npos) break;
    const std::string name(word.substr(open + 1, close - open - 1));
    if (properties.contains(name)) return Placeholder{open, close + 1, name};
  }
  return std::nullopt;
}

inline std::vector<std::string> words_in_item(const Json& item) {
  if (item.is_string()) return {item.get<std::string>()};
  std::vector<std::string> words;
  for (const Json& word : items_of(item)) words.push_back(word.is_string() ? word.get<std::string>() : "");
  return words;
}

/// Whether, after these words, the next is the text of a program.
inline bool starts_code(std::span<const std::string> before) {
  constexpr std::array interpreters{"sh",   "bash", "dash", "zsh",    "ksh", "fish", "busybox",
                                    "node", "perl", "ruby", "python", "php", "pwsh", "lua"};
  const auto is_interpreter = [&](std::string_view word) {
    word.remove_prefix(word.rfind('/') + 1);
    return has(interpreters, word.substr(0, word.find_first_of("0123456789")));
  };
  if (!before.empty() && before.back() == "--") before = before.first(before.size() - 1);
  if (before.empty() || !before.back().starts_with('-')) return false;
  const std::string& flag = before.back();
  const auto program = std::ranges::find_if(before | std::views::reverse, is_interpreter);
  // Options that follow a script's name are that script's.
  const auto names_a_file = [](const std::string& word) {
    return word.find_first_of("./") != std::string::npos;
  };
  return program != before.rend() && std::none_of(before.rbegin(), program, names_a_file) &&
         (flag.starts_with("--") ? has(std::array{"--eval", "--print", "--command"}, flag)
                                 : flag.find_first_of("ceEpr") != std::string::npos || flag == "-Command");
}

class WordFiller {
 public:
  WordFiller(const Json& command, const Json& input) : command_(command), input_(input) {}

  /// One word for each item of a list. Nothing where a value is lacking, and no word for a flag that is on.
  Result<std::optional<std::vector<std::string>>> fill(const std::string& word, bool is_option_safe,
                                                       bool in_list) const {
    std::vector<std::string> filled{""};
    std::size_t done = 0;
    for (; const auto found = find_placeholder(word, command_, done);) {
      const Json& value = value_of(found->name);
      const bool is_switch = in_list && value.is_boolean() && found->end - found->begin == word.size();
      if (value.is_null() || (value.is_array() && value.empty()) || (is_switch && value == false))
        return std::nullopt;
      if (is_switch) return std::vector<std::string>();
      if (filled.size() > 1 && value.is_array())
        return fail(Code::validation, "one word of its command holds two lists",
                    "Report this to its author.");
      std::vector<std::string> longer;
      for (const Json& item : value.is_array() ? value : Json::array({value})) {
        TENON_TRY(text, text_for(item, found->name, is_option_safe || found->begin > 0));
        for (const std::string& start : filled)
          longer.push_back(concat(start, word.substr(done, found->begin - done), text));
      }
      filled = std::move(longer);
      done = found->end;
    }
    for (std::string& each : filled) each += word.substr(done);
    return filled;
  }

 private:
  const Json& value_of(const std::string& name) const {
    const Json& given = member(input_, name);
    if (!given.is_null()) return given;
    return member(member(member(member(command_, "inputSchema"), "properties"), name), "default");
  }

  static Result<std::string> text_for(const Json& value, const std::string& name, bool is_option_safe) {
    std::string text = value.is_string() ? value.get<std::string>() : dump(value);
    if (text.find('\0') != std::string::npos)
      return fail_at('/' + name, concat(name, ": an argument cannot hold a NUL byte"),
                     "Leave that byte out.");
    if (value.is_string() && text.starts_with('-') && !is_option_safe) {
      return fail_at('/' + name,
                     concat(name, ": it starts with -, so the program would take it for an option"),
                     "Give another value. The module's author can put \"--\" before it in the command.");
    }
    return text;
  }

  const Json& command_;
  const Json& input_;
};

}  // namespace detail

/// Refuses a command in which input would become a program, or a line for a shell.
inline Result<> check_command_line(const Json& command) {
  std::vector<std::string> before;
  for (const Json& item : items_of(member(command, "command"))) {
    for (std::string& word : detail::words_in_item(item)) {
      const auto found = detail::find_placeholder(word, command);
      if (found && (before.empty() || detail::starts_code(before))) {
        return fail(
            Code::validation,
            concat("its command '", text_of(command, "name"), "' would run {", found->name, "} as code"),
            R"(Pass it as an argument of its own, as in ["sh", "-c", "echo \"$1\"", "sh", "{NAME}"].)");
      }
      before.push_back(std::move(word));
    }
  }
  return {};
}

/// The first is the program, as the manifest spells it.
inline Result<std::vector<std::string>> command_line(const Json& command, const Json& input) {
  const detail::WordFiller filler(command, input);
  std::vector<std::string> line;
  bool options_ended = false;
  for (const Json& item : items_of(member(command, "command"))) {
    const auto words = detail::words_in_item(item);
    std::vector<std::vector<std::string>> columns;
    for (const std::string& word : words) {
      // In ["--name", "{name}"] the value belongs to the option.
      const bool after_option = !columns.empty() && words[columns.size() - 1].starts_with('-');
      TENON_TRY(filled, filler.fill(word, options_ended || after_option, item.is_array()));
      if (!filled) break;
      columns.push_back(std::move(*filled));
    }
    if (columns.size() < words.size() || words.empty()) continue;
    options_ended |= has(words, "--");
    // ["--tag", "{tags}"] is repeated for each tag.
    const std::size_t rows = std::ranges::max(columns, {}, &std::vector<std::string>::size).size();
    for (std::size_t row = 0; row < rows; ++row) {
      for (const auto& column : columns) {
        if (!column.empty()) line.push_back(column[std::min(row, column.size() - 1)]);
      }
    }
  }
  return line;
}

}  // namespace tenon
