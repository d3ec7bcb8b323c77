// For a module whose manifest says "servesConfined": keeps a call within what its caller may reach.
#pragma once

#include <string_view>

#include "tenon/caller.hpp"
#include "tenon/support/paths.hpp"

namespace tenon {

/// `path` is absolute, normal and holds no link.
inline Result<> permit_path(const Caller& caller, std::string_view path, bool write) {
  if (!caller.permissions || lies_in_any(path, write ? caller.permissions->write : caller.permissions->read))
    return {};
  const char* access = write ? "write" : "read";
  return fail(Code::forbidden, concat("the calling module may not ", access, ' ', path),
              concat("Its author can add the path to permissions.", access, " in its manifest."));
}

inline Result<> permit_network(const Caller& caller) {
  if (!caller.permissions || caller.permissions->network) return {};
  return fail(Code::forbidden, "the calling module may not use the network",
              "Its author can set permissions.network in its manifest.");
}

}  // namespace tenon
