// What the host's own module is gathered from.
#pragma once

#include "cli/builtin/locked_bundles.hpp"
#include "cli/builtin/marks.hpp"
#include "cli/command.hpp"
#include "kernel/kernel.hpp"
#include "tenon/module.hpp"

namespace tenon::runtime {

void add_agents_md_verb(tenon::Module& module);
void add_command_service(tenon::Module& module);
void add_completion_verb(tenon::Module& module);
void add_doctor_verb(tenon::Module& module);
void add_module_graph_verb(tenon::Module& module);
void add_module_verbs(tenon::Module& module);
void add_services(tenon::Module& module);
void add_settings_verbs(tenon::Module& module);
void add_tool_verbs(tenon::Module& module);
void add_trust_verb(tenon::Module& module);

inline Kernel& kernel_of(const Call& call) {
  return *call.state<Kernel*>();
}

inline Verbs verbs_of(Kernel& kernel) {
  return {kernel.catalog, kernel.registry, kernel.booter, kernel.dispatcher};
}

/// For a listing, which would else be short without a word.
void warn_of_broken_modules(Kernel& kernel);

}  // namespace tenon::runtime
