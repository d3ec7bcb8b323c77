// What build files say about their member folders. These read text alone, and run no build tool.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tenon/support/text.hpp"

namespace tenon {

/// How a build language writes comments and strings.
struct CommentSyntax {
  std::string_view line;
  std::string_view open;
  std::string_view close;
  std::string_view quotes;
};

inline constexpr CommentSyntax cmake_comments{"#", "#[[", "]]", "\""};
inline constexpr CommentSyntax hash_comments{"#", "", "", "\"'"};
inline constexpr CommentSyntax slash_comments{"//", "/*", "*/", "\"'`"};
inline constexpr CommentSyntax xml_comments{"", "<!--", "-->", ""};

/// A string that is left open ends with its line, so one stray quote cannot hide the comments after it.
inline std::string without_comments(std::string_view text, const CommentSyntax& syntax) {
  std::string code;
  char quote = 0;
  while (!text.empty()) {
    std::size_t size = 1;
    if (quote == 0 && !syntax.open.empty() && text.starts_with(syntax.open)) {
      size = std::min(text.find(syntax.close, syntax.open.size()), text.size()) + syntax.close.size();
      code += ' ';
    } else if (quote == 0 && !syntax.line.empty() && text.starts_with(syntax.line)) {
      size = text.find('\n');
    } else {
      if (quote != 0 && text.front() == '\\') {
        size = 2;
      } else if (text.front() == quote || text.front() == '\n') {
        quote = 0;
      } else if (quote == 0 && has(syntax.quotes, text.front())) {
        quote = text.front();
      }
      code += text.substr(0, size);
    }
    text.remove_prefix(std::min(size, text.size()));
  }
  return code;
}

/// The runs of characters between `separators`.
inline std::vector<std::string_view> words_in(std::string_view text,
                                              std::string_view separators = " \t\r\n") {
  std::vector<std::string_view> words;
  for (std::size_t start = 0; (start = text.find_first_not_of(separators)) != std::string_view::npos;) {
    text.remove_prefix(start);
    words.push_back(text.substr(0, text.find_first_of(separators)));
    text.remove_prefix(words.back().size());
  }
  return words;
}

/// The argument text of each call of `function` in CMake or Meson code that has no comments.
/// `function` is in lower case; the call may be in any.
inline std::vector<std::string_view> calls_of(std::string_view function, std::string_view code) {
  const std::string lowered = lower_case(code);
  std::vector<std::string_view> calls;
  for (std::size_t at = 0; (at = lowered.find(function, at)) != std::string::npos;) {
    const char before = at == 0 ? ' ' : lowered[at - 1];
    at = lowered.find_first_not_of(" \t", at + function.size());
    if (at == std::string::npos || lowered[at] != '(' || !contains(" \t\r\n)", {&before, 1})) continue;
    const auto end = lowered.find(')', at);
    calls.push_back(code.substr(at + 1, end - at - 1));
    at = end;
  }
  return calls;
}

/// The folders that a CMakeLists.txt adds by name.
inline std::vector<std::string> cmake_subfolders(std::string_view text) {
  const std::string code = without_comments(text, cmake_comments);
  std::vector<std::string> folders;
  for (auto arguments : calls_of("add_subdirectory", code)) {
    arguments = trim(arguments);
    const auto words = words_in(arguments, arguments.starts_with('"') ? "\"" : " \t\r\n");
    if (words.empty()) continue;
    auto folder = words.front();
    if (const auto end = folder.find("_DIR}/"); folder.starts_with("${") && end != std::string_view::npos) {
      folder.remove_prefix(end + 6);
    }
    folders.emplace_back(folder);
  }
  return folders;
}

/// The folders of a go.work file's `use` directives.
inline std::vector<std::string> go_work_members(std::string_view text) {
  const std::string code = without_comments(text, {"//", "", "", "\"`"});
  std::vector<std::string> folders;
  bool in_block = false;
  for (auto line : split(code, '\n')) {
    line = trim(line);
    if (!in_block) {
      if (line.size() < 4 || !line.starts_with("use") || !contains(" \t(", line.substr(3, 1))) continue;
      line = trim(line.substr(3));
      in_block = line.starts_with('(');
    }
    if (line.ends_with(')')) in_block = false;
    if (const auto folder = trim(line, " \t()\"`"); !folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

/// The folders of a pom.xml's modules, those of its profiles too.
inline std::vector<std::string> maven_modules(std::string_view text) {
  const std::string code = without_comments(text, xml_comments);
  std::vector<std::string> folders;
  for (const auto element : split(code, '<')) {
    if (!element.starts_with("module>") && !element.starts_with("subproject>")) continue;
    auto folder = trim(element.substr(element.find('>') + 1));
    if (folder.ends_with(".xml")) folder = folder.substr(0, folder.rfind('/') + 1);
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

/// The folders that Gradle settings, in Groovy or Kotlin, include or give as a `projectDir`.
inline std::vector<std::string> gradle_projects(std::string_view text) {
  const std::string code = without_comments(text, slash_comments);
  std::vector<std::string> folders;
  bool continued = false;
  for (auto line : words_in(code, "\r\n;")) {
    line = trim(line);
    const auto words = words_in(line, " \t(\"'");
    if (words.empty()) continue;
    const auto moved = line.find(".projectDir");
    if (moved != std::string_view::npos) {
      line.remove_prefix(moved);
    } else if (!continued && words.front() != "include" && words.front() != "includeBuild") {
      continue;
    }
    continued = line.ends_with(',') || line.ends_with('(');
    const auto parts = split(line, contains(line, "\"") ? '"' : '\'');
    for (std::size_t i = 1; i < parts.size(); i += 2) {
      std::string folder(trim(parts[i], ":"));
      std::ranges::replace(folder, ':', '/');
      if (!folder.empty()) folders.push_back(std::move(folder));
    }
  }
  return folders;
}

}  // namespace tenon
