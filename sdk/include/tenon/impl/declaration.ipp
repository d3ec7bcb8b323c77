// The bodies of declaration.hpp.
#pragma once

#include "tenon/declaration.hpp"

namespace tenon {

void detail::set_member(Json& object, const char* key, Json&& value) {
  object[key] = std::move(value);
}

}  // namespace tenon
