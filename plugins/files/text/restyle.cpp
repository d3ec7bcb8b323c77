#include "text/restyle.hpp"

#include <unordered_map>

#include "tenon/support/encoding.hpp"
#include "tenon/support/text.hpp"

namespace tenon::files {
namespace {

/// The old line that a new one repeats, or else the one in its place.
struct Counterpart {
  std::size_t line = 0;
  bool same = false;
};

std::vector<Counterpart> find_counterparts(const Lines& old, const Lines& fresh) {
  std::vector<std::string> texts;
  texts.reserve(old.size());
  for (const auto line : old) texts.push_back(legible(without_ending(line)));
  std::vector<Counterpart> found(fresh.size());
  std::size_t old_end = old.size();
  std::size_t fresh_end = fresh.size();
  std::size_t first = 0;
  for (; first < std::min(old_end, fresh_end) && texts[first] == without_ending(fresh[first]); ++first)
    found[first] = {first, true};
  while (first < std::min(old_end, fresh_end) && texts[old_end - 1] == without_ending(fresh[fresh_end - 1]))
    found[--fresh_end] = {--old_end, true};

  std::unordered_map<std::string_view, std::vector<std::size_t>> places;
  for (std::size_t line = first; line < old_end; ++line) places[texts[line]].push_back(line);
  std::size_t next = first;
  for (std::size_t line = first; line < fresh_end; ++line) {
    const auto twins = places.find(without_ending(fresh[line]));
    if (twins == places.end()) {
      // Past the lines that were replaced, an added line is like the one before it.
      found[line] = {next < old_end || next == 0 ? next++ : next - 1, false};
      continue;
    }
    const auto later = std::ranges::lower_bound(twins->second, next > first ? next - 1 : next);
    const bool in_step = has(std::ranges::subrange(later, std::min(later + 2, twins->second.end())), next);
    found[line] = {in_step ? next : *std::min(later, twins->second.end() - 1), true};
    // A common line, such as an empty one, says nothing of where the two texts meet again.
    if (in_step || twins->second.size() == 1) next = found[line].line + 1;
  }
  return found;
}

/// Adds all in `text` that a model sees as U+FFFD.
void collect_illegible(std::string_view text, Lines& found) {
  while (!text.empty()) {
    const auto size = utf8_character_size(text);
    const auto character = text.substr(0, std::max<std::size_t>(1, size));
    if (size == 0 || character == replacement_character) found.push_back(character);
    text.remove_prefix(character.size());
  }
}

/// The bytes for the U+FFFD in the changed lines, in order. Empty if those stand for themselves.
Result<Lines> find_lost_bytes(Lines old, const Lines& fresh, const std::vector<Counterpart>& counterparts) {
  Lines wanted;
  for (std::size_t line = 0; line < fresh.size(); ++line) {
    if (counterparts[line].same) {
      old[counterparts[line].line] = {};
    } else {
      collect_illegible(fresh[line], wanted);
    }
  }
  Lines lost;
  if (wanted.empty()) return lost;
  for (const auto line : old) collect_illegible(line, lost);
  if (lost.size() == wanted.size()) return lost;
  if (std::ranges::all_of(lost, is_utf8)) return Lines();
  return fail(Code::conflict,
              "the new text holds U+FFFD in place of bytes that are not UTF-8, which would be lost",
              "Use edit_file on the text beside those characters, and leave them out of the edit.");
}

}  // namespace

Result<std::string> restyle(std::string_view old, std::string_view fresh, std::string_view ending) {
  const Lines old_lines = lines_of(old);
  const Lines fresh_lines = lines_of(fresh);
  const auto counterparts = find_counterparts(old_lines, fresh_lines);
  TENON_TRY(lost, find_lost_bytes(old_lines, fresh_lines, counterparts));
  auto next_lost = lost.begin();
  std::string styled;
  for (std::size_t line = 0; line < fresh_lines.size(); ++line) {
    const auto [place, same] = counterparts[line];
    const auto former = place < old_lines.size() ? old_lines[place] : "";
    auto text = without_ending(same ? former : fresh_lines[line]);
    for (std::size_t at = 0; !same && next_lost != lost.end() &&
                             (at = text.find(replacement_character)) != std::string_view::npos;) {
      styled += concat(text.substr(0, at), *next_lost++);
      text.remove_prefix(at + replacement_character.size());
    }
    styled += text;
    const auto given = ending_of(fresh_lines[line]);
    const auto usual = former.ends_with('\n') ? ending_of(former) : ending;
    styled += given == "\n" ? usual : given;
  }
  return styled;
}

}  // namespace tenon::files
