#include <charconv>

#include "patch/reader.hpp"

namespace tenon::files {
namespace {

struct LineRange {
  std::size_t first = 0;
  std::size_t count = 1;
};

/// Takes " -3,4" or " +3".
std::optional<LineRange> take_range(std::string_view& header, char sign) {
  const auto text = trim(header);
  if (!text.starts_with(sign)) return std::nullopt;
  const char* end = text.data() + text.size();
  LineRange range;
  auto read = std::from_chars(text.data() + 1, end, range.first);
  if (read.ec == std::errc() && read.ptr != end && *read.ptr == ',')
    read = std::from_chars(read.ptr + 1, end, range.count);
  if (read.ec != std::errc()) return std::nullopt;
  header = std::string_view(read.ptr, end);
  return range;
}

/// What the header still promises.
struct Owed {
  std::int64_t old = 0;
  std::int64_t fresh = 0;

  void pay(std::string_view line) {
    if (line.starts_with('\\')) return;
    old -= line.starts_with('+') ? 0 : 1;
    fresh -= line.starts_with('-') ? 0 : 1;
  }
  bool is(std::int64_t each) const { return old == each && fresh == each; }
};

}  // namespace

void add_hunk_line(Hunk& hunk, std::string_view line) {
  if (line.empty() || line == "\r") {
    hunk.lines.push_back({' ', concat(line, '\n')});
  } else if (line.front() != '\\') {
    hunk.lines.push_back({line.front(), concat(line.substr(1), '\n')});
  } else if (!hunk.lines.empty() && hunk.lines.back().text.ends_with('\n')) {
    hunk.lines.back().text.pop_back();
    hunk.at_end = true;
  }
}

bool at_file_header(const PatchReader& reader) {
  return reader.peek().starts_with("--- ") && reader.peek(1).starts_with("+++ ") &&
         reader.peek(2).starts_with("@@");
}

bool sign_empty_lines(Hunk& hunk) {
  const auto fits = [](const HunkLine& line) {
    return line.sign == '+' || (line.sign == ' ' && without_ending(line.text).empty());
  };
  if (!std::ranges::all_of(hunk.lines, fits)) return false;
  for (HunkLine& line : hunk.lines) line.sign = '+';
  return true;
}

Result<> read_unified_hunk(PatchReader& reader, FilePatch& patch, bool in_git_diff) {
  std::string_view header = reader.take().substr(2);
  const auto old = take_range(header, '-');
  const auto fresh = take_range(header, '+');
  Hunk hunk;
  if (const auto close = header.find("@@"); close != std::string_view::npos) header.remove_prefix(close + 2);
  if (!trim(header).empty()) hunk.headings.emplace_back(trim(header));

  const auto promised = [](const auto& range) {
    return range ? static_cast<std::int64_t>(std::min<std::size_t>(range->count, INT32_MAX)) : 0;
  };
  Owed owed{promised(old), promised(fresh)};
  std::size_t blanks = 0;
  for (; !reader.done() && is_hunk_line(reader.peek()); reader.take()) {
    const auto line = reader.peek();
    // In a git diff, the counts tell a change of "-- a" to "++ b" from the next file.
    if (at_file_header(reader) &&
        !(in_git_diff && owed.is(1) && !line.starts_with("--- a/") && line != "--- /dev/null"))
      break;
    if ((line == "-- " || line == "--") && owed.is(0) && !is_hunk_line(reader.peek(1)) &&
        !reader.peek(1).starts_with("@@") && !reader.peek(1).starts_with("diff "))
      break;
    if (line.starts_with('\\') && !line.starts_with("\\ ")) break;
    blanks = line.empty() ? blanks + 1 : 0;
    owed.pay(line);
    add_hunk_line(hunk, line);
  }
  // Empty lines at the end may only set it off from what follows, unless they are its only context.
  Hunk shortened{{hunk.lines.begin(), hunk.lines.end() - static_cast<std::ptrdiff_t>(blanks)}};
  const bool fills_count = old && old->count == 0 && fresh && fresh->count <= hunk.lines.size() &&
                           fresh->count >= shortened.lines.size();
  if (fills_count) {
    hunk.lines.resize(fresh->count);
  } else if (!shortened.only_adds() || promised(old) == 0) {
    hunk.lines = std::move(shortened.lines);
  }
  if (fills_count || (old && old->count == 0 && old->first == 0)) sign_empty_lines(hunk);
  if (hunk.lines.empty()) return reader.fault("a hunk has no lines", sign_hint);

  // An empty range names the line before it.
  if (old && hunk.only_adds() && (old->count == 0 || old->first == 0)) hunk.start = old->first;
  if (old && !hunk.only_adds()) hunk.start = std::max<std::size_t>(old->first, 1) - 1;
  patch.hunks.push_back(std::move(hunk));
  patch.cut_short = owed.old > 0 || owed.fresh > 0;
  patch.counted = old && fresh && !patch.cut_short && owed.fresh >= -static_cast<std::int64_t>(blanks);
  return {};
}

}  // namespace tenon::files
