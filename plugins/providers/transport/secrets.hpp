// Keeps keys out of all that a server sends back.
#pragma once

#include "lenient.hpp"

namespace tenon::providers {

class Secrets {
 public:
  void add(std::string_view secret);

  /// Also shortens the message, and spells out what could steer a terminal.
  void hide_in(Failure& failure) const;
  void hide_in(Message& message) const;

  /// For text that arrives in pieces: takes from `pending` all that cannot be the start of a secret.
  std::string release(std::string& pending) const;

 private:
  void hide(std::string& text, std::size_t shortest) const;
  void hide_in(Json& value) const;

  std::vector<std::string> secrets_;
};

}  // namespace tenon::providers
