// The wording of violations. None of this runs for a valid value.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "schema/program.hpp"
#include "schema/schema.hpp"

namespace tenon::schema {

/// A violation in parts, so that those of several branches can be joined into one.
struct Finding {
  std::string_view keyword;
  std::string wanted;  ///< Without `got`, the whole message.
  std::string got;
  std::string suggestion;
  std::string path;

  std::string message() const { return got.empty() ? wanted : concat("expected ", wanted, ", got ", got); }
};
using Findings = std::vector<Finding>;

Finding wrong_type(Types wanted, const Json& value);
Finding wrong_choice(const Choice& choice, const Json& value);
Finding wrong_number(const NumberRule& rule, const Json& value);

struct CountWords {
  std::string_view least_keyword;
  std::string_view most_keyword;
  std::string_view unit;
};
Finding wrong_count(const CountWords& words, CountRange range, std::size_t count);

/// Suggests a key that `node` knows and `object` lacks. Adds the steps taken to `work`.
Finding unknown_key(std::string_view keyword, const Node& node, const Json& object, std::string_view key,
                    std::size_t& work);

/// Of the findings of each failed branch for the value at `path`, those that help most.
Findings closest_branch(std::vector<Findings> branches, std::string_view path);

}  // namespace tenon::schema
