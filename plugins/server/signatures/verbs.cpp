#include "contributions.hpp"
#include "schemes.hpp"
#include "tenon/support/clock.hpp"
#include "tenon/support/file.hpp"

namespace tenon::signatures {
namespace {

struct SignInput {
  std::string secret_env;
  std::optional<std::string> id;
  Scheme scheme = Scheme::standard;
  static constexpr auto fields = tenon::fields(
      field("secretEnv", &SignInput::secret_env, "The variable that holds the secret")
          .positional()
          .not_empty(),
      field("id", &SignInput::id, "By default a new one"), field("scheme", &SignInput::scheme).defaulted());
};

struct Secret {
  std::string secret;
  static constexpr auto fields = tenon::fields(field("secret", &Secret::secret));
};

Result<Headers> sign_typed(const SignInput& input, Call& call) {
  TENON_TRY(secrets, secrets_in(input.secret_env));
  TENON_TRY(body, call.read_all());
  return sign_body({input.scheme, secrets, input.id.value_or("msg_" + random_token())}, body,
                   now_ms() / 1000);
}

std::string header_lines(const Headers& headers) {
  std::string text;
  for (const auto& [name, value] : headers) text += concat(name, ": ", value, '\n');
  return text;
}

}  // namespace

void add_verbs(Module& module) {
  module
      .verb("signature secret", "Make a secret for signed webhooks",
            [](const Nothing& /*input*/, Call& /*call*/) -> Result<Secret> { return Secret{new_secret()}; })
      .read_only()
      .render([](const Secret& made) { return made.secret + '\n'; });
  module.verb("signature sign", "Print the headers that sign the standard input", sign_typed)
      .read_only()
      .render(header_lines);
}

}  // namespace tenon::signatures
