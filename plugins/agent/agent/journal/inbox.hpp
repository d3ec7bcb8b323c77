// What other processes tell a run: messages for its next step, and aborts.
#pragma once

#include "tenon/contracts/db.hpp"

namespace tenon::agent {

struct Letter {
  std::uint64_t number = 0;
  /// None for an abort.
  std::optional<std::string> text;
};

Result<> post_letter(const Link& link, const std::string& run, const std::optional<std::string>& text);
Result<std::vector<Letter>> letters_after(const Link& link, const std::string& run, std::uint64_t number);
/// An abort is for the process that runs now, so a resume must not find one.
db::Statement forget_aborts(const std::string& run);

}  // namespace tenon::agent
