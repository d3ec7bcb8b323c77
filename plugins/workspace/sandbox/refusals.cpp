#include "refusals.hpp"

#include <array>
#include <cstring>

#include "common/shell_words.hpp"
#include "tenon/support/text.hpp"
#include "view/paths.hpp"

namespace tenon::sandbox {
namespace {

/// EROFS without its first letter, which Go and Node print in lower case.
constexpr std::string_view refusal_text = "ead-only file system";
constexpr std::size_t longest_line = 8192;
constexpr std::size_t most_lines = 32;

std::size_t find_refusal(std::string_view text) {
  const void* found = ::memmem(text.data(), text.size(), refusal_text.data(), refusal_text.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

std::vector<std::string> quoted_parts(std::string_view line) {
  using Marks = std::pair<std::string_view, std::string_view>;
  std::vector<std::string> parts;
  for (const auto& [opening, closing] :
       {Marks{"'", "'"}, Marks{"‘", "’"}, Marks{"\"", "\""}, Marks{"`", "`"}}) {
    for (std::size_t start = 0; (start = line.find(opening, start)) != std::string_view::npos;) {
      // An apostrophe within a word, as in "can't", opens nothing.
      const bool opens = start == 0 || contains(" (:=", line.substr(start - 1, 1));
      start += opening.size();
      const auto end = opens ? line.find(closing, start) : std::string_view::npos;
      if (end == std::string_view::npos) continue;
      parts.emplace_back(line.substr(start, end - start));
      start = end + closing.size();
    }
  }
  return parts;
}

}  // namespace

void RefusalScanner::feed(std::string_view bytes) {
  if (lines_.size() >= most_lines) return;
  partial_ += bytes;
  const std::size_t whole = partial_.rfind('\n') + 1;
  std::string_view text(partial_.data(), whole);
  for (std::size_t found = 0;
       lines_.size() < most_lines && (found = find_refusal(text)) != std::string_view::npos;) {
    const auto start = text.rfind('\n', found) + 1;
    const auto end = text.find('\n', found);
    const auto line = trim(text.substr(start, end - start));
    if (line.size() <= longest_line && !has(lines_, line)) lines_.emplace_back(line);
    text.remove_prefix(end + 1);
  }
  partial_.erase(0, std::max(whole, partial_.size() - std::min(partial_.size(), longest_line)));
}

std::vector<std::string> RefusalScanner::take() {
  const auto first = static_cast<std::ptrdiff_t>(std::exchange(taken_, lines_.size()));
  return {lines_.begin() + first, lines_.end()};
}

std::vector<std::string> paths_named_in(std::string_view line) {
  std::vector<std::string> paths = quoted_parts(line);
  if (!paths.empty()) return paths;
  // "PROGRAM: [cannot do something to ]PATH: CAUSE", or Java's "PATH (CAUSE)".
  const auto cause = find_refusal(line);
  std::string_view subject = trim(line.substr(0, line.find_last_of(":(", cause)));
  if (const auto colon = subject.rfind(": "); colon != std::string_view::npos)
    subject.remove_prefix(colon + 2);
  const auto last_word = subject.substr(subject.rfind(' ') + 1);
  if (!last_word.empty()) paths.emplace_back(last_word);
  // The path may have spaces in it.
  while (subject.size() > last_word.size() && paths.size() < 8) {
    paths.emplace_back(subject);
    subject.remove_prefix(subject.find(' ') + 1);
  }
  return paths;
}

std::vector<std::string> words_in(std::string_view command) {
  std::vector<std::string> words;
  for (const auto& simple : shell_commands(command, " \t<>"))
    words.insert(words.end(), simple.begin(), simple.end());
  return words;
}

bool changes_stash(std::string_view command) {
  if (!contains(command, "stash")) return false;
  auto words = words_in(command);
  words.emplace_back();
  for (std::size_t i = 1; i + 1 < words.size(); ++i) {
    const bool after_git = words[i - 1] == "git" || (i > 2 && words[i - 3] == "git" && words[i - 2] == "-C");
    std::size_t start = i - 1;
    while (start > 0 && words[start - 1].starts_with("--")) --start;
    const bool is_verb = start > 0 && words[start - 1] == "tenon";
    if (after_git && !is_verb && words[i] == "stash" && words[i + 1] != "list" && words[i + 1] != "show")
      return true;
  }
  return false;
}

std::vector<std::string> folders_entered(std::string_view command, const std::string& start) {
  const auto words = words_in(command);
  std::vector<std::string> folders;
  for (std::size_t i = 1; i < words.size() && folders.size() < 8; ++i) {
    if (words[i - 1] != "cd" && words[i - 1] != "pushd" && words[i - 1] != "-C") continue;
    // The one before may have been in a subshell.
    const std::string from_last = normal_path(words[i], folders.empty() ? start : folders.front());
    for (const std::string& folder : {normal_path(words[i], start), from_last}) {
      if (!has(folders, folder)) folders.insert(folders.begin(), folder);
    }
  }
  return folders;
}

}  // namespace tenon::sandbox
