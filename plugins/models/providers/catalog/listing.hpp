#pragma once

#include "apis/api.hpp"
#include "tenon/module.hpp"

namespace tenon::providers {

void add_catalog(Module& module, const Api& api);

}  // namespace tenon::providers
