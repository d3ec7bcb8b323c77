// The kind `doctorCheck`, which `tenon doctor` calls:
//   module.contribute("doctorCheck", "NAME", check)   with   Result<std::vector<Finding>> check(const
//   Nothing&, Call&)
#pragma once

#include <string>

#include "tenon/codec.hpp"

namespace tenon::doctor {

enum class Health : std::uint8_t { ok, warning, failed };
constexpr auto names_of(Health /*any*/) {
  return std::array{"ok", "warning", "failed"};
}

struct Finding {
  Health status = Health::ok;
  std::string message;
  std::string hint;

  static constexpr auto fields =
      tenon::fields(field("status", &Finding::status), field("message", &Finding::message),
                    field("hint", &Finding::hint, "The fix").defaulted());
};

}  // namespace tenon::doctor
