#include "patch/placement.hpp"

#include "tenon/support/encoding.hpp"
#include "tenon/support/text.hpp"
#include "text/nearest.hpp"

namespace tenon::files {
namespace {

using Places = std::vector<std::size_t>;

/// Leaves out the context at both ends, which other hunks may share.
Placed changes_of(const Hunk& hunk, std::size_t start, std::size_t size) {
  Placed placed{start, start + size, hunk.lines};
  for (; !placed.lines.empty() && placed.lines.front().sign == ' '; ++placed.start)
    placed.lines = placed.lines.subspan(1);
  for (; !placed.lines.empty() && placed.lines.back().sign == ' '; --placed.end)
    placed.lines = placed.lines.first(placed.lines.size() - 1);
  return placed;
}

class Placer {
 public:
  Placer(const Lines& lines, LineKey key) : lines_(lines), key_(key), claimed_(lines.size()) {}

  Result<> place(const Hunk& hunk, const std::string& name) {
    Lines old;
    for (const HunkLine& line : hunk.lines) {
      if (line.sign != '+') old.push_back(key_(line.text));
    }
    if (hunk.doubtful_context && !has(lines_, old.back())) {
      add({lines_.size(), lines_.size(), std::span(hunk.lines).first(hunk.lines.size() - 1)});
      return {};
    }
    TENON_TRY(start, old.empty() ? find_gap(hunk, name) : find_lines(hunk, old, name));
    if (collides(hunk, start, old.size()))
      return fail(Code::conflict, concat(name, " overlaps an earlier hunk, at line ", start + 1),
                  "Join them into one hunk.");
    if (hunk.start) drift_ = start - *hunk.start;
    next_ = start + old.size();
    std::fill_n(claimed_.data() + start, old.size(), 1);
    add(changes_of(hunk, start, old.size()));
    return {};
  }

  std::vector<Placed> take() { return std::move(placed_); }

 private:
  static std::pair<std::size_t, std::size_t> extent(const Placed& placed) {
    return {placed.start, placed.end};
  }

  void add(const Placed& placed) {
    if (!placed.lines.empty())
      placed_.insert(std::ranges::upper_bound(placed_, extent(placed), {}, extent), placed);
  }

  /// Whether it would change what an earlier hunk changes, or add lines in the same gap.
  bool collides(const Hunk& hunk, std::size_t start, std::size_t size) const {
    const Placed own = changes_of(hunk, start, size);
    if (own.lines.empty()) return false;
    const auto other = std::ranges::upper_bound(placed_, own.start, {}, &Placed::end);
    return (other != placed_.end() && other->start < own.end) ||
           (is_claimed(start, size) && std::ranges::binary_search(placed_, extent(own), {}, extent));
  }

  bool is_claimed(std::size_t start, std::size_t size) const {
    return has(std::span(claimed_).subspan(start, size), 1);
  }

  bool fits(const Hunk& hunk, const Lines& old, std::size_t start) const {
    if (start > lines_.size() || old.size() > lines_.size() - start) return false;
    return (!hunk.at_end || start + old.size() == lines_.size()) &&
           std::equal(old.begin(), old.end(), lines_.data() + start);
  }

  /// The lines at which the last heading stands, below those before it.
  Places find_headings(const Hunk& hunk) const {
    Places found;
    for (const std::string& heading : hunk.headings) {
      Places equal;
      Places partial;
      for (std::size_t line = found.empty() ? 0 : found.front() + 1; line < lines_.size(); ++line) {
        if (contains(lines_[line], heading))
          (trim(lines_[line]) == heading ? equal : partial).push_back(line);
      }
      const Places& all = equal.empty() ? partial : equal;
      found = found.empty() ? all : first_after_each(found, all);
      if (found.empty()) break;
    }
    return found;
  }

  static Places first_after_each(const Places& marks, const Places& places) {
    Places found;
    for (const auto mark : marks) {
      const auto place = std::ranges::lower_bound(places, mark);
      if (place != places.end() && (found.empty() || found.back() != *place)) found.push_back(*place);
    }
    return found;
  }

  /// Hunks come in order, so a place after the last one is preferred.
  Result<std::size_t> choose(Places places, const std::string& name) const {
    if (places.back() >= next_) std::erase_if(places, [&](std::size_t place) { return place < next_; });
    if (places.size() == 1) return places.front();
    return fail(Code::conflict, concat(name, " fits at ", line_list(places)),
                "Add lines of context until it fits one place only, or give the right line number.");
  }

