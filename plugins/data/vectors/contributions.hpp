#pragma once

#include "tenon/contracts/vectors.hpp"
#include "tenon/module.hpp"

namespace tenon::vectors {

Result<> upsert_items(Upsert wanted, Call& call);
Result<std::uint64_t> remove_items(const Removal& wanted, Call& call);
Result<bool> drop_collection(const Change& wanted, Call& call);
Result<std::vector<Match>> search_collection(Search wanted, Call& call);
Result<std::vector<Summary>> list_collections(const Space& wanted, Call& call);

void add_services(Module& module);
void add_verbs(Module& module);

}  // namespace tenon::vectors
