#include "transport/key.hpp"

#include <cstdlib>

#include "common/secret_command.hpp"

namespace tenon::providers {
namespace {

Result<std::string> checked_key(std::string_view key, std::string_view source) {
  if (std::ranges::none_of(key, [](unsigned char letter) { return letter <= ' ' || letter > '~'; }))
    return std::string(key);
  return fail(Code::validation, concat(source, " holds a space or another character that no key has"),
              "Copy the key again.");
}

}  // namespace

Result<std::string> PrintedKeys::of(Call& call, const std::vector<std::string>& command) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (const auto found = known_.find(command); found != known_.end() && now < found->second.until)
    return found->second.key;
  const Wakeup stop;
  const auto watch = call.on_cancel([&] { stop.raise(); });
  const auto printed = secrets::printed_by(command, call.instance().root(), &stop);
  if (!printed || trim(*printed).empty()) {
    return fail(
        Code::unavailable,
        concat("its key is missing: ", printed ? "its command printed nothing" : printed.error().message),
        concat("See that `", command[0], "` prints the key, or change the provider's apiKeyCommand."));
  }
  TENON_TRY(key, checked_key(trim(*printed), concat("the output of ", command[0])));
  known_[command] = {key, now + std::chrono::minutes(3)};
  return std::move(key);
}

Result<std::string> key_for(Call& call, std::string_view provider, const Endpoint& endpoint) {
  const std::string variable = endpoint.api_key_env.value_or("");
  const auto setting = concat("providers.", provider, ".apiKeyEnv");
  // Someone who pastes the key itself there must not find it in a log.
  if (contains_any(variable, {"-", " ", ".", "/"}) || variable.starts_with("AIza") || variable.size() > 48) {
    return fail(Code::validation, concat(setting, " is not the name of an environment variable"),
                "Put the key into a variable, and name that variable there.");
  }
  const char* value = std::getenv(variable.c_str());
  if (const auto key = trim(value == nullptr ? "" : value); !key.empty()) return checked_key(key, variable);
  if (endpoint.api_key_command && !endpoint.api_key_command->empty())
    return call.state<PrintedKeys>().of(call, *endpoint.api_key_command);
  if (variable.empty()) return std::string();
  return fail(Code::validation, concat("its key is missing: ", variable, " is not set"),
              concat("Export ", variable, ", or set ", setting, " to another name, or to \"\" for no key."));
}

}  // namespace tenon::providers
