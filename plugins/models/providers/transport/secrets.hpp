// Keeps keys out of all that a server sends back.
#pragma once

#include "lenient.hpp"
#include "tenon/support/secrets.hpp"

namespace tenon::providers {

class Secrets : public SecretMask {
 public:
  /// Also shortens the message, and spells out what could steer a terminal.
  void hide_in(Failure& failure) const;
  void hide_in(Message& message) const;
};

}  // namespace tenon::providers
