#include "terminal/markdown.hpp"

#include <md4c.h>

#include "tenon/support/text.hpp"

namespace tenon::runs {
namespace {

constexpr std::string_view plain = "\x1b[0m";

struct Styled {
  std::string text;
  /// In letters, without the styles.
  std::size_t width = 0;
  std::vector<const char*> styles;

  void add(std::string_view words) {
    text += words;
    width +=
        static_cast<std::size_t>(std::ranges::count_if(words, [](char it) { return (it & 0xC0) != 0x80; }));
  }
  void begin(const char* style) { text += styles.emplace_back(style); }
  void end() {
    styles.pop_back();
    text += concat(plain, join(styles, ""));
  }
};

const char* style_of(MD_SPANTYPE span) {
  return span == MD_SPAN_STRONG ? "\x1b[1m"
         : span == MD_SPAN_EM   ? "\x1b[3m"
         : span == MD_SPAN_CODE ? "\x1b[36m"
         : span == MD_SPAN_DEL  ? "\x1b[9m"
                                : "\x1b[4m";
}

/// A link shows where it leads. Underscores stay, since here they are more often a name's, as in __init__.py.
Styled styled(std::string_view words, const char* style = "") {
  MD_PARSER parser{.flags = MD_FLAG_NOHTML | MD_FLAG_STRIKETHROUGH | MD_FLAG_UNDERLINE};
  parser.enter_block = parser.leave_block = [](MD_BLOCKTYPE, void*, void*) { return 0; };
  parser.enter_span = [](MD_SPANTYPE span, void*, void* out) {
    span == MD_SPAN_U ? static_cast<Styled*>(out)->add("_")
                      : static_cast<Styled*>(out)->begin(style_of(span));
    return 0;
  };
  parser.leave_span = [](MD_SPANTYPE span, void* detail, void* out) {
    span == MD_SPAN_U ? static_cast<Styled*>(out)->add("_") : static_cast<Styled*>(out)->end();
    if (span != MD_SPAN_A && span != MD_SPAN_IMG) return 0;
    const MD_ATTRIBUTE& place = span == MD_SPAN_A ? static_cast<MD_SPAN_A_DETAIL*>(detail)->href
                                                  : static_cast<MD_SPAN_IMG_DETAIL*>(detail)->src;
    static_cast<Styled*>(out)->add(concat(" (", std::string_view(place.text, place.size), ')'));
    return 0;
  };
  parser.text = [](MD_TEXTTYPE, const char* text, MD_SIZE size, void* out) {
    static_cast<Styled*>(out)->add({text, size});
    return 0;
  };
  // A mark before it keeps its start from being read as that of a block.
  const std::string line = concat(". ", words);
  Styled out{.styles = {style}};
  ::md_parse(line.data(), static_cast<MD_SIZE>(line.size()), &parser, &out);
  out.text = concat(style, trim(std::string_view(out.text).substr(1)), *style == '\0' ? "" : plain);
  out.width -= std::min<std::size_t>(out.width, 2);
  return out;
}

/// A bar in code, or after a backslash, parts no cells.
std::vector<std::string_view> cells_of(std::string_view row) {
  std::vector<std::string_view> cells;
  bool in_code = false;
  for (std::size_t start = 1, at = 1; at <= row.size(); ++at) {
    if (at < row.size() && row[at] == '`') in_code = !in_code;
    if (at < row.size() ? row[at] != '|' || in_code || row[at - 1] == '\\' : start == at) continue;
    cells.push_back(trim(row.substr(start, at - start)));
    start = at + 1;
  }
  return cells;
}

}  // namespace

std::string Markdown::table() {
  std::vector<std::vector<Styled>> cells;
  std::vector<std::size_t> widths;
  for (const std::string& row : std::exchange(rows_, {})) {
    if (trim(row, "|:- ").empty()) continue;
    auto& line = cells.emplace_back();
    for (const auto cell : cells_of(row)) {
      line.push_back(styled(cell, cells.size() == 1 ? "\x1b[1m" : ""));
      widths.resize(std::max(widths.size(), line.size()));
      widths[line.size() - 1] = std::max(widths[line.size() - 1], line.back().width);
    }
  }
  std::string text;
  for (const auto& line : cells) {
    for (std::size_t i = 0; i < line.size(); ++i)
      text += line[i].text + std::string(i + 1 < line.size() ? widths[i] - line[i].width + 2 : 0, ' ');
    text += '\n';
  }
  return text;
}

std::string Markdown::line_of(std::string_view line) {
  const auto words = trim(line);
  if (!fence_.empty()) {
    if (!words.starts_with(fence_) || !trim(words, "`~").empty())
      return concat("\x1b[36m", line, plain, '\n');
    fence_.clear();
    return "";
  }
  if (words.starts_with('|')) {
    rows_.emplace_back(words);
    return "";
  }
  std::string before = table();
  const auto mark = words.substr(0, words.find(' '));
  const auto rest = words.substr(mark.size());
  const auto indent = line.substr(0, line.find_first_not_of(" \t"));
  if (const auto end = std::min(words.size(), words.find_first_not_of("`~"));
      end >= 3 && !contains(words.substr(end), "`")) {
    fence_ = words.substr(0, end);
    return before;
  }
  if (words.size() >= 3 && trim(words, "-*_").empty()) return concat(before, "\x1b[2m────────", plain, '\n');
  if (!mark.empty() && trim(mark, "#").empty()) return concat(before, styled(rest, "\x1b[1;4m").text, '\n');
  if (mark == "-" || mark == "*" || mark == "+") return concat(before, indent, "• ", styled(rest).text, '\n');
  if (mark == ">") return concat(before, indent, "│ ", styled(rest).text, '\n');
  return concat(before, indent, styled(words).text, '\n');
}

std::string Markdown::take(std::string_view text) {
  std::string done;
  for (auto end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    done += line_of(concat(std::exchange(line_, {}), text.substr(0, end)));
    text.remove_prefix(end + 1);
  }
  line_ += text;
  return done;
}

std::string Markdown::pending() const {
  return concat(join(rows_, "\n"), rows_.empty() || line_.empty() ? "" : "\n", line_);
}

std::string Markdown::finish() {
  std::string done = line_.empty() ? "" : take("\n");
  fence_.clear();
  return done + table();
}

}  // namespace tenon::runs