  Error missing(std::string_view what, const Lines& wanted) const {
    return {Code::conflict, concat(what, ". ", nearest_lines(lines_, wanted)),
            "Copy context and removed lines exactly from the file. Nothing was changed."};
  }

  Error missing_heading(const Hunk& hunk, const std::string& name) const {
    return missing(concat("the @@ line of ", name, " is not in the file"), {hunk.headings.back()});
  }

  Result<std::size_t> find_lines(const Hunk& hunk, const Lines& old, const std::string& name) const {
    if (hunk.start) {
      Places numbered;
      for (const auto start : {*hunk.start + drift_, *hunk.start}) {
        if (fits(hunk, old, start) && !collides(hunk, start, old.size()) && !has(numbered, start))
          numbered.push_back(start);
      }
      std::ranges::sort(numbered);
      if (!numbered.empty()) return choose(std::move(numbered), name);
    }
    Places places;
    for (std::size_t start = 0; start < lines_.size(); ++start) {
      if (fits(hunk, old, start)) places.push_back(start);
    }
    if (places.empty())
      return fail(missing(
          concat(name, hunk.at_end ? " does not match the end of the file" : " does not match"), old));
    Places vacant = places;
    std::erase_if(vacant, [&](std::size_t start) { return collides(hunk, start, old.size()); });
    const auto claimed = [&](std::size_t start) { return is_claimed(start, old.size()); };
    if (!std::ranges::all_of(vacant, claimed)) std::erase_if(vacant, claimed);
    if (vacant.empty()) return places.front();
    if (hunk.headings.empty()) return choose(std::move(vacant), name);

    const Places headings = find_headings(hunk);
    Places headed = first_after_each(headings, vacant);
    if (hunk.headings_bind && headings.empty()) return fail(missing_heading(hunk, name));
    if (hunk.headings_bind && headed.empty())
      return fail(missing(concat(name, " does not match below its @@ line"), old));
    // Git's heading is that of a whole function, which may hold the same lines twice.
    const bool decides =
        hunk.headings_bind || (headed.size() == 1 && is_alone_in_section(headed.front(), vacant));
    return choose(decides ? std::move(headed) : std::move(vacant), name);
  }

  /// As git sees it, a section starts at a line that starts with a letter.
  bool is_alone_in_section(std::size_t place, const Places& places) const {
    const auto next = std::ranges::upper_bound(places, place);
    return next == places.end() ||
           std::any_of(lines_.data() + place + 1, lines_.data() + *next + 1, [](std::string_view line) {
             return !line.empty() && (line.front() | 0x20) >= 'a' && (line.front() | 0x20) <= 'z';
           });
  }

  /// For a hunk that only adds.
  Result<std::size_t> find_gap(const Hunk& hunk, const std::string& name) const {
    if (hunk.at_end || lines_.empty()) return lines_.size();
    if (hunk.start && *hunk.start + drift_ <= lines_.size()) return *hunk.start + drift_;
    if (!hunk.headings_bind) {
      return fail(
          Code::conflict,
          concat(name, " has no context, and its line numbers name no place in ", lines_.size(), " lines"),
          "Add the lines before and after it as context.");
    }
    Places places = find_headings(hunk);
    if (places.empty()) return fail(missing_heading(hunk, name));
    TENON_TRY(heading, choose(std::move(places), name));
    return heading + 1;
  }

  const Lines& lines_;
  LineKey key_;
  std::vector<std::uint8_t> claimed_;  // For each line, whether a hunk holds it, if only as context.
  std::vector<Placed> placed_;
  std::size_t next_ = 0;
  std::size_t drift_ =
      0;  // How far the last hunk was from its number. Unsigned sums wrap, so it works both ways.
};

}  // namespace

Result<std::vector<Placed>> place_hunks(const Lines& lines, const std::vector<Hunk>& hunks, LineKey key) {
  Placer placer(lines, key);
  for (std::size_t i = 0; i < hunks.size(); ++i) TENON_CHECK(placer.place(hunks[i], concat("hunk ", i + 1)));
  return placer.take();
}

}  // namespace tenon::files
