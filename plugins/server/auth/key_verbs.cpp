#include "common/duration.hpp"
#include "contributions.hpp"
#include "keys.hpp"

namespace tenon::auth {
namespace {

struct CreateInput {
  std::string name = "unnamed";
  Role role = Role::agent;
  std::string expires = "90d";
  static constexpr auto fields = tenon::fields(
      field("name", &CreateInput::name, "Whose it is").positional().not_empty().defaulted(),
      field("role", &CreateInput::role, "A staff key can do all that you can at this terminal").defaulted(),
      field("expires", &CreateInput::expires, "After how long, such as 30s, 15m, 12h or 90d; or never")
          .defaulted());
};

struct RevokeInput {
  std::string id;
  static constexpr auto fields =
      tenon::fields(field("id", &RevokeInput::id, "From `auth key list`").positional().not_empty());
};

Result<std::optional<std::int64_t>> lifetime_of(std::string_view text) {
  if (text == "never") return std::nullopt;
  const auto lifetime = parse_duration(text, "smhd");
  if (lifetime && lifetime->count() > 0 && *lifetime <= std::chrono::days(36500))
    return std::chrono::milliseconds(*lifetime).count();
  return fail_at("/expires", concat("'", text, "' is no lifetime"),
                 "Write it like 30s, 15m, 12h or 90d, or say never.");
}

Result<NewKey> create(const CreateInput& input, Call& call) {
  TENON_TRY(lifetime, lifetime_of(input.expires));
  TENON_TRY(made, create_key(call, input.name, input.role, lifetime));
  if (call.wants_text()) {
    call.print_error(concat("Made the ", name_of(made.role), " key ", made.id, ", which ",
                            made.expires ? "expires at " + *made.expires : "never expires",
                            ". It is shown only now.\n"));
  }
  return std::move(made);
}

}  // namespace

void add_key_verbs(Module& module) {
  module.verb("auth key create", "Make an API key for the server", create).render([](const NewKey& made) {
    return made.key + '\n';
  });
  module
      .verb("auth key list", "List the API keys", [](const Nothing&, Call& call) { return list_keys(call); })
      .read_only();
  module
      .verb("auth key revoke", "End an API key, from its next request on",
            [](const RevokeInput& input, Call& call) { return revoke_key(call, input.id); })
      .idempotent();
}

}  // namespace tenon::auth
