#include "schema/schema.hpp"

#include <algorithm>

#include "schema/compiler.hpp"
#include "schema/evaluator.hpp"
#include "schema/uri.hpp"
#include "schema/value.hpp"

namespace tenon::schema {

Result<Schema> Schema::compile(const Json& schema, const Options& options) {
  auto program = std::make_shared<Program>();
  TENON_CHECK(compile_program(schema, options, *program));
  return Schema(std::move(program));
}

bool Schema::accepts(const Json& instance) const {
  return Evaluator(*program_, instance).accepts();
}

std::vector<Violation> Schema::check(const Json& instance, std::size_t most) const {
  if (accepts(instance)) return {};
  return Evaluator(*program_, instance).explain(std::max<std::size_t>(most, 1));
}

std::string readable_path(std::string_view pointer) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const auto is_plain = [](char letter) {
    return static_cast<unsigned char>(letter) > ' ' && !contains(".[]\"\\\x7F", {&letter, 1});
  };
  std::string path;
  for (const std::string& token : pointer_tokens(pointer)) {
    const bool fits = !token.empty() && token.size() <= longest_echo;
    if (fits && std::ranges::all_of(token, is_digit)) {
      path += concat('[', token, ']');
    } else if (fits && std::ranges::all_of(token, is_plain)) {
      path += concat(path.empty() ? "" : ".", token);
    } else {
      path += concat('[', quote(token), ']');
    }
  }
  return path;
}

Error to_error(const std::vector<Violation>& violations, std::string_view subject) {
  std::vector<std::string> causes;
  std::vector<std::string> fixes;
  ErrorDetail detail{std::string(invalid_value), violations.empty() ? "" : violations.front().path};
  for (const Violation& violation : violations) {
    if (violation.path != detail.field && !has(detail.other_fields, violation.path))
      detail.other_fields.push_back(violation.path);
    const std::string path = readable_path(violation.path);
    causes.push_back(path.empty() ? violation.message : concat(path, ": ", violation.message));
    if (violation.suggestion.empty()) continue;
    const bool needs_place = violations.size() > 1 && !path.empty();
    fixes.push_back(concat("Did you mean '", violation.suggestion, needs_place ? "' for " + path : "'", '?'));
  }
  if (fixes.empty()) {
    const bool gave_up = !violations.empty() && violations.back().keyword == "limit";
    fixes.emplace_back(gave_up ? "Send a smaller value, or simplify the schema."
                               : "Correct the named values so that they fit the schema.");
  }
  return {Code::validation, concat(subject, subject.empty() ? "" : ": ", join(causes, "; ")),
          join(fixes, " "), std::move(detail)};
}

}  // namespace tenon::schema
