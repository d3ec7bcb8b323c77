// What a model is shown of a command's long output.
#pragma once

#include <string>
#include <string_view>

namespace tenon::sandbox {

struct Printed {
  /// Each is empty, or ends in a newline.
  std::string out;
  std::string err;
  bool failed = false;

  bool is_long() const;
  /// The ends of each stream and, after a failure, the lines between them that tell of it. Each gap names its
  /// lines, as they count in `out` followed by `err`.
  std::string abridged() const;
};

}  // namespace tenon::sandbox
