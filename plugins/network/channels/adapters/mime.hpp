// A message as a mail (RFC 5322, 2045 to 2047). Whatever its texts hold, it is ASCII in short lines, and they
// stay texts. It does no I/O.
#pragma once

#include "tenon/contracts/channels.hpp"

namespace tenon::channels {

struct Author {
  std::string address;
  std::string name;
};

/// Both addresses have passed smtp::is_address(). `id` is letters and digits.
std::string compose_mail(const Author& author, const Message& message, const std::string& id,
                         std::int64_t time_ms);
/// Without its angle brackets.
std::string message_id_of(const Author& author, const std::string& id);

}  // namespace tenon::channels
