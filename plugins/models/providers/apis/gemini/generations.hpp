// What changed with Gemini 3.
#pragma once

#include "lenient.hpp"

namespace tenon::providers {

inline bool is_early_gemini(std::string_view id) {
  return contains_any(id, {"gemini-1", "gemini-2"});
}

/// Whether the first call of each turn must have a signature.
inline bool checks_signatures(std::string_view id) {
  return contains(id, "gemini") && !is_early_gemini(id);
}

/// What Google documents for a call that no Gemini model made.
inline constexpr std::string_view foreign_signature = "skip_thought_signature_validator";

}  // namespace tenon::providers
