// The programs that checks commonly need, and how to get each.
#pragma once

#include <string>
#include <string_view>

namespace tenon::checks {

bool is_known_program(std::string_view name);
/// Whether a project gets it through its package.json.
bool is_node_dependency(std::string_view name);

/// "uv is not installed"
std::string absence_of(std::string_view program);
/// The fix, as a sentence.
std::string install_hint(std::string_view program);

}  // namespace tenon::checks
