// The required tests of the official JSON Schema Test Suite.
#include <cstdlib>
#include <filesystem>

#include "schema/schema.hpp"
#include "support/catch.hpp"
#include "tenon/support/file.hpp"

namespace tenon::schema {
namespace {

Json read_suite_file(const std::filesystem::path& path) {
  return parse_json(read_file(path).value(), path.string()).value();
}

void run_suite(const std::string& draft, Dialect dialect, std::size_t expected_count) {
  const char* spec = std::getenv("TENON_SPEC_FOLDER");
  const auto folder = std::filesystem::path(spec == nullptr ? "" : spec) / "json-schema";
  if (spec == nullptr || !std::filesystem::is_directory(folder)) {
    WARN("Skipped: TENON_SPEC_FOLDER names no folder that holds json-schema");
    return;
  }
  Options options{.dialect = dialect};
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / "remotes")) {
    if (!entry.is_regular_file()) continue;
    const auto name = entry.path().lexically_relative(folder / "remotes").string();
    options.documents["http://localhost:1234/" + name] = read_suite_file(entry.path());
  }
  std::size_t passed = 0;
  for (const auto& entry : std::filesystem::directory_iterator(folder / draft)) {
    if (!entry.is_regular_file()) continue;
    for (const Json& group : read_suite_file(entry.path())) {
      INFO(entry.path().filename().string() << ": " << text_of(group, "description"));
      const auto schema = Schema::compile(group["schema"], options);
      if (!schema) {
        FAIL_CHECK(schema.error().message);
        continue;
      }
      for (const Json& test : group["tests"]) {
        INFO(text_of(test, "description"));
        const bool valid = is_true(test, "valid");
        const auto violations = schema->check(test["data"]);
        const bool right = schema->accepts(test["data"]) == valid && violations.empty() == valid &&
                           (valid || violations.back().keyword != "limit");
        CHECK(right);
        if (right) ++passed;
      }
    }
  }
  CHECK(passed == expected_count);
}

TEST_CASE("every required test of 2020-12 passes", "[.official]") {
  run_suite("draft2020-12", Dialect::draft2020_12, 1299);
}

TEST_CASE("every required test of draft 7 passes", "[.official]") {
  run_suite("draft7", Dialect::draft7, 927);
}

}  // namespace
}  // namespace tenon::schema
