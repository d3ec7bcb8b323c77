// The schemes themselves. They do no I/O.
#pragma once

#include "tenon/contracts/signatures.hpp"

namespace tenon::signatures {

Result<Headers> sign_body(const Signing& wanted, std::string_view body, std::int64_t now_seconds);
Result<Verified> verify_body(const Verifying& wanted, std::string_view body, std::int64_t now_seconds);
std::string new_secret();

}  // namespace tenon::signatures
