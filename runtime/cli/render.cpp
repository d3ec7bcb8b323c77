#include "cli/render.hpp"

#include <set>

#include "tenon/support/content.hpp"
#include "tenon/support/encoding.hpp"

namespace tenon::runtime {
namespace {

std::size_t character_count(std::string_view text) {
  if (is_ascii(text)) return text.size();
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; }));
}

bool is_flat(const Json& value) {
  return value.is_primitive() || (value.is_array() && std::ranges::all_of(value, &Json::is_primitive));
}

std::string scalar_text(const Json& value) {
  return value.is_null() ? ""
                         : printable(value.is_string() ? value.get_ref<const std::string&>() : dump(value));
}

std::string cell_text(const Json& value) {
  std::vector<std::string> parts;
  if (value.is_array() && is_flat(value)) {
    for (const Json& item : value) parts.push_back(scalar_text(item));
  } else {
    parts.push_back(scalar_text(value));
  }
  std::string text = join(parts, ", ");
  std::ranges::replace_if(text, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  return text;
}

std::vector<std::string> ordered_keys(std::set<std::string> present, const Json& columns) {
  std::vector<std::string> keys;
  for (const Json& column : columns) {
    if (present.erase(column.get<std::string>()) == 1) keys.push_back(column);
  }
  keys.insert(keys.end(), present.begin(), present.end());
  return keys;
}

void add_keys(std::set<std::string>& keys, const Json& object) {
  for (const auto& [key, value] : object.items()) keys.insert(key);
}

std::string table_text(const Json& objects, const Json& columns, Style style, const std::string& indent) {
  std::set<std::string> present;
  for (const Json& object : objects) add_keys(present, object);
  const auto keys = ordered_keys(std::move(present), columns);
  std::vector<Row> rows(1);
  for (const auto& key : keys) rows.front().push_back(cell_text(key));
  for (const Json& object : objects) {
    Row& row = rows.emplace_back();
    for (const auto& key : keys) row.push_back(cell_text(member(object, key)));
  }
  const std::string text = align_rows(rows, indent);
  const auto end = text.find('\n');
  return style.bold(text.substr(0, end)) + text.substr(end);
}

std::string block_text(const Json& value, const Json& columns, Style style, const std::string& indent) {
  std::string text;
  if (value.is_object()) {
    std::set<std::string> present;
    add_keys(present, value);
    for (const auto& key : ordered_keys(std::move(present), columns)) {
      const Json& item = value[key];
      const bool inline_it =
          is_flat(item) && !(item.is_string() && contains(item.get_ref<const std::string&>(), "\n"));
      const auto cell = inline_it ? cell_text(item) : "";
      text += concat(indent, style.bold(cell_text(key)), ':', cell.empty() ? "" : " ", cell, '\n');
      if (!inline_it) text += block_text(item, Json(), style, indent + "  ");
    }
  } else if (value.is_array() && !value.empty() && std::ranges::all_of(value, &Json::is_object)) {
    text = table_text(value, columns, style, indent);
  } else if (value.is_array()) {
    for (const Json& item : value) text += concat(indent, cell_text(item), '\n');
  } else if (std::string lines = scalar_text(value); !lines.empty()) {
    if (lines.ends_with('\n')) lines.pop_back();
    for (const auto line : split(lines, '\n')) text += concat(line.empty() ? "" : indent, line, '\n');
  }
  return text;
}

}  // namespace

std::string align_rows(const std::vector<Row>& rows, std::string_view indent) {
  constexpr std::size_t widest = 48;  // One long cell must not push every row out.
  std::vector<std::size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(widest, character_count(row[i])));
  }
  std::string text;
  std::string line;
  for (const Row& row : rows) {
    line = indent;
    for (std::size_t i = 0; i < row.size(); ++i) {
      line += row[i];
      line.append(2 + widths[i] - std::min(widths[i], character_count(row[i])), ' ');
    }
    text.append(line, 0, line.find_last_not_of(' ') + 1) += '\n';
  }
  return text;
}

std::string render_result(const Json& result, const Json& columns, Style style) {
  if (!is_content(result)) return block_text(result, columns, style, "");
  std::string text;
  for (const Json& block : result["content"]) text += block_text(block_as_text(block), {}, style, "");
  return text + block_text(member(result, "structuredContent"), columns, style, "");
}

std::string render_error(const Error& error, Style style) {
  auto text = concat(style.red("error:"), ' ', printable(error.message), '\n');
  if (!error.hint.empty()) text += concat(style.cyan("hint:"), ' ', printable(error.hint), '\n');
  return text;
}

}  // namespace tenon::runtime
