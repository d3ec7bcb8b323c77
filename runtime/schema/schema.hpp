// JSON Schema 2020-12 and draft 7: compile once, then check any number of values.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tenon/error.hpp"
#include "tenon/json.hpp"

namespace tenon::schema {

enum class Dialect { draft2020_12, draft7 };

struct Violation {
  /// A JSON pointer into the instance. For an unknown or a missing member, it names that member.
  std::string path;
  std::string keyword;     ///< Such as "type"; "limit" where the check was given up.
  std::string message;     ///< Such as "expected a string, got the number 7".
  std::string suggestion;  ///< The nearest known key or enum value, or empty.
};

struct Options {
  /// Other documents, by URI, that `$ref` or `$schema` may name. Nothing is ever fetched.
  std::map<std::string, Json> documents;
  Dialect dialect = Dialect::draft2020_12;  ///< For a schema without `$schema`.
  /// Those of common/formats.hpp. By the standard, `format` is only a remark.
  bool checks_formats = false;
};

struct Program;

/// Cheap to copy and safe to use from many threads. It keeps no reference to any argument.
class Schema {
 public:
  /// Refuses a malformed schema with Code::validation, naming the place in it and the fix.
  static Result<Schema> compile(const Json& schema, const Options& options = {});

  /// False, too, where the answer would take more than the limits allow.
  bool accepts(const Json& instance) const;

  /// Empty exactly where `accepts` is true, and then just as fast. A `most` of 0 counts as 1.
  std::vector<Violation> check(const Json& instance, std::size_t most = 8) const;

 private:
  explicit Schema(std::shared_ptr<const Program> program) : program_(std::move(program)) {}

  std::shared_ptr<const Program> program_;
};

/// "/edits/0/old" becomes "edits[0].old". Odd keys are quoted and long ones are cut.
std::string readable_path(std::string_view pointer);

/// A validation error that reads "SUBJECT: path: message; path: message".
Error to_error(const std::vector<Violation>& violations, std::string_view subject);

}  // namespace tenon::schema
