#include "text/nearest.hpp"

#include <bitset>
#include <unordered_map>

#include "tenon/support/encoding.hpp"
#include "tenon/support/text.hpp"

namespace tenon::files {
namespace {

constexpr std::size_t widest_excerpt = 240;

std::bitset<1024> letter_pairs(std::string_view line) {
  std::bitset<1024> pairs;
  line = trim(line).substr(0, widest_excerpt);
  for (std::size_t i = 0; i < line.size(); ++i) {
    const unsigned before = i > 0 ? static_cast<unsigned char>(line[i - 1]) : 0;
    pairs.set((before * 131 + static_cast<unsigned char>(line[i])) % pairs.size());
  }
  return pairs;
}

/// The line of `real` at which `wanted` would best start. Equal lines vote, and the longest line's likeness
/// breaks a tie.
std::size_t likeliest_start(const Lines& real, const Lines& wanted) {
  constexpr std::size_t most_twins = 8;
  std::unordered_map<std::string_view, std::vector<std::size_t>> places;
  std::size_t longest = 0;
  for (std::size_t line = 0; line < wanted.size(); ++line) {
    const auto text = trim(wanted[line]);
    if (!text.empty() && places[text].size() < most_twins) places[text].push_back(line);
    if (text.size() > trim(wanted[longest]).size()) longest = line;
  }
  const auto sought = letter_pairs(wanted[longest]);
  std::vector<double> scores(real.size());
  for (std::size_t line = 0; line < real.size(); ++line) {
    if (const auto found = places.find(trim(real[line])); found != places.end()) {
      for (const auto place : found->second)
        scores[line - std::min(line, place)] += found->first.size() > 2 ? 1 : 0.3;
    }
    const auto pairs = letter_pairs(real[line]);
    const auto likeness =
        static_cast<double>((pairs & sought).count()) / static_cast<double>((pairs | sought).count() + 1);
    if (line >= longest) scores[line - longest] += likeness;
  }
  return static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
}

}  // namespace

std::string nearest_lines(const Lines& real, const Lines& wanted) {
  if (real.empty()) return "The file is empty.";
  constexpr std::size_t margin = 2;
  constexpr std::size_t reach = 10;
  const std::size_t start = likeliest_start(real, wanted);
  const std::size_t end = std::min(real.size(), start + wanted.size());
  std::size_t differing = start;
  while (differing + 1 < end &&
         legible(without_ending(real[differing])) == without_ending(wanted[differing - start]))
    ++differing;
  const bool spacing =
      std::ranges::equal(std::ranges::subrange(real.data() + start, real.data() + end), wanted,
                         [](auto one, auto other) { return trim(one) == trim(other); });
  std::string text = spacing ? "These lines differ from it only in white space:" : "The nearest lines are:";
  const std::size_t first = std::max(start - std::min(start, margin), differing - std::min(differing, reach));
  for (std::size_t line = first; line < std::min({real.size(), end + margin, differing + reach}); ++line) {
    const auto whole = without_ending(real[line]);
    text += concat('\n', line + 1, ": ", legible(utf8_prefix(whole, widest_excerpt)),
                   whole.size() > widest_excerpt ? " [...]" : "");
  }
  return text;
}

std::string line_list(const std::vector<std::size_t>& lines) {
  constexpr std::size_t most_named = 8;
  std::string text = lines.size() == 1 ? "line " : "lines ";
  for (std::size_t i = 0; i < std::min(lines.size(), most_named); ++i) {
    if (i > 0) text += i + 1 == lines.size() ? " and " : ", ";
    text += std::to_string(lines[i] + 1);
  }
  return lines.size() > most_named ? text + " and more" : text;
}

}  // namespace tenon::files
