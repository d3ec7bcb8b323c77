// Expected failures: a code for programs, a cause and a fix for people.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>
#include <vector>

#include "tenon/linkage.hpp"

namespace tenon {

enum class Code {
  not_found,
  unauthorized,
  forbidden,
  conflict,
  validation,
  db_busy,
  read_only,
  approval_required,
  timeout,
  cancelled,
  unavailable,
  internal,
};

inline constexpr std::array<std::string_view, 12> code_names{
    "not_found", "unauthorized",      "forbidden", "conflict",  "validation",  "db_busy",
    "read_only", "approval_required", "timeout",   "cancelled", "unavailable", "internal"};

constexpr std::string_view name_of(Code code) {
  return code_names[static_cast<std::size_t>(code)];
}

/// A name that this SDK does not know counts as `internal`.
constexpr Code code_named(std::string_view name) {
  for (std::size_t i = 0; i < code_names.size(); ++i) {
    if (code_names[i] == name) return static_cast<Code>(i);
  }
  return Code::internal;
}

/// What a program may branch on, beside the code. The message is for people, and may change.
struct ErrorDetail {
  /// A fixed word in snake_case, from the contract of whatever failed.
  std::string reason;
  /// Where the input is wrong, as a JSON pointer such as "/edits/0/old". Empty where no one field is.
  std::string field{};
  /// Where more than one is wrong.
  std::vector<std::string> other_fields{};
};

struct Error {
  Code code = Code::internal;
  std::string message;  ///< The cause.
  std::string hint;     ///< The fix.
  std::optional<ErrorDetail> detail{};

  bool has_reason(std::string_view reason) const { return detail && detail->reason == reason; }
};

template <class T = void>
using Result = tl::expected<T, Error>;

[[gnu::cold]] TENON_INLINE tl::unexpected<Error> fail(Error error);

[[gnu::cold]] TENON_INLINE tl::unexpected<Error> fail(Code code, std::string message, std::string hint = {});

/// The reason of an error whose value does not fit a schema, or the rules of its field.
inline constexpr std::string_view invalid_value = "invalid_value";

/// A validation error that names the field at fault, so that a form can mark it. `field` is a JSON pointer.
[[gnu::cold]] TENON_INLINE tl::unexpected<Error> fail_at(std::string field, std::string message,
                                                         std::string hint = {});

/// In a `catch` block: the exception being handled.
TENON_INLINE Error current_error();

}  // namespace tenon

/// Returns the error of a failed Result from the enclosing function.
#define TENON_CHECK(...)                                        \
  do {                                                          \
    if (auto&& tenon_checked = (__VA_ARGS__); !tenon_checked) { \
      return ::tenon::fail(tenon_checked.error());              \
    }                                                           \
  } while (false)

/// Declares `name` as the value of a Result, or returns its error from the enclosing function.
// NOLINTBEGIN(bugprone-macro-parentheses): `name` is being declared
#define TENON_TRY(name, ...)                                                  \
  auto name##_result = (__VA_ARGS__);                                         \
  if (!name##_result) return ::tenon::fail(std::move(name##_result.error())); \
  auto& name = *name##_result
// NOLINTEND(bugprone-macro-parentheses)

#ifndef TENON_COMPILED_SDK
#include "tenon/impl/error.ipp"
#endif
