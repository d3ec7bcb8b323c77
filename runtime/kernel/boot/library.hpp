// Loads a module's library, and says what is wrong with one that does not load.
#pragma once

#include <string>

#include "kernel/catalog/library_file.hpp"
#include "tenon/abi.h"

namespace tenon::runtime {

/// The file must have passed check_library_file(). The library stays loaded for the life of the process.
/// One that `binds_itself` is linked with -z now, so only the libraries beneath it are bound lazily.
Result<const tenon_module*> load_library(const std::string& path, bool binds_itself = false);

/// How a function that finishes its sink before it returns has ended.
class Captured {
 public:
  tenon_sink sink();
  /// As the module gave it.
  std::optional<Error> error() const;
  /// The result's JSON text. `step` names the function, for messages.
  Result<std::string> take(std::string_view step);

 private:
  bool finished_ = false;
  tenon_status status_ = TENON_OK;
  std::string json_;
};

/// The JSON text that the library describes itself with.
Result<std::string> describe_library(const tenon_module& table);

}  // namespace tenon::runtime
