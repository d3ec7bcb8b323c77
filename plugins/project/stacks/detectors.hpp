// The built-in detectors. Each looks at the root, and adds stacks, evidence and commands.
#pragma once

#include "survey.hpp"

namespace tenon::project {

void detect_node(Survey& survey);
/// Proposes a command only where no package script was of use.
void detect_rust(Survey& survey);
void detect_go(Survey& survey);
void detect_python(Survey& survey);
void detect_cmake(Survey& survey);
void detect_meson(Survey& survey);
void detect_maven(Survey& survey);
void detect_gradle(Survey& survey);
/// Tauri, the desktop app, bridges, and the members of `apps/`, `packages/` and `bridges/`.
void detect_layout(Survey& survey);
/// Comes last, since a Makefile beside another build system usually wraps it.
void detect_make(Survey& survey);

}  // namespace tenon::project
