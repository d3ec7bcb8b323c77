#pragma once

#include "tenon/contracts/memory.hpp"
#include "tenon/module.hpp"

namespace tenon::memory {

Result<Note> remember_note(const Remembering& wanted, Call& call);
Result<std::vector<Note>> recall_notes(const Recalling& wanted, Call& call);
Result<std::vector<Note>> list_notes(const Listing& wanted, Call& call);
Result<std::uint64_t> forget_notes(const Forgetting& wanted, Call& call);

/// A line for each.
std::string notes_text(const std::vector<Note>& notes);

void add_services(Module& module);
void add_tool(Module& module);
void add_verbs(Module& module);

}  // namespace tenon::memory
