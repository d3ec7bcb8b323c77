// One file a saved server, which only its owner can read.
#pragma once

#include "tenon/contracts/remotes.hpp"
#include "tenon/module.hpp"

namespace tenon::remotes {

void add_find_service(Module& module);
void add_remote_verbs(Module& module);

using Contexts = std::map<std::string, Context>;

Result<Contexts> read_contexts(const Instance& instance);
Result<> save_context(const Instance& instance, const std::string& name, const Context& context);
Result<> remove_context(const Instance& instance, const std::string& name);

/// In the one spelling under which it is saved.
Result<std::string> base_url_of(std::string_view text);
std::optional<std::string> key_in_environment();

}  // namespace tenon::remotes
