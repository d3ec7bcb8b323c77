// How a module ends a process of its own that keeps the database locked.
#pragma once

#include <string_view>

namespace tenon::db {

/// `Result<bool>(const Nothing&, Call&)`, for whether it has ended one. It is called when a write has waited
/// in vain.
inline constexpr std::string_view unlocker_kind = "tenonUnlocker";

}  // namespace tenon::db
