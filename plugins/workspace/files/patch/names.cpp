#include "patch/names.hpp"

#include <array>

#include "tenon/support/text.hpp"

namespace tenon::files {
namespace {

std::string take_quoted(std::string_view& text) {
  const auto take = [&] { return std::exchange(text, text.substr(1)).front(); };
  const auto at_digit = [&] { return !text.empty() && text.front() >= '0' && text.front() <= '7'; };
  std::string name;
  for (take(); !text.empty() && text.front() != '"';) {
    char letter = take();
    if (letter == '\\' && at_digit()) {
      letter = 0;
      for (int digits = 0; digits < 3 && at_digit(); ++digits)
        letter = static_cast<char>((letter * 8) + (take() - '0'));
    } else if (letter == '\\' && !text.empty()) {
      letter = take();
      if (const auto known = std::string_view("abtnvfr").find(letter); known != std::string_view::npos)
        letter = "\a\b\t\n\v\f\r"[known];
    }
    name += letter;
  }
  if (!text.empty()) take();
  return name;
}

/// Empty where it has no folder.
std::string without_first_folder(std::string_view name) {
  const auto slash = name.find('/');
  return slash == std::string_view::npos || slash == 0 ? "" : std::string(name.substr(slash + 1));
}

std::string without_prefix(const std::string& name, std::string_view prefix) {
  return name.starts_with(prefix) ? name.substr(prefix.size()) : name;
}

std::optional<std::string> common_name(const std::string& old, const std::string& fresh) {
  if (old == fresh) return old;
  std::string rest = without_first_folder(old);
  if (rest.empty() || rest != without_first_folder(fresh)) return std::nullopt;
  return rest;
}

/// `diff -N` dates a missing file to the epoch, in the local time zone.
bool is_dated_absent(std::string_view header) {
  return contains(header, "\t1970-01-01 ") || contains(header, "\t1969-12-31 ");
}

bool all_lines_are(const FilePatch& patch, char sign) {
  return patch.hunks.size() == 1 &&
         std::ranges::all_of(patch.hunks[0].lines, [&](const HunkLine& line) { return line.sign == sign; });
}

}  // namespace

std::string header_name(std::string_view text) {
  return text.starts_with('"') ? take_quoted(text) : std::string(text.substr(0, text.find('\t')));
}

std::optional<std::string> git_header_name(std::string_view text) {
  if (text.starts_with('"')) {
    const std::string old = take_quoted(text);
    return common_name(old, header_name(trim(text, " ")));
  }
  constexpr std::size_t longest_name = 4096;
  for (auto space = text.find(' '); space <= longest_name; space = text.find(' ', space + 1)) {
    if (auto name = common_name(std::string(text.substr(0, space)), header_name(text.substr(space + 1))))
      return name;
  }
  return std::nullopt;
}

bool may_name(std::string_view header, std::string_view path) {
  return std::ranges::any_of(std::array{header, trim(header, " ")}, [&](std::string_view text) {
    const std::string name = header_name(text);
    return name == "/dev/null" || name == path || without_first_folder(name) == path;
  });
}

void name_plain_diff(FilePatch& patch, std::string_view old_header, std::string_view new_header) {
  const std::string old = header_name(trim(old_header, " "));
  const std::string fresh = header_name(trim(new_header, " "));
  const std::string source = without_prefix(old, "a/");
  const std::string target = without_prefix(fresh, "b/");
  const bool from_backup =
      old.ends_with(".orig") || old.ends_with(".bak") || old.ends_with(".old") || old.ends_with('~');
  if (old == "/dev/null" || (is_dated_absent(old_header) && all_lines_are(patch, '+')))
    patch.verb = Verb::add;
  if (fresh == "/dev/null" || (is_dated_absent(new_header) && all_lines_are(patch, '-')))
    patch.verb = Verb::remove;

  if (old == "/dev/null") {
    patch.paths = {target};
    return;
  }
  if (fresh == "/dev/null" || (source == target && old != fresh)) {
    patch.paths = {source};
  } else if (old == fresh) {
    patch.paths = {old, without_prefix(source, "b/")};
  } else if (const auto common = common_name(old, fresh)) {
    patch.paths = {*common};
  } else if (from_backup) {
    patch.paths = {target};
  } else if (source != old && target != fresh && patch.verb == Verb::update) {
    patch.verb = Verb::rename;
    patch.paths = {source};
    patch.to = target;
  } else {
    patch.paths = {old, fresh};
  }
}

}  // namespace tenon::files
