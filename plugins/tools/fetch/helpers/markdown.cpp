// markdown URL: turns the HTML on stdin into a line with its title, and then Markdown.
//
// It is a process of its own, since a hostile page can make the parser take minutes, or crash it.
#include <cstdio>
#include <cstdlib>

#include "common/bare_process.hpp"
#include "links.hpp"
#include "nodes.hpp"

namespace tenon::fetching {
namespace {

constexpr std::string_view block_tags =
    " address article aside blockquote body center dd details div dl dt fieldset figcaption figure footer "
    "form h1 h2 h3 h4"
    " h5 h6 header hr html li main menu ol p pre section summary table tbody td tfoot th thead tr ul "
    "caption ";

/// Markdown in the making. It keeps white space back until something follows.
class Page {
 public:
  void words(std::string_view text) {
    for (const char letter : text) {
      if (contains(" \t\r\n\f", {&letter, 1})) {
        space();
      } else {
        put({&letter, 1});
      }
    }
  }
  void space() { gap_ = gap_.empty() ? " " : gap_; }
  void line() { gap_ = gap_.starts_with('\n') ? "\n\n" : "\n"; }
  void put(std::string_view markdown) {
    if (markdown.empty()) return;
    if (text_.empty()) first_gap_ = gap_;
    if (!text_.empty()) text_ += gap_;
    text_ += markdown;
    gap_ = "";
  }
  void block(std::string_view markdown) {
    gap_ = "\n\n";
    put(markdown);
    gap_ = "\n\n";
  }
  /// In the place of `inner`, with the white space around it.
  void put_for(const Page& inner, std::string_view markdown) {
    if (inner.first_gap_.size() > gap_.size()) gap_ = inner.first_gap_;
    put(markdown);
    if (inner.gap_.size() > gap_.size()) gap_ = inner.gap_;
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::string_view first_gap_;
  std::string_view gap_;
};

std::string on_one_line(std::string_view text) {
  Page line;
  line.words(text);
  return line.text();
}

std::string indented(std::string_view text, std::string_view first, std::string_view further) {
  std::string lines;
  for (const auto line : split(text, '\n')) {
    const auto start = lines.empty() ? first : line.empty() ? trim(further) : further;
    lines += concat(lines.empty() ? "" : "\n", start, line);
  }
  return lines;
}

std::string fence_for(std::string_view code, std::size_t shortest) {
  std::string fence(shortest, '`');
  while (contains(code, fence)) fence += fence;
  return fence;
}

std::string code_block(const Node& pre) {
  const Node* code = first_within(pre, " code ");
  const std::string classes =
      concat(attribute_of(pre, "class"), ' ', code != nullptr ? attribute_of(*code, "class") : "");
  std::string_view language;
  for (const auto name : split(classes, ' ')) {
    if (name.starts_with("language-") || name.starts_with("lang-"))
      language = name.substr(name.find('-') + 1);
  }
  const std::string text = text_within(pre);
  const std::string fence = fence_for(text, 3);
  return trim(text).empty() ? "" : concat(fence, language, '\n', trim(text, "\r\n"), '\n', fence);
}

class Writer {
 public:
  explicit Writer(std::string base) : base_(std::move(base)) {}

  Page inside(const Node& node) {
    Page page;
    write_children(node, page);
    return page;
  }

 private:
  void write_children(const Node& node, Page& page) {
    if (depth_ == deepest_node) return page.words(text_within(node));
    ++depth_;
    for (const Node* child : children_of(node)) write(*child, page);
    --depth_;
  }

  void write(const Node& node, Page& page) {
    if (is_text(node)) return page.words(node.v.text.text);
    if (!is_element(node) || is_left_out(node)) return;
    if (is_one_of(node, block_tags)) return page.block(block_of(node));
    if (tag_of(node) == "br") return page.line();
    if (tag_of(node) == "img") return page.put(image_of(node));
    if (!is_one_of(node, " a b strong i em del s code kbd samp sup ")) return write_children(node, page);
    const Page inner = inside(node);
    page.put_for(inner, inner.text().empty() ? "" : marked_up(node, inner.text()));
  }

  std::string image_of(const Node& node) const {
    const std::string words = on_one_line(attribute_of(node, "alt"));
    const std::string source = absolute_link(base_, attribute_of(node, "src"));
    return words.empty() || source.empty() ? words : concat("![", words, "](", source, ')');
  }

