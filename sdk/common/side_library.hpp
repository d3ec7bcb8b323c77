// A module pays at its boot for every shared library that it links. Where most of its calls do without a
// costly one, a small library beside the module links that, and exports a table of its functions.
#pragma once

#include <dlfcn.h>

#include "tenon/instance.hpp"

namespace tenon {

/// The object `symbol` of the library `file` in the module's folder. The library stays loaded.
template <class Table>
Result<const Table*> load_side_library(const Instance& instance, std::string_view file, const char* symbol,
                                       std::string_view hint) {
  void* library = ::dlopen((instance.folder() / file).c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  if (const void* table = library == nullptr ? nullptr : ::dlsym(library, symbol))
    return static_cast<const Table*>(table);
  return fail(Code::unavailable, concat("cannot load a library: ", ::dlerror()), std::string(hint));
}

}  // namespace tenon
