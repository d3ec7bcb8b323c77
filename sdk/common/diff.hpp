// Compares two texts by their lines.
//
// Lines that occur once on each side anchor the comparison, and Myers's search fills the gaps between them.
// That search has a bounded reach, so the time is near linear for any input, and the result is always
// right but not always the shortest.
#pragma once

#include <array>
#include <span>
#include <unordered_map>

#include "tenon/support/text.hpp"

namespace tenon {

/// The lines [old_start, old_end) become [new_start, new_end), from 0.
struct Difference {
  std::size_t old_start = 0;
  std::size_t old_end = 0;
  std::size_t new_start = 0;
  std::size_t new_end = 0;
};

namespace detail::diff {

struct Line {
  std::size_t kind;  ///< The same for equal lines.
  std::size_t place;
};
using Lines = std::span<const Line>;
/// Places on the two sides.
using Pairs = std::vector<std::pair<std::size_t, std::size_t>>;

inline std::vector<std::string_view> lines_with_endings(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

/// Myers's greedy search, for at most `reach` edits.
class Search {
 public:
  Search(Lines old, Lines fresh) : old_(old), fresh_(fresh) {}

  /// Adds the equal lines on the path that gets furthest, and gives where that path ends.
  std::pair<std::size_t, std::size_t> run(Pairs& equal) {
    Point end;
    for (std::size_t edits = 0; edits <= reach && end.x + end.y < old_.size() + fresh_.size(); ++edits) {
      for (std::size_t added = 0; added <= edits; ++added) {
        const Point& point = points_.emplace_back(extend(edits, added));
        if (point.valid && point.x + point.y >= end.x + end.y) end = point;
      }
    }
    const auto first = static_cast<std::ptrdiff_t>(equal.size());
    for (const Point* point = &end;; point = &points_[point->previous]) {
      for (std::size_t back = 1; back <= point->run; ++back)
        equal.emplace_back(old_[point->x - back].place, fresh_[point->y - back].place);
      if (point->x == point->run && point->y == point->run) break;
    }
    std::reverse(equal.begin() + first, equal.end());
    return {end.x, end.y};
  }

 private:
  static constexpr std::size_t reach = 128;

  struct Point {
    std::size_t x = 0;
    std::size_t y = 0;
    std::size_t previous = 0;
    std::size_t run = 0;  ///< The equal lines that lead to it.
    bool valid = false;
  };

  /// The furthest point after so many edits, of which so many add a line.
  Point extend(std::size_t edits, std::size_t added) const {
    Point point{.valid = edits == 0};
    const auto consider = [&](std::size_t number, std::size_t right, std::size_t down) {
      const Point& from = points_[number];
      if (from.valid && from.x + right <= old_.size() && from.y + down <= fresh_.size() &&
          (!point.valid || from.x + right > point.x))
        point = {from.x + right, from.y + down, number, 0, true};
    };
    const std::size_t row = edits * (edits - 1) / 2;
    if (added > 0) consider(row + added - 1, 0, 1);
    if (added < edits) consider(row + added, 1, 0);
    while (point.valid && point.x < old_.size() && point.y < fresh_.size() &&
           old_[point.x].kind == fresh_[point.y].kind) {
      ++point.x;
      ++point.y;
      ++point.run;
    }
    return point;
  }

  Lines old_;
  Lines fresh_;
  std::vector<Point> points_;
};

inline void match_gap(Lines old, Lines fresh, Pairs& equal) {
  std::size_t tail = 0;
  while (tail < std::min(old.size(), fresh.size()) &&
         old[old.size() - 1 - tail].kind == fresh[fresh.size() - 1 - tail].kind)
    ++tail;
  while (old.size() > tail && fresh.size() > tail) {
    const auto [x, y] = Search(old.first(old.size() - tail), fresh.first(fresh.size() - tail)).run(equal);
    old = old.subspan(x);
    fresh = fresh.subspan(y);
  }
  for (; tail > 0; --tail) equal.emplace_back(old[old.size() - tail].place, fresh[fresh.size() - tail].place);
}

/// Of pairs that rise in their first number, the most that also rise in their second.
inline Pairs longest_chain(const Pairs& pairs) {
  std::vector<std::size_t> ends;
  std::vector<std::size_t> previous(pairs.size());
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const auto end =
        std::ranges::lower_bound(ends, pairs[i].second, {}, [&](std::size_t it) { return pairs[it].second; });
    if (end != ends.begin()) previous[i] = *std::prev(end);
    (end == ends.end() ? ends.emplace_back() : *end) = i;
  }
  Pairs chain(ends.size());
  for (std::size_t left = chain.size(), i = ends.empty() ? 0 : ends.back(); left > 0; i = previous[i])
    chain[--left] = pairs[i];
  return chain;
}

inline Pairs equal_lines(const std::array<std::span<const std::string_view>, 2>& texts) {
  struct Kind {
    std::array<std::size_t, 2> count{};
    std::size_t new_line = 0;
  };
  std::unordered_map<std::string_view, std::size_t> numbers(texts[0].size());
  std::vector<Kind> kinds;
  std::array<std::vector<Line>, 2> sides;
  for (const std::size_t side : {0, 1}) {
    for (const auto text : texts[side]) {
      const auto [known, first] = numbers.try_emplace(text, kinds.size());
      if (first) kinds.emplace_back();
      ++kinds[known->second].count[side];
      sides[side].push_back({known->second, sides[side].size()});
    }
  }
  for (const std::size_t side : {0, 1})
    std::erase_if(sides[side], [&](const Line& line) { return kinds[line.kind].count[1 - side] == 0; });
  const Lines old = sides[0];
  const Lines fresh = sides[1];
  for (std::size_t y = 0; y < fresh.size(); ++y) kinds[fresh[y].kind].new_line = y;
  Pairs unique;
  for (std::size_t x = 0; x < old.size(); ++x) {
    const Kind& kind = kinds[old[x].kind];
    if (kind.count[0] == 1 && kind.count[1] == 1) unique.emplace_back(x, kind.new_line);
  }
  Pairs equal;
  std::size_t x = 0;
  std::size_t y = 0;
  for (const auto& [anchor_x, anchor_y] : longest_chain(unique)) {
    match_gap(old.subspan(x, anchor_x - x), fresh.subspan(y, anchor_y - y), equal);
    equal.emplace_back(old[anchor_x].place, fresh[anchor_y].place);
    x = anchor_x + 1;
    y = anchor_y + 1;
  }
  match_gap(old.subspan(x), fresh.subspan(y), equal);
  return equal;
}

inline std::string range_text(std::size_t start, std::size_t end) {
  if (end - start == 1) return concat(end);
  return concat(start == end ? start : start + 1, ',', end - start);
}

}  // namespace detail::diff

/// In order, with at least one equal line between two.
inline std::vector<Difference> compare_lines(std::span<const std::string_view> old,
                                             std::span<const std::string_view> fresh) {
  auto equal = detail::diff::equal_lines({old, fresh});
  equal.emplace_back(old.size(), fresh.size());
  std::vector<Difference> found;
  Difference next;
  for (const auto& [x, y] : equal) {
    if (x > next.old_start || y > next.new_start) found.push_back({next.old_start, x, next.new_start, y});
    next = {.old_start = x + 1, .new_start = y + 1};
  }
  return found;
}

/// The hunks of a unified diff, without its `---` and `+++` lines. It is empty for equal texts.
inline std::string unified_hunks(std::string_view before, std::string_view after, std::size_t context = 3) {
  const auto old = detail::diff::lines_with_endings(before);
  const auto fresh = detail::diff::lines_with_endings(after);
  const auto all = compare_lines(old, fresh);
  std::string text;
  const auto put = [&](char sign, const auto& lines, std::size_t start, std::size_t end) {
    for (const auto line : std::span(lines).subspan(start, end - start))
      text.append(1, sign).append(line).append(line.ends_with('\n') ? ""
                                                                    : "\n\\ No newline at end of file\n");
  };
  for (auto first = all.begin(); first != all.end();) {
    auto last = first;
    while (last + 1 != all.end() && (last + 1)->old_start - last->old_end <= 2 * context) ++last;
    const auto lead = std::min(context, first->old_start);
    const auto trail = std::min(context, old.size() - last->old_end);
    std::size_t shown = first->old_start - lead;
    text += concat("@@ -", detail::diff::range_text(shown, last->old_end + trail), " +",
                   detail::diff::range_text(first->new_start - lead, last->new_end + trail), " @@\n");
    for (; first <= last; shown = first++->old_end) {
      put(' ', old, shown, first->old_start);
      put('-', old, first->old_start, first->old_end);
      put('+', fresh, first->new_start, first->new_end);
    }
    put(' ', old, shown, shown + trail);
  }
  return text;
}

}  // namespace tenon
