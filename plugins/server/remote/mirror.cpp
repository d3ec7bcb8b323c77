#include "mirror.hpp"

#include "catalog.hpp"
#include "remote_call.hpp"
#include "tenon/support/url.hpp"

namespace tenon::remote {
namespace {

/// These are about this machine: its saved servers, and a script that its shell runs.
bool stays_local(const Json& descriptor) {
  return text_of(descriptor, "module") == "remotes" || text_of(descriptor, "name") == "completion";
}

void mirror_one(Module& module, const Peer& peer, api::Kind kind, const Json& descriptor) {
  if (kind == api::Kind::verb && stays_local(descriptor)) return;
  const std::string name(text_of(descriptor, "name"));
  auto declared =
      module.contribute(std::string(name_of(kind)), name, [&peer, kind, name](const Json& input, Call& call) {
        return call_remotely(peer, {kind, name, input}, call);
      });
  for (const auto& [key, value] : descriptor.items()) declared.set(key.c_str(), value);
  // The server decides, by the key's role.
  if (kind == api::Kind::verb) declared.audience(Audience::all);
  declared.set("needsApproval", false);
}

}  // namespace

Result<> mirror_server(Instance& instance, Module& module) {
  const char* wanted = std::getenv("TENON_REMOTE");
  if (wanted == nullptr || *wanted == '\0') return {};
  TENON_TRY(context, instance.use(remotes::find, {wanted}));
  if (!context.key) {
    return fail(Code::unauthorized, concat("there is no key for ", context.url),
                "Set TENON_API_KEY, or save it with `tenon remote add`. On the server, `tenon auth key "
                "create` makes one.");
  }
  if (!url::parse(context.url).value_or(url::Url()).is_private())
    instance.log_warning(context.url, " has no TLS, so others on the network can read the key");
  const Peer& peer = instance.emplace<Peer>(Peer{context.url, *context.key});
  TENON_TRY(catalog, catalog_of(peer, instance));
  for (const Json& verb : catalog.verbs) mirror_one(module, peer, api::Kind::verb, verb);
  for (const Json& tool : catalog.tools) mirror_one(module, peer, api::Kind::tool, tool);
  return {};
}

}  // namespace tenon::remote
