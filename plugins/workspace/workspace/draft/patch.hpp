// An overlay as a diff in git's form.
#pragma once

#include "draft/overlay.hpp"

namespace tenon::workspace {

enum class Reader : std::uint8_t {
  program,  ///< It applies, byte for byte. What is not UTF-8 text comes as a binary patch.
  person,   ///< Any encoding is shown as text, and a binary file by its name.
  skimmer,  ///< Each file comes by its name, as a binary one does. Its bytes need not be given.
};

/// One file of a diff, before or after.
struct Side {
  std::string name;
  Version version;

  bool exists() const { return version.is_blob(); }
};

/// With two names, it is a rename.
std::string patch_of(const Side& old, const Side& fresh, Reader reader);

/// `name_of` gives the name for a real path.
std::string patch_of(const Overlay& overlay, Reader reader,
                     const std::function<std::string(const std::string&)>& name_of);

}  // namespace tenon::workspace
