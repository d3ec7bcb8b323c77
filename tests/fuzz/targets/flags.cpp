// A verb's descriptor, and then its arguments, one a line. A server or a third party may have written the
// first.
#include "cli/flags.hpp"

#include "fuzz.hpp"
#include "kernel/catalog/summary.hpp"
#include "schema/synopsis.hpp"

void fuzz(std::string_view input) {
  using namespace tenon::runtime;
  const auto descriptor = tenon::parse_json(take_part(input));
  if (!descriptor || !passed(check_descriptors(tenon::Json::array({*descriptor})))) return;
  std::ignore = synopsis_of(*descriptor);
  const auto lines = tenon::split(input, '\n');
  const std::vector<std::string> words(lines.begin(), lines.end());
  std::ignore = asks_for_help(*descriptor, words);
  Globals globals;
  auto arguments = parse_arguments(*descriptor, words, globals);
  if (!passed(arguments)) return;
  auto given = tenon::parse_json(arguments->input.value_or("{}")).value_or(tenon::Json::object());
  auto whole = complete_input(std::move(*arguments), std::move(given));
  if (!passed(whole)) return;
  const tenon::Json before = *whole;
  const auto keep = [](const std::string& path) -> tenon::Result<std::string> { return path; };
  if (passed(resolve_paths(tenon::member(*descriptor, "inputSchema"), *whole, keep)))
    expect(*whole == before, "only the resolver changes a path");
}
