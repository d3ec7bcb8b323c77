#pragma once

#include "apis/api.hpp"
#include "tenon/module.hpp"

namespace tenon::providers {

void add_provider(Module& module, const Api& api);

}  // namespace tenon::providers
