#pragma once

#include "tenon/module.hpp"

namespace tenon::db {

void add_batch_services(Module& module);
void add_notice_services(Module& module);
void add_journal_services(Module& module);
void add_schema_verbs(Module& module);
void add_backup_verb(Module& module);
void add_copy_verb(Module& module);
void add_vetting(Module& module);
void add_doctor_check(Module& module);

/// The module's services keep a confined caller to its own. Its verbs see all.
inline Result<> refuse_confined(const Call& call) {
  if (!call.info().caller.permissions) return {};
  return fail(Code::forbidden, "a confined module may not manage the database", "Ask a person to run it.");
}

}  // namespace tenon::db
