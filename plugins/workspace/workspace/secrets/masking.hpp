// What an agent may see of a file that holds secrets. This does no I/O.
#pragma once

#include <string>
#include <vector>

#include "common/secret_files.hpp"

namespace tenon::workspace {

struct Masked {
  /// As long as the file, since programs take its size from its folder. Equal to it if it holds no secret.
  std::string text;
  /// Of the variables whose values are masked.
  std::vector<std::string> names;
};

/// The lines that are also in `sample`, the public example of that file, are no secrets.
Masked mask_secrets(SecretForm form, std::string_view content, std::string_view sample = {});

}  // namespace tenon::workspace
