#include "resolution.hpp"

#include "tenon/contracts/host.hpp"

namespace tenon::model {
namespace {

constexpr std::uint64_t usual_context_tokens = 128'000;

/// Each API's presets, under the user's own settings.
Json known_providers(const std::vector<Json>& apis, const Json& configured) {
  Json known(Json::value_t::object);
  for (const Json& api : apis) {
    for (const auto& [name, preset] : member(api, "presets").items()) {
      if (known.contains(name)) continue;
      known[name] = preset;
      known[name]["api"] = text_of(api, "name");
    }
  }
  for (const auto& [name, settings] : configured.items()) {
    known[name].merge_patch(settings);
    // Its nulls are for the provider, where they remove a member from each request.
    if (settings.contains("body")) known[name]["body"] = settings["body"];
  }
  return known;
}

std::vector<std::string> keys_of(const Json& object) {
  std::vector<std::string> keys;
  for (const auto& [key, value] : object.items()) keys.push_back(key);
  return keys;
}

std::string_view variable_named(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return trim(value == nullptr ? "" : value);
}

/// Puts each {VARIABLE} in. Its value is one word, so that it cannot lead the key to another domain.
Result<std::string> filled_in(std::string address, std::string_view provider) {
  for (auto open = address.find('{'); address.find('}', open) != std::string::npos;
       open = address.find('{')) {
    const auto length = address.find('}', open) - open + 1;
    const std::string name = address.substr(open + 1, length - 2);
    const auto value = variable_named(name);
    if (value.empty() ||
        !std::ranges::all_of(value, [](unsigned char it) { return std::isalnum(it) != 0 || it == '-'; })) {
      return fail(
          Code::validation,
          concat("the address of provider '", provider, "' needs ", name,
                 value.empty() ? ", which is not set" : " to be one word of letters, digits and dashes"),
          concat("Export ", name, ", or set providers.", provider, ".baseUrl."));
    }
    address.replace(open, length, value);
  }
  return address;
}

}  // namespace

double Prices::of(const Usage& usage) const {
  const auto tokens = [](std::uint64_t count) { return static_cast<double>(count) / 1e6; };
  const auto fresh = usage.input - std::min(usage.input, usage.cache_read + usage.cache_write);
  return tokens(fresh) * input + tokens(usage.cache_read) * cache_read.value_or(input) +
         tokens(usage.cache_write) * cache_write.value_or(input) + tokens(usage.output) * output;
}

Result<Traits> traits_in(const Json& provider, const std::string& id) {
  const Json& models = member(provider, "models");
  Json described = member(models, "*");
  described.merge_patch(models.contains(id) ? models[id] : Json::object());
  return decode<Traits>(std::move(described));
}

Result<Resolved> resolve_name(const Call& call, const std::optional<std::string>& name) {
  const Json& preferred = call.instance().setting("model");
  const std::string whole = name.value_or(preferred.is_string() ? preferred.get<std::string>() : "");
  TENON_TRY(apis, call.use(host::contributions, {std::string(provider_kind)}));
  const Json known = known_providers(apis, call.instance().setting("providers"));
  const auto choices = [&] { return concat("The providers are: ", join(keys_of(known), ", "), '.'); };
  const auto colon = whole.find(':');
  if (colon == std::string::npos || colon + 1 == whole.size()) {
    return fail(Code::validation,
                whole.empty() ? "no model is named" : concat("'", whole, "' is not PROVIDER:ID"),
                concat("Give --model PROVIDER:ID, or set `model` in the settings. ", choices()));
  }
  Resolved found{.facts = {whole}, .provider = whole.substr(0, colon), .id = whole.substr(colon + 1)};
  const Json& settings = member(known, found.provider);
  if (settings.is_null()) {
    return fail(Code::validation, concat("no provider is named '", found.provider, "'"),
                did_you_mean(found.provider, keys_of(known),
                             concat("Add it to the setting `providers`. ", choices())));
  }
  TENON_TRY(endpoint, decode<Endpoint>(settings));
  const auto api = std::ranges::find(apis, endpoint.api, [](const Json& it) { return text_of(it, "name"); });
  if (api == apis.end()) {
    std::vector<std::string_view> names;
    names.reserve(apis.size());
    for (const Json& it : apis) names.push_back(text_of(it, "name"));
    return fail(Code::validation,
                concat("no module serves the API '", endpoint.api, "' of provider '", found.provider, "'"),
                concat("Set providers.", found.provider, ".api to one of: ", join(names, ", "), '.'));
  }
  TENON_TRY(address, filled_in(endpoint.base_url, found.provider));
  endpoint.base_url = std::move(address);
  TENON_TRY(traits, traits_in(settings, found.id));
  found.facts = {whole, endpoint.api, traits.context_tokens.value_or(usual_context_tokens),
                 is_true(*api, "simulated")};
  found.module = text_of(*api, "module");
  found.endpoint = std::move(endpoint);
  found.traits = traits;
  return found;
}

Result<std::vector<std::string>> providers_in_use(const Call& call) {
  TENON_TRY(apis, call.use(host::contributions, {std::string(provider_kind)}));
  const Json& configured = call.instance().setting("providers");
  const Json& preferred = call.instance().setting("model");
  const std::string usual = preferred.is_string() ? preferred.get<std::string>() : "";
  const Json known = known_providers(apis, configured);
  std::vector<std::string> names;
  for (const auto& [name, settings] : known.items()) {
    if (configured.contains(name) || usual.starts_with(name + ':') ||
        !variable_named(std::string(text_of(settings, "apiKeyEnv"))).empty())
      names.push_back(name);
  }
  return names;
}

}  // namespace tenon::model
