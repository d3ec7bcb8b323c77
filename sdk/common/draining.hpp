// How a module with routes learns that their server is stopping.
#pragma once

#include <string_view>

namespace tenon::server {

/// `Result<>(const Nothing&, Call&)`, once a listener with the module's routes takes no more requests. A call
/// that waits for another request should then end, or the drain waits for it in vain.
inline constexpr std::string_view drain_kind = "tenonDrain";

}  // namespace tenon::server
