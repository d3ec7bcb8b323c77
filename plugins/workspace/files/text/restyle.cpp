#include "text/restyle.hpp"

#include <map>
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

/// Something that a model sees as U+FFFD.
struct Illegible {
  std::string_view bytes;
  std::string word;  ///< The word that it is in, as the model sees it, and its place there.
  std::string_view line;
};

void collect_illegible(std::string_view line, std::vector<Illegible>& found) {
  const auto ends_word = [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) == 0; };
  for (auto rest = line; !rest.empty();) {
    auto word = rest.substr(0, std::ranges::find_if(rest, ends_word) - rest.begin());
    rest.remove_prefix(std::max<std::size_t>(1, word.size()));
    const auto shown = std::hash<std::string>()(legible(word));
    for (std::size_t place = 0; !word.empty(); ++place) {
      const auto size = utf8_character_size(word);
      const auto character = word.substr(0, std::max<std::size_t>(1, size));
      if (size == 0 || character == replacement_character)
        found.push_back({character, concat(shown, ' ', place), line});
      word.remove_prefix(character.size());
    }
  }
}

/// What the model sees from the first of them to the last, if they are on one line.
std::optional<std::string> stretch_of(const std::vector<Illegible>& all) {
  if (all.front().line.data() != all.back().line.data()) return std::nullopt;
  return legible({all.front().bytes.begin(), all.back().bytes.end()});
}

tl::unexpected<Error> lost_bytes() {
  return fail(
      Code::conflict,
      "the new text holds U+FFFD in place of bytes that are not UTF-8, which would be lost or mixed up",
      "Use edit_file on the text beside those characters, and leave them out of the edit.");
}

/// The bytes for the U+FFFD in the changed lines, in order. Empty if those stand for themselves.
Result<Lines> find_lost_bytes(Lines old, const Lines& fresh, const std::vector<Counterpart>& counterparts) {
  std::vector<Illegible> wanted;
  for (std::size_t line = 0; line < fresh.size(); ++line) {
    if (counterparts[line].same) {
      old[counterparts[line].line] = {};
    } else if (contains(fresh[line], replacement_character)) {
      collect_illegible(fresh[line], wanted);
    }
  }
  Lines bytes;
  if (wanted.empty()) return bytes;
  std::vector<Illegible> lost;
  for (const auto line : old) collect_illegible(line, lost);
  if (std::ranges::all_of(lost, is_utf8, &Illegible::bytes)) return bytes;
  if (lost.size() != wanted.size()) return lost_bytes();
  for (const Illegible& each : lost) bytes.push_back(each.bytes);
  const auto stretch = stretch_of(lost);
  if (std::ranges::count(bytes, bytes.front()) == std::ssize(bytes) ||
      (stretch && stretch == stretch_of(wanted)))
    return bytes;

  // They may have changed places, so each is known by its word.
  std::unordered_map<std::string_view, std::string_view> by_word;
  for (const Illegible& each : lost) {
    if (by_word.try_emplace(each.word, each.bytes).first->second != each.bytes) return lost_bytes();
  }
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const auto known = by_word.find(wanted[i].word);
    if (known == by_word.end()) return lost_bytes();
    bytes[i] = known->second;
  }
  return bytes;
}

/// Whether lines change their order, while some differ only in bytes that the model cannot see.
bool may_mix_up_lines(const Lines& old, std::vector<Counterpart> counterparts) {
  std::erase_if(counterparts, [](const Counterpart& each) { return !each.same; });
  if (std::ranges::is_sorted(counterparts, {}, &Counterpart::line)) return false;
  std::unordered_map<std::string, std::string_view> seen;
  return std::ranges::any_of(old, [&](std::string_view whole) {
    const auto line = without_ending(whole);
    return !is_utf8(line) && seen.try_emplace(legible(line), line).first->second != line;
  });
}

std::size_t count_replacement_characters(std::string_view text) {
  std::size_t count = 0;
  for (std::size_t at = 0; (at = text.find(replacement_character, at)) != std::string_view::npos; ++at)
    ++count;
  return count;
}

std::map<std::string_view, std::size_t> count_characters_beyond_ascii(std::string_view text) {
  std::map<std::string_view, std::size_t> counts;
  while (!text.empty()) {
    const auto size = std::max<std::size_t>(1, utf8_character_size(text));
    if (size > 1) ++counts[text.substr(0, size)];
    text.remove_prefix(size);
  }
  return counts;
}

}  // namespace

bool is_in_another_encoding(std::string_view text) {
  const auto is_high = [](unsigned char byte) { return byte >= 0x80; };
  std::ptrdiff_t balance = 0;
  for (const auto* start = std::ranges::find_if(text, is_high); start != text.end();) {
    const std::string_view stretch(start, std::find_if_not(start, text.end(), is_high));
    balance += is_utf8(stretch) ? -1 : 1;
    start = std::find_if(stretch.end(), text.end(), is_high);
  }
  return balance > 0;
}

Result<std::string> restyle(std::string_view old, std::string_view fresh, std::string_view ending) {
  const Lines old_lines = lines_of(old);
  const Lines fresh_lines = lines_of(fresh);
  const auto counterparts = find_counterparts(old_lines, fresh_lines);
  if (may_mix_up_lines(old_lines, counterparts)) return lost_bytes();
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

Result<std::string> in_old_style(std::string_view old, const std::string& content) {
  Document document = Document::parse(old);
  if (document.is_binary() || content.empty()) return content;
  const auto fresh = document.mark.empty() ? content : without_mark(content);
  TENON_TRY(styled, restyle(document.body, fresh, ending_near(document.body, document.body.size())));
  document.body = std::move(styled);
  std::string bytes = document.bytes();
  TENON_CHECK(check_encoding_is_kept(old, bytes));
  return bytes;
}

Result<> check_encoding_is_kept(std::string_view before, std::string_view after) {
  if (is_utf8(before) || before.starts_with(byte_order_mark) || Document::parse(before).mark.size() == 2)
    return {};
  if (!is_in_another_encoding(before)) return {};
  auto known = count_characters_beyond_ascii(before);
  for (const auto& [character, count] : count_characters_beyond_ascii(after)) {
    if (count <= known[character]) continue;
    return fail(
        Code::conflict,
        concat("the file is not UTF-8, and the new text would put '", character, "' into it as UTF-8"),
        "Keep to ASCII, as with an escape. Or change the file in the shell, through iconv to and from "
        "its own encoding. Nothing was changed.");
  }
  return {};
}

Result<> check_no_byte_is_lost(std::string_view before, std::string_view after) {
  if (count_replacement_characters(after) > count_replacement_characters(before) && !is_utf8(before))
    return lost_bytes();
  return {};
}

}  // namespace tenon::files
