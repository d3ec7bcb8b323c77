// An overlay as a diff in git's form.
#pragma once

#include "draft/overlay.hpp"

namespace tenon::workspace {

enum class Reader : std::uint8_t {
  program,  ///< It applies, byte for byte. What is not UTF-8 text comes as a binary patch.
  person,   ///< Any encoding is shown as text, and a binary file by its name.
};

/// `name_of` gives the name for a real path.
std::string patch_of(const Overlay& overlay, Reader reader,
                     const std::function<std::string(const std::string&)>& name_of);

}  // namespace tenon::workspace
