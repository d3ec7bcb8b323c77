// ECMA-262 regular expressions on PCRE2, with a bound on work and memory.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tenon/error.hpp"

struct pcre2_real_code_8;

namespace tenon::schema {

/// What is left for all the searches of one check. Each search adds to it in proportion to its text.
struct SearchBudget {
  std::int64_t steps = 10'000'000;
  /// Processor time, for the work that steps cannot see, such as comparing a back reference.
  std::chrono::nanoseconds time = std::chrono::seconds(1);
  std::int64_t spent = 0;  ///< The steps taken, for the caller to read and reset.
};

class Pattern {
 public:
  enum class Outcome { found, absent, too_costly, not_utf8 };

  static Result<Pattern> compile(std::string_view source);

  /// Looks anywhere in `text`. Safe from many threads.
  Outcome search(std::string_view text, SearchBudget& budget) const;

  const std::string& source() const { return source_; }

 private:
  struct Release {
    void operator()(pcre2_real_code_8* code) const;
  };
  using Compiled = std::unique_ptr<pcre2_real_code_8, Release>;

  std::string source_;
  Compiled code_;
};

}  // namespace tenon::schema
