// Points at the line of a JSON file that a message is about.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "schema/schema.hpp"

namespace tenon::runtime {

/// The line of each value in a JSON text, by its JSON pointer.
class JsonLines {
 public:
  explicit JsonLines(std::string_view text);
  /// For a value that is absent, the line of the nearest one around it.
  std::size_t line_of(std::string pointer) const;

 private:
  std::map<std::string, std::size_t> lines_;
};

/// `pointer` with one more step.
std::string pointer_below(std::string_view pointer, std::string_view key);

/// "PLACE: path: what is wrong", with the violation's suggestion as the hint.
Error violation_at(std::string_view place, const schema::Violation& violation);

/// Fails with "ORIGIN:LINE: ..." for the first violation in `document`, which was parsed from `text`.
Result<> check_json_file(const schema::Schema& schema, const Json& document, std::string_view text,
                         std::string_view origin);

}  // namespace tenon::runtime
