// How a module tells a server's /health that requests cannot be served.
#pragma once

#include <string_view>

namespace tenon::server {

/// `Result<>(const Nothing&, Call&)`. It is called once a second at most, and has two seconds.
inline constexpr std::string_view health_kind = "tenonHealth";

}  // namespace tenon::server