  std::string marked_up(const Node& node, const std::string& inner) const {
    if (tag_of(node) == "a") {
      const char* written = attribute_of(node, "href", "#");
      const std::string target = *written == '#' ? "" : absolute_link(base_, written);
      return target.empty() ? inner : concat('[', on_one_line(inner), "](", target, ')');
    }
    if (contains(inner, "\n")) return inner;
    if (tag_of(node) == "sup") return inner.starts_with('[') ? inner : '^' + inner;
    if (is_one_of(node, " code kbd samp ")) {
      const std::string code = on_one_line(text_within(node));
      const char* gap = contains(code, "`") ? " " : "";
      return concat(fence_for(code, 1), gap, code, gap, fence_for(code, 1));
    }
    const char* mark = is_one_of(node, " b strong ") ? "**" : is_one_of(node, " i em ") ? "*" : "~~";
    return concat(mark, inner, mark);
  }

  std::string block_of(const Node& node) {
    const auto tag = tag_of(node);
    if (tag == "hr") return "---";
    if (tag == "pre") return code_block(node);
    if (tag == "ul" || tag == "ol" || tag == "menu") return list_of(node);
    // A table around tables, headings or code is only layout.
    if (tag == "table" && first_within(node, " table pre h1 h2 h3 ") == nullptr) return table_of(node);
    std::string inner = inside(node).text();
    if (inner.empty()) return inner;
    if (tag == "blockquote") return indented(inner, "> ", "> ");
    if (tag.size() == 2 && tag[0] == 'h')
      return concat(std::string(tag[1] - '0', '#'), ' ', on_one_line(inner));
    return inner;
  }

  std::string list_of(const Node& list) {
    std::vector<std::string> items;
    auto number = std::clamp(std::strtol(attribute_of(list, "start", "1"), nullptr, 10), 0L, 1L << 30);
    if (depth_ == deepest_node) return on_one_line(text_within(list));
    ++depth_;
    for (const Node* child : children_of(list)) {
      Page item;
      write(*child, item);
      if (item.text().empty()) continue;
      const std::string mark = tag_of(*child) != "li" ? "  "
                               : tag_of(list) == "ol" ? concat(number++, ". ")
                                                      : "- ";
      items.push_back(indented(item.text(), mark, std::string(mark.size(), ' ')));
    }
    --depth_;
    return join(items, "\n");
  }

  std::vector<std::string> cells_of(const Node& row) {
    std::vector<std::string> cells;
    for (const Node* cell : children_of(row)) {
      if (!is_one_of(*cell, " td th ") || is_left_out(*cell)) continue;
      cells.push_back(join(split(on_one_line(inside(*cell).text()), '|'), "\\|"));
      cells.resize(cells.size() - 1 +
                   std::clamp(std::strtol(attribute_of(*cell, "colspan"), nullptr, 10), 1L, 20L));
    }
    return cells;
  }

  std::string table_of(const Node& table) {
    Page page;
    std::vector<std::vector<std::string>> rows;
    std::size_t width = 0;
    walk(table, [&](const Node& node) {
      if (is_left_out(node)) return false;
      if (tag_of(node) == "caption") page.block(inside(node).text());
      if (tag_of(node) == "tr") width = std::max(width, rows.emplace_back(cells_of(node)).size());
      return !is_one_of(node, " caption tr ");
    });
    if (width == 0) return page.text();
    rows.front().resize(width);
    rows.insert(rows.begin() + 1, std::vector<std::string>(width, "---"));
    for (const auto& row : rows) {
      page.line();
      page.put(concat("| ", join(row, " | "), " |"));
    }
    return page.text();
  }

  std::string base_;
  int depth_ = 0;
};

std::string page_text(const std::string& url, const std::string& html) {
  GumboOptions options = kGumboDefaultOptions;
  options.max_errors = 0;
  const Node& root = *gumbo_parse_with_options(&options, html.data(), html.size())->root;
  const Node* title = first_within(root, " title ");
  const Node* base = first_within(root, " base ");
  const std::string moved = base != nullptr ? absolute_link(url, attribute_of(*base, "href")) : "";
  return concat(title != nullptr ? on_one_line(text_within(*title)) : "", '\n',
                Writer(contains(moved, "://") ? moved : url).inside(root).text(), '\n');
}

}  // namespace
}  // namespace tenon::fetching

int main(int count, char** arguments) {
  if (count != 2 || !tenon::strip_process()) return 1;
  std::string html;
  std::array<char, 65536> piece{};
  while (const auto size = std::fread(piece.data(), 1, piece.size(), stdin)) html.append(piece.data(), size);
  const std::string text = tenon::fetching::page_text(arguments[1], html);
  return std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0 ? 0 : 1;
}
