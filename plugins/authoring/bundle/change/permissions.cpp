#include "change/permissions.hpp"

#include "format/platform.hpp"

namespace tenon::bundle {

std::vector<ModulePermission> permissions_of(const Manifest& manifest, const Manifest* earlier) {
  return earlier == nullptr ? permissions_in(manifest.document)
                            : permissions_in(manifest.document, earlier->document);
}

std::string modules_text(const std::vector<ModuleReport>& modules) {
  std::string text;
  for (const auto& [name, version, platform, permissions] : modules) {
    text += concat("  ", name, ' ', version, platform == any_platform ? "" : concat(" (", platform, ')'),
                   permissions.empty() ? " is only data, and has no permissions\n" : " has permission to:\n");
    for (const ModulePermission& it : permissions)
      text += concat("    - ", it.text, it.is_new ? " (NEW)\n" : "\n");
  }
  return text;
}

}  // namespace tenon::bundle
