// From PROVIDER:ID to the API that serves it, and to what the settings say of the model.
#pragma once

#include "tenon/call.hpp"
#include "tenon/contracts/model.hpp"

namespace tenon::model {

/// For a million tokens each.
struct Prices {
  double input = 0;
  double output = 0;
  std::optional<double> cache_read;
  std::optional<double> cache_write;
  static constexpr auto fields =
      tenon::fields(field("input", &Prices::input), field("output", &Prices::output),
                    field("cacheRead", &Prices::cache_read), field("cacheWrite", &Prices::cache_write));

  double of(const Usage& usage) const;
};

/// A member of `models` in a provider's settings.
struct Traits {
  std::optional<std::uint64_t> context_tokens;
  std::optional<std::uint32_t> max_output_tokens;
  std::optional<Effort> reasoning;
  std::optional<Prices> prices;
  static constexpr auto fields = tenon::fields(
      field("contextTokens", &Traits::context_tokens), field("maxOutputTokens", &Traits::max_output_tokens),
      field("reasoning", &Traits::reasoning), field("prices", &Traits::prices));
};

/// Those of `*`, under the model's own.
Result<Traits> traits_in(const Json& provider, const std::string& id);

struct Resolved {
  Facts facts;
  std::string provider;
  std::string id;
  std::string module;
  Endpoint endpoint;
  Traits traits;
};

Result<Resolved> resolve_name(const Call& call, const std::optional<std::string>& name);

/// The providers that the settings name, and those whose key is in the environment.
Result<std::vector<std::string>> providers_in_use(const Call& call);

}  // namespace tenon::model
