// What modules have to say when `tenon serve` starts. To add a line, a module requires nothing.
#pragma once

#include <string>
#include <string_view>

#include "tenon/codec.hpp"

namespace tenon::server {

/// `Result<std::string>(const Started&, Call&)` gives a line for whoever started the server, or an empty one.
/// The first request waits for it. Its failure is only logged.
inline constexpr std::string_view announcement_kind = "announcement";

struct Started {
  std::string url;
  bool at_terminal = false;
  static constexpr auto fields = tenon::fields(
      field("url", &Started::url, "http://HOST:PORT"),
      field("atTerminal", &Started::at_terminal,
            "The line goes to a person's terminal. Otherwise it may be logged, and must hold no secret"));
};

}  // namespace tenon::server
