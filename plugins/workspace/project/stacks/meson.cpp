#include "common/workspace_members.hpp"
#include "stacks/detectors.hpp"

namespace tenon::project {

void detect_meson(Site& site) {
  if (!site.files.has_file("meson.build") || site.is_built_from_above()) return;
  if (!site.is_root() &&
      calls_of("project", without_comments(site.text("meson.build").value_or(""), hash_comments)).empty())
    return;
  site.found("meson", "meson.build", "a Meson project");
  site.propose({"meson setup builddir && meson compile -C builddir && meson test -C builddir"});
}

}  // namespace tenon::project
