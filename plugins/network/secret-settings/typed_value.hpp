// Reads a secret's value from the standard input.
#pragma once

#include <termios.h>

#include "tenon/call.hpp"

namespace tenon::secrets {

/// At a terminal it asks for one line, which is not shown.
inline Result<std::string> read_value(const std::string& name, Call& call) {
  termios before{};
  if (call.info().caller.transport != "terminal" || ::tcgetattr(STDIN_FILENO, &before) != 0)
    return call.read_all().map(decode_text);
  termios silent = before;
  silent.c_lflag = (silent.c_lflag & ~tcflag_t{ECHO}) | ECHONL;
  ::tcsetattr(STDIN_FILENO, TCSAFLUSH, &silent);
  call.print_error(concat("The value of ", name, " (not shown): "));
  std::array<char, 4096> line{};
  const auto count = call.read(line);
  ::tcsetattr(STDIN_FILENO, TCSAFLUSH, &before);
  return count.map([&](std::size_t size) { return std::string(line.data(), size); });
}

}  // namespace tenon::secrets
