// Results and errors as text for people.
#pragma once

#include <string>
#include <vector>

#include "tenon/json.hpp"

namespace tenon::runtime {

struct Style {
  bool colour = false;

  std::string bold(std::string_view text) const { return paint("1", text); }
  std::string red(std::string_view text) const { return paint("1;31", text); }
  std::string cyan(std::string_view text) const { return paint("36", text); }

 private:
  std::string paint(std::string_view code, std::string_view text) const {
    return colour ? concat("\x1b[", code, 'm', text, "\x1b[0m") : std::string(text);
  }
};

using Row = std::vector<std::string>;

/// One line a row, with the columns lined up.
std::string align_rows(const std::vector<Row>& rows, std::string_view indent = "");

/// A list of objects is a table, any other list one item a line, and an object one member a line.
/// `columns` lists the keys that come first.
std::string render_result(const Json& result, const Json& columns, Style style);

std::string render_error(const Error& error, Style style);

}  // namespace tenon::runtime
