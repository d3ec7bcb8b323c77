// Filters, checked and in a plain form. It does no I/O.
#pragma once

#include "tenon/contracts/vectors.hpp"

namespace tenon::vectors {

enum class Test : std::uint8_t { eq, ne, in, gt, gte, lt, lte };
constexpr auto names_of(Test /*any*/) {
  return std::array{"eq", "ne", "in", "gt", "gte", "lt", "lte"};
}

struct Condition {
  std::string field;
  Test test = Test::eq;
  /// Exactly one, unless the test is `in`.
  std::vector<Json> values;

  bool compares() const { return test >= Test::gt; }
  bool holds(const Metadata& metadata) const;
};

using Conditions = std::vector<Condition>;

Result<Conditions> conditions_of(const Filter& filter);
Result<> check_metadata(const Metadata& metadata);
Result<Metadata> metadata_in(const Json& column);

}  // namespace tenon::vectors
