// The built-in detectors. Each looks at one folder, and adds stacks, evidence and commands.
#pragma once

#include "site.hpp"

namespace tenon::project {

void detect_node(Site& site);
void detect_deno(Site& site);
void detect_rust(Site& site);
void detect_go(Site& site);
void detect_python(Site& site);
void detect_cmake(Site& site);
void detect_meson(Site& site);
void detect_maven(Site& site);
void detect_gradle(Site& site);
void detect_dotnet(Site& site);
void detect_ruby(Site& site);
void detect_php(Site& site);
void detect_elixir(Site& site);
void detect_swift(Site& site);
void detect_dart(Site& site);
void detect_zig(Site& site);
/// sbt, Haskell and Bazel, where no other stack tests the folder.
void detect_other_builds(Site& site);
/// Tauri, the desktop app, bridges, and the signs of a monorepo.
void detect_layout(Site& site);
/// These two come last, since beside another build system they usually wrap it.
void detect_just(Site& site);
void detect_make(Site& site);

}  // namespace tenon::project
