#include "contributions.hpp"
#include "keys.hpp"
#include "tenon/support/bearer.hpp"

namespace tenon::auth {
namespace {

Result<std::optional<server::Identity>> identify_by_key(const server::Request& request, Call& call) {
  const auto secret = server::bearer_token(request, key_prefix);
  if (!secret) return std::nullopt;

  TENON_TRY(key, find_key(call, *secret));
  if (!key || key->status != Standing::active) {
    return fail(Code::unauthorized, concat("the key is ", key ? name_of(key->status) : "not known"),
                "On the server, `tenon auth key create` makes a new one.");
  }
  return server::Identity{"key:" + key->id, key->name,
                          key->role == Role::staff ? Audience::staff : Audience::agent};
}

}  // namespace

void add_key_adapter(Module& module) {
  module.contribute(std::string(server::auth_adapter_kind), "keys", identify_by_key);
}

}  // namespace tenon::auth
