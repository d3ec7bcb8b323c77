#include "setup.hpp"

namespace tenon::channels {
namespace {

/// It adds the names of that kind's adapters to `known`.
Result<std::optional<Part>> find_part(std::string_view kind, const Setup& setup,
                                      std::vector<std::string>& known, const Call& call) {
  TENON_TRY(descriptors, call.use(host::contributions, {std::string(kind)}));
  for (const Json& descriptor : descriptors) {
    if (const std::string name(text_of(descriptor, "name")); name != setup.adapter) {
      if (!has(known, name)) known.push_back(name);
      continue;
    }
    TENON_TRY(capabilities, decode<Capabilities>(descriptor));
    auto valid = capabilities.settings_schema
                     ? call.use(host::validate, {*capabilities.settings_schema, setup.channel.settings})
                     : Result<>();
    if (!valid)
      valid.error().message = concat("setting channels.", setup.channel.name, ": ", valid.error().message);
    TENON_CHECK(valid);
    return Part{std::string(text_of(descriptor, "module")), std::move(capabilities)};
  }
  return std::nullopt;
}

}  // namespace

std::vector<std::string> channel_names(const Call& call) {
  std::vector<std::string> names;
  for (const auto& [name, settings] : call.instance().setting("channels").items()) names.push_back(name);
  return names;
}

Result<Setup> setup_of(const std::string& name, const Call& call) {
  const Json& settings = member(call.instance().setting("channels"), name);
  if (settings.is_null()) {
    return fail(Code::not_found, concat("no channel is named '", name, "'"),
                did_you_mean(name, channel_names(call), "Add it to the setting `channels`."));
  }
  TENON_TRY(setup, decode<Setup>(settings));
  if (setup.run && setup.job)
    return fail(Code::validation, concat("the channel '", name, "' has both `run` and `job`"),
                "Keep one of them.");
  setup.channel = {name, settings};
  for_each_field<Setup>([&](const auto& own) { setup.channel.settings.erase(std::string(own.rules.name)); });
  std::vector<std::string> known;
  TENON_TRY(sender, find_part(sender_kind, setup, known, call));
  TENON_TRY(receiver, find_part(receiver_kind, setup, known, call));
  if (!sender && !receiver) {
    return fail(Code::validation,
                concat("no module has the adapter '", setup.adapter, "' of channel '", name, "'"),
                concat("The adapters are: ", join(known, ", "), '.'));
  }
  setup.sender = std::move(sender);
  setup.receiver = std::move(receiver);
  return std::move(setup);
}

}  // namespace tenon::channels
