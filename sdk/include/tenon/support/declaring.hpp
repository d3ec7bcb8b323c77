// For contracts whose kinds have a struct as their descriptor.
#pragma once

#include "tenon/declaration.hpp"

namespace tenon::detail {

/// Each member of the object becomes one of the descriptor.
template <class Value>
void set_members(Declaration<Value>& declared, const Json& members) {
  for (const auto& [key, value] : members.items()) declared.set(key.c_str(), value);
}

}  // namespace tenon::detail
