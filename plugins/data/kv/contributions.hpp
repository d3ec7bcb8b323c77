#pragma once

#include "tenon/contracts/kv.hpp"
#include "tenon/module.hpp"

namespace tenon::kv {

Result<std::optional<Entry>> get_entry(const Lookup& wanted, Call& call);
Result<Entry> set_entry(const Write& wanted, Call& call);
Result<bool> remove_entry(const Removal& wanted, Call& call);
Result<std::vector<std::string>> list_keys(const Range& wanted, Call& call);

void add_services(Module& module);
void add_verbs(Module& module);

}  // namespace tenon::kv
