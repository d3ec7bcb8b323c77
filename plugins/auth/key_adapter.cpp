#include "contributions.hpp"
#include "keys.hpp"
#include "tenon/contracts/server.hpp"

namespace tenon::auth {
namespace {

Result<std::optional<server::Identity>> identify_by_key(const server::Request& request, Call& call) {
  constexpr std::string_view scheme = "bearer ";
  const auto header = request.header("authorization");
  if (lower_case(header.substr(0, scheme.size())) != scheme) return std::nullopt;
  const auto secret = trim(header.substr(scheme.size()));
  if (!secret.starts_with(key_prefix)) return std::nullopt;

  TENON_TRY(key, find_key(call, secret));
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
