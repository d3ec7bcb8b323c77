#pragma once

#include "tenon/tenon.hpp"

namespace tenon::bundle {

void add_pack(Module& module);
void add_keygen(Module& module);
void add_sign(Module& module);
void add_trust(Module& module);
void add_verify(Module& module);
/// `bundle install` and `bundle upgrade`.
void add_install(Module& module);
void add_list(Module& module);
void add_remove(Module& module);
/// `bundle rollback` and `bundle history`.
void add_rollback(Module& module);
/// `bundle lock` and `bundle sync`.
void add_lock(Module& module);
/// `bundle source`, `bundle search` and `bundle publish`.
void add_sources(Module& module);
void add_export(Module& module);

}  // namespace tenon::bundle
