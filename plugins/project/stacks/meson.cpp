#include "stacks/detectors.hpp"

namespace tenon::project {

void detect_meson(Survey& survey) {
  if (!survey.root.has_file("meson.build")) return;
  survey.found("meson", "meson.build", "a Meson project");
  survey.propose("meson setup builddir && meson compile -C builddir && meson test -C builddir");
}

}  // namespace tenon::project
