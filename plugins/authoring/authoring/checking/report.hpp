// What `module check` found.
#pragma once

#include "tenon/codec.hpp"

namespace tenon::authoring {

/// In the order in which they are shown.
enum class Topic : std::uint8_t {
  manifest,
  exports,
  abi,
  code,
  boot,
  schemas,
  names,
  data,
  arguments,
  cancellation,
  shutdown
};
constexpr auto names_of(Topic /*any*/) {
  return std::array{"manifest", "exports", "abi",       "code",         "boot",    "schemas",
                    "names",    "data",    "arguments", "cancellation", "shutdown"};
}
constexpr Topic fallback_of(Topic /*any*/) {
  return Topic::code;
}

/// A check is skipped where the module has nothing of the kind, or an earlier fault is in the way.
enum class Standing : std::uint8_t { skipped, passed, failed };
constexpr auto names_of(Standing /*any*/) {
  return std::array{"skipped", "passed", "failed"};
}

enum class Severity : std::uint8_t { error, warning };
constexpr auto names_of(Severity /*any*/) {
  return std::array{"error", "warning"};
}

struct Finding {
  Severity severity = Severity::error;
  std::string message;
  std::string hint;
  static constexpr auto fields =
      tenon::fields(field("severity", &Finding::severity), field("message", &Finding::message),
                    field("hint", &Finding::hint));
};

struct Check {
  Topic name = Topic::manifest;
  Standing status = Standing::skipped;
  std::vector<Finding> findings;
  static constexpr auto fields = tenon::fields(field("name", &Check::name), field("status", &Check::status),
                                               field("findings", &Check::findings));
};

struct Report {
  std::string name;
  std::string folder;
  Standing status = Standing::passed;
  /// How many reached a handler.
  std::size_t calls = 0;
  std::vector<Check> checks;
  static constexpr auto fields = tenon::fields(
      field("name", &Report::name), field("folder", &Report::folder), field("status", &Report::status),
      field("calls", &Report::calls), field("checks", &Report::checks));

  Report();
  /// It passes, unless a fault is or will be known.
  void ran(Topic topic);
  void fault(Topic topic, std::string message, std::string hint);
  void warn(Topic topic, std::string message, std::string hint);
  bool failed(Topic topic) const {
    return checks[static_cast<std::size_t>(topic)].status == Standing::failed;
  }

 private:
  void add(Topic topic, Finding finding);
};

std::string report_text(const Report& report);

/// "the tool 'weather_hello'".
std::string label_of(const Json& descriptor);

}  // namespace tenon::authoring
