// JSON text, for which the quick reader and writer must agree with nlohmann.
#include <tenon/impl/json_quick.hpp>

#include "fuzz.hpp"

void fuzz(std::string_view input) {
  passed(tenon::parse_json(input, "input", {.comments = true}));
  tenon::Json quick;
  if (!tenon::detail::read_quickly(input, tenon::max_json_depth, quick)) return;
  const std::string usual = tenon::Json::parse(input).dump();
  expect(quick.dump() == usual, "both read the same value");
  expect(tenon::dump(quick) == usual, "both write the same text");
}
