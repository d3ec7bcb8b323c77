// The rules that hold without any setting.
#pragma once

#include "rules/layout.hpp"

namespace tenon::workspace {

void add_default_rules(Layout& layout, const Instance& instance);

}  // namespace tenon::workspace
